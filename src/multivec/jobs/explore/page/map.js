// Drawing the map: a dot for every word, labels where there is room, and lines from the chosen word.
"use strict";

class WordMap {
  hidden = new Set(); // languages
  camera = new Camera(() => this.redraw());
  labels = new Labels(0, 0);
  #focus = []; // the words that the side panel is about
  #related = [];
  #pointed;
  #visible = [];
  #widths = new Map();
  #due = false;

  constructor(canvas, space, onPick) {
    Object.assign(this, { canvas, space, context: canvas.getContext("2d", { alpha: false }) });
    steer(canvas, this.camera, {
      point: (x, y) => this.point(this.#wordAt(x, y, MOUSE_REACH)),
      pick: (x, y, reach) => {
        const word = this.#wordAt(x, y, reach);
        if (word) onPick(word);
      },
      letGo: () => onPick(undefined),
    });
    new ResizeObserver(() => this.#restyle()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#restyle());
  }

  /** Mark some words, join the last of them to the related ones, and bring them into view. */
  show(focus = [], related = []) {
    [this.#focus, this.#related] = [focus, related];
    this.redraw();
    const centre = focus.at(-1);
    if (!centre) return;
    const reach = (word) => Math.max(Math.abs(word.x - centre.x), Math.abs(word.y - centre.y));
    // Some neighbours always lie far off on a flat map; framing them too would crowd the near ones.
    const reaches = related.map(reach).sort((a, b) => a - b);
    const radius = Math.max(2.5 * (reaches[Math.floor(reaches.length * 0.3)] ?? 1), ...focus.map(reach));
    this.camera.flyTo(centre.x, centre.y, Math.max(1, Math.min(0.7 / radius, Math.sqrt(this.space.words.length) / 7)));
  }

  point(word) {
    if (word === this.#pointed) return;
    this.#pointed = word;
    this.canvas.classList.toggle("pointing", Boolean(word));
    this.redraw();
  }

  redraw() {
    if (!this.#due) requestAnimationFrame(() => this.draw());
    this.#due = true;
  }

  #restyle() {
    const { canvas, camera } = this;
    if (!canvas.clientWidth || !canvas.clientHeight) return;
    this.ratio = Math.min(devicePixelRatio, 2); // more pixels cost time and do not show
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [camera.width, camera.height].map((side) => Math.ceil(side * this.ratio));
    const style = getComputedStyle(canvas);
    [this.paper, this.ink, this.typeface] = [style.backgroundColor, style.color, style.fontFamily];
    this.colours = [...byId("legend").children].map((button) => getComputedStyle(button).color);
    this.dots = new Dots(this.context, this.paper, this.colours);
    const controls = [...byId("legend").children, byId("zoom")].map((control) => control.getBoundingClientRect());
    const { left, top } = canvas.getBoundingClientRect();
    this.covered = controls.map((box) => [box.left - left, box.top - top, box.width, box.height]);
    this.draw();
  }

  #wordAt(x, y, reach) {
    const label = reach < Infinity && this.labels.at(x, y);
    if (label) return label.word;
    let nearest;
    for (const word of this.#visible) {
      const distance = Math.hypot(this.camera.screenX(word) - x, this.camera.screenY(word) - y);
      if (distance < reach) [nearest, reach] = [word, distance];
    }
    return nearest;
  }

  draw() {
    this.#due = false;
    if (!this.dots) return; // the canvas has no size yet
    const { context, camera } = this;
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    const [across, down] = [camera.width / 2 / camera.scale, camera.height / 2 / camera.scale];
    const inView = (word) => Math.abs(word.x - camera.x) < across && Math.abs(word.y - camera.y) < down;
    const shown = (word) => !this.hidden.has(word.language);
    this.#visible = this.space.words.filter((word) => inView(word) && shown(word));
    const [focus, related] = [this.#focus.filter(shown), this.#related.filter(shown)];
    this.#drawDots();
    this.#drawMarks(focus, related);
    this.#placeLabels(focus, related);
    this.#drawLabels(focus.length + related.length > 0);
    if (this.#pointed) this.#drawPointed(this.#pointed);
  }

  #drawDots() {
    const spacing = Math.sqrt((this.camera.width * this.camera.height) / this.#visible.length);
    const radius = Math.max(1, Math.min(3, spacing / 7));
    this.dots.paint(this.#visible, this.camera, this.ratio, radius, this.#focus.length ? 0.3 : 0.2 + radius / 6);
  }

  #disc(word, radius) {
    this.context.beginPath();
    this.context.arc(this.camera.screenX(word), this.camera.screenY(word), radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  #drawMarks(focus, related) {
    const { context, camera } = this;
    const centre = focus.at(-1);
    Object.assign(context, { lineWidth: 1, globalAlpha: 0.35 });
    for (const word of centre ? [...focus, ...related] : []) {
      context.strokeStyle = this.colours[word.language.index];
      context.beginPath();
      context.moveTo(camera.screenX(centre), camera.screenY(centre));
      context.lineTo(camera.screenX(word), camera.screenY(word));
      context.stroke();
    }
    context.globalAlpha = 1;
    for (const word of related) {
      context.fillStyle = this.colours[word.language.index];
      this.#disc(word, 3.5);
    }
    context.fillStyle = this.ink;
    for (const word of focus) this.#disc(word, 5);
  }

  #placeLabels(focus, related) {
    const { context, camera } = this;
    const labels = (this.labels = new Labels(camera.width, camera.height));
    for (const box of this.covered) labels.reserve(...box);
    const marked = new Set([...focus, ...related]);
    for (const word of focus) labels.reserve(camera.screenX(word) - 3, camera.screenY(word) - 1, 6, 2);
    context.font = this.#font(true);
    for (const word of marked) {
      const width = context.measureText(WordMap.#caption(word)).width;
      labels.addAround(word, camera.screenX(word), camera.screenY(word), width);
    }
    context.font = this.#font(false);
    labels.fill(
      this.#visible.filter((word) => !marked.has(word)),
      camera,
      (word) => {
        if (!this.#widths.has(word)) this.#widths.set(word, context.measureText(WordMap.#caption(word)).width);
        return this.#widths.get(word);
      },
    );
  }

  #drawLabels(dimmed) {
    const { context } = this;
    Object.assign(context, { textBaseline: "middle", lineJoin: "round", lineWidth: 3.5, strokeStyle: this.paper });
    for (const marked of [false, true]) {
      context.font = this.#font(marked);
      context.globalAlpha = dimmed && !marked ? 0.6 : 1;
      for (const { word, left, top } of this.labels.placed.filter((label) => label.marked === marked)) {
        context.fillStyle = this.#focus.includes(word) ? this.ink : this.colours[word.language.index];
        context.strokeText(WordMap.#caption(word), left, top + LABEL_HEIGHT / 2);
        context.fillText(WordMap.#caption(word), left, top + LABEL_HEIGHT / 2);
      }
    }
  }

  #drawPointed(word) {
    const { context, camera } = this;
    const width = context.measureText(WordMap.#caption(word)).width + 14;
    const left = Math.max(0, Math.min(camera.screenX(word) - width / 2, camera.width - width));
    const top = camera.screenY(word) + (camera.screenY(word) < 32 ? 8 : -32);
    context.fillStyle = this.colours[word.language.index];
    this.#disc(word, 5);
    context.beginPath();
    context.roundRect(left, top, width, 24, 6);
    context.fill();
    context.fillStyle = this.paper;
    context.fillText(WordMap.#caption(word), left + 7, top + 12);
  }

  #font(marked) {
    return `${marked ? "700 14px" : "500 12px"} ${this.typeface}`;
  }

  static #caption({ text }) {
    return text.length > 32 ? `${[...text.slice(0, 60)].slice(0, 30).join("")}…` : text;
  }
}
