// All that a reader can change is kept after the address's #, as in #task=ws_en_001&trial=2. A control only
// changes the address, and the page is drawn from the address, so a link, a reload and Back all agree.

const OF_VIEWER = ["board", "task", "run", "trial", "cell", "beside", "beside_trial", "errors", "all", "question"];
const NO_ANSWER = Object.fromEntries(OF_VIEWER.map((key) => [key, null]));

let address = new URLSearchParams();
const drawings = [];

/** Sets each of these keys, or removes it if its value is empty. */
function go(changes, { replace = false } = {}) {
  const next = new URLSearchParams(address);
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  if (`${next}` === `${address}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", `#${next}`);
  draw();
}

function draw() {
  address = new URLSearchParams(location.hash.slice(1));
  for (const control of document.querySelectorAll("[data-key]")) {
    const value = address.get(control.dataset.key);
    if (control.matches("details")) control.open = Boolean(value);
    else if (control.type === "checkbox") control.checked = Boolean(value);
    // Setting a value that is there already would break off a Chinese or Korean word that is being composed.
    else if (control.value !== (value ?? "")) control.value = value ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  for (const drawing of drawings) drawing();
}

/** The focus goes along, so that Tab and a screen reader go on from that section. */
function scrollToPlace() {
  const place = document.getElementById(address.get("at"));
  place?.setAttribute("tabindex", -1);
  place?.focus({ preventScroll: true });
  place?.scrollIntoView();
}

function follow() {
  draw();
  // After a reload or Back, the browser restores the reader's own position.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToPlace();
  addEventListener("popstate", draw);
}

document.addEventListener("input", ({ target }) => {
  const { key } = target.dataset;
  if (!key) return;
  const value = target.type === "checkbox" ? target.checked && "1" : target.value;
  // A word that is typed is one step for Back, and not one for each letter.
  go({ [key]: value }, { replace: target.type === "search" && address.has(key) });
});

document.addEventListener(
  "toggle",
  ({ target }) => target.dataset.key && go({ [target.dataset.key]: target.open && "1" }, { replace: true }),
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
