"""Decide where to search for links: in a band around a chain of anchors, however far that is from the diagonal.

A point (i, j) says that sentence i of the first document and sentence j of the second share a rare word and its
translation. Each point has a weight. The anchors are the chain of points, rising in both i and j, whose weights have
the highest sum.
"""

import numpy as np
from scipy import sparse

from multivec.jobs.pair import constants, kernels
from multivec.jobs.pair.band import Band
from multivec.jobs.pair.tokenized import TokenizedDocument


def anchored_band(
    first: TokenizedDocument, second: TokenizedDocument, translations: sparse.csr_array, margin: int
) -> Band:
    """Build the band. It reaches `margin / 2` sentences beyond the nearby anchors in each of the two documents.

    `translations[a, b]` is the probability that word b of the second side translates word a of the first.
    """
    n, m = first.sentence_count, second.sentence_count
    if min(n, m) <= constants.FULL_SEARCH_SENTENCES:
        return Band.between(np.zeros(n + 1), np.full(n + 1, m + 1))
    points = shared_rare_words(first, second, translations)
    chain, weight = heaviest_chain(points.row, points.col, points.data)
    _, weight_by_chance = heaviest_chain(points.row, m - points.col, points.data)  # with one document read backwards
    if weight <= constants.MIN_CHAIN_ADVANTAGE * weight_by_chance:
        chain = chain[:0]  # the chain may be chance, so it gives no anchors
    # The grid's corners are always anchors.
    anchor_rows = np.concatenate([[-1], points.row[chain], [n]])
    anchor_columns = np.concatenate([[-1], points.col[chain], [m]])
    rows = np.arange(n + 1)

    def limits(sign: int) -> tuple[np.ndarray, np.ndarray]:
        """Give two limits for each row's columns: lower ones if `sign` is -1, and upper ones if it is 1.

        The first comes from an anchor a few places away, in case the nearest ones are wrong. The second keeps the band
        near the straight line between anchors that are far apart.
        """
        anchored_reach, straight_reach = sign * margin // 2, sign * constants.MAX_BAND_MARGIN // 2
        trusted_anchors = anchor_rows.searchsorted(rows + anchored_reach) + sign * constants.WRONG_ANCHORS_IN_A_ROW
        from_anchors = anchor_columns.take(trusted_anchors, mode="clip") + anchored_reach
        from_straight_line = np.interp(rows + straight_reach, anchor_rows, anchor_columns) + straight_reach
        return from_anchors, from_straight_line

    lows = np.maximum(*limits(-1)).clip(0, m)
    highs = np.minimum(*limits(1)).clip(0, m) + 1
    lows[0], highs[-1] = 0, m + 1
    return Band.between(lows, highs)


def shared_rare_words(
    first: TokenizedDocument, second: TokenizedDocument, translations: sparse.csr_array
) -> sparse.coo_array:
    """Find the points, as a matrix of the first document's sentences by the second's.

    A point weighs the square of the sum of `p(b | a) * idf` over its word pairs (a, b). The square favours sentences
    with several such pairs, which seldom meet by chance. Word pairs are taken from the rarest on, until there are
    enough points.
    """
    first_words, first_occurrences = first.occurrences
    second_words, second_occurrences = second.occurrences
    word_pairs = translations[first_words][:, second_words].tocoo()
    first_frequency = first_occurrences.sum(axis=0)[word_pairs.row]
    second_frequency = second_occurrences.sum(axis=0)[word_pairs.col]
    idf = np.log(min(first.sentence_count, second.sentence_count) / np.maximum(first_frequency, second_frequency))

    rarest_first = np.argsort(-idf, kind="stable")
    points_so_far = np.cumsum((first_frequency * second_frequency)[rarest_first])
    max_points = constants.MAX_POINTS_PER_SENTENCE * (first.sentence_count + second.sentence_count)
    kept = rarest_first[(points_so_far <= max_points) & (idf[rarest_first] > 0)]
    weights = sparse.csr_array(
        ((word_pairs.data * idf)[kept], (word_pairs.row[kept], word_pairs.col[kept])), shape=word_pairs.shape
    )
    return (first_occurrences @ weights @ second_occurrences.T).tocoo().power(2)


def heaviest_chain(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the indices of the points in the heaviest strictly rising chain, and its weight."""
    if not len(rows):
        return np.empty(0, int), 0
    order = np.argsort((rows.astype(np.int64) << 32) - columns)  # by row, and within a row from right to left
    totals, predecessors = weights[order].astype(np.float64), np.empty(len(order), np.int64)
    kernels.heaviest_chains(columns[order].astype(np.int64), totals, np.full(columns.max() + 2, -1), predecessors)
    backwards = [int(totals.argmax())]
    while predecessors[backwards[-1]] >= 0:
        backwards.append(predecessors[backwards[-1]])
    return order[backwards[::-1]], float(totals.max())
