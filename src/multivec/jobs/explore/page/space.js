// The embedded words and vectors, and the queries of multivec/vectors/ on them. No part of the page is touched here.
"use strict";

function unpack(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Type(bytes.buffer);
}

function unit(vector) {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return Float64Array.from(vector, (number) => number / length);
}

function dot(first, second) {
  let sum = 0;
  for (let at = 0; at < first.length; at++) sum += first[at] * second[at];
  return sum;
}

class Space {
  #numbers;

  /** `content` comes from multivec/explore/content.py. */
  constructor(content) {
    this.dim = content.dim;
    this.tokenizer = new Tokenizer(content.patterns);
    this.#numbers = unpack(content.vectors, Int8Array);
    const places = unpack(content.places, Float32Array);
    let start = 0;
    this.languages = content.languages.map(({ name, rules, rawRules, words, total, counts, trust, hubness }, index) => {
      const language = { name, rules, rawRules, index, total, counts };
      language.trust = trust && unpack(trust, Float32Array);
      language.hubness = hubness.map((packed) => packed && unpack(packed, Float32Array));
      language.words = words.map((text, row) => {
        const id = start + row;
        return { text, language, row, id, x: places[2 * id], y: places[2 * id + 1] };
      });
      language.byText = new Map(language.words.map((word) => [word.text, word]));
      start += words.length;
      return language;
    });
    const all = this.languages.flatMap((language) => language.words);
    /** Every word, the frequent ones first, with translations side by side. */
    this.words = Array.from(unpack(content.order, Int32Array), (id) => all[id]);
  }

  vector(word) {
    return unit(this.#numbers.subarray(word.id * this.dim, (word.id + 1) * this.dim));
  }

  find(language, text) {
    return language.byText.get(text) ?? this.tokenizer.withinSigns(language, text.trim())[1];
  }

  /** The words that the text is: as typed first, then in another case or with other accents. */
  named(text, languages = this.languages) {
    const exact = languages.flatMap((language) => this.find(language, text) ?? []).sort((a, b) => a.row - b.row);
    return [...new Set([...exact, ...this.#matching(text, languages, (folded, wanted) => folded === wanted)])];
  }

  /** The word itself, then words that begin with the text, then words that hold it. */
  complete(text, languages = this.languages, count = 8) {
    const beginning = this.#matching(text, languages, (folded, wanted) => folded.startsWith(wanted));
    const holding = this.#matching(text, languages, (folded, wanted) => folded.includes(wanted));
    return [...new Set([...this.named(text, languages), ...beginning, ...holding])].slice(0, count);
  }

  #matching(text, languages, matches) {
    const wanted = fold(text.trim());
    if (!wanted) return [];
    this.folded ??= this.words.map((word) => fold(word.text));
    return this.words.filter((word, place) => matches(this.folded[place], wanted) && languages.includes(word.language));
  }

  /** By cosine within a language, and by CSLS across two, which marks down words that are close to everything. */
  nearest(word, to) {
    const discounted = (cosine, row) => cosine * (to.trust?.[row] ?? 1);
    if (to === word.language) return this.#best(this.vector(word), to, [word], discounted);
    const [own, theirs] = [word.language.hubness[to.index][word.row], to.hubness[word.language.index]];
    return this.#best(this.vector(word), to, [], (cosine, row) => 2 * cosine - own - theirs[row]);
  }

  analogy(given, to) {
    const [a, b, c] = given.map((word) => this.vector(word));
    return this.#best(unit(b.map((number, at) => number - a[at] + c[at])), to, given, (cosine) => cosine);
  }

  #best(query, language, leftOut, scoreOf, count = 10) {
    const [numbers, dim, best] = [this.#numbers, this.dim, []];
    if (!query.some(Boolean)) return best;
    for (const word of language.words) {
      let product = 0;
      let square = 0;
      for (let at = 0, start = word.id * dim; at < dim; at++) {
        product += query[at] * numbers[start + at];
        square += numbers[start + at] * numbers[start + at];
      }
      const cosine = square && product / Math.sqrt(square);
      const score = scoreOf(cosine, word.row);
      if ((best.length === count && score <= best[count - 1].score) || leftOut.includes(word)) continue;
      best.push({ word, score });
      best.sort((a, b) => b.score - a.score).splice(count);
    }
    return best;
  }
}
