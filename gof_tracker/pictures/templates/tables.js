// A click on a heading sorts the leaderboard. Empty cells stay last.
for (const heading of document.querySelectorAll("#leaderboard th")) {
  heading.addEventListener("click", () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const valueOf = (row) => JSON.parse(row.cells[heading.cellIndex].dataset.value);
    const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    const rows = [...body.rows].map((row) => [valueOf(row), row]);
    rows.sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b)));
    body.append(...rows.map(([, row]) => row));
  });
}

// A table that does not fit says so.
for (const frame of document.querySelectorAll(".scroll")) {
  const mark = () => {
    const ways = [];
    if (frame.scrollWidth > frame.clientWidth + 1) ways.push("sideways for more columns →");
    if (frame.scrollHeight > frame.clientHeight + 1) ways.push("down for more rows ↓");
    frame.previousElementSibling.hidden = !ways.length;
    frame.previousElementSibling.textContent = `Scroll ${ways.join(" and ")}`;
    frame.classList.toggle("cut", frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 1);
  };
  frame.addEventListener("scroll", mark);
  new ResizeObserver(mark).observe(frame.firstElementChild);
  window.addEventListener("resize", mark);
}

