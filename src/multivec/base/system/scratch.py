"""Scratch files, which hold arrays that may be too large for memory.

They have no names, so the system frees them however the process ends, even if they are still mapped.
"""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import cause_of

# The number of tokens that `derived_ids` holds in memory at a time.
_BLOCK = 1 << 20


class ScratchFile:
    """A nameless file of arrays, which threads may share. Offsets and `size` are in bytes.

    The file is mapped only once it is complete. A write to a full disk raises an error, whereas a write to a mapped
    page would crash the process.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.size = 0
        self._lock = threading.Lock()
        with self._access():
            self._file = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115 (it outlives this call)
        self.close = weakref.finalize(self, self._file.close)

    def append(self, *arrays: np.ndarray) -> None:
        for array in arrays:
            self.write(self.size, array)
            self.size += array.nbytes

    def write(self, offset: int, array: np.ndarray) -> None:
        with self._access():
            self._file.seek(offset)
            unwritten = array.reshape(-1).view(np.uint8).data
            while unwritten:  # an unbuffered write may take only a part
                unwritten = unwritten[self._file.write(unwritten) :]

    def read(self, offset: int, count: int, dtype: type[np.integer]) -> np.ndarray:
        array = np.empty(count, dtype)
        with self._access():
            self._file.seek(offset)
            if self._file.readinto(array.data) != array.nbytes:
                raise OSError(0, "a file was cut short")
        return array

    def finish(self, dtype: type[np.integer], mode: Literal["r", "r+"] = "r") -> np.ndarray:
        """Close the file and return its content as a memory map. The map's `folder` is where the file lies."""
        with self._access(), self._file:
            if not self.size:  # an empty file cannot be mapped
                return np.frombuffer(b"", dtype)
            mapped: Any = np.memmap(self._file, dtype, mode)
        mapped.folder = self.folder
        return mapped

    @contextmanager
    def _access(self) -> Iterator[None]:
        """Hold the file's lock, and turn the system's errors into a message with a remedy."""
        try:
            with self._lock:
                yield
        except OSError as error:
            # Only training has a setting for the folder, but TMPDIR moves the default of every job.
            is_default = self.folder == Path(tempfile.gettempdir())
            setting = "the environment variable TMPDIR" if is_default else "scratch (--scratch)"
            raise InputError(
                f"cannot keep scratch files in {self.folder}: {cause_of(error)}; "
                f"free some space there, or set {setting} to another folder"
            ) from None


def scratch_folder(parent: str | None) -> Path:
    """Return the folder for a run's scratch files, by default the temporary folder, and check that it can be used."""
    folder = Path(parent or tempfile.gettempdir())
    ScratchFile(folder).close()
    return folder


def derived_ids(tokens: np.ndarray, derive: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Compute an int32 for each token with `derive`, which maps a block of tokens to a block of results.

    If the tokens are in a scratch file, the results go to another one in the same folder.
    """
    if not hasattr(tokens, "folder"):  # Only an array from `ScratchFile.finish` has one.
        return derive(tokens)
    file = ScratchFile(tokens.folder)
    for start in range(0, len(tokens), _BLOCK):
        file.append(derive(tokens[start : start + _BLOCK]))
    return file.finish(np.int32, "r+")
