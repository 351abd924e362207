"""Train deterministically on several threads, so that a seed gives the same bits in every run.

For a few rounds, each thread trains private copies of the rows that it touches, while the shared weights stay fixed.
Then all threads wait for each other, and merge the copies in a fixed order by Adasum (see `kernels/adasum.py`).
"""

import threading
from collections import deque
from collections.abc import Callable
from itertools import chain

import numpy as np

from multivec.engines.training.kernels.adasum import merge_in_order
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round, merge_intervals
from multivec.engines.training.trainer import ReportTotals, ThreadedTrainer
from multivec.engines.training.worker import PieceTotals

# The mean number of rounds between two merges.
ROUNDS_PER_MERGE = 2


class RowMerger:
    """Holds every worker's private rows, and merges them into the shared weights."""

    def __init__(self, layout: ModelLayout, weights: np.ndarray, workers: int) -> None:
        self._frozen = layout.frozen
        self._slots = np.empty((workers, layout.rows), np.int32)
        self.rows = [PrivateRows(weights, np.ones(layout.rows, bool), slots=slots) for slots in self._slots]
        self._private_addresses = np.array([rows.copies.private for rows in self.rows], np.int64)

    def merge(self, worker: int) -> None:
        """Do one worker's part of the merge. The parts touch different rows, so they may all run at once."""
        rows = self.rows[worker]
        scratch = np.empty(len(self.rows) + len(rows.copied_rows()) + 1, np.int64)
        merge_in_order(rows.copies, worker, self._slots, self._private_addresses, self._frozen, scratch)


class Lockstep(ThreadedTrainer):
    """Threads alternate between training and merging, with a barrier after each. Timing cannot change the result."""

    def __init__(self, layout: ModelLayout, weights: np.ndarray, pieces: PieceStore, workers: int) -> None:
        super().__init__(layout, weights, pieces)
        self._merger = RowMerger(layout, weights, workers)
        self._create_workers(self._merger.rows)

    def run(self, rounds: list[Round], report: ReportTotals, should_pause: Callable[[], bool]) -> None:
        intervals = deque(merge_intervals(rounds, ROUNDS_PER_MERGE))
        totals_by_worker: list[list[PieceTotals]] = [[] for _ in self.workers]
        interval_is_complete = keep_going = True

        # One thread runs each of these two while the others wait at its barrier, so all see the same decisions.
        def after_training() -> None:
            nonlocal interval_is_complete
            interval_is_complete = not self.stop[0]  # An interval that was cut short is thrown away.

        def after_merging() -> None:
            nonlocal keep_going
            if interval_is_complete:
                self.rounds_done += len(intervals.popleft())
                for totals in chain(*totals_by_worker):
                    report(totals)
            keep_going = interval_is_complete and bool(intervals) and not should_pause()

        all_trained = threading.Barrier(len(self.workers), after_training)
        all_merged = threading.Barrier(len(self.workers), after_merging)

        def work(index: int) -> None:
            worker = self.workers[index]
            try:
                while keep_going:
                    assignments = (round_[index] for round_ in intervals[0])
                    totals_by_worker[index] = [
                        worker.train(self.pieces[assignment.piece], assignment) for assignment in assignments
                    ]
                    all_trained.wait()
                    if interval_is_complete:
                        self._merger.merge(index)
                    all_merged.wait()
                    worker.rows.release()
            except BaseException:
                all_trained.abort()
                all_merged.abort()
                raise

        self._on_all_threads(work)
