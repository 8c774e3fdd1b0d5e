// Sorts a table by the column whose heading is clicked.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 */
function compareCells(a, b) {
  if (a.dataset.value && b.dataset.value) return Number(a.dataset.value) - Number(b.dataset.value);
  return collator.compare(a.textContent ?? "", b.textContent ?? "");
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((a, b) => sign * compareCells(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  body.replaceChildren(...rows);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}
