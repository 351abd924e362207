// Drawing the map: a dot for every word, labels where there is room, and lines from the chosen word.
"use strict";

const LABEL_REACH = 40; // pixels that a neighbour's label may lie from its dot

class WordMap {
  hidden = new Set(); // languages
  camera = new Camera(() => this.redraw());
  labels = new Labels(0, 0);
  #focus = []; // the words that the side panel is about
  #related = [];
  #pointed;
  #aiming = false; // whether the keyboard is steering
  #visible = [];
  #widths = new Map();
  #due = false;

  constructor(canvas, space, { pick, letGo }) {
    Object.assign(this, { canvas, space, context: canvas.getContext("2d", { alpha: false }) });
    steer(canvas, this.camera, {
      point: (x, y) => this.point(this.#wordAt(x, y, MOUSE_REACH)),
      pick: (x, y, reach) => {
        const word = this.#wordAt(x, y, reach);
        if (word) pick(word);
      },
      aim: (on) => {
        this.#aiming = on;
        this.redraw();
      },
      pickAimed: () => {
        this.draw(); // the last arrow key may not have been drawn yet
        if (this.aimed) pick(this.aimed);
      },
      letGo,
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

  /** The word that Enter picks, while the keyboard is steering: the labelled one that is nearest to the middle. */
  get aimed() {
    const middle = [this.camera.width / 2, this.camera.height / 2];
    if (this.#aiming) return this.labels.nearest(...middle)?.word ?? this.#wordAt(...middle, Infinity);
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
    const label = this.labels.at(x, y);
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
    const shown = (word) => !this.hidden.has(word.language);
    this.#visible = this.space.words.filter((word) => camera.sees(word) && shown(word));
    const [focus, related] = [this.#focus.filter(shown), this.#related.filter(shown)];
    this.#drawDots();
    this.#drawMarks(focus, related);
    this.#placeLabels(focus, related);
    this.#drawLeaderLines();
    this.#drawLabels(focus.length + related.length > 0);
    if (this.#aiming) this.#drawCross();
    if (this.#pointed) this.#drawHighlighted(this.#pointed, this.colours[this.#pointed.language.index]);
    if (this.aimed) this.#drawHighlighted(this.aimed, this.ink);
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

  #line(colour, fromX, fromY, toX, toY) {
    this.context.strokeStyle = colour;
    this.context.beginPath();
    this.context.moveTo(fromX, fromY);
    this.context.lineTo(toX, toY);
    this.context.stroke();
  }

  #drawMarks(focus, related) {
    const { context, camera } = this;
    const centre = focus.at(-1);
    Object.assign(context, { lineWidth: 1, globalAlpha: 0.35 });
    for (const word of centre ? [...focus, ...related] : []) {
      const ends = [centre, word].flatMap((end) => [camera.screenX(end), camera.screenY(end)]);
      this.#line(this.colours[word.language.index], ...ends);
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
    for (const word of focus) labels.reserve(camera.screenX(word) - 4, camera.screenY(word) - 2, 8, 4);
    context.font = this.#font(true);
    // The chosen words and the best of each language always get a label: at the edge, if they lie beyond it.
    const centre = focus.at(-1);
    const best = this.space.languages.map((language) => related.find((word) => word.language === language));
    for (const word of marked) {
      const width = context.measureText(WordMap.#caption(word)).width;
      const essential = centre && camera.sees(centre) && (focus.includes(word) || best.includes(word));
      const reach = essential ? camera.height : LABEL_REACH;
      if (camera.sees(word)) labels.addAround(word, camera.screenX(word), camera.screenY(word), width, reach);
      else if (essential) labels.addAround(word, ...camera.exit(centre, word, CELL), width, reach);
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

  /** Joins a label that had to move away to its dot. An arrowhead stands for a dot that is out of view. */
  #drawLeaderLines() {
    this.context.lineWidth = 1.25;
    for (const label of this.labels.placed.filter(({ marked }) => marked)) {
      const { word, x, y } = label;
      const [edgeX, edgeY] = Labels.closestPoint(label, x, y);
      const colour = this.colours[word.language.index];
      if (Math.hypot(edgeX - x, edgeY - y) > LABEL_HEIGHT) this.#line(colour, x, y, edgeX, edgeY);
      if (this.camera.sees(word)) continue;
      const back = Math.atan2(y - this.camera.screenY(word), x - this.camera.screenX(word));
      for (const angle of [back - 0.6, back + 0.6]) {
        this.#line(colour, x, y, x + 9 * Math.cos(angle), y + 9 * Math.sin(angle));
      }
    }
  }

  #drawCross() {
    const [x, y] = [this.camera.width / 2, this.camera.height / 2];
    this.context.lineWidth = 1.5;
    this.#line(this.ink, x - 7, y, x + 7, y);
    this.#line(this.ink, x, y - 7, x, y + 7);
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

  /** Draws a word on a coloured plate: over its label, or if it has none, above its dot. */
  #drawHighlighted(word, colour) {
    const { context, camera } = this;
    const width = context.measureText(WordMap.#caption(word)).width + 14;
    const label = this.labels.placed.find((label) => label.word === word);
    const middle = label ? label.left + label.width / 2 : camera.screenX(word);
    const left = within(middle - width / 2, 0, camera.width - width);
    const top = label ? label.top - 4.5 : camera.screenY(word) + (camera.screenY(word) < 32 ? 8 : -32);
    context.fillStyle = colour;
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
