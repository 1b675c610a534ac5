// The dialog that shows one trial's answer with the gold, or two answers side by side.
// Text from a log enters the page only as text nodes, never as markup.

const FIRST_ROWS = 150;
const SIGNS = { right: "✓", wrong: "✗", blank: "○", absent: "·", near: "≠", missing: "−", extra: "+" };
const KINDS = { matched: "Matched", near: "Not matched; seems the same", missing: "Gold only", extra: "Answer only" };
const UNSCORED = {
  unscored: "This trial has no score: its answer was not graded.",
  errored: "This trial has no score: it ended in an error or was cancelled.",
  invalidated: "This trial was invalidated, and is not counted.",
};

const viewer = document.getElementById("viewer");
const part = (name) => document.getElementById(`viewer-${name}`);
const spaced = (name) => name.replaceAll("_", " ").replace("f1", "F1");
const percent = (value) => (100 * value).toFixed(1);

/** Makes an element. `properties` may be just a class name. Children that are false or absent are left out. */
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  made.append(...children.filter(Boolean));
  return made;
}

let task; // This is the open task, unpacked.
let shown; // This holds the open trial, and the trial beside it if there is one.
let drawnGrid; // This says what the grid shows, so that selecting a cell neither draws nor scrolls it again.
const gridCells = new Map();

drawings.push(async () => {
  const scripts = document.getElementById(state.get("board"))?.querySelectorAll("script[data-packed]");
  const script = [...(scripts ?? document.querySelectorAll("script[data-packed]"))].find(
    (script) => script.dataset.packed === state.get("task"),
  );
  if (!state.has("task")) return viewer.close();
  if (!script) return drawNotFound(`This report has no task “${state.get("task")}”.`);
  if (script !== task?.script) {
    const wanted = state;
    const bytes = Uint8Array.from(atob(script.textContent), (char) => char.charCodeAt(0));
    const unpacked = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
    // The reader may have moved on while the task was being unpacked.
    if (state !== wanted) return;
    task = { ...unpacked, script, id: script.dataset.packed, board: script.closest("article").id };
  }
  drawViewer();
});

part("close").addEventListener("click", () => go(NO_ANSWER));
viewer.addEventListener("close", () => {
  if (!viewer.open) go(NO_ANSWER);
});
part("more").addEventListener("click", () => {
  const drawn = part("grid").tBodies[0].rows.length;
  go({ all: "1" }, { replace: true });
  // The button is gone now, and the focus would go with it.
  part("grid").tBodies[0].rows[drawn].querySelector("[data-cell]").focus();
});
part("run").addEventListener("change", ({ target }) => show(trialNamed(target.value), shown[1]));
part("trial").addEventListener("change", ({ target }) => show(trialNamed(shown[0].run, target.value), shown[1]));
part("beside").addEventListener("change", ({ target }) => show(shown[0], task.trials[target.value]));

/** Changes the answers that are open. The selection stays on its gold row and column. */
function show(trial, other) {
  const { cell } = gridCells.get(state.get("cell")) ?? {};
  const [own, beside] = [trial, other].map((answer) => cell && answer && placeIn(answer, cell));
  const stayBeside = beside && (!own || state.get("cell").startsWith("beside."));
  const place = stayBeside ? `beside.${beside}` : own;
  go({ run: trial.run, trial: trial.epoch, beside: other?.run, beside_trial: other?.epoch, cell: place });
}

/** Returns the first trial with this run and epoch, or undefined. A run or an epoch that is not given matches any. */
function trialNamed(run, epoch) {
  return task.trials.find((trial) => (run == null || trial.run === run) && (epoch == null || `${trial.epoch}` === epoch));
}

function lacking(run, epoch) {
  if (!trialNamed(run)) return `This report has no answer of a run “${run}” for ${task.id}.`;
  const ofRun = run ? ` of “${run}”` : "";
  return `This report has no trial ${epoch}${ofRun} for ${task.id}.`;
}

/** Says that the URL names a task or an answer that the report lacks, and links to the trials in `others`. */
function drawNotFound(text, others = []) {
  const links = others.map(({ run, epoch }) => {
    const href = `#${new URLSearchParams({ board: task.board, task: task.id, run, trial: epoch })}`;
    return element("li", "", element("a", { href }, `${run}, trial ${epoch}`));
  });
  drawnGrid = undefined;
  part("title").textContent = state.get("task");
  part("notice").replaceChildren(element("p", "warn", text), element("ul", "", ...links));
  viewer.classList.add("not-found");
  if (!viewer.open) viewer.showModal();
}

