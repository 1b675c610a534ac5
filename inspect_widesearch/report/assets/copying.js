// Copies a table as Markdown, CSV or LaTeX, with the rows that it shows and in their order.

const NUMBER = /^[+-]?[\d.,]+%?$/;

const quoted = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

const POWERS = { k: 3, M: 6, B: 9 };
const NO_FIGURE = ["–", "?", "no score", "unknown", "not checked"];
const UNCHECKED = / \((\d+) not checked\)$/;

/** Returns a figure as a plain number, such as `1340` for `1.34k`, or "" if there is none. Other text is kept. */
function plainNumber(text = "") {
  if (NO_FIGURE.includes(text)) return "";
  const found = text.replaceAll(",", "").match(/^\+?\$?(-?[\d.]+)(?:([kMB])|%)?$/);
  if (!found) return text;
  const [, digits, letter] = found;
  return letter ? `${Number(`${digits}e${POWERS[letter]}`)}` : digits;
}

/**
 * Turns a column of figures into columns of plain numbers, each of which starts with its heading. A unit moves to the
 * heading. An interval becomes two columns, and so do `5 of 7`, `200 × 4`, `⚑ 58.3` and `2.0% (3 not checked)`.
 */
function numberColumns([headingCell, ...cells]) {
  const heading = textOf(headingCell);
  const texts = cells.map(textOf);
  const figures = texts.filter((text) => text && !NO_FIGURE.includes(text));
  const allHave = (mark) => figures.length > 0 && figures.every((text) => text.includes(mark));
  const split = (mark, ...headings) =>
    headings.map((name, side) => [name, ...texts.map((text) => plainNumber(text.split(mark)[side]))]);
  if (heading.endsWith("95% interval")) return split(" to ", `${heading} low`, `${heading} high`);
  if (allHave(" of ")) return split(" of ", heading, `${heading} out of`);
  if (allHave(" × ")) return split(" × ", `${heading}: tasks`, `${heading}: epochs`);
  let unit = "";
  if (allHave("%")) unit = " (%)";
  if (allHave("$")) unit = " (USD)";
  // A figure that is shown as `1.34k` or `<0.1%` carries its number.
  const exact = cells.map((cell) => cell.querySelector("data")?.value.replace(/\.0$/, ""));
  const numbers = texts.map((text, r) => exact[r] ?? plainNumber(text.replace("⚑ ", "").replace(UNCHECKED, "")));
  const columns = [[heading + unit, ...numbers]];
  const flags = texts.map((text) => (text.includes("⚑") ? "1" : "0"));
  if (flags.includes("1")) columns.push([`${heading} leak flag`, ...flags]);
  const unchecked = texts.map((text) => text.match(UNCHECKED)?.[1] ?? "");
  if (unchecked.some(Boolean)) columns.push([`${heading}: trials not checked`, ...unchecked]);
  return columns;
}

const textsOf = (rows) => rows.map((row) => row.map(textOf));

// Each form is given the table's cells by row, whether each column holds text, and the footnotes. It returns lines.
const FORMS = {
  Markdown(rows, isText, notes) {
    // An underscore inside a word starts no emphasis, and ids are full of them.
    const escape = (text) => text.replace(/[\\`*[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])/g, "\\$&");
    const [header, ...body] = textsOf(rows).map((row) => row.map(escape));
    const lines = [header, isText.map((text) => (text ? ":--" : "--:")), ...body].map((row) => `| ${row.join(" | ")} |`);
    return [...lines, ...notes.flatMap((note) => ["", escape(note)])];
  },
  CSV(rows, isText) {
    // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    const inert = (text) => (/^[=+\-@]/.test(text) && !NUMBER.test(text) ? `'${text}` : text);
    const columns = isText.flatMap((text, c) => {
      const cells = rows.map((row) => row[c]);
      return text ? [cells.map(textOf)] : numberColumns(cells);
    });
    return rows.map((_, r) => columns.map((column) => quoted(inert(column[r]))).join(","));
  },
  LaTeX: (rows, isText, notes) => asLatex(textsOf(rows), isText, notes),
};

const tidy = (text) => text.replace(/\s+/g, " ").trim();

function textOf(cell) {
  const copy = cell.cloneNode(true);
  for (const tag of copy.querySelectorAll(".remark")) tag.remove();
  for (const run of copy.querySelectorAll("[data-label]")) run.replaceWith(run.dataset.label);
  for (const tag of copy.querySelectorAll(".tag")) tag.replaceWith(`(${tag.textContent})`);
  return tidy(cell.dataset.text ?? copy.textContent);
}

async function copy(text, output) {
  try {
    await navigator.clipboard.writeText(text);
    output.value = "Copied.";
    setTimeout(() => (output.value = ""), 2000);
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    element("a", { href: URL.createObjectURL(new Blob([text])), download: "copied.txt" }).click();
  }
}

document.addEventListener("click", ({ target }) => {
  const form = FORMS[target.dataset.copy];
  if (!form) return;
  const tools = target.closest(".tools");
  const kept = (part) => !part.matches("[hidden], .plot, .uncopied");
  const table = tools.previousElementSibling.querySelector("table");
  const rows = [...(table.whole?.() ?? table.rows)].filter(kept).map((row) => [...row.cells].filter(kept));
  const isText = rows[0].map((heading) => heading.matches(".text"));
  // A copied table leaves the page's warnings behind, so a table that names a run takes the footnotes along.
  const boardNotes = () => (table.querySelector("[data-label]") ? JSON.parse(table.closest("article").dataset.notes) : []);
  const notes = table.notes ?? boardNotes();
  copy(`${form(rows, isText, notes).join("\n")}\n`, tools.querySelector("output"));
});
