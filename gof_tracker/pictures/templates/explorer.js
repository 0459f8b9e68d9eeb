// The chosen version beside the winner, at the chosen site and times.
const byId = (id) => document.getElementById(id);
const tables = await unpack(byId("explorer").dataset.tables);
const figures = await unpack(byId("explorer").dataset.figures);
const noun = byId("explorer").dataset.noun;
const winner = tables.versions[0];
const ALL_SITES = -1;

let zoom = null; // the first and last time in view, or null for all
let allTimes = null;
let dragged = null;
let views = [];

const chosenVersion = () => tables.versions[byId("version").value];
const chosenSite = () => Number(byId("site").value);
const counted = (n) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const timeText = (time) => new Date(time).toISOString().slice(0, tables.wholeDays ? 10 : 16).replace("T", " ");
const atSite = (site) => (site === ALL_SITES ? " at all sites" : tables.sites[site] && ` at ${tables.sites[site]}`);

// A version holds only what differs from the winner.
function rowsOf(version, table, site) {
  const own = Object.entries((version[table] ?? winner[table]).columns);
  const columns = new Map(own.map(([name, column]) => [name, column ?? winner[table].columns[name]]));
  return columns.get("site").flatMap((code, at) => {
    if (site !== ALL_SITES && code !== site) return [];
    const row = Object.fromEntries([...columns].map(([name, column]) => [name, column[at]]));
    return { ...row, code, site: tables.sites[code], error: row.predicted - row.observed };
  });
}

const pointsAt = (site) => (site === ALL_SITES ? "pooled" : "points");

// The rows and words of one chart. A series is always that of one site.
function contentOf(name, version) {
  const site = chosenSite();
  if (name === "series") {
    const one = site === ALL_SITES ? tables.firstSite : site;
    const parts = ["predictions", "samples"];
    const notes = parts.flatMap((part) => (version[part] ?? winner[part]).notes[one] ?? []);
    if (one !== site) notes.unshift("This site has the winner's largest error.");
    return { site: one, rows: parts.flatMap((part) => rowsOf(version, part, one)), notes };
  }
  const table = version[pointsAt(site)];
  const rows = rowsOf(version, pointsAt(site), site).filter((row) => (row.pairs = row[name]));
  return { site, rows, notes: table.notes[name][site] ?? [`${counted(table.sizes[site] ?? 0)}.`] };
}

// A line keeps the values next to the zoomed times too, so that it runs to the edges.
function zoomed(rows) {
  const joined = (row, other) => (row.stretch && other?.stretch === row.stretch && other.kind === row.kind ? other : row);
  return rows.filter((row, at) => joined(row, rows[at + 1]).time >= zoom[0] && joined(row, rows[at - 1]).time <= zoom[1]);
}

function rangeOf(contents, fields) {
  const found = contents.flatMap(({ rows }) => rows.flatMap((row) => fields.flatMap((field) => row[field] ?? [])));
  const values = Float64Array.from(fields.includes("error") ? [0, ...found] : found).sort();
  return values.length ? [values[0], values.at(-1)] : undefined;
}

async function draw(figure, version, { site, rows, notes }, x, y) {
  const element = byId("view").content.firstElementChild.cloneNode(true);
  const title = `${figure.title}${atSite(site)}`;
  const who = `${version.label}${version === winner ? " (winner)" : ""}.`;
  element.classList.toggle("wide", figure.wide);
  element.classList.toggle("zooms", figure.x[0] === "time");
  element.querySelector("h3").textContent = title;
  element.querySelector("p").textContent = [who, ...figure.notes, ...notes].join(" ");
  element.querySelector(".chart").ariaLabel = `${title}: ${who}`;
  byId("views").append(element);
  if (!rows.length) return element.querySelector(".chart").replaceWith("Nothing to draw here.");

  const specification = { ...structuredClone(figure.specification), data: { values: rows } };
  specification.layer[0].encoding.x.scale.domain = x;
  specification.layer[0].encoding.y.scale.domain = y;
  const result = await embed(element.querySelector(".chart"), specification);
  if (figure.x[0] === "time") result.view.addSignalListener("brush", (_, brush) => (dragged = brush.time));
  views.push(result);
}

