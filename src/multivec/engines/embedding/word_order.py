"""Compare sequences of words with two measures that respect the order of the words.

The method `ngram` (Bérard et al., 2016) compares two sequences a and b of the same length n position by position:

    similarity = Σ cos(a[i], b[i]) / n

The method `wer` is a soft word error rate: the Levenshtein distance, divided by the length of the reference a.
Substituting one word for another costs their cosine distance, so a synonym costs little:

    d(i, j) = min(d(i - 1, j) + 1, d(i, j - 1) + 1, d(i - 1, j - 1) + 1 - cos(a[i], b[j]))
"""

from typing import NamedTuple

import numpy as np


class WordSequence(NamedTuple):
    """A text as its words."""

    vectors: np.ndarray  # a unit vector for each word, or zeros for an unknown one
    keys: np.ndarray  # an integer for each word. Words with the same key have the cosine 1, even if they are unknown.


def positional_similarity(first: WordSequence, second: WordSequence) -> float:
    """Return the mean of the cosines, position by position, of two sequences of equal length."""
    cosines = np.einsum("ij,ij->i", first.vectors, second.vectors).clip(-1, 1)
    return float(np.where(first.keys == second.keys, 1, cosines).sum() / max(len(cosines), 1))


def soft_word_error_rate(reference: WordSequence, hypothesis: WordSequence) -> float:
    """Return the edit distance divided by the reference's length. An empty reference counts as one word long."""
    positions = np.arange(len(hypothesis.keys) + 1.0)
    distances = positions  # one row of d: from the reference so far to each prefix of the hypothesis
    for vector, key in zip(reference.vectors, reference.keys, strict=True):
        cosines = np.where(hypothesis.keys == key, 1, np.minimum(hypothesis.vectors @ vector, 1))
        next_row = distances + 1  # deletions
        np.minimum(next_row[1:], distances[:-1] + (1 - cosines), out=next_row[1:])  # substitutions
        # Insertions give d[j] = min over k <= j of (next_row[k] + j - k), which is a running minimum.
        distances = np.minimum.accumulate(next_row - positions) + positions
    return float(distances[-1] / max(len(reference.keys), 1))