function drawViewer() {
  const named = [[state.get("run"), state.get("trial")]];
  if (state.has("beside")) named.push([state.get("beside"), state.get("beside_trial")]);
  const absent = named.find((name) => !trialNamed(...name));
  if (absent) return drawNotFound(`${lacking(...absent)} It has these:`, task.trials);
  viewer.classList.remove("not-found");
  shown = named.map((name) => trialNamed(...name));
  if (shown[0].redacted) shown.length = 1;
  const [trial, other] = shown;
  const grid = [task.board, task.id, ...shown.map((t) => task.trials.indexOf(t)), state.has("errors")].join();
  const moved = !viewer.open || grid !== drawnGrid?.grid;
  if (moved || state.has("all") !== drawnGrid.all || !isDrawn(state.get("cell"))) {
    drawnGrid = { grid, all: state.has("all") };
    part("title").textContent = task.id;
    part("question").textContent = task.question;
    part("asked").hidden = !task.question;
    part("question").lang = part("grid").lang = task.language;
    drawPickers(trial, other);
    part("trials").replaceChildren(...shown.map((t, side) => summaryOf(t, other ? "AB"[side] : undefined)));
    drawGrid(shown);
  }
  const notice = !isDrawn(state.get("cell")) && element("p", "warn", "This answer does not have the cell that the URL names.");
  part("notice").replaceChildren(...(notice ? [notice] : []));
  if (!viewer.open) viewer.showModal();
  if (moved) for (const box of [viewer, part("about"), part("rows")]) box.scrollTo(0, 0);
  drawSelection(moved);
}

const isDrawn = (place) => !place || gridCells.has(place);

function scoreOf(trials) {
  const scores = trials.map((trial) => trial.metrics[task.headline]).filter((score) => score !== undefined);
  const score = scores.length ? percent(scores.reduce((a, b) => a + b) / scores.length) : trials[0].status;
  return score + (trials.some((trial) => trial.leaks?.length) ? " ⚑" : "");
}

function drawPickers(trial, other) {
  const runs = Map.groupBy(task.trials, ({ run }) => run);
  const option = (text, value, selected) => new Option(text, value, selected, selected);
  part("run").replaceChildren(...[...runs].map(([run, own]) => option(`${run}: ${scoreOf(own)}`, run, run === trial.run)));
  part("trial").replaceChildren(
    ...runs.get(trial.run).map((t) => option(`Trial ${t.epoch}: ${scoreOf([t])}`, t.epoch, t === trial)),
  );
  part("beside").hidden = trial.redacted || task.trials.length < 2;
  part("beside").replaceChildren(
    option(other ? "One answer alone" : "Beside another answer…", ""),
    ...task.trials.map((t, i) => option(`Beside ${t.run}, trial ${t.epoch}: ${scoreOf([t])}`, i, t === other)),
  );
}

function summaryOf(trial, letter) {
  const fact = (name, value) => element("span", "", `${name} `, element("b", "", `${value}`));
  const figures = Object.entries(trial.metrics).filter(([name]) => !/_(precision|recall)$/.test(name));
  const facts = [
    letter && element("b", "", `${letter}: ${trial.run}, trial ${trial.epoch}`),
    ...figures.map(([name, value]) => fact(spaced(name), percent(value))),
    ...(trial.columns ? ["matched", "missing", "extra"] : []).map((kind) => fact(`${kind} rows`, trial[kind].length)),
    trial.stop && fact("stopped", spaced(trial.stop)),
  ];
  const reply = trial.reply?.trim()
    ? [element("h4", "", "The reply"), element("pre", { className: "reply", tabIndex: 0 }, trial.reply)]
    : [];
  const notes = notesOf(trial).map((note) => element("li", "", note));
  return element("section", "", element("p", "facts", ...facts), element("ul", "notes", ...notes), ...reply);
}

function notesOf(trial) {
  const leaks = (trial.leaks ?? []).map(({ sign, where, quote }) =>
    trial.redacted ? "⚑ Leak flag." : `⚑ Leak flag: ${sign}, in ${where}: ${quote}`,
  );
  const refused = decisionsOf(trial).filter(({ kind, verdict }) => ["columns", "entity"].includes(kind) && !verdict);
  return [
    UNSCORED[trial.status],
    trial.cause && `Cause: ${trial.cause}`,
    trial.edited && trial.columns && "This score was edited after grading. The verdicts below are the grader's.",
    trial.redacted && "Redacted: only the verdicts are shown.",
    ...new Set(leaks),
    keptApart(trial),
    ...(trial.notes ?? []),
    ...(trial.header?.length ? [`Columns written: ${trial.header.join(" | ")}`, `Columns required: ${trial.columns.join(" | ")}`] : []),
    ...refused.map(({ kind, answer }) =>
      kind === "entity" ? "The judge did not find the task's subject in the reply." : `The judge matched “${answer}” to no required column.`,
    ),
    trial.columns && !trial.redacted && trial.reply?.trim() === "" && "The reply is empty.",
  ].filter(Boolean);
}

