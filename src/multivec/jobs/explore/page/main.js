// Joining the parts: the tabs, the search, and the map's buttons.
"use strict";

const space = new Space(JSON.parse(byId("data").textContent));
const map = new WordMap(byId("map"), space, (word) => pick(word));
const tabs = [...document.querySelectorAll("[role=tab]")];
const showNeighbours = neighboursTool(space, map, pick);
const view = { tab: "word", word: undefined, typed: undefined }; // `typed` is what was searched for, found or not

const tools = {
  word: () => showWord(view.word, view.typed),
  analogy: analogyTool(space, map, pick, remember),
  sentences: sentencesTool(space, map),
  facts: () => {},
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
  tools[name]();
}

function remember({ newStep = false } = {}) {
  const { tab, word, typed } = view;
  writeAddress({ tab: tab === "word" ? "" : tab, word: word?.text ?? typed, lang: word?.language.name }, { newStep });
}

function recall() {
  const { tab, word: typed = "", lang } = readAddress();
  const language = space.languages.find(({ name }) => name === lang);
  Object.assign(view, { word: language?.byText.get(typed) ?? space.named(typed)[0], typed });
  byId("search").value = typed;
  openTab(Object.hasOwn(tools, tab) ? tab : "word");
}

function pick(word, typed) {
  const focusIsLost = document.querySelector("main").contains(document.activeElement);
  Object.assign(view, { word, typed });
  if (word || typed || view.tab === "word") openTab("word");
  remember({ newStep: true });
  if (word && focusIsLost) document.querySelector("h2").focus({ preventScroll: true });
  map.point(undefined);
}

tabs.forEach((tab, place) => {
  tab.addEventListener("click", () => {
    openTab(tab.getAttribute("aria-controls"));
    remember({ newStep: true });
  });
  tab.addEventListener("keydown", (event) => {
    const wanted = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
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

addCompletion(byId("search"), space, () => space.languages, pick);
document.querySelector("main").addEventListener("input", () => remember());
window.addEventListener("popstate", recall);
byId("zoom-in").addEventListener("click", () => map.camera.zoomBy(2));
byId("zoom-out").addEventListener("click", () => map.camera.zoomBy(0.5));
byId("zoom-all").addEventListener("click", () => map.camera.showAll());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
  byId("search").select();
});

const totalWords = space.languages.reduce((sum, language) => sum + language.total, 0);
const ofTotal = totalWords > space.words.length ? ` of ${formatted(totalWords)}` : "";
byId("subtitle").textContent = `${formatted(space.words.length)}${ofTotal} word${totalWords > 1 ? "s" : ""}`;
document.body.classList.toggle("monolingual", space.languages.length === 1);
recall();
