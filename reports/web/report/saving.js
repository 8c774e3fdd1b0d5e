// Makes files of the tables and charts, as the page shows them.
/* exported tableText, save, dataAddress, svgAddress, pngAddress, printChart */

/** What an estimate has besides its mean, each with the end of its column's name. */
const ESTIMATE_PARTS = { low: "95% low", high: "95% high", worst: "worst", runs: "runs" };

/**
 * An estimate's mean, or a number without its commas. An amount that has its own unit stays as it is written.
 * @param {HTMLTableCellElement} cell
 */
function plainValue({ dataset, textContent }) {
  const text = textContent ?? "";
  if (dataset.runs) return dataset.value ?? "";
  return dataset.value && /^-?[\d,.]+$/.test(text) ? text.replaceAll(",", "") : text;
}

/**
 * The rows that are shown, with one number to a field, as text in which a spreadsheet finds no formula.
 * @param {HTMLTableElement} table
 * @param {string} separator
 */
function tableText(table, separator) {
  const [header, ...rows] = [...table.rows].filter((row) => !row.hidden);
  const columns = [...header.cells].flatMap(({ cellIndex, textContent }) => {
    const [name, cells] = [textContent ?? "", rows.map((row) => row.cells[cellIndex])];
    const parts = Object.entries(ESTIMATE_PARTS).filter(([part]) => cells.some((cell) => cell.dataset[part]));
    return [[name, ...cells.map(plainValue)], ...parts.map(([part, end]) => [`${name} ${end}`, ...cells.map((cell) => cell.dataset[part] ?? "")])];
  });
  /** @param {string} text */
  const field = (text) => {
    const safe = /^\s*[=+\-@]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
    return safe.includes(separator) || safe.includes('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  return columns[0].map((_, row) => `${columns.map((column) => field(column[row])).join(separator)}\n`).join("");
}

/**
 * @param {string} name
 * @param {string} address
 */
function save(name, address) {
  Object.assign(document.createElement("a"), { download: name, href: address }).click();
}

/**
 * @param {string} type
 * @param {string} text
 */
function dataAddress(type, text) {
  return `data:${type};charset=utf-8,${encodeURIComponent(text)}`;
}

/**
 * The whole chart, in place of the panels that the page lays out, and without the series that the page hides.
 * @param {HTMLElement} figure
 */
function shownChart(figure) {
  const whole = /** @type {SVGSVGElement} */ ((figure.querySelector("template")?.content ?? figure).querySelector("svg"));
  const chart = document.importNode(whole, true);
  const hidden = new Set([...figure.querySelectorAll("[data-series].hidden")].map((series) => series.getAttribute("data-series")));
  for (const series of chart.querySelectorAll("[data-series]")) {
    if (hidden.has(series.getAttribute("data-series"))) series.remove();
  }
  return chart;
}

/** @param {HTMLElement} figure */
function svgAddress(figure) {
  return dataAddress("image/svg+xml", new XMLSerializer().serializeToString(shownChart(figure)));
}

/** @param {HTMLElement} figure */
async function pngAddress(figure) {
  const image = Object.assign(new Image(), { src: svgAddress(figure) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

/**
 * Prints one chart on a page of its own size. The browser can save that as a PDF, with no file beside this page.
 * @param {HTMLElement} figure
 */
function printChart(figure) {
  const chart = shownChart(figure);
  const { width, height } = chart.viewBox.baseVal;
  const size = Object.assign(document.createElement("style"), { textContent: `@page { size: ${width}px ${height}px; margin: 0; }` });
  const [title, sheet] = [document.title, Object.assign(document.createElement("div"), { id: "lone-chart" })];
  sheet.append(size, chart);
  document.body.append(sheet);
  // The title is the name that the browser offers for the file.
  document.title = figure.dataset.name ?? title;
  addEventListener("afterprint", () => {
    sheet.remove();
    document.title = title;
  }, { once: true });
  print();
}
