// The controls, the lists and the clock that drive the two views.
/* global Kind, Flag, Recording, Colouring, NetworkView, DiagramView, Listing */
/* global census, countUpTo, create, element, idAndLabel, latest, legend, listenToKeys, listenToPointers, percent */

/**
 * What the views show. `chosen` is the mote whose log is on show, or -1 for all.
 * @typedef {{recording: Recording, colouring: Colouring, position: number, chosen: number}} Scene
 */

/** At 1x, a typical message flies for two thirds of a second. */
const POSITIONS_PER_SECOND = 1.5;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256];
const ZOOM_STEP = 1.5;
/** How far a key pans, in pixels. */
const PAN_STEP = 60;
/** Key moments that are closer than one part in this many share a mark on the slider. */
const MOST_MARKS = 300;
/** The messages that can be hidden, by the id of their checkbox. */
const FILTERS = { upkeep: Flag.upkeep, acks: Flag.ack };

class Player {
  /** @param {Data} data */
  constructor(data) {
    this.recording = new Recording(data, Flag.upkeep);
    this.colouring = new Colouring(this.recording);
    this.position = 0;
    this.chosen = -1;
    this.playing = false;
    this.frame = 0;
    this.lastText = 0;
    this.linkTimer = 0;
    /** The mote whose battery is lowest now. */
    this.weakest = -1;
    this.scrub = element("scrub", HTMLInputElement);
    this.speed = element("speed", HTMLSelectElement);
    this.search = element("mote", HTMLInputElement);
    this.log = new Listing(element("log", HTMLOListElement), (/** @type {Entry} */ entry) => this.logLine(entry));
    this.keys = new Listing(element("keys", HTMLOListElement), (/** @type {KeyMoment} */ key) => this.keyLine(key));
    this.network = new NetworkView(element("network", HTMLCanvasElement), this);
    this.diagram = new DiagramView(element("diagram", HTMLCanvasElement), this);
    this.fillControls();
    this.listen();
    this.fillLists();
    this.followLink();
  }

  fillControls() {
    const { recording, colouring } = this;
    // The slowest speed from 1x up that plays the whole run in two minutes.
    const first = SPEEDS.find((speed) => speed >= 1 && recording.end / (speed * POSITIONS_PER_SECOND) <= 120) ?? 256;
    for (const speed of SPEEDS) this.speed.add(new Option(`${speed}×`, String(speed), false, speed === first));
    const names = [...recording.data.names].sort(new Intl.Collator("en", { numeric: true }).compare);
    element("motes", HTMLDataListElement).append(...names.map((name) => new Option(name)));
    element("colour", HTMLSelectElement).append(...colouring.choices.map((choice) => new Option(choice)));
    element("colour-choice", HTMLElement).hidden = colouring.choices.length < 2;
    for (const [id, flag] of Object.entries(FILTERS)) element(`${id}-choice`, HTMLElement).hidden = !(recording.flags & flag);
    element("key-moments", HTMLElement).hidden = recording.keys.length === 0;
    element("parts", HTMLElement).hidden = !recording.kinds.has(Kind.parts);
    element("weakest", HTMLElement).hidden = !recording.kinds.has(Kind.battery);
    element("dozing", HTMLElement).hidden = !recording.data.dozes;
  }

