"""Tells which of a model's languages each query is in.

A query is taken to be in the language of the index's texts, unless its words are clearly more frequent in another.
Queries are short, so two more clues are used: the index's jargon is ignored, and an out-of-vocabulary word counts for
the language whose spelling it fits.
"""

from functools import cached_property

import numpy as np

from multivec.base.text.guessing import Spelling, likeliest_languages
from multivec.base.text.scan import Scanned
from multivec.data.space import Space
from multivec.jobs.search import constants
from multivec.jobs.search.postings import Postings


class QueryLanguageDetector:
    """Detects the language of queries to an index whose texts are in `lang`."""

    def __init__(self, space: Space, lang: str, postings: Postings) -> None:
        self._space = space
        self._postings = postings
        self._langs = list(dict.fromkeys([lang, *space.languages]))  # the texts' language comes first

    def detect(self, queries: Scanned) -> list[str]:
        """Give the language of each query."""
        words = queries.words
        ranks = [self._frequency_ranks(words, lang) for lang in self._langs]
        index_numbers = np.array([self._postings.word_numbers.get(word, -1) for word in words], int)
        is_alphabetic = np.array([word.isalpha() for word in words], bool)
        is_evidence = is_alphabetic & ~self._is_jargon(index_numbers, ranks)

        is_out_of_vocabulary = (index_numbers < 0) & (np.max(ranks, axis=0) < 0)
        for word_number in np.flatnonzero(is_out_of_vocabulary).tolist():
            fits = [spelling.fit(words[word_number]) for spelling in self._spellings]
            second_best, best = sorted(fits)[-2:]
            if best - second_best > constants.SPELLING_LOG_ODDS:
                ranks[fits.index(best)][word_number] = constants.OUT_OF_VOCABULARY_RANK

        choices = likeliest_languages(queries.lines, ranks, is_evidence, constants.OTHER_LANGUAGE_LOG_ODDS)
        return [self._langs[choice] for choice in choices.tolist()]

    def _frequency_ranks(self, words: list[str], lang: str) -> np.ndarray:
        """Give each word's rank in a language's vocabulary, or -1 if the vocabulary lacks it."""
        lookup = self._space.lookup(lang)
        return lookup.language.vocabulary.ranks(lookup.rows(words))

    def _is_jargon(self, index_numbers: np.ndarray, ranks: list[np.ndarray]) -> np.ndarray:
        """Mark the words that the model takes for foreign, but that the index's texts use more than any language."""
        document_frequencies = self._postings.document_frequencies
        # One occurrence is discounted, because it may be a quotation.
        repeats = np.where(index_numbers < 0, 0, document_frequencies[index_numbers] - 1)
        ranks_in_index = constants.ZIPF_CONSTANT * document_frequencies.sum() / repeats.clip(1)

        native_ranks, foreign_ranks = ranks[0], np.array(ranks[1:])
        is_in_foreign = foreign_ranks >= 0
        looks_foreign = (is_in_foreign & ((native_ranks < 0) | (foreign_ranks < native_ranks))).any(axis=0)
        is_most_frequent_in_index = (~is_in_foreign | (ranks_in_index < foreign_ranks)).all(axis=0)
        return (repeats > 0) & looks_foreign & is_most_frequent_in_index

    @cached_property
    def _spellings(self) -> list[Spelling]:
        vocabularies = (self._space.languages[lang].vocabulary for lang in self._langs)
        return [Spelling(vocabulary.frequent_words(constants.SPELLING_WORDS)) for vocabulary in vocabularies]
