// Says what the picture means: the legend, and a count of the motes that follow each leader or have each role.
/* global Flag, Kind, LEDS, Pen, create */
/* exported legend, census */

const MOST_GROUPS_COUNTED = 2;

/**
 * A sample of the picture, and its meaning.
 * @param {string} meaning
 * @param {(pen: Pen, middle: number[]) => unknown} draw
 */
function legendItem(meaning, draw) {
  const canvas = create("canvas", { ariaHidden: "true" });
  draw(new Pen(canvas, 22, 22), [11, 11]);
  return create("span", {}, canvas, meaning);
}

/**
 * What an LED says about the election, if all through the run it says one thing.
 * @param {State[]} lit the states in which it is lit
 */
function ledMeaning(lit) {
  const meanings = new Set(lit.map((state) => (state.leads ? "leads" : state.leader >= 0 ? "follows" : "knows no leader yet")));
  return meanings.size === 1 ? `: ${[...meanings][0]}` : "";
}

/**
 * An item for each thing that this run has.
 * @param {Scene} scene
 */
function legend({ recording, colouring }) {
  const { kinds, flags } = recording;
  const states = recording.histories.flat();
  /** @type {[isPresent: unknown, meaning: string, draw: (pen: Pen, middle: number[]) => unknown][]} */
  const items = [
    [kinds.has(Kind.leads), "leader", (pen, at) => pen.mote(at, 6, { leads: true })],
    [recording.data.voters.length, "voter", (pen, at) => pen.ballot(at, 4)],
    [kinds.has(Kind.excuse), "rightly has no leader", (pen, at) => pen.mote(at, 6, { excuse: "any" })],
    [kinds.has(Kind.crash), "down", (pen, at) => pen.mote(at, 7, { up: false, crashed: true })],
    [recording.data.dozes || states.some((state) => state.asleep), recording.data.dozes ? "radio asleep, but for brief checks" : "radio off", (pen) => pen.mote([14, 13], 7, { asleep: true })],
    [kinds.has(Kind.battery), "battery left", (pen, at) => pen.battery(at, 0.6)],
    [kinds.has(Kind.parent), "to its parent", (pen) => pen.arrow([1, 11], [20, 11], 7)],
    [kinds.has(Kind.linkDown) && !kinds.has(Kind.move), "cut link", (pen) => pen.cutLink([0, 11], [22, 11])],
    [kinds.has(Kind.send), "message", (pen, at) => pen.message(at, 4, 0)],
    [flags & Flag.upkeep, "upkeep", (pen, at) => pen.message(at, 4, Flag.upkeep)],
    [flags & Flag.ack, "ack", (pen, at) => pen.message(at, 4, Flag.ack)],
    [flags & Flag.retry, "retry", (pen, at) => pen.message(at, 4, Flag.retry)],
    [kinds.has(Kind.lose), "lost", (pen, at) => pen.cross(at, 5).stroke("bad", 2)],
    [recording.loop !== undefined, "steps that repeat for ever", (pen) => pen.box([2, 4, 18, 14]).fill("bad", 0.25)],
  ];
  LEDS.forEach((name, bit) => {
    const lit = states.filter((state) => (state.leds >> bit) & 1);
    items.push([lit.length, `${name} LED${colouring.leaders.size ? ledMeaning(lit) : ""}`, (pen, at) => pen.led(at, bit, 5)]);
  });
  return items.filter(([isPresent]) => isPresent).map(([, meaning, draw]) => legendItem(meaning, draw));
}

/**
 * How many motes have each role, and believe in each leader, now.
 * @param {Scene} scene
 */
function census({ recording, colouring, position }) {
  const states = recording.states(position).filter((state) => state.up);
  const leading = new Set(states.filter((state) => state.leads).map((state) => state.leader));
  /** @type {Map<string, {count: number, look: Partial<State>, colour?: string}>} */
  const groups = new Map();
  /** @type {(name: string, by: string, state: State, look: Partial<State>) => void} */
  const count = (name, by, state, look) => {
    groups.set(name, { count: (groups.get(name)?.count ?? 0) + 1, look, colour: colouring.by === by ? colouring.of(state) : undefined });
  };
  for (const state of states) {
    const { role, leader, excuse } = state;
    if (role) count(role, "role", state, { role });
    if (leader >= 0) count(`believes in ${leader}${leading.has(leader) ? "" : ", which does not lead"}`, "leader", state, {});
    else if (excuse) count(`has ${excuse}`, "leader", state, { excuse });
    else if (colouring.leaders.size) count("knows no leader", "leader", state, {});
  }
  const largest = [...groups].sort(([, a], [, b]) => b.count - a.count);
  const items = largest.slice(0, MOST_GROUPS_COUNTED).map(([name, { count, look, colour }]) => {
    return legendItem(`${name} (${count} ${count === 1 ? "mote" : "motes"})`, (pen, at) => pen.mote(at, 7, look, colour));
  });
  return largest.length > items.length ? [...items, create("span", {}, `and ${largest.length - items.length} more`)] : items;
}
