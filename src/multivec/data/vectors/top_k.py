"""Find the exact nearest neighbours between two matrices, in bounded memory. Of equal scores, the lower row wins.

The matrix of scores, with a row for each query, is never held whole. It is cut into bands of rows, which the threads
take in turn, and a band is computed one tile of columns at a time. Each query keeps its k best targets so far, and the
k-th score is its threshold. Few scores of a tile beat their threshold, so little is left to sort.

`by_cosine` takes a shorter way for a single query, whose scores are few enough to hold whole.
"""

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

_TILE_SCORES = 1 << 20  # A tile has about this many scores, few enough to be filtered while they are in the cache.
_TILE_QUERIES = 1024  # A full tile has this many rows.
_MIN_TILE_QUERIES = 32  # With fewer queries than this, a tile grows no wider.
_THREADED_SCORES = 1 << 26  # A search with fewer scores would not repay starting threads.
_THREADED_QUERIES = 128  # A search with fewer queries leaves the threading to BLAS.
_MOST_PENDING = 1 << 14  # Once this many candidates have gathered, they are merged into the k best.
_GROUPS_PER_ANSWER = 32  # `best_of` deals the scores into this many times k groups.
_LAST_ROW = 2**32 - 1  # A sort key holds the score in its high 32 bits, and this minus the row in its low ones.
_EMPTY = np.iinfo(np.int64).min  # This sort key marks a place that no target has taken yet.


class Neighbours(NamedTuple):
    """The result of a search. Both arrays have a row for each query, with the best target first."""

    rows: np.ndarray  # the rows of the targets
    scores: np.ndarray

    def reranked(self, scores: np.ndarray, k: int | None = None) -> "Neighbours":
        """Keep the k best of these neighbours by other scores."""
        order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        return Neighbours(np.take_along_axis(self.rows, order, 1), np.take_along_axis(scores, order, 1))


def top_k(queries: np.ndarray, targets: np.ndarray | Storage, k: int, scales: np.ndarray | None = None) -> Neighbours:
    """Find the k highest of `queries @ targets.T * scales` for each query. With fewer targets, rank them all."""
    forward, _ = _search(queries, targets, k, scales, k_backward=0, report=None)
    return forward


def top_k_both_ways(
    first: np.ndarray, second: np.ndarray, k: int, report: Callable[[int], object] | None = None
) -> tuple[Neighbours, Neighbours]:
    """Run `top_k` in both directions on the same products. `report` gets the size of each finished band of `first`."""
    return _search(first, second, k, None, k_backward=k, report=report)


def by_cosine(
    queries: np.ndarray, targets: Storage, k: int, among: Rows = slice(None), factors: np.ndarray | None = None
) -> Neighbours:
    """Find each query's k nearest targets by cosine.

    `among` limits the targets to some rows, or to a slice that starts at 0. Each target's cosine is multiplied by its
    entry in `factors`, if those are given.
    """
    if len(queries) == 1:
        rows, cosines = (array[None] for array in nearest_to_one(unit(queries)[0], targets, k, among, factors))
    else:
        scales = targets.scales[among] if factors is None else targets.scales[among] * factors[among]
        rows, cosines = top_k(unit(queries), targets.take(among), k, scales)
    return Neighbours(rows if isinstance(among, slice) else among[rows], cosines.clip(-1, 1))


