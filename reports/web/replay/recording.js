// The recorded run, indexed so that the state at any instant is found by binary search.
/* exported Kind, Flag, LEDS, Recording, countUpTo, idAndLabel, latest, percent */

/**
 * What `replay/page.rs` writes. `gaps` are the times between moments, and `events` has seven numbers for each event:
 * see `replay/recording.rs`. A key moment is its moment, whether it is good, bad or neither, and its text.
 * `dozes` is whether radios sleep unless they have a frame to send or receive. `charges` are readings of all batteries, by time.
 * @typedef {{steps: boolean, dozes: boolean, names: string[], places: number[][], moves: number[][], links: [number, number][],
 *   texts: string[], gaps: number[], events: number[], keys: [number, string, string][], loop: number | null,
 *   voters: number[], charges: [number, (number | null)[]][]}} Data
 */

/**
 * One event. `at` is a position: a time with the idle stretches cut short.
 * @typedef {{at: number, time: number, kind: number, mote: number, detail: number, text: string, note: string,
 *   flags: number, send?: Entry, hasArrived?: boolean, passes?: string}} Entry
 */

/**
 * A message on one link, from the position `from` until `at`. `end` is missing if the run ends first.
 * @typedef {{from: number, at: number, sender: number, receiver: number, send: Entry, end?: Entry,
 *   isLost: boolean, overtakenAt: number}} Flight
 */

/**
 * A mote from the position `at` on. `leader` is an id, and `battery` a share; both are -1 if unknown.
 * `excuse` says why its part rightly has no leader.
 * @typedef {{at: number, up: boolean, crashed: boolean, leds: number, text: string, leader: number, leads: boolean,
 *   role: string, parent: number, asleep: boolean, battery: number, excuse: string, votes: boolean}} State
 */

/** @typedef {{at: number, time: number, tone: string, text: string}} KeyMoment */

const Kind = {
  boot: 0, crash: 1, send: 2, receive: 3, lose: 4, leds: 5, log: 6, state: 7, parent: 8, news: 9,
  undecided: 10, follows: 11, leads: 12, role: 13, radio: 14, battery: 15, move: 16, linkDown: 17, linkUp: 18,
  parts: 19, excuse: 20,
};
/** What a message is, as bits. */
const Flag = { upkeep: 1, ack: 2, retry: 4 };
const LEDS = ["red", "green", "yellow"];
const FIELDS = 7;
/** Idle time is cut to this many positions. */
const LONGEST_GAP = 3;
/** A full battery, in the units of an event. */
const FULL = 1e9;
/** Where radios doze, a frame keeps them awake for this many positions around its arrival. */
const WAKE = 1;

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

/**
 * The last of the sorted `items` at or before a position, or else the first.
 * @template {{at: number}} T
 * @param {T[]} items
 * @param {number} position
 */
function latest(items, position) {
  return items[Math.max(0, countUpTo(items, position) - 1)];
}

/**
 * The two parts of a name such as `7 (Zürich)`. The label can be empty.
 * @param {string} name
 */
function idAndLabel(name) {
  return /^(\S+) \((.*)\)$/s.exec(name)?.slice(1) ?? [name, ""];
}

/**
 * A battery's level, with enough digits to tell apart cells that are nearly full.
 * @param {number} share
 */
function percent(share) {
  const digits = Math.max(1, Math.min(4, Math.ceil(-Math.log10(1 - share)) || 0));
  return `${Number((100 * share).toFixed(digits))}%`;
}

/** @param {number[]} values */
function median(values) {
  return Float64Array.from(values).sort()[values.length >> 1];
}

