// A menu of languages, which follows the typed text until the user picks one.
"use strict";

class LanguageChoice {
  #select;
  #languages;
  #preferred;

  /** The language at the place `preferred` is taken when the text speaks for no other. */
  constructor(select, languages, preferred) {
    [this.#select, this.#languages, this.#preferred] = [select, languages, languages[preferred] ?? languages[0]];
    select.append(new Option("auto", ""), ...languages.map(({ name }) => new Option(name, name)));
  }

  /** Undefined while the menu is on "auto". */
  get picked() {
    return this.#languages[this.#select.selectedIndex - 1];
  }

  /**
   * The language to read a text in, and the one that it looks like.
   * `wordsIn(language)` gives its words there, undefined for those that the language lacks.
   * The language named `favourite` is taken unless another has more of the words.
   */
  settle(wordsIn, favourite) {
    const likeliest = this.#likeliest(wordsIn, favourite);
    this.#select.options[0].text = wordsIn(likeliest).some(Boolean) ? `auto: ${likeliest.name}` : "auto";
    return { language: this.picked ?? likeliest, likeliest };
  }

  /** The language that lacks the fewest of the words, then the favourite, then where they are the most frequent. */
  #likeliest(wordsIn, favourite) {
    const lacking = 100; // far above the logarithm of any rank
    const cost = (word) => (!word ? lacking : word.language.name === favourite ? -1 : Math.log1p(word.row));
    const strangeness = (language) => wordsIn(language).reduce((sum, word, _, all) => sum + cost(word) / all.length, 0);
    const candidates = [...new Set([this.#preferred, ...this.#languages])];
    const scores = candidates.map(strangeness);
    return candidates[scores.indexOf(Math.min(...scores))];
  }
}
