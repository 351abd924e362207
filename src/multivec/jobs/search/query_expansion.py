"""The words of some texts that a query's word stands for: itself and its other forms, or its translations."""

from collections.abc import Sequence
from functools import cached_property
from os.path import commonprefix

import numpy as np

from multivec.base.text.guessing import Spelling, likeliest_languages
from multivec.base.text.scan import Scanned
from multivec.data.space import Space
from multivec.data.vectors.storage import unit
from multivec.data.vectors.top_k import top_k
from multivec.engines.alignment.keys import spell
from multivec.jobs.search.postings import Postings, Term

_MOST_WORDS, _NEAREST = 50_000, 12  # the commonest of the texts' words, and how many of them a word may stand for
_FORM, _FORM_COSINE, _STEM, _ENDING = 0.7, 0.5, 4, 4  # another form's weight, and least cosine; letters
_NEAR, _NEAR_COSINE = 0.3, 0.55  # the most weight of any other word, and the cosine from which it has some
_SHARPNESS, _LEAST, _FOREIGN_COSINE = 12, 0.05, 0.35  # for translations
_ZIPF = 0.1  # a word's rank times its share of a text
_SPELT, _SPELT_LEAD = 10_000, 4  # words that show a spelling; the log odds from which an unknown word is in it
_RARE = 30_000  # the rank that it then gets
_LEAD = 1.5  # the log odds from which a query is in another language


class RelatedWords:
    def __init__(self, space: Space, lang: str, postings: Postings) -> None:
        self._space, self._lang, self._words = space, lang, postings.words
        self._numbers = {word: number for number, word in enumerate(postings.words)}
        self._holders = postings.texts.lengths
        self._common = np.argsort(-self._holders, kind="stable")[:_MOST_WORDS]
        self._vectors = self._placed([postings.words[number] for number in self._common.tolist()], lang)

    def _placed(self, words: Sequence[str], lang: str) -> np.ndarray:
        lookup = self._space.lookup(lang)
        rows = lookup.token_rows(words)
        return unit(
            (lookup.find if lookup.rules == "spaces" and (rows < 0).any() else lookup.find_tokens)(words).vectors
        )

    @cached_property
    def _spellings(self) -> dict[str, Spelling]:
        return {name: Spelling(own.vocabulary.frequent_words(_SPELT)) for name, own in self._space.languages.items()}

    def languages(self, queries: Scanned) -> list[str]:
        """Each query's. It is the texts' own, unless its words are more frequent in another than there."""
        names = list(dict.fromkeys([self._lang, *self._space.languages]))
        lookups = map(self._space.lookup, names)
        ranks = [lookup.language.vocabulary.ranks(lookup.rows(queries.words)) for lookup in lookups]
        # The texts' jargon shows no language. A word that they have once may be a quotation.
        numbers = np.array([self._numbers.get(word, -1) for word in queries.words], int)
        repeats = np.where(numbers < 0, 0, self._holders[numbers] - 1)
        ranks_there = _ZIPF * self._holders.sum() / repeats.clip(1)
        is_jargon = repeats > 0
        is_jargon &= np.all([(own < 0) | (ranks_there < own) for own in ranks[1:]], axis=0)
        is_jargon &= np.any([(own >= 0) & ((ranks[0] < 0) | (own < ranks[0])) for own in ranks[1:]], axis=0)
        is_new = (numbers < 0) & (np.max(ranks, axis=0) < 0)
        for number in np.flatnonzero(is_new).tolist():
            fits = [self._spellings[name].fit(queries.words[number]) for name in names]
            ranks[int(np.argmax(fits))][number] = _RARE if max(fits) - sorted(fits)[-2] > _SPELT_LEAD else -1
        counted = np.array([word.isalpha() for word in queries.words], bool) & ~is_jargon
        return [names[number] for number in likeliest_languages(queries.lines, ranks, counted, _LEAD).tolist()]

    def of(self, words: Sequence[str], lang: str) -> list[Term]:
        nearest, cosines = top_k(self._placed(words, lang), self._vectors, _NEAREST)
        found = [[self._words[number] for number in row] for row in self._common[nearest].tolist()]
        weigh = self._of_forms if lang == self._lang else self._of_translations
        terms = []
        for word, others, own in zip(words, found, cosines, strict=True):
            weights = dict(zip(others, weigh(word, others, own, lang).tolist(), strict=True))
            # Across languages too, a name or a number is itself. But "die" is not "die".
            if word in self._numbers and (lang == self._lang or word in weights or not self._is_common(word, lang)):
                weights[word] = 1
            kept = {self._numbers[other]: weight for other, weight in weights.items() if weight >= _LEAST}
            terms.append(Term(np.fromiter(kept, np.int64), np.fromiter(kept.values(), np.float32)))
        return terms

    def _is_common(self, word: str, lang: str) -> bool:
        return word.isalpha() and word in self._space.languages[lang].vocabulary.typical

    def _of_forms(self, word: str, others: list[str], cosines: np.ndarray, _lang: str) -> np.ndarray:
        shared = np.array([len(commonprefix([word, other])) for other in others])  # noqa: RUF071 (they are words)
        is_form = (shared >= np.maximum(_STEM, np.maximum(len(word), list(map(len, others))) - _ENDING)) & (
            cosines > _FORM_COSINE
        )
        weights = np.where(is_form, _FORM, _NEAR * (cosines - _NEAR_COSINE) / (1 - _NEAR_COSINE))
        return weights * word.isalpha()  # a code is only itself

    def _of_translations(self, word: str, others: list[str], cosines: np.ndarray, lang: str) -> np.ndarray:
        scores, pairs = cosines.astype(np.float64), self._space.pairs
        if pair := pairs.get((lang, self._lang)) or pairs.get((self._lang, lang)):
            side = (lang, self._lang) not in pairs
            scores += 0.3 * np.sqrt(pair.table.link_shares(side, spell([word])[:1, 0], spell(others)[:-1, 0]))
        return np.exp(_SHARPNESS * (scores - scores.max())) * (cosines > _FOREIGN_COSINE) * word.isalpha()
