"""What all ways of running workers share."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from multivec.engines.training.layout import Job
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import PieceStore, Round
from multivec.engines.training.worker import Outcome, Worker


class Team(ABC):
    """`run` is stopped from outside by an exception in the calling thread. It leaves `done` and the weights in step."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: PieceStore) -> None:
        self.job, self._weights, self.pieces = job, weights, pieces
        self.done = 0  # rounds

    @property
    def weights(self) -> np.ndarray:
        """As trained so far."""
        return self._weights

    @abstractmethod
    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        """Train, and count the rounds in `done`, until they end or `pause` says so."""

    def changed(self, rows: np.ndarray) -> None:  # noqa: B027
        """These rows of the weights were set between two runs."""

    def close(self) -> None:  # noqa: B027
        pass


class ThreadTeam(Team):
    def _hire(self, rows: list[PrivateRows]) -> None:
        self.stop = np.zeros(1, bool)
        self.workers = [Worker(self.job, own, self.stop) for own in rows]

    def _on_all_threads(self, work: Callable[[int], None]) -> None:
        def guarded(index: int) -> None:
            try:
                work(index)
            except BaseException:
                self.stop[0] = True
                raise

        with ThreadPoolExecutor(len(self.workers)) as pool:
            futures = []
            try:
                futures += [pool.submit(guarded, index) for index in range(len(self.workers))]
                while wait(futures, timeout=0.2).not_done:  # an endless wait would miss Ctrl-C on Windows
                    pass
            except BaseException:
                self.stop[0] = True
                raise
        for error in filter(None, (future.exception() for future in futures)):
            if not isinstance(error, threading.BrokenBarrierError):
                raise error
