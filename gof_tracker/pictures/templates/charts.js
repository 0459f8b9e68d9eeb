// Charts and their rows are held as JSON, gzipped and in base 64.
function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const embed = (place, specification) => vegaEmbed(place, specification, { renderer: "svg", actions: false });

for (const place of document.querySelectorAll(".chart[data-packed]")) {
  await embed(place, await unpack(place.dataset.packed));
}

