// Writes a table as LaTeX that needs no package and fits the 345 pt line of a standard article.
// Headings are stacked, text wraps, and columns that still do not fit go on in a further tabular. A page cannot end
// inside a tabular, so the rows of a long table go on in a further one too.

// These widths are in points. A column of text may be wrapped down to LEAST_TEXT, and the first one to LEAST_NAME.
const LINE = 345;
const PADDING = 3;
const LEAST_TEXT = 56;
const LEAST_NAME = 100;
// A standard article's page holds 48 lines of a table. The rest is left for a heading and for a wrong estimate.
const MAX_LINES = 36;

const IN_LATEX = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  '"': "\\texttt{\\char34}",
  // After the \\ that ends a line, these two would be read as its arguments.
  "[": "{[}",
  "*": "{*}",
  "–": "--",
  "⚑": "\\dag{}",
};

/** Escapes text for LaTeX. Two hyphens, as in `--model`, are kept apart, or they would print as one dash. */
const inLatex = (text) =>
  text.replace(/-(?=-)|[\\~^<>|"[*–⚑&%$#_{}]/g, (char) => (char === "-" ? "-{}" : (IN_LATEX[char] ?? `\\${char}`)));

/** Returns a character's width in points at \footnotesize, a little over what Computer Modern takes. */
function charWidth(char) {
  if (/\d/.test(char)) return 4.3;
  if (/[mMW@%]|[^ -~]/.test(char)) return 8.5;
  if (/[A-Z+=<>&#_]/.test(char)) return 6.8;
  if (/[ .,:il()]/.test(char)) return 3.3;
  return 4.7;
}

const widthOf = (text) => [...text].reduce((sum, char) => sum + charWidth(char), 0);

/** Escapes text, and lets a word wider than `width` break anywhere. A URL or a signature has no space to wrap at. */
const breakable = (text, width) =>
  text
    .split(" ")
    .map((word) => (widthOf(word) > width ? [...word].map(inLatex).join("\\allowbreak{}") : inLatex(word)))
    .join(" ");

/** Splits text into the lines that it takes at this width. Joining them gives the text again. */
function wrapped(text, width) {
  const pieces = text.split(/(?<= )/).flatMap((word) => (widthOf(word.trim()) > width ? [...word] : [word]));
  const lines = [""];
  for (const piece of pieces) {
    if (widthOf(lines.at(-1) + piece.trim()) > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

/** Groups rows so that each group fits a page. A cell is a list of lines, and a row that is too tall is split. */
function paged(rows) {
  const pages = [[]];
  let used = 0;
  for (const row of rows) {
    const height = Math.max(...row.map((lines) => lines.length));
    for (let start = 0; start < height; start += MAX_LINES) {
      const needed = Math.min(MAX_LINES, height - start);
      if (used + needed > MAX_LINES) {
        pages.push([]);
        used = 0;
      }
      pages.at(-1).push(row.map((lines) => lines.slice(start, start + MAX_LINES).join("")));
      used += needed;
    }
  }
  return pages;
}

function asLatex(rows, isText, notes) {
  const columns = isText.map((text, c) => {
    const [heading, ...cells] = rows.map((row) => row[c]);
    const full = Math.max(...heading.split(" ").map(widthOf), ...cells.map(widthOf));
    const narrowest = c === 0 ? LEAST_NAME : LEAST_TEXT;
    return { text, heading, cells, full, least: text ? Math.min(full, narrowest) : full };
  });
  const spare = (part) => part.reduce((left, { least }) => left - least - 2 * PADDING, LINE);
  const parts = [[columns[0]]];
  for (const column of columns.slice(1)) {
    if (spare([...parts.at(-1), column]) < 0) parts.push([columns[0]]);
    parts.at(-1).push(column);
  }
  return [
    `{\\footnotesize\\setlength{\\tabcolsep}{${PADDING}pt}\\renewcommand{\\arraystretch}{1.2}`,
    ...parts.flatMap((part) => tabulars(part, spare(part))),
    ...notes.map((note) => `\\noindent ${inLatex(note)}\\par`),
    "}",
  ];
}

/** Returns the LaTeX for these columns. The `spare` points go to the columns of text, in proportion to what each lacks. */
function tabulars(columns, spare) {
  const lacking = columns.reduce((sum, { full, least }) => sum + full - least, 0);
  const drawn = columns.map(({ text, heading, cells, full, least }) => {
    if (!text) {
      const stacked = `\\shortstack[r]{\\strut ${heading.split(" ").map(inLatex).join("\\\\")}}`;
      return { format: "r", heading: stacked, cells: cells.map((cell) => [cell]), write: inLatex };
    }
    const width = Math.floor(least + (full - least) * Math.min(1, spare / (lacking || 1)));
    const write = (cell) => `\\raggedright\\hspace{0pt}${breakable(cell, width)}`;
    // The width was rounded down, and a cell that just fills its column must not count as two lines.
    return { format: `p{${width}pt}`, heading: write(heading), cells: cells.map((cell) => wrapped(cell, width + 1)), write };
  });
  // Within a \raggedright cell, \\ would end only the cell's line.
  const line = (cells) => `${cells.join(" & ")} \\tabularnewline`;
  const begin = `\\noindent\\begin{tabular}{${drawn.map(({ format }) => format).join("")}}`;
  const header = line(drawn.map(({ heading }) => heading));
  const rows = drawn[0].cells.map((_, r) => drawn.map(({ cells }) => cells[r]));
  return paged(rows).flatMap((page) => {
    const body = page.map((row) => line(row.map((cell, c) => drawn[c].write(cell))));
    return [begin, "\\hline", header, "\\hline", ...body, "\\hline", "\\end{tabular}\\par\\medskip"];
  });
}
