"""Train on a Dask cluster, with data parallelism.

The *driver* is the process that the user started, and a *host* is a Dask worker. The run's workers are divided into
*shards*, one for each host at the start. The driver first sends each host the model and its shard's pieces of the
corpus. Then it repeats these steps:

1. It sends every host the last merge's deltas (changes to the weights) and the next few rounds.
2. Each host trains its replica of the model (see `host.py`), and returns its own deltas.
3. The driver merges those by Adasum (Maleki et al., 2021), and applies the result to its weights.

If a host is lost, its shard moves to another host, and the rounds since the last merge are run again.
"""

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
from multivec.engines.training.host import Replica, ShardResult
from multivec.engines.training.kernels.deltas import Deltas, apply_deltas, merge_deltas
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.schedule import Pieces, Round, merge_intervals
from multivec.engines.training.trainer import ReportTotals, Trainer

# The driver waits this long for the scheduler to answer.
CONNECT_SECONDS = 10
# It waits this long for a first host, or for a new one after all were lost.
_WAIT_SECONDS = 120
# A host drops a replica that has been unused for this long, since its driver was probably killed.
_ABANDONED_SECONDS = 3600
# Pieces and rows are sent in messages of about this size.
_MESSAGE_BYTES = 32 << 20
# The driver gives up after this many attempts at the same rounds.
_MAX_ATTEMPTS = 5

# On a host, these hold each run's replica, and when an idle replica was last used.
_replicas: dict[str, Replica] = {}
_last_used: dict[str, float] = {}


async def _on_host(run_id: str, method: str, *arguments: Any, dask_worker: Any) -> Any:
    """Run on a host: "start" or "end" a run's replica, or call the method of that name on it.

    The work is done on a thread, because the host's event loop must go on answering the scheduler.
    """
    _last_used.pop(run_id, None)  # A busy replica is never taken for abandoned.
    for other_id, last_used in list(_last_used.items()):
        if time.monotonic() - last_used > _ABANDONED_SECONDS:
            del _replicas[other_id], _last_used[other_id]
    if method == "end":
        _replicas.pop(run_id, None)
        return None
    answer = None
    if method == "start":
        layout, shards, piece_count = arguments
        folder = Path(dask_worker.local_directory)
        _replicas[run_id] = await asyncio.to_thread(Replica, layout, shards, piece_count, folder)
    else:
        answer = await asyncio.to_thread(getattr(_replicas[run_id], method), *arguments)
    _last_used[run_id] = time.monotonic()
    return answer


