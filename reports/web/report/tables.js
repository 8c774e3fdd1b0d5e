// Sorts a table, and keeps the names of its rows in view.
/* exported sortBy, pinNames */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Numbers come before words, and empty cells last, whichever way a column is sorted.
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @param {number} sign
 */
function compareCells(a, b, sign) {
  const [first, second] = [a, b].map((cell) => (cell.dataset.value ? 0 : cell.textContent ? 1 : 2));
  if (first !== second) return first - second;
  if (first === 0) return sign * (Number(a.dataset.value) - Number(b.dataset.value));
  return sign * collator.compare(a.textContent ?? "", b.textContent ?? "");
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const [body, column] = [table.tBodies[0], heading.cellIndex];
  body.replaceChildren(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], sign)));
}

/**
 * Pins the columns that tell the shown rows apart. Those that have no room are repeated below the last that has.
 * @param {HTMLTableElement} table
 * @param {number} count How many columns name a row.
 */
function pinNames(table, count) {
  const scroller = /** @type {HTMLElement} */ (table.parentElement);
  for (const cell of /** @type {NodeListOf<HTMLElement>} */ (table.querySelectorAll(".name"))) {
    cell.classList.remove("name");
    cell.style.left = "";
    delete cell.dataset.also;
  }
  const [header, ...rows] = [...table.rows].filter((row) => !row.hidden);
  const differs = (/** @type {number} */ column) => rows.some(({ cells }) => cells[column].textContent !== rows[0].cells[column].textContent);
  const telling = [...header.cells].slice(0, count).map((cell) => cell.cellIndex).filter(differs);
  const columns = telling.length > 0 ? telling : [0];
  const width = (/** @type {number} */ column) => header.cells[column].getBoundingClientRect().width;
  const room = scroller.scrollWidth > scroller.clientWidth ? 0.6 * scroller.clientWidth : Infinity;

  let left = 0;
  for (const [place, column] of columns.entries()) {
    const rest = columns.slice(place + 1);
    const isLast = rest.length === 0 || left + width(column) + width(rest[0]) > room;
    for (const { cells } of [header, ...rows]) {
      cells[column].classList.add("name");
      cells[column].style.left = `${left}px`;
      if (isLast && rest.length > 0) cells[column].dataset.also = rest.map((other) => cells[other].textContent).join(", ");
    }
    left += width(column);
    if (isLast) break;
  }
  // A heading that gets the focus must not scroll in under them.
  scroller.style.scrollPaddingLeft = `${left}px`;
}
