"""Run work on several threads. This pays off for kernels and NumPy, which release the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator
from itertools import chain, islice
from typing import TypeVar

from multivec.base.system.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(function: Callable[[Item], Result], items: Iterable[Item], threads: int | None) -> Iterator[Result]:
    """Apply a function to the items on several threads, and yield the results in the items' order.

    It reads only one item ahead for each thread, so the items need not fit in memory. By default there is a thread for
    each usable core. A single item is handled on the calling thread.
    """
    items = iter(items)
    head = list(islice(items, 2))  # enough to tell whether there is more than one item
    threads = 1 if len(head) < 2 else threads or usable_cores()
    items = chain(iter(head), items)
    del head  # the list would keep its items in memory to the end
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


def for_each(function: Callable[[Item], object], items: Iterable[Item], threads: int | None) -> None:
    """Call a function for its effect on every item, on several threads."""
    deque(in_order(function, items, threads), maxlen=0)


class _OneBlasThread(ContextDecorator):
    """A context manager that limits BLAS to one thread, for work that runs its own threads.

    It gives the number of threads that BLAS had before, which is how many the work should use. The limit applies to
    the whole process, so the first block to begin sets it and the last one to end lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open_blocks = 0

    def __enter__(self) -> int:
        from threadpoolctl import ThreadpoolController

        with self._lock:
            if not self._open_blocks:
                blas = ThreadpoolController().select(user_api="blas")
                self._threads = min((library["num_threads"] for library in blas.info()), default=usable_cores())
                self._limit = blas.limit(limits=1)
            self._open_blocks += 1
            return min(self._threads, usable_cores())

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._open_blocks -= 1
            if not self._open_blocks:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
