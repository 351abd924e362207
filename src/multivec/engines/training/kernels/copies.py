"""A worker can train private copies of rows of the weight matrix. A row is copied when the worker first uses it.

A seeded run copies every row that it touches, so that workers never see each other's changes between two merges.
Other runs copy only the rows of frequent words, which would otherwise bounce between the cores' caches, and share
the rest without locks. `adasum.py` merges the copies back, and `tests/training/test_rows.py` checks both with NumPy.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import copy, prefetch, prefetch_to_write
from multivec.base.system.compiler import inlined
from multivec.base.system.references import by_reference

# These two values of `RowCopies.slots` mark a row that has no copy.
SHARED = -1  # The row is trained in place.
UNCOPIED = 0  # The row will be copied when it is first used.

# These are the indices of `RowCopies.last`.
USED = 0  # the last slot that has been assigned to a row
FILLED = 1  # the last slot that the row's values have been copied into

# A loop over rows prefetches this many rows ahead.
ROWS_AHEAD = 6


@by_reference
class RowCopies(NamedTuple):
    """The index of one worker's copies. `PrivateRows` owns the memory behind it."""

    # An int32 for each row of the model: SHARED, UNCOPIED, or the slot of its copy, counted from 1. The last entry also
    # stands for all later rows, so that locating a shared n-gram or paragraph vector does not miss the cache.
    slots: np.ndarray
    rows: np.ndarray  # int32 for each slot: the row that it holds
    last: np.ndarray  # two int64, at USED and FILLED
    shared: int  # the address of the model's row 0
    private: int  # the address of slot 0, in the array of copies
    originals: int  # the address of slot 0 among the rows as first copied, or 0 if the shared rows stay fixed
    row_bytes: int


@inlined
def locate(copies: RowCopies, row: int) -> int:
    """Return the address at which this worker trains a row. Call `fill_copies` before reading from it."""
    slot = copies.slots[min(np.uint64(row), np.uint64(len(copies.slots) - 1))]
    if slot == UNCOPIED:
        slot = copies.slots[row] = copies.last[USED] = copies.last[USED] + 1
        copies.rows[slot] = row
    return (copies.private if slot > 0 else copies.shared) + (slot if slot > 0 else row) * copies.row_bytes


@inlined
def fill_copies(copies: RowCopies) -> None:
    """Copy the rows that got a slot since the last call. Copying them together lets them be prefetched."""
    row_bytes, used = copies.row_bytes, copies.last[USED]
    for slot in range(copies.last[FILLED] + 1, used + 1):
        prefetch(copies.shared + copies.rows[min(slot + ROWS_AHEAD, used)] * row_bytes, row_bytes)
        prefetch_to_write(copies.private + (slot + ROWS_AHEAD) * row_bytes, row_bytes)
        copy(copies.private + slot * row_bytes, copies.shared + copies.rows[slot] * row_bytes, row_bytes)
        if copies.originals:
            copy(copies.originals + slot * row_bytes, copies.private + slot * row_bytes, row_bytes)
    copies.last[FILLED] = used
