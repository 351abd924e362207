"""The disk cache of compiled kernels: Numba's own cache, changed so that it never makes a run fail.

Code that cannot be loaded is compiled again, and code that cannot be saved is simply not kept. Numba saves in the first
writable folder of these: `NUMBA_CACHE_DIR`, the `__pycache__` beside the source, and the user's cache folder. The
read-only folders that it passes over are still read, so kernels that were compiled into a container image are used.

The classes override private methods of Numba, which is why pyproject.toml puts an upper bound on its version.
"""

import hashlib
import inspect
import os
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from numba.core import caching, config
from numba.core.compiler_lock import global_compiler_lock

# The longest time to wait for another process that is compiling the same function, before compiling it here too.
_WAIT_SECONDS = 20


@cache
def source_fingerprint(folder: Path) -> str:
    """Hash all the Python files of a folder."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()[:8]


class _CheckedFiles(caching.IndexDataCacheFile):
    """One function's cache files in one folder. Each entry also holds a checksum and its own key.

    The checksum is needed because damaged machine code can still unpickle. The key is needed because an index that was
    rebuilt can point to another signature's file.
    """

    def save(self, key: Any, data: Any) -> None:
        content = self._dump((self._version, key, data))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, content = super().load(key) or (None, b"")
            if zlib.crc32(content) == checksum:
                version, saved_key, data = pickle.loads(content)
                if (version, saved_key) == (self._version, key):
                    return data
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}


class _LayeredFiles:
    """One function's cache files in several folders. Code is loaded from any of them, and saved in the last."""

    def __init__(self, layers: list[_CheckedFiles]) -> None:
        self.layers = layers

    def load(self, key: Any) -> Any:
        return next(filter(None, (layer.load(key) for layer in self.layers)), None)

    def save(self, key: Any, data: Any) -> None:
        self.layers[-1].save(key, data)

    def flush(self) -> None:
        self.layers[-1].flush()


class _ReadOnlyLocator(caching.UserWideCacheLocator):
    """The last resort when no folder is writable. Without it, Numba would give the function no cache at all."""

    def ensure_cache_path(self) -> None:
        pass


class _CacheImplementation(caching.CompileResultCacheImpl):
    _locator_classes: Any = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)


class KernelCache(caching.FunctionCache):
    """The cache of one kernel, for all its signatures."""

    _impl_class = _CacheImplementation

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        read_only = takewhile(lambda folder: folder != self._cache_path, _cache_folders(function))
        name, stamp = self._impl.filename_base, self._impl.locator.get_source_stamp()
        self._files = _LayeredFiles([_CheckedFiles(folder, name, stamp) for folder in (*read_only, self._cache_path)])
        self._cache_file: Any = self._files

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The method that this replaces first imports all of Numba's compiler, which takes a third of a second.
        with suppress(Exception):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            self._save_overload(signature, compiled)

    @property
    def is_empty(self) -> bool:
        return not any(layer._load_index() for layer in self._files.layers)

    @property
    def is_writable(self) -> bool:
        return os.access(self._cache_path, os.W_OK)

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """Wait for any other process that is compiling the function for the first time, and then use its result."""
        with global_compiler_lock, ExitStack() as locks:
            if self.is_empty:
                from filelock import FileLock

                with suppress(OSError):  # this includes the timeout
                    locks.enter_context(FileLock(f"{self._files.layers[-1]._index_path}.lock", _WAIT_SECONDS))
            yield


def _cache_folders(function: Callable[..., Any]) -> list[str]:
    """List the folders that Numba tries for a function's cache, in its order."""
    locators: list[Any] = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
    if config.CACHE_DIR:  # type: ignore[attr-defined]
        locators.insert(0, caching.UserProvidedCacheLocator)
    return [locator(function, inspect.getfile(function)).get_cache_path() for locator in locators]
