// Painting many dots straight into pixels, which is several times faster than a canvas call for each.
"use strict";

class Dots {
  /** `paper` and `colours`, one for each language, are CSS colours. */
  constructor(context, paper, colours) {
    this.context = context;
    this.image = new ImageData(context.canvas.width, context.canvas.height);
    [this.paper, ...this.colours] = [paper, ...colours].map(Dots.#bytes);
  }

  static #bytes(colour) {
    const probe = document.createElement("canvas").getContext("2d");
    probe.fillStyle = colour;
    probe.fillRect(0, 0, 1, 1);
    return probe.getImageData(0, 0, 1, 1).data;
  }

  /** Each pixel of a disc with a soft edge: its offset in the image, and its opacity. */
  #stamp(radius, reach, opacity) {
    const pixels = [];
    for (let y = -reach; y <= reach; y++) {
      for (let x = -reach; x <= reach; x++) {
        const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
        if (cover > 0) pixels.push({ offset: 4 * (y * this.image.width + x), share: cover * opacity });
      }
    }
    return pixels;
  }

  /** Replace all that the canvas shows. `ratio` is its pixels to one of the page's. */
  paint(words, camera, ratio, radius, opacity) {
    const { data, width, height } = this.image;
    new Uint32Array(data.buffer).fill(new Uint32Array(this.paper.buffer)[0]);
    const reach = Math.ceil(radius * ratio);
    const stamp = this.#stamp(radius * ratio, reach, opacity);
    for (const word of words) {
      const x = Math.floor(camera.screenX(word) * ratio);
      const y = Math.floor(camera.screenY(word) * ratio);
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const colour = this.colours[word.language.index];
      for (const { offset, share } of stamp) {
        const at = 4 * (y * width + x) + offset;
        for (let channel = 0; channel < 3; channel++) {
          data[at + channel] += (colour[channel] - data[at + channel]) * share;
        }
      }
    }
    this.context.putImageData(this.image, 0, 0);
  }
}
