"""A language's words ranked for query vectors, by cosine or by CSLS, without a normalised copy of its matrix."""

from weakref import WeakKeyDictionary

import numpy as np

from multivec.space import Language
from multivec.vectors.neighbours import hubness, inverse_lengths, top_k, unit

_NEIGHBOURHOOD = 10  # as in Conneau et al. (2018), "Word translation without parallel data"
_SHORTLIST = 64
HUB_WORDS = 200_000

# Kept beside the languages, so that they are never saved or pickled. Threads that race store the same numbers.
_scales: WeakKeyDictionary[Language, np.ndarray] = WeakKeyDictionary()
_hubness: WeakKeyDictionary[Language, WeakKeyDictionary[Language, np.ndarray]] = WeakKeyDictionary()


def by_cosine(
    queries: np.ndarray, target: Language, k: int, among: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and cosines of each query's k nearest words. `among` is the allowed rows, or a slice from 0."""
    rows, cosines = top_k(unit(queries), target.input[among], k, scale=_scale(target)[among])
    return rows if isinstance(among, slice) else among[rows], cosines.clip(-1, 1)


def by_csls(
    queries: np.ndarray, source: Language, target: Language, k: int, among: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, np.ndarray]:
    """Like `by_cosine`, for queries from `source`, but words that are close to everything are marked down.

    CSLS is twice the cosine, less each side's mean cosine to its nearest words in the other language.
    Only a shortlist by cosine is ranked, and its hubness is measured against the source's frequent words.
    """
    rows, cosines = by_cosine(queries, target, max(_SHORTLIST, 2 * k), among)
    if isinstance(among, slice) and among == slice(None):
        own = cosines[:, :_NEIGHBOURHOOD].mean(axis=1)
    else:  # a filter must not change the scores
        own = hubness(unit(queries), target.input, _NEIGHBOURHOOD, scale=_scale(target))
    scores = 2 * cosines - own[:, None] - _target_hubness(source, target, rows)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1)


def _scale(language: Language) -> np.ndarray:
    if language not in _scales:
        _scales[language] = inverse_lengths(language.input)
    return _scales[language]


def _target_hubness(source: Language, target: Language, rows: np.ndarray) -> np.ndarray:
    by_target = _hubness.setdefault(source, WeakKeyDictionary())
    if target not in by_target:
        by_target[target] = np.full(len(target.input), np.nan, np.float32)
    known = by_target[target]
    missing = np.flatnonzero(np.bincount(rows[np.isnan(known[rows])]))  # np.unique is slow to import
    frequent, scale = source.input[:HUB_WORDS], _scale(source)[:HUB_WORDS]
    known[missing] = hubness(unit(target.input[missing]), frequent, _NEIGHBOURHOOD, scale=scale)
    return known[rows]
