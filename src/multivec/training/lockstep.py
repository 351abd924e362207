"""Threads that train in rounds, so that a seed gives the same bits."""

import threading
from collections.abc import Callable

import numpy as np

from multivec.training.job import Job
from multivec.training.kernels.copies import merge_in_order
from multivec.training.private import PrivateRows
from multivec.training.schedule import Pieces, Schedule
from multivec.training.team import ThreadTeam
from multivec.training.worker import Outcome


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
    """In a round each worker trains on private copies, which are then merged. Timing cannot change the result."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: Pieces, schedule: Schedule) -> None:
        super().__init__(job, weights, pieces, schedule)
        self._merger = Merger(job, weights, schedule.workers)
        self._hire(self._merger.rows)

    def run(self, epoch: int, report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        order = self.schedule.order(epoch).tolist()
        outcomes = [Outcome()] * len(self.workers)
        whole = going = True

        def trained() -> None:
            nonlocal whole
            whole = not self.stop[0]  # a round that was cut short is thrown away

        def merged() -> None:
            nonlocal going
            self.done += whole
            for outcome in outcomes if whole else ():
                report(outcome)
            going = whole and self.done < self.schedule.rounds and not pause()

        barriers = [threading.Barrier(len(self.workers), action) for action in (trained, merged)]

        def work(index: int) -> None:
            worker = self.workers[index]
            try:
                while going:
                    turn = self.schedule.turn(epoch, self.done, order[self.done][index])
                    outcomes[index] = worker.train(self.pieces[turn.piece], turn)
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
