// A text field that completes words, with the roles and keys of an ARIA combobox.
"use strict";

const DOUBLE_CLICK_TIME = 500; // milliseconds, as most systems have it
const DOUBLE_CLICK_REACH = 12; // pixels

/**
 * Keeps a double click's second half from the tab, menu or map that a clicked suggestion was covering.
 * Not every browser counts taps in `detail`, so the time and the place are compared too.
 */
function ignoreSecondClick(first) {
  const watching = new AbortController();
  const options = { capture: true, signal: watching.signal };
  const ignore = (event) => {
    const near = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_CLICK_REACH;
    const soon = event.timeStamp - first.timeStamp < DOUBLE_CLICK_TIME;
    if (!(event.detail > 1 || (near && soon))) return watching.abort();
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"]) window.addEventListener(type, ignore, options);
  window.addEventListener("input", () => watching.abort(), options);
}

/**
 * Offers the words of `languages()`, and marks the typed word, in the language `preferred()` if that has it.
 * Enter and Tab take a longer word only once the arrow keys have marked it, or "owl" would open "slowly".
 *
 * `choose(word, { deliberate, leaving })` hears of a choice; the word is undefined if the text is none. A choice is
 * deliberate if the user clicked the word or moved the mark to it. `leaving` says that Tab is moving the focus on.
 */
function addCompletion(input, space, { choose, languages = () => space.languages, preferred = () => undefined }) {
  const list = element("div", { role: "listbox", tabindex: -1, id: `${input.id}-options`, "aria-label": "Words" });
  input.after(list);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", dir: "auto" });
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  input.setAttribute("aria-controls", list.id);
  let offered = [];
  let active = -1; // the marked word's place, if there is one
  let moved = false; // whether the user put the mark there

  function offer(found, marked = -1, byUser = false) {
    [offered, active, moved] = [found, marked, byUser];
    list.replaceChildren(...offered.map(option));
    list.hidden = !offered.length;
    input.ariaExpanded = String(!list.hidden);
    if (active >= 0) input.setAttribute("aria-activedescendant", list.children[active].id);
    else input.removeAttribute("aria-activedescendant");
    list.children[Math.max(active, 0)]?.scrollIntoView({ block: "nearest" });
  }

  function typedWord() {
    const words = space.named(input.value, languages());
    return words.find(({ text, language }) => language === preferred() && text === words[0].text) ?? words[0];
  }

  function suggest() {
    const found = space.complete(input.value, languages());
    offer(found, found.indexOf(typedWord()));
  }

  function option(word, place) {
    const onclick = (event) => {
      ignoreSecondClick(event);
      accept(word, { deliberate: true });
    };
    return element(
      "div",
      { role: "option", id: `${list.id}-${place}`, "aria-selected": place === active, onclick },
      isolated(word.text),
      element("small", { class: "tinted multilingual clipped", "--hue": hue(word.language) }, word.language.name),
    );
  }

  function accept(word, how) {
    if (word) input.value = word.text;
    offer([]);
    choose(word, how);
  }

  input.addEventListener("input", suggest);
  input.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the field blurs before the click
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // these keys belong to the input method, as when typing Chinese
    if (event.key === "Tab" && active >= 0) return accept(offered[active], { deliberate: moved, leaving: true });
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offered.length) offer(offered, (Math.max(active + step, -1) + offered.length) % offered.length, true);
    else if (step) suggest();
    else if (event.key === "Enter" && input.value.trim()) accept(offered[active] ?? typedWord(), { deliberate: moved });
    else if (event.key === "Escape" && offered.length) offer([]);
    else return;
    event.preventDefault();
  });
  offer([]);
}
