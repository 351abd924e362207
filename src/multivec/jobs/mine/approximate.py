"""Find nearest neighbours with Faiss (Douze et al., 2024), in texts that are too large for exact search.

The index is an inverted file: k-means divides the targets into lists, and a query scans only the lists whose centroids
are nearest to it. The scan estimates distances from a 4-bit code for each dimension ("fast scan"; André et al., 2015).
The best estimates are then ranked by their true cosines. So a neighbour can be missed, but no score is approximate.

Each call of Faiss runs on one thread, with a block of a fixed size. The result is thus the same on any number of cores.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from multivec.base.errors import import_extra
from multivec.base.system.threads import in_order
from multivec.base.text.lines import slices
from multivec.data.vectors.top_k import Neighbours
from multivec.jobs.mine import constants

faiss = import_extra("faiss", "faiss")

_BLOCK_ROWS = 2048  # Vectors are added and sought this many at a time.


def approximate_top_k_both_ways(
    first: np.ndarray, second: np.ndarray, k: int, report: Callable[[float], object]
) -> tuple[Neighbours, Neighbours]:
    """Approximate `top_k_both_ways` for unit vectors. The amounts that `report` gets add up to `len(first)`."""

    def report_queries(count: int) -> None:
        report(count * len(first) / (len(first) + len(second)))

    return _search(first, second, k, report_queries), _search(second, first, k, report_queries)


def _build_index(targets: np.ndarray) -> Any:
    lists = round(constants.LISTS_PER_ROOT * math.sqrt(len(targets)))
    sample = targets[:: max(len(targets) // (lists * constants.TRAINING_LINES_PER_LIST), 1)]
    dim = sample.shape[1]
    # Euclidean distance ranks unit vectors as the cosine does, but its error shrinks as two vectors come closer. With
    # inner products or coarser codes, the index cannot tell apart the many lines that fill in one template.
    index = faiss.index_factory(dim, f"IVF{lists},PQ{dim}x4fs", faiss.METRIC_L2)
    index.nprobe, index.cp.niter = constants.PROBED_LISTS, constants.K_MEANS_ROUNDS
    with _one_thread():
        index.train(sample)
        for rows in slices(len(targets), _BLOCK_ROWS):
            index.add(targets[rows])
    return index


def _search(queries: np.ndarray, targets: np.ndarray, k: int, report: Callable[[int], None]) -> Neighbours:
    index = _build_index(targets)
    nearest = Neighbours(np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32))

    def search_block(rows: slice) -> int:
        with _one_thread():
            _, shortlist = index.search(queries[rows], constants.SHORTLIST)
        cosines = np.einsum("qd,qkd->qk", queries[rows], targets[shortlist])
        cosines[shortlist < 0] = 0  # Faiss fills up with -1 if the probed lists are too short.
        nearest.rows[rows], nearest.scores[rows] = Neighbours(shortlist, cosines).reranked(cosines, k)
        return len(shortlist)

    for finished in in_order(search_block, slices(len(queries), _BLOCK_ROWS), None):
        report(finished)
    return nearest


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep Faiss from starting threads. OpenMP holds this setting for each calling thread."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)
