// A table that is wider than its box may end neatly at a column's edge, so a button says that there is more.
for (const box of document.querySelectorAll(".scroll")) {
  const more = box.nextElementSibling.querySelector(".more");
  const mark = () => {
    const hasMore = box.scrollWidth - box.clientWidth - box.scrollLeft > 2;
    box.classList.toggle("has-more", hasMore);
    more.hidden = box.scrollWidth - box.clientWidth <= 2;
    more.textContent = hasMore ? "More columns →" : "← First columns";
  };
  more.addEventListener("click", () => {
    const step = Math.max(60, box.clientWidth - box.querySelector("th").offsetWidth - 40);
    box.scrollLeft = box.matches(".has-more") ? box.scrollLeft + step : 0;
  });
  box.addEventListener("scroll", mark);
  const observer = new ResizeObserver(mark);
  for (const watched of [box, box.querySelector("table")]) observer.observe(watched);
}
