"""Exact nearest-neighbour search between matrices, in bounded memory. Of equal scores, the lower row wins."""

import math
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event, get_ident
from typing import NamedTuple

import numpy as np

from multivec.base.system.threads import one_blas_thread
from multivec.base.text.lines import slices
from multivec.data.vectors.storage import Rows, Storage, unit

_TILE_SCORES = 1 << 20  # scores made at a time, few enough to be sifted while they are still in the cache
_TILE_QUERIES = 1024
_THREADED_SCORES = 1 << 26  # a smaller search would not repay starting threads
_WAITING = 1 << 14  # scores that are ranked together
_LAST_ROW = 2**32 - 1
_NONE = np.iinfo(np.int64).min


class Neighbours(NamedTuple):
    """A line for each query, best first."""

    rows: np.ndarray
    scores: np.ndarray

    def reranked(self, scores: np.ndarray, k: int | None = None) -> "Neighbours":
        """The k best by these scores instead."""
        order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        return Neighbours(np.take_along_axis(self.rows, order, 1), np.take_along_axis(scores, order, 1))


def top_k(queries: np.ndarray, targets: np.ndarray | Storage, k: int, scales: np.ndarray | None = None) -> Neighbours:
    """The k highest of `queries @ targets.T * scales` for each query. With fewer than k targets, all of them."""
    return _search(queries, targets, k, scales, 0, None)[0]


def top_k_both_ways(
    first: np.ndarray, second: np.ndarray, k: int, report: Callable[[int], object] | None = None
) -> tuple[Neighbours, Neighbours]:
    """`top_k` in each direction, from one pass over the products. `report` is told how many of `first` got done."""
    return _search(first, second, k, None, k, report)


def by_cosine(
    queries: np.ndarray, targets: Storage, k: int, among: Rows = slice(None), factors: np.ndarray | None = None
) -> Neighbours:
    """`among` is the allowed rows, or a slice from 0. Each row's cosine is multiplied by its factor, if any."""
    scales = targets.scales[among] if factors is None else targets.scales[among] * factors[among]
    rows, cosines = top_k(unit(queries), targets.take(among), k, scales)
    return Neighbours(rows if isinstance(among, slice) else among[rows], cosines.clip(-1, 1))


