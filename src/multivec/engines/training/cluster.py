"""Training on Dask. Hosts train on their replicas, and the driver merges their changes and sends the result back."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from multivec.base.errors import InputError, import_extra
from multivec.base.system import progress
from multivec.base.system.signals import uninterrupted
from multivec.base.text.lines import runs, slices
from multivec.engines.training.host import Replica
from multivec.engines.training.kernels import deltas as changes
from multivec.engines.training.kernels.deltas import Changes
from multivec.engines.training.layout import Job
from multivec.engines.training.schedule import Pieces, Round, stretches
from multivec.engines.training.trainer import Team
from multivec.engines.training.worker import Outcome

CONNECT_SECONDS = 10
WAIT_SECONDS = 120  # for a first host, or for one to replace the last
ABANDONED_SECONDS = 3600  # after which a host drops the replica of a run whose driver was killed
_MESSAGE_BYTES = 32 << 20
_TRIES = 5

_replicas: dict[str, Replica] = {}
_used_at: dict[str, float] = {}


async def _on_host(run: str, method: str, *arguments: Any, dask_worker: Any) -> Any:
    """Off the host's event loop, which must go on answering the scheduler."""
    _used_at.pop(run, None)
    for name in [name for name, then in _used_at.items() if time.monotonic() - then > ABANDONED_SECONDS]:
        del _replicas[name], _used_at[name]
    answer = None
    if method == "start":
        job, seats, pieces = arguments
        _replicas[run] = await asyncio.to_thread(Replica, job, seats, pieces, Path(dask_worker.local_directory))
    elif method == "end":
        _replicas.pop(run, None)
        return None
    else:
        answer = await asyncio.to_thread(getattr(_replicas[run], method), *arguments)
    _used_at[run] = time.monotonic()
    return answer


def connect(address: str) -> Any:
    distributed = import_extra("distributed", "cluster")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`") from None


def _hosts(client: Any) -> dict[str, int]:
    """Each host's address and its threads, the largest first."""
    if not client.nthreads():
        progress.note("Waiting for a Dask worker; start one with `dask worker ADDRESS`.")
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    return dict(sorted(client.nthreads().items(), key=lambda host: (-host[1], host[0])))


def threads_of(client: Any) -> list[int]:
    try:
        versions = client.run(version, "multivec-toolkit", workers=list(_hosts(client)), on_error="return")
    except TimeoutError:
        raise InputError("the cluster has no workers; start some with `dask worker ADDRESS`") from None
    for host, found in versions.items():
        if found != (ours := version("multivec-toolkit")):
            raise InputError(f"the Dask worker at {host} needs multivec-toolkit {ours}, as here (found: {found})")
    return list(_hosts(client).values())


class Cluster(Team):
    """When a host is lost, its seat moves to another and the rounds since the last merge are run again."""

    def __init__(
        self, job: Job, weights: np.ndarray, pieces: Pieces, client: Any, seats: list[int], together: float
    ) -> None:
        """`seats` holds each one's number of workers. They merge after `together` rounds on average."""
        super().__init__(job, weights, pieces)
        self._client, self._name, self._together = client, secrets.token_hex(8), together
        self._seats = [slice(*ends) for ends in pairwise(accumulate(seats, initial=0))]
        self._placed: list[str] = []
        self._news = Changes.with_room(0, weights.shape[1])  # that the hosts have yet to hear of
        self._set = np.empty(0, np.int64)  # rows that were set after that
        self.merges = self.bytes_sent = self.bytes_received = 0  # for merges: to each host, and from all

    def _call(self, hosts: list[str], method: str, *arguments: Any) -> list[Any]:
        """Waits for every host, so that none is still busy with this call when the next one comes."""
        answers = self._client.run(_on_host, self._name, method, *arguments, workers=hosts, on_error="return")
        for answer in answers.values():
            if isinstance(answer, BaseException):
                raise answer
        return list(answers.values())

    def _place(self) -> None:
        """Share the seats out, and send each host its pieces and the model."""
        hosts, workers = list(_hosts(self._client))[: len(self._seats)], self._seats[-1].stop
        for number, host in enumerate(hosts):
            seats = dict(list(enumerate(self._seats))[number :: len(hosts)])
            self._call([host], "start", self.job, seats, len(self.pieces))
            own = np.hstack([np.arange(len(self.pieces)).reshape(-1, workers)[:, seat] for seat in seats.values()])
            indices = own.ravel().tolist()
            for run in runs(np.array([4 * self.pieces[index].words for index in indices]), _MESSAGE_BYTES):
                self._call([host], "keep", {index: self.pieces[index] for index in indices[run]})
        self._send_rows(hosts, np.arange(self.job.rows))
        self._placed, self._news = hosts, self._news.first(0)

    def _send_rows(self, hosts: list[str], rows: np.ndarray) -> None:
        for run in slices(len(rows), max(_MESSAGE_BYTES // self.weights.strides[0], 1)):
            self._call(hosts, "set_rows", rows[run], self.weights[rows[run]])

    def _train(self, rounds: list[Round]) -> list[tuple[list[Outcome], Changes]]:
        for attempt in range(_TRIES):
            try:
                if not self._placed:
                    self._place()
                elif len(self._set):
                    self._call(self._placed, "hear", self._news)
                    self._send_rows(self._placed, self._set)
                    self._news = self._news.first(0)
                self._set = self._set[:0]
                answers = self._call(self._placed, "train", self._news, rounds)
                results = {seat: result for answer in answers for seat, result in answer.items()}
                return [results[seat] for seat in range(len(self._seats))]
            except (OSError, KeyError) as error:  # a KeyError is from a host that was restarted
                failure, self._placed = error, []
                if self._client.status != "running" or isinstance(error, TimeoutError):
                    break
                progress.note("A Dask worker was lost; its work is shared out again.")
                time.sleep(attempt)
        raise ConnectionError(f"the cluster stopped answering ({failure})")

    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        for stretch in stretches(rounds, self._together):
            uninterrupted(partial(self._merge, self._train(stretch), len(stretch), report))
            if pause():
                break

    def _merge(
        self, results: list[tuple[list[Outcome], Changes]], rounds: int, report: Callable[[Outcome], None]
    ) -> None:
        self._news = changes.merged([own for _, own in results])
        changes.apply(self._news, self.weights)
        self.done += rounds
        self.merges += 1
        self.bytes_sent += self._news.nbytes
        for outcomes, own in results:
            self.bytes_received += own.nbytes
            for outcome in outcomes:
                report(outcome)

    def changed(self, rows: np.ndarray) -> None:
        self._set = rows

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_on_host, self._name, "end", on_error="ignore")
