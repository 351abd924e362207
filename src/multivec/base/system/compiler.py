"""Decorators that compile Python functions to machine code with Numba.

A *kernel* is a compiled function that Python calls. A *routine* is one that only kernels call. Kernels are compiled on
first use, with a notice, and are then kept on disk (`kernel_cache.py`). They go through the faster pipelines of
`lean.py`.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numba.core import event
from numba.core.ccallback import CFunc

from multivec.base.system import progress
from multivec.base.system.kernel_cache import KernelCache, source_fingerprint
from multivec.base.system.lean import Generated, Lean, Light
from multivec.base.system.signals import signals_deferred

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`), arrays have no reference counts for threads to contend for. The price is that
# kernels cannot allocate memory. With NumPy's error model, a division by zero raises nothing.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": Lean}

_njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic  # typed as Any, because its stubs expect callers to pass the typing context

# Casts for use within kernels. Numba compiles a routine anew for each literal that it is passed without a cast.
integer: Callable[[Any], int] = cast(Any, np.int64)
real: Callable[[Any], float] = cast(Any, np.float32)
flag: Callable[[Any], bool] = cast(Any, np.bool_)


def _cached(compiled: Any, function: Callable[..., Any]) -> Any:
    """Give Numba's object for a function our disk cache, and keep signals from being lost while it compiles."""
    # Numba notices an edit only in the function's own file. A hash of its whole folder is therefore put in
    # the function's name, which names the cache files.
    function.__qualname__ += "_" + source_fingerprint(Path(str(sys.modules[function.__module__].__file__)).parent)
    with suppress(RuntimeError):  # the function has no source file, so it is compiled in every run
        compiled._cache = KernelCache(function)
        compiled.compile = compiled._cache.taking_turns()(compiled.compile)
    compiled.compile = signals_deferred()(compiled.compile)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return cast(Function, _cached(_njit(nogil=True, **_OPTIONS)(function), function))


def light_kernel(function: Function) -> Function:
    """Compile a kernel that has no loop for LLVM to vectorise. It is optimised less, and so compiles faster."""
    return cast(Function, _cached(_njit(nogil=True, **_OPTIONS | {"pipeline_class": Light})(function), function))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function of generated vector instructions, which kernels call through its `address`."""
    compiled = CFunc(
        function, (signature.args, signature.return_type), {}, {"error_model": "numpy", "_nrt": False}, Generated
    )
    _cached(compiled, function).compile()
    return compiled


@contextmanager
def compiled_aside(function: Any, program: str, cores: int) -> Iterator[None]:
    """Compile a kernel in a second process while the block runs, if the cache lacks it and a core is free.

    `program` names a module that calls the kernel when it is run. This process later loads the result from the cache.
    """
    with ExitStack() as stack:
        is_python = Path(sys.executable or "").name.lower().startswith("python")  # not a frozen or embedding program
        cache = function._cache
        if cores > 1 and is_python and isinstance(cache, KernelCache) and cache.is_empty and cache.is_writable:
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
            silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                process = stack.enter_context(
                    subprocess.Popen([sys.executable, "-P", "-m", program], env=environment, **silent)
                )
                stack.callback(process.kill)
        yield


class _CompileNotice(event.Listener):
    """Explains the wait the first time that one of our functions is compiled in this process."""

    was_shown = False

    def on_start(self, started: Any) -> None:
        if not self.was_shown and started.data["dispatcher"].py_func.__module__.startswith("multivec."):
            self.was_shown = True
            progress.note("Compiling for this processor. It takes a few seconds, and is kept for later runs.")

    def on_end(self, _ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
