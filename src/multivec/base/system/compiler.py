"""Numba with this project's options, a disk cache that is never stale and never fatal, and a notice on first use."""

import hashlib
import os
import pickle
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock

from multivec.base.system import progress
from multivec.base.system.lean import Lean, Light
from multivec.base.system.signals import signals_deferred

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, arrays carry no reference counts for threads to fight over; so kernels cannot allocate.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": Lean}
_WAIT_SECONDS = 20

_njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic  # its stubs expect callers to pass the typing context
# Casts for kernels. A routine is compiled anew for each constant that it is passed without one.
integer: Callable[[Any], int] = cast(Any, np.int64)
real: Callable[[Any], float] = cast(Any, np.float32)
flag: Callable[[Any], bool] = cast(Any, np.bool_)


@cache
def _fingerprint(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()[:8]


class _CheckedFiles(IndexDataCacheFile):
    """Damaged code can still unpickle, and a rebuilt index can point to another signature's file."""

    def save(self, key: Any, data: Any) -> None:
        content = self._dump((self._version, key, data))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        checksum, content = super().load(key) or (None, b"")
        if zlib.crc32(content) != checksum:
            return None
        version, saved_key, data = pickle.loads(content)
        return data if (version, saved_key) == (self._version, key) else None

    def _load_index(self) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            return super()._load_index()
        return {}


class _Cache(FunctionCache):
    """Whatever cannot be loaded is compiled again, and whatever cannot be saved is not kept."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # Numba's own method first imports all of its compiler, in a third of a second
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            self._save_overload(signature, compiled)

    @property
    def is_empty(self) -> bool:
        return not self._cache_file._load_index()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """While another process compiles the function, wait for its result."""
        with global_compiler_lock, ExitStack() as held:
            if self.is_empty:
                from filelock import FileLock

                with suppress(OSError):  # as a timeout is
                    held.enter_context(FileLock(f"{self._cache_file._index_path}.lock", _WAIT_SECONDS))
            yield


def _cached(compiled: Any, function: Callable[..., Any]) -> Any:
    # Numba notices edits to a function's own file only, so its neighbours' contents go into the cache's name.
    function.__qualname__ += "_" + _fingerprint(Path(str(sys.modules[function.__module__].__file__)).parent)
    with suppress(RuntimeError):  # no folder is writable: compile in every run
        compiled._cache = _Cache(function)
        compiled.compile = compiled._cache.turn()(compiled.compile)
    compiled.compile = signals_deferred()(compiled.compile)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return cast(Function, _cached(_njit(nogil=True, **_OPTIONS)(function), function))


def light_kernel(function: Function) -> Function:
    """A `kernel` that has no loop for LLVM to vectorise, and so compiles faster."""
    return cast(Function, _cached(_njit(nogil=True, **_OPTIONS | {"pipeline_class": Light})(function), function))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def spliced(function: Function) -> Function:
    """Like `inlined`, but before typing, so that a large function is not optimised both alone and in its caller."""
    return cast(Function, _njit(inline="always", **_OPTIONS)(function))


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call through its `address`."""
    compiled = CFunc(
        function, (signature.args, signature.return_type), {}, {"error_model": "numpy", "_nrt": False}, Light
    )
    _cached(compiled, function).compile()
    return compiled


@contextmanager
def compiled_aside(function: Any, program: str, cores: int) -> Iterator[None]:
    """If the kernel has never been compiled, let a second process run the module `program`, which calls it."""
    with ExitStack() as stack:
        is_python = Path(sys.executable or "").name.lower().startswith("python")  # not a frozen or embedding program
        if cores > 1 and is_python and isinstance(function._cache, _Cache) and function._cache.is_empty:
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
            silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                process = stack.enter_context(
                    subprocess.Popen([sys.executable, "-P", "-m", program], env=environment, **silent)
                )
                stack.callback(process.kill)
        yield


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("multivec."):
            self.given = True
            progress.note("Compiling for this processor. It takes a few seconds, and is kept for later runs.")

    def on_end(self, _ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
