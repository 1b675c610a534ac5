// Shows the chart of score against the cost that the reader chose: calls, tokens or money.
for (const section of document.querySelectorAll("section.cost")) {
  const choice = section.querySelector("select");
  drawings.push(() => {
    section.querySelectorAll(".against").forEach((chart, index) => (chart.hidden = index !== choice.selectedIndex));
  });
}
