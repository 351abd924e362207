"""Numba with this project's options, a disk cache that cannot go stale, and a notice on first use."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc

from multivec.system import progress

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, arrays carry no reference counts for threads to fight over; so kernels cannot allocate.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic  # its stubs expect callers to pass the typing context
# Casts for kernels. A routine is compiled anew for each constant that it is passed without one.
integer: Callable[[Any], int] = cast(Any, np.int64)
flag: Callable[[Any], bool] = cast(Any, np.bool_)


@cache
def _fingerprint(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()[:8]


class _QuickCache(FunctionCache):
    """Loads without first importing all of Numba's compiler, which would take a third of a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _cached(compiled: Any, function: Callable[..., Any]) -> Any:
    # Numba notices edits to a function's own file only, so its neighbours' contents go into the cache's name.
    function.__qualname__ += "_" + _fingerprint(Path(str(sys.modules[function.__module__].__file__)).parent)
    with suppress(RuntimeError):  # no folder is writable: compile in every run
        compiled._cache = _QuickCache(function)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return cast(Function, _cached(_njit(nogil=True, **_OPTIONS)(function), function))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call through its `address`."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy", "_nrt": False})
    _cached(compiled, function).compile()
    return compiled


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("multivec."):
            self.given = True
            progress.note("Compiling for this processor. It takes a few seconds, and is kept for later runs.")

    def on_end(self, _ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
