"""Compute the weights of words in a text's mean vector. They are stored, so a vector never depends on its batch.

There are three bag-of-words methods:

- `idf` weighs a word by `log((lines + 1) / document_frequency)`, where each training line is a document.
- `sif` is the smooth inverse frequency of Arora et al. (2017). It weighs a word by `a / (a + p)`, where `p` is the
  word's share of all tokens. It then removes the common component: the first singular vector of the texts' vectors.
- `mean` weighs all words alike.

The method `learned` has the weights of `idf`, but averages the text-level vectors and not the word vectors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.storage import Rows, Storage, unit
from multivec.data.vectors.stored import Arrays, Stored
from multivec.data.vectors.vocabulary import Vocabulary

BAG_METHODS = ("idf", "sif", "mean")  # The best comes first.
LEARNED = "learned"  # A model with text-level vectors has this method too, and it is better than those.
_SIF_A = 3e-3  # This is the `a` of the formula.
_SAMPLE_TEXTS = 2000  # The common component is estimated from about this many lines.
_SAMPLE_TOKENS = 64  # Each of those lines gives at most this many tokens.
_POWER_ITERATIONS = 12  # The singular vector is found by this many steps of power iteration.


@dataclass(frozen=True, eq=False)
class TextStatistics:
    """One language's word weights. A field is None if the model lacks the counts or the text that it needs."""

    idf: np.ndarray | None = None  # float32: a weight for each word, then one for any unseen word, which is row -1
    sif: np.ndarray | None = None  # laid out as `idf` is
    common: np.ndarray | None = None  # the common component as a unit row, or no row if there is none to remove

    @classmethod
    def count(cls, vocabulary: Vocabulary) -> "TextStatistics":
        """Compute the weights from a vocabulary's counts. An unseen word weighs as much as the rarest word."""
        if vocabulary.counts is None or not len(vocabulary):
            return cls()
        rarest = len(vocabulary) - 1 - vocabulary.counts[::-1].argmin()  # the last word with the lowest count
        sif = smooth_inverse_frequency(vocabulary.counts, _SIF_A)
        sif = np.append(sif, sif[rarest])
        if vocabulary.document_frequency is None or not vocabulary.lines:
            return cls(sif=sif)
        idf = np.log((vocabulary.lines + 1) / np.maximum(vocabulary.document_frequency, 1)).astype(np.float32)
        return cls(np.append(idf, idf[rarest]), sif)

    @classmethod
    def fit(cls, vocabulary: Vocabulary, vectors: Storage, texts: Sequence[Lines]) -> "TextStatistics":
        """Compute the weights and the texts' common component. Tokens past the vocabulary's rows are ignored."""
        from multivec.data.vectors.pooling import pool  # It needs Numba, which loading a model must not import.

        statistics = cls.count(vocabulary)
        total_tokens = sum(len(text.tokens) for text in texts)
        if statistics.sif is None or not total_tokens:
            return statistics
        samples = (_sample_lines(text, len(text.tokens) / total_tokens) for text in texts if len(text.tokens))
        rows, sample = Lines.joined(samples).below(len(vocabulary)).compacted()
        return replace(statistics, common=_common_component(pool(vectors[rows], statistics.sif[rows], sample)))

    def continued(self, new: "TextStatistics", share: float) -> "TextStatistics":
        """Merge in the statistics of further training, whose text is `share` of all text.

        The weights in `new` already count both texts, but its common component is that of the new text alone.
        """
        if self.common is None:
            return new
        if new.common is None or new.common.shape != self.common.shape:
            return replace(new, common=self.common)
        sign = np.sign((self.common * new.common).sum())  # A singular vector may point either way.
        return replace(new, common=unit((1 - share) * self.common + share * sign * new.common))

    def frozen(self, new: "TextStatistics") -> "TextStatistics":
        """Add the weights of the words that `new` adds, and change nothing else, so that texts keep their vectors."""
        return TextStatistics(_add_new_words(self.idf, new.idf), _add_new_words(self.sif, new.sif), self.common)

    def take(self, rows: Rows) -> "TextStatistics":
        return TextStatistics(_take_words(self.idf, rows), _take_words(self.sif, rows), self.common)

    @property
    def methods(self) -> list[str]:
        """The bag-of-words methods that these statistics support, best first."""
        supported = {"idf": self.idf is not None, "sif": self.sif is not None and self.common is not None, "mean": True}
        return [method for method in BAG_METHODS if supported[method]]

    def weights(self, rows: np.ndarray, method: str) -> np.ndarray:
        """Return the weight of each of these words in a text."""
        weights = {LEARNED: self.idf, "idf": self.idf, "sif": self.sif}.get(method)
        return np.ones(len(rows), np.float32) if weights is None else weights[rows]

    def weigh_rows(self, matrix: np.ndarray, method: str, *, remove_common: bool) -> np.ndarray:
        """Apply a method to the word vectors, so that their plain mean has the direction of the text's vector.

        The common component belongs to the input vectors, so `remove_common` must be false for any other matrix.
        """
        if method == "sif" and remove_common and self.common is not None:
            matrix = matrix - matrix @ self.common.T @ self.common
        return matrix * self.weights(np.arange(len(matrix)), method)[:, None]

    def arrays(self) -> Arrays:
        return {"idf": self.idf, "sif": self.sif, "common": self.common}

    @classmethod
    def restore(cls, stored: Stored, size: int, dim: int) -> "TextStatistics":
        idf = stored.optional("idf", np.float32, size + 1)
        sif = stored.optional("sif", np.float32, size + 1)
        return cls(idf, sif, stored.optional("common", np.float32, None, dim))


