"""How many workers train, where, and how they share the model."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from multivec.corpus.encoded import Corpus
from multivec.settings import Settings
from multivec.system import machine
from multivec.system.threads import one_blas_thread
from multivec.training.hogwild import Hogwild
from multivec.training.job import Job
from multivec.training.lockstep import Lockstep
from multivec.training.objectives.subwords import sharing_for
from multivec.training.schedule import Pieces, Schedule
from multivec.training.team import Team

WORDS_PER_WORKER = 50_000  # with less text than this, one more worker costs accuracy and saves no time


@dataclass(frozen=True)
class Crew:
    workers: int
    piece_words: int  # that a worker trains on between two merges
    client: Any  # Dask's, or None for this machine's threads

    @contextmanager
    def team(self, job: Job, weights: np.ndarray, corpus: Corpus, repeats: Sequence[int], seed: int) -> Iterator[Team]:
        settings, pieces = job.settings, Pieces(corpus, self.piece_words, self.workers, repeats)
        plans = job, weights, pieces, Schedule(self.workers, len(pieces) // self.workers, settings.epochs, seed)
        team: Team
        if self.client:
            from multivec.training.cluster import Cluster

            team = Cluster(*plans, self.client)
        elif settings.seed is not None and (self.workers > 1 or settings.checkpoint):
            team = Lockstep(*plans)  # only it can take back half a piece
        else:
            team = Hogwild(*plans)
        with closing(team), one_blas_thread if settings.contrast else nullcontext():
            yield team


@contextmanager
def hire_crew(settings: Settings, words: int, languages: int) -> Iterator[Crew]:
    def crew(offered: int, client: Any) -> Crew:
        workers = min(settings.threads or offered, 1 + words // WORDS_PER_WORKER)
        in_step = client is not None or (settings.seed is not None and workers > 1)
        return Crew(workers, _piece_words(words, workers, languages, in_step, settings), client)

    if settings.cluster:
        from multivec.training import cluster

        with cluster.connect(settings.cluster) as client:
            yield crew(cluster.threads_of(client), client)
    else:
        yield crew(machine.usable_cores(), None)


def _piece_words(words: int, workers: int, languages: int, in_step: bool, settings: Settings) -> int:
    """Fewer cost time; more cost accuracy, the more workers meet."""
    size = 2**20 // max(workers * (workers - 1), 2) if in_step else 2**17
    if settings.subwords:
        size = min(size, sharing_for(languages).piece)
    if settings.contrast:
        size = max(size, 2**14)  # a batch needs some hundred pairs
    return max(min(size, words // (8 * workers)), 2**11)
