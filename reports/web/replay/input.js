// The mouse, fingers and keys.
/* exported listenToPointers, listenToKeys */

/** A pointer that moves further than this, in pixels, drags and does not click. */
const CLICK_SLACK = 5;

/**
 * Lets a view be dragged, pinched, zoomed by the wheel, and clicked. Its style leaves an upright swipe to the page, unless it is zoomed.
 * @param {NetworkView | DiagramView} view
 * @param {() => void} redraw
 * @param {(point: number[]) => void} click
 */
function listenToPointers(view, redraw, click) {
  const { canvas } = view;
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let dragged = 0;
  const pointOf = (/** @type {MouseEvent} */ event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const grip = () => {
    const [a, b = a] = pointers.values();
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, pointOf(event));
    dragged = pointers.size > 1 ? Infinity : 0;
  });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    const { middle, spread } = grip();
    const shift = middle.map((value, axis) => value - before.middle[axis]);
    dragged += Math.hypot(...shift);
    view.panBy(shift);
    if (before.spread > 0) view.zoomBy(spread / before.spread, middle);
    redraw();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(type, (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("click", (event) => dragged < CLICK_SLACK && click(pointOf(event)));
  canvas.addEventListener("wheel", (event) => {
    // A pinch on a touchpad comes as the wheel with Ctrl. The plain wheel belongs to a page that can scroll.
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    view.zoomBy(Math.exp(-Math.max(-100, Math.min(100, event.deltaY * (event.ctrlKey ? 4 : 1))) / 400), pointOf(event));
    redraw();
  }, { passive: false });
}

/**
 * Gives keys to the player, whichever control was used last.
 * @param {Record<string, () => void>} actions by key, such as "Home" or "Shift ArrowLeft". One such as "network ArrowUp"
 *   is for a control that was reached by Tab.
 * @param {(key: string) => boolean} isTyped whether the text field needs a key for itself
 */
function listenToKeys(actions, isTyped) {
  let usesTab = false;
  addEventListener("pointerdown", () => (usesTab = false));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    usesTab ||= key === "Tab";
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || !(target instanceof HTMLElement)) return;
    const action = (event.shiftKey && actions[`Shift ${key}`]) || (usesTab && actions[`${target.id} ${key}`]) || actions[key];
    if (!action) return;
    // Whoever goes from control to control by Tab presses them with the space bar.
    if (usesTab && key === " " && target.matches("button, select, summary, [type=checkbox]")) return;
    if (target.matches("[type=search]") && isTyped(key)) return;
    event.preventDefault();
    if (!usesTab || target.matches("[type=search]")) target.blur();
    action();
  });
}
