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
   */
  settle(wordsIn) {
    const likeliest = this.#likeliest(wordsIn);
    this.#select.options[0].text = wordsIn(likeliest).some(Boolean) ? `auto: ${likeliest.name}` : "auto";
    return { language: this.picked ?? likeliest, likeliest };
  }

  /** The language that lacks the fewest of the words, and then the one in which they are the most frequent. */
  #likeliest(wordsIn) {
    const lacking = 100; // far above the logarithm of any rank
    const strangeness = (language) =>
      wordsIn(language).reduce((sum, word, _, all) => sum + (word ? Math.log1p(word.row) : lacking) / all.length, 0);
    const candidates = [...new Set([this.#preferred, ...this.#languages])];
    const scores = candidates.map(strangeness);
    return candidates[scores.indexOf(Math.min(...scores))];
  }
}
