"""Scratch files. They have no names, so the system frees them however the process ends, and even while mapped."""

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

_BLOCK = 1 << 20


class ScratchFile:
    """Arrays in a file that threads may share.

    It is written, not mapped, until it is complete: a full disk is then an error, where a mapped page would be a crash.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.size, self._lock = folder, 0, threading.Lock()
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
            left = array.reshape(-1).view(np.uint8).data
            while left:
                left = left[self._file.write(left) :]

    def read(self, offset: int, count: int, dtype: type[np.integer]) -> np.ndarray:
        array = np.empty(count, dtype)
        with self._access():
            self._file.seek(offset)
            if self._file.readinto(array.data) != array.nbytes:
                raise OSError(0, "a file was cut short")
        return array

    def finish(self, dtype: type[np.integer], mode: Literal["r", "r+"] = "r") -> np.ndarray:
        """The content as a map, which keeps the file alive and knows its `folder`."""
        with self._access(), self._file:
            if not self.size:  # which cannot be mapped
                return np.frombuffer(b"", dtype)
            mapped: Any = np.memmap(self._file, dtype, mode)
        mapped.folder = self.folder
        return mapped

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise InputError(
                f"cannot keep scratch files in {self.folder}: {cause_of(error)}; "
                "free some space, or set scratch to another folder (the scratch setting, --scratch)"
            ) from None


def scratch_folder(parent: str | None) -> Path:
    """Where a run's scratch files go. Fails now if they could not."""
    folder = Path(parent or tempfile.gettempdir())
    ScratchFile(folder).close()
    return folder


def derived_ids(tokens: np.ndarray, derive: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """An int32 for each token, made a block at a time, in a scratch file beside theirs if they have one."""
    if not hasattr(tokens, "folder"):
        return derive(tokens)
    file = ScratchFile(tokens.folder)
    for at in range(0, len(tokens), _BLOCK):
        file.append(derive(tokens[at : at + _BLOCK]))
    return file.finish(np.int32, "r+")
