// The two tools that rank words: a word's neighbours, and analogies.
"use strict";

/** A column for each language. `rank(language)` gives its words; returns the columns and all the words in them. */
function rankedColumns(space, map, first, rank, measure, pick) {
  const languages = [first, ...space.languages.filter((language) => language !== first)];
  const ranked = languages.map(rank);
  const row = ({ word, score }) => {
    const [enter, leave] = [() => map.point(word), () => map.point(undefined)];
    const events = {
      onclick: onFirstClick(() => pick(word)),
      onmouseenter: enter,
      onmouseleave: leave,
      onfocus: enter,
      onblur: leave,
    };
    const attributes = { "--share": `${Math.max(score, 0) * 100}%`, ...events };
    return element(
      "li",
      {},
      element("button", attributes, isolated(word.text), element("small", {}, twoPlaces(score))),
    );
  };
  const columns = languages.map((language, place) =>
    element(
      "div",
      { "--hue": hue(language) },
      element("h3", { class: "tinted" }, isolated(language.name), element("small", {}, measure(language))),
      element("ol", { class: "ranked" }, ...ranked[place].map(row)),
    ),
  );
  // The best of each language come first, since labels go to those who come first.
  const words = ranked.flatMap((list) => list.map(({ word }, place) => ({ word, place })));
  words.sort((a, b) => a.place - b.place);
  return [element("div", { class: "columns" }, ...columns), words.map(({ word }) => word)];
}

/** Why a text gives no word, in a `language` if one was asked for. */
function missing(space, text, language) {
  const quoted = ["“", element("bdi", {}, text), "”"];
  const elsewhere = language && space.languages.find((other) => space.find(other, text));
  if (elsewhere) return note(...quoted, " is in ", isolated(elsewhere.name), ", not in ", isolated(language.name), ".");
  const cut = space.languages.some((language) => language.total > language.words.length);
  const where = cut ? `among the ${formatted(space.words.length)} frequent words on this page` : "in the model";
  return note(...quoted, ` is not ${where}.`);
}

/** Returns a function that shows a word's neighbours, or with no word the welcome. */
function neighboursTool(space, map, pick) {
  // Words from down the list, since the most frequent ones say little.
  const examples = space.languages.slice(0, 4).flatMap(({ words }) => {
    const long = words.filter(
      (word) => word.row >= Math.min(150, words.length / 4) && /^\p{L}{5}|^\p{Lo}/u.test(word.text),
    );
    return (long.length ? long : words).slice(0, Math.ceil(6 / space.languages.length));
  });
  for (const word of examples) {
    const attributes = { class: "tinted clipped", "--hue": hue(word.language), onclick: onFirstClick(() => pick(word)) };
    byId("examples").append(element("button", attributes, isolated(word.text)));
  }

  return (word, typed) => {
    const result = byId("word-result");
    byId("welcome").hidden = Boolean(word || typed);
    if (!word) {
      result.replaceChildren(...(typed ? [missing(space, typed)] : []));
      return map.show();
    }
    const { language } = word;
    const measure = (to) => (to !== language ? "CSLS" : to.trust ? "cosine, less if rare" : "cosine");
    const [columns, related] = rankedColumns(space, map, language, (to) => space.nearest(word, to), measure, pick);
    const facts = [`word ${formatted(word.row + 1)} of ${formatted(language.total)}`];
    if (language.counts) facts.push(`seen ${formatted(language.counts[word.row])}×`);
    const across = "Other languages are ranked by CSLS, which marks down words that are close to everything. ";
    result.replaceChildren(
      element("h2", { tabindex: -1 }, element("bdi", {}, word.text)),
      note(...(language.name ? [element("bdi", {}, language.name), " · "] : []), facts.join(" · ")),
      related.length ? columns : note("It has no neighbours: its vector is all zeros, or it is the only word."),
      note(
        space.languages.length > 1 ? across : "",
        "Scores and their bars come from the full vectors, not from distance on the map.",
      ),
    );
    map.show([word], related);
  };
}

/** Returns a function that works out the typed analogy. `onComplete` hears when a field has been given a word. */
function analogyTool(space, map, pick, onComplete) {
  const inputs = ["a", "b", "c"].map((name) => byId(`analogy-${name}`));
  const choice = new LanguageChoice(byId("analogy-lang"), space.languages, 0);
  const favourite = byId("analogy-prefer"); // the language of the last suggestion that the user chose
  let language;

  /** A word in the field `unfinished` is still being typed, so it is not yet called missing. */
  function solve(unfinished) {
    const wordsIn = (language) => inputs.map(({ value }) => space.find(language, value));
    if (!inputs.some(({ value }) => value.trim())) favourite.value = "";
    language = choice.settle(wordsIn, favourite.value).language;
    const given = wordsIn(language);
    if (!given.every(Boolean)) {
      const unknown = inputs.filter((input, place) => input.value.trim() && !given[place] && input !== unfinished);
      const notes = unknown.map(({ value }) => missing(space, value, language));
      const hint = note("Type three words, such as man, king and woman, to find the fourth.");
      byId("analogy-result").replaceChildren(...(notes.length ? notes : [hint]));
      return map.show();
    }
    const [columns, answers] = rankedColumns(
      space,
      map,
      language,
      (to) => space.analogy(given, to),
      () => "cosine",
      pick,
    );
    byId("analogy-result").replaceChildren(answers.length ? columns : note("No other word answers this."));
    map.show([...given, ...answers.slice(0, 1)], answers.slice(1));
  }

  function finish() {
    solve();
    onComplete();
  }

  const languages = () => (choice.picked ? [choice.picked] : space.languages);
  inputs.forEach((input, place) => {
    const choose = (word, { deliberate, leaving }) => {
      if (deliberate) favourite.value = word.language.name;
      if (word && !leaving) inputs[place + 1]?.focus();
      finish();
    };
    input.addEventListener("input", () => solve(input)); // first, since the suggestions need the language
    addCompletion(input, space, { choose, languages, preferred: () => language });
    input.addEventListener("blur", () => {
      // A known word needs nothing more, and solving again would replace an answer as it is clicked.
      if (byId("analogy").hidden || space.find(language, input.value)) return;
      input.value = space.named(input.value)[0]?.text ?? input.value; // "strasse" is "straße", as it is for Enter
      finish();
    });
  });
  byId("analogy-lang").addEventListener("change", () => solve());
  return solve;
}