def smooth_inverse_frequency(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """Return each word's SIF weight, where `smoothing` is the formula's `a`."""
    probabilities = np.maximum(counts, 1) / max(counts.sum(), 1)
    return (smoothing / (smoothing + probabilities)).astype(np.float32)


def _take_words(weights: np.ndarray | None, rows: Rows) -> np.ndarray | None:
    """Keep the weights of some words, and the last one, which is for unseen words."""
    return None if weights is None else np.append(weights[:-1][rows], weights[-1])


def _add_new_words(old: np.ndarray | None, new: np.ndarray | None) -> np.ndarray | None:
    """Insert the weights of the added words before the last weight, which is for unseen words."""
    return None if old is None or new is None else np.insert(old, -1, new[len(old) - 1 : -1])


def _sample_lines(text: Lines, share: float) -> Lines:
    """Take `share` of the sample from a text, around evenly spaced tokens.

    Each line is thought of as cut into stretches of `_SAMPLE_TOKENS`, and those that hold such a token are taken.
    """
    count = min(max(round(_SAMPLE_TEXTS * share), 1), len(text.tokens))
    places = np.arange(count) * len(text.tokens) // count
    line_starts = text.starts[np.searchsorted(text.starts, places, "right") - 1]
    begins = np.unique(places - (places - line_starts) % _SAMPLE_TOKENS)
    line_ends = text.starts[np.searchsorted(text.starts, begins, "right")]
    return text.cut(begins, np.minimum(line_ends, begins + _SAMPLE_TOKENS))


def _common_component(vectors: np.ndarray) -> np.ndarray:
    """Return the first singular vector as a row, or no row if removing it would leave nothing of the texts."""
    vectors = vectors.astype(np.float64)
    direction = vectors.sum(axis=0)
    for _ in range(_POWER_ITERATIONS):  # Unlike BLAS, einsum rounds in the same way for any number of threads.
        projections = np.einsum("ij,j", vectors, direction / (np.sqrt(np.square(direction).sum()) or 1))
        direction = np.einsum("ij,i", vectors, projections)
    explained, total = np.square(projections).sum(), np.square(vectors).sum()
    if not 0 < explained < (1 - 1e-9) * total:
        return np.empty((0, vectors.shape[1]), np.float32)
    return (direction / np.sqrt(np.square(direction).sum())).astype(np.float32)[None]