def best_of(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the k highest of some scores that are known already, best first."""
    places = np.flatnonzero(scores >= np.partition(scores, -k)[-k]) if k < len(scores) else np.arange(len(scores))
    return places[np.argsort(-scores[places], kind="stable")[:k]]


def _flipped(bits: np.ndarray) -> np.ndarray:
    """A float32's bits as an int32 that sorts as the float does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def _unpacked(keys: np.ndarray) -> Neighbours:
    return Neighbours(_LAST_ROW - (keys & _LAST_ROW), _flipped((keys >> 32).astype(np.int32)).view(np.float32))


def _below_kth(columns: np.ndarray, k: int) -> np.ndarray:
    """For each column, a value a little below its k-th highest. Maxima of groups are far quicker than a partition."""
    groups = min(4 * k, len(columns))
    maxima = columns[: len(columns) // groups * groups].reshape(-1, groups, columns.shape[1]).max(axis=0)
    return np.nextafter(np.sort(maxima.T)[:, -k], -np.inf)


class _Leaders:
    """Each query's k best so far. A score and its row make one int64, so a plain sort ranks them."""

    def __init__(self, queries: int, k: int) -> None:
        self._keys, self._floors = np.full((queries, k), _NONE), np.full(queries, -np.inf, np.float32)
        self._waiting: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._count = 0

    def offer(self, tile: np.ndarray, first_query: int, first_row: int, axis: int) -> None:
        """Note the few scores that beat a query's k-th best. Rows run along `axis`, and come in ascending order."""
        floors, k = self._floors[first_query : first_query + tile.shape[1 - axis]], self._keys.shape[1]
        if floors[0] == -np.inf and tile.shape[axis] > k:
            floors[:] = _below_kth(tile.T if axis else tile, k)
        with np.errstate():
            np.setbufsize(512)  # with a buffer longer than a row, NumPy would first copy the floors out to its length
            hits = np.flatnonzero(tile > np.expand_dims(floors, axis))
        queries, rows = np.divmod(hits, tile.shape[1])[:: 1 if axis else -1]
        self._waiting.append((queries + first_query, rows + first_row, tile.ravel()[hits]))
        self._count += len(hits)
        if self._count >= min(k * len(self._keys), _WAITING):
            self.settled()

    def settled(self) -> np.ndarray:
        """The keys, ascending."""
        if self._count:
            queries, rows, scores = map(np.concatenate, zip(*self._waiting, strict=True))
            keys = _flipped((scores + 0).view(np.int32)).astype(np.int64) << 32 | (_LAST_ROW - rows)  # -0 + 0 is 0
            counts, k = np.bincount(queries), self._keys.shape[1]
            live = np.flatnonzero(counts)
            merged = np.full((len(live), k + counts.max()), _NONE)
            merged[:, :k] = self._keys[live]
            merged[:, k:][np.arange(counts.max()) < counts[live, None]] = keys[np.argsort(queries)]
            merged.sort()
            self._keys[live] = merged[:, -k:]
            # An empty place unpacks to NaN, which fmax passes over.
            self._floors[live] = np.fmax(_unpacked(merged[:, -k]).scores, self._floors[live])
        self._waiting, self._count = [], 0
        return self._keys


def _search(
    queries: np.ndarray,
    targets: np.ndarray | Storage,
    k: int,
    scales: np.ndarray | None,
    k_back: int,
    report: Callable[[int], object] | None,
) -> tuple[Neighbours, Neighbours]:
    is_both_ways, k, k_back = k_back > 0, min(k, len(targets)), min(k_back, len(queries))
    found, stop = np.empty((len(queries), k), np.int64), Event()
    width = max(_TILE_SCORES // min(max(len(queries), 32), _TILE_QUERIES), 4 * k)
    # A band of queries belongs to one thread, but all bands meet every target: each thread has its own way back.
    backwards: defaultdict[int, _Leaders] = defaultdict(lambda: _Leaders(len(targets) * is_both_ways, k_back))

    def search(band: slice) -> int:
        block, backward = np.ascontiguousarray(queries[band], np.float32), backwards[get_ident()]
        forward = _Leaders(len(block), k)
        memory = np.empty(len(block) * min(width, len(targets)), np.float32)
        for run in slices(len(targets), width):
            if stop.is_set():
                break
            tile = _products(block, targets[run], None if scales is None else scales[run], memory)
            forward.offer(tile, 0, run.start, 1)
            if k_back:
                backward.offer(tile, run.start, band.start, 0)
        found[band] = forward.settled()
        return len(block)

    is_large = len(queries) * len(targets) >= _THREADED_SCORES and len(queries) >= 128
    with one_blas_thread if is_large else nullcontext(1) as threads:
        bands = threads * math.ceil(len(queries) / (threads * max(_TILE_SCORES // width, 1)))
        height = math.ceil(len(queries) / bands) if bands else 1
        with ThreadPoolExecutor(threads) as pool:
            try:
                for done in (pool.map if is_large else map)(search, slices(len(queries), height)):
                    if report:
                        report(done)
            finally:
                stop.set()  # so that Ctrl-C does not wait for whole bands
    back = np.sort(np.hstack([backward.settled() for backward in list(backwards.values()) or [backwards[0]]]))
    return _unpacked(found[:, ::-1]), _unpacked(back[:, ::-1][:, :k_back])


def _products(queries: np.ndarray, targets: np.ndarray, scales: np.ndarray | None, memory: np.ndarray) -> np.ndarray:
    """Of the targets and the result, the smaller is scaled."""
    if scales is not None and len(queries) > targets.shape[1]:
        targets, scales = targets * scales[:, None], None
    tile = np.matmul(queries, targets.T, out=memory[: len(queries) * len(targets)].reshape(len(queries), -1))
    return tile if scales is None else np.multiply(tile, scales, out=tile)
