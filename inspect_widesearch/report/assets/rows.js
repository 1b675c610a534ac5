// From a trial's grade to the rows of its grid. A row has a `kind`, a `name` and `cells`, and one that
// holds a gold row has that row's `identity`, by which two answers are lined up.

const asKey = (text) => text.toLowerCase().replace(/[\s*]/g, "");

function decisionsOf(trial) {
  return (trial.decisions ?? []).map(([question, request, cells]) => {
    const [kind, criterion, answer, gold, verdict] = task.questions[question];
    return { question, request, cells, kind, criterion, answer, gold, verdict, trial };
  });
}

/** By a key's text, what the judge said of it. Only thus can it be found for a row that was not matched. */
function alignmentsOf(trial) {
  return new Map(decisionsOf(trial).filter(({ kind }) => kind === "keys").map((d) => [asKey(d.answer), d]));
}

/** Where the agent was shown the answer's value and the gold's, each as [where, address, passage]. */
function sourceOf(trial, row, column) {
  if (!trial.sources) return {};
  const [answerSeen, goldSeen, cause] = task.cells[task.rows[trial.sources[row]][column]].map((part) => task.cells[part]);
  return { answerSeen, goldSeen, cause: task.causes[cause] };
}

function rowsOf(trial) {
  if (!trial.columns) return [];
  const corrected = new Map(trial.marks.map(([part, r, c, reason]) => [`${part}.${r}.${c}`, reason]));
  const first = { matched: 0, missing: trial.matched.length, extra: trial.matched.length + trial.missing.length };
  const read = (kind, fields) =>
    trial[kind].map((row, r) =>
      task.rows[row].map((cell, column) => {
        const place = `${kind}.${r}.${column}`;
        return { ...fields(task.cells[cell]), ...sourceOf(trial, first[kind] + r, column), trial, column, place, corrected: corrected.get(place) };
      }),
    );
  const matched = read("matched", ([answer, gold, verdict, by, why, again, offers]) => ({ answer, gold, verdict, by, why, again, offers }));
  // An erratum from a row about another thing would spoil the gold. Its key can still be rejected.
  for (const cell of trial.doubtful.flatMap((r) => matched[r])) {
    if (!trial.key.includes(cell.column)) Object.assign(cell, { doubtful: true, offers: undefined });
  }
  const missing = read("missing", (gold) => ({ gold, verdict: "missing" }));
  const extra = read("extra", (answer) => ({ answer, verdict: "extra" }));

  const pairs = trial.pairs.map(([a, g, offers]) => [extra[a], missing[g], offers]);
  const paired = new Set(pairs.flat());
  const alignments = alignmentsOf(trial);
  // Of a key with several columns, only those that kept the rows apart.
  const differ = (answer, gold) => ![asKey(answer), asKey(alignments.get(asKey(answer))?.verdict ?? answer)].includes(asKey(gold));
  const near = pairs.map(([answer, gold, offers]) =>
    gold.map((cell, c) => {
      const apart = trial.key.includes(c) && differ(answer[c].answer, cell.gold);
      // The trace gives the two rows a cause each, and neither is the pair's.
      return { ...cell, cause: undefined, answer: answer[c].answer, answerSeen: answer[c].answerSeen, verdict: apart ? "near" : "absent", offers: apart && offers[c] };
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

/** The place in another answer of what a cell is about: the same column of the same gold row or extra row. */
function placeIn(trial, cell) {
  if (trial === cell.trial) return cell.place;
  const same = (row) => (cell.row.identity ? row.identity === cell.row.identity : asKey(row.written) === asKey(cell.row.written));
  const row = trial.redacted ? undefined : (trial.rows ??= rowsOf(trial)).find(same);
  return row?.cells[trial.columns.indexOf(cell.trial.columns[cell.column])]?.place;
}

/** For each line of the grid, the row of each answer or nothing. Answers meet on their gold row. */
function linedUp(own, other) {
  if (!other) return own.map((row) => [row]);
  const byGold = new Map(other.filter((row) => row.identity).map((row) => [row.identity, row]));
  const lines = own.map((row) => [row, byGold.get(row.identity)]);
  const placed = new Set(lines.flat());
  return [...lines, ...other.filter((row) => !placed.has(row)).map((row) => [undefined, row])];
}
