// Copies a table as Markdown, CSV or LaTeX, with the rows that it shows and in their order.

const NUMBER = /^[+-]?[\d.,]+%?$/;

const quoted = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

/** Splits each column of intervals, such as `+5.0 to +41.7` or `1.2M to 3M`, into two columns of numbers. */
function withBounds([header, ...body]) {
  const number = (text = "") => {
    const digits = text.replace(/^\+|[$,–]/g, "");
    const power = { k: 3, M: 6, B: 9 }[digits.at(-1)];
    return power ? `${Number(`${digits.slice(0, -1)}e${power}`)}` : digits;
  };
  const split = (row, bounds) => row.flatMap((cell, c) => (header[c].endsWith("95% interval") ? bounds(cell) : [cell]));
  const rows = body.map((row) => split(row, (cell) => [0, 1].map((end) => number(cell.split(" to ")[end]))));
  return [split(header, (name) => [`${name} low`, `${name} high`]), ...rows];
}

const FORMS = {
  Markdown(rows, isText, notes) {
    // An underscore inside a word starts no emphasis, and ids are full of them.
    const escape = (text) => text.replace(/[\\`*[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])/g, "\\$&");
    const [header, ...body] = rows.map((row) => row.map(escape));
    const lines = [header, isText.map((text) => (text ? ":--" : "--:")), ...body].map((row) => `| ${row.join(" | ")} |`);
    return [...lines, ...notes.flatMap((note) => ["", escape(note)])];
  },
  CSV(rows) {
    // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    const inert = (text) => (/^[=+\-@]/.test(text) && !NUMBER.test(text) ? `'${text}` : text);
    return withBounds(rows).map((row) => row.map(inert).map(quoted).join(","));
  },
  LaTeX: asLatex,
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
  copy(`${form(rows.map((row) => row.map(textOf)), isText, notes).join("\n")}\n`, tools.querySelector("output"));
});