class Recording {
  /**
   * @param {Data} data
   * @param {number} hidden the flags of the messages to leave out, which then take no time to play
   */
  constructor(data, hidden) {
    this.data = data;
    const times = [0];
    for (const gap of data.gaps) times.push(times[times.length - 1] + gap);

    // Until the moments have their positions, `at` is the number of a moment.
    /** @type {Entry[]} */
    const all = [];
    for (let i = 0; i < data.events.length; i += FIELDS) {
      const [at, kind, mote, detail, text, note, extra] = data.events.slice(i, i + FIELDS);
      const send = kind !== Kind.send && extra > 0 ? all[all.length - extra] : undefined;
      const flags = kind === Kind.send ? extra : (send?.flags ?? 0);
      if (send) send.hasArrived = true;
      all.push({ at, time: times[at], kind, mote, detail, text: data.texts[text], note: data.texts[note], flags, send });
    }
    this.kinds = new Set(all.map((entry) => entry.kind));
    this.flags = all.reduce((flags, entry) => flags | entry.flags, 0);
    this.entries = all.filter((entry) => !(entry.flags & hidden));

    const flightTimes = all.flatMap(({ time, send }) => (send ? [time - send.time] : []));
    const shown = new Set([...this.entries.map((entry) => entry.at), ...data.keys.map(([moment]) => moment)]);
    /** `skips` is whether idle time was cut just before the moment. */
    this.moments = [{ at: 0, time: 0, skips: false }];
    const positions = this.placeMoments(times, shown, median(flightTimes) || median(data.gaps) || 1);
    for (const entry of this.entries) entry.at = positions[entry.at];
    this.end = this.moments[this.moments.length - 1].at;
    /** @type {KeyMoment[]} */
    this.keys = data.keys.map(([moment, tone, text]) => ({ at: positions[moment], time: times[moment], tone, text }));
    /** Where the steps begin that repeat for ever. */
    this.loop = data.loop === null ? undefined : positions[data.loop];

    /** How the parts stand, while there are several. */
    this.standings = [{ at: -Infinity, text: "" }, ...this.ofKind(Kind.parts)];
    /** @type {{at: number, levels: (number | null)[]}[]} Here `at` is a time. A battery with no reading is full. */
    this.charges = [{ at: 0, levels: [] }, ...data.charges.map(([at, levels]) => ({ at, levels }))];

    this.sends = this.ofKind(Kind.send);
    this.flights = this.ofKind(Kind.receive, Kind.lose).map((end) => Recording.flight(end.send ?? { ...end, mote: end.detail }, end));
    this.losses = this.flights.filter((flight) => flight.isLost);
    this.longestFlight = this.flights.reduce((longest, flight) => Math.max(longest, flight.at - flight.from), 0);
    // On a radio, an old frame that never arrived was out of range, and is not still on its way.
    const since = data.steps ? 0 : times[times.length - 1] - flightTimes.reduce((a, b) => Math.max(a, b), 0);
    const isPending = (/** @type {Entry} */ send) => !send.hasArrived && send.detail !== send.mote && send.time >= since;
    this.pending = this.sends.filter(isPending).map((send) => Recording.flight(send));
    this.findOvertaking();

    this.histories = this.followMotes();
    this.changingLinks = this.followLinks();
    this.paths = data.places.map((place) => [{ at: 0, time: 0, place }]);
    for (const { at, time, mote, detail } of this.ofKind(Kind.move)) this.paths[mote].push({ at, time, place: data.moves[detail] });
    /** The usual time between two places of a mote that moves. */
    this.stride = median(this.paths.flatMap((path) => path.slice(1).map((stop, index) => stop.time - path[index].time)));
  }

  /**
   * Gives each moment on show a position, and returns them by the moments' numbers.
   * @param {number[]} times
   * @param {Set<number>} shown
   * @param {number} unit the time that one position stands for: a typical message's flight
   */
  placeMoments(times, shown, unit) {
    // Summed apart from `times`, which after ages of idling are too large to tell close moments apart.
    let gap = 0;
    return times.map((time, moment) => {
      gap += this.data.gaps[moment - 1] ?? 0;
      const last = this.moments[this.moments.length - 1];
      if (moment === 0 || !shown.has(moment)) return last.at;
      const length = this.data.steps ? 1 : gap / unit;
      const at = last.at + Math.min(length, LONGEST_GAP);
      this.moments.push({ at, time, skips: length > LONGEST_GAP });
      gap = 0;
      return at;
    });
  }

  /**
   * @param {Entry} send
   * @param {Entry} [end]
   * @returns {Flight}
   */
  static flight(send, end) {
    const [at, receiver] = end ? [end.at, end.mote] : [Infinity, send.detail];
    return { from: send.at, at, sender: send.mote, receiver, send, end, isLost: end?.kind === Kind.lose, overtakenAt: Infinity };
  }

