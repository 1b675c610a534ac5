// The panel for the selected cell: its verdict, the judge's question, where that was asked, and errata to copy.

const INSPECT_VIEW = "http://127.0.0.1:7575";

function select({ target }) {
  const drawn = target.closest("[data-cell]");
  if (drawn) go({ cell: drawn.dataset.cell });
}

part("grid").addEventListener("click", select);
part("grid").addEventListener("keydown", (event) => {
  if (event.key === "Enter") select(event);
});

/** Returns the judge's decision about this cell, if there was one. */
function decisionOn({ trial, place, answer, kind, column }) {
  if (kind === "matched") return decisionsOf(trial).find(({ cells }) => cells.some((at) => `matched.${at.join(".")}` === place));
  return answer !== undefined && trial.key.includes(column) ? alignmentsOf(trial).get(asKey(answer)) : undefined;
}

function drawSelection(justOpened) {
  const drawn = gridCells.get(state.get("cell"));
  part("grid").querySelector(".selected")?.classList.remove("selected");
  part("cell").hidden = !drawn;
  if (!drawn) return;
  drawn.classList.add("selected");
  const { cell } = drawn;
  const hide = () => {
    drawn.focus();
    go({ cell: null });
  };
  const decision = decisionOn(cell);
  let whose = `${cell.trial.run}, trial ${cell.trial.epoch}`;
  if (state.has("beside")) whose = `${drawn.dataset.cell.startsWith("beside.") ? "B" : "A"}: ${whose}`;
  const keyDiffers = !cell.trial.redacted && ![cell.name, cell.answer].includes(cell.row.written);
  // Each fact is a name followed by its content. A fact without content is dropped.
  const facts = [
    ["Whose", whose],
    ["Answer's key", keyDiffers && cell.row.written],
    ["Caution", cell.doubtful && "The keys differ, so this row may be about another entity than the gold's. No erratum is offered."],
    ["Answer", cell.answer],
    ["Gold", cell.gold],
    ["Verdict", verdictOf(cell)],
    ["Copy erratum", ...errataFor(cell)],
    ["Cause", cell.cause],
    ["Source", ...seenAs(cell.answerSeen, cell.answer)],
    ["Gold's source", ...(["right", "absent"].includes(cell.verdict) ? [] : seenAs(cell.goldSeen, cell.gold))],
    ["Erratum", cell.erratum],
    ["Criterion", decision?.criterion],
    ["The judge", judgeText(cell, decision)],
    ["Asked", ...(decision ? whereAsked(decision) : [])],
  ].filter(([, value]) => value);
  part("cell").replaceChildren(
    element("button", { className: "link", onclick: hide }, "Hide"),
    element("h4", "", [cell.name, cell.trial.columns[cell.column]].filter(Boolean).join(" › ")),
    element("dl", "", ...facts.flatMap(([name, ...value]) => [element("dt", "", name), element("dd", "", ...value)])),
  );
  // A reader who steps through a picker with the arrow keys must keep the focus there.
  if (document.activeElement.closest("dialog .top :is(select, input)")) oneTabStop(part("grid"), drawn);
  else drawn.focus({ preventScroll: true });
  reveal(drawn, justOpened ? "center" : "nearest");
}

/** Scrolls a cell into view. If its row is taller than the visible grid, the top is shown, where the text is. */
function reveal(drawn, block) {
  const visibleHeight = part("rows").clientHeight - part("grid").tHead.offsetHeight;
  part("rows").style.scrollPaddingTop = `${part("grid").tHead.offsetHeight}px`;
  part("rows").style.scrollPaddingLeft = `${drawn.parentElement.cells[0].offsetWidth}px`;
  drawn.scrollIntoView({ block: drawn.offsetHeight > visibleHeight ? "start" : block, inline: "nearest" });
}

const WHERE = {
  with_row: "Shown with its row",
  nearby: "Not settled: the same digits stand near its row",
  elsewhere: "Shown, but not with its row",
  nowhere: "Not shown in any tool result",
  unknown: "Unknown: some of what the agent read is hidden from us",
};

function seenAs(sighting, value) {
  if (!sighting || value === "") return [];
  const [where, url, passage] = sighting;
  return [WHERE[where], url && element("span", "muted", ` at ${url}`), passage && element("blockquote", "", passage)];
}

function verdictOf({ kind, verdict, by, why, secondPass }) {
  if (kind === "near") return "These seem to be the same entity, but their keys were not matched. So they count as a missing row and an extra one, and no cell was compared.";
  if (!by) return kind === "missing" ? "No row of the answer has this key." : "This row was joined to no gold row.";
  let text = `${verdict}, by ${by === "rule" ? "a" : "the"} ${by}`;
  if (why) text += `: ${why}`;
  if (secondPass) text += `; second pass: ${spaced(secondPass)}`;
  return text;
}

function judgeText(cell, decision) {
  if (decision) return questionOf(decision);
  return cell.by === "judge" && !cell.trial.redacted ? "This log does not record its question." : undefined;
}

function questionOf({ kind, answer, gold, verdict }) {
  if (kind === "keys") return `Which gold key is “${answer}”? It said ${verdict ? `“${verdict}”` : "none"}.`;
  return `Does “${answer}” match “${gold}”? It said ${verdict ? "yes" : "no"}.`;
}

function whereAsked(decision) {
  if (decision.request) return ["In this trial. ", ...linkToRequest(decision)];
  const first = task.trials
    .filter(({ signature }) => signature === decision.trial.signature)
    .flatMap(decisionsOf)
    .find(({ question, request }) => request && question === decision.question);
  const cached = "Not in this trial: the verdict came from the cache. ";
  return first ? [cached, `It was asked in trial ${first.trial.epoch} of ${first.trial.run}. `, ...linkToRequest(first)] : [cached];
}

function linkToRequest({ trial, request }) {
  const [log, id, event] = [trial.log, task.id, request].map(encodeURIComponent);
  const href = `${INSPECT_VIEW}/#/logs/${log}/samples/sample/${id}/${trial.epoch}/transcript?event=${event}`;
  return [
    element("a", { href, target: "_blank" }, "Open the request and reply"),
    element("span", "muted", ` while inspect view serves the folder of ${trial.log}`),
  ];
}

const ACTIONS = { accept: "Accept this answer", replace: "Make it the gold", reject: "Reject this answer" };

/** Puts an apostrophe before text that a spreadsheet would run as a formula. Reading an errata file removes it. */
const guarded = (text) => tidy(text).replace(/^'*[=+\-@]/, "'$&");

function errataFor({ trial, name, column, answer, gold, erratum, offers }) {
  if (!offers?.length || erratum !== undefined) return [];
  const output = element("output", "muted");
  const reason = `Chosen in the report, from trial ${trial.epoch} of ${trial.run}.`;
  const place = [task.id, name, trial.columns[column], gold].map(guarded);
  // These are the eight columns of a draft. The last, `suggested`, is only for entries that are switched off.
  const lineOf = ([action, value]) => [action, ...place, value ?? tidy(answer), reason, ""].map(quoted).join(",");
  const buttons = offers.map((entries) => {
    const [[action]] = entries;
    const onclick = () => copy(entries.map(lineOf).join("\n"), output);
    return element("button", { className: "link", title: "Copy for a file of errata", onclick }, ACTIONS[action]);
  });
  return [...buttons, output];
}