  listen() {
    const { network, diagram, search } = this;
    /** @type {(view: NetworkView | DiagramView, factor: number) => () => void} */
    const zoom = (view, factor) => () => {
      view.zoomBy(factor);
      this.draw();
    };
    /** @type {(view: NetworkView | DiagramView, right: number, down: number) => () => void} */
    const pan = (view, right, down) => () => {
      view.panBy([-right * PAN_STEP, -down * PAN_STEP]);
      this.draw();
    };
    /** @type {[button: string, keys: string[], action: () => void][]} */
    const actions = [
      ["play", [" "], () => this.play(!this.playing)],
      ["step", ["ArrowRight"], () => this.step(this.log.items, 1)],
      ["back", ["ArrowLeft"], () => this.step(this.log.items, -1)],
      ["next-key", ["Shift ArrowRight"], () => this.step(this.recording.keys, 1)],
      ["last-key", ["Shift ArrowLeft"], () => this.step(this.recording.keys, -1)],
      ["", ["Home"], () => this.stopAt(0)],
      ["", ["End"], () => this.stopAt(this.recording.end)],
      ["", ["Escape"], () => this.choose(-1)],
      ["zoom-in", ["+", "="], zoom(network, ZOOM_STEP)],
      ["zoom-out", ["-"], zoom(network, 1 / ZOOM_STEP)],
      ["zoom-fit", ["0"], zoom(network, 0)],
      ["", ["w", "network ArrowUp"], pan(network, 0, -1)],
      ["", ["a", "network ArrowLeft"], pan(network, -1, 0)],
      ["", ["s", "network ArrowDown"], pan(network, 0, 1)],
      ["", ["d", "network ArrowRight"], pan(network, 1, 0)],
      ["", ["diagram ArrowLeft"], pan(diagram, -1, 0)],
      ["", ["diagram ArrowRight"], pan(diagram, 1, 0)],
      ["weakest", [], () => this.find(this.recording.data.names[this.weakest] ?? "")],
      ["stretch", ["]"], zoom(diagram, ZOOM_STEP)],
      ["shrink", ["["], zoom(diagram, 1 / ZOOM_STEP)],
      ["share", [], () => this.copyLink()],
      ["save", [], () => this.saveLog()],
    ];
    for (const [id, , action] of actions) if (id) element(id, HTMLButtonElement).addEventListener("click", action);
    // Once the field names a mote, the keys that move time are the player's again.
    const isTyped = (/** @type {string} */ key) => {
      const couldGoOn = key === " " && this.recording.data.names.some((name) => idAndLabel(name)[1].toLowerCase().includes(`${search.value} `.toLowerCase()));
      return this.chosen < 0 || couldGoOn || ![" ", "ArrowLeft", "ArrowRight"].includes(key);
    };
    listenToKeys(Object.fromEntries(actions.flatMap(([, keys, action]) => keys.map((key) => [key, action]))), isTyped);
    listenToPointers(network, () => this.draw(), (point) => this.choose(network.moteAt(point)));
    listenToPointers(diagram, () => this.draw(), ([x]) => this.seek(diagram.positionAt(x)));

    // A slider rounds its value, which could leave the last event just out of reach.
    this.scrub.addEventListener("input", () => this.seek(this.scrub.valueAsNumber * (1 + 1e-12)));
    search.addEventListener("input", () => this.find(search.value));
    search.addEventListener("keydown", (event) => event.key === "Enter" && search.blur());
    const colour = element("colour", HTMLSelectElement);
    colour.addEventListener("change", () => {
      this.colouring.by = colour.value;
      this.restyle();
    });
    for (const id of Object.keys(FILTERS)) element(id, HTMLInputElement).addEventListener("change", () => this.filter());
    addEventListener("hashchange", () => this.followLink());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.restyle());
    const resizes = new ResizeObserver(() => this.redraw());
    for (const view of [network, diagram]) resizes.observe(view.canvas);
  }

  /** Shows the messages that the checkboxes ask for, and stays at the same time. */
  filter() {
    const time = this.recording.timeAt(this.position);
    const hidden = Object.entries(FILTERS).reduce((flags, [id, flag]) => (element(id, HTMLInputElement).checked ? flags : flags | flag), 0);
    this.recording = new Recording(this.recording.data, hidden);
    this.position = this.recording.positionAt(time);
    this.diagram.startAt(this.position - this.diagram.span / 2);
    this.fillLists();
    this.redraw();
  }

  fillLists() {
    const { keys, end, loop } = this.recording;
    this.scrub.max = String(end);
    this.keys.fill(keys);
    this.fillLog();
    /** @type {(at: number, className: string, title: string) => HTMLElement} */
    const mark = (at, className, title) => {
      const made = create("i", { className, title, onclick: () => this.stopAt(at) });
      made.style.left = `${(100 * at) / (end || 1)}%`;
      return made;
    };
    // Where marks fall together, a fault is the one to show.
    const faultsLast = [...keys].sort((a, b) => Number(a.tone === "bad") - Number(b.tone === "bad"));
    const apart = new Map(faultsLast.map((key) => [Math.round((MOST_MARKS * key.at) / end), key]));
    element("marks", HTMLElement).replaceChildren(
      ...(loop === undefined ? [] : [mark(loop, "loop", "These steps repeat for ever")]),
      ...[...apart.values()].map(({ at, time, tone, text }) => mark(at, tone, `${this.recording.clock(time)}: ${text}`)),
    );
  }

  fillLog() {
    /** @param {Entry} entry */
    const isListed = ({ kind, mote, detail, text }) => {
      if (kind === Kind.parts || (kind === Kind.excuse && !text)) return false;
      // The battery and the place of every mote would drown all else.
      if (this.chosen < 0) return kind !== Kind.battery && kind !== Kind.move;
      return mote === this.chosen || kind === Kind.news || ([Kind.linkDown, Kind.linkUp].includes(kind) && detail === this.chosen);
    };
    this.log.fill(this.recording.entries.filter(isListed));
  }

  /** @param {boolean} playing */
  play(playing) {
    this.playing = playing;
    element("play", HTMLButtonElement).textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.frame);
    if (!playing) return this.draw();
    if (this.position >= this.recording.end) this.position = 0;
    this.advance(performance.now());
  }

  /** @param {number} lastFrame */
  advance(lastFrame) {
    const [now, { end, loop }] = [performance.now(), this.recording];
    const position = this.position + Math.min(0.1, (now - lastFrame) / 1000) * POSITIONS_PER_SECOND * Number(this.speed.value);
    if (position >= end && loop === undefined) return this.stopAt(end);
    this.seek(position >= end ? (loop ?? 0) : position);
    this.frame = requestAnimationFrame(() => this.advance(now));
  }

  /**
   * Goes to the next or the last moment of a list.
   * @param {{at: number}[]} items
   * @param {1 | -1} direction
   */
  step(items, direction) {
    const index = direction > 0 ? countUpTo(items, this.position) : countUpTo(items, this.position - 1e-9) - 1;
    this.stopAt(items[index]?.at ?? (direction > 0 ? this.recording.end : 0));
  }

  /** @param {number} position */
  stopAt(position) {
    this.position = position;
    this.play(false);
  }

  /**
   * Goes to the moment of a line, whose picture on a phone is far above it.
   * @param {number} position
   */
  show(position) {
    this.stopAt(position);
    const { top } = this.network.canvas.getBoundingClientRect();
    if (top < element("controls", HTMLElement).getBoundingClientRect().bottom) element("picture", HTMLElement).scrollIntoView();
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.max(0, Math.min(this.recording.end, position));
    this.draw();
  }

  /**
   * Chooses the mote with this id or label, or else the only one whose name contains it, and brings it into view.
   * @param {string} typed
   */
  find(typed) {
    const { names } = this.recording.data;
    const wanted = typed.trim().toLowerCase();
    const matches = [...names.keys()].filter((mote) => wanted && names[mote].toLowerCase().includes(wanted));
    const isExact = (/** @type {string} */ name) => [name, ...idAndLabel(name)].includes(wanted);
    const mote = matches.find((mote) => isExact(names[mote].toLowerCase())) ?? (matches.length === 1 ? matches[0] : -1);
    if (mote >= 0) this.network.reveal(mote);
    this.choose(mote, typed);
  }

  /** @param {number} mote */
  choose(mote, typed = this.recording.data.names[mote] ?? "") {
    this.chosen = mote;
    if (this.search.value !== typed) this.search.value = typed;
    this.search.ariaInvalid = String(mote < 0 && typed !== "");
    this.fillLog();
    this.redraw();
  }

  /**
   * The end of an address that leads to a position, with the same mote, messages and views on show.
   * @param {number} position
   */
  linkTo(position) {
    const { recording, colouring, network, diagram } = this;
    const time = recording.timeAt(position);
    const link = new URLSearchParams(recording.data.steps ? { step: String(time) } : { t: (time / 1e6).toFixed(6) });
    // A fault comes between two steps, so one step can have several moments.
    const faults = countUpTo(recording.moments, position) - countUpTo(recording.moments, recording.positionAt(time));
    if (recording.data.steps && faults > 0) link.set("faults", String(faults));
    if (this.chosen >= 0) link.set("mote", recording.data.names[this.chosen]);
    for (const id of Object.keys(FILTERS)) {
      const { checked, defaultChecked } = element(id, HTMLInputElement);
      if (checked !== defaultChecked) link.set(id, checked ? "on" : "off");
    }
    const brief = (/** @type {number} */ value) => String(Number(value.toPrecision(6)));
    if (colouring.by !== colouring.choices[0]) link.set("colour", colouring.by);
    // Without a zoom, a link to a mote would zoom in on it.
    if (network.zoom > 1 || (this.chosen >= 0 && !network.isDetailed)) link.set("zoom", brief(network.zoom));
    if (network.zoom > 1) ["x", "y"].forEach((name, axis) => link.set(name, brief(network.focus[axis] - network.middle[axis])));
    if (diagram.span !== diagram.firstSpan) link.set("span", brief(diagram.span));
    return `#${link}`;
  }

  followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const changed = Object.keys(FILTERS).filter((id) => {
      const box = element(id, HTMLInputElement);
      const wasChecked = box.checked;
      box.checked = link.has(id) ? link.get(id) === "on" : box.defaultChecked;
      return box.checked !== wasChecked;
    });
    if (changed.length) this.filter();
    const [step, seconds, faults] = ["step", "t", "faults"].map((name) => Math.max(0, parseFloat(link.get(name) ?? "") || 0));
    this.position = Math.min(this.recording.end, this.recording.positionAt(step || Math.round(seconds * 1e6)) + faults);
    this.network.lookAt(1);
    this.find(link.get("mote") ?? "");
    this.followViews(link);
    this.play(false);
  }

  /** @param {URLSearchParams} link */
  followViews(link) {
    const { colouring, network, diagram } = this;
    const [zoom, x, y, span] = ["zoom", "x", "y", "span"].map((name) => parseFloat(link.get(name) ?? "") || 0);
    if (zoom) network.lookAt(zoom, [network.middle[0] + x, network.middle[1] + y]);
    const shown = span > 0 ? Math.max(0.5, Math.min(this.recording.end, span)) : diagram.firstSpan;
    diagram.startAt(this.position - shown / 2, shown);
    colouring.by = colouring.choices.find((choice) => choice === link.get("colour")) ?? colouring.choices[0];
    element("colour", HTMLSelectElement).value = colouring.by;
    this.restyle();
  }

  updateAddress() {
    history.replaceState(null, "", this.linkTo(this.position));
  }

  async copyLink() {
    this.updateAddress();
    const button = element("share", HTMLButtonElement);
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Copied";
    } catch {
      button.textContent = "See the address bar";
    }
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  }

  saveLog() {
    const lines = this.log.items.map((entry) => `${this.recording.clock(entry.time)}  ${this.words(entry)}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
    create("a", { href, download: "log.txt" }).click();
    URL.revokeObjectURL(href);
  }

  restyle() {
    element("legend", HTMLElement).replaceChildren(...legend(this));
    this.redraw();
  }

  redraw() {
    this.network.isStale = this.diagram.isStale = true;
    this.draw();
  }

  draw() {
    const { recording, position } = this;
    this.network.draw();
    this.diagram.draw();
    this.scrub.valueAsNumber = position;
    this.scrub.ariaValueText = element("clock", HTMLOutputElement).value = recording.clock(recording.timeAt(position));
    // Nobody reads a log at 60 lines a second, and laying it out would cost frames.
    if (!this.playing || performance.now() - this.lastText > 200) this.drawText();
    // Browsers limit how often the address may change.
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => (position > 0 || location.hash || this.linkTo(0).includes("&")) && this.updateAddress(), 300);
  }

  drawText() {
    const { recording, position } = this;
    this.lastText = performance.now();
    this.log.follow(position);
    this.keys.follow(position);
    const key = latest(recording.keys, position);
    const news = key?.at <= position ? recording.keys.filter(({ at }) => at === key.at) : [];
    const text = news.length ? `${recording.clock(key.time)}: ${news.slice(-3).map(({ text }) => text).join("; ")}` : "";
    Object.assign(element("news", HTMLElement), { textContent: text, title: text, className: news.length ? news[news.length - 1].tone : "" });
    const { text: standing } = latest(recording.standings, position);
    Object.assign(element("parts", HTMLElement), { textContent: standing || "The network is not split", className: standing ? "bad" : "grey" });
    if (recording.kinds.has(Kind.battery)) this.findWeakest();
    element("census", HTMLElement).replaceChildren(...census(this));
    element("crowded", HTMLElement).hidden = !this.network.isCrowded;
    if (recording.kinds.has(Kind.send)) {
      const [sent, ended, lost] = [recording.sends, recording.flights, recording.losses].map((list) => countUpTo(list, position));
      const hidden = Object.entries(FILTERS).filter(([id, flag]) => recording.flags & flag && !element(id, HTMLInputElement).checked);
      const without = hidden.length ? `, without ${hidden.map(([id]) => id).join(" and ")}` : "";
      element("totals", HTMLElement).textContent = `So far${without}: ${sent} sent, ${ended - lost} received, ${lost} lost`;
    }
  }

  findWeakest() {
    const levels = this.recording.states(this.position).map(({ battery }) => (battery < 0 ? Infinity : battery));
    const least = levels.reduce((a, b) => Math.min(a, b));
    this.weakest = least < 1 ? levels.indexOf(least) : -1;
    const which = this.weakest < 0 ? "all are full" : `${idAndLabel(this.recording.data.names[this.weakest])[0]}, at ${percent(least)}`;
    element("weakest", HTMLElement).textContent = `Lowest battery: ${which}`;
  }

  /** @param {Entry} entry */
  words(entry) {
    const who = entry.kind === Kind.news ? "" : `${this.recording.data.names[entry.mote]} `;
    return who + this.recording.describe(entry);
  }

  /** @param {Entry} entry */
  logLine(entry) {
    const isBad = [Kind.lose, Kind.crash, Kind.news, Kind.linkDown].includes(entry.kind);
    const className = isBad ? "bad" : entry.flags & Flag.retry ? "retry" : entry.flags ? "grey" : "";
    const time = create("time", {}, this.recording.clock(entry.time));
    return create("li", { className, onclick: () => this.show(entry.at) }, time, " ", create("span", {}, this.words(entry)));
  }

  /** @param {KeyMoment} key */
  keyLine({ at, time, tone, text }) {
    const clock = create("time", {}, this.recording.clock(time));
    return create("li", { className: tone, onclick: () => this.show(at) }, clock, " ", create("span", {}, text));
  }
}

new Player(JSON.parse(element("recording", HTMLScriptElement).text));
