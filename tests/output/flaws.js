// All that a reader of a report would find cut off or overprinted.
(() => {
  const flaws = [];
  const apart = (a, b) => a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 2 || b.bottom <= a.top + 2;
  const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) flaws.push("the page scrolls sideways");
  for (const svg of document.querySelectorAll("figure svg")) {
    const texts = [...svg.querySelectorAll("text")]
      .filter((text) => text.textContent && text.getAttribute("opacity") !== "0")
      .map((text) => [text.textContent, text.getBoundingClientRect()]);
    for (const [at, [words, box]] of texts.entries()) {
      if (!inside(box, svg.getBoundingClientRect()) || words.includes("…")) flaws.push(`cut: ${words}`);
      for (const [other, its] of texts.slice(at + 1)) {
        if (!apart(box, its)) flaws.push(`overprinted: ${words}, ${other}`);
      }
    }
  }
  for (const frame of document.querySelectorAll(".scroll")) {
    const overflows = frame.scrollWidth > frame.clientWidth + 1;
    if (overflows && !frame.previousElementSibling.checkVisibility()) flaws.push(`cut with no sign: ${frame.ariaLabel}`);
  }
  return flaws;
})()
