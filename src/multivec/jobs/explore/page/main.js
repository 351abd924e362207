// Joining the parts: the tabs, the search, and the map's buttons.
"use strict";

const space = new Space(JSON.parse(byId("data").textContent));
const map = new WordMap(byId("map"), space, { pick, letGo });
const tabs = [...document.querySelectorAll("[role=tab]")];
const showNeighbours = neighboursTool(space, map, pick);
const view = { tab: "word", word: undefined, typed: undefined }; // `typed` is what was searched for, found or not
const address = new Address(() => ({
  tab: view.tab,
  word: view.word?.text ?? view.typed,
  lang: view.word?.language.name,
}));

const tools = {
  word: () => showWord(view.word, view.typed),
  analogy: analogyTool(space, map, pick, () => address.write()),
  sentences: sentencesTool(space, map),
  facts: () => map.show(),
};

function showWord(word, typed) {
  if (word && map.hidden.has(word.language)) byId("legend").children[word.language.index].click();
  showNeighbours(word, typed);
}

function openTab(name) {
  view.tab = name;
  for (const tab of tabs) {
    const open = tab.id === `${name}-tab`;
    [tab.ariaSelected, tab.tabIndex] = [String(open), open ? 0 : -1];
    byId(tab.getAttribute("aria-controls")).hidden = !open;
  }
  byId("search").value = name === "word" ? (view.word?.text ?? view.typed ?? "") : "";
  tools[name]();
}

function recall(state) {
  const { tab, word: typed, lang } = address.read(state);
  const name = Object.hasOwn(tools, tab) ? tab : "word";
  if (name === "word" || typed) {
    const language = space.languages.find(({ name }) => name === lang);
    Object.assign(view, { word: language?.byText.get(typed) ?? space.named(typed ?? "")[0], typed });
  }
  openTab(name);
  address.write(); // the tool may hold texts that were typed after this step
}

/** Empties the search field, and lets the chosen word go if it is on show. */
function letGo() {
  byId("search").value = "";
  if (view.tab === "word") pick(undefined);
}

function pick(word, typed) {
  const focusIsLost = document.querySelector("main").contains(document.activeElement);
  Object.assign(view, { word, typed });
  openTab("word");
  address.write({ newStep: true });
  if (word && focusIsLost) document.querySelector("h2").focus({ preventScroll: true });
  map.point(undefined);
}

tabs.forEach((tab, place) => {
  tab.addEventListener("click", () => {
    openTab(tab.getAttribute("aria-controls"));
    address.write({ newStep: true });
  });
  tab.addEventListener("keydown", (event) => {
    const wanted = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined || event.repeat) return; // a held key would flood the history
    tabs.at(wanted % tabs.length).focus();
    tabs.at(wanted % tabs.length).click();
  });
});

for (const language of space.languages) {
  const onclick = ({ currentTarget }) => {
    if (!map.hidden.delete(language)) map.hidden.add(language);
    currentTarget.ariaPressed = String(!map.hidden.has(language));
    map.redraw();
  };
  const attributes = { class: "tinted clipped", "--hue": hue(language), "aria-pressed": true, onclick };
  byId("legend").append(element("button", attributes, isolated(language.name)));
}

addCompletion(byId("search"), space, { choose: (word) => pick(word, byId("search").value) });
byId("search").addEventListener("focus", () => byId("search").select());
byId("search").addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing) return; // the key closed the suggestions, or chose one
  if (event.key === "Escape" || event.key === "Enter") letGo();
});
byId("let-go").addEventListener("click", letGo);
window.addEventListener("popstate", () => recall());
byId("zoom-in").addEventListener("click", () => map.camera.zoomBy(2));
byId("zoom-out").addEventListener("click", () => map.camera.zoomBy(0.5));
byId("zoom-all").addEventListener("click", () => map.camera.showAll());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
});

const totalWords = space.languages.reduce((sum, language) => sum + language.total, 0);
const ofTotal = totalWords > space.words.length ? ` of ${formatted(totalWords)}` : "";
byId("subtitle").textContent = `${formatted(space.words.length)}${ofTotal} word${totalWords > 1 ? "s" : ""}`;
document.body.classList.toggle("monolingual", space.languages.length === 1);
recall(history.state);
