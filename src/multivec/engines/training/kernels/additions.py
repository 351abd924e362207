"""Queue additions of one row to another. They are run in batches, so that their rows can be prefetched.

`inputs.py` uses the queue, and `tests/training/test_rows.py` checks it through that module against NumPy.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import combine, prefetch_to_write
from multivec.base.system.compiler import inlined, routine
from multivec.base.system.references import by_reference
from multivec.engines.training.kernels.copies import RowCopies, fill_copies
from multivec.engines.training.kernels.step_buffer import unshared_zeros

# The queue is run once it holds this many additions.
_BATCH_SIZE = 1024
# A row is prefetched this many additions before it is needed.
_ADDITIONS_AHEAD = 24


@by_reference
class AdditionQueue(NamedTuple):
    """Queued operations `target = target_factor * target + source_factor * source`, in three entries each."""

    rows: np.ndarray  # int64 addresses: the target, the source, and a row to prefetch or 0
    factors: np.ndarray  # float32: the target's factor, the source's factor, and an unused entry
    end: np.ndarray  # one int64: the number of entries in use

    @classmethod
    def with_room(cls, max_between_checks: int) -> "AdditionQueue":
        """Make a queue that can take `max_between_checks` additions between two calls of `run_additions_if_full`."""
        size = 3 * (_BATCH_SIZE + max_between_checks)
        return cls(unshared_zeros(size, np.int64), unshared_zeros(size, np.float32), unshared_zeros(1, np.int64))


@inlined
def queue_addition(
    queue: AdditionQueue, target: int, target_factor: float, source: int, source_factor: float, uncached: int
) -> None:
    """Queue one addition. `uncached` is whichever of its two rows is not yet in the cache, or 0 if both are."""
    rows, factors, end = queue.rows, queue.factors, queue.end[0]
    rows[np.uint64(end)], rows[np.uint64(end + 1)], rows[np.uint64(end + 2)] = target, source, uncached
    factors[np.uint64(end)], factors[np.uint64(end + 1)] = target_factor, source_factor
    queue.end[0] = end + 3


@routine
def run_additions(queue: AdditionQueue, copies: RowCopies) -> None:
    """Run the queued additions in order, and empty the queue."""
    fill_copies(copies)
    rows, factors, end = queue.rows, queue.factors, queue.end[0]
    for entry in range(-3 * _ADDITIONS_AHEAD, end, 3):  # The iterations below 0 only prefetch.
        later = entry + 3 * _ADDITIONS_AHEAD
        uncached = rows[np.uint64(later + 2)] if later < end else 0
        if uncached:
            prefetch_to_write(uncached, copies.row_bytes)
        if entry >= 0:
            target, source = np.uint64(entry), np.uint64(entry + 1)
            combine(rows[target], factors[target], rows[target], factors[source], rows[source], copies.row_bytes)
    queue.end[0] = 0


@inlined
def run_additions_if_full(queue: AdditionQueue, copies: RowCopies) -> None:
    if queue.end[0] >= 3 * _BATCH_SIZE:
        run_additions(queue, copies)
