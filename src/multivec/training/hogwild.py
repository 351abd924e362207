"""Threads that share the model without locks (Recht et al., 2011)."""

from collections.abc import Callable
from itertools import count

import numpy as np

from multivec.training.job import Job
from multivec.training.kernels.copies import merge_unlocked
from multivec.training.private import PrivateRows
from multivec.training.schedule import PieceStore, Round
from multivec.training.team import ThreadTeam
from multivec.training.worker import Outcome

HOT_USES, LEAST_HOT_USES = 512, 32  # of a row in a piece: by all other threads, and by each
MOST_HOT_BYTES = 8 << 20


class Hogwild(ThreadTeam):
    """Threads take the next piece as they come free."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: PieceStore, workers: int) -> None:
        super().__init__(job, weights, pieces)
        hot = self._hot_rows(workers) if workers > 1 else np.zeros(job.rows, bool)
        self._hire([PrivateRows(weights, job.frozen | hot, originals=True) for _ in range(workers)])
        for worker in self.workers:
            worker.rows.reserve(np.flatnonzero(hot))

    def _hot_rows(self, workers: int) -> np.ndarray:
        """A copy learns a little more slowly, and pays only where threads would often meet."""
        uses, most = self.job.uses(), MOST_HOT_BYTES // self.weights.strides[0]
        if self.job.ngrams:  # threads would hand down to their own copy what a word learned from another's, and diverge
            uses[self.job.ngrams.rows] = 0
        least = max(HOT_USES / (workers - 1), LEAST_HOT_USES) * len(self.pieces)
        return uses > max(least, np.partition(uses, -most)[-most] if len(uses) > most else 0)

    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        turns, tickets = [turn for turns in rounds for turn in turns], count()

        def work(index: int) -> None:
            worker = self.workers[index]
            while not self.stop[0] and (ticket := next(tickets)) < len(turns):
                turn = turns[ticket]
                outcome = worker.train(self.pieces[turn.piece], turn)
                merge_unlocked(worker.rows.copies, self.job.frozen)
                worker.rows.release()
                report(outcome)
                if pause():
                    break

        try:
            self._on_all_threads(work)
        finally:
            self.done += min(next(tickets), len(turns)) // len(self.workers)
