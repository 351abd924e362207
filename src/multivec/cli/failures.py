"""How a command ends: with a message and a status, never a traceback."""

import io
import os
import sys
import warnings
from collections.abc import Callable

from multivec.base.errors import InputError, MissingExtraError
from multivec.base.system import progress


class UsageError(InputError):
    """The arguments make no sense."""


def guarded(command: Callable[[], object]) -> int:
    """Run a command with UTF-8 output and plain warnings, and return its exit status."""
    if sys.stdout is None:  # closed by the caller
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_where, **_more: progress.write(f"warning: {message}")
            command()
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        _discard_output()
        return 141
    except (InputError, MissingExtraError) as error:
        return _fail(f"error: {error}", 2 if isinstance(error, UsageError) else 1)
    except MemoryError as error:
        return _fail(f"error: {str(error) or 'out of memory'}; try fewer words or a smaller dim")
    except OSError as error:
        return _fail(f"error: {error}")
    return 0


def _fail(message: str, status: int = 1) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    progress.write(message)
    return status


def _discard_output() -> None:
    """Python would try to flush it again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
