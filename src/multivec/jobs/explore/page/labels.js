// Placing labels so that none overlaps another: first come, first served, on a grid of taken cells.
"use strict";

const LABEL_HEIGHT = 15;
const CELL = 4;

class Labels {
  placed = [];

  constructor(width, height) {
    this.columns = Math.floor(width / CELL);
    this.rows = Math.floor(height / CELL);
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  /** Label a marked word beside its dot, or if there is no room, up to `reach` pixels above or below it. */
  addAround(word, x, y, width, reach) {
    for (let gap = 6; gap <= reach; gap += CELL) {
      const tops = [y - gap - LABEL_HEIGHT, y + gap, y - LABEL_HEIGHT / 2];
      const corners = [x - width / 2, x + 9, x - 9 - width].flatMap((left) => tops.map((top) => [left, top]));
      const corner = corners.find(([left, top]) => this.#isFree(left, top, width, LABEL_HEIGHT));
      if (corner) return this.#add(word, ...corner, width, { x, y, marked: true });
    }
  }

  /** Label the words that fit, in order. The next word shares a label's place if it lies there too: its translation. */
  fill(words, camera, widthOf) {
    const margin = words.length > 300 ? 9 : 0; // a crowded map needs air, and a sparse one all its names
    let clearing;
    for (const word of words) {
      const [x, y] = [camera.screenX(word), camera.screenY(word)];
      if (clearing && Math.hypot(x - clearing.x, y - clearing.y) > LABEL_HEIGHT)
        clearing = this.#clear(clearing, margin);
      // Most words fail this first test, before their text is measured.
      if (!this.#isFree(x, y - LABEL_HEIGHT / 2, 0, 0) && !this.#isFree(x, y + LABEL_HEIGHT / 2, 0, 0)) continue;
      const width = widthOf(word);
      const tops = [y - 3 - LABEL_HEIGHT, y + 3, y + 3 + CELL];
      const top = tops.find((top) => this.#isFree(x - width / 2, top, width, LABEL_HEIGHT));
      if (top === undefined) continue;
      clearing ??= { x, y, from: this.placed.length };
      this.#add(word, x - width / 2, top, width, { x, y, marked: false });
    }
  }

  at(x, y) {
    return this.placed.find(
      ({ left, top, width }) => x > left && x < left + width && y > top && y < top + LABEL_HEIGHT,
    );
  }

  /** The label that covers a point, or else the one that comes nearest to it, itself or with its dot. */
  nearest(x, y) {
    const distances = this.placed.map((label) => {
      const [edgeX, edgeY] = Labels.closestPoint(label, x, y);
      return Math.min(Math.hypot(edgeX - x, edgeY - y), Math.hypot(label.x - x, label.y - y));
    });
    return this.at(x, y) ?? this.placed[distances.indexOf(Math.min(...distances))];
  }

  static closestPoint({ left, top, width }, x, y) {
    return [within(x, left, left + width), within(y, top, top + LABEL_HEIGHT)];
  }

  reserve(left, top, width, height) {
    const from = Math.max(Math.floor(left / CELL), 0);
    const to = Math.min(Math.floor((left + width) / CELL) + 1, this.columns);
    for (let row = Math.max(Math.floor(top / CELL), 0); row * CELL <= top + height && from < to; row++) {
      this.taken.fill(1, row * this.columns + from, row * this.columns + to);
    }
  }

  #add(word, left, top, width, { x, y, marked }) {
    this.placed.push({ word, left, top, width, x, y, marked });
    this.reserve(left - 3, top, width + 6, LABEL_HEIGHT);
  }

  #clear({ from }, margin) {
    for (const { left, top, width } of this.placed.slice(from)) {
      this.reserve(left - margin, top - margin, width + 2 * margin, LABEL_HEIGHT + 2 * margin);
    }
  }

  #isFree(left, top, width, height) {
    const [first, last] = [Math.floor(left / CELL), Math.floor((left + width) / CELL)];
    const [upper, lower] = [Math.floor(top / CELL), Math.floor((top + height) / CELL)];
    if (first < 0 || upper < 0 || last >= this.columns || lower >= this.rows) return false;
    for (let row = upper; row <= lower; row++) {
      for (let column = first; column <= last; column++) if (this.taken[row * this.columns + column]) return false;
    }
    return true;
  }
}
