// The network at one instant.
/* global Flag, Kind, Labels, Pen, DETAILED_RADIUS, countUpTo, idAndLabel, latest, percent */
/* exported NetworkView */

/** Messages are named while each has this many square pixels of the view to itself. */
const ROOM_FOR_A_NAME = 3000;
/** How long a loss stays in view, in positions. */
const LINGER = 1.5;
/** How much of its way a message gets before it is lost. */
const LOST_AT = 0.7;
const LARGEST_RADIUS = 15;
const MOST_ZOOM = 200;

/**
 * @param {string} text
 * @param {number} longest
 */
function shorten(text, longest) {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}

/**
 * A message without the names of its fields: `Out(5, 1)` for `Out { id: 5, hops: 1 }`.
 * @param {string} message
 */
function abridge(message) {
  return shorten(message.replace(/\w+: /g, "").replaceAll(" { ", "(").replaceAll(" }", ")").replaceAll(", ()", "").replace(" and link ack", " + ack"), 30);
}

class NetworkView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   */
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    /** The links that never change, which are drawn again only when the view does. */
    this.backdrop = document.createElement("canvas");
    this.isStale = true;
    const { places, moves, links } = scene.recording.data;
    const everywhere = [...places, ...moves];
    const [low, high] = [Math.min, Math.max].map((pick) => [0, 1].map((axis) => everywhere.reduce((best, place) => pick(best, place[axis]), places[0][axis])));
    this.middle = low.map((value, axis) => (value + high[axis]) / 2);
    this.span = low.map((value, axis) => Math.max(1e-9, high[axis] - value));
    const lengths = Float64Array.from(links, ([a, b]) => Math.hypot(places[a][0] - places[b][0], places[a][1] - places[b][1])).sort();
    /** The usual distance between motes, in the units of their places. */
    this.spacing = Math.min(lengths[lengths.length >> 2] || Infinity, Math.max(...this.span) / Math.max(1, Math.sqrt(places.length) - 1));
    this.zoom = 1;
    /** The place in the middle of the view. */
    this.focus = this.middle;
    /** @type {number[][]} Where each mote was last drawn. */
    this.points = [];
    /** Whether there were too many messages in view to name. */
    this.isCrowded = false;
  }

  get size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  /** Pixels to a unit of the places. */
  get scale() {
    const [width, height] = this.size;
    return this.zoom * Math.max(1e-9, Math.min((width - Math.min(130, width * 0.2)) / this.span[0], (height - 76) / this.span[1]));
  }

  get radius() {
    return Math.max(2, Math.min(LARGEST_RADIUS, this.spacing * this.scale * 0.22));
  }

  get isDetailed() {
    return this.radius >= DETAILED_RADIUS;
  }

  /**
   * Zooms by `factor`, keeping one point of the view in place.
   * @param {number} factor
   */
  zoomBy(factor, point = this.size.map((size) => size / 2)) {
    const [before, size] = [this.scale, this.size];
    this.zoom = Math.max(1, Math.min(MOST_ZOOM, this.zoom * factor));
    this.panBy(point.map((value, axis) => (value - size[axis] / 2) * (1 - this.scale / before)));
  }

  /** @param {number[]} pixels */
  panBy(pixels) {
    const focus = this.focus.map((value, axis) => value - pixels[axis] / this.scale);
    const within = (/** @type {number} */ axis) => (this.zoom === 1 ? 0 : this.span[axis] / 2);
    this.focus = focus.map((value, axis) => Math.max(this.middle[axis] - within(axis), Math.min(this.middle[axis] + within(axis), value)));
    this.canvas.classList.toggle("zoomed", this.zoom > 1);
    this.isStale = true;
  }

  /**
   * @param {number} zoom
   * @param {number[]} focus
   */
  lookAt(zoom, focus = this.middle) {
    this.zoom = Math.max(1, Math.min(MOST_ZOOM, zoom));
    this.focus = focus;
    this.panBy([0, 0]);
  }

  /**
   * Brings a mote into view, large enough to read.
   * @param {number} mote
   */
  reveal(mote) {
    const factor = this.isDetailed ? 1 : (7 * LARGEST_RADIUS) / (this.spacing * this.scale);
    this.lookAt(this.zoom * factor, this.scene.recording.places(this.scene.position)[mote]);
  }

  /**
   * The mote at a point, or -1.
   * @param {number[]} point
   */
  moteAt([x, y]) {
    const distances = this.points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    const least = distances.reduce((a, b) => Math.min(a, b));
    return least <= this.radius + 12 ? distances.indexOf(least) : -1;
  }

  draw() {
    const { recording, position, chosen, colouring } = this.scene;
    const [pen, { scale, radius, size, focus }] = [new Pen(this.canvas), this];
    const points = recording.places(position).map((place) => place.map((value, axis) => size[axis] / 2 + (value - focus[axis]) * scale));
    this.points = points;
    const isInView = (/** @type {number[]} */ point) => point.every((value, axis) => value > -radius && value < size[axis] + radius);
    const states = recording.states(position);
    const inView = [...states.keys()].filter((mote) => isInView(points[mote]));

    this.drawLinks(pen);
    const labels = new Labels(pen);
    states.forEach(({ parent }, mote) => {
      if (parent < 0) return;
      const head = Math.max(4, radius * 0.7);
      pen.arrow(points[mote], points[parent], head);
      if (!this.isDetailed || !(isInView(points[mote]) || isInView(points[parent]))) return;
      labels.cover(this.along(mote, parent, 0.5, 0), [head / 2, head / 2]);
      labels.coverLine(points[mote], points[parent]);
    });
    if (chosen >= 0) pen.shape("circle", points[chosen], radius + 11).fill("message", 0.2).stroke("message");
    for (const mote of inView) {
      pen.equippedMote(points[mote], radius, states[mote], colouring);
      labels.cover(points[mote], [radius + 2, radius + 2]);
      if (states[mote].battery >= 0 && radius >= DETAILED_RADIUS) labels.cover([points[mote][0] - radius - 9, points[mote][1] + 5], [3, 8]);
    }
    const messages = this.messages(radius).filter(({ point }) => isInView(point));
    const mark = Math.max(2.5, radius * 0.3);
    for (const { point, flight, heading, isOver } of messages) {
      if (isOver) pen.cross(point, mark + 1).stroke("bad", 2);
      else pen.message(point, mark, flight.send.flags, heading);
      labels.cover(point, [mark * 1.5, mark * 1.5]);
    }
    for (const mote of inView) this.nameMote(labels, mote, states[mote], radius);
    this.nameMessages(labels, messages);
  }

  /** @param {Pen} pen */
  drawLinks(pen) {
    const { recording, position } = this.scene;
    const moves = recording.kinds.has(Kind.move);
    const ends = (/** @type {number[]} */ link) => link.map((mote) => this.points[mote]);
    if (this.isStale || moves) {
      const lasting = recording.data.links.filter(([a, b]) => !recording.changingLinks.has(recording.linkKey(a, b)));
      const backdrop = new Pen(this.backdrop, pen.width, pen.height);
      for (const link of lasting) backdrop.line(...ends(link)).stroke("faint");
      this.isStale = false;
    }
    pen.context.drawImage(this.backdrop, 0, 0, pen.width, pen.height);
    for (const link of recording.changingLinks.values()) {
      const [{ up, at }, [a, b]] = [latest(link.history, position), ends(link.ends)];
      // Where motes move, links come and go all the time, and those that are gone would hide the rest.
      if (up) pen.line(a, b).stroke("faint");
      else if (!moves && at >= 0) pen.cutLink(a, b);
    }
  }

  /**
   * The point that is a `share` of the way between two motes, less a margin at each end.
   * @param {number} from
   * @param {number} to
   * @param {number} share
   * @param {number} margin
   */
  along(from, to, share, margin) {
    const [[x, y], [toX, toY]] = [this.points[from], this.points[to]];
    const rim = Math.min(0.4, margin / (Math.hypot(toX - x, toY - y) || 1));
    const part = rim + share * (1 - 2 * rim);
    return [x + (toX - x) * part, y + (toY - y) * part];
  }

  /**
   * The messages under way and those just lost, each on the right-hand side of its link.
   * @param {number} radius
   */
  messages(radius) {
    const { recording, position } = this.scene;
    const lost = recording.losses.slice(countUpTo(recording.losses, position - LINGER), countUpTo(recording.losses, position));
    const flying = recording.flightsBetween(position, position).filter((flight) => !(flight.isLost && flight.at <= position));
    /** @type {Map<string, number>} How many messages are at each spot so far. They go side by side. */
    const abreast = new Map();
    return [...flying, ...lost].map((flight) => {
      const { sender, receiver, from, at } = flight;
      const age = position - from;
      // One that never arrives slows down, and waits short of the middle.
      const share = !flight.end ? (0.45 * age) / (age + 0.5) : (position >= at ? 1 : age / (at - from)) * (flight.isLost ? LOST_AT : 1);
      const [x, y] = this.along(sender, receiver, share, radius * 1.7);
      const heading = Math.atan2(this.points[receiver][1] - this.points[sender][1], this.points[receiver][0] - this.points[sender][0]);
      const spot = `${sender} ${receiver} ${Math.round(share * 20)}`;
      const lane = abreast.get(spot) ?? 0;
      abreast.set(spot, lane + 1);
      const aside = radius * (0.3 + 0.7 * Math.min(lane, 3));
      return { flight, heading, point: [x - aside * Math.sin(heading), y + aside * Math.cos(heading)], isOver: flight.isLost && at <= position };
    });
  }

  /**
   * @param {Labels} labels
   * @param {number} mote
   * @param {State} state
   * @param {number} radius
   */
  nameMote(labels, mote, state, radius) {
    const { recording, chosen, colouring } = this.scene;
    if (radius < DETAILED_RADIUS && mote !== chosen && !state.leads) return;
    const [[x, y], name] = [this.points[mote], recording.data.names[mote]];
    const [above, below] = [-1, 1].map((side) => [x, y + side * (radius + 13)]);
    const beside = (/** @type {string} */ text) => {
      const spots = [[9, below[1]], [9, above[1]], [radius + 9, y]];
      return spots.flatMap(([gap, y]) => [1, -1].map((side) => [x + side * (gap + labels.halves(text)[0]), y]));
    };
    const [id, label] = idAndLabel(name);
    const fitsInside = radius >= DETAILED_RADIUS && labels.halves(id)[0] <= radius + 1;
    if (fitsInside) labels.pen.text(id, [x, y + 1], "ink", state.crashed);
    const outside = shorten(fitsInside ? label : name, 22);
    if (outside && mote === chosen) labels.writeNear(outside, [x, y - radius], -Math.PI / 2, "ink");
    else if (outside) labels.writeIfFree(outside, [above, below, ...beside(outside)], "ink");
    const belief = state.leads ? "leads" : state.leader >= 0 ? `follows ${state.leader}` : state.excuse;
    const level = colouring.by === "battery" && state.battery >= 0 ? percent(state.battery) : "";
    const caption = shorten(level || state.text || state.role || belief, 26);
    if (caption && radius >= 10) labels.writeIfFree(caption, [below, above, ...beside(caption)], state.text ? "ink" : "grey");
  }

  /**
   * @param {Labels} labels
   * @param {ReturnType<NetworkView["messages"]>} messages
   */
  nameMessages(labels, messages) {
    const { position, chosen } = this.scene;
    const most = (labels.pen.width * labels.pen.height) / ROOM_FOR_A_NAME;
    // Where room is short, an ack's sign must do.
    const isShort = messages.length > most / 3;
    const isChosen = (/** @type {Flight} */ flight) => flight.sender === chosen || flight.receiver === chosen;
    const wordy = messages.filter(({ flight }) => !(isShort && flight.send.flags & Flag.ack));
    wordy.sort((a, b) => Number(isChosen(b.flight)) - Number(isChosen(a.flight)));
    /** @type {Map<Entry, Set<string>>} What has been said of each broadcast: its name once, and each remark once. */
    const said = new Map();
    const named = wordy.flatMap((message) => {
      const { send, end, overtakenAt } = message.flight;
      const isOvertaken = position >= overtakenAt;
      const remark = message.isOver ? (end?.note ?? "") : isOvertaken ? "overtaken" : send.flags & Flag.retry ? "retry" : "";
      const earlier = said.get(send);
      if (earlier && (!remark || earlier.has(remark))) return [];
      if (send.detail === send.mote) said.set(send, (earlier ?? new Set()).add(remark));
      const text = earlier ? remark : [abridge(send.text), remark].filter(Boolean).join(message.isOver ? ": " : ", ");
      return [{ ...message, text, colour: message.isOver || isOvertaken ? "bad" : Pen.messageColour(send.flags) }];
    });
    this.isCrowded = named.length > most;
    for (const { point, heading, text, colour } of this.isCrowded ? named.filter(({ flight }) => isChosen(flight)).slice(0, most) : named) {
      labels.writeNear(text, point, heading + Math.PI / 2, colour);
    }
  }
}
