// Writes texts where they cover nothing else.
/* exported Labels */

/** The side of the cells in which room is counted, in pixels. */
const CELL = 3;
const LINE_HEIGHT = 13;
/** The turns from a label's preferred direction, in the order in which they are tried. */
const TURNS = [0, 4, 1, -1, 3, -3, 2, -2].map((eighths) => (eighths * Math.PI) / 4);

class Labels {
  /** @param {Pen} pen */
  constructor(pen) {
    this.pen = pen;
    this.columns = Math.ceil(pen.width / CELL);
    this.taken = new Uint8Array(this.columns * Math.ceil(pen.height / CELL));
  }

  /**
   * Counts the cells of a box that are taken or out of view, and takes them all if asked to.
   * @param {number[]} middle
   * @param {number[]} halves half its width and height
   */
  cover([x, y], [halfWidth, halfHeight], takes = true) {
    let count = 0;
    for (let row = Math.floor((y - halfHeight) / CELL); row * CELL < y + halfHeight; row++) {
      for (let column = Math.floor((x - halfWidth) / CELL); column * CELL < x + halfWidth; column++) {
        const cell = column >= 0 && column < this.columns ? row * this.columns + column : -1;
        count += this.taken[cell] ?? 2;
        if (takes) this.taken[cell] = 1;
      }
    }
    return count;
  }

  /**
   * Takes the cells along a line.
   * @param {number[]} from
   * @param {number[]} to
   */
  coverLine([x, y], [toX, toY]) {
    const steps = Math.ceil(Math.hypot(toX - x, toY - y) / (LINE_HEIGHT / 2)) || 1;
    for (let step = 0; step <= steps; step++) this.cover([x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps], [1, 1]);
  }

  /** @param {string} text */
  halves(text) {
    return [this.pen.context.measureText(text).width / 2 + 1, LINE_HEIGHT / 2];
  }

  /**
   * Writes a text at the first of some points that has room for it, if any has.
   * @param {string} text
   * @param {number[][]} points
   * @param {string} colour
   */
  writeIfFree(text, points, colour) {
    const halves = this.halves(text);
    const point = points.find((point) => this.cover(point, halves, false) === 0);
    if (!point) return;
    this.cover(point, halves);
    this.pen.text(text, point, colour, true);
  }

  /**
   * Writes a text without fail, as near to a point as there is room, and joins the two if they are far apart.
   * @param {string} text
   * @param {number[]} point
   * @param {number} heading the preferred direction from the point
   * @param {string} colour
   */
  writeNear(text, [x, y], heading, colour) {
    const halves = this.halves(text);
    let best = { covered: Infinity, distance: 0, edge: [x, y], middle: [x, y] };
    for (let distance = 9; distance < 100 && best.covered > 0; distance += 10) {
      for (const turn of TURNS) {
        const direction = [Math.cos(heading + turn), Math.sin(heading + turn)];
        const edge = [x + direction[0] * distance, y + direction[1] * distance];
        const middle = edge.map((value, axis) => value + Math.max(-1, Math.min(1, 2 * direction[axis])) * halves[axis]);
        const covered = this.cover(middle, halves, false);
        if (covered < best.covered) best = { covered, distance, edge, middle };
        if (covered === 0) break;
      }
    }
    if (best.distance > 9) this.pen.line([x, y], best.edge).stroke(colour, 0.5);
    this.cover(best.middle, halves);
    this.pen.text(text, best.middle, colour, true);
  }
}
