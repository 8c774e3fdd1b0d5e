// The recorded run, indexed so that the state at any instant is found by binary search.
/* exported Kind, COLORS, Recording, countUpTo, element, prepare, cross */

/**
 * What `replay/mod.rs` writes. `events` has six numbers for each: moment, kind, mote, detail, text, and how many
 * moments earlier its message was sent. `gaps` are the times between moments.
 * @typedef {{steps: boolean, mark: string, names: string[], places: [number, number][], links: [number, number][],
 *   texts: string[], gaps: number[], events: number[]}} Data
 */

/**
 * `at` and `from` are positions: times with the idle stretches cut short.
 * @typedef {{moment: number, at: number, from: number, kind: number, mote: number, detail: number, text: string}} Entry
 */

/** @typedef {{at: number, up: boolean, crashed: boolean, leds: number, text: string, marked: boolean, parent: number}} State */

const Kind = {
  boot: 0, crash: 1, send: 2, receive: 3, lose: 4, leds: 5, log: 6, state: 7, parent: 8, news: 9,
};
const LEDS = ["red", "green", "yellow"];
const COLORS = {
  leds: ["#d7301f", "#009e73", "#f0c800"], message: "#0072b2", loss: "#c43c00", ink: "#1e1e1e", grey: "#737373", faint: "#c8c8c8",
};

/**
 * How many of the sorted `items` are at or before a position.
 * @param {{at: number}[]} items
 * @param {number} position
 */
function countUpTo(items, position) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].at <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number[]} values */
function median(values) {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * Clears a canvas, sized to its element and scaled to CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} sizedLike
 */
function prepare(canvas, sizedLike = canvas) {
  const [width, height] = [sizedLike.clientWidth, sizedLike.clientHeight].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function cross(context, x, y, size) {
  context.beginPath();
  context.moveTo(x - size, y - size);
  context.lineTo(x + size, y + size);
  context.moveTo(x - size, y + size);
  context.lineTo(x + size, y - size);
  context.stroke();
}

class Recording {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    const times = [0];
    for (const gap of data.gaps) times.push(times[times.length - 1] + gap);

    const fields = data.events;
    const flightTimes = [];
    for (let i = 0; i < fields.length; i += 6) {
      if (fields[i + 5] > 0) flightTimes.push(times[fields[i]] - times[fields[i] - fields[i + 5]]);
    }
    /** The time that one unit of position stands for: a typical message's flight. */
    const unit = median(flightTimes) || median(data.gaps) || 1;
    /** `skips` is whether idle time was cut just before the moment. */
    this.moments = [{ at: 0, time: 0, skips: false }];
    data.gaps.forEach((gap, index) => {
      const length = Math.min(gap / unit, 3);
      this.moments.push({ at: this.moments[index].at + length, time: times[index + 1], skips: gap / unit > length });
    });
    this.end = this.moments[this.moments.length - 1].at;

    /** @type {Entry[]} */
    this.entries = [];
    for (let i = 0; i < fields.length; i += 6) {
      const [moment, kind, mote, detail, text, age] = fields.slice(i, i + 6);
      const [at, from] = [this.moments[moment].at, this.moments[moment - age].at];
      this.entries.push({ moment, at, from, kind, mote, detail, text: data.texts[text] });
    }
    this.flights = this.ofKind(Kind.receive, Kind.lose);
    this.losses = this.ofKind(Kind.lose);
    this.sends = this.ofKind(Kind.send);
    this.news = this.ofKind(Kind.news);
    this.longestFlight = this.flights.reduce((longest, flight) => Math.max(longest, flight.at - flight.from), 0);

    const up = this.ofKind(Kind.boot).length === 0;
    const blank = { at: -Infinity, up, crashed: false, leds: 0, text: "", marked: false };
    /** @type {State[][]} */
    this.histories = data.names.map((_, mote) => [{ ...blank, parent: mote }]);
    for (const entry of this.entries) {
      const history = this.histories[entry.mote];
      const change = Recording.change(entry);
      if (change) history.push({ ...history[history.length - 1], ...change, at: entry.at });
    }
  }

  /**
   * @param {Entry} entry
   * @returns {Partial<State> | undefined}
   */
  static change({ kind, mote, detail, text }) {
    switch (kind) {
      case Kind.boot: return { up: true, crashed: false };
      case Kind.crash: return { up: false, crashed: true, leds: 0, text: "", marked: false, parent: mote };
      case Kind.leds: return { leds: detail };
      case Kind.state: return { text, marked: detail === 1 };
      case Kind.parent: return { parent: detail };
      default: return undefined;
    }
  }

  /** @param {number[]} kinds */
  ofKind(...kinds) {
    return this.entries.filter((entry) => kinds.includes(entry.kind));
  }

  /**
   * @param {number} mote
   * @param {number} position
   */
  state(mote, position) {
    const history = this.histories[mote];
    return history[countUpTo(history, position) - 1];
  }

  /**
   * The messages that are under way at some point after `from` and up to `to`.
   * @param {number} from
   * @param {number} to
   */
  flightsBetween(from, to) {
    const candidates = this.flights.slice(countUpTo(this.flights, from), countUpTo(this.flights, to + this.longestFlight));
    return candidates.filter((flight) => flight.from <= to);
  }

  /** @param {number} position */
  timeAt(position) {
    const index = Math.max(0, countUpTo(this.moments, position) - 1);
    const [last, next] = [this.moments[index], this.moments[index + 1]];
    if (!next || this.data.steps) return last.time;
    return last.time + ((next.time - last.time) * Math.max(0, position - last.at)) / (next.at - last.at);
  }

  /** @param {number} time */
  clock(time) {
    return this.data.steps ? `step ${time}` : `${(time / 1e6).toFixed(6)} s`;
  }

  /** @param {Entry} entry */
  describe({ kind, mote, detail, text }) {
    const other = this.data.names[detail];
    switch (kind) {
      case Kind.boot: return "boots";
      case Kind.crash: return "crashes";
      case Kind.send: return detail === mote ? `sends ${text}` : `sends ${text} to ${other}`;
      case Kind.receive: return `receives ${text} from ${other}`;
      case Kind.lose: return `misses a frame from ${other}: ${text}`;
      case Kind.leds: return `LEDs ${LEDS.filter((_, bit) => (detail >> bit) & 1).join(" and ") || "off"}`;
      case Kind.state: return `state: ${text || "none"}${detail ? ` (${this.data.mark})` : ""}`;
      case Kind.parent: return detail === mote ? "has no parent" : `has parent ${other}`;
      default: return text;
    }
  }
}
