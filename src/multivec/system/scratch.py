"""The folder for a run's scratch files."""

import re
import shutil
import socket
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import getpid
from pathlib import Path

import numpy as np
import psutil

from multivec.errors import InputError

_BLOCK = 1 << 20


@contextmanager
def scratch_folder(parent: str | None) -> Iterator[Path]:
    """Removed at the end. Those that killed runs on this machine left behind are removed first."""
    place = Path(parent or tempfile.gettempdir())
    prefix = f"multivec-{zlib.crc32(socket.gethostname().encode()):08x}-"  # another machine's ids say nothing here
    with suppress(OSError):
        for entry in place.glob(prefix + "*"):
            if (left := re.fullmatch(prefix + r"(\d{1,9})-\w+", entry.name)) and not psutil.pid_exists(int(left[1])):
                shutil.rmtree(entry, ignore_errors=True)
    try:
        folder = tempfile.TemporaryDirectory(prefix=f"{prefix}{getpid()}-", dir=place, ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(f"cannot write in {place}: {error.strerror}; set scratch to another folder") from None
    with folder as name:
        yield Path(name)


def derived_ids(tokens: np.ndarray, derive: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """An int32 for each token, made a block at a time, in a scratch file beside theirs if they have one."""
    beside = getattr(tokens, "filename", None)
    if beside is None or not len(tokens):
        return derive(tokens)
    try:
        # Written, not just sized: a full disk is then an error, where writing to a map would be a crash.
        with tempfile.NamedTemporaryFile(dir=Path(beside).parent, delete=False) as file:
            file.writelines(derive(tokens[at : at + _BLOCK]).data for at in range(0, len(tokens), _BLOCK))
    except OSError as error:
        raise InputError(f"cannot write scratch files: {error.strerror}; set scratch to another folder") from None
    return np.memmap(file.name, np.int32, "r+")
