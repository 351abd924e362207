"""Turn a command's expected failures into a message and an exit status. Only a bug gives a traceback."""

import io
import os
import sys
import warnings
from collections.abc import Callable

from multivec.base.errors import InputError, MissingExtraError
from multivec.base.system import progress
from multivec.base.system.signals import exit_on_sigterm

# The exit statuses. The last two follow the shell's rule of 128 plus the signal's number.
_FAILED = 1
_WRONG_USAGE = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class UsageError(InputError):
    """The command's arguments are missing, unknown or contradictory."""


class ExitStatus(Exception):
    """Raise `ExitStatus(3)` to end a command with that exit status and no error message."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


def guarded(command: Callable[[], object]) -> int:
    """Run a command with UTF-8 output and one-line warnings, and return its exit status."""
    if sys.stdout is None:  # the caller closed it
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with warnings.catch_warnings(), exit_on_sigterm():
            warnings.showwarning = lambda message, *_where, **_more: progress.write(f"warning: {message}")
            status = _run(command)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        _discard_output()
        return _PIPE_CLOSED
    except UsageError as error:
        return _fail(f"error: {error}", _WRONG_USAGE)
    except (InputError, MissingExtraError, OSError) as error:
        return _fail(f"error: {error}", _FAILED)
    except MemoryError as error:
        return _fail(f"error: {str(error) or 'out of memory'}; try a smaller input, or free some memory", _FAILED)
    return status


def _run(command: Callable[[], object]) -> int:
    try:
        command()
    except ExitStatus as chosen:
        return chosen.status
    return 0


def _fail(message: str, status: int) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    progress.write(message)
    return status


def _discard_output() -> None:
    """Point standard output at the null device. Python would otherwise fail to flush it at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
