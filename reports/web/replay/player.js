// The controls, the log and the clock that drive the two views.
/* global Kind, Recording, NetworkView, DiagramView, countUpTo, element */

/** At 1x, a typical message flies for two thirds of a second. */
const POSITIONS_PER_SECOND = 1.5;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256];
const LOG_LINES = 80;

class Player {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.position = 0;
    this.playing = false;
    /** The mote whose log is shown, or -1 for all. */
    this.chosen = -1;
    this.logged = recording.entries;
    this.linesShown = -1;
    this.lastFrame = 0;
    this.lastLog = 0;
    this.frame = 0;
    this.scrub = element("scrub", HTMLInputElement);
    this.speed = element("speed", HTMLSelectElement);
    this.motes = element("mote", HTMLSelectElement);
    this.fillControls();
    this.network = new NetworkView(element("network", HTMLCanvasElement), recording);
    this.diagram = new DiagramView(element("diagram", HTMLCanvasElement), recording);
    this.listenToControls();
    this.listenToViews();
    this.draw();
  }

  fillControls() {
    const { recording } = this;
    this.scrub.max = String(recording.end);
    // The slowest speed from 1x up that plays the whole run in two minutes.
    const first = SPEEDS.find((speed) => speed >= 1 && recording.end / (speed * POSITIONS_PER_SECOND) <= 120) ?? 256;
    for (const speed of SPEEDS) this.speed.add(new Option(`${speed}×`, String(speed), false, speed === first));
    recording.data.names.forEach((name, mote) => this.motes.add(new Option(name, String(mote))));
    element("mark", HTMLElement).textContent = recording.data.mark;
    const keys = { leds: Kind.leds, mark: Kind.state, message: Kind.receive, loss: Kind.lose, crash: Kind.crash };
    for (const [key, kind] of Object.entries(keys)) {
      element(`key-${key}`, HTMLElement).hidden = !recording.entries.some((entry) => entry.kind === kind);
    }
  }

  listenToControls() {
    /** @type {[id: string, key: string, action: () => void][]} */
    const actions = [
      ["play", " ", () => this.play(!this.playing)],
      ["step", "ArrowRight", () => this.step(1)],
      ["back", "ArrowLeft", () => this.step(-1)],
    ];
    for (const [id, , action] of actions) element(id, HTMLButtonElement).addEventListener("click", action);
    addEventListener("keydown", (event) => {
      const action = actions.find(([, key]) => key === event.key);
      const taken = event.target instanceof HTMLSelectElement || (event.key === " " && event.target instanceof HTMLButtonElement);
      if (!action || taken || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action[2]();
    });
    // A slider rounds its value, which could leave the last event just out of reach.
    this.scrub.addEventListener("input", () => this.seek(this.scrub.valueAsNumber * (1 + 1e-12)));
    this.motes.addEventListener("change", () => this.choose(Number(this.motes.value)));
  }

  listenToViews() {
    const { network, diagram } = this;
    let dragged = 0;
    network.canvas.addEventListener("pointerdown", () => (dragged = 0));
    network.canvas.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      network.pan = [network.pan[0] + event.movementX, network.pan[1] + event.movementY];
      network.arrange();
      this.draw();
    });
    network.canvas.addEventListener("click", (event) => dragged < 4 && this.choose(network.moteAt([event.offsetX, event.offsetY])));
    diagram.canvas.addEventListener("click", (event) => this.seek(diagram.positionAt(event.offsetX)));
    for (const view of [network, diagram]) {
      const zoom = (/** @type {WheelEvent} */ event) => {
        event.preventDefault();
        const factor = Math.exp(-event.deltaY / 400);
        if (view === network) network.zoomAt(factor, [event.offsetX, event.offsetY]);
        else diagram.zoom(factor);
        this.draw();
      };
      view.canvas.addEventListener("wheel", zoom, { passive: false });
    }
    new ResizeObserver(() => {
      network.arrange();
      diagram.zoom(1);
      this.draw();
    }).observe(network.canvas);
  }

  /** @param {boolean} playing */
  play(playing) {
    this.playing = playing;
    element("play", HTMLButtonElement).textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.frame);
    if (!playing) return this.draw();
    if (this.position >= this.recording.end) this.position = 0;
    this.lastFrame = performance.now();
    this.advance();
  }

  advance() {
    const now = performance.now();
    const seconds = Math.min(0.1, (now - this.lastFrame) / 1000);
    this.lastFrame = now;
    this.seek(this.position + seconds * POSITIONS_PER_SECOND * Number(this.speed.value));
    if (this.position >= this.recording.end) this.play(false);
    else this.frame = requestAnimationFrame(() => this.advance());
  }

  /**
   * Goes to the next or the last moment in the log on show.
   * @param {1 | -1} direction
   */
  step(direction) {
    const index = direction > 0 ? countUpTo(this.logged, this.position) : countUpTo(this.logged, this.position - 1e-9) - 1;
    this.position = this.logged[index]?.at ?? (direction > 0 ? this.recording.end : 0);
    this.play(false);
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.max(0, Math.min(this.recording.end, position));
    this.draw();
  }

  /** @param {number} mote */
  choose(mote) {
    const { entries } = this.recording;
    this.chosen = mote;
    this.motes.value = String(mote);
    this.logged = mote < 0 ? entries : entries.filter((entry) => entry.mote === mote || entry.kind === Kind.news);
    this.linesShown = -1;
    this.draw();
  }

  draw() {
    const { recording, position } = this;
    this.network.draw(position, this.chosen);
    this.diagram.draw(position, this.chosen);
    this.scrub.valueAsNumber = position;
    element("clock", HTMLOutputElement).value = recording.clock(recording.timeAt(position));
    // Nobody reads a log at 60 lines a second, and laying it out would cost frames.
    if (!this.playing || performance.now() - this.lastLog > 200) this.drawLog();
  }

  drawLog() {
    const { recording, position } = this;
    this.lastLog = performance.now();
    const count = countUpTo(this.logged, position);
    if (recording.flights.length > 0) {
      const [sent, ended, lost] = [recording.sends, recording.flights, recording.losses].map((list) => countUpTo(list, position));
      element("totals", HTMLElement).textContent = `So far: ${sent} sent, ${ended - lost} received, ${lost} lost`;
    }
    if (count === this.linesShown) return;
    this.linesShown = count;
    const entries = this.logged.slice(Math.max(0, count - (this.playing ? LOG_LINES : 8 * LOG_LINES)), count);
    const log = element("log", HTMLOListElement);
    log.replaceChildren(...entries.map((entry) => this.logLine(entry, entry.at === entries[entries.length - 1].at)));
    if (entries.length < count) log.prepend(Object.assign(document.createElement("li"), { textContent: `… ${count - entries.length} earlier lines: go back to see them` }));
    log.scrollTop = log.scrollHeight;
  }

  /**
   * @param {Entry} entry
   * @param {boolean} latest
   */
  logLine(entry, latest) {
    const { recording } = this;
    const [line, time] = [document.createElement("li"), document.createElement("time")];
    time.textContent = recording.clock(recording.moments[entry.moment].time);
    const who = this.chosen < 0 && entry.kind !== Kind.news ? `${recording.data.names[entry.mote]}: ` : "";
    line.append(time, who + recording.describe(entry));
    line.classList.toggle("now", latest);
    line.classList.toggle("bad", [Kind.lose, Kind.crash, Kind.news].includes(entry.kind));
    line.addEventListener("click", () => this.seek(entry.at));
    return line;
  }
}

new Player(new Recording(JSON.parse(element("recording", HTMLScriptElement).text)));
