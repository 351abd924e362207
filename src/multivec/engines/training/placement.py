"""Decide how many workers each machine has, how large the pieces are, and which trainer runs them.

The row `seeded` of `benchmarks/speed.py` and the section `cluster` of `long_runs.py` measure what these choices cost.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from multivec.base.system import machine
from multivec.data.settings import Settings
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.trainer import DevicePlacement
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.local import local_trainer
from multivec.engines.training.lockstep import ROUNDS_PER_MERGE
from multivec.engines.training.matrix import check_memory
from multivec.engines.training.schedule import Pieces, Schedule, words_in_epoch
from multivec.engines.training.trainer import Trainer

# Each further worker needs this many words of text. With fewer, it costs accuracy and saves no time.
_WORDS_PER_WORKER = 50_000
# Each worker gets at least this many pieces in an epoch, unless they would be too short.
_MIN_PIECES_PER_WORKER = 8
# The fewest words in a piece.
_MIN_PIECE_WORDS = 2**11
# The most words in a piece without a seed.
_MAX_UNSEEDED_PIECE_WORDS = 2**18
# The most words in a piece with a seed.
_MAX_SEEDED_PIECE_WORDS = 2**20
# The fewest merges in a seeded run with subwords. A merge (`kernels/adasum.py`) averages the workers' changes where
# they agree, and does not add them. So with few merges, the slowly learning n-grams would be undertrained.
_MIN_MERGES_WITH_SUBWORDS = 300
# The most words that a worker of a cluster trains on between two merges of the hosts, on average.
_MAX_WORDS_BETWEEN_MERGES = 2**26


@dataclass(frozen=True)
class Placement:
    """The workers of a run on processors. `DevicePlacement` has the same methods for a GPU."""

    hosts: list[int]  # the number of workers on each machine
    client: Any  # the Dask client, or None to train on this machine alone

    @property
    def workers(self) -> int:
        return sum(self.hosts)

    def check_memory(self, layout: ModelLayout) -> None:
        check_memory(layout, self.workers)

    def plan(self, corpus: Corpus, repeats: Sequence[int], settings: Settings, seed: int) -> tuple[Pieces, Schedule]:
        """Cut the corpus into pieces. Short pieces cost time, and long ones cost accuracy if replicas are merged."""
        words, is_seeded = words_in_epoch(corpus, repeats), settings.seed is not None
        max_words = _MAX_SEEDED_PIECE_WORDS if is_seeded else _MAX_UNSEEDED_PIECE_WORDS
        piece_words = min(max_words, corpus.size // (_MIN_PIECES_PER_WORKER * self.workers))

        # A replica is a copy of the weights that is trained apart: each thread's with a seed, or else each machine's.
        replicas = self.workers if is_seeded else len(self.hosts)
        if replicas > 1:
            merges = _merges_in_run(replicas)
            if settings.subwords and not self.client:
                merges = max(merges, _MIN_MERGES_WITH_SUBWORDS)
            pieces_in_run = self.workers * merges * ROUNDS_PER_MERGE
            piece_words = min(piece_words, words * settings.epochs // pieces_in_run)

        pieces = Pieces(corpus, max(piece_words, _MIN_PIECE_WORDS), self.workers, repeats)
        return pieces, Schedule(self.workers, len(pieces) // self.workers, words, settings.epochs, seed)

    def trainer(self, layout: ModelLayout, weights: np.ndarray, pieces: Pieces, schedule: Schedule) -> Trainer:
        if not self.client:
            return local_trainer(layout, weights, pieces, self.workers, resumable=bool(layout.settings.checkpoint))
        from multivec.engines.training.cluster import Cluster

        rounds_per_merge = schedule.rounds * schedule.epochs / _merges_in_run(len(self.hosts))
        max_rounds = _MAX_WORDS_BETWEEN_MERGES * len(pieces) / schedule.words
        return Cluster(layout, weights, pieces, self.client, self.hosts, min(rounds_per_merge, max_rounds))


def _merges_in_run(replicas: int) -> int:
    """Return the number of merges in a whole run. Accuracy depends on it, and not on the words between two merges."""
    return round(30 * replicas**0.75)


@contextmanager
def place_workers(
    settings: Settings, words: int, threads: int, device: Device | None
) -> Iterator[Placement | DevicePlacement]:
    """Choose the workers for a corpus of `words` tokens. A cluster stays connected until the context ends.

    `threads` matters only for a GPU run, in which that many threads prepare the pieces.
    """
    if device:
        yield DevicePlacement(device, threads)
    elif settings.cluster:
        from multivec.engines.training import cluster

        with cluster.connect(settings.cluster) as client:
            yield Placement(_workers_by_host(cluster.threads_by_host(client), settings.threads, words), client)
    else:
        yield Placement(_workers_by_host([machine.usable_cores()], settings.threads, words), None)


def _workers_by_host(host_threads: list[int], requested_threads: int | None, words: int) -> list[int]:
    """Share the workers out in proportion to the hosts' threads. A host that gets none is left out."""
    workers = min(requested_threads or sum(host_threads), 1 + words // _WORDS_PER_WORKER)
    # Each worker goes to the host with the lowest load, which is its workers so far divided by its threads.
    loads = sorted((taken / threads, host) for host, threads in enumerate(host_threads) for taken in range(workers))
    return list(Counter(host for _, host in loads[:workers]).values())
