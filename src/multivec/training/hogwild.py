"""Threads that share the model without locks (Recht et al., 2011)."""

from collections.abc import Callable
from itertools import count

import numpy as np

from multivec.training.job import Job
from multivec.training.kernels.copies import merge_unlocked
from multivec.training.private import PrivateRows
from multivec.training.schedule import Pieces, Schedule
from multivec.training.team import ThreadTeam
from multivec.training.worker import Outcome

HOT_USES = 32  # a row that a piece touches this often is worth a private copy
MOST_HOT_BYTES = 8 << 20


class Hogwild(ThreadTeam):
    """Threads take the next piece as they come free."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: Pieces, schedule: Schedule) -> None:
        super().__init__(job, weights, pieces, schedule)
        private = job.frozen | self._hot_rows() if schedule.workers > 1 else job.frozen
        self._hire([PrivateRows(weights, private, originals=True) for _ in range(schedule.workers)])

    def _hot_rows(self) -> np.ndarray:
        uses = self.job.uses()
        hot = np.flatnonzero(uses >= HOT_USES * len(self.pieces))
        marked = np.zeros(len(uses), bool)
        marked[hot[np.argsort(-uses[hot])[: MOST_HOT_BYTES // self.weights.strides[0]]]] = True
        return marked

    def run(self, epoch: int, report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        order, workers = self.schedule.order(epoch).ravel().tolist(), self.schedule.workers
        tickets = count(self.done * workers)

        def work(index: int) -> None:
            worker = self.workers[index]
            while not self.stop[0] and (ticket := next(tickets)) < len(order):
                turn = self.schedule.turn(epoch, ticket // workers, order[ticket])
                outcome = worker.train(self.pieces[turn.piece], turn)
                merge_unlocked(worker.rows.copies, self.job.frozen)
                worker.rows.release()
                report(outcome)
                if pause():
                    break

        try:
            self._on_all_threads(work)
        finally:
            self.done = min(next(tickets), len(order)) // workers
