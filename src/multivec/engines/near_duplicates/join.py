"""Matches each row with its most similar earlier row.

No pair is joined by mistake, because the similarity of every candidate is computed exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.compiler import kernel
from multivec.base.text.lines import slices
from multivec.engines.near_duplicates.candidates import PrefixIndex, add_row, find_candidates
from multivec.engines.near_duplicates.constants import MIN_THRESHOLD
from multivec.engines.near_duplicates.similarity import SUMS_PER_COLUMN, row_similarity
from multivec.engines.near_duplicates.weights import WeightedRows

# A pair exactly at the threshold must pass, whatever the rounding.
_TOLERANCE = 1e-5
# The kernel returns after this many rows, so that progress is shown and Ctrl-C works.
_ROWS_PER_CALL = 20_000


class Matches(NamedTuple):
    """The row that each row duplicates."""

    originals: np.ndarray  # that row, or -1 if there is none
    similarities: np.ndarray  # the similarity to it, or 0

    def groups(self) -> list[list[int]]:
        """List each original row with its duplicates after it, in the order of the originals."""
        duplicates = np.flatnonzero(self.originals >= 0)
        groups: dict[int, list[int]] = {}
        for row, original in zip(duplicates.tolist(), self.originals[duplicates].tolist(), strict=True):
            groups.setdefault(original, [original]).append(row)
        return sorted(groups.values())


def check_similarity_threshold(threshold: object) -> None:
    if not (isinstance(threshold, float | int | np.floating) and MIN_THRESHOLD <= threshold <= 1):
        raise InputError(
            f"threshold must be from {MIN_THRESHOLD} to 1, not {threshold!r}; it is the least similarity of duplicates"
        )


def find_matches(rows: WeightedRows, distinct_of_row: np.ndarray, threshold: float, other_count: int = 0) -> Matches:
    """Match each row with the most similar earlier original, if their similarity reaches `threshold`.

    An original is a row without a match. Being similar to a duplicate is not enough, because a chain of small steps can
    link rows that have nothing in common. If `other_count` is given, the first so many rows are another table. They are
    then the originals, all of them and no others.
    """
    first_rows = np.unique(distinct_of_row, return_index=True)[1]
    originals, similarities = _join(rows, float(threshold), int(first_rows.searchsorted(other_count)))
    originals = np.where(originals >= 0, first_rows[originals], -1)[distinct_of_row]
    similarities = similarities[distinct_of_row]

    # An exact copy has the match of its first occurrence. If that has none, the copy matches it.
    row_numbers, first_copies = np.arange(len(distinct_of_row)), first_rows[distinct_of_row]
    is_copy = (first_copies < other_count) & (row_numbers >= other_count) if other_count else first_copies < row_numbers
    is_copy &= (originals < 0) & (rows.features.lengths[distinct_of_row] > 0)  # An empty row duplicates nothing.
    originals[is_copy], similarities[is_copy] = first_copies[is_copy], 1
    return Matches(originals, similarities)


def _join(rows: WeightedRows, threshold: float, other_count: int) -> Matches:
    row_count, column_count = rows.rarities.shape
    # With more columns, a similar pair may share less of its features: some cells are empty, and more is forgiven.
    index = PrefixIndex.empty(rows, threshold ** (1 + min(math.sqrt(column_count - 1), 3)) * (1 - _TOLERANCE))
    sums = np.empty((column_count, SUMS_PER_COLUMN))
    matches = Matches(np.full(row_count, -1), np.zeros(row_count))
    with progress.task("Comparing", row_count, "rows") as task:
        for run in slices(row_count, _ROWS_PER_CALL):
            _match(rows, index, sums, threshold, other_count, run.start, run.stop, matches)
            task.advance(run.stop - run.start)
    return matches


@kernel
def _match(
    rows: WeightedRows,
    index: PrefixIndex,
    sums: np.ndarray,
    threshold: float,
    other_count: int,
    begin: int,
    end: int,
    matches: Matches,
) -> None:
    """Match the rows from `begin` to `end` with those in the index, and add the originals to it."""
    for row in range(begin, end):
        if row >= other_count:
            best = threshold - _TOLERANCE
            for number in range(find_candidates(rows, index, row)):
                similarity = row_similarity(rows, row, index.candidates[number], sums)
                if similarity > best:
                    best = matches.similarities[row] = similarity
                    matches.originals[row] = index.candidates[number]
        if row < other_count or (other_count == 0 and matches.originals[row] < 0):
            add_row(rows, index, row)
