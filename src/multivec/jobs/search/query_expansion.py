"""Expands each word of a query to the words of the index that can stand for it.

The candidates are the word's nearest neighbours among the index's words, by the model's vectors. In the texts' own
language, its inflected forms get a fixed weight, and other neighbours a small one that grows with the cosine. From
another language, the neighbours are translations, weighted by `exp(logit_scale * (score - best_score))`.
"""

from collections.abc import Sequence
from os.path import commonprefix

import numpy as np

from multivec.data.space import Space
from multivec.data.vectors.storage import unit
from multivec.data.vectors.top_k import top_k
from multivec.engines.alignment.keys import WORD, word_keys
from multivec.jobs.search import constants
from multivec.jobs.search.postings import Postings, QueryTerm


class QueryExpander:
    """Turns query words into weighted sets of an index's words. `lang` is the language of the index's texts."""

    def __init__(self, space: Space, lang: str, postings: Postings) -> None:
        self._space = space
        self._lang = lang
        self._word_ids = postings.word_ids
        self._candidates = [postings.words[word_id] for word_id in postings.frequent_words().tolist()]
        self._candidate_vectors = self._unit_vectors(self._candidates, lang)

    def expand(self, words: Sequence[str], query_lang: str) -> list[QueryTerm]:
        """Give a `QueryTerm` for each query word."""
        vectors = self._unit_vectors(words, query_lang)
        rows, cosines = top_k(vectors, self._candidate_vectors, constants.EXPANSION_NEIGHBOURS)
        return [
            self._term(word, query_lang, [self._candidates[row] for row in word_rows], word_cosines)
            for word, word_rows, word_cosines in zip(words, rows.tolist(), cosines, strict=True)
        ]

    def _unit_vectors(self, words: Sequence[str], lang: str) -> np.ndarray:
        lookup = self._space.lookup(lang)
        # The words of a vector file may be in another letter case than our tokens. `find` tries the other cases too.
        needs_other_cases = lookup.rules == "spaces" and (lookup.token_rows(words) < 0).any()
        entries = lookup.find(words) if needs_other_cases else lookup.find_tokens(words)
        return unit(entries.vectors)

    def _term(self, word: str, query_lang: str, neighbours: list[str], cosines: np.ndarray) -> QueryTerm:
        if not word.isalpha():  # a code or a number stands only for itself
            neighbour_weights = np.zeros(len(neighbours))
        elif query_lang == self._lang:
            neighbour_weights = _monolingual_weights(word, neighbours, cosines)
        else:
            neighbour_weights = self._translation_weights(word, query_lang, neighbours, cosines)
        weights = dict(zip(neighbours, neighbour_weights.tolist(), strict=True))
        if word in self._word_ids and self._matches_itself(word, query_lang, neighbours):
            weights[word] = 1
        kept = {
            self._word_ids[expansion]: weight
            for expansion, weight in weights.items()
            if weight >= constants.MIN_EXPANSION_WEIGHT
        }
        return QueryTerm(np.fromiter(kept, np.int64), np.fromiter(kept.values(), np.float32))

    def _matches_itself(self, word: str, query_lang: str, neighbours: list[str]) -> bool:
        """Tell whether a query word may match the same spelling in the texts.

        A name or a number is the same in any language, but the German article "die" is not the English verb.
        """
        if query_lang == self._lang or word in neighbours:
            return True
        is_everyday_word = word.isalpha() and word in self._space.languages[query_lang].vocabulary.typical
        return not is_everyday_word

    def _translation_weights(
        self, word: str, query_lang: str, translations: list[str], cosines: np.ndarray
    ) -> np.ndarray:
        """Score each translation by its cosine, and by how often the word aligner linked it with the word."""
        scores = cosines.astype(np.float64)
        pairs = self._space.pairs
        if pair := pairs.get((query_lang, self._lang)) or pairs.get((self._lang, query_lang)):
            query_side = 0 if (query_lang, self._lang) in pairs else 1
            # `word_keys` appends a row for the unknown token, which is dropped here.
            word_key, translation_keys = word_keys([word])[:-1, WORD], word_keys(translations)[:-1, WORD]
            link_shares = pair.table.link_shares(query_side, word_key, translation_keys)
            scores += constants.ALIGNMENT_WEIGHT * np.sqrt(link_shares)
        weights = np.exp(constants.TRANSLATION_LOGIT_SCALE * (scores - scores.max()))
        return np.where(cosines > constants.TRANSLATION_MIN_COSINE, weights, 0)


def _monolingual_weights(word: str, neighbours: list[str], cosines: np.ndarray) -> np.ndarray:
    """Weigh a word's neighbours in its own language. A negative weight means that the neighbour is too far."""
    is_spelt_alike = np.array([_share_a_stem(word, neighbour) for neighbour in neighbours], bool)
    is_inflection = is_spelt_alike & (cosines > constants.INFLECTION_MIN_COSINE)
    min_cosine = constants.SYNONYM_MIN_COSINE
    synonym_weights = constants.SYNONYM_MAX_WEIGHT * (cosines - min_cosine) / (1 - min_cosine)
    return np.where(is_inflection, constants.INFLECTION_WEIGHT, synonym_weights)


def _share_a_stem(first: str, second: str) -> bool:
    stem_letters = len(commonprefix([first, second]))  # noqa: RUF071 (they are words, not paths)
    suffix_letters = max(len(first), len(second)) - stem_letters
    return stem_letters >= constants.MIN_STEM_LETTERS and suffix_letters <= constants.MAX_SUFFIX_LETTERS
