"""Compares two rows, column by column.

The similarity of two cells is the weighted Jaccard similarity of their features:

    s = shared / (shared + only_in_first + only_in_second + NUMBER_CONFLICT * conflict)

`conflict` is the weight of the numbers that only one cell has, in the cell where that is smaller. So a number that was
changed counts more than one that was added. A typo changes the start or the end of a word, but seldom both. So if two
short cells of a table conflict in both, as John Smith and Mary Smith do, a word was replaced and `s` is lowered.

The similarity of two rows is a weighted geometric mean of their cells', so that one column can keep them apart:

    similarity = exp(sum(w * log(s)) / divisor),  where  w = rarity * s + (1 - s)

As in the model of Fellegi and Sunter (1969), a difference always counts, but agreement on a common value counts little.
The divisor is `W = sum(w)` up to `W = 2`, so with one column the similarity is `s`. Beyond that it is `W**2 / 2`, which
forgives more if many columns agree, but never above `MAX_DIVISOR`.
"""

import math

import numpy as np

from multivec.base.system.compiler import inlined, routine
from multivec.engines.near_duplicates.constants import (
    EMPTY_CELL_SIMILARITY,
    EMPTY_CELL_WEIGHT,
    FORGIVING_WEIGHT,
    MAX_DIVISOR,
    MIN_CELL_SIMILARITY,
    NUMBER_CONFLICT,
    REPLACED_NAME_FACTOR,
    REPLACED_WORD_FACTOR,
)
from multivec.engines.near_duplicates.features import KIND_COUNT, NUMERIC, WORD_END, WORD_START
from multivec.engines.near_duplicates.weights import WeightedRows

# The weights that are summed for each column. The first two are offsets, to which a feature's kind is added.
_ONLY_IN_FIRST, _ONLY_IN_SECOND = 0, KIND_COUNT
_SHARED, _DIFFERENT = 2 * KIND_COUNT, 2 * KIND_COUNT + 1
SUMS_PER_COLUMN = _DIFFERENT + 1


@routine
def row_similarity(rows: WeightedRows, first: int, second: int, sums: np.ndarray) -> float:
    """Compute the similarity of two rows that are not empty. `sums` is scratch space, with a row for each column."""
    _sum_weights(rows, first, second, sums)
    weighted_logs = total_weight = 0.0
    for column in range(len(sums)):
        rarity = max(rows.rarities[first, column], rows.rarities[second, column])
        if min(rows.rarities[first, column], rows.rarities[second, column]) == 0:
            similarity = EMPTY_CELL_SIMILARITY
            weight = EMPTY_CELL_WEIGHT * rarity
        else:
            shared = sums[column, _SHARED]
            similarity = shared / (
                shared + sums[column, _DIFFERENT] + NUMBER_CONFLICT * _conflict(sums, column, NUMERIC)
            )
            if len(sums) > 1 and min(_conflict(sums, column, WORD_START), _conflict(sums, column, WORD_END)) > 0:
                similarity *= REPLACED_NAME_FACTOR if rows.holds_names[column] else REPLACED_WORD_FACTOR
            weight = rarity * similarity + (1 - similarity)
        weighted_logs += weight * math.log(max(similarity, MIN_CELL_SIMILARITY))
        total_weight += weight
    divisor = min(total_weight * max(total_weight / FORGIVING_WEIGHT, 1.0), MAX_DIVISOR)
    return math.exp(weighted_logs / divisor)


@inlined
def _conflict(sums: np.ndarray, column: int, kind: int) -> float:
    return min(sums[column, _ONLY_IN_FIRST + kind], sums[column, _ONLY_IN_SECOND + kind])


@routine
def _sum_weights(rows: WeightedRows, first: int, second: int, sums: np.ndarray) -> None:
    """Fill `sums` by merging the two rows' sorted features."""
    for column in range(len(sums)):
        for kind in range(SUMS_PER_COLUMN):
            sums[column, kind] = 0
    features, starts = rows.features
    past_last_feature = len(rows.kinds)
    in_first, in_second = starts[first], starts[second]
    while in_first < starts[first + 1] or in_second < starts[second + 1]:
        first_feature = features[in_first] if in_first < starts[first + 1] else past_last_feature
        second_feature = features[in_second] if in_second < starts[second + 1] else past_last_feature
        feature = min(first_feature, second_feature)
        column = rows.column_of_feature[feature]
        if first_feature == second_feature:
            sums[column, _SHARED] += min(rows.weights[in_first], rows.weights[in_second])
            sums[column, _DIFFERENT] += abs(rows.weights[in_first] - rows.weights[in_second])  # a discounted passage
        else:
            is_in_first = feature == first_feature
            weight = rows.weights[in_first if is_in_first else in_second]
            sums[column, _DIFFERENT] += weight
            sums[column, (_ONLY_IN_FIRST if is_in_first else _ONLY_IN_SECOND) + rows.kinds[feature]] += weight
        in_first += first_feature == feature
        in_second += second_feature == feature
