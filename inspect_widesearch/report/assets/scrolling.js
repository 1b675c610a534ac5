// Scrolls a table that is wider than its box. The first column stays in view, and the others pass under it.

// The right edge fades out, and text that is this many pixels from it can no longer be read.
const FADED = 6;

/** Returns the left and right edges of the part of the box in which the columns that scroll can be seen. */
function windowOf(box) {
  const left = box.querySelector("th").getBoundingClientRect().right;
  const right = box.getBoundingClientRect().left + box.clientLeft + box.clientWidth;
  return { left, right };
}

const hasMoreColumns = (box) => box.scrollWidth - box.clientWidth - box.scrollLeft > 2;

/** Scrolls so that the first column that is not wholly in view comes right after the rows' names. */
function showMoreColumns(box) {
  const { left, right } = windowOf(box);
  const columns = [...box.querySelector("tr").cells].map((heading) => heading.getBoundingClientRect());
  const next = columns.find((column) => column.right > right + 1);
  const distance = next ? next.left - left : 0;
  // A column that is wider than the box is passed in steps that overlap.
  box.scrollLeft += distance > 1 ? distance : Math.max(60, right - left - 40);
}

/** Returns whether one of these vertical lines runs through a text with a digit in this cell. */
function cutsNumber(cell, edges) {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const range = new Range();
  while (texts.nextNode()) {
    if (!/\d/.test(texts.currentNode.data)) continue;
    range.selectNode(texts.currentNode);
    const { left, right } = range.getBoundingClientRect();
    if (edges.some((edge) => left < edge && right > edge)) return true;
  }
  return false;
}

/** Blanks each column in which an edge of the box cuts a number, since 17.8% would read as 7.8% or as 1. */
function blankCutColumns(box) {
  for (const cell of box.querySelectorAll(".cut")) cell.classList.remove("cut");
  if (box.scrollWidth - box.clientWidth <= 2) return;
  const { left, right } = windowOf(box);
  const edges = [left, right];
  if (hasMoreColumns(box)) edges.push(right - FADED);
  const { top, bottom } = box.getBoundingClientRect();
  const [header, ...body] = box.querySelector("table").rows;
  const inView = body.filter((row) => {
    const place = row.getBoundingClientRect();
    return row.cells.length === header.cells.length && place.bottom > top && place.top < bottom;
  });
  const cut = [...header.cells].flatMap((heading, c) => {
    const column = heading.getBoundingClientRect();
    // A column that is wider than the box is cut wherever it stands, and could never be read if it were blanked.
    if (column.width > right - left || !edges.some((edge) => column.left < edge && column.right > edge)) return [];
    const cells = inView.map((row) => row.cells[c]);
    return cells.some((cell) => cutsNumber(cell, edges)) ? [heading, ...cells] : [];
  });
  for (const cell of cut) cell.classList.add("cut");
}

// A table that is wider than its box may end neatly at a column's edge, so a button says that there is more.
for (const box of document.querySelectorAll(".scroll")) {
  const table = box.querySelector("table");
  const more = box.nextElementSibling.querySelector(".more");
  const mark = () => {
    const hasMore = hasMoreColumns(box);
    box.classList.toggle("has-more", hasMore);
    more.hidden = box.scrollWidth - box.clientWidth <= 2;
    more.textContent = hasMore ? "More columns →" : "← First columns";
    blankCutColumns(box);
  };
  more.addEventListener("click", () => {
    if (hasMoreColumns(box)) showMoreColumns(box);
    else box.scrollLeft = 0;
    mark();
  });
  // A browser does not scroll to what the keyboard reaches if a part of it is in view.
  box.addEventListener("focusin", ({ target }) => {
    const cell = target.closest("th, td");
    if (!cell?.cellIndex || !target.matches(":focus-visible")) return;
    const { left, right } = windowOf(box);
    const place = cell.getBoundingClientRect();
    if (place.left < left - 1 || place.right > right + 1) box.scrollLeft += place.left - left;
  });
  box.addEventListener("scroll", mark);
  const observer = new ResizeObserver(mark);
  for (const watched of [box, table]) observer.observe(watched);
  new MutationObserver(mark).observe(table, { childList: true, subtree: true });
}