  /** Marks each message that a later one on its link passes. */
  findOvertaking() {
    const order = new Map(this.sends.map((send, index) => [send, index]));
    const flights = [...this.flights, ...this.pending].filter(({ send, isLost }) => order.has(send) && !isLost && !(send.flags & Flag.ack));
    flights.sort((a, b) => (order.get(b.send) ?? 0) - (order.get(a.send) ?? 0));
    /** @type {Map<number, Flight>} By link: of the messages sent later, the first to arrive. */
    const quickest = new Map();
    for (const flight of flights) {
      const link = flight.sender * this.data.names.length + flight.receiver;
      const later = quickest.get(link);
      if (later?.end && later.at < flight.at && later.send !== flight.send) {
        flight.overtakenAt = later.at;
        later.end.passes = flight.send.text;
      } else {
        quickest.set(link, flight);
      }
    }
  }

  followMotes() {
    const blank = { crashed: false, leds: 0, text: "", leader: -1, leads: false, role: "", parent: -1, asleep: false, excuse: "" };
    const voters = new Set(this.data.voters);
    /** @type {State[][]} */
    const histories = this.data.names.map((_, mote) => [{ ...blank, at: -Infinity, up: !this.kinds.has(Kind.boot), battery: -1, votes: voters.has(mote) }]);
    /** @type {Record<number, (entry: Entry) => Partial<State>>} */
    const changes = {
      [Kind.boot]: () => ({ up: true, crashed: false }),
      [Kind.crash]: () => ({ ...blank, up: false, crashed: true }),
      [Kind.leds]: ({ detail }) => ({ leds: detail }),
      [Kind.state]: ({ text }) => ({ text }),
      [Kind.parent]: ({ mote, detail }) => ({ parent: detail === mote ? -1 : detail }),
      [Kind.undecided]: () => ({ leader: -1, leads: false }),
      [Kind.follows]: ({ detail }) => ({ leader: detail, leads: false }),
      [Kind.leads]: ({ detail }) => ({ leader: detail, leads: true }),
      [Kind.role]: ({ text }) => ({ role: text }),
      [Kind.radio]: ({ detail }) => ({ asleep: detail === 0 }),
      [Kind.battery]: ({ detail }) => ({ battery: detail / FULL }),
      [Kind.excuse]: ({ text }) => ({ excuse: text }),
    };
    for (const entry of this.entries.filter(({ kind }) => kind in changes)) {
      const history = histories[entry.mote];
      const last = history[history.length - 1];
      history[history.length - Number(last.at === entry.at)] = { ...last, ...changes[entry.kind](entry), at: entry.at };
    }
    return histories;
  }

  /** The links that come or go, each with its history. */
  followLinks() {
    /** @type {Map<number, {ends: number[], history: {at: number, up: boolean}[]}>} */
    const links = new Map();
    for (const { at, kind, mote, detail } of this.ofKind(Kind.linkDown, Kind.linkUp)) {
      const [key, up] = [this.linkKey(mote, detail), kind === Kind.linkUp];
      const link = links.get(key) ?? { ends: [mote, detail], history: [{ at: -Infinity, up: !up }] };
      link.history.push({ at, up });
      links.set(key, link);
    }
    return links;
  }

  /**
   * @param {number} a
   * @param {number} b
   */
  linkKey(a, b) {
    return Math.min(a, b) * this.data.names.length + Math.max(a, b);
  }

  /** @param {number[]} kinds */
  ofKind(...kinds) {
    return this.entries.filter((entry) => kinds.includes(entry.kind));
  }

  /** @param {number} position */
  states(position) {
    const awake = new Set(this.wakings(position, position).map(({ mote }) => mote));
    const level = this.levelsAt(this.timeAt(position));
    return this.histories.map((history, mote) => {
      const state = latest(history, position);
      const [asleep, battery] = [state.asleep || (this.data.dozes && state.up && !awake.has(mote)), Math.min(state.battery, level(mote))];
      return asleep === state.asleep && battery === state.battery ? state : { ...state, asleep, battery };
    });
  }

  /**
   * Each battery's level, from the readings before and after a time.
   * @param {number} time
   * @returns {(mote: number) => number}
   */
  levelsAt(time) {
    const count = countUpTo(this.charges, time);
    const [last, next = last] = this.charges.slice(count - 1, count + 1);
    const share = next === last ? 0 : (time - last.at) / (next.at - last.at);
    return (mote) => (last.levels[mote] ?? 1) * (1 - share) + (next.levels[mote] ?? 1) * share;
  }

