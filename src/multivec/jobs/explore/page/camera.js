// Which part of the map is in view, and the gestures and keys that change it. The map spans -1 to 1 each way.
"use strict";

const within = (value, low, high) => Math.max(low, Math.min(high, value));

class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 1;
  height = 1;
  #flight = 0;

  constructor(onMove) {
    this.onMove = onMove;
  }

  /** Pixels to a unit of the map. */
  get scale() {
    return (this.zoom * Math.min(this.width, this.height)) / 2.15;
  }

  screenX(word) {
    return (word.x - this.x) * this.scale + this.width / 2;
  }

  screenY(word) {
    return (word.y - this.y) * this.scale + this.height / 2;
  }

  sees(word) {
    const { x, y, scale } = this;
    return Math.abs(word.x - x) * scale < this.width / 2 && Math.abs(word.y - y) * scale < this.height / 2;
  }

  /** The pixel at which a line from a word in view to one out of view leaves it, `margin` pixels before the edge. */
  exit(from, to, margin) {
    const [x, y] = [this.screenX(from), this.screenY(from)];
    const [right, down] = [this.screenX(to) - x, this.screenY(to) - y];
    const shareInside = (start, step, size) => (step ? ((step > 0 ? size - margin : margin) - start) / step : 1);
    const share = Math.max(0, Math.min(shareInside(x, right, this.width), shareInside(y, down, this.height)));
    return [x + share * right, y + share * down];
  }

  #set(x, y, zoom) {
    [this.x, this.y, this.zoom] = [within(x, -2, 2), within(y, -2, 2), zoom];
    this.onMove();
  }

  static #allowed(zoom) {
    return within(zoom, 0.6, 2000);
  }

  /** Drag by some pixels. */
  pan(right, down) {
    cancelAnimationFrame(this.#flight);
    this.#set(this.x - right / this.scale, this.y - down / this.scale, this.zoom);
  }

  /** Zoom, keeping in place what lies under a pixel. */
  zoomAt(factor, left, top) {
    const zoom = Camera.#allowed(this.zoom * factor);
    const shift = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.pan((this.width / 2 - left) * shift, (this.height / 2 - top) * shift);
  }

  zoomBy(factor) {
    this.flyTo(this.x, this.y, this.zoom * factor);
  }

  flyTo(x, y, wanted) {
    cancelAnimationFrame(this.#flight);
    const zoom = Camera.#allowed(wanted);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return this.#set(x, y, zoom);
    const from = { x: this.x, y: this.y, zoom: this.zoom, time: performance.now() };
    const step = () => {
      const done = 1 - Math.max(0, 1 - (performance.now() - from.time) / 450) ** 3;
      const between = (start, end) => start + (end - start) * done;
      // Moving the view's width evenly, not the zoom, keeps the destination in sight.
      this.#set(between(from.x, x), between(from.y, y), 1 / between(1 / from.zoom, 1 / zoom));
      if (done < 1) this.#flight = requestAnimationFrame(step);
    };
    step();
  }

  showAll() {
    this.flyTo(0, 0, 1);
  }
}

const CLICK_SLACK = 8; // pixels that a hand may slip before its click becomes a drag
const [MOUSE_REACH, FINGER_REACH] = [8, 18]; // pixels from a dot
const [ARROW_STEP, FINE_ARROW_STEP] = [60, 10]; // pixels, without and with Shift

/**
 * `point(left, top)` hears where the mouse rests, and `pick(left, top, reach)` of a click or tap.
 * `aim(on)` hears whether the keyboard is steering, `pickAimed()` of Enter, and `letGo()` of Esc.
 */
function steer(canvas, camera, { point, pick, aim, pickAimed, letGo }) {
  const pointers = new Map();
  let travelled = 0;

  function grip() {
    const [first, second = first] = pointers.values();
    const [left, top] = [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2];
    return { left, top, span: Math.hypot(first[0] - second[0], first[1] - second[1]) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    aim(false);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return point(event.offsetX, event.offsetY);
    const before = grip();
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    const after = grip();
    travelled += Math.hypot(after.left - before.left, after.top - before.top);
    if (travelled < CLICK_SLACK) return;
    camera.pan(after.left - before.left, after.top - before.top);
    if (before.span && after.span) camera.zoomAt(after.span / before.span, after.left, after.top);
  });
  canvas.addEventListener(
    "click",
    onFirstClick(({ offsetX, offsetY, pointerType }) => {
      if (travelled < CLICK_SLACK) pick(offsetX, offsetY, pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH);
    }),
  );
  canvas.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => point(NaN, NaN));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      const pinched = event.ctrlKey && Math.abs(pixels) < 50; // a touchpad's pinch comes in small steps
      camera.zoomAt(Math.exp(-pixels / (pinched ? 100 : 400)), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
  canvas.addEventListener("focus", () => aim(canvas.matches(":focus-visible")));
  canvas.addEventListener("blur", () => aim(false));
  canvas.addEventListener("keydown", (event) => {
    const step = event.shiftKey ? FINE_ARROW_STEP : ARROW_STEP;
    const action = {
      ArrowLeft: () => camera.pan(step, 0),
      ArrowRight: () => camera.pan(-step, 0),
      ArrowUp: () => camera.pan(0, step),
      ArrowDown: () => camera.pan(0, -step),
      "+": () => camera.zoomBy(2),
      "=": () => camera.zoomBy(2),
      "-": () => camera.zoomBy(0.5),
      0: () => camera.showAll(),
      Escape: letGo,
      Enter: pickAimed,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    aim(true);
    action();
  });
}
