"""The compiled loops that score texts and keep the best ones. `ranking.py` gives the formulas.

Rows count through all the segments of an index, so a segment's own row r is `first_row + r`. A mask that is empty
stands for one that is true everywhere. `variants` has a row of id and weight for each variant of a query's term.

The best texts are a min-heap of *keys*, which starts as zeros. A key is an int64 with the bits of a positive float32
score in its high half and the complement of a row in its low half. Keys therefore sort as their scores do, and of two
equal scores the earlier row wins. `tests/search/test_ranking.py` checks the result against NumPy.
"""

from typing import Any

import numpy as np

from multivec.base.system.compiler import inlined, kernel, light_kernel, real
from multivec.jobs.search.constants import WEIGHT_STEPS

LAST_ROW = 2**32 - 1
# Impacts and BM25 scores are uint16, in which this would stand for 1. That halves the memory that a query goes through.
ONE = 2**16
# A query's unit vector is multiplied by this and rounded to int16, so that its products with int8 codes are integers.
_QUERY_VECTOR_SCALE = 2**14
# Scores are compared with the heap's lowest this many at a time, in vector instructions.
_RUN = 128
_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


@light_kernel
def count_postings(
    variants: np.ndarray, rows: np.ndarray, starts: np.ndarray, is_kept: np.ndarray, counts: np.ndarray
) -> None:
    """Add the number of each variant's postings in the kept texts to the entry of `counts` for its weight."""
    for number in range(len(variants)):
        term, weight = variants[number, 0], variants[number, 1]
        counts[weight] += starts[term + 1] - starts[term]
        if len(is_kept):
            for at in range(starts[term], starts[term + 1]):
                counts[weight] -= not is_kept[_u(rows[_u(at)])]


@light_kernel
def choose_variants(counts: np.ndarray, strong_weight: int, budget: int) -> tuple[int, int, float]:
    """Choose all strong variants, and weak ones from the highest weight down while their postings fit the budget.

    Returns:
        The lowest chosen weight, the number of the chosen postings, and the same with each counting its squared weight.
    """
    posting_count, weighted_count, lowest = 0, 0.0, WEIGHT_STEPS
    for weight in range(WEIGHT_STEPS, 0, -1):
        if weight < strong_weight:
            budget -= counts[weight]
            if budget < 0:
                break
        lowest = weight
        posting_count += counts[weight]
        weighted_count += counts[weight] * (weight / WEIGHT_STEPS) ** 2
    return lowest, posting_count, weighted_count


@light_kernel
def list_impacts(
    variants: np.ndarray,
    lowest_weight: int,
    rows: np.ndarray,
    starts: np.ndarray,
    term_frequencies: np.ndarray,
    text_lengths: np.ndarray,
    is_kept: np.ndarray,
    first_row: int,
    norm_base: float,
    norm_slope: float,
    scratch: np.ndarray,
    found_rows: np.ndarray,
    impacts: np.ndarray,
    count: int,
) -> int:
    """Append each kept text that has a chosen variant, with its impact `tf / (tf + norm_base + norm_slope * length)`.

    `count` is the length of the two lists so far, and the new length is returned. They need room for every posting.
    `scratch` holds zeros before and after.
    """
    first = count
    for number in range(len(variants)):
        term, weight = variants[number, 0], variants[number, 1]
        for at in range(starts[term], starts[term + 1] if weight >= lowest_weight else 0):
            row = _u(rows[_u(at)])
            if not len(is_kept) or is_kept[row]:
                found_rows[_u(count)] = row
                scratch[row] = min(scratch[row] + weight * term_frequencies[_u(at)], ONE - 1)
                count += 1
    for at in range(first, count):
        row = _u(found_rows[_u(at)])
        tf = real(scratch[row]) / real(WEIGHT_STEPS)
        scratch[row] = 0  # A text that has several variants gets its impact once, and zeros after that.
        norm = real(norm_base) + real(norm_slope) * real(text_lengths[row])
        impacts[_u(at)] = np.int32(real(ONE - 1) * tf / (tf + norm))
    # The zeros are dropped in a loop of their own. Above, that would make each read of memory wait for the last.
    end, count = count, first
    for at in range(first, end):
        impact = impacts[_u(at)]
        found_rows[_u(count)], impacts[_u(count)] = first_row + found_rows[_u(at)], impact
        count += impact > 0
    return count


