"""Merge several workers' changes to a row by Adasum (Maleki et al., 2021).

Two changes a and b become `(1 - a.b / (2 a.a)) * a + (1 - a.b / (2 b.b)) * b`. So orthogonal changes add up, and
equal changes count once. More than two changes are merged in pairs, as a binary tree.

The NumPy reference is `adasum` in `tests/training/test_rows.py`.
"""

import numpy as np

from multivec.base.simd.arithmetic import blend, copy, prefetch, prefetch_to_write, products
from multivec.base.system.compiler import inlined, light_kernel, real, routine
from multivec.engines.training.kernels.copies import ROWS_AHEAD, USED, RowCopies


@routine
def _adasum(target: int, first: int, second: int, origin: int, row_bytes: int, damping: float) -> None:
    """Merge two changed versions of the row `origin` into `target`.

    `damping` scales the term a.b, so 1 gives Adasum and 0 gives the plain sum of the changes.
    """
    aa, ab, bb = products(first, second, origin, row_bytes)
    ab *= damping
    blend(target, first, 1 - ab / (2 * aa + 1e-30), second, 1 - ab / (2 * bb + 1e-30), origin, row_bytes)


@inlined
def adasum_all(versions: np.ndarray, count: int, target: int, origin: int, row_bytes: int) -> None:
    """Merge the rows at the first `count` addresses of `versions` into `target`. Those rows are overwritten."""
    distance = 1
    if count == 1:
        copy(target, versions[0], row_bytes)
    while distance < count:
        for first in range(0, count - distance, 2 * distance):
            merged = versions[first] if 2 * distance < count else target
            _adasum(merged, versions[first], versions[first + distance], origin, row_bytes, real(1))
        distance *= 2


@light_kernel
def merge_unlocked(copies: RowCopies, frozen: np.ndarray, dampings: np.ndarray) -> None:
    """Merge one worker's changes with whatever the others have done to the same shared rows in the meantime."""
    row_bytes, used = copies.row_bytes, copies.last[USED]
    for slot in range(1, used + 1):
        prefetch_to_write(copies.shared + copies.rows[min(slot + ROWS_AHEAD, used)] * row_bytes, row_bytes)
        row = copies.rows[slot]
        if not frozen[row]:
            shared, private = copies.shared + row * row_bytes, copies.private + slot * row_bytes
            _adasum(shared, shared, private, copies.originals + slot * row_bytes, row_bytes, dampings[row])


@light_kernel
def merge_in_order(
    copies: RowCopies, worker: int, slots: np.ndarray, privates: np.ndarray, frozen: np.ndarray, scratch: np.ndarray
) -> None:
    """Do one worker's part of merging all workers' copies into the model. The result does not depend on timing.

    `slots[w]` and `privates[w]` are `slots` and `private` of worker w's `RowCopies`. `scratch` has room for one
    address for each worker, followed by the list of the rows that this worker merges.
    """
    row_bytes, used, workers = copies.row_bytes, copies.last[USED], len(privates)

    # A row is merged by the first worker that has a copy. The search starts at row % workers, to spread the work.
    assigned = 0
    for slot in range(1, used + 1):
        row = copies.rows[slot]
        owner = np.uint32(row) % np.uint32(workers)
        while slots[owner, row] <= 0:
            owner = np.uint32(owner + 1 if owner + 1 < workers else 0)
        scratch[workers + assigned] = row
        assigned += owner == worker and not frozen[row]

    for index in range(assigned):
        row, later_row = scratch[workers + index], scratch[workers + min(index + ROWS_AHEAD, assigned - 1)]
        prefetch_to_write(copies.shared + later_row * row_bytes, row_bytes)
        versions = 0
        for other in range(workers):
            if slots[other, later_row] > 0:
                prefetch(privates[other] + slots[other, later_row] * row_bytes, row_bytes)
            scratch[versions] = privates[other] + slots[other, row] * row_bytes
            versions += slots[other, row] > 0
        shared = copies.shared + row * row_bytes
        adasum_all(scratch, versions, shared, shared, row_bytes)
