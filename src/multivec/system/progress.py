"""Progress and messages, on standard error: a bar on a terminal or in a notebook, plain lines anywhere else."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

DELAY = 0.5  # seconds of work before anything is shown
BAR_INTERVAL, LINE_INTERVAL = 0.2, 5.0

_screen = threading.RLock()  # guards standard error and the three below, which worker threads must see too
_hidden_blocks = 0
_open_tasks: list["Task"] = []
_bar_is_drawn = False


class Task:
    def __init__(self, title: str, total: float | None, unit: str) -> None:
        self.title, self.total, self.unit = title, total, unit
        self.done = 0.0
        self.loss: float | None = None
        self._started, self._counting = time.monotonic(), threading.Lock()

    def advance(self, amount: float, *, loss: float | None = None) -> None:
        """Count work as done. Any thread may call this."""
        with self._counting:
            self.done += amount
            if loss is not None:
                self.loss = loss

    def status(self, finished: bool = False) -> str:
        elapsed = max(time.monotonic() - self._started, 1e-9)
        parts = []
        if finished:
            parts.append(f"done in {_duration(elapsed)}")
        elif self.total:
            parts.append(f"{min(self.done / self.total, 1):.0%}")
        elif self.done:
            parts.append(f"{_amount(self.done)} {self.unit}".strip())
        if self.done and self.unit:
            parts.append(f"{_amount(self.done / elapsed)} {self.unit}/s")
        if self.loss is not None:
            parts.append(f"loss {self.loss:.3f}")
        if self.total and self.done and not finished:
            parts.append(f"{_duration(elapsed * max(self.total / self.done - 1, 0))} left")
        return ", ".join(parts) or "started"


@contextmanager
def task(title: str, total: float | None = None, unit: str = "") -> Iterator[Task]:
    """Report on the work in the block, if it lasts long enough to be worth it."""
    work = Task(title, total, unit)
    if _hidden_blocks or sys.stderr is None:
        yield work
        return
    display = _NotebookBar() if _in_notebook() else _TerminalBar() if _on_terminal() else _Lines()
    ended, seen = threading.Event(), threading.Event()

    def watch() -> None:
        pause = DELAY
        while not ended.wait(pause):
            with _screen, suppress(OSError, ValueError):  # a closed stream must not stop the work
                if not ended.is_set() and _open_tasks[-1] is work:
                    display.update(work)
                    seen.set()
            pause = display.interval if seen.is_set() else DELAY

    with _screen:
        _open_tasks.append(work)
    closing = "stopped"
    try:
        threading.Thread(target=watch, name="multivec-progress", daemon=True).start()
        yield work
        closing = work.status(finished=True)
    except (GeneratorExit, BrokenPipeError):  # the reader has all that it wants
        closing = work.status(finished=True) if isinstance(display, _NotebookBar) else ""
        raise
    finally:
        ended.set()
        with _screen:
            _open_tasks.remove(work)
            if seen.is_set() and closing:
                display.close(f"{title}: {closing}")
            elif seen.is_set():
                write("", end="")  # wipes the bar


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


def write(message: str, end: str = "\n") -> None:
    """A line on standard error that is never hidden. It takes the place of the bar, which is redrawn below it."""
    global _bar_is_drawn
    with _screen, suppress(OSError, ValueError):
        if sys.stderr is not None:
            print("\r\x1b[K" * _bar_is_drawn + message, end=end, file=sys.stderr, flush=True)
        _bar_is_drawn = False


class _Lines:
    interval = LINE_INTERVAL
    _reported: float | None = None

    def update(self, work: Task) -> None:
        if work.done != self._reported:
            self._reported = work.done
            write(f"{work.title}: {work.status()}")

    def close(self, message: str) -> None:
        write(message)


class _TerminalBar(_Lines):
    interval = BAR_INTERVAL

    def update(self, work: Task) -> None:
        global _bar_is_drawn
        from rich.console import Console

        console = Console(stderr=True)
        with console.capture() as drawn:
            console.print(_bar(work), width=console.width - 1)
        print("\r" + drawn.get().partition("\n")[0] + "\x1b[K", end="", file=sys.stderr, flush=True)
        _bar_is_drawn = True


class _NotebookBar(_Lines):
    """Redraws one output in place. Rich's own live display would need ipywidgets."""

    interval = BAR_INTERVAL
    _output: Any = None

    def update(self, work: Task) -> None:
        from IPython.display import display

        if self._output is None:
            self._output = display(_bar(work), display_id=True)
        else:
            self._output.update(_bar(work))

    def close(self, message: str) -> None:
        self._output.update({"text/plain": message}, raw=True)


def _bar(work: Task) -> Any:
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    row = Table.grid(padding=(0, 1))
    title, status = (Text(text, no_wrap=True, overflow="ellipsis") for text in (work.title, work.status()))
    row.add_row(title, ProgressBar(total=work.total or None, completed=work.done, width=20, style="grey62"), status)
    return row


def _on_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _amount(value: float) -> str:
    for size, prefix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:.1f}{prefix}"
    return f"{value:.3g}"


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
