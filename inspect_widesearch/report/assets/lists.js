// The controls of the page's tables: which run's lead is shown, filters, sorting, and arrow keys.

for (const select of document.querySelectorAll(".differences select")) {
  drawings.push(() => {
    for (const lead of select.closest("section").querySelectorAll(".lead")) {
      lead.hidden = lead.dataset.run !== select.value;
    }
  });
}

for (const list of document.querySelectorAll(".list")) {
  const table = list.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) =>
    [...row.querySelectorAll(".text")].map((cell) => cell.textContent.toLowerCase()).join(" "),
  );
  drawings.push(() => {
    const words = list.querySelector("[type=search]").value.toLowerCase().match(/\S+/g) ?? [];
    const showFurther = words.length > 0 || list.querySelector("[type=checkbox]")?.checked;
    rows.forEach((row, i) => {
      row.hidden = !words.every((word) => texts[i].includes(word)) || ("further" in row.dataset && !showFurther);
    });
    const shown = rows.filter((row) => !row.hidden).length;
    list.querySelector(".count").value = shown < rows.length ? `${shown} of ${rows.length}` : "";
  });
}

// In the URL, 3 sorts by the third column in ascending order, and -3 in descending order.
for (const table of document.querySelectorAll("[data-sort]")) {
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const order = (a, b) =>
    "value" in a.dataset
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  let drawn = 0;
  drawings.push(() => {
    const sort = Number(state.get(table.dataset.sort)) || 0;
    if (sort === drawn) return;
    drawn = sort;
    const column = Math.abs(sort) - 1;
    const by = (a, b) => (headings[column] ? Math.sign(sort) * order(a.cells[column], b.cells[column]) : 0);
    for (const heading of headings) heading.ariaSort = null;
    if (headings[column]) headings[column].ariaSort = sort > 0 ? "ascending" : "descending";
    table.tBodies[0].append(...rows.toSorted(by));
    table.closest(".scroll").scrollTop = 0;
  });
  headings.forEach((heading, i) => {
    heading.addEventListener("click", () => go({ [table.dataset.sort]: drawn === i + 1 ? -drawn : i + 1 }));
  });
}

// A table with `data-arrows` is one tab stop, and the arrow keys move within it.

const STOPS = "a, button, summary, [data-cell]";
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Makes `stop` the only element of the table that Tab reaches. */
function oneTabStop(table, stop = table.querySelector('tr:not([hidden]) [tabindex="0"]')) {
  for (const other of table.querySelectorAll(`:is(${STOPS}):not([tabindex="-1"])`)) other.tabIndex = -1;
  (stop ?? table.querySelector(`tr:not([hidden]) :is(${STOPS})`))?.setAttribute("tabindex", 0);
}

for (const table of document.querySelectorAll("[data-arrows]")) {
  drawings.push(() => oneTabStop(table));
  table.addEventListener("focusin", ({ target }) => oneTabStop(table, target));
  table.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key];
    const rows = [...table.rows].filter((row) => !row.hidden);
    const from = event.target.closest("th, td");
    // A cell may hold a list of links, through which Up and Down move first.
    const own = [...from.querySelectorAll(STOPS)].filter((stop) => stop.checkVisibility());
    const next = down ? own[own.indexOf(event.target) + down] : undefined;
    if (next) return next.focus();
    // Otherwise the focus goes to the next cell in that direction that has something to focus.
    let r = rows.indexOf(from.parentElement);
    let c = from.cellIndex;
    while (true) {
      r += down;
      c += right;
      const cell = rows[r]?.cells[c];
      if (!cell) return;
      const stop = cell.matches(STOPS) ? cell : cell.querySelector(STOPS);
      if (stop?.checkVisibility()) return stop.focus();
    }
  });
}
