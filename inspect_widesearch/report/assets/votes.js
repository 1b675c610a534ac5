// Lists every answer to a possibly stale cell. A page has thousands, so they are drawn when an entry is opened.

const SIDES = {
  same_value: "For this value",
  gold: "For the gold",
  other_value: "For another value",
  other_row: "Not counted: the row may be another entity",
};

function drawVotes(details) {
  const { task, votes } = details.dataset;
  const board = details.closest("article").id;
  const runs = JSON.parse(document.body.dataset.runs);
  const groups = JSON.parse(votes).map(([side, answer, key, cells]) => {
    const links = cells.map(([run, trial, row, column]) => {
      const href = `#${new URLSearchParams({ board, task, run: runs[run], trial, cell: `matched.${row}.${column}` })}`;
      return element("li", "", element("a", { href, tabIndex: -1 }, `${runs[run]}, trial ${trial}`));
    });
    const row = key && element("span", "joined", ` in the row “${key}”`);
    return element("li", side, element("b", "", `${SIDES[side]}: `), answer, row, element("ul", "", ...links));
  });
  details.append(element("ul", "", ...groups));
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.dataset.votes && !target.querySelector("ul")) drawVotes(target);
  },
  { capture: true },
);
