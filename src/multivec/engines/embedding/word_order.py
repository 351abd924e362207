"""Measures between two sequences of words that respect their order."""

from typing import NamedTuple

import numpy as np


class WordSequence(NamedTuple):
    vectors: np.ndarray  # a unit vector for each position; zeros for an unknown word
    keys: np.ndarray  # integers: words with the same key have the cosine 1, even unknown ones


def positional_similarity(first: WordSequence, second: WordSequence) -> float:
    """The mean of the cosines, position by position, of two sequences of equal length."""
    cosines = np.einsum("ij,ij->i", first.vectors, second.vectors).clip(-1, 1)
    return float(np.where(first.keys == second.keys, 1, cosines).sum() / max(len(cosines), 1))


def soft_word_error_rate(reference: WordSequence, hypothesis: WordSequence) -> float:
    """Edit distance per word of the reference. A substitution costs the cosine distance; other edits cost 1."""
    insertions = np.arange(len(hypothesis.keys) + 1.0)
    costs = insertions  # of turning the reference so far into each prefix of the hypothesis
    for vector, key in zip(*reference, strict=True):
        cosines = np.where(hypothesis.keys == key, 1, np.minimum(hypothesis.vectors @ vector, 1))
        following = costs + 1
        np.minimum(following[1:], costs[:-1] + (1 - cosines), out=following[1:])
        costs = np.minimum.accumulate(following - insertions) + insertions
    return float(costs[-1] / max(len(reference.keys), 1))
