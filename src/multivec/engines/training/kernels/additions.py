"""Additions of one row to another. Like steps, they are written down first, so that their rows can be prefetched."""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import combine, prefetch_to_write
from multivec.base.system.compiler import inlined, routine
from multivec.engines.training.kernels.copies import Copies, fill
from multivec.engines.training.kernels.steps import unshared_zeros

_ENOUGH, _AHEAD = 1024, 24


class Additions(NamedTuple):
    rows: np.ndarray  # int64 addresses, three for each addition: its target, its source, and a row to prefetch or 0
    factors: np.ndarray  # float32 in the same places: of the target and of the source
    end: np.ndarray  # one int64: how far both are written

    @classmethod
    def with_room(cls, most_together: int) -> "Additions":
        """For so many additions between two calls of `make_room`."""
        size = 3 * (_ENOUGH + most_together)
        return cls(unshared_zeros(size, np.int64), unshared_zeros(size, np.float32), unshared_zeros(1, np.int64))


@inlined
def write_addition(additions: Additions, target: int, kept: float, source: int, factor: float, far: int) -> None:
    """target = kept * target + factor * source. `far` is the one that is not yet in the cache, or 0."""
    rows, factors, end = additions.rows, additions.factors, additions.end[0]
    rows[np.uint64(end)], rows[np.uint64(end + 1)], rows[np.uint64(end + 2)] = target, source, far
    factors[np.uint64(end)], factors[np.uint64(end + 1)] = kept, factor
    additions.end[0] = end + 3


@routine
def add_up(additions: Additions, copies: Copies) -> None:
    """Do what is written down."""
    fill(copies)
    rows, factors, end = additions.rows, additions.factors, additions.end[0]
    for at in range(-3 * _AHEAD, end, 3):
        far = rows[np.uint64(at + 3 * _AHEAD + 2)] if at + 3 * _AHEAD < end else 0
        if far:
            prefetch_to_write(far, copies.size)
        if at >= 0:
            first, second = np.uint64(at), np.uint64(at + 1)
            combine(rows[first], factors[first], rows[first], factors[second], rows[second], copies.size)
    additions.end[0] = 0


@inlined
def make_room(additions: Additions, copies: Copies) -> None:
    if additions.end[0] >= 3 * _ENOUGH:
        add_up(additions, copies)
