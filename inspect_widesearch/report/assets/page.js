"use strict";
// Text from a log enters the page only as text nodes, never as markup.

const FIRST_ROWS = 150;
const SIGNS = { right: "✓", wrong: "✗", blank: "○", absent: "·", missing: "−", extra: "+" };
const UNSCORED = {
  unscored: "This trial has no score: its answer was not graded.",
  errored: "This trial has no score: it ended in an error or was cancelled.",
  invalidated: "This trial was invalidated, and is not counted.",
};

const part = (name) => document.getElementById(`viewer-${name}`);
const spaced = (name) => name.replaceAll("_", " ").replace("f1", "F1");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Differences

for (const select of document.querySelectorAll(".differences select")) {
  select.addEventListener("change", () => {
    for (const pair of select.closest("section").querySelectorAll(".pair")) {
      pair.hidden = pair.dataset.run !== select.value;
    }
  });
}

// The list of tasks

for (const section of document.querySelectorAll(".tasks")) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const headings = [...section.querySelectorAll("thead th")];

  section.querySelector("input").addEventListener("input", ({ target }) => {
    const wanted = target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase();
      row.hidden = !wanted.every((word) => text.includes(word));
    }
    section.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });

  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = direction > 0 ? "ascending" : "descending";
      const order = (a, b) =>
        "value" in a.dataset
          ? a.dataset.value - b.dataset.value
          : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
      body.append(...[...rows].sort((a, b) => direction * order(a.cells[column], b.cells[column])));
    });
  });
}

// One trial's answer over the gold

let task;

async function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button[data-task]");
  if (!button) return;
  const scripts = [...button.closest("article").querySelectorAll("script[data-packed]")];
  task = await unpack(scripts.find((script) => script.dataset.packed === button.dataset.task));
  const runs = [...new Set(task.trials.map((trial) => trial.run))];
  part("title").textContent = button.dataset.task;
  part("question").textContent = task.question;
  part("asked").hidden = !task.question;
  part("question").lang = part("grid").lang = task.language;
  part("run").replaceChildren(...runs.map((run) => new Option(run, run)));
  part("run").value = button.dataset.run ?? runs[0];
  showRun();
  document.getElementById("viewer").showModal();
});

part("run").addEventListener("change", showRun);
part("epoch").addEventListener("change", () => showTrial());
part("errors").addEventListener("change", () => showTrial());
part("more").addEventListener("click", () => showTrial(Infinity));

function showRun() {
  const options = task.trials.flatMap((trial, index) =>
    trial.run === part("run").value ? [new Option(`Trial ${trial.epoch}`, index)] : [],
  );
  part("epoch").replaceChildren(...options);
  showTrial();
}

function showTrial(limit = FIRST_ROWS) {
  const trial = task.trials[part("epoch").value];
  const figures = Object.entries(trial.metrics).filter(([name]) => !/_(precision|recall)$/.test(name));
  part("metrics").replaceChildren(
    ...figures.map(([name, value]) => fact(spaced(name), (100 * value).toFixed(1))),
    ...(trial.columns ? ["matched", "missing", "extra"] : []).map((kind) => fact(`${kind} rows`, trial[kind].length)),
    ...(trial.stop ? [fact("stopped", spaced(trial.stop))] : []),
  );
  part("notes").replaceChildren(...notes(trial).map((note) => element("li", "", note)));

  const rows = trial.columns ? gridRows(trial) : [];
  const shown = part("errors").checked ? rows.filter((row) => row.some(isError)) : rows;
  const headings = (trial.columns ?? []).map((name, i) =>
    element("th", "", name, element("small", "", trial.types[i] + (trial.key.includes(i) ? ", key" : ""))),
  );
  const body = element("tbody");
  for (const row of shown.slice(0, limit)) body.append(element("tr", "", ...row.map(drawCell)));
  part("grid").replaceChildren(element("thead", "", element("tr", "", ...headings)), body);
  part("more").hidden = shown.length <= limit;
  part("more").textContent = `Show all ${shown.length} rows`;
}

const fact = (name, value) => element("span", "", `${name} `, element("b", "", value));
const isError = (cell) => !["right", "absent"].includes(cell.verdict);

function notes(trial) {
  const leaks = (trial.leaks ?? []).map(({ sign, where, quote }) =>
    trial.redacted ? "⚑ Leak flag." : `⚑ Leak flag: ${sign}, in ${where}: ${quote}`,
  );
  return [
    UNSCORED[trial.status],
    trial.redacted && "Redacted: only the verdicts are shown.",
    ...new Set(leaks),
    ...(trial.notes ?? []),
  ].filter(Boolean);
}

function gridRows(trial) {
  const rows = (kind, read) => trial[kind].map((row) => task.rows[row].map((cell) => read(task.cells[cell])));
  return [
    ...rows("matched", ([answer, gold, verdict, by, why, again]) => ({ answer, gold, verdict, by, why, again })),
    ...rows("missing", (gold) => ({ gold, verdict: "missing" })),
    ...rows("extra", (answer) => ({ answer, verdict: "extra" })),
  ];
}

function drawCell({ answer, gold, verdict, by, why, again }) {
  const sign = element("span", "sign", SIGNS[verdict]);
  sign.role = "img";
  sign.ariaLabel = verdict;
  const cell = element("td", verdict, sign, element("div", "answer", (by ? answer : (answer ?? gold)) || "\u00a0"));
  if (by) {
    if (gold !== answer) cell.append(element("div", "gold", gold));
    const reason = [by, why].filter(Boolean).join(": ") + (again ? `; second pass: ${spaced(again)}` : "");
    cell.append(element("small", by, reason));
  }
  return cell;
}
