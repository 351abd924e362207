// What is on show, kept after the address's "#" so that reloading, going back and a copied link all find it again.
"use strict";

const toolFields = document.querySelectorAll("main :is(input, select)");

/** Writes the view's texts and the tools' fields. A new step is one that the browser's Back button undoes. */
function writeAddress(view, { newStep }) {
  if (location.protocol === "about:") return; // in a notebook's frame, the address and the history are the notebook's
  const entries = [...Object.entries(view), ...Array.from(toolFields, ({ id, value }) => [id, value])];
  const kept = new URLSearchParams(entries.filter(([, text]) => text)).toString();
  if (kept !== location.hash.slice(1)) history[newStep ? "pushState" : "replaceState"](null, "", `#${kept}`);
}

/** Fills the tools' fields, and returns the view's texts. */
function readAddress() {
  const kept = new URLSearchParams(location.hash.slice(1));
  for (const field of toolFields) {
    const text = kept.get(field.id) ?? "";
    const possible = !field.options || [...field.options].some(({ value }) => value === text);
    field.value = possible ? text : "";
  }
  return Object.fromEntries(kept);
}