async function drawCharts() {
  const versions = [...new Set([winner, chosenVersion()])];
  const charts = Object.entries(figures).map(([name, figure]) => [figure, versions.map((each) => contentOf(name, each))]);
  const overTime = charts.filter(([figure]) => figure.x[0] === "time");
  allTimes = rangeOf(overTime.flatMap(([, contents]) => contents), ["time"]);
  byId("views").style.minHeight = `${byId("views").offsetHeight}px`; // so that the page does not jump
  views.splice(0).forEach((view) => view.finalize());
  byId("views").replaceChildren();
  for (const [figure, contents] of charts) {
    const isOverTime = figure.x[0] === "time";
    for (const content of isOverTime && zoom ? contents : []) {
      content.rows = zoomed(content.rows);
      content.notes.push(`Zoomed in from ${timeText(zoom[0])} to ${timeText(zoom[1])}.`);
    }
    const [x, y] = [isOverTime ? (zoom ?? allTimes) : rangeOf(contents, figure.x), rangeOf(contents, figure.y)];
    for (const [at, version] of versions.entries()) await draw(figure, version, contents[at], x, y);
  }
  byId("views").style.minHeight = "";
}

// One number of decimals for the whole table: those that give the largest error four digits.
function formatFor(largest) {
  if (largest >= 1e12 || largest < 1e-9) return (value) => value.toPrecision(4);
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(largest)));
  return new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format;
}

function listWorst() {
  const [version, site] = [chosenVersion(), chosenSite()];
  const bySize = (a, b) => Math.abs(b.error) - Math.abs(a.error);
  const rows = rowsOf(version, pointsAt(site), site).sort(bySize).slice(0, tables.worst);
  const number = formatFor(Math.abs(rows[0]?.error) || 1);
  byId("worst-title").textContent = `Largest errors of ${version.label}${atSite(site)}`;
  byId("worst").tBodies[0].replaceChildren();
  for (const row of rows) {
    const line = byId("worst").tBodies[0].insertRow();
    const time = row.time != null && Object.assign(document.createElement("time"), { textContent: timeText(row.time) });
    const names = [row.sample, site === ALL_SITES && !row.sample?.includes(row.site) && row.site, time].filter(Boolean);
    for (const axis of ["lead", "repeat"]) if (row[axis] != null) names.push(`${axis} ${row[axis]}`);
    const cell = Object.assign(line.insertCell(), { className: "text name" });
    cell.append(...names.flatMap((name) => [", ", name]).slice(1), " ");
    for (const value of [row.observed, row.predicted, row.error]) line.insertCell().append(number(value));
    const offered = byId("site").querySelector(`[value="${row.code}"]`);
    if (offered && (row.time != null || site === ALL_SITES)) cell.append(buttonTo(row));
  }
}

function buttonTo(row) {
  const button = Object.assign(document.createElement("button"), { className: "on-screen", textContent: "Show" });
  button.addEventListener("click", () => {
    byId("site").value = row.code;
    const [first, last] = rangeOf(figures.series ? [contentOf("series", winner)] : [], ["time"]) ?? [0, 0];
    const reach = Math.min((last - first) / 2, (40 * (last - first)) / (winner.predictions?.sizes[row.code] ?? 1));
    zoom = row.time != null && reach ? [row.time - reach, row.time + reach] : null;
    byId("explorer").scrollIntoView();
    byId(zoom ? "zoom-in" : "site").focus({ preventScroll: true });
    update();
  });
  return button;
}

// One update at a time, each with the choices as they then are.
let updates = Promise.resolve();
function update() {
  document.body.ariaBusy = "true";
  const mine = (updates = updates.then(async () => {
    if (mine !== updates) return;
    listWorst();
    await drawCharts();
    for (const button of document.querySelectorAll("#zoom :not(#zoom-in)")) button.ariaDisabled = String(!zoom);
    document.body.ariaBusy = String(mine !== updates);
  }));
}

function zoomTo(first, last) {
  const length = Math.max(last - first, 1000);
  const start = Math.max(allTimes[0], Math.min(first, allTimes[1] - length));
  zoom = length < allTimes[1] - allTimes[0] ? [start, start + length] : null;
  update();
}

for (const code of tables.offered) byId("site").add(new Option(tables.sites[code] || "(none)", code));
byId("version").addEventListener("change", update);
byId("site").addEventListener("change", () => {
  zoom = null;
  update();
});
for (const button of document.querySelectorAll("#zoom button")) {
  button.addEventListener("click", () => {
    if (!allTimes) return;
    const { shift = 0, stretch = 1 } = button.dataset;
    const [first, last] = zoom ?? allTimes;
    const middle = (first + last) / 2 + shift * (last - first);
    zoomTo(middle - (stretch * (last - first)) / 2, middle + (stretch * (last - first)) / 2);
  });
}
window.addEventListener("pointerup", () => {
  const [first, last] = (dragged ?? []).map(Number);
  const [from, to] = zoom ?? allTimes ?? [];
  dragged = null;
  if (last - first > (to - from) / 200) zoomTo(first, last); // a shorter drag is a shaky click
});
window.addEventListener("pointercancel", () => (dragged = null));
update();
