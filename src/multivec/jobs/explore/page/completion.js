// A text field that completes words, with the roles and keys of an ARIA combobox.
"use strict";

/**
 * Offers the words of `languages()`. `choose(word, text)` hears of a choice; the word is undefined if the text is none.
 * Enter takes a longer word only once the arrow keys have marked it, or "owl" would open "slowly".
 */
function addCompletion(input, space, languages, choose) {
  const list = element("div", { role: "listbox", id: `${input.id}-options`, "aria-label": "Words" });
  input.after(list);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", dir: "auto" });
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  input.setAttribute("aria-controls", list.id);
  let offered = [];
  let active = -1; // the marked word's place, if there is one

  function offer(found, marked = -1) {
    [offered, active] = [found, marked];
    list.replaceChildren(...offered.map(option));
    list.hidden = !offered.length;
    input.ariaExpanded = String(!list.hidden);
    if (active >= 0) input.setAttribute("aria-activedescendant", list.children[active].id);
    else input.removeAttribute("aria-activedescendant");
  }

  const typedWord = () => space.named(input.value, languages())[0];

  function suggest() {
    const found = space.complete(input.value, languages());
    offer(found, found.indexOf(typedWord()));
  }

  function option(word, place) {
    return element(
      "div",
      { role: "option", id: `${list.id}-${place}`, "aria-selected": place === active, onclick: () => accept(word) },
      isolated(word.text),
      element("small", { class: "tinted multilingual clipped", "--hue": hue(word.language) }, word.language.name),
    );
  }

  function accept(word) {
    if (word) input.value = word.text;
    offer([]);
    choose(word, input.value);
  }

  input.addEventListener("input", suggest);
  input.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the field blurs before the click
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // these keys belong to the input method, as when typing Chinese
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offered.length) offer(offered, (Math.max(active + step, -1) + offered.length) % offered.length);
    else if (step) suggest();
    else if (event.key === "Enter" && input.value.trim()) accept(offered[active] ?? typedWord());
    else if (event.key === "Escape" && offered.length) offer([]);
    else return;
    event.preventDefault();
  });
  offer([]);
}
