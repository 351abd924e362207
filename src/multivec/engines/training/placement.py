"""How many workers train, where, and how they share the model."""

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
from multivec.engines.training.cuda.trainer import OnDevice
from multivec.engines.training.layout import Job
from multivec.engines.training.local import local_team
from multivec.engines.training.lockstep import ROUNDS_PER_MERGE
from multivec.engines.training.matrix import check_memory
from multivec.engines.training.schedule import Pieces, Schedule, words_in_epoch
from multivec.engines.training.trainer import Team

WORDS_PER_WORKER = 50_000  # with less text than this, one more worker costs accuracy and saves no time
_LEAST_PIECE, _FREE_PIECE, _MOST_PIECE = 2**11, 2**18, 2**20  # words; the second for threads that are not in step
_MERGES_FOR_SUBWORDS = 300  # an n-gram moves slowly, and Adasum halves what all workers agree on
_MOST_APART = 2**26  # words that a worker trains on between two merges of hosts, on average


@dataclass(frozen=True)
class Placement:
    hosts: list[int]  # each one's workers
    client: Any  # Dask's, or None for this machine alone

    @property
    def workers(self) -> int:
        return sum(self.hosts)

    def check_memory(self, job: Job) -> None:
        check_memory(job, self.workers)

    def plan(self, corpus: Corpus, repeats: Sequence[int], settings: Settings, seed: int) -> tuple[Pieces, Schedule]:
        """Shorter pieces cost time. Longer ones cost accuracy, the more workers meet."""
        words = words_in_epoch(corpus, repeats)
        in_step = self.workers if settings.seed is not None else len(self.hosts)
        size = min(_MOST_PIECE if settings.seed is not None else _FREE_PIECE, corpus.size // (8 * self.workers))
        if in_step > 1:
            merges = max(merges_for(in_step), _MERGES_FOR_SUBWORDS if settings.subwords and not self.client else 0)
            size = min(size, words * settings.epochs // (self.workers * merges * ROUNDS_PER_MERGE))
        pieces = Pieces(corpus, max(size, _LEAST_PIECE), self.workers, repeats)
        return pieces, Schedule(self.workers, len(pieces) // self.workers, words, settings.epochs, seed)

    def team(self, job: Job, weights: np.ndarray, pieces: Pieces, schedule: Schedule) -> Team:
        if not self.client:
            return local_team(job, weights, pieces, self.workers, exact_stop=bool(job.settings.checkpoint))
        from multivec.engines.training.cluster import Cluster

        together = schedule.rounds * schedule.epochs / merges_for(len(self.hosts))
        most = _MOST_APART * len(pieces) / schedule.words
        return Cluster(job, weights, pieces, self.client, self.hosts, min(together, most))


def merges_for(workers: int) -> int:
    """In a whole run. Accuracy depends on their number, not on the words between two."""
    return round(30 * workers**0.75)


@contextmanager
def place_workers(settings: Settings, words: int, threads: int) -> Iterator[Placement | OnDevice]:
    def deal(offered: list[int], client: Any) -> Placement:
        """The workers are dealt out in proportion to the threads that each host offers."""
        workers = min(settings.threads or sum(offered), 1 + words // WORDS_PER_WORKER)
        seats = sorted((seat / cores, host) for host, cores in enumerate(offered) for seat in range(workers))
        return Placement(list(Counter(host for _, host in seats[:workers]).values()), client)

    if settings.device == "cuda":
        yield OnDevice(Device(), threads)
    elif settings.cluster:
        from multivec.engines.training import cluster

        with cluster.connect(settings.cluster) as client:
            yield deal(cluster.threads_of(client), client)
    else:
        yield deal([machine.usable_cores()], None)
