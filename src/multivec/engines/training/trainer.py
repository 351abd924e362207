"""A trainer runs the workers through rounds of training. This module has its interface and a base class for threads.

| trainer | used for | how the workers share the weights |
| --- | --- | --- |
| `Hogwild` | threads, without a seed | They write to the same rows, without locks. |
| `Lockstep` | threads, with a seed | They train private copies, which are merged in a fixed order. |
| `Cluster` | several machines | Each machine trains a replica, and their changes are merged. |
| `DeviceTrainer` | a GPU | Its warps add their changes atomically. |
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round
from multivec.engines.training.worker import PieceTotals, Worker

# A trainer calls this with the totals of each finished piece, perhaps from several threads.
ReportTotals = Callable[[PieceTotals], None]


class Trainer(ABC):
    """Runs rounds of training on the weight matrix."""

    def __init__(self, layout: ModelLayout, weights: np.ndarray, pieces: PieceStore) -> None:
        self.layout = layout
        self.pieces = pieces
        self.rounds_done = 0  # in the current epoch
        self._weights = weights

    @property
    def weights(self) -> np.ndarray:
        """The weight matrix as trained so far."""
        return self._weights

    @abstractmethod
    def run(self, rounds: list[Round], report: ReportTotals, should_pause: Callable[[], bool]) -> None:
        """Train until the rounds end or `should_pause` returns True, and count them in `rounds_done`.

        An exception in the calling thread, such as Ctrl-C's, also stops it. `rounds_done` and the weights then still
        agree, so that a checkpoint can be saved.
        """

    def get_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return a copy of some rows. Unlike `weights`, it never fetches the whole matrix from a device."""
        return self._weights[rows]

    def set_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        """Overwrite some rows between two runs."""
        self._weights[rows] = values

    def close(self) -> None:  # noqa: B027
        """Release the trainer's memory on other machines or devices."""


class ThreadedTrainer(Trainer):
    """A trainer with a thread for each worker. The kernels release the GIL, so the threads run in parallel."""

    def _create_workers(self, private_rows: list[PrivateRows]) -> None:
        self.stop = np.zeros(1, bool)  # It is an array, so that running kernels see it change.
        self.workers = [Worker(self.layout, rows, self.stop) for rows in private_rows]

    def _on_all_threads(self, work: Callable[[int], None]) -> None:
        """Call `work(index)` for each worker on its own thread. An exception in any thread stops them all."""

        def work_or_stop_all(index: int) -> None:
            try:
                work(index)
            except BaseException:
                self.stop[0] = True
                raise

        with ThreadPoolExecutor(len(self.workers)) as pool:
            try:
                futures = [pool.submit(work_or_stop_all, index) for index in range(len(self.workers))]
                while wait(futures, timeout=0.2).not_done:  # A wait without a timeout would miss Ctrl-C on Windows.
                    pass
            except BaseException:
                self.stop[0] = True
                raise
        for future in futures:
            error = future.exception()
            # A broken barrier is only the consequence of another thread's error.
            if error and not isinstance(error, threading.BrokenBarrierError):
                raise error