  /**
   * When radios that doze are awake, at some point from `from` to `to`.
   * @param {number} from
   * @param {number} to
   */
  wakings(from, to) {
    if (!this.data.dozes) return [];
    // A sender repeats its frame until the receiver next checks the channel, so that one wakes only at the end.
    const spans = this.flightsBetween(from - WAKE, to).flatMap((flight) => {
      const sending = { mote: flight.sender, from: flight.from, to: flight.at + WAKE };
      return flight.isLost ? [sending] : [sending, { mote: flight.receiver, from: Math.max(flight.from, flight.at - WAKE), to: sending.to }];
    });
    return spans.filter((span) => span.from <= to);
  }

  /**
   * Where the motes are. Each glides to its next recorded place.
   * @param {number} position
   */
  places(position) {
    const now = this.timeAt(position);
    return this.paths.map((path) => {
      const count = countUpTo(path, position);
      const [last, next] = [path[count - 1], path[count]];
      if (!next) return last.place;
      const start = Math.max(last.time, next.time - this.stride);
      const share = Math.max(0, (now - start) / (next.time - start)) || 0;
      return last.place.map((value, axis) => value + (next.place[axis] - value) * share);
    });
  }

  /**
   * The messages that are under way, or just arriving, at some point from `from` to `to`.
   * @param {number} from
   * @param {number} to
   */
  flightsBetween(from, to) {
    const candidates = this.flights.slice(countUpTo(this.flights, from - 1e-9), countUpTo(this.flights, to + this.longestFlight + 1e-9));
    return [...candidates, ...this.pending].filter((flight) => flight.from <= to);
  }

  /** @param {number} position */
  timeAt(position) {
    const index = Math.max(0, countUpTo(this.moments, position) - 1);
    const [last, next] = [this.moments[index], this.moments[index + 1]];
    if (!next || this.data.steps) return last.time;
    return last.time + ((next.time - last.time) * Math.max(0, position - last.at)) / (next.at - last.at);
  }

  /**
   * The first position that has a time.
   * @param {number} time
   */
  positionAt(time) {
    const index = this.moments.findIndex((moment) => moment.time >= time);
    if (index <= 0) return index < 0 ? this.end : 0;
    const [last, next] = [this.moments[index - 1], this.moments[index]];
    return next.at - ((next.at - last.at) * (next.time - time)) / (next.time - last.time);
  }

  /** @param {number} time */
  clock(time) {
    return this.data.steps ? `step ${time}` : `${(time / 1e6).toFixed(6)} s`;
  }

  /**
   * An event in the words of `--trace`.
   * @param {Entry} entry
   */
  describe({ kind, mote, detail, text, note, flags, passes }) {
    const other = this.data.names[detail];
    const message = flags & Flag.retry ? `${text} (retry)` : text;
    switch (kind) {
      case Kind.boot: return "boots";
      case Kind.crash: return "crashes";
      case Kind.send: return detail === mote ? `broadcasts ${message}` : `sends ${message} to ${other}`;
      case Kind.receive: return `receives ${message}${note} from ${other}${passes ? `, ahead of ${passes}` : ""}`;
      case Kind.lose: return `loses ${message} from ${other}: ${note}`;
      case Kind.leds: return `LEDs: ${LEDS.filter((_, bit) => (detail >> bit) & 1).join(" and ") || "dark"}`;
      case Kind.state: return `state: ${text}`;
      case Kind.parent: return detail === mote ? "has no parent" : `has parent ${other}`;
      case Kind.undecided: return "knows no leader";
      case Kind.follows: return `believes in ${detail}`;
      case Kind.leads: return "believes that it leads";
      case Kind.role: return `role: ${text || "none"}`;
      case Kind.radio: return `switches its radio ${detail ? "on" : "off"}`;
      case Kind.battery: return `has ${percent(detail / FULL)} of its battery left`;
      case Kind.move: return `moves to ${text}`;
      case Kind.linkDown: return `has no link to ${other} any more`;
      case Kind.linkUp: return `has a link to ${other}`;
      case Kind.excuse: return `is in a part with ${text}`;
      default: return text;
    }
  }
}
