"""Finds the rows that are worth comparing, by prefix filtering (Chaudhuri et al., 2006; Bayardo et al., 2007).

A row's *prefix* is its rarest features, up to just over `1 - t` of its weight. Two rows whose Jaccard similarity is at
least `t` must share a feature of their prefixes. So only prefixes go into the inverted index, where rare features have
short lists. The common words of a template are in no prefix, and cost nothing.

Three upper bounds on the shared weight then discard most rows that the index gives. They come from the position of the
first shared feature (Xiao et al., 2008), from the overlap of the prefixes, and from a small Bloom filter of each row's
features. `MAX_POSTINGS` and `MAX_CANDIDATES` limit the work that remains, so a pair can be missed.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import inlined, light_kernel, real, routine
from multivec.engines.near_duplicates.constants import MAX_CANDIDATES, MAX_POSTINGS
from multivec.engines.near_duplicates.weights import WeightedRows

# The size of a row's Bloom filter, which has one bit set for each feature.
_FILTER_BYTES = 32
# What is known of each row. It is one record, so that looking at a row reads one line of the cache.
_SUMMARY = np.dtype(
    [
        ("total", np.float32),  # the row's whole weight
        ("rest", np.float32),  # its weight after the prefix
        ("prefix_length", np.int32),
        ("last_feature", np.int32),  # the commonest feature of its prefix
    ]
)
# An entry of a feature's list.
_POSTING = np.dtype(
    [
        ("row", np.uint32),
        ("weight", np.float32),  # the feature's weight in that row
        ("remaining", np.float32),  # the row's weight from this feature on
        ("total", np.float32),
    ]
)
_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


class PrefixIndex(NamedTuple):
    """An inverted index of the rows' prefixes, with scratch space for searching it. Kernels take this tuple."""

    min_jaccard: float
    # A weight for each entry of the rows' features. With several columns, those of a cell add up to its rarity.
    weights: np.ndarray
    summaries: np.ndarray
    filters: np.ndarray

    # A feature's list of postings runs from its start to its end, and grows as rows are added.
    starts: np.ndarray
    ends: np.ndarray
    postings: np.ndarray

    overlaps: np.ndarray  # the weight that each row's prefix shares with the query's; between queries all 0
    touched: np.ndarray  # the rows whose overlap is not 0
    candidates: np.ndarray  # the most promising of those, the best first
    promises: np.ndarray  # what the candidates are sorted by

    @classmethod
    def empty(cls, rows: WeightedRows, min_jaccard: float) -> "PrefixIndex":
        """Cut the rows' prefixes, and make room for all of them."""
        row_count, column_count = rows.rarities.shape
        weights, summaries = np.empty_like(rows.weights), np.zeros(row_count, _SUMMARY)
        filters, list_sizes = np.zeros((row_count, _FILTER_BYTES), np.uint8), np.zeros(len(rows.kinds), np.int64)
        _cut_prefixes(rows, min_jaccard, np.empty(column_count), weights, summaries, filters, list_sizes)
        starts, size = np.cumsum(list_sizes) - list_sizes, list_sizes.sum()
        return cls(
            min_jaccard,
            weights,
            summaries,
            filters,
            starts,
            ends=starts.copy(),
            postings=np.empty(size, _POSTING),
            overlaps=np.zeros(row_count, np.float32),
            touched=np.empty(MAX_POSTINGS + 1, np.uint32),
            candidates=np.empty(MAX_CANDIDATES, np.int64),
            promises=np.empty(MAX_CANDIDATES),
        )


@light_kernel
def _cut_prefixes(
    rows: WeightedRows,
    min_jaccard: float,
    scales: np.ndarray,
    weights: np.ndarray,
    summaries: np.ndarray,
    filters: np.ndarray,
    list_sizes: np.ndarray,
) -> None:
    features, starts = rows.features
    for row in range(len(summaries)):
        for column in range(len(scales)):
            scales[column] = 0
        for at in range(starts[row], starts[row + 1]):
            scales[rows.column_of_feature[features[at]]] += rows.weights[at]
        total = 0.0
        for column in range(len(scales)):
            cell_weight = rows.rarities[row, column] if len(scales) > 1 else scales[column]
            scales[column] = cell_weight / scales[column]
            total += cell_weight

        summary, rest = summaries[row], total
        for at in range(starts[row], starts[row + 1]):
            feature = features[at]
            weights[at] = rows.weights[at] * scales[rows.column_of_feature[feature]]
            filters[row, (feature >> 3) % _FILTER_BYTES] |= 1 << (feature & 7)
            if rest >= min_jaccard * total:
                rest -= weights[at]
                summary.prefix_length += 1
                summary.last_feature = feature
                list_sizes[feature] += 1
        summary.total, summary.rest = total, rest


