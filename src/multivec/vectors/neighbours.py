"""Exact nearest-neighbour search between matrices, in bounded memory."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from multivec.system.machine import usable_cores

_TILE_SCORES = 1 << 20  # scores made at a time, few enough to be sifted while they are still in the cache
_TILE_TARGETS = 1024
_THREADED_SCORES = 1 << 26  # a smaller search would not repay starting threads
_holding_cores = threading.Lock()


def inverse_lengths(matrix: np.ndarray) -> np.ndarray:
    """What scales each row to length 1; 0 for a row of zeros."""
    with np.errstate(over="ignore"):
        squares = np.einsum("...i,...i->...", matrix, matrix)
    if not np.isfinite(squares).all():
        squares = np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64)
    lengths = np.sqrt(squares)
    return np.divide(1, lengths, out=np.zeros(lengths.shape, np.float32), where=lengths > 0)


def unit(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy whose rows have length 1. Rows of zeros stay zeros."""
    matrix = np.asarray(matrix, np.float32)
    return matrix * inverse_lengths(matrix)[..., None]


def top_k(
    queries: np.ndarray,
    targets: np.ndarray,
    k: int,
    penalty: np.ndarray | None = None,
    *,
    scale: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows and values of the k highest of `queries @ targets.T * scale - penalty`, best first.

    `scale` and `penalty` have a number for each target. With fewer than k targets, all are returned.
    """
    k = min(k, len(targets))
    rows, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
    if not rows.size:
        return rows, scores
    stop = threading.Event()

    def search(block: slice) -> None:
        tiles = _tiles(np.ascontiguousarray(queries[block]), targets, k, penalty, scale)
        rows[block], scores[block] = _best(tiles, k, stop)

    with _own_threads(len(queries) * len(targets) >= _THREADED_SCORES and len(queries) >= 128) as threads:
        tallest = max(1, _TILE_SCORES // max(_TILE_TARGETS, 4 * k))
        height = math.ceil(len(queries) / (threads * math.ceil(len(queries) / (threads * tallest))))
        blocks = [slice(start, start + height) for start in range(0, len(queries), height)]
        if threads == 1:
            list(map(search, blocks))
        else:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    list(pool.map(search, blocks))
                finally:
                    stop.set()  # so that Ctrl-C does not wait for whole blocks
    return rows, scores


def hubness(points: np.ndarray, others: np.ndarray, k: int = 10, *, scale: np.ndarray | None = None) -> np.ndarray:
    """The mean cosine of each point to its k nearest others. Both have unit rows, or `scale` gives the others that."""
    scores = top_k(points, others, k, scale=scale)[1]
    return scores.sum(axis=1) / np.float32(max(scores.shape[1], 1))


@contextmanager
def _own_threads(wanted: bool) -> Iterator[int]:
    """Take over as many threads as BLAS would use, so that sifting runs in parallel as well as multiplying.

    BLAS's thread count belongs to the whole process, so only one search at a time may change it.
    """
    if not (wanted and _holding_cores.acquire(blocking=False)):
        yield 1
        return
    try:
        from threadpoolctl import ThreadpoolController

        blas = ThreadpoolController().select(user_api="blas")
        threads = max((library["num_threads"] for library in blas.info()), default=1)
        with blas.limit(limits=1):
            yield min(threads, usable_cores())
    finally:
        _holding_cores.release()


def _tiles(
    queries: np.ndarray, targets: np.ndarray, k: int, penalty: np.ndarray | None, scale: np.ndarray | None
) -> Iterator[np.ndarray]:
    """The scores, for a run of targets at a time. Each tile overwrites the last; the first has k columns or more."""
    width = min(max(_TILE_SCORES // max(len(queries), 32), k), len(targets))
    memory = np.empty(len(queries) * width, np.result_type(queries, targets, np.float32))
    scale_first = len(queries) > targets.shape[1]  # scale whichever array is smaller
    for start in range(0, len(targets), width):
        part = slice(start, start + width)
        run = targets[part] * scale[part, None] if scale is not None and scale_first else targets[part]
        tile = np.matmul(queries, run.T, out=memory[: len(queries) * len(run)].reshape(len(queries), -1))
        if scale is not None and not scale_first:
            tile *= scale[part]
        if penalty is not None:
            tile -= penalty[part]
        yield tile


def _best(tiles: Iterator[np.ndarray], k: int, stop: threading.Event) -> tuple[np.ndarray, np.ndarray]:
    """Only the first tile is partitioned. After it, the few scores that beat a query's k-th best are picked out."""
    tile = next(tiles)
    rows, scores = _keep(np.broadcast_to(np.arange(tile.shape[1]), tile.shape), tile, k)
    floors, start = scores.min(axis=1), tile.shape[1]
    for tile in tiles:
        if stop.is_set():
            break
        live = np.flatnonzero(tile.max(axis=1) > floors)
        if len(live):
            lively = tile[live] if len(live) < len(tile) else tile
            hits = np.flatnonzero(lively > floors[live, None])
            owners, columns = np.divmod(hits, tile.shape[1])
            slots = k + np.arange(len(hits)) - np.searchsorted(owners, np.arange(len(live)))[owners]
            shape = (len(live), slots.max() + 1)
            more_rows, more_scores = np.zeros(shape, np.int64), np.full(shape, -np.inf, tile.dtype)
            more_rows[:, :k], more_scores[:, :k] = rows[live], scores[live]
            more_rows[owners, slots], more_scores[owners, slots] = start + columns, lively.ravel()[hits]
            rows[live], scores[live] = _keep(more_rows, more_scores, k)
            floors[live] = scores[live].min(axis=1)
        start += tile.shape[1]
    order = np.lexsort((rows, -scores))
    return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)


def _keep(rows: np.ndarray, scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k best of each line, in no order."""
    best = scores.argmax(axis=1, keepdims=True) if k == 1 else np.argpartition(scores, -k, axis=1)[:, -k:]
    lines = np.arange(len(scores))[:, None]
    return rows[lines, best], scores[lines, best]
