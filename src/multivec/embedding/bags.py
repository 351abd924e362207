"""A text's vector as a weighted mean of its words'."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from multivec.embedding.weighting import COMMON, word_weights
from multivec.space import Language, Space
from multivec.system.compiler import kernel
from multivec.text.scan import Scanned


def find_rows(language: Language, words: Sequence[str]) -> np.ndarray:
    """-1 for an unknown word."""
    return np.fromiter(map(language.vocabulary.rows.get, words, repeat(-1)), np.int32, len(words))


def look_up(space: Space, lang: str, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's row, its vector, and whether it has one: its own, or that of its character n-grams."""
    rows = find_rows(space.languages[lang], words)
    known = rows >= 0
    vectors = np.ascontiguousarray(space.languages[lang].input[rows], np.float32)
    if len(unseen := np.flatnonzero(~known)):
        vectors[unseen] = space.subwords.compose([words[index] for index in unseen.tolist()]) if space.subwords else 0
        known[unseen] = vectors[unseen].any(axis=1)
    return rows, vectors, known


def bag_vectors(space: Space, lang: str, method: str, scanned: Scanned) -> np.ndarray:
    language = space.languages[lang]
    rows, vectors, known = look_up(space, lang, scanned.words)
    weights = word_weights(language.vocabulary, rows, method) * known
    removed = language.statistics[COMMON] if method == "sif" else None
    return weighted_means(vectors, weights, scanned.tokens, scanned.starts, removed)


def weighted_means(
    vectors: np.ndarray, weights: np.ndarray, tokens: np.ndarray, starts: np.ndarray, removed: np.ndarray | None
) -> np.ndarray:
    """For each line, less its parts along the unit rows of `removed`. A line with no weight gets zeros."""
    dim = vectors.shape[1]
    means = np.empty((len(starts) - 1, dim), np.float32)
    directions = np.empty((0, dim)) if removed is None else np.array(removed, np.float64, order="C")
    _means(vectors, weights, tokens, starts, directions, np.empty(dim), means)
    return means


@kernel
def _means(
    vectors: np.ndarray,
    weights: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    directions: np.ndarray,
    total: np.ndarray,
    means: np.ndarray,
) -> None:
    # Not a matrix product, whose rounding depends on the batch; and in float64, since a line may be a whole book.
    dim = len(total)
    for line in range(len(means)):
        for d in range(dim):
            total[d] = 0
        mass = 0.0
        for i in range(starts[line], starts[line + 1]):
            word = np.uint64(tokens[i])
            weight = weights[word]
            mass += weight
            for d in range(dim):
                total[d] += weight * vectors[word, d]
        for direction in range(len(directions)):
            along = 0.0
            for d in range(dim):
                along += total[d] * directions[direction, d]
            for d in range(dim):
                total[d] -= along * directions[direction, d]
        scale = 1 / mass if mass > 0 else 0.0
        for d in range(dim):
            means[line, d] = total[d] * scale
