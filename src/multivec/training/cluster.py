"""Lockstep rounds on Dask. Each host keeps a replica of the model and its workers' pieces; only touched rows travel."""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from multivec.errors import InputError, import_extra
from multivec.system import progress
from multivec.system.threads import one_blas_thread, uninterrupted
from multivec.text.lines import slices
from multivec.training.job import Job
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.lockstep import Merger
from multivec.training.private import PrivateRows
from multivec.training.schedule import Piece, Pieces, Schedule, Turn
from multivec.training.team import Team
from multivec.training.worker import Outcome, Worker

CONNECT_SECONDS = 10
WAIT_SECONDS = 120  # for a first host, or for one to replace the last
ABANDONED_SECONDS = 3600  # after which a host drops the replica of a run whose driver was killed
_MESSAGE_BYTES = 64 << 20
_TRIES = 5

Change = tuple[np.ndarray, np.ndarray]  # rows, and their values


class Replica:
    """What a host keeps between rounds."""

    def __init__(self, job: Job, workers: list[int]) -> None:
        self.used_at = time.monotonic()
        self._job, self._weights, self._pieces = job, padded_zeros(job.rows, job.settings.dim), dict[int, Piece]()
        everything, never = np.ones(job.rows, bool), np.zeros(1, bool)
        self._workers = {index: Worker(job, PrivateRows(self._weights, everything), never) for index in workers}

    def keep(self, pieces: dict[int, Piece]) -> None:
        self._pieces |= pieces

    def apply(self, change: Change) -> None:
        self._weights[change[0], : self._job.settings.dim] = change[1]

    def train(self, change: Change, turns: list[Turn]) -> dict[int, tuple[Outcome, Change]]:
        def work(index: int) -> tuple[Outcome, Change]:
            worker, turn = self._workers[index], turns[index]
            outcome = worker.train(self._pieces[turn.piece], turn)
            rows, values = worker.rows.held()
            touched = rows.copy(), values[:, : self._job.settings.dim].copy()
            worker.rows.release()
            return outcome, touched

        self.apply(change)
        with (
            one_blas_thread if self._job.settings.contrast else nullcontext(),
            ThreadPoolExecutor(len(self._workers)) as pool,
        ):
            return dict(zip(self._workers, pool.map(work, self._workers), strict=True))


_replicas: dict[str, Replica] = {}


async def _on_host(run: str, method: str, *arguments: Any) -> Any:
    """Off the host's event loop, which must go on answering the scheduler."""
    if method == "start":
        for name in [name for name, old in _replicas.items() if time.monotonic() - old.used_at > ABANDONED_SECONDS]:
            del _replicas[name]
        _replicas[run] = await asyncio.to_thread(Replica, *arguments)
    elif method == "end":
        _replicas.pop(run, None)
    else:
        _replicas[run].used_at = time.monotonic()
        return await asyncio.to_thread(getattr(_replicas[run], method), *arguments)
    return None


def connect(address: str) -> Any:
    distributed = import_extra("distributed", "cluster")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`") from None


def _hosts(client: Any) -> dict[str, int]:
    """Each host's address and its threads."""
    if not client.nthreads():
        progress.note("Waiting for a Dask worker; start one with `dask worker ADDRESS`.")
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    return dict(sorted(client.nthreads().items()))


def threads_of(client: Any) -> int:
    try:
        versions = client.run(version, "multivec-toolkit", workers=list(_hosts(client)), on_error="return")
    except TimeoutError:
        raise InputError("the cluster has no workers; start some with `dask worker ADDRESS`") from None
    for host, found in versions.items():
        if found != (ours := version("multivec-toolkit")):
            raise InputError(f"the Dask worker at {host} needs multivec-toolkit {ours}, as here (found: {found})")
    return sum(_hosts(client).values())


class Cluster(Team):
    """The driver holds the model and merges. When a host is lost, its workers move and the round is run again."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: Pieces, schedule: Schedule, client: Any) -> None:
        super().__init__(job, weights, pieces, schedule)
        self._client, self._name = client, secrets.token_hex(8)
        self._merger = Merger(job, weights, schedule.workers)
        self._placed: list[str] = []
        self._change = self._values_of(np.empty(0, np.int32))
        self.bytes_sent = self.bytes_received = 0  # in rounds, to each host and from all

    def _values_of(self, rows: np.ndarray) -> Change:
        return rows, self.weights[rows, : self.job.settings.dim]

    def _call(self, hosts: list[str], method: str, *arguments: Any) -> list[Any]:
        """Waits for every host, so that none is still busy with this call when the next one comes."""
        answers = self._client.run(_on_host, self._name, method, *arguments, workers=hosts, on_error="return")
        for answer in answers.values():
            if isinstance(answer, BaseException):
                raise answer
        return list(answers.values())

    def _place(self) -> None:
        """Share the workers out by the hosts' threads, and send each host the model and its pieces."""
        threads, workers = _hosts(self._client), self.schedule.workers
        seats = sorted((seat / count, host) for host, count in threads.items() for seat in range(count))
        homes = [seats[index % len(seats)][1] for index in range(workers)]
        hosts = sorted(set(homes))
        for host in hosts:
            self._call([host], "start", self.job, [index for index in range(workers) if homes[index] == host])
            own = [piece for piece in range(len(self.pieces)) if homes[piece % workers] == host]
            for first in range(0, len(own), 64):
                self._call([host], "keep", {piece: self.pieces[piece] for piece in own[first : first + 64]})
        for run in slices(self.job.rows, max(_MESSAGE_BYTES // self.weights.strides[0], 1)):
            self._call(hosts, "apply", self._values_of(np.arange(run.start, run.stop)))
        self._placed = hosts

    def _train(self, turns: list[Turn]) -> dict[int, tuple[Outcome, Change]]:
        for attempt in range(_TRIES):
            try:
                if not self._placed:
                    self._place()
                answers = self._call(self._placed, "train", self._change, turns)
                return {index: result for answer in answers for index, result in answer.items()}
            except (OSError, KeyError) as error:  # a KeyError is from a host that was restarted
                failure, self._placed = error, []
                if self._client.status != "running" or isinstance(error, TimeoutError):
                    break
                progress.note("A Dask worker was lost; its work is shared out again.")
                time.sleep(attempt)
        raise ConnectionError(f"the cluster stopped answering ({failure})")

    def run(self, epoch: int, report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        for pieces in self.schedule.order(epoch).tolist()[self.done :]:
            results = self._train([self.schedule.turn(epoch, self.done, piece) for piece in pieces])
            uninterrupted(partial(self._merge, [results[index] for index in range(len(pieces))], report))
            if pause():
                break

    def _merge(self, results: list[tuple[Outcome, Change]], report: Callable[[Outcome], None]) -> None:
        touched = np.zeros(self.job.rows, bool)
        for rows, (_, change) in zip(self._merger.rows, results, strict=True):
            rows.hold(*change)
            touched[change[0]] = True
            self.bytes_received += change[0].nbytes + change[1].nbytes
        for index in range(len(results)):
            self._merger.merge(index)
        for rows, (outcome, _) in zip(self._merger.rows, results, strict=True):
            rows.release()
            report(outcome)
        self._change = self._values_of(np.flatnonzero(touched).astype(np.int32))
        self.bytes_sent += self._change[0].nbytes + self._change[1].nbytes
        self.done += 1

    def changed(self, rows: np.ndarray) -> None:
        self._change = self._values_of(np.union1d(self._change[0], rows).astype(np.int32))

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_on_host, self._name, "end", on_error="ignore")