@kernel
def add_impacts(rows: np.ndarray, impacts: np.ndarray, share: float, scores: np.ndarray) -> None:
    """Add a share of each impact to its row's score. It is rounded down, so shares that sum to 1 cannot overflow."""
    factor = _u(share * ONE)
    for at in range(len(rows)):
        scores[np.uint32(rows[at])] += factor * impacts[at] // _u(ONE)


@kernel
def keep_best(scores: np.ndarray, is_allowed: np.ndarray, heap: np.ndarray) -> float:
    """Fill the heap with the keys of the allowed texts that have the best BM25 above 0. Return the best BM25."""
    lowest = best = np.uint16(0)
    for run in range(0, len(scores), _RUN):
        end = min(run + _RUN, len(scores))
        if _highest(scores, run, end) > lowest:
            for row in range(run, end):
                if scores[_u(row)] > lowest and (not len(is_allowed) or is_allowed[_u(row)]):
                    _replace_lowest(heap, _key_of(scores[_u(row)] / ONE, row))
                    lowest, best = np.uint16(_score_of(heap[0]) * ONE), max(best, scores[_u(row)])
    return best / ONE


@inlined
def _highest(scores: np.ndarray, start: int, end: int) -> Any:
    highest = np.uint16(0)
    for row in range(start, end):
        highest = max(highest, scores[_u(row)])
    return highest


@kernel
def round_query_vector(vector: np.ndarray, rounded: np.ndarray) -> bool:
    """Give a vector the length and the type that the two kernels below take. Return False if it is zero."""
    squares = 0.0
    for d in range(len(vector)):
        squares += vector[d] * vector[d]
    scale = _QUERY_VECTOR_SCALE / np.sqrt(squares) if squares > 0 else 0.0
    for d in range(len(vector)):
        rounded[d] = np.rint(scale * vector[d])
    return squares > 0


@kernel
def add_cosines(
    codes: np.ndarray, steps: np.ndarray, first_row: int, vector: np.ndarray, weight: float, keys: np.ndarray
) -> None:
    """Add the weighted cosine to the score of each key that is in this segment. The keys are then no heap."""
    for number in range(len(keys)):
        row = LAST_ROW - (keys[number] & LAST_ROW)
        if keys[number] and first_row <= row < first_row + len(steps):
            score = _score_of(keys[number]) + _weighted_cosine(codes, steps, row - first_row, vector, weight)
            keys[number] = _key_of(score, row) if score > 0 else 0


@kernel
def keep_best_with_cosines(
    codes: np.ndarray,
    steps: np.ndarray,
    first_row: int,
    vector: np.ndarray,
    weight: float,
    scores: np.ndarray,
    is_allowed: np.ndarray,
    heap: np.ndarray,
) -> None:
    """Offer every allowed text of this segment to the heap, with its BM25 plus its weighted cosine."""
    for row in range(first_row, first_row + len(steps)):
        if not len(is_allowed) or is_allowed[_u(row)]:
            score = real(scores[_u(row)] / ONE) + _weighted_cosine(codes, steps, row - first_row, vector, weight)
            if score > _score_of(heap[0]):
                _replace_lowest(heap, _key_of(score, row))


@inlined
def _weighted_cosine(codes: np.ndarray, steps: np.ndarray, row: int, vector: np.ndarray, weight: float) -> Any:
    product = np.int32(0)
    for d in range(len(vector)):
        product = np.int32(product + np.int32(codes[_u(row), _u(d)]) * np.int32(vector[_u(d)]))
    return real(product) * steps[_u(row)] * real(weight / _QUERY_VECTOR_SCALE)


@inlined
def _replace_lowest(heap: np.ndarray, key: int) -> None:
    parent, child = 0, 1
    while child < len(heap):
        child += child + 1 < len(heap) and heap[_u(child + 1)] < heap[_u(child)]
        if heap[_u(child)] >= key:
            break
        heap[_u(parent)] = heap[_u(child)]
        parent, child = child, 2 * child + 1
    heap[_u(parent)] = key


@inlined
def _key_of(score: float, row: int) -> Any:
    return np.int64(np.float32(score).view(np.int32)) << 32 | LAST_ROW - row


@inlined
def _score_of(key: int) -> Any:
    return np.int32(key >> 32).view(np.float32)
