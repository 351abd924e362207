"""Hogwild (Recht et al., 2011): threads update the shared weights without locks.

Updates are sparse, so threads seldom collide. The exceptions are the *hot* rows, such as frequent words' outputs,
which would bounce between the cores' caches. Each thread trains a private copy of those, and merges it by Adasum
after each piece. `benchmarks/gpu.py` measures the accuracy for many threads.
"""

from collections.abc import Callable
from itertools import count

import numpy as np

from multivec.engines.training.kernels.adasum import merge_unlocked
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round
from multivec.engines.training.trainer import ReportTotals, ThreadedTrainer

# A row is hot if a piece updates it more often than this.
_HOT_USES = 16
# A thread's copies of hot rows take at most this many bytes.
_MAX_HOT_BYTES = 8 << 20
# A copy of an input row costs accuracy, and the more so the more threads there are. So its uses are divided by the
# number of other threads, but at most by this.
_MAX_INPUT_DIVISOR = 4
# From this many updates of a row in a piece, two threads' changes to it mostly repeat each other.
_SETTLING_USES = 500


class Hogwild(ThreadedTrainer):
    """Each thread takes the next piece as soon as it is free, so the result depends on timing."""

    def __init__(self, layout: ModelLayout, weights: np.ndarray, pieces: PieceStore, workers: int) -> None:
        super().__init__(layout, weights, pieces)
        uses = layout.expected_uses() / len(pieces)
        is_hot = self._hot_rows(uses, workers) if workers > 1 else np.zeros(layout.rows, bool)
        # A damping of 1 merges changes by Adasum, and 0 adds them up. It nears 1 for a row that is updated often enough
        # to converge within one piece. The more threads there are, the sooner a plain sum overshoots.
        settling_uses = _SETTLING_USES / max(workers - 1, 1) ** 3
        self._dampings = uses / (uses + settling_uses)
        # A frozen row is copied too, and its copy is never merged.
        is_private = layout.frozen | is_hot
        self._create_workers([PrivateRows(weights, is_private, keep_originals=True) for _ in range(workers)])

    def _hot_rows(self, uses: np.ndarray, workers: int) -> np.ndarray:
        """Mark the rows that each thread should copy, given how often a piece updates each row."""
        layout, uses = self.layout, uses.copy()
        # With subwords no input is copied. A thread would pass on to the n-grams what a word had learned from another
        # thread's copy, and training would diverge.
        input_weight = 0 if layout.subwords else 1 / min(workers - 1, _MAX_INPUT_DIVISOR)
        for language in layout.languages.values():
            uses[language.inputs] *= input_weight
        if layout.subwords:
            uses[layout.subwords.rows] = 0
        max_rows = _MAX_HOT_BYTES // self.weights.strides[0]
        cutoff = np.partition(uses, -max_rows)[-max_rows] if len(uses) > max_rows else 0
        return uses > max(_HOT_USES, cutoff)

    def run(self, rounds: list[Round], report: ReportTotals, should_pause: Callable[[], bool]) -> None:
        assignments = [assignment for round_ in rounds for assignment in round_]
        counter = count()  # It numbers the pieces as threads take them. The GIL makes `next` atomic.

        def work(index: int) -> None:
            worker = self.workers[index]
            while not self.stop[0] and (number := next(counter)) < len(assignments):
                assignment = assignments[number]
                totals = worker.train(self.pieces[assignment.piece], assignment)
                merge_unlocked(worker.rows.copies, self.layout.frozen, self._dampings)
                worker.rows.release()
                report(totals)
                if should_pause():
                    break

        try:
            self._on_all_threads(work)
        finally:
            pieces_taken = min(next(counter), len(assignments))
            self.rounds_done += pieces_taken // len(self.workers)