def connect(address: str) -> Any:
    """Return a Dask client of the scheduler at `address`."""
    distributed = import_extra("distributed", "cluster")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`") from None


def _hosts(client: Any) -> dict[str, int]:
    """Map each host's address to its threads, with the largest host first. Wait for a host if there is none."""
    if not client.nthreads():
        progress.note("Waiting for a Dask worker; start one with `dask worker ADDRESS`.")
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    return dict(sorted(client.nthreads().items(), key=lambda host: (-host[1], host[0])))


def threads_by_host(client: Any) -> list[int]:
    """Return each host's number of threads, after checking that all hosts have the driver's release."""
    try:
        host_versions = client.run(version, "multivec-toolkit", workers=list(_hosts(client)), on_error="return")
    except TimeoutError:
        raise InputError("the cluster has no workers; start some with `dask worker ADDRESS`") from None
    driver_version = version("multivec-toolkit")
    for host, host_version in host_versions.items():
        if host_version != driver_version:
            raise InputError(
                f"the Dask worker at {host} needs multivec-toolkit {driver_version}, as here (found: {host_version}); "
                "install that release there, and restart the worker"
            )
    return list(_hosts(client).values())


class Cluster(Trainer):
    """The driver's side of a run."""

    def __init__(
        self,
        layout: ModelLayout,
        weights: np.ndarray,
        pieces: Pieces,
        client: Any,
        shard_sizes: list[int],
        rounds_per_merge: float,
    ) -> None:
        """`shard_sizes` holds each shard's number of workers."""
        super().__init__(layout, weights, pieces)
        self._client, self._rounds_per_merge = client, rounds_per_merge
        self._run_id = secrets.token_hex(8)
        self._shards = [slice(start, stop) for start, stop in pairwise(accumulate(shard_sizes, initial=0))]
        self._active_hosts: list[str] = []  # It is empty while the shards need to be distributed.
        self._unsent_deltas = Deltas.with_room(0, weights.shape[1])  # the result of the last merge
        self._unsent_rows = np.empty(0, np.int64)  # rows that the caller changed after that merge
        # `benchmarks/long_runs.py` reports these.
        self.merges = 0
        self.bytes_sent = 0  # the deltas sent to each host
        self.bytes_received = 0  # the deltas received from all hosts

    def run(self, rounds: list[Round], report: ReportTotals, should_pause: Callable[[], bool]) -> None:
        for interval in merge_intervals(rounds, self._rounds_per_merge):
            results = self._train_with_retries(interval)
            uninterrupted(partial(self._merge, results, len(interval), report))
            if should_pause():
                break

    def set_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        super().set_rows(rows, values)
        self._unsent_rows = np.concatenate([self._unsent_rows, rows])

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_on_host, self._run_id, "end", on_error="ignore")

    def _train_with_retries(self, rounds: list[Round]) -> list[ShardResult]:
        for attempt in range(_MAX_ATTEMPTS):
            try:
                return self._train(rounds)
            except (OSError, KeyError) as error:  # A KeyError comes from a host that restarted and lost its replica.
                failure, self._active_hosts = error, []
                if self._client.status != "running" or isinstance(error, TimeoutError):
                    break
                progress.note("A Dask worker was lost; its work is shared out again.")
                time.sleep(attempt)
        raise ConnectionError(f"the cluster stopped answering ({failure}); check its scheduler and its workers")

    def _train(self, rounds: list[Round]) -> list[ShardResult]:
        """Bring the hosts up to date, let them train on the rounds, and return each shard's result."""
        if not self._active_hosts:
            self._distribute_shards()
        elif len(self._unsent_rows):
            self._call(self._active_hosts, "apply", self._unsent_deltas)
            self._send_rows(self._active_hosts, self._unsent_rows)
            self._unsent_deltas = self._unsent_deltas.first(0)
        self._unsent_rows = self._unsent_rows[:0]
        answers = self._call(self._active_hosts, "train", self._unsent_deltas, rounds)
        results = {shard: result for answer in answers for shard, result in answer.items()}
        return [results[shard] for shard in range(len(self._shards))]

    def _merge(self, results: list[ShardResult], round_count: int, report: ReportTotals) -> None:
        self._unsent_deltas = merge_deltas([result.deltas for result in results])
        apply_deltas(self._unsent_deltas, self.weights)
        self.rounds_done += round_count
        self.merges += 1
        self.bytes_sent += self._unsent_deltas.nbytes
        for result in results:
            self.bytes_received += result.deltas.nbytes
            for totals in result.totals:
                report(totals)

    def _distribute_shards(self) -> None:
        """Deal the shards out to the hosts that are alive, and send each host its pieces and the current weights."""
        hosts = list(_hosts(self._client))[: len(self._shards)]
        workers = self._shards[-1].stop
        pieces_by_worker = np.arange(len(self.pieces)).reshape(-1, workers)  # a column for each, as in `Schedule`
        for number, host in enumerate(hosts):
            shards = {shard: self._shards[shard] for shard in range(number, len(self._shards), len(hosts))}
            self._call([host], "start", self.layout, shards, len(self.pieces))
            indices = np.hstack([pieces_by_worker[:, columns] for columns in shards.values()]).ravel().tolist()
            piece_bytes = np.array([4 * self.pieces[index].words for index in indices])  # Tokens are int32.
            for message in runs(piece_bytes, _MESSAGE_BYTES):
                self._call([host], "store_pieces", {index: self.pieces[index] for index in indices[message]})
        self._send_rows(hosts, np.arange(self.layout.rows))
        self._active_hosts = hosts
        self._unsent_deltas = self._unsent_deltas.first(0)

    def _send_rows(self, hosts: list[str], rows: np.ndarray) -> None:
        rows_per_message = max(_MESSAGE_BYTES // self.weights.strides[0], 1)
        for message in slices(len(rows), rows_per_message):
            self._call(hosts, "set_rows", rows[message], self.weights[rows[message]])

    def _call(self, hosts: list[str], method: str, *arguments: Any) -> list[Any]:
        """Call `_on_host` on these hosts. An error is raised only after all have answered, so none is left busy."""
        answers = self._client.run(_on_host, self._run_id, method, *arguments, workers=hosts, on_error="return")
        for answer in answers.values():
            if isinstance(answer, BaseException):
                raise answer
        return list(answers.values())
