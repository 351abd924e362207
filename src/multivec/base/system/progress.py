"""Show progress and messages on standard error.

tqdm draws the bars. It redraws them in place on a terminal or in a notebook, and elsewhere it writes a line every few
seconds, so that a log stays readable. Control characters in a message or a title are always escaped.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from multivec.base.system.terminal import escape_controls

# Work that ends within this many seconds shows no progress at all.
DELAY = 0.5
# The seconds between two drawings of a bar on a terminal.
BAR_INTERVAL = 0.2
# The seconds between two lines of progress in a log.
LINE_INTERVAL = 5.0

# This lock guards standard error and the two variables below. They are global because worker threads need them too.
_screen_lock = threading.RLock()
_hiding_blocks = 0  # the number of `shown(False)` blocks that are open
_bars: dict["Task", Any] = {}  # the tqdm bar of each task that is on the screen


class Task:
    """The count of how much of a piece of work is done, and the latest loss if the work is training."""

    def __init__(self) -> None:
        self.done = 0.0
        self.loss: float | None = None
        self._lock = threading.Lock()

    def advance(self, amount: float, *, loss: float | None = None) -> None:
        """Count more work as done. Any thread may call this."""
        with self._lock:
            self.done += amount
            if loss is not None:
                self.loss = loss


@contextmanager
def task(title: str, total: float | None = None, unit: str = "") -> Iterator[Task]:
    """Show the progress of the work in the block, which reports it by calling `advance` on the task.

    With a `total`, the share that is done and the time left are shown. With a `unit`, the speed is shown too.
    """
    work = Task()
    if _hiding_blocks or sys.stderr is None:
        yield work
        return
    display = _TaskDisplay(work, title, total, unit)
    final_layout = "stopped"  # the text of the line that stays on the screen
    try:
        threading.Thread(target=display.keep_drawing, name="multivec-progress", daemon=True).start()
        yield work
        final_layout = "done in {elapsed}" + display.speed_and_loss
    except (GeneratorExit, BrokenPipeError):  # the reader wants no more results, which is not worth a line
        final_layout = ""
        raise
    finally:
        display.close(final_layout)


@contextmanager
def shown(visible: bool) -> Iterator[None]:
    """If `visible` is false, hide progress and notes within the block, in every thread and in every inner block."""
    global _hiding_blocks
    step = 0 if visible else 1
    with _screen_lock:
        _hiding_blocks += step
    try:
        yield
    finally:
        with _screen_lock:
            _hiding_blocks -= step


def note(message: str) -> None:
    """Write a line on standard error, unless progress is hidden."""
    if not _hiding_blocks:
        write(message)


def write(message: str) -> None:
    """Write a line on standard error, even if progress is hidden. Any bar is redrawn below it."""
    with _screen_lock, suppress(OSError, ValueError):
        for bar in _bars.values():
            bar.clear()
        if sys.stderr is not None:
            print(escape_controls(message), file=sys.stderr, flush=True)


class _TaskDisplay:
    """Draws one task. A thread does the drawing, because a single step of the work can take minutes."""

    def __init__(self, work: Task, title: str, total: float | None, unit: str) -> None:
        self._work, self._title, self._total, self._unit = work, title, total, unit
        self._started = time.time()
        self._ended = threading.Event()
        self._in_place = _can_redraw()
        # This and the other layouts are in tqdm's `bar_format`. The postfix holds the loss.
        self.speed_and_loss = ", {rate_noinv_fmt}{postfix}" if unit else "{postfix}"

    def keep_drawing(self) -> None:
        """Draw the task from time to time until it ends. A log gets a line only if the work has advanced."""
        pause, last_drawn = DELAY, None
        while not self._ended.wait(pause):
            with _screen_lock, suppress(OSError, ValueError):  # a closed stream must not stop the work
                if self._ended.is_set() or (not self._in_place and self._work.done == last_drawn):
                    continue
                pause = BAR_INTERVAL if self._in_place else LINE_INTERVAL
                last_drawn = self._work.done
                if self._work not in _bars:
                    _bars[self._work] = self._new_bar()
                self._update(_bars[self._work], self._running_layout())
                _bars[self._work].refresh()

    def close(self, layout: str) -> None:
        """Stop drawing. If the task was ever drawn, leave a last line in this layout, or none if that is empty."""
        self._ended.set()
        with _screen_lock, suppress(OSError, ValueError):
            if self._work in _bars:
                bar = _bars.pop(self._work)
                self._update(bar, layout)
                bar.leave, bar.delay = bool(layout), 0
                bar.close()

    def _running_layout(self) -> str:
        if not self._total:
            return "{n_fmt}{unit}" + self.speed_and_loss
        share = "{percentage:.0f}% |{bar:20}|" if self._in_place else "{percentage:.0f}%"
        return share + self.speed_and_loss + ", {remaining} left"

    def _update(self, bar: Any, layout: str) -> None:
        bar.bar_format = "{desc}: " + layout
        bar.start_t = self._started  # the bar was created later than the work began
        bar.n = min(self._work.done, self._total) if self._total else self._work.done
        bar.postfix = None if self._work.loss is None else f"loss {self._work.loss:.3f}"

    def _new_bar(self) -> Any:
        place = {"file": sys.stderr, "dynamic_ncols": True} if self._in_place else {"file": _Log(), "position": 0}
        title, total = escape_controls(self._title), self._total or None
        return _bar_class()(desc=title, total=total, unit=f" {self._unit}", unit_scale=True, delay=DELAY, **place)


class _Log:
    """A stream that turns each drawing of a bar into a line on standard error."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


@cache
def _bar_class() -> type:
    """Subclass tqdm so that it leaves neither its monitor thread nor a multiprocessing lock in the user's process."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": _screen_lock})


def _can_redraw() -> bool:
    in_notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    return in_notebook or (sys.stderr.isatty() and os.environ.get("TERM") != "dumb")
