// What is on show, kept after the address's "#" so that reloading, going back and a copied link all find it again.
// The other tabs' texts go only into the history's state, which survives a reload but is no part of a copied link.
"use strict";

const TYPING_PAUSE = 500; // milliseconds without a keystroke, after which the address catches up

class Address {
  #panels = Array.from(document.querySelectorAll("[role=tabpanel]"), (panel) => ({
    name: panel.id,
    fields: [...panel.querySelectorAll("input, select")],
  }));
  #view;
  #typingIn;
  #timer;
  #outdated; // an address that lacks the last keystrokes

  /** `view()` gives the open tab, and the chosen word with its language. */
  constructor(view) {
    this.#view = view;
    const catchUp = () => this.#typingIn && this.write();
    document.addEventListener("focusout", catchUp);
    // These keys begin the shortcuts that reload the page or leave it.
    document.addEventListener("keydown", ({ key }) => ["Alt", "Control", "Meta", "F5"].includes(key) && catchUp());
    document.querySelector("main").addEventListener("input", ({ target }) => this.#onInput(target));
  }

  /** A new step is one that the browser's Back button undoes. */
  write({ newStep = false } = {}) {
    clearTimeout(this.#timer);
    this.#typingIn = undefined;
    if (location.protocol === "about:") return; // in a notebook's frame, the address and the history are the notebook's
    if (location.href === this.#outdated) this.#outdated = undefined;
    const { tab, word, lang } = this.#view();
    const texts = ({ fields }) => fields.map(({ id, value }) => [id, value]);
    const filled = (entries) => entries.filter(([, text]) => text);
    const chosen = Object.entries({ word, lang });
    const shown = tab === "word" ? chosen : [["tab", tab], ...texts(this.#panels.find(({ name }) => name === tab))];
    const state = Object.fromEntries(filled([...chosen, ...this.#panels.flatMap(texts)]));
    const url = Object.assign(new URL(location.href), { hash: new URLSearchParams(filled(shown)) }).href;
    if (url === location.href && JSON.stringify(state) === JSON.stringify(history.state ?? {})) return;
    history[newStep && url !== location.href ? "pushState" : "replaceState"](state, "", url);
  }

  /** Returns the address's entries over those of `state`. Fills the tools that they name, and leaves the others. */
  read(state) {
    const kept = { ...state, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
    if (location.href === this.#outdated) return kept;
    for (const { fields } of this.#panels.filter(({ fields }) => fields.some(({ id }) => id in kept))) {
      for (const field of fields) {
        const text = kept[field.id] ?? "";
        const possible = !field.options || [...field.options].some(({ value }) => value === text);
        field.value = possible ? text : "";
      }
    }
    return kept;
  }

  /** Safari limits how often a page may write its address, so a run of keystrokes is written at its start and end. */
  #onInput(field) {
    if (field === this.#typingIn) this.#outdated = location.href;
    else this.write();
    this.#typingIn = field;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.write(), TYPING_PAUSE);
  }
}
