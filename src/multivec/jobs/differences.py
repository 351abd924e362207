"""Finds the words that two corpora use differently.

In each corpus, a word's context vector is the weighted mean of the vectors of the words around it. The word's distance
is the length of the difference between its two context vectors, after the median difference of all words is removed.

A rare word's context vector is noisy. To measure that noise, each corpus is split into two random halves several times.
A word is listed only if its distance exceeds what the halves of one corpus differ by.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.printing import rounded_repr
from multivec.base.system import progress
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.storage import unit
from multivec.engines.embedding.reading import read_words

# Only this many of the model's most frequent words are compared, or count as context.
_MAX_WORDS = 20_000
# A line is cut into windows of this many tokens. The other tokens of its window are a token's context.
_WINDOW = 16
# The number of times that each corpus is split into random halves.
_SPLITS = 8
# The greatest noise of those splits is multiplied by this. Without it, one word in nine would be listed by chance.
_NOISE_MARGIN = 1.3


class Difference(NamedTuple):
    """A word that two corpora use differently. `pandas.DataFrame(differences)` has a column for each attribute.

    Attributes:
        word: The word.
        distance: The distance between the mean vectors of the words around it in the two corpora.
        chance: The largest distance to expect from sampling noise, measured on random halves of each corpus.
        first_count: How often the word occurs in the first corpus.
        second_count: How often it occurs in the second.

    Example:
        >>> from multivec import sample
        >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
        >>> first = list(multivec.Text(sample.ENGLISH).texts())
        >>> second = ["The water drives a red car." if "water" in line else line for line in first]
        >>> differences = {difference.word: difference for difference in model.differences(first, second, min_count=5)}
        >>> differences["water"]
        Difference(word='water', distance=..., chance=..., first_count=..., second_count=...)
    """

    word: str
    distance: float
    chance: float
    first_count: int
    second_count: int

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


class _Contexts(NamedTuple):
    """How one corpus uses each of the compared words."""

    sums: np.ndarray  # words × (1 + splits) × (dim + 1): what `_context_sums` gives, for the whole corpus
    counts: np.ndarray  # the number of occurrences of each word

    def vectors(self, words: np.ndarray) -> np.ndarray:
        """Return the context vectors of some words."""
        return _weighted_mean(self.sums[words, 0])

    def squared_errors(self, words: np.ndarray) -> np.ndarray:
        """Return a row for each word, with each split's estimate of its context vector's squared error."""
        whole, first_halves = self.sums[words, :1], self.sums[words, 1:]
        between_halves = _weighted_mean(first_halves) - _weighted_mean(whole - first_halves)
        # The error of the whole corpus's mean is half the distance between the means of its two halves, so its
        # square is a quarter.
        return np.square(between_halves).sum(axis=2) / 4


def differences(space: Space, corpora: Sequence[Opened], min_count: int) -> list[Difference]:
    """List the words whose distance between two corpora exceeds chance, sorted by how far it does so."""
    lookup = space.lookup(corpora[0].langs[0])
    vocabulary = lookup.language.vocabulary
    rows = np.arange(len(vocabulary))[vocabulary.frequent(_MAX_WORDS)]
    weighted_vectors = _weighted_vectors(lookup, rows)
    random = np.random.default_rng(0)
    first, second = (_read_contexts(corpus, lookup, rows, weighted_vectors, random) for corpus in corpora)

    frequent_in_both = np.flatnonzero(np.minimum(first.counts, second.counts) >= min_count)
    words = {place: vocabulary.words[rows[place]] for place in frequent_in_both.tolist()}
    compared = np.array([place for place, word in words.items() if has_letter(word)])
    if not len(compared):
        raise InputError(f"no word of the model occurs {min_count} times in both texts; lower min_count")

    shifts = first.vectors(compared) - second.vectors(compared)
    distances = np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1)
    noise = np.sqrt((first.squared_errors(compared) + second.squared_errors(compared)).max(axis=1))
    chances = _NOISE_MARGIN * noise
    listed = np.argsort(chances - distances, kind="stable")[: np.count_nonzero(distances > chances)]
    return [
        Difference(words[word], float(distance), float(chance), int(first.counts[word]), int(second.counts[word]))
        for word, distance, chance in zip(compared[listed], distances[listed], chances[listed], strict=True)
    ]


def _weighted_vectors(lookup: Lookup, rows: np.ndarray) -> np.ndarray:
    """Centre the words' unit vectors and weight them by idf².

    The weight is appended as a last column, so that a sum of rows also holds the sum of their weights.
    """
    frequencies = lookup.language.vocabulary.frequencies
    idf = np.log(1 + frequencies.max() / np.maximum(frequencies[rows], 1))
    weights = idf[:, None] ** 2
    vectors = unit(lookup.language.vectors[rows])
    return np.hstack([(vectors - vectors.mean(axis=0)) * weights, weights], dtype=np.float32)


def _weighted_mean(sums: np.ndarray) -> np.ndarray:
    """Divide sums of weighted vectors by their last column, which is the sum of the weights."""
    return sums[..., :-1] / np.maximum(sums[..., -1:], 1)


def _read_contexts(
    corpus: Opened, lookup: Lookup, rows: np.ndarray, weighted_vectors: np.ndarray, random: np.random.Generator
) -> _Contexts:
    # This maps a vocabulary row to its place in `rows`. The extra last entry is for the row -1, an unknown word.
    place_of_row = np.full(len(lookup.language.vocabulary) + 1, -1)
    place_of_row[rows] = np.arange(len(rows))
    sums = np.zeros((len(rows), 1 + _SPLITS, weighted_vectors.shape[1]), np.float32)
    counts = np.zeros(len(rows), int)
    with progress.task("Reading", None, "lines") as task:
        for (block,) in corpus.blocks:
            words, lines = read_words(lookup, block)
            lines = lines.renumbered(place_of_row[lookup.token_rows(words)])
            lines = lines.where(lines.tokens >= 0)
            block_counts = np.bincount(lines.tokens, minlength=len(rows))
            counts += block_counts
            # Only the words that the block has are summed, since a short text has few of the model's.
            present = np.flatnonzero(block_counts)
            lines = lines.renumbered(np.cumsum(block_counts > 0) - 1)
            sums[present] += _context_sums(lines, weighted_vectors[present], random)
            task.advance(lines.line_count)
    return _Contexts(sums, counts)


def _context_sums(lines: Lines, weighted_vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Sum the vectors of each word's contexts: first over all the lines, then over a random half for each split."""
    window_starts = np.flatnonzero(lines.positions % _WINDOW == 0)
    windows = Lines(lines.tokens, np.append(window_starts, len(lines.tokens)))
    counts = windows.count_matrix(len(weighted_vectors))  # windows × words
    window_sums = counts @ weighted_vectors

    line_is_in_half = random.integers(2, size=(_SPLITS, lines.line_count))
    window_is_in_half = line_is_in_half[:, lines.line_ids[window_starts]]
    selections = [np.arange(len(window_starts)), *map(np.flatnonzero, window_is_in_half)]

    sums = np.empty((len(weighted_vectors), len(selections), weighted_vectors.shape[1]), np.float32)
    for split, selected in enumerate(selections):
        counts_by_word = counts[selected].T
        # A word that a window has n times gets the window's sum n times, and with it its own vector n² times.
        self_counts = np.bincount(counts_by_word.indices, counts_by_word.data**2, len(sums)).astype(np.float32)
        sums[:, split] = counts_by_word @ window_sums[selected] - self_counts[:, None] * weighted_vectors
    return sums
