// Turns a trial's grade into the rows of its grid. A row has a `kind`, a `name` and `cells`. A row that holds a gold
// row also has that row's `identity`, by which two answers are lined up. grids.py packs the data that is read here.

const asKey = (text) => text.toLowerCase().replace(/[\s*]/g, "");

function decisionsOf(trial) {
  return (trial.decisions ?? []).map(([question, request, cells]) => {
    const [kind, criterion, answer, gold, verdict] = task.questions[question];
    return { question, request, cells, kind, criterion, answer, gold, verdict, trial };
  });
}

/** Maps each key's text to the judge's decision about it. An unmatched row has no other link to its decision. */
function alignmentsOf(trial) {
  return new Map(decisionsOf(trial).filter(({ kind }) => kind === "keys").map((d) => [asKey(d.answer), d]));
}

/** Returns a cell's cause, and where the answer's value and the gold's were shown, as [where, url, passage]. */
function sourceOf(trial, row, column) {
  const [answerSeen, goldSeen, cause] = task.cells[task.rows[trial.sources[row]][column]].map((part) => task.cells[part]);
  return { answerSeen, goldSeen, cause: task.causes[cause] };
}

/** Returns a trial's rows, which are built on first use. */
function rowsOf(trial) {
  trial.rows ??= buildRows(trial);
  return trial.rows;
}

function buildRows(trial) {
  if (!trial.columns) return [];
  const errata = new Map(trial.marks.map(([part, r, c, reason]) => [`${part}.${r}.${c}`, reason]));
  const first = { matched: 0, missing: trial.matched.length, extra: trial.matched.length + trial.missing.length };
  const read = (kind, fields) =>
    trial[kind].map((row, r) =>
      task.rows[row].map((cell, column) => {
        const place = `${kind}.${r}.${column}`;
        return { ...fields(task.cells[cell]), ...sourceOf(trial, first[kind] + r, column), trial, column, place, erratum: errata.get(place) };
      }),
    );
  const matched = read("matched", ([answer, gold, verdict, by, why, secondPass, offers]) => ({ answer, gold, verdict, by, why, secondPass, offers }));
  // An erratum from a row about another entity would spoil the gold. The row's key can still be rejected.
  for (const cell of trial.doubtful.flatMap((r) => matched[r])) {
    if (!trial.key.includes(cell.column)) Object.assign(cell, { doubtful: true, offers: undefined });
  }
  const missing = read("missing", (gold) => ({ gold, verdict: "missing" }));
  const extra = read("extra", (answer) => ({ answer, verdict: "extra" }));

  const pairs = trial.pairs.map(([a, g, offers]) => [extra[a], missing[g], offers]);
  const paired = new Set(pairs.flat());
  const alignments = alignmentsOf(trial);
  // In a key of several columns, only the columns that kept the two rows apart are marked.
  const differ = (answer, gold) => {
    const aligned = alignments.get(asKey(answer))?.verdict ?? answer;
    return asKey(answer) !== asKey(gold) && asKey(aligned) !== asKey(gold);
  };
  const near = pairs.map(([answer, gold, offers]) =>
    gold.map((cell, c) => {
      const apart = trial.key.includes(c) && differ(answer[c].answer, cell.gold);
      return { ...cell, answer: answer[c].answer, answerSeen: answer[c].answerSeen, verdict: apart ? "near" : "absent", offers: apart && offers[c] };
    }),
  );
  const seen = new Map();
  const kinds = { near, matched, missing, extra };
  return Object.entries(kinds).flatMap(([kind, rows]) =>
    rows.filter((cells) => !paired.has(cells)).map((cells) => {
      const name = trial.redacted ? "" : trial.key.map((c) => tidy(cells[c].gold ?? cells[c].answer)).join(" / ");
      if (kind !== "extra") seen.set(name, (seen.get(name) ?? 0) + 1);
      const written = trial.key.map((c) => tidy(cells[c].answer ?? cells[c].gold)).join(" / ");
      const row = { kind, name, written, cells, identity: kind === "extra" ? null : `${seen.get(name)} ${name}` };
      for (const cell of cells) Object.assign(cell, { kind, name, row });
      return row;
    }),
  );
}

/** Returns the place of this cell in another answer: the same column of the same gold row or extra row. */
function placeIn(trial, cell) {
  if (trial === cell.trial) return cell.place;
  const same = (row) => (cell.row.identity ? row.identity === cell.row.identity : asKey(row.written) === asKey(cell.row.written));
  const row = trial.redacted ? undefined : rowsOf(trial).find(same);
  return row?.cells[trial.columns.indexOf(cell.trial.columns[cell.column])]?.place;
}

/** Returns the grid's lines, each with a row (or undefined) for each answer. Rows of one gold row share a line. */
function linedUp(own, other) {
  if (!other) return own.map((row) => [row]);
  const byGold = new Map(other.filter((row) => row.identity).map((row) => [row.identity, row]));
  const lines = own.map((row) => [row, byGold.get(row.identity)]);
  const placed = new Set(lines.flat());
  return [...lines, ...other.filter((row) => !placed.has(row)).map((row) => [undefined, row])];
}