def nearest_to_one(
    query: np.ndarray, targets: Storage, k: int, among: Rows, factors: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Find the k best for one unit vector in `by_cosine`. Return their indices within `among`, and their scores."""
    scores = targets.cosines(query, among)
    if factors is not None:
        scores *= factors[among]
    indices = best_of(scores, k)
    return indices, scores[indices]


def best_of(scores: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the k highest scores of one query, best first."""
    # The k-th highest of some groups' maxima is a lower bound for the k-th highest score, and far quicker to find.
    group_count = _GROUPS_PER_ANSWER * k
    if 0 < group_count < len(scores):
        maxima = np.maximum.reduce(scores[: len(scores) // group_count * group_count].reshape(-1, group_count))
        maxima.sort()
        [indices] = (scores >= maxima[-k]).nonzero()
    else:
        indices = np.arange(len(scores))
    return indices[(-scores[indices]).argsort(kind="stable")[:k]]


def _sortable_bits(bits: np.ndarray) -> np.ndarray:
    """Turn the bits of a float32 into an int32 that sorts as the float does. The function is its own inverse."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)  # A negative number has all its bits but the sign flipped.


def _pack(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Make int64 sort keys, in which a higher score is greater, and of equal scores the lower row."""
    score_bits = _sortable_bits((scores + 0).view(np.int32))  # Adding 0 turns -0 into 0.
    return score_bits.astype(np.int64) << 32 | (_LAST_ROW - rows)


def _unpack(keys: np.ndarray) -> Neighbours:
    scores = _sortable_bits((keys >> 32).astype(np.int32)).view(np.float32)
    return Neighbours(_LAST_ROW - (keys & _LAST_ROW), scores)


def _first_thresholds(columns: np.ndarray, k: int) -> np.ndarray:
    """Return a lower bound for each column's k-th highest value, which is much quicker to find than that value.

    A column's values are dealt into 4 * k groups. The bound is just below the k-th highest of the groups' maxima.
    """
    groups = min(4 * k, len(columns))
    maxima = columns[: len(columns) // groups * groups].reshape(-1, groups, columns.shape[1]).max(axis=0)
    return np.nextafter(np.sort(maxima.T)[:, -k], -np.inf)


class _RunningTopK:
    """Each query's k best targets so far, as sort keys."""

    def __init__(self, queries: int, k: int) -> None:
        self._k = k
        self._keys = np.full((queries, k), _EMPTY)
        self._thresholds = np.full(queries, -np.inf, np.float32)
        self._pending: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # queries, target rows and scores
        self._pending_count = 0

    def offer(self, tile: np.ndarray, first_query: int, first_row: int, axis: int) -> None:
        """Note the scores that beat their query's threshold.

        The targets run along `axis` of the tile, and the queries along the other. Tiles must come in ascending order of
        their targets, so that of equal scores the lower row stays.
        """
        thresholds = self._thresholds[first_query : first_query + tile.shape[1 - axis]]
        if thresholds[0] == -np.inf and tile.shape[axis] > self._k:  # These queries have no thresholds yet.
            thresholds[:] = _first_thresholds(tile.T if axis else tile, self._k)
        with np.errstate():  # Leaving this block restores the buffer size.
            np.setbufsize(512)  # With a buffer longer than a row, NumPy would first copy the thresholds to fill it.
            hits = np.flatnonzero(tile > np.expand_dims(thresholds, axis))
        hit_rows, hit_columns = np.divmod(hits, tile.shape[1])
        queries, rows = (hit_rows, hit_columns) if axis else (hit_columns, hit_rows)
        self._pending.append((queries + first_query, rows + first_row, tile.ravel()[hits]))
        self._pending_count += len(hits)
        if self._pending_count >= min(self._keys.size, _MOST_PENDING):
            self._merge_pending()

    def result(self) -> np.ndarray:
        """Return each query's keys, in ascending order."""
        self._merge_pending()
        return self._keys

    def _merge_pending(self) -> None:
        if self._pending_count:
            queries, rows, scores = map(np.concatenate, zip(*self._pending, strict=True))
            counts, k = np.bincount(queries), self._k
            active = np.flatnonzero(counts)
            # Each query with candidates gets a row: its k best so far, then its candidates, then empty places.
            merged = np.full((len(active), k + counts.max()), _EMPTY)
            merged[:, :k] = self._keys[active]
            is_filled = np.arange(counts.max()) < counts[active, None]
            merged[:, k:][is_filled] = _pack(scores, rows)[np.argsort(queries)]
            merged.sort()
            self._keys[active] = merged[:, -k:]
            # An empty place unpacks to NaN, which fmax ignores.
            self._thresholds[active] = np.fmax(_unpack(merged[:, -k]).scores, self._thresholds[active])
        self._pending, self._pending_count = [], 0


def _search(
    queries: np.ndarray,
    targets: np.ndarray | Storage,
    k: int,
    scales: np.ndarray | None,
    k_backward: int,
    report: Callable[[int], object] | None,
) -> tuple[Neighbours, Neighbours]:
    """Find each query's k best targets and, unless `k_backward` is 0, each target's best queries."""
    backward_size = len(targets) if k_backward else 0
    k, k_backward = min(k, len(targets)), min(k_backward, len(queries))
    tile_height = min(max(len(queries), _MIN_TILE_QUERIES), _TILE_QUERIES)
    tile_width = max(_TILE_SCORES // tile_height, 4 * k)  # `_first_thresholds` makes 4 * k groups of a tile's targets.
    forward_keys, stop = np.empty((len(queries), k), np.int64), Event()
    # Every band meets every target. So each thread keeps its own backward results, and they are merged at the end.
    backward_by_thread: defaultdict[int, _RunningTopK] = defaultdict(lambda: _RunningTopK(backward_size, k_backward))

    def search_band(band: slice) -> int:
        block = np.ascontiguousarray(queries[band], np.float32)
        forward, backward = _RunningTopK(len(block), k), backward_by_thread[get_ident()]
        buffer = np.empty(len(block) * min(tile_width, len(targets)), np.float32)
        for columns in slices(len(targets), tile_width):
            if stop.is_set():
                break
            tile = _score_tile(block, targets[columns], None if scales is None else scales[columns], buffer)
            forward.offer(tile, 0, columns.start, axis=1)
            if k_backward:
                backward.offer(tile, columns.start, band.start, axis=0)
        forward_keys[band] = forward.result()
        return len(block)

    is_threaded = len(queries) * len(targets) >= _THREADED_SCORES and len(queries) >= _THREADED_QUERIES
    with one_blas_thread if is_threaded else nullcontext(1) as threads, ThreadPoolExecutor(threads) as pool:
        run_all = pool.map if is_threaded else map
        try:
            for finished in run_all(search_band, _bands(len(queries), tile_width, threads)):
                if report:
                    report(finished)
        finally:
            stop.set()  # Without this, Ctrl-C would wait for whole bands.
    backward_parts = list(backward_by_thread.values()) or [_RunningTopK(backward_size, k_backward)]
    backward_keys = np.sort(np.hstack([part.result() for part in backward_parts]))
    return _unpack(forward_keys[:, ::-1]), _unpack(backward_keys[:, ::-1][:, :k_backward])


def _bands(queries: int, tile_width: int, threads: int) -> list[slice]:
    """Cut the queries into bands of equal height that fit a tile, so that each thread gets equally many."""
    most_rows = max(_TILE_SCORES // tile_width, 1)
    count = threads * math.ceil(queries / (threads * most_rows))
    return slices(queries, math.ceil(queries / count)) if count else []


def _score_tile(queries: np.ndarray, targets: np.ndarray, scales: np.ndarray | None, buffer: np.ndarray) -> np.ndarray:
    """Compute a tile in `buffer`. The scales go on the targets or on the result, whichever has fewer numbers."""
    if scales is not None and len(queries) > targets.shape[1]:
        targets, scales = targets * scales[:, None], None
    tile = np.matmul(queries, targets.T, out=buffer[: len(queries) * len(targets)].reshape(len(queries), -1))
    return tile if scales is None else np.multiply(tile, scales, out=tile)
