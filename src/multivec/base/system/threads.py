"""Work on several threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from multivec.base.system.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(function: Callable[[Item], Result], items: Iterable[Item], threads: int | None) -> Iterator[Result]:
    """Like `map`. It reads only a few items ahead, and starts no thread for a single one."""
    items = iter(items)
    head = list(islice(items, 2))
    threads = 1 if len(head) < 2 else threads or usable_cores()
    items = chain(iter(head), items)
    del head  # or its blocks would be held to the end
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class _OneBlasThread:
    """Within the block BLAS has one thread, for work that brings its own. It gives the number that BLAS had.

    That number belongs to the whole process, so the first block to begin lowers it and the last to end restores it.
    """

    def __init__(self) -> None:
        self._lock, self._blocks = threading.Lock(), 0

    def __enter__(self) -> int:
        from threadpoolctl import ThreadpoolController

        with self._lock:
            if not self._blocks:
                blas = ThreadpoolController().select(user_api="blas")
                self._threads = min((library["num_threads"] for library in blas.info()), default=usable_cores())
                self._limit = blas.limit(limits=1)
            self._blocks += 1
            return min(self._threads, usable_cores())

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._blocks -= 1
            if not self._blocks:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
