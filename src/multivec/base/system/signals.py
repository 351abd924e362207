"""Control when Ctrl-C and the signals that ask a process to end take effect."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from multivec.base.system import progress

# `kill` and job schedulers send SIGTERM. A terminal that closes sends SIGHUP, which Windows does not have.
_TERMINATING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise `SystemExit` within the block, so that they unwind the stack as Ctrl-C does.

    By default they end the process at once, which leaves drafts and temporary files behind and saves no checkpoint.
    A signal that the program already handles or ignores, as under `nohup`, is left alone.
    """
    unhandled = [
        number for number in _TERMINATING if _can_set_handlers() and signal.getsignal(number) == signal.SIG_DFL
    ]

    def terminate(received: int, _frame: object) -> None:
        if received != signal.SIGTERM:
            # The terminal and the shell each send SIGHUP, and the second must not cut the cleaning up short.
            signal.signal(received, signal.SIG_IGN)
        progress.note("Terminated.")
        raise SystemExit(128 + received)  # Shells use this exit status for a process that a signal ended.

    try:
        for number in unhandled:
            signal.signal(number, terminate)
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Run the handlers of Ctrl-C, SIGTERM and SIGHUP after the block instead of within it.

    Use it for steps that must not be left half done, and around llvmlite, whose callbacks swallow exceptions.
    """
    numbers = [signal.SIGINT, *_TERMINATING] if _can_set_handlers() else []
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    frames_by_signal: dict[Any, Any] = {}
    try:
        for number in handlers:
            signal.signal(number, frames_by_signal.__setitem__)  # This handler only records the signal and its frame.
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number, frame in frames_by_signal.items():
            handlers[number](number, frame)


def uninterrupted(function: Callable[[], object]) -> None:
    """Run a function to its end even if a signal arrives. It runs on another thread, where Python raises no signal."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(function).result()


def _can_set_handlers() -> bool:
    return threading.current_thread() is threading.main_thread()
