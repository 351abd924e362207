"""Cross-domain similarity local scaling, or CSLS (Conneau et al., 2018).

Some vectors, called hubs, are close to very many vectors of the other language. CSLS marks them down:

    CSLS(x, y) = 2 * cos(x, y) - r(x) - r(y)

`r` is a vector's hubness: its mean cosine to its 10 nearest neighbours in the other language. To save time, only the
nearest targets by cosine are ranked by CSLS.
"""

from weakref import WeakKeyDictionary

import numpy as np

from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Rows, Storage, unit
from multivec.data.vectors.top_k import Neighbours, by_cosine, top_k_both_ways

NEIGHBOURHOOD = 10  # Hubness is the mean over this many neighbours, which is the paper's K.
SHORTLIST = 64  # At least this many of the nearest targets by cosine are ranked.
_HUBNESS_WORDS = 200_000  # A word's hubness is measured against this many of the other language's frequent words.

# `_hubness_cache[other][language]` holds each word's hubness, or NaN until it is needed. The cache is outside the
# languages so that it is never saved or pickled. It needs no lock, since threads that race store the same numbers.
_hubness_cache: WeakKeyDictionary[Language, WeakKeyDictionary[Language, np.ndarray]] = WeakKeyDictionary()


def hubness(points: np.ndarray, others: Storage, among: Rows = slice(None)) -> np.ndarray:
    """Return each point's mean cosine to its nearest rows of `others`."""
    return _mean_cosine(by_cosine(points, others, NEIGHBOURHOOD, among))


def word_hubness(language: Language, rows: np.ndarray, other: Language) -> np.ndarray:
    """Return the hubness of some words of a language, against the frequent words of the other."""
    by_language = _hubness_cache.setdefault(other, WeakKeyDictionary())
    if language not in by_language:
        by_language[language] = np.full(len(language.vectors), np.nan, np.float32)
    cached = by_language[language]
    uncached_rows = rows[np.isnan(cached[rows])]
    missing = np.flatnonzero(np.bincount(uncached_rows))  # This equals np.unique, which would import a slow module.
    if len(missing):
        among = other.vocabulary.frequent(_HUBNESS_WORDS) if len(other.vectors) > _HUBNESS_WORDS else slice(None)
        cached[missing] = hubness(language.vectors[missing], other.vectors, among)
    return cached[rows]


def by_csls(queries: np.ndarray, source: Language, target: Language, k: int, among: Rows = slice(None)) -> Neighbours:
    """Find the k best words of `target` for each query vector of `source`. `among` limits the candidates."""
    nearest = by_cosine(queries, target.vectors, max(SHORTLIST, 2 * k), among)
    is_filtered = not isinstance(among, slice) or among != slice(None)
    # A filter must not change the scores, so the queries' hubness is always measured against all the words.
    query_hubness = hubness(queries, target.vectors) if is_filtered else _mean_cosine(nearest)
    return _rerank(nearest, query_hubness, word_hubness(target, nearest.rows, source), k)


def by_csls_both_ways(first: np.ndarray, second: np.ndarray, k: int = SHORTLIST) -> tuple[np.ndarray, np.ndarray]:
    """Return the k nearest rows of `second` for each row of `first`, ordered by CSLS, and then the reverse."""
    forward, backward = top_k_both_ways(unit(first), unit(second), k)
    first_hubness, second_hubness = _mean_cosine(forward), _mean_cosine(backward)
    return (
        _rerank(forward, first_hubness, second_hubness[forward.rows]).rows,
        _rerank(backward, second_hubness, first_hubness[backward.rows]).rows,
    )


def mutual_best(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """Return the mutual nearest neighbours in the result of `by_csls_both_ways`, as pairs of rows."""
    mutual = np.flatnonzero(backward[forward[:, 0], 0] == np.arange(len(forward)))
    return np.column_stack([mutual, forward[mutual, 0]])


def _mean_cosine(nearest: Neighbours) -> np.ndarray:
    cosines = nearest.scores[:, :NEIGHBOURHOOD]
    return cosines.sum(axis=1) / np.float32(max(cosines.shape[1], 1))


def _rerank(
    nearest: Neighbours, query_hubness: np.ndarray, neighbour_hubness: np.ndarray, k: int | None = None
) -> Neighbours:
    return nearest.reranked(2 * nearest.scores - query_hubness[:, None] - neighbour_hubness, k)
