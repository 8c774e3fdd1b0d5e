// The space-time diagram: a line for each mote, and a slanted one for each message.
/* global Kind, COLORS, countUpTo, prepare, cross */
/* exported DiagramView */

const GUTTER = 84;
const AXIS = 20;

class DiagramView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Recording} recording
   */
  constructor(canvas, recording) {
    this.canvas = canvas;
    this.recording = recording;
    /** The part on show, which is drawn again only when the cursor leaves it. */
    this.sheet = document.createElement("canvas");
    this.start = NaN;
    // A sheet starts with a few thousand messages at most, on average.
    this.span = Math.max(1, Math.min(recording.end, 80, (recording.end * 4000) / (recording.flights.length + 1)));
  }

  /** @param {number} factor */
  zoom(factor) {
    this.span = Math.max(0.5, Math.min(this.recording.end, this.span / factor));
    this.start = NaN;
  }

  get rowHeight() {
    return (this.canvas.clientHeight - AXIS - 4) / this.recording.data.names.length;
  }

  /** @param {number} position */
  x(position) {
    return GUTTER + ((position - this.start) / this.span) * (this.canvas.clientWidth - GUTTER - 12);
  }

  /** @param {number} mote */
  y(mote) {
    return 4 + (mote + 0.5) * this.rowHeight;
  }

  /** @param {number} x */
  positionAt(x) {
    return this.start + (Math.max(0, x - GUTTER) / (this.canvas.clientWidth - GUTTER - 12)) * this.span;
  }

  /**
   * @param {number} position
   * @param {number} chosen the mote whose log is shown, or -1
   */
  draw(position, chosen) {
    if (!(position >= this.start && position <= this.start + this.span + 1e-9)) {
      this.start = Math.max(0, Math.min(position - this.span * 0.1, this.recording.end - this.span));
      this.drawSheet();
    }
    const context = prepare(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    context.drawImage(this.sheet, 0, 0, width, height);
    if (chosen >= 0) {
      const thickness = Math.max(3, Math.min(12, this.rowHeight));
      context.fillStyle = "#0072b233";
      context.fillRect(0, this.y(chosen) - thickness / 2, width, thickness);
    }
    context.fillStyle = COLORS.ink;
    context.fillRect(this.x(position) - 1, 0, 2, height - AXIS);
  }

  drawSheet() {
    const context = prepare(this.sheet, this.canvas);
    const { recording, start, span } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    context.fillStyle = COLORS.grey;
    for (const [index, align] of /** @type {const} */ (["left", "center", "right"]).entries()) {
      const position = start + (span * index) / 2;
      context.textAlign = align;
      context.fillText(recording.clock(recording.timeAt(position)), this.x(position), height - AXIS / 2);
    }
    const every = Math.ceil(13 / this.rowHeight);
    recording.data.names.forEach((name, mote) => {
      if (mote % every === 0) context.fillText(name.length > 11 ? `${name.slice(0, 10)}…` : name, GUTTER - 6, Math.max(7, this.y(mote)));
    });

    context.beginPath();
    context.rect(GUTTER, 0, width, height - AXIS);
    context.clip();
    recording.histories.forEach((history, mote) => this.drawLifeline(context, history, mote));
    const flights = recording.flightsBetween(start, start + span);
    context.lineWidth = flights.length > 2000 ? 0.5 : 1;
    for (const flight of flights) {
      const lost = flight.kind === Kind.lose;
      const [x, y] = [this.x(flight.at), this.y(flight.detail + (flight.mote - flight.detail) * (lost ? 0.7 : 1))];
      context.strokeStyle = lost ? COLORS.loss : `${COLORS.message}b0`;
      context.beginPath();
      context.moveTo(this.x(flight.from), this.y(flight.detail));
      context.lineTo(x, y);
      context.stroke();
      if (lost) cross(context, x, y, 3);
    }

    const { moments, news } = recording;
    for (let index = countUpTo(moments, start); index < countUpTo(moments, start + span); index++) {
      if (!moments[index].skips) continue;
      context.fillStyle = COLORS.grey;
      for (let y = 0; y < height; y += 6) context.fillRect(this.x((moments[index - 1].at + moments[index].at) / 2), y, 1, 2);
    }
    context.fillStyle = COLORS.loss;
    for (const { at } of news) context.fillRect(this.x(at), 0, 1, height);
  }

  /**
   * A mote's line, in the colour of its first lit LED, thick while it is marked and broken while it is down.
   * @param {CanvasRenderingContext2D} context
   * @param {State[]} history
   * @param {number} mote
   */
  drawLifeline(context, history, mote) {
    const [y, last] = [this.y(mote), countUpTo(history, this.start + this.span)];
    for (let index = countUpTo(history, this.start) - 1; index < last; index++) {
      const state = history[index];
      const [from, to] = [this.x(Math.max(state.at, this.start)), index + 1 < last ? this.x(history[index + 1].at) : this.canvas.clientWidth];
      const lit = COLORS.leds.find((_, bit) => (state.leds >> bit) & 1);
      const thickness = state.marked ? Math.max(2, Math.min(5, this.rowHeight)) : Math.min(lit ? 2 : 1, this.rowHeight * 0.3);
      context.fillStyle = lit ?? (state.marked ? COLORS.ink : COLORS.faint);
      if (state.up) context.fillRect(from, y - thickness / 2, to - from, thickness);
      context.strokeStyle = COLORS.ink;
      if (state.crashed && state.at >= this.start) cross(context, from, y, 4);
    }
  }
}