@routine
def add_row(rows: WeightedRows, index: PrefixIndex, row: int) -> None:
    start = rows.features.starts[row]
    total = remaining = index.summaries[row].total
    for at in range(start, start + index.summaries[row].prefix_length):
        feature = rows.features.tokens[at]
        posting = index.postings[index.ends[feature]]
        posting.row, posting.weight, posting.remaining, posting.total = row, index.weights[at], remaining, total
        index.ends[feature] += 1
        remaining -= index.weights[at]


@routine
def find_candidates(rows: WeightedRows, index: PrefixIndex, row: int) -> int:
    """Put the rows of the index that may be most similar to this one in `index.candidates`, and return their number."""
    # A Jaccard similarity of t needs the rows to share t / (1 + t) of their summed weights.
    needed_share = real(index.min_jaccard / (1 + index.min_jaccard))
    total, start = index.summaries[row].total, rows.features.starts[row]
    touched_count, postings_left = 0, len(index.touched) - 1
    unread_weight, last_read = total, -1
    for at in range(start, start + index.summaries[row].prefix_length):
        feature, weight = rows.features.tokens[at], index.weights[at]
        length = index.ends[feature] - index.starts[feature]
        for entry in range(index.starts[feature], index.starts[feature] + min(length, postings_left)):
            posting = index.postings[_u(entry)]
            # If this is the first feature that the rows share, they can share only what remains of both.
            can_start = min(unread_weight, posting.remaining) >= needed_share * (total + posting.total)
            is_touched = index.overlaps[posting.row] > 0
            if can_start | is_touched:
                index.touched[_u(touched_count)] = posting.row
                touched_count += not is_touched
                index.overlaps[posting.row] += min(weight, posting.weight)
        postings_left -= length
        if postings_left < 0:
            break
        unread_weight, last_read = unread_weight - weight, feature

    count = 0
    for number in range(touched_count):
        other = index.touched[_u(number)]
        summary = index.summaries[other]
        overlap, index.overlaps[other] = index.overlaps[other], 0
        # The rows can share more only after the prefix that ends first.
        other_rest = summary.rest
        rest = unread_weight if last_read < summary.last_feature else other_rest
        most_shared = min(overlap + rest, total, summary.total)
        needed = needed_share * (total + summary.total)
        if count == len(index.candidates):  # A further candidate must beat the last one.
            needed = max(needed, index.promises[count - 1] * (total + summary.total) - overlap)
        if most_shared >= needed:
            most_shared = min(most_shared, _weight_in_filter(rows, index, row, other, needed))
            if most_shared >= needed:
                count = _keep_best(index, count, other, (overlap + most_shared) / (total + summary.total))
    return count


@inlined
def _weight_in_filter(rows: WeightedRows, index: PrefixIndex, row: int, other: int, needed: float) -> float:
    """Sum the weights of the row's features that the other row may have, but stop once that is less than needed."""
    weight = index.summaries[row].total
    for at in range(rows.features.starts[row], rows.features.starts[row + 1]):
        feature = rows.features.tokens[_u(at)]
        is_absent = ~index.filters[other, _u(feature >> 3) % _u(_FILTER_BYTES)] >> (feature & 7) & 1
        weight -= real(is_absent) * index.weights[_u(at)]
        if weight < needed:
            break
    return weight


@inlined
def _keep_best(index: PrefixIndex, count: int, row: int, promise: float) -> int:
    """Insert a row among the candidates, and return their new number. If they are full, the last one drops out."""
    at = min(count, len(index.candidates) - 1)
    while at > 0 and index.promises[at - 1] < promise:
        index.candidates[at], index.promises[at] = index.candidates[at - 1], index.promises[at - 1]
        at -= 1
    index.candidates[at], index.promises[at] = row, promise
    return min(count + 1, len(index.candidates))
