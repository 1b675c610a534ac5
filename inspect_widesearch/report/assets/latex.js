// A table as LaTeX that needs no package and fits the 345 pt line of a standard article.
// Headings are stacked, text wraps, and columns that still do not fit go on in a further tabular.

const LINE = 345;
const PADDING = 3;
const LEAST_TEXT = 56;
const LEAST_NAME = 100;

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

/** Two hyphens, as in `--model`, would print as one dash. */
const inLatex = (text) =>
  text.replace(/-(?=-)|[\\~^<>|"[*–⚑&%$#_{}]/g, (char) => (char === "-" ? "-{}" : (IN_LATEX[char] ?? `\\${char}`)));

/** In points at \footnotesize, a little over what Computer Modern takes. */
function widthOf(text) {
  const width = (char) => (/[mMW@%]|[^ -~]/.test(char) ? 8.5 : /[A-Z+=<>&#_]/.test(char) ? 6.8 : /[ .,:il()]/.test(char) ? 3.3 : 4.7);
  return [...text].reduce((sum, char) => sum + (/\d/.test(char) ? 4.3 : width(char)), 0);
}

/** An address or a signature has no space at which to wrap, so a long word may break anywhere. */
const breakable = (text, width) =>
  text
    .split(" ")
    .map((word) => (widthOf(word) > width ? [...word].map(inLatex).join("\\allowbreak{}") : inLatex(word)))
    .join(" ");

function asLatex(rows, isText, notes) {
  const columns = isText.map((text, c) => {
    const [heading, ...cells] = rows.map((row) => row[c]);
    const full = Math.max(...heading.split(" ").map(widthOf), ...cells.map(widthOf));
    return { text, heading, cells, full, least: text ? Math.min(full, c ? LEAST_TEXT : LEAST_NAME) : full };
  });
  const spare = (part) => part.reduce((left, { least }) => left - least - 2 * PADDING, LINE);
  const parts = [[columns[0]]];
  for (const column of columns.slice(1)) {
    if (spare([...parts.at(-1), column]) < 0) parts.push([columns[0]]);
    parts.at(-1).push(column);
  }
  return [
    `{\\footnotesize\\setlength{\\tabcolsep}{${PADDING}pt}\\renewcommand{\\arraystretch}{1.2}`,
    ...parts.flatMap((part) => tabular(part, spare(part))),
    ...notes.map((note) => `\\noindent ${inLatex(note)}\\par`),
    "}",
  ];
}

/** The `spare` points go to the columns of text, in proportion to what each one lacks. */
function tabular(columns, spare) {
  const lacking = columns.reduce((sum, { full, least }) => sum + full - least, 0);
  const drawn = columns.map(({ text, heading, cells, full, least }) => {
    if (!text) {
      const stacked = `\\shortstack[r]{\\strut ${heading.split(" ").map(inLatex).join("\\\\")}}`;
      return { format: "r", cells: [stacked, ...cells.map(inLatex)] };
    }
    const width = Math.floor(least + (full - least) * Math.min(1, spare / (lacking || 1)));
    return { format: `p{${width}pt}`, cells: [heading, ...cells].map((cell) => `\\raggedright\\hspace{0pt}${breakable(cell, width)}`) };
  });
  // Within a \raggedright cell, \\ would end only the cell's line.
  const [header, ...body] = drawn[0].cells.map((_, r) => `${drawn.map(({ cells }) => cells[r]).join(" & ")} \\tabularnewline`);
  const begin = `\\noindent\\begin{tabular}{${drawn.map(({ format }) => format).join("")}}`;
  return [begin, "\\hline", header, "\\hline", ...body, "\\hline", "\\end{tabular}\\par\\medskip"];
}
