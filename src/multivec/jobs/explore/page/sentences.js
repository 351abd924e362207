// Two typed sentences, compared word by word in a heat map.
"use strict";

const LONGEST_SENTENCE = 80;

/** Returns a function that compares the typed sentences. */
function sentencesTool(space, map) {
  const sides = ["first", "second"].map((name, place) => ({
    name,
    input: byId(name),
    choice: new LanguageChoice(byId(`${name}-lang`), space.languages, place),
  }));

  function tokensIn(language, sentence) {
    return space.tokenizer
      .read(language, sentence)
      .slice(0, LONGEST_SENTENCE + 1)
      .map((text) => {
        const word = language.byText.get(text);
        return { text, word, vector: word && space.vector(word) };
      });
  }

  function read({ name, input: { value: text }, choice }) {
    const { language, likeliest } = choice.settle((language) => tokensIn(language, text).map(({ word }) => word));
    return { name, text, language, likeliest, tokens: tokensIn(language, text) };
  }

  function heading({ text, word }, scope) {
    const colour = word ? { class: "tinted", "--hue": hue(word.language) } : { class: "unknown" };
    const cell = element("th", { scope, ...colour }, isolated(text));
    cell.classList.toggle("long", text.length > 3);
    return cell;
  }

  function line(token, columns) {
    const cosines = columns.map((other) => (token.word && other.word ? dot(token.vector, other.vector) : -Infinity));
    const best = Math.max(...cosines);
    const cells = cosines.map((cosine) => {
      if (cosine === -Infinity) return element("td", { class: "unknown" }, "–");
      const attributes = {
        class: cosine === best ? "best" : "",
        "--share": `${Math.min(Math.max(cosine, 0) ** 2, 1) * 100}%`,
      };
      return element("td", attributes, twoPlaces(cosine).replace("0.", "."));
    });
    return element("tr", {}, heading(token, "row"), ...cells);
  }

  function compare() {
    const sentences = sides.map(read);
    const [rows, columns] = sentences.map(({ tokens }) => tokens.slice(0, LONGEST_SENTENCE));
    const notes = [];
    if (rows.length && columns.length) {
      const head = element("tr", {}, element("td", {}), ...columns.map((token) => heading(token, "col")));
      const body = rows.map((token) => line(token, columns));
      byId("heat").replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
      notes.push("Each cell is the cosine of two words; the best of each row is framed.");
      if ([...rows, ...columns].some(({ word }) => !word)) notes.push("Words in grey were not found.");
      for (const { name, language, likeliest, tokens } of sentences) {
        if (likeliest === language || tokens.every(({ word }) => word)) continue;
        notes.push(`The ${name} sentence looks like ${likeliest.name}, but is read as ${language.name}.`);
      }
      if (sentences.some(({ text, language }) => language.rules !== "words" && space.tokenizer.unspaced.test(text))) {
        notes.push("Text without spaces is split by this browser's dictionary, which may differ from the model's.");
      }
      if (sentences.some(({ tokens }) => tokens.length > LONGEST_SENTENCE)) {
        notes.push(`Only the first ${LONGEST_SENTENCE} words are shown.`);
      }
    } else {
      byId("heat").replaceChildren();
      notes.push("Type two sentences to see which of their words match.");
    }
    byId("heat-note").textContent = notes.join(" ");
    map.show(
      [],
      [...rows, ...columns].flatMap(({ word }) => word ?? []),
    );
  }

  byId("sentences").addEventListener("input", compare);
  return () => {
    map.camera.showAll();
    compare();
  };
}
