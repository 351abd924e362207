"""Cross-domain similarity local scaling (Conneau et al., 2018), which marks down what is close to everything.

It is twice the cosine, less each side's hubness: its mean cosine to its nearest neighbours in the other language.
"""

from weakref import WeakKeyDictionary

import numpy as np

from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Rows, Storage, unit
from multivec.data.vectors.top_k import Neighbours, by_cosine, top_k_both_ways

NEIGHBOURHOOD = 10
SHORTLIST = 64  # only so many of the nearest by cosine are ranked
_HUB_WORDS = 200_000  # the most frequent, against which a word's hubness is measured

# Kept beside the languages, so that it is never saved or pickled. Threads that race store the same numbers.
_measured: WeakKeyDictionary[Language, WeakKeyDictionary[Language, np.ndarray]] = WeakKeyDictionary()


def _hubness(nearest: Neighbours) -> np.ndarray:
    cosines = nearest.scores[:, :NEIGHBOURHOOD]
    return cosines.sum(axis=1) / np.float32(max(cosines.shape[1], 1))


def _reranked(nearest: Neighbours, own: np.ndarray, others: np.ndarray, k: int | None = None) -> Neighbours:
    """`own` is the hubness of each query, and `others` that of each of its neighbours."""
    return nearest.reranked(2 * nearest.scores - own[:, None] - others, k)


def hubness(points: np.ndarray, others: Storage, among: Rows = slice(None)) -> np.ndarray:
    return _hubness(by_cosine(points, others, NEIGHBOURHOOD, among))


def word_hubness(language: Language, rows: np.ndarray, other: Language) -> np.ndarray:
    """Of some words of a language, against the other's frequent words."""
    by_language = _measured.setdefault(other, WeakKeyDictionary())
    if language not in by_language:
        by_language[language] = np.full(len(language.vectors), np.nan, np.float32)
    known = by_language[language]
    if len(missing := np.flatnonzero(np.bincount(rows[np.isnan(known[rows])]))):  # np.unique is slow to import
        among = other.vocabulary.frequent(_HUB_WORDS) if len(other.vectors) > _HUB_WORDS else slice(None)
        known[missing] = hubness(language.vectors[missing], other.vectors, among)
    return known[rows]


def by_csls(queries: np.ndarray, source: Language, target: Language, k: int, among: Rows = slice(None)) -> Neighbours:
    """Like `by_cosine`, for queries from `source`."""
    nearest = by_cosine(queries, target.vectors, max(SHORTLIST, 2 * k), among)
    is_filtered = not isinstance(among, slice) or among != slice(None)  # a filter must not change the scores
    own = hubness(queries, target.vectors) if is_filtered else _hubness(nearest)
    return _reranked(nearest, own, word_hubness(target, nearest.rows, source), k)


def by_csls_both_ways(first: np.ndarray, second: np.ndarray, k: int = SHORTLIST) -> tuple[np.ndarray, np.ndarray]:
    """For each of `first`, its k nearest rows of `second` in the order of CSLS; and the reverse."""
    there, back = top_k_both_ways(unit(first), unit(second), k)
    ahead, behind = _hubness(there), _hubness(back)
    return _reranked(there, ahead, behind[there.rows]).rows, _reranked(back, behind, ahead[back.rows]).rows


def mutual_best(there: np.ndarray, back: np.ndarray) -> np.ndarray:
    """The pairs of rows that `by_csls_both_ways` ranks first for each other."""
    mutual = np.flatnonzero(back[there[:, 0], 0] == np.arange(len(there)))
    return np.column_stack([mutual, there[mutual, 0]])
