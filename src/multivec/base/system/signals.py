"""When Ctrl-C and SIGTERM take effect."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from multivec.base.system import progress


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Let SIGTERM unwind as Ctrl-C does, so that progress is saved and drafts are removed."""

    def leave(number: int, _frame: object) -> None:
        progress.note("Terminated.")
        raise SystemExit(128 + number)

    ours = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if ours:
        signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Handle Ctrl-C and SIGTERM after the block: within llvmlite's callbacks and finalisers, exceptions are lost."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    arrived: dict[Any, Any] = {}
    try:
        for number in handlers:
            signal.signal(number, arrived.__setitem__)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number, frame in arrived.items():
            handlers[number](number, frame)


def uninterrupted(function: Callable[[], object]) -> None:
    """Signals reach only the main thread, so on another they cannot leave the work half done."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(function).result()