/** Returns a note about rows that seem the same but were not matched, such as `1` and `No.1`. Most zeros are such. */
function keptApart(trial) {
  const near = rowsOf(trial).filter(({ kind }) => kind === "near");
  const cell = near.flatMap(({ cells }) => cells).find(({ verdict }) => verdict === "near");
  if (!cell) return undefined;
  const who = alignmentsOf(trial).has(asKey(cell.answer)) ? "the judge" : "the rules";
  const example = `In the key column “${tidy(trial.columns[cell.column])}”, ${who} did not match “${cell.answer}” with “${cell.gold}”.`;
  return `Rows that seem the same as a gold row but count as missing and extra: ${near.length}. ${example}`;
}

function drawGrid(trials) {
  const { columns = [], types, key } = trials.find((trial) => trial.columns) ?? {};
  const sides = trials.length > 1 ? [": A", ": B"] : [""];
  const isError = (row) => row && (row.kind !== "matched" || row.cells.some((cell) => ["wrong", "blank"].includes(cell.verdict)));
  const placeOf = (cell, side) => `${side ? "beside." : ""}${cell.place}`;
  const isSelected = (row, side) => row?.cells.some((cell) => placeOf(cell, side) === state.get("cell"));
  const lines = linedUp(...trials.map(rowsOf)).filter(
    (line) => !state.has("errors") || line.some(isError) || line.some(isSelected),
  );

  const headings = columns.flatMap((name, c) =>
    sides.map((side) => element("th", "text", `${name}${side} `, element("small", "", types[c] + (key.includes(c) ? ", key" : "")))),
  );
  const head = element("tr", "", element("th", "text", "Row"), ...headings);
  const drawLine = (line) => {
    const kinds = line.flatMap((row, side) => (row ? [`${sides[side].slice(2)} ${KINDS[row.kind]}`] : []));
    const cells = columns.flatMap((name) =>
      line.map((row, side) => {
        const cell = row?.cells[trials[side].columns.indexOf(name)];
        return cell ? drawCell(cell, placeOf(cell, side)) : element("td", "");
      }),
    );
    const { name: rowName } = line.find(Boolean);
    const name = element("div", { title: rowName }, rowName);
    return element("tr", "", element("th", "text", ...kinds.map((kind) => element("small", "", `${kind} `)), name), ...cells);
  };
  // A link may lead to a cell far down the table.
  const limit = state.has("all") ? Infinity : Math.max(FIRST_ROWS, lines.findIndex((line) => line.some(isSelected)) + 20);
  const body = element("tbody", "");
  for (const line of lines.slice(0, limit)) body.append(drawLine(line));
  gridCells.clear();
  for (const drawn of body.querySelectorAll("[data-cell]")) gridCells.set(drawn.dataset.cell, drawn);
  part("grid").replaceChildren(element("thead", "", head), body);
  part("grid").whole = () => [head, ...lines.map(drawLine)];
  const labels = JSON.parse(document.body.dataset.labels);
  part("grid").notes = trials.map(({ run, epoch }, side) => `Answer${sides[side]} to ${task.id}, from trial ${epoch} of ${labels[run]}.`);
  oneTabStop(part("grid"));
  viewer.classList.toggle("no-rows", !columns.length);
  part("more").hidden = lines.length <= limit;
  part("more").textContent = `Show all ${lines.length} rows`;
}

function drawCell(cell, place) {
  const { answer, gold, verdict, by, why, secondPass, erratum, trial } = cell;
  const same = answer !== undefined && gold !== undefined && tidy(answer) === tidy(gold);
  const texts = Object.entries(same || trial.redacted ? { both: answer } : { answer, gold }).filter(([, text]) => text !== undefined);
  let reason = [by, why].filter(Boolean).join(": ");
  if (secondPass) reason += `; second pass: ${spaced(secondPass)}`;
  const plainlyRight = same && verdict === "right" && by === "rule";
  const drawn = element(
    "td",
    { className: verdict, cell },
    element("span", { className: "sign", role: "img", ariaLabel: verdict }, SIGNS[verdict]),
    ...texts.map(([whose, text]) => element("div", whose, text || "\u00a0")),
    by && !plainlyRight && element("small", by, reason),
    verdict === "right" && cell.answerSeen?.[0] === "nowhere" && answer && element("small", "", "not shown"),
    erratum !== undefined && element("small", "erratum", "✎ erratum"),
  );
  drawn.dataset.cell = place;
  drawn.dataset.text = `${texts.map(([whose, text]) => (whose === "both" ? text : `${whose}: ${text}`)).join("; ")} (${verdict})`;
  return drawn;
}
