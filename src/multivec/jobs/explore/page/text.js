// text/tokenizers.py and vectors/lookup.py, on the patterns that the page is given. The browser tests hold them together.
"use strict";

class Tokenizer {
  constructor(patterns) {
    this.patterns = patterns;
    this.unspaced = new RegExp(patterns.unspaced, "u");
  }

  #replace(text, pattern, replacement) {
    return text.replace(new RegExp(pattern, "gu"), replacement);
  }

  respelt(text) {
    text = this.#replace(text, this.patterns.compatible, (match) => match.normalize("NFKC"));
    return this.patterns.replacements.reduce((text, [pattern, plain]) => this.#replace(text, pattern, plain), text);
  }

  /** The tokens, still in their letter case. */
  split(text, rules) {
    const find = (text) => text.match(new RegExp(this.patterns.token[rules] ?? this.patterns.token.unicode, "gu")) ?? [];
    if (rules === "spaces") return find(text);
    if (rules === "words") return find(text.normalize("NFC"));
    text = this.#replace(text, this.patterns.escape, (_, name) => {
      const point = name[0] === "#" && Number(name.replace("#", "0"));
      return this.patterns.named[name] ?? (point > 32 && point <= 0x10ffff ? String.fromCodePoint(point) : " ");
    });
    if (rules in this.patterns.forLanguages) text = this.#replace(text, ...this.patterns.forLanguages[rules]);
    return find(this.respelt(text)).flatMap((token) => (this.unspaced.test(token) ? this.#segmented(token) : token));
  }

  #segmented(run) {
    const [groups, katakana] = [[], new RegExp(`^${this.patterns.katakana}+$`, "u")];
    for (const { segment } of new Intl.Segmenter("en", { granularity: "word" }).segment(run)) {
      if (katakana.test(segment) && katakana.test(groups.at(-1)?.[0] ?? "")) groups.at(-1).push(segment);
      else groups.push([segment]);
    }
    return groups.flatMap((parts) => (parts.some((part) => part.length < 3) ? parts.join("") : parts));
  }

  tokenize(text, rules) {
    const lowered = (token) => token.toLowerCase().normalize("NFC").replace(/i\u0307+/g, "i").normalize("NFC");
    return this.split(text, rules).map(rules === "spaces" ? String : lowered);
  }

  /** A word of the language, perhaps between quotes, brackets and stops: [the signs before, it, those after]. */
  withinSigns(language, text) {
    let [start, end] = [0, text.length];
    while (start < end && this.patterns.opening.includes(text[start])) start++;
    while (end > start && this.patterns.closing.includes(text[end - 1])) end--;
    for (const [first, last] of [[0, text.length], [start, end], [start, end + (text[end] === ".")]]) {
      const word = first < last && this.#key(language, text.slice(first, last));
      if (word) return [text.slice(0, first), word, text.slice(last)];
    }
    return [];
  }

  /** A text's tokens, with the words that the language has in place of those that it lacks. */
  read(language, text) {
    const orFinest = (piece) => {
      const finest = this.split(this.respelt(piece), "words").map((part) => this.#key(language, part)?.text ?? part);
      return this.#key(language, piece)?.text ?? (hasWord(finest) ? finest : piece);
    };
    const hasWord = (tokens) => tokens.some((token) => language.byText.has(token) && /[\p{L}\p{N}\p{So}]/u.test(token));
    return this.tokenize(text, language.rules).flatMap((token) => {
      const [before, word, after] = this.withinSigns(language, token);
      if (word) return [...before, word.text, ...after];
      const found = (language.rules === "spaces" ? this.split(token, language.rawRules) : [token]).flatMap(orFinest);
      return hasWord(found) ? found : token;
    });
  }

  #key(language, text) {
    const tokens = this.tokenize(text, language.rules === "spaces" ? language.rawRules : language.rules);
    const [one, plain] = [tokens.length === 1 ? tokens : [], this.respelt(text)];
    if (language.rules !== "spaces") return [text, ...one].map((form) => language.byText.get(form)).find(Boolean);
    language.byLowerCase ??= new Map([...language.words].reverse().map((word) => [word.text.toLowerCase(), word]));
    const exact = [text, plain, ...one, plain.toLowerCase()].map((form) => language.byText.get(form)).find(Boolean);
    return exact ?? language.byLowerCase.get(plain.toLowerCase());
  }
}

/** Letters that Unicode does not take apart into a plain letter and an accent. */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", þ: "th", ð: "d", đ: "d", ħ: "h", ı: "i", ł: "l", ø: "o", ς: "σ" };

/** Without case or accents, so that a search finds words that the keyboard at hand cannot type. */
function fold(text) {
  return text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, "")
    .replace(/[^a-z]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
