// The network at one instant.
/* global Kind, COLORS, countUpTo, prepare, cross */
/* exported NetworkView */

/** Messages are named while no more than this many are under way. */
const MOST_NAMED = 24;
/** How long a loss stays in view, in positions. */
const LINGER = 1.5;

/**
 * A message without the names of its fields: `Out(5, 1)` for `Out { id: 5, hops: 1 }`.
 * @param {string} message
 */
function abridge(message) {
  return message.replace(/\w+: /g, "").replaceAll(" { ", "(").replaceAll(" }", ")");
}

class NetworkView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Recording} recording
   */
  constructor(canvas, recording) {
    this.canvas = canvas;
    this.recording = recording;
    /** The links, which are drawn again only when the view moves. */
    this.backdrop = document.createElement("canvas");
    this.zoom = 1;
    this.pan = [0, 0];
    this.radius = 1;
    /** @type {number[][]} */
    this.points = [];
    /** @type {number[][]} The middle and half the width of each label drawn so far. */
    this.labels = [];
    this.arrange();
  }

  /** Places the motes for the canvas's size, zoom and pan. */
  arrange() {
    const { places, links } = this.recording.data;
    const size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const low = [0, 1].map((axis) => places.reduce((least, place) => Math.min(least, place[axis]), Infinity));
    const span = [0, 1].map((axis) => places.reduce((most, place) => Math.max(most, place[axis] - low[axis]), 1e-9));
    const scale = this.zoom * Math.max(1e-9, Math.min((size[0] - 120) / span[0], (size[1] - 84) / span[1]));
    this.points = places.map((place) => place.map((value, axis) => size[axis] / 2 + this.pan[axis] + (value - low[axis] - span[axis] / 2) * scale));

    const lengths = Float64Array.from(links, ([a, b]) => this.distance(a, this.points[b])).sort();
    const room = Math.min(lengths[lengths.length >> 2] ?? Infinity, (this.zoom * Math.min(...size)) / Math.sqrt(places.length));
    this.radius = Math.max(2, Math.min(15, room * 0.3));

    const context = prepare(this.backdrop, this.canvas);
    context.strokeStyle = COLORS.faint;
    for (const [a, b] of links) this.line(context, this.points[a], this.points[b]);
  }

  /**
   * Zooms by `factor`, keeping the point under the pointer in place.
   * @param {number} factor
   * @param {number[]} point
   */
  zoomAt(factor, point) {
    const zoom = Math.max(1, Math.min(200, this.zoom * factor));
    const offset = [point[0] - this.canvas.clientWidth / 2, point[1] - this.canvas.clientHeight / 2];
    this.pan = this.pan.map((pan, axis) => (zoom === 1 ? 0 : offset[axis] - ((offset[axis] - pan) * zoom) / this.zoom));
    this.zoom = zoom;
    this.arrange();
  }

  /**
   * @param {number} mote
   * @param {number[]} point
   */
  distance(mote, [x, y]) {
    return Math.hypot(this.points[mote][0] - x, this.points[mote][1] - y);
  }

  /**
   * The mote at a point, or -1.
   * @param {number[]} point
   */
  moteAt(point) {
    const nearest = this.points.reduce((best, _, mote) => (this.distance(mote, point) < this.distance(best, point) ? mote : best), 0);
    return this.distance(nearest, point) <= this.radius + 8 ? nearest : -1;
  }

  /**
   * The point that is a `share` of the way between the rims of two motes.
   * @param {number} from
   * @param {number} to
   * @param {number} share
   */
  along(from, to, share) {
    const [[x, y], [toX, toY]] = [this.points[from], this.points[to]];
    const rim = Math.min(0.4, this.radius / (this.distance(from, this.points[to]) || 1));
    const part = rim + share * (1 - 2 * rim);
    return [x + (toX - x) * part, y + (toY - y) * part];
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[][]} points
   */
  line(context, ...points) {
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
  }

  /**
   * @param {number} position
   * @param {number} chosen the mote whose log is shown, or -1
   */
  draw(position, chosen) {
    const context = prepare(this.canvas);
    context.drawImage(this.backdrop, 0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
    context.textAlign = "center";
    const states = this.points.map((_, mote) => this.recording.state(mote, position));
    states.forEach((state, mote) => state.parent !== mote && this.drawArrow(context, mote, state.parent));
    states.forEach((state, mote) => this.drawMote(context, mote, state, mote === chosen));

    this.labels = [];
    const news = this.recording.news[countUpTo(this.recording.news, position) - 1];
    if (news) this.label(context, `${this.recording.clock(this.recording.timeAt(news.at))}: ${news.text}`, [this.canvas.clientWidth / 2, 10], COLORS.loss, 120);
    const { points, radius } = this;
    this.recording.data.names.forEach((name, mote) => {
      const [[x, y], fitsInside] = [points[mote], name.length * 8 < 2 * radius && !states[mote].crashed];
      if (radius >= 8) this.label(context, name, [x, fitsInside ? y + 1 : y - radius - 12], COLORS.ink);
    });
    this.drawMessages(context, position);
    if (radius >= 11) points.forEach(([x, y], mote) => this.label(context, states[mote].text, [x, y + radius + 13], COLORS.grey));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} from
   * @param {number} to
   */
  drawArrow(context, from, to) {
    const [tail, tip] = [this.along(from, to, 0), this.along(from, to, 1)];
    const heading = Math.atan2(tip[1] - tail[1], tip[0] - tail[0]);
    const [left, right] = [-0.45, 0.45].map((turn) => [
      tip[0] - 0.7 * this.radius * Math.cos(heading + turn),
      tip[1] - 0.7 * this.radius * Math.sin(heading + turn),
    ]);
    context.strokeStyle = COLORS.message;
    context.lineWidth = Math.min(2, this.radius / 3);
    this.line(context, tail, tip, left, tip, right);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} mote
   * @param {State} state
   * @param {boolean} chosen
   */
  drawMote(context, mote, state, chosen) {
    const [[x, y], radius] = [this.points[mote], this.radius];
    const circle = (/** @type {number} */ size, from = 0, to = 1) => {
      context.beginPath();
      if (to - from < 1) context.moveTo(x, y);
      context.arc(x, y, size, (from + 0.25) * 2 * Math.PI, (to + 0.25) * 2 * Math.PI);
    };
    if (chosen) {
      context.fillStyle = "#0072b244";
      circle(radius + 9);
      context.fill();
    }
    const lit = COLORS.leds.filter((_, bit) => (state.leds >> bit) & 1);
    const fills = lit.length ? lit : [radius < 4 && state.up ? COLORS.grey : "#fff"];
    fills.forEach((fill, index) => {
      context.fillStyle = fill;
      circle(radius, index / fills.length, (index + 1) / fills.length);
      context.fill();
    });
    context.strokeStyle = state.up || state.crashed ? COLORS.ink : COLORS.faint;
    context.lineWidth = 1;
    if (radius >= 4 || !state.up) {
      circle(radius);
      context.stroke();
    }
    context.lineWidth = 2;
    if (state.crashed) cross(context, x, y, Math.max(4, radius * 0.7));
    if (state.marked) {
      circle(radius + 4);
      context.stroke();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} position
   */
  drawMessages(context, position) {
    const { losses } = this.recording;
    const flights = this.recording.flightsBetween(position, position);
    const size = Math.max(2.5, this.radius * 0.3);
    for (const flight of flights) {
      // A message that will be lost gets most of the way.
      const share = ((position - flight.from) / (flight.at - flight.from)) * (flight.kind === Kind.lose ? 0.7 : 1);
      const [x, y] = this.along(flight.detail, flight.mote, share);
      context.fillStyle = COLORS.message;
      context.fillRect(x - size, y - size, 2 * size, 2 * size);
      if (flights.length <= MOST_NAMED && flight.kind === Kind.receive) this.label(context, abridge(flight.text), [x, y - size - 8], COLORS.message);
    }
    const lost = losses.slice(countUpTo(losses, position - LINGER), countUpTo(losses, position));
    for (const loss of lost) {
      const [x, y] = this.along(loss.detail, loss.mote, 0.7);
      context.strokeStyle = COLORS.loss;
      context.lineWidth = 2;
      cross(context, x, y, size + 1);
      if (lost.length <= MOST_NAMED) this.label(context, loss.text, [x, y + size + 10], COLORS.loss);
    }
  }

  /**
   * Writes a text, unless it is out of view or an earlier one is in the way.
   * @param {CanvasRenderingContext2D} context
   * @param {string} text
   * @param {number[]} point
   * @param {string} color
   */
  label(context, text, [x, y], color, longest = 22) {
    const shown = text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
    if (!text || x < -50 || y < -50 || x > this.canvas.clientWidth + 50 || y > this.canvas.clientHeight + 50) return;
    const half = context.measureText(shown).width / 2 + 1;
    if (this.labels.some((other) => Math.abs(x - other[0]) < half + other[2] && Math.abs(y - other[1]) < 13)) return;
    this.labels.push([x, y, half]);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, lineJoin: "round", fillStyle: color });
    context.strokeText(shown, x, y);
    context.fillText(shown, x, y);
  }
}
