// The space-time diagram: a line for each mote, and a slanted one for each message.
/* global Flag, Pen, LOST_AT, countUpTo, idAndLabel, shorten */
/* exported DiagramView */

const AXIS = 20;
const RIGHT_MARGIN = 12;

class DiagramView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   */
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    /** The part on show, which is drawn again only when the cursor leaves it. */
    this.sheet = document.createElement("canvas");
    this.isStale = true;
    this.names = scene.recording.data.names.map((name) => shorten(idAndLabel(name)[0], 11));
    this.gutter = 14 + 7 * this.names.reduce((longest, name) => Math.max(longest, name.length), 0);
    this.start = 0;
    const { end, flights } = scene.recording;
    // A sheet starts with a few thousand messages at most, on average.
    this.span = Math.max(1, Math.min(end, canvas.clientWidth / 16, (end * 4000) / (flights.length + 1)));
    this.firstSpan = this.span;
    /** Where the cursor was last drawn. */
    this.cursor = NaN;
  }

  get rowHeight() {
    return (this.canvas.clientHeight - AXIS - 4) / this.names.length;
  }

  /** Pixels to a position. */
  get scale() {
    return (this.canvas.clientWidth - this.gutter - RIGHT_MARGIN) / this.span;
  }

  /** @param {number} x */
  positionAt(x) {
    return this.start + Math.max(0, x - this.gutter) / this.scale;
  }

  /**
   * Zooms by `factor`, keeping a point of the view, or else the cursor, in place.
   * @param {number} factor
   * @param {number[]} [point]
   */
  zoomBy(factor, point) {
    const fixed = point ? this.positionAt(point[0]) : this.scene.position;
    const span = Math.max(0.5, Math.min(this.scene.recording.end, this.span / factor));
    this.startAt(fixed - ((fixed - this.start) * span) / this.span, span);
  }

  /** @param {number[]} pixels */
  panBy([pixels]) {
    this.startAt(this.start - pixels / this.scale);
  }

  /** @param {number} start */
  startAt(start, span = this.span) {
    this.span = span;
    this.start = Math.max(0, Math.min(start, this.scene.recording.end - span));
    this.isStale = true;
  }

  draw() {
    const { position, chosen } = this.scene;
    if (position !== this.cursor && (position < this.start || position > this.start + this.span + 1e-9)) this.startAt(position - this.span * 0.1);
    this.cursor = position;
    const pen = new Pen(this.canvas);
    const { start, scale, gutter, rowHeight } = this;
    /** @type {(position: number, row: number) => number[]} */
    const point = (position, row) => [gutter + (position - start) * scale, 4 + (row + 0.5) * rowHeight];
    if (this.isStale) this.drawSheet(new Pen(this.sheet, pen.width, pen.height), point);
    this.isStale = false;
    pen.context.drawImage(this.sheet, 0, 0, pen.width, pen.height);
    if (chosen >= 0) {
      const [y, thickness] = [point(0, chosen)[1], Math.max(3, Math.min(12, rowHeight))];
      pen.box([gutter, y - thickness / 2, pen.width, thickness]).fill("message", 0.25);
      pen.box([0, Math.max(7, y) - 10, gutter - 2, 20]).fill("paper");
      pen.context.textAlign = "right";
      pen.text(this.names[chosen], [gutter - 6, Math.max(7, y)], "message");
    }
    if (position >= start) pen.box([point(position, 0)[0] - 1, 0, 2, pen.height - AXIS]).fill("ink");
  }

  /**
   * @param {Pen} pen
   * @param {(position: number, row: number) => number[]} point
   */
  drawSheet(pen, point) {
    const { recording, chosen } = this.scene;
    const { start, span, gutter, rowHeight } = this;
    const [end, bottom] = [start + span, pen.height - AXIS];
    const x = (/** @type {number} */ position) => point(position, 0)[0];
    for (const [index, align] of /** @type {const} */ (["left", "center", "right"]).entries()) {
      const share = start + (span * index) / 2;
      const position = recording.data.steps ? [Math.ceil, Math.round, Math.floor][index](share) : share;
      pen.context.textAlign = align;
      pen.text(recording.clock(recording.timeAt(position)), [x(position), pen.height - AXIS / 2], "grey");
    }
    const every = Math.ceil(13 / rowHeight);
    this.names.forEach((name, mote) => mote % every === 0 && pen.text(name, [gutter - 6, Math.max(7, point(0, mote)[1])], "grey"));

    pen.box([gutter, 0, pen.width, bottom]).context.clip();
    if (recording.loop !== undefined) pen.box([x(recording.loop), 0, x(recording.end) - x(recording.loop), bottom]).fill("bad", 0.1);
    const { moments, keys } = recording;
    const skips = new Set();
    for (let index = countUpTo(moments, start); index < countUpTo(moments, end); index++) {
      if (moments[index].skips) skips.add(Math.round(x((moments[index - 1].at + moments[index].at) / 2)) + 0.5);
    }
    for (const at of skips) pen.line([at, 0], [at, bottom]).stroke("faint", 1, [2, 4]);
    recording.histories.forEach((history, mote) => this.drawLifeline(pen, history, (position) => point(position, mote), [start, end + RIGHT_MARGIN / this.scale], recording.data.dozes));
    for (const { mote, from, to } of recording.wakings(start, end)) {
      this.drawLifeline(pen, recording.histories[mote], (position) => point(position, mote), [Math.max(start, from), Math.min(end, to)], false);
    }

    const flights = recording.flightsBetween(start, end);
    // A crowd is drawn so thinly that it shows as shades, against which the chosen mote's messages stand out.
    const thin = Math.max(0.02, Math.min(1, 800 / flights.length));
    for (const { from, at, sender, receiver, send, end: arrival, isLost, overtakenAt } of flights) {
      const tip = point(arrival ? at : recording.end + span / 50, sender + (receiver - sender) * (!arrival ? 0.5 : isLost ? LOST_AT : 1));
      const colour = isLost || overtakenAt < Infinity ? "bad" : Pen.messageColour(send.flags);
      const width = sender === chosen || receiver === chosen ? 1 : thin;
      pen.line(point(from, sender), tip).stroke(colour, send.flags & Flag.ack ? width / 2 : width, arrival ? [] : [4, 3]);
      if (isLost) pen.cross(tip, 3).stroke("bad", width);
    }
    for (const { at, tone } of keys.slice(countUpTo(keys, start - 1e-9), countUpTo(keys, end))) {
      pen.line([x(at), 0], [x(at), bottom]).stroke(tone, 1.5, [6, 3]);
    }
  }

  /**
   * A mote's line in its colour: thick while it leads or has a role, dotted while its radio is off, and missing while it is down.
   * @param {Pen} pen
   * @param {State[]} history
   * @param {(position: number) => number[]} point
   * @param {number[]} range the positions between which to draw it
   * @param {boolean} dozes whether its radio sleeps all that time
   */
  drawLifeline(pen, history, point, [start, end], dozes) {
    const { rowHeight } = this;
    const last = countUpTo(history, end);
    for (let index = countUpTo(history, start) - 1; index < last; index++) {
      const state = history[index];
      const [from, to] = [point(Math.max(state.at, start)), point(index + 1 < last ? history[index + 1].at : end)];
      const [colour, standsOut] = [this.scene.colouring.of(state), state.leads || state.role !== ""];
      const thickness = standsOut ? Math.max(2, Math.min(6, rowHeight)) : Math.min(colour ? 2 : 1, rowHeight * 0.3);
      const isAsleep = dozes || state.asleep;
      if (state.up) pen.line(from, to).stroke(colour ?? (standsOut ? "ink" : isAsleep ? "grey" : "faint"), thickness, isAsleep ? [2, 4] : []);
      if (state.crashed && state.at >= start && !history[index - 1].crashed) pen.cross(from, 4).stroke("bad", 2);
    }
  }
}
