// A list of lines that follows the clock: the log, and the key moments.
/* global countUpTo, create */
/* exported Listing */

/** A list of up to this many lines is on the page whole. */
const WHOLE = 3000;
/** Of a longer one, this many lines on each side of the present are, and as many more at each request. */
const PAGE = 300;

/** @template {{at: number}} Item */
class Listing {
  /**
   * @param {HTMLOListElement} list
   * @param {(item: Item) => HTMLLIElement} render
   */
  constructor(list, render) {
    this.list = list;
    this.render = render;
    /** @type {Item[]} */
    this.items = [];
    /** @type {HTMLLIElement[]} The lines of the items from `first` on. */
    this.lines = [];
    this.first = 0;
    /** How many items lie in the past. */
    this.count = -1;
    list.addEventListener("keydown", (event) => this.press(event));
  }

  /**
   * ↑ and ↓ go from line to line, and Enter chooses one.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const index = this.lines.findIndex((line) => line === event.target);
    if (index < 0 || !["ArrowUp", "ArrowDown", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") this.lines[index].click();
    else this.lines[index + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
  }

  /** @param {Item[]} items */
  fill(items) {
    this.items = items;
    this.count = -1;
  }

  /**
   * Dims what is yet to come, marks the latest lines, and scrolls to them.
   * @param {number} position
   */
  follow(position) {
    const { items, list } = this;
    const count = countUpTo(items, position);
    if (count === this.count) return;
    const isOnPage = Math.max(0, count - 20) >= this.first && Math.min(items.length, count + 20) <= this.first + this.lines.length;
    const reach = items.length <= WHOLE ? WHOLE : PAGE;
    const hasFocus = list.contains(document.activeElement);
    if (this.count < 0 || !isOnPage) this.show(count - reach, count + reach);
    this.count = count;
    this.mark();
    const line = this.lines[count - 1 - this.first];
    if (hasFocus && !list.contains(document.activeElement)) (line ?? this.lines[0])?.focus({ preventScroll: true });
    list.scrollTop = line ? line.offsetTop + line.offsetHeight - list.clientHeight * 0.7 : 0;
  }

  mark() {
    const { items, count, first } = this;
    this.lines.forEach((line, index) => {
      // Tab stops once in a list, at its present line.
      line.tabIndex = first + index === Math.max(0, count - 1) ? 0 : -1;
      line.classList.toggle("future", first + index >= count);
      line.classList.toggle("now", items[first + index].at === items[count - 1]?.at);
    });
  }

  /**
   * Puts a range of the items on the page, with a button at each end that has more.
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const [first, last] = [Math.max(0, from), Math.min(this.items.length, to)];
    this.first = first;
    this.lines = this.items.slice(first, last).map(this.render);
    /** @type {(left: number, which: string, from: number, to: number, kept: number) => HTMLLIElement[]} */
    const more = (left, which, from, to, kept) => {
      const onclick = () => {
        const top = this.lines[kept - this.first].offsetTop - this.list.scrollTop;
        this.show(from, to);
        this.mark();
        this.lines[kept - this.first].focus({ preventScroll: true });
        this.list.scrollTop = this.lines[kept - this.first].offsetTop - top;
      };
      return left > 0 ? [create("li", {}, create("button", { onclick }, `${left.toLocaleString("en")} ${which} lines`))] : [];
    };
    this.list.replaceChildren(
      ...more(first, "earlier", first - PAGE, last, first),
      ...this.lines,
      ...more(this.items.length - last, "later", first, last + PAGE, last - 1),
    );
  }
}
