"""The k most similar rows in both directions between two sets of vectors, from one pass over their products."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from multivec.system.compiler import inlined, kernel
from multivec.system.machine import usable_cores
from multivec.system.progress import Task
from multivec.vectors.neighbours import unit

_ROWS, _COLUMNS = 512, 1024  # a tile of products is searched while it is still in the cache
_RUN = 64  # products tested at once, with no branch


class Closest(NamedTuple):
    """A line for each vector, best first."""

    rows: np.ndarray
    cosines: np.ndarray


def _unfilled(size: int, k: int) -> Closest:
    return Closest(np.zeros((size, k), np.int32), np.full((size, k), -np.inf, np.float32))


@inlined
def _insert(rows: np.ndarray, cosines: np.ndarray, line: int, row: int, cosine: float) -> None:
    place = rows.shape[1] - 1
    while place > 0 and cosines[line, place - 1] < cosine:
        rows[line, place], cosines[line, place] = rows[line, place - 1], cosines[line, place - 1]
        place -= 1
    rows[line, place], cosines[line, place] = row, cosine


@kernel
def _search(tile: np.ndarray, top: int, left: int, forward: Closest, backward: Closest, floors: np.ndarray) -> None:
    """Offer a tile's products to its rows' and columns' lists. `floors` is the last cosine of each column's list."""
    for i in range(tile.shape[0]):
        floor = forward.cosines[top + i, -1]
        for start in range(0, tile.shape[1], _RUN):
            run, run_floors = tile[i, start : start + _RUN], floors[start : start + _RUN]
            better = np.int32(0)
            for j in range(len(run)):
                better |= np.int32((run[j] > floor) | (run[j] > run_floors[j]))
            for j in range(len(run) if better else 0):
                column = left + start + j
                if run[j] > floor:
                    _insert(forward.rows, forward.cosines, top + i, column, run[j])
                    floor = forward.cosines[top + i, -1]
                if run[j] > run_floors[j]:
                    _insert(backward.rows, backward.cosines, column, top + i, run[j])
                    run_floors[j] = backward.cosines[column, -1]


def closest(
    first: np.ndarray, second: np.ndarray, k: int, threads: int | None = None, task: Task | None = None
) -> tuple[Closest, Closest]:
    """For each of `first` the k rows of `second` with the highest dot product, and the reverse.

    Of equal products the lower row wins, whatever the number of threads.
    """
    tops = range(0, len(first), _ROWS)
    threads = min(threads or usable_cores(), len(tops))
    forward = _unfilled(len(first), min(k, len(second)))
    # A band of rows belongs to one thread, but all bands meet every column: each thread gets its own column lists.
    backwards = [_unfilled(len(second), min(k, len(first))) for _ in range(threads)]
    idle: SimpleQueue[Closest] = SimpleQueue()
    for backward in backwards:
        idle.put(backward)

    def search_band(top: int) -> int:
        band, backward = first[top : top + _ROWS], idle.get()
        buffer = np.empty(len(band) * _COLUMNS, np.float32)
        for left in range(0, len(second), _COLUMNS):
            columns = second[left : left + _COLUMNS]
            tile = np.matmul(band, columns.T, out=buffer[: len(band) * len(columns)].reshape(len(band), -1))
            _search(tile, top, left, forward, backward, backward.cosines[left : left + _COLUMNS, -1].copy())
        idle.put(backward)
        return len(band)

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for done in pool.map(search_band, tops):
            if task:
                task.advance(done)
    rows, cosines = (np.hstack(parts) for parts in zip(*backwards, strict=True))
    best = np.lexsort((rows, -cosines))[:, : min(k, len(first))]
    return forward, Closest(np.take_along_axis(rows, best, 1), np.take_along_axis(cosines, best, 1))


def best_by_csls(first: np.ndarray, second: np.ndarray, shortlist: int = 64) -> list[np.ndarray]:
    """For each of `first` its best row of `second` by CSLS, among that many nearest by cosine; and the reverse."""
    sides = closest(unit(first), unit(second), shortlist)
    best = []
    for own, other in (sides, sides[::-1]):
        scores = 2 * own.cosines - other.cosines[:, :10].mean(axis=1)[own.rows]
        best.append(own.rows[np.arange(len(scores)), scores.argmax(axis=1)])
    return best
