"""Threads that share the model without locks (Recht et al., 2011)."""

from collections.abc import Callable
from itertools import count

import numpy as np

from multivec.engines.training.kernels.copies import merge_unlocked
from multivec.engines.training.layout import Job
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round
from multivec.engines.training.trainer import ThreadTeam
from multivec.engines.training.worker import Outcome

HOT_USES = 16  # a row that a piece touches this often is worth a private copy
_SETTLING_USES = 500  # in a piece, from which two threads' changes to a row mostly repeat each other
MOST_HOT_BYTES = 8 << 20


class Hogwild(ThreadTeam):
    """Threads take the next piece as they come free."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: PieceStore, workers: int) -> None:
        super().__init__(job, weights, pieces)
        uses = job.uses() / len(pieces)
        hot = self._hot_rows(uses, workers) if workers > 1 else np.zeros(job.rows, bool)
        # Below that, changes that point the same way should add up. The more threads add, the sooner they overshoot.
        self._cautions = uses / (uses + _SETTLING_USES / max(workers - 1, 1) ** 3)
        self._hire([PrivateRows(weights, job.frozen | hot, originals=True) for _ in range(workers)])

    def _hot_rows(self, uses: np.ndarray, workers: int) -> np.ndarray:
        """A copy of an input costs accuracy, so it must be far busier.

        With subwords there is none: a thread would hand down what a word had learned from another's copy, and diverge.
        """
        uses, most = uses.copy(), MOST_HOT_BYTES // self.weights.strides[0]
        for words in self.job.languages.values():
            uses[words.inputs] *= 0 if self.job.ngrams else min((workers - 1) / 64, 1)
        if self.job.ngrams:
            uses[self.job.ngrams.rows] = 0
        return uses > max(HOT_USES, np.partition(uses, -most)[-most] if len(uses) > most else 0)

    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        turns, tickets = [turn for turns in rounds for turn in turns], count()

        def work(index: int) -> None:
            worker = self.workers[index]
            while not self.stop[0] and (ticket := next(tickets)) < len(turns):
                turn = turns[ticket]
                outcome = worker.train(self.pieces[turn.piece], turn)
                merge_unlocked(worker.rows.copies, self.job.frozen, self._cautions)
                worker.rows.release()
                report(outcome)
                if pause():
                    break

        try:
            self._on_all_threads(work)
        finally:
            self.done += min(next(tickets), len(turns)) // len(self.workers)
