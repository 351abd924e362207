"""A worker's private copies of rows: made on first use, and merged back by Adasum (Maleki et al., 2021).

A seeded run copies every row that it touches, so that workers never meet. Other runs copy only the rows of frequent
words, which would otherwise bounce between the cores' caches, and share the rest without locks.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import blend, copy, prefetch, prefetch_to_write, products
from multivec.base.system.compiler import inlined, light_kernel, real, routine

SHARED, UNCOPIED = -1, 0
USED, FILLED = 0, 1
_AHEAD = 6


class Copies(NamedTuple):
    slots: np.ndarray  # int32 for each row: SHARED, UNCOPIED, or the slot of its copy, from 1
    rows: np.ndarray  # int32 for each slot: the row that it holds
    last: np.ndarray  # int64: the last slot USED, and the last FILLED
    shared: int  # address of the model's row 0
    private: int  # address of slot 0
    originals: int  # address of slot 0 of the rows as they were when copied; 0 if the shared rows stand still
    size: int  # bytes in a row


@inlined
def locate(copies: Copies, row: int) -> int:
    """The address at which this worker trains a row. `fill` must run before it is read."""
    slot = copies.slots[np.uint64(row)]
    if slot == UNCOPIED:
        slot = copies.slots[row] = copies.last[USED] = copies.last[USED] + 1
        copies.rows[slot] = row
    return (copies.private if slot > 0 else copies.shared) + (slot if slot > 0 else row) * copies.size


@inlined
def fill(copies: Copies) -> None:
    """Copy the rows that were located since the last call: together, so that they can be prefetched."""
    size, used = copies.size, copies.last[USED]
    for slot in range(copies.last[FILLED] + 1, used + 1):
        prefetch(copies.shared + copies.rows[min(slot + _AHEAD, used)] * size, size)
        prefetch_to_write(copies.private + (slot + _AHEAD) * size, size)
        copy(copies.private + slot * size, copies.shared + copies.rows[slot] * size, size)
        if copies.originals:
            copy(copies.originals + slot * size, copies.private + slot * size, size)
    copies.last[FILLED] = used


@routine
def _adasum(target: int, first: int, second: int, origin: int, size: int, caution: float) -> None:
    """Merge two changed versions of a row. Orthogonal changes add up; equal ones count once, if `caution` is 1."""
    aa, ab, bb = products(first, second, origin, size)
    ab *= caution
    blend(target, first, 1 - ab / (2 * aa + 1e-30), second, 1 - ab / (2 * bb + 1e-30), origin, size)


@inlined
def adasum_all(versions: np.ndarray, count: int, target: int, origin: int, size: int) -> None:
    """Merge the rows at the first `count` addresses, pairwise and in place."""
    apart = 1
    if count == 1:
        copy(target, versions[0], size)
    while apart < count:
        for first in range(0, count - apart, 2 * apart):
            merged = versions[first] if 2 * apart < count else target
            _adasum(merged, versions[first], versions[first + apart], origin, size, real(1))
        apart *= 2


@light_kernel
def merge_unlocked(copies: Copies, frozen: np.ndarray, cautions: np.ndarray) -> None:
    """Merge this worker's changes with whatever the others have done to the same rows in the meantime."""
    size, used = copies.size, copies.last[USED]
    for slot in range(1, used + 1):
        prefetch_to_write(copies.shared + copies.rows[min(slot + _AHEAD, used)] * size, size)
        row = copies.rows[slot]
        if not frozen[row]:
            shared, own = copies.shared + row * size, copies.private + slot * size
            _adasum(shared, shared, own, copies.originals + slot * size, size, cautions[row])


@light_kernel
def merge_in_order(
    copies: Copies, worker: int, slots: np.ndarray, privates: np.ndarray, frozen: np.ndarray, versions: np.ndarray
) -> None:
    """One worker's share of merging a round. `slots` and `privates` are all workers'; `versions` is scratch.

    A row falls to the first worker that holds it, counting from a place that varies by row to spread the work.
    """
    size, used, workers = copies.size, copies.last[USED], len(privates)
    mine = 0
    for slot in range(1, used + 1):
        row = copies.rows[slot]
        owner = np.uint32(row) % np.uint32(workers)
        while slots[owner, row] <= 0:
            owner = np.uint32(owner + 1 if owner + 1 < workers else 0)
        versions[workers + mine] = row
        mine += owner == worker and not frozen[row]
    for index in range(mine):
        row, later = versions[workers + index], versions[workers + min(index + _AHEAD, mine - 1)]
        prefetch_to_write(copies.shared + later * size, size)
        count = 0
        for other in range(workers):
            if slots[other, later] > 0:
                prefetch(privates[other] + slots[other, later] * size, size)
            versions[count] = privates[other] + slots[other, row] * size
            count += slots[other, row] > 0
        shared = copies.shared + row * size
        adasum_all(versions, count, shared, shared, size)
