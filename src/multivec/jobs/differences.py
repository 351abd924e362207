"""The words whose company differs most between two corpora, against how much it differs by chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.data.vectors.storage import unit
from multivec.engines.embedding.reading import read_words

_MOST_WORDS, _STRETCH, _SPLITS = 20_000, 16, 8  # the most frequent; tokens that keep each other company
_MARGIN = 1.3  # on the greatest of those splits, which one word in nine would exceed


class Difference(NamedTuple):
    word: str
    distance: float  # between the mean vectors of its company in the two corpora
    chance: float  # what random splits of each corpus's own lines show that chance hardly exceeds
    first_count: int
    second_count: int


def differences(space: Space, corpora: Sequence[Opened], min_count: int) -> list[Difference]:
    """Those that differ by more than chance, the greatest excess first. A shift that all words share is left out."""
    lookup = space.lookup(corpora[0].langs[0])
    vocabulary = lookup.language.vocabulary
    rows = np.arange(len(vocabulary))[vocabulary.frequent(_MOST_WORDS)]
    places = np.full(len(vocabulary) + 1, -1)
    places[rows] = np.arange(len(rows))
    weights = np.log(1 + vocabulary.frequencies.max() / np.maximum(vocabulary.frequencies[rows], 1))[:, None] ** 2
    vectors = unit(lookup.language.vectors[rows])
    vectors = np.hstack([(vectors - vectors.mean(axis=0)) * weights, weights], dtype=np.float32)
    means, noises, counts, random = [], [], [], np.random.default_rng(0)
    for corpus in corpora:
        sums, seen = np.zeros((1 + _SPLITS, len(rows), space.dim + 1), np.float32), np.zeros(len(rows), int)
        with progress.task("Reading", None, "lines") as task:
            for (block,) in corpus.blocks:
                words, lines = read_words(lookup, block)
                lines = (lines := lines.renumbered(places[lookup.token_rows(words)])).where(lines.tokens >= 0)
                sums += _company(lines, vectors, random)
                seen += np.bincount(lines.tokens, minlength=len(rows))
                task.advance(lines.line_count)
        half, other = _mean(sums[1:]), _mean(sums[:1] - sums[1:])
        means.append(_mean(sums[0]))
        noises.append(np.square(half - other).sum(axis=2) / 4)  # the whole's error is half the distance of its halves
        counts.append(seen)
    shared = np.flatnonzero((np.minimum(*counts) >= min_count) & [has_letter(vocabulary.words[r]) for r in rows])
    if not len(shared):
        raise InputError(f"no word of the model occurs {min_count} times in both texts; lower min_count")
    shifts = (means[0] - means[1])[shared]
    distances, chances = (
        np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1),
        _MARGIN * np.sqrt(np.sum(noises, axis=0).max(axis=0))[shared],
    )
    return [
        Difference(
            vocabulary.words[rows[shared[n]]],
            float(distances[n]),
            float(chances[n]),
            *(int(own[shared[n]]) for own in counts),
        )
        for n in np.argsort(chances - distances, kind="stable")[: np.count_nonzero(distances > chances)]
    ]


def _company(lines: Lines, vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each word, the sum of the other words in its stretches of text: in all lines, then in random halves."""
    begins = np.flatnonzero(lines.positions % _STRETCH == 0)
    stretches = Lines(lines.tokens, np.append(begins, len(lines.tokens))).count_matrix(len(vectors))
    totals, halves = stretches @ vectors, random.integers(2, size=(_SPLITS, lines.line_count))[:, lines.owners[begins]]
    by_word, own = stretches.T.tocsr(), stretches.power(2).T.tocsr()
    chosen = np.vstack([np.ones(len(begins)), halves], dtype=np.float32)
    return np.array([by_word @ (totals * is_in[:, None]) - (own @ is_in)[:, None] * vectors for is_in in chosen])


def _mean(sums: np.ndarray) -> np.ndarray:
    """The last column is the weight."""
    return sums[..., :-1] / np.maximum(sums[..., -1:], 1)
