"""Threads that train in rounds, so that a seed gives the same bits."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import chain

import numpy as np

from multivec.engines.training.kernels.copies import merge_in_order
from multivec.engines.training.layout import Job
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round, stretches
from multivec.engines.training.trainer import ThreadTeam
from multivec.engines.training.worker import Outcome

ROUNDS_PER_MERGE = 2  # on average


class Merger:
    """Private rows for every worker, and their merging into the model in a fixed order."""

    def __init__(self, job: Job, weights: np.ndarray, workers: int) -> None:
        self._frozen, self._slots = job.frozen, np.empty((workers, job.rows), np.int32)
        self.rows = [PrivateRows(weights, np.ones(job.rows, bool), slots=slots) for slots in self._slots]
        self._privates = np.array([rows.copies.private for rows in self.rows], np.int64)

    def merge(self, worker: int) -> None:
        """One worker's share. All shares may run at once."""
        scratch = np.empty(len(self.rows) + len(self.rows[worker].held()[0]) + 1, np.int64)
        merge_in_order(self.rows[worker].copies, worker, self._slots, self._privates, self._frozen, scratch)


class Lockstep(ThreadTeam):
    """Each worker trains on private copies, which are merged after a few rounds. Timing cannot change the result."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: PieceStore, workers: int) -> None:
        super().__init__(job, weights, pieces)
        self._merger = Merger(job, weights, workers)
        self._hire(self._merger.rows)

    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        left = deque(stretches(rounds, ROUNDS_PER_MERGE))
        outcomes: list[list[Outcome]] = [[] for _ in self.workers]
        whole = going = True

        def trained() -> None:
            nonlocal whole
            whole = not self.stop[0]  # a stretch that was cut short is thrown away

        def merged() -> None:
            nonlocal going
            if whole:
                self.done += len(left.popleft())
                for outcome in chain(*outcomes):
                    report(outcome)
            going = whole and bool(left) and not pause()

        barriers = [threading.Barrier(len(self.workers), action) for action in (trained, merged)]

        def work(index: int) -> None:
            worker = self.workers[index]
            try:
                while going:
                    own = (turns[index] for turns in left[0])
                    outcomes[index] = [worker.train(self.pieces[turn.piece], turn) for turn in own]
                    barriers[0].wait()
                    if whole:
                        self._merger.merge(index)
                    barriers[1].wait()
                    worker.rows.release()
            except BaseException:
                for barrier in barriers:
                    barrier.abort()
                raise

        self._on_all_threads(work)
