// Building the page's parts. Strings become text nodes: nothing from the model is ever parsed as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en");
const twoPlaces = (score) => score.toFixed(2).replace("-0.00", "0.00");

/** An attribute named `--name` is a CSS variable, and one named `onname` is a listener. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) made.style.setProperty(name, value);
    else if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** Isolated, so that a right-to-left word does not reorder what stands beside it. */
const isolated = (text) => element("bdi", { class: "clipped", title: text }, text);

const note = (...children) => element("p", { class: "note" }, ...children);

/** A language's colour, as an element's `--hue`. Past the chosen ones, the golden angle keeps them apart. */
const hue = ({ index }) => [255, 48, 155, 325, 95, 205, 15, 290][index] ?? index * 137.5;

/** A click listener that skips a double click's second half: by then, another word lies under the pointer. */
const onFirstClick = (listener) => (event) => event.detail > 1 || listener(event);
