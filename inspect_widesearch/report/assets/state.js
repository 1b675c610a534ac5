// Everything that a reader can change is kept in the URL after the #, as in #task=ws_en_001&trial=2. A control only
// changes the URL, and the page is drawn from the URL. So a link, a reload and Back all show the same page.

const VIEWER_KEYS = ["board", "task", "run", "trial", "cell", "beside", "beside_trial", "errors", "all", "question"];
const NO_ANSWER = Object.fromEntries(VIEWER_KEYS.map((key) => [key, null]));

let state = new URLSearchParams();
// Each of these functions draws one part of the page. They are called whenever the state changes.
const drawings = [];

/** Sets each of these keys in the URL, or removes it if its value is empty, and draws the page again. */
function go(changes, { replace = false } = {}) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  if (`${next}` === `${state}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", `#${next}`);
  draw();
}

function draw() {
  state = new URLSearchParams(location.hash.slice(1));
  for (const control of document.querySelectorAll("[data-key]")) {
    const value = state.get(control.dataset.key);
    if (control.matches("details")) control.open = Boolean(value);
    else if (control.type === "checkbox") control.checked = Boolean(value);
    // Setting a value that is there already would break off a Chinese or Korean word that is being composed.
    else if (control.value !== (value ?? "")) control.value = value ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  for (const drawing of drawings) drawing();
}

/** Scrolls to the section that the URL names. It gets the focus, so that Tab and a screen reader go on from there. */
function scrollToPlace() {
  const place = document.getElementById(state.get("at"));
  place?.setAttribute("tabindex", -1);
  place?.focus({ preventScroll: true });
  place?.scrollIntoView();
}

function start() {
  draw();
  // After a reload or Back, the browser restores the reader's own position.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToPlace();
  addEventListener("popstate", draw);
}

document.addEventListener("input", ({ target }) => {
  const { key } = target.dataset;
  if (!key) return;
  let value = target.value;
  if (target.type === "checkbox") value = target.checked ? "1" : null;
  // Typing a word adds one step to the browser's history, not one for each letter.
  go({ [key]: value }, { replace: target.type === "search" && state.has(key) });
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.dataset.key) go({ [target.dataset.key]: target.open ? "1" : null }, { replace: true });
  },
  { capture: true },
);

// A link within the page keeps the page's controls as they are.
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const wanted = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
  go({ ...NO_ANSWER, ...wanted });
  if (wanted.at) scrollToPlace();
});
