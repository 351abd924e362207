"""Where to look for links: near the chain of sentences that share rare words, wherever it leads."""

import numpy as np
from scipy import sparse

from multivec.jobs.pair import kernels
from multivec.jobs.pair.band import Band
from multivec.jobs.pair.tokenized import Part

_SMALL = 100  # sentences; all cuts of so short a document are considered
_POINTS = 15  # for each sentence, at most
_SLACK = 3  # anchors in a row that may be wrong
_BEYOND_CHANCE = 1.5  # times the weight of the chain through one side read backwards
_WIDEST = 100  # sentences from the straight line between two anchors


def band_for(first: Part, second: Part, partners: sparse.csr_array, margin: int) -> Band:
    """`partners` has the chance that a word of the second side translates one of the first."""
    n, m = first.count, second.count
    if min(n, m) <= _SMALL:
        return Band.of(np.zeros(n + 1), np.full(n + 1, m + 1))
    points = shared_words(first, second, partners)
    chain, weight = _chain(points.row, points.col, points.data)
    if weight <= _BEYOND_CHANCE * _chain(points.row, m - points.col, points.data)[1]:
        chain = chain[:0]
    i, j = np.hstack([[[-1], [-1]], [points.row[chain], points.col[chain]], [[n], [m]]])
    rows = np.arange(n + 1)

    def edge(way: int) -> np.ndarray:
        """The band's lower edge for -1, and its upper one for 1."""
        ahead = rows + way * margin // 2
        anchored = j[(i.searchsorted(ahead) + way * _SLACK).clip(0, len(i) - 1)] + way * margin // 2
        straight = np.interp(rows + way * _WIDEST // 2, i, j) + way * _WIDEST // 2
        return (way * np.minimum(way * anchored, way * straight)).clip(0, m)

    lows, highs = edge(-1), edge(1) + 1
    lows[0], highs[-1] = 0, m + 1
    return Band.of(lows, highs)


def shared_words(first: Part, second: Part, partners: sparse.csr_array) -> sparse.coo_array:
    """A weight for each two sentences that have a word and its translation. The rarest words come first."""
    (words, one), (other_words, other) = first.occurrences, second.occurrences
    pairs = partners[words][:, other_words].tocoo()
    counts, other_counts = one.sum(axis=0)[pairs.row], other.sum(axis=0)[pairs.col]
    rarity = np.log(min(first.count, second.count) / np.maximum(counts, other_counts))
    order = np.argsort(-rarity, kind="stable")
    is_affordable = np.cumsum((counts * other_counts)[order]) <= _POINTS * (first.count + second.count)
    kept = order[is_affordable & (rarity[order] > 0)]
    weights = sparse.csr_array(((pairs.data * rarity)[kept], (pairs.row[kept], pairs.col[kept])), shape=pairs.shape)
    return (one @ weights @ other.T).tocoo().power(2)  # several words seldom meet by chance


def _chain(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    if not len(rows):
        return np.empty(0, int), 0
    order = np.argsort((rows.astype(np.int64) << 32) - columns)
    totals, before = weights[order].astype(np.float64), np.empty(len(order), np.int64)
    kernels.heaviest_chain(columns[order].astype(np.int64), totals, np.full(columns.max() + 2, -1), before)
    chain = [int(totals.argmax())]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return order[chain[::-1]], float(totals.max())
