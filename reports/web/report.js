// The report's controls: the filter, and the tools of each table and chart.
/// <reference path="report/tables.js" />
/// <reference path="report/saving.js" />
/* global sortBy, pinNames, tableText, save, dataAddress, svgAddress, pngAddress, printChart */

const algorithmBoxes = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("#filter input"))];
const tableFrames = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".table"))].map((frame) => (
  { frame, table: /** @type {HTMLTableElement} */ (frame.querySelector("table")), nameCount: Number(frame.dataset.names) }
));

/** Fits what stays in view to the window and to the rows that are shown. */
function fitPinned() {
  for (const { table, nameCount } of tableFrames) pinNames(table, nameCount);
  document.body.style.setProperty("--filter-height", `${document.getElementById("filter")?.offsetHeight ?? 0}px`);
}

/** Hides the algorithms that are not ticked, and the rows that lack a word of their table's search. */
function filter() {
  const unticked = new Set(algorithmBoxes.filter((box) => !box.checked).map((box) => box.value));
  for (const series of document.querySelectorAll("[data-series]")) {
    series.classList.toggle("hidden", unticked.has(series.getAttribute("data-series") ?? ""));
  }
  for (const { frame, table, nameCount } of tableFrames) {
    const words = frame.querySelector("input")?.value.toLowerCase().split(/\s+/) ?? [];
    for (const row of table.tBodies[0].rows) {
      const names = [...row.cells].slice(0, nameCount).map((cell) => cell.textContent ?? "");
      row.hidden = unticked.has(names[0]) || !words.every((word) => names.join(" ").toLowerCase().includes(word));
    }
  }
  fitPinned();
}

/** @param {HTMLInputElement[]} boxes */
function tickOnly(boxes) {
  for (const box of algorithmBoxes) box.checked = boxes.includes(box);
  filter();
}

/**
 * @param {string | Node} label
 * @param {() => unknown} action
 */
function button(label, action) {
  const element = document.createElement("button");
  element.append(label);
  element.addEventListener("click", action);
  return element;
}

/** @param {() => string} text */
function copyButton(text) {
  const element = button("Copy", async () => {
    element.textContent = await navigator.clipboard.writeText(text()).then(() => "Copied", () => "The browser refuses to copy");
    setTimeout(() => (element.textContent = "Copy"), 2000);
  });
  return element;
}

/** @param {HTMLElement[]} items */
function tools(...items) {
  const element = Object.assign(document.createElement("div"), { className: "tools" });
  element.append(...items);
  return element;
}

for (const box of algorithmBoxes) {
  const [label, choice] = [/** @type {HTMLElement} */ (box.parentElement), document.createElement("span")];
  label.replaceWith(choice);
  choice.append(label, Object.assign(button("only", () => tickOnly([box])), { ariaLabel: `Show only ${box.value}` }));
}
document.getElementById("filter")?.append(button("Show all", () => tickOnly(algorithmBoxes)));

for (const { frame, table } of tableFrames) {
  const bar = tools(
    copyButton(() => tableText(table, "\t")),
    button("Save CSV", () => save(`${frame.dataset.name}-table.csv`, dataAddress("text/csv", `\ufeff${tableText(table, ",")}`))),
  );
  if (table.rows.length > 15) {
    bar.prepend(Object.assign(document.createElement("input"), { type: "search", placeholder: "Find rows", ariaLabel: "Find rows" }));
  }
  table.parentElement?.before(bar);
  for (const heading of table.querySelectorAll("th")) {
    heading.replaceChildren(button(heading.textContent ?? "", () => sortBy(table, heading)));
  }
}

for (const figure of document.querySelectorAll("figure")) {
  const name = figure.dataset.name ?? "";
  figure.append(tools(
    button("Save SVG", () => save(`${name}.svg`, svgAddress(figure))),
    button("Save PNG", async () => save(`${name}.png`, await pngAddress(figure))),
    button("Print or save PDF", () => printChart(figure)),
  ));
}

for (const text of document.querySelectorAll("pre")) text.after(tools(copyButton(() => text.textContent ?? "")));

fitPinned();
addEventListener("resize", fitPinned);
document.addEventListener("input", filter);
// After Back, the browser restores the boxes with no input event, and may do so just after this one.
addEventListener("pageshow", () => setTimeout(filter));
// Paper cannot be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
