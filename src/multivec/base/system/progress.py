"""Progress and messages on standard error. tqdm draws: in place on a terminal or in a notebook, else line by line."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from multivec.base.system.terminal import escape_controls

DELAY = 0.5  # seconds of work before anything is shown
BAR_INTERVAL, LINE_INTERVAL = 0.2, 5.0

_screen = threading.RLock()  # guards standard error and the two below, which worker threads must see too
_hidden_blocks = 0
_bars: dict["Task", Any] = {}


class Task:
    def __init__(self) -> None:
        self.done = 0.0
        self.loss: float | None = None
        self._counting = threading.Lock()

    def advance(self, amount: float, *, loss: float | None = None) -> None:
        """Count work as done. Any thread may call this."""
        with self._counting:
            self.done += amount
            self.loss = self.loss if loss is None else loss


@contextmanager
def task(title: str, total: float | None = None, unit: str = "") -> Iterator[Task]:
    """Report on the work in the block, if it lasts long enough to be worth it."""
    work, started, ended = Task(), time.time(), threading.Event()
    if _hidden_blocks or sys.stderr is None:
        yield work
        return
    in_place, rates = _can_redraw(), ", {rate_noinv_fmt}" * bool(unit) + "{postfix}"
    share = "{percentage:.0f}%" + " |{bar:20}|" * in_place
    running = share + rates + ", {remaining} left" if total else "{n_fmt}{unit}" + rates

    def set_state(layout: str) -> None:
        bar = _bars[work]
        bar.bar_format, bar.start_t, bar.n = "{desc}: " + layout, started, min(work.done, total or work.done)
        bar.postfix = None if work.loss is None else f"loss {work.loss:.3f}"

    def watch() -> None:
        """A thread draws, since one step of the work can take minutes."""
        pause, logged = DELAY, None
        while not ended.wait(pause):
            with _screen, suppress(OSError, ValueError):  # a closed stream must not stop the work
                if not ended.is_set() and (in_place or work.done != logged):
                    pause, logged = BAR_INTERVAL if in_place else LINE_INTERVAL, work.done
                    if work not in _bars:
                        _bars[work] = _new_bar(title, total, unit, in_place)
                    set_state(running)
                    _bars[work].refresh()

    closing = "stopped"
    try:
        threading.Thread(target=watch, name="multivec-progress", daemon=True).start()
        yield work
        closing = "done in {elapsed}" + rates
    except (GeneratorExit, BrokenPipeError):  # the reader has all that it wants
        closing = ""
        raise
    finally:
        ended.set()
        with _screen, suppress(OSError, ValueError):
            if work in _bars:
                set_state(closing)
                bar = _bars.pop(work)
                bar.leave, bar.delay = bool(closing), 0
                bar.close()


@contextmanager
def shown(visible: bool) -> Iterator[None]:
    """With False, hide all progress and notes within the block: in every thread, and whatever inner blocks ask."""
    global _hidden_blocks
    with _screen:
        _hidden_blocks += not visible
    try:
        yield
    finally:
        with _screen:
            _hidden_blocks -= not visible


def note(message: str) -> None:
    if not _hidden_blocks:
        write(message)


def write(message: str) -> None:
    """A line on standard error that is never hidden. It takes the place of the bar, which is redrawn below it."""
    with _screen, suppress(OSError, ValueError):
        for bar in _bars.values():
            bar.clear()
        if sys.stderr is not None:
            print(escape_controls(message), file=sys.stderr, flush=True)


class _Log:
    """A stream on which each drawing of a bar becomes a line."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


def _new_bar(title: str, total: float | None, unit: str, in_place: bool) -> Any:
    place = {"file": sys.stderr, "dynamic_ncols": True} if in_place else {"file": _Log(), "position": 0}
    return _tqdm()(
        desc=escape_controls(title), total=total or None, unit=f" {unit}", unit_scale=True, delay=DELAY, **place
    )


@cache
def _tqdm() -> type:
    """Without the thread and the multiprocessing lock that tqdm would leave in the caller's process."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": _screen})


def _can_redraw() -> bool:
    in_notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    return in_notebook or (sys.stderr.isatty() and os.environ.get("TERM") != "dumb")
