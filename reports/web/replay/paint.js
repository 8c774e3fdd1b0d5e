// How motes, messages and links look, in the views and in the legend alike.
/* global Flag, LEDS */
/* exported Pen, Colouring, element, create */

/** @typedef {"square" | "circle" | "triangle" | "dart"} Shape */

/** @type {Shape[]} LEDs differ in shape too, for readers who cannot tell their colours apart. */
const LED_SHAPES = ["triangle", "circle", "square"];
const OUTLINES = {
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  triangle: [[0, -1.25], [1.25, 1], [-1.25, 1]],
  dart: [[1.6, 0], [-1.2, 1.15], [-0.6, 0], [-1.2, -1.15]],
};
/** `replay.css` has this many colours for leaders and roles. */
const GROUP_COLOURS = 7;
/** A smaller mote has no room for its name, LEDs or battery. */
const DETAILED_RADIUS = 7;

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
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function create(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** What the motes' colours stand for. */
class Colouring {
  /** @param {Recording} recording */
  constructor(recording) {
    const states = recording.histories.flat().sort((a, b) => a.at - b.at);
    /** The leaders' ids and the roles, each numbered in order of appearance. */
    const numbered = (/** @type {(string | number)[]} */ groups) => new Map([...new Set(groups)].map((group, index) => [group, index]));
    this.leaders = numbered(states.map((state) => state.leader).filter((leader) => leader >= 0));
    this.roles = numbered(states.map((state) => state.role).filter(Boolean));
    const present = {
      role: this.roles.size > 0,
      leader: this.leaders.size > 0,
      LEDs: states.some((state) => state.leds),
      battery: states.some((state) => state.battery >= 0),
    };
    this.choices = Object.entries(present).flatMap(([choice, isPresent]) => (isPresent ? [choice] : []));
    this.by = this.choices[0];
  }

  /**
   * The name of a mote's colour, if it has one.
   * @param {State} state
   */
  of(state, by = this.by) {
    if (by === "LEDs") return LEDS.find((_, bit) => (state.leds >> bit) & 1);
    if (by === "battery") return state.battery < 0 ? undefined : LEDS[state.battery <= 0.2 ? 0 : state.battery <= 0.5 ? 2 : 1];
    const group = by === "role" ? this.roles.get(state.role) : this.leaders.get(state.leader);
    return group === undefined ? undefined : `group${group % GROUP_COLOURS}`;
  }
}

/** Draws on a canvas in CSS pixels. Colours go by their names in `replay.css`, so they follow the theme. */
class Pen {
  /**
   * Clears the canvas, and gives it a size.
   * @param {HTMLCanvasElement} canvas
   */
  constructor(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
    const pixels = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    this.width = width;
    this.height = height;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.reset();
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { font: "12px system-ui, sans-serif", textBaseline: "middle", textAlign: "center", lineJoin: "round" });
    this.style = getComputedStyle(document.documentElement);
    /** @type {Record<string, string>} */
    this.colours = {};
  }

  /** @param {string} name */
  colour(name) {
    return (this.colours[name] ??= this.style.getPropertyValue(`--${name}`));
  }

  /** @param {string} colour */
  fill(colour, alpha = 1) {
    Object.assign(this.context, { fillStyle: this.colour(colour), globalAlpha: alpha }).fill();
    this.context.globalAlpha = 1;
    return this;
  }

  /**
   * @param {string} colour
   * @param {number[]} dashes
   */
  stroke(colour, lineWidth = 1, dashes = []) {
    this.context.setLineDash(dashes);
    Object.assign(this.context, { strokeStyle: this.colour(colour), lineWidth }).stroke();
    return this;
  }

  /**
   * Begins a path of lines, each through some points.
   * @param {number[][][]} lines
   */
  lines(lines) {
    this.context.beginPath();
    for (const points of lines) points.forEach(([x, y], index) => (index ? this.context.lineTo(x, y) : this.context.moveTo(x, y)));
    return this;
  }

  /** @param {number[][]} points */
  line(...points) {
    return this.lines([points]);
  }

  /** @param {number[]} box left, top, width and height */
  box([left, top, width, height]) {
    this.context.beginPath();
    this.context.rect(left, top, width, height);
    return this;
  }

  /**
   * @param {Shape} shape
   * @param {number[]} middle
   * @param {number} size
   */
  shape(shape, [x, y], size, turn = 0) {
    const [cos, sin] = [size * Math.cos(turn), size * Math.sin(turn)];
    this.lines(shape === "circle" ? [] : [OUTLINES[shape].map(([dx, dy]) => [x + dx * cos - dy * sin, y + dx * sin + dy * cos])]);
    if (shape === "circle") this.context.arc(x, y, size, 0, 2 * Math.PI);
    this.context.closePath();
    return this;
  }

  /**
   * @param {number[]} middle
   * @param {number} size
   */
  cross([x, y], size) {
    return this.lines([-size, size].map((dy) => [[x - size, y - dy], [x + size, y + dy]]));
  }

  /**
   * @param {string} text
   * @param {number[]} point
   * @param {string} colour
   */
  text(text, [x, y], colour, hasHalo = false) {
    this.context.setLineDash([]);
    Object.assign(this.context, { strokeStyle: this.colour("paper"), lineWidth: 3, fillStyle: this.colour(colour) });
    if (hasHalo) this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  /**
   * A line with an arrowhead half-way, where no mote or LED covers it.
   * @param {number[]} from
   * @param {number[]} to
   * @param {number} size
   */
  arrow(from, to, size) {
    const heading = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const tip = [(from[0] + to[0] + size * Math.cos(heading)) / 2, (from[1] + to[1] + size * Math.sin(heading)) / 2];
    const [left, right] = [-0.5, 0.5].map((turn) => [tip[0] - size * Math.cos(heading + turn), tip[1] - size * Math.sin(heading + turn)]);
    this.lines([[from, to], [left, tip, right]]).stroke("ink", Math.min(2, size / 3));
  }

  /**
   * @param {number[]} a
   * @param {number[]} b
   */
  cutLink(a, b) {
    this.line(a, b).stroke("bad", 1, [2, 4]);
    const length = Math.hypot(b[0] - a[0], b[1] - a[1]) || 1;
    const [x, y, dx, dy] = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (b[0] - a[0]) / length, (b[1] - a[1]) / length];
    const half = Math.min(6, length / 5);
    const bar = (/** @type {number} */ shift) => [-half, half].map((side) => [x + shift * dx - side * dy, y + shift * dy + side * dx]);
    this.lines([bar(-half / 2), bar(half / 2)]).stroke("bad", 2);
  }

  /** @param {number} flags */
  static messageColour(flags) {
    return flags & Flag.retry ? "retry" : flags & (Flag.ack | Flag.upkeep) ? "grey" : "message";
  }

  /**
   * @param {number[]} point
   * @param {number} size
   * @param {number} flags
   */
  message(point, size, flags, heading = 0) {
    const colour = Pen.messageColour(flags);
    if (flags & Flag.ack) this.shape("circle", point, size * 0.8).fill("paper").stroke(colour, 1.5);
    else if (flags & Flag.retry) this.shape("dart", point, size, heading).fill("paper").stroke(colour, 1.5);
    else this.shape("dart", point, size, heading).fill(colour);
  }

  /**
   * @param {number[]} point
   * @param {number} bit
   * @param {number} size
   */
  led(point, bit, size) {
    this.shape(LED_SHAPES[bit], point, size).fill(LEDS[bit]).stroke("ink", 0.5);
  }

  /**
   * @param {number[]} point
   * @param {number} share
   */
  battery([x, y], share) {
    this.box([x - 3, y - 7, 6, 14]).fill("paper");
    this.box([x - 3, y + 7 - 14 * share, 6, 14 * share]).fill(share <= 0.2 ? "bad" : "good");
    this.box([x - 3, y - 7, 6, 14]).stroke(share <= 0.2 ? "bad" : "grey");
    this.box([x - 1.5, y - 9, 3, 2]).fill("grey");
  }

  /**
   * @param {number[]} point
   * @param {number} size
   */
  ballot(point, size) {
    this.shape("square", point, size, Math.PI / 4).fill("ink").stroke("paper");
  }

  /**
   * @param {number[]} point
   * @param {number} radius
   * @param {Partial<State>} state
   * @param {string} [colour]
   */
  mote(point, radius, { up = true, crashed, leads, role, asleep, excuse }, colour) {
    const isDetailed = radius >= DETAILED_RADIUS;
    this.shape(role ? "square" : "circle", point, radius).fill("paper");
    if (up && (colour || radius < 4)) this.fill(colour ?? "grey", asleep ? 0.2 : !isDetailed ? 1 : role || leads ? 0.6 : 0.35);
    if (radius >= 4 || !up) this.stroke(!up || asleep ? "grey" : "ink", role && isDetailed ? 2 : 1, asleep || !up ? [2, 2] : []);
    if (excuse) this.shape("circle", point, radius + 3.5).stroke("bad", 1.5, [4, 3]);
    if (crashed) this.cross(point, Math.max(4, radius * 0.75)).stroke("bad", 2);
    if (leads) this.shape("circle", point, radius * (role ? 1.42 : 1) + 3.5).stroke("ink", 2);
    if (asleep && isDetailed) this.text("z", [point[0] - radius - 4, point[1] - radius + 2], "grey");
  }

  /**
   * A mote with its LEDs above it and its battery beside it, where there is room.
   * @param {number[]} point
   * @param {number} radius
   * @param {State} state
   * @param {Colouring} colouring
   */
  equippedMote([x, y], radius, state, colouring) {
    const lit = [0, 1, 2].filter((bit) => (state.leds >> bit) & 1);
    if (radius < DETAILED_RADIUS && colouring.by === "LEDs" && lit.length) return this.led([x, y], lit[0], radius);
    this.mote([x, y], radius, state, colouring.of(state));
    if (state.votes && radius >= 4) this.ballot([x + radius * 0.8, y + radius * 0.8], Math.max(2.5, radius * 0.25));
    if (radius < DETAILED_RADIUS) return;
    const size = Math.min(4, radius * 0.35);
    for (const bit of lit) {
      const turn = 0.75 * (bit - 1) + Math.PI / 4;
      this.led([x + (radius + 2) * Math.sin(turn), y - (radius + 2) * Math.cos(turn)], bit, size);
    }
    if (state.battery >= 0) this.battery([x - radius - 9, y + 6], state.battery);
  }
}
