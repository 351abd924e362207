"""Scores texts by BM25 on an inverted index (Robertson and Zaragoza, 2009).

A text's BM25 score is the sum over the query's terms of

    idf * tf / (tf + K1 * (1 - B + B * length / mean_length)),  where  idf = log(1 + (N - df + 0.5) / (df + 0.5)).

`tf` is the term's frequency in the text, `df` is its document frequency, and `N` is the number of texts. The score is
divided by the sum of the terms' `idf`, which is the most that the query could reach, so it lies between 0 and 1.

A term is a weighted set of words (see `query_expansion.py`). Its `tf` and `df` are the weighted sums of its words'.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.system.compiler import light_kernel
from multivec.base.text.lines import Lines, read_only
from multivec.data.vectors.stored import Arrays, Stored, pack_names
from multivec.engines.bag_of_words import BagsOfWords
from multivec.jobs.search.constants import EXPANSION_VOCABULARY, K1, STOP_WORD_SHARE, STOP_WORD_TEXTS, B


class QueryTerm(NamedTuple):
    """The words of the index that stand for one word of a query."""

    words: np.ndarray  # their ids
    weights: np.ndarray  # how much an occurrence of each counts, where the query word itself counts 1


@dataclass(frozen=True, eq=False)
class Postings:
    """An inverted index, which lists for each word the texts that have it and how often they have it."""

    words: list[str]
    texts: Lines  # for each word, the rows of the texts that have it
    term_frequencies: np.ndarray  # uint8: one for each entry of `texts`
    text_lengths: np.ndarray  # the number of words in each text

    @classmethod
    def of(cls, bags: BagsOfWords) -> "Postings":
        """Invert a document-term matrix."""
        shape = len(bags.text_lengths), len(bags.words)
        by_word = sparse.csr_array((bags.term_frequencies, *bags.texts), shape).tocsc()
        return cls(bags.words, Lines(by_word.indices, by_word.indptr).for_kernels(), by_word.data, bags.text_lengths)

    def __reduce__(self) -> tuple[Any, ...]:
        """Sort the words as for a file, since a pickle may be written to disk too."""
        stored = self.sorted_by_spelling()
        return _unpickled, (stored.words, *stored.texts, stored.term_frequencies, stored.text_lengths)

    @property
    def text_count(self) -> int:
        return len(self.text_lengths)

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.words)}

    @property
    def document_frequencies(self) -> np.ndarray:
        """The number of texts that have each word."""
        return self.texts.lengths

    def word_sets(self) -> Lines:
        """List the ids of each text's distinct words."""
        by_text = self._matrix().tocsr()
        return Lines(by_text.indices, by_text.indptr)

    def frequent_words(self) -> np.ndarray:
        """Give the ids of the words that a query can be expanded to, the most frequent first."""
        return np.argsort(-self.document_frequencies, kind="stable")[:EXPANSION_VOCABULARY]

    def sorted_by_spelling(self) -> "Postings":
        """Sort the words for a file. In memory they are in order of first appearance, which would reveal the texts.

        The frequent words are sorted apart from the others and come first. `frequent_words` breaks ties by id, so
        it then chooses the same words, and the stored index finds what this one finds.
        """
        frequent = set(self.frequent_words().tolist())
        order = sorted(range(len(self.words)), key=lambda word_id: (word_id not in frequent, self.words[word_id]))
        by_word = self._matrix()[:, order]
        texts = Lines(by_word.indices, by_word.indptr).for_kernels()
        return Postings([self.words[word_id] for word_id in order], texts, by_word.data, self.text_lengths)

    def _matrix(self) -> sparse.csc_array:
        return sparse.csc_array((self.term_frequencies, *self.texts), (self.text_count, len(self.words)))

    @cached_property
    def _length_norms(self) -> np.ndarray:
        return (K1 * (1 - B + B * self.text_lengths / self.text_lengths.mean())).astype(np.float32)

    def bm25(self, terms: Sequence[QueryTerm]) -> np.ndarray:
        """Score every text against a query, as a share of the highest score that the query could reach."""
        text_count = self.text_count
        document_frequency = np.array(
            [min(self.document_frequencies[term.words] @ term.weights, text_count) for term in terms]
        )
        idf = np.log(1 + (text_count - document_frequency + 0.5) / (document_frequency + 0.5))
        idf[document_frequency == 0] = 0  # a word that no text has must not lower the scores
        normalised_idf = idf / (idf.sum() or 1)

        # A very common word takes long to read and hardly changes the ranking.
        is_common = document_frequency > max(STOP_WORD_SHARE * text_count, STOP_WORD_TEXTS)
        normalised_idf[is_common & (idf < idf.max(initial=0))] = 0

        scores = np.zeros(text_count, np.float32)
        scratch = np.zeros(text_count, np.float32)
        term_frequencies = read_only(self.term_frequencies)
        for term, term_idf in zip(terms, normalised_idf.tolist(), strict=True):
            if term_idf:
                _add_term(self.texts, term_frequencies, *term, self._length_norms, term_idf, scratch, scores)
        return scores

    def arrays(self) -> Arrays:
        return {
            "words": pack_names(self.words),
            "counts": self.term_frequencies,
            "lengths": self.text_lengths,
            "texts": self.texts.tokens,
            "starts": self.texts.starts,
        }

    @classmethod
    def restore(cls, stored: Stored) -> "Postings":
        words = list(map(str, stored.names("words")))
        text_lengths = stored.take("lengths", np.int32, None)
        starts = stored.take("starts", np.int64, len(words) + 1)
        rows = stored.take("texts", np.int32, int(starts[-1]))
        # The kernel checks no index. Viewed as unsigned, a negative row is too large as well.
        if starts[0] or (np.diff(starts) < 0).any() or rows.view(np.uint32).max() >= len(text_lengths):
            raise ValueError("its words do not fit its texts")
        return cls(words, Lines(rows, starts).for_kernels(), stored.take("counts", np.uint8, len(rows)), text_lengths)


def _unpickled(
    words: list[str], rows: np.ndarray, starts: np.ndarray, term_frequencies: np.ndarray, text_lengths: np.ndarray
) -> Postings:
    return Postings(words, Lines(rows, starts).for_kernels(), term_frequencies, text_lengths)


@light_kernel
def _add_term(
    texts: Lines,
    term_frequencies: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    length_norms: np.ndarray,
    idf: float,
    tf: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add one term's BM25 to `scores`. `tf` is scratch space, which holds zeros before and after."""
    for number in range(len(words)):
        for at in range(texts.starts[words[number]], texts.starts[words[number] + 1]):
            tf[texts.tokens[at]] += weights[number] * term_frequencies[at]
    for word in words:
        for at in range(texts.starts[word], texts.starts[word + 1]):
            text = texts.tokens[at]
            scores[text] += idf * tf[text] / (tf[text] + length_norms[text])
            tf[text] = 0  # a text that has several of the words is scored once
