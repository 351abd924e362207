"""Compiler pipelines for Numba that skip its repeated work, so that kernels compile faster.

Numba has LLVM optimise every function three times, and once more within each of its callers. Here a function that
only kernels call is not optimised or assembled by itself at all. Each kernel is optimised once, together with
everything that it calls.

The classes override private methods of Numba, which is why pyproject.toml puts an upper bound on its version.
"""

import gc
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# These passes of Numba deal with array expressions, closures and `with` blocks, none of which kernels have.
_UNNEEDED_PASSES = ("nopython_rewrites", "inline_closure_likes", "with_lifting")


class _UnoptimisedLibrary(JITCodeLibrary):
    """A code library, which is Numba's container for a function's LLVM code, with all optimising turned off."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


class _RoutineLibrary(_UnoptimisedLibrary):
    """The library of a function that only kernels call. Its code is optimised and assembled within theirs."""

    codegen = SimpleNamespace(set_env=lambda *_: None)  # the real one would write into code that is never assembled

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class _KernelLibrary(_UnoptimisedLibrary):
    """The library of a kernel. The kernel is optimised once, together with everything that it calls."""

    def add_llvm_module(self, module: Any) -> None:
        for function in module.functions:
            # The wrapper that Python calls is left unoptimised. It only unpacks the arguments, but it is by far the
            # longest function.
            if function.name.startswith("_ZN7cpython") and not function.is_declaration:
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        super().add_llvm_module(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal  # this lets LLVM drop unused arguments and copies
        passes, builder = self._passes()
        passes.run(self._final_module, builder)

    def _passes(self) -> tuple[Any, Any]:
        """Return LLVM's pass manager, and the pass builder that it runs with."""
        return self._codegen._module_pass_manager()


class _LightKernelLibrary(_KernelLibrary):
    """The library of a kernel that is optimised at level 1. Its loops are neither vectorised nor unrolled."""

    def _passes(self) -> tuple[Any, Any]:
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        return builder.getModulePassManager(), builder


class _GeneratedLibrary(_LightKernelLibrary):
    """The library of a function that `base/simd` generates. It is optimised already, so a few passes tidy it up."""

    def _passes(self) -> tuple[Any, Any]:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()  # This moves variables into registers.
        passes.add_simplify_cfg_pass()
        passes.add_loop_rotate_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        return passes, super()._passes()[1]


@cache
def _skip_blas_check() -> None:
    """Import the part of Numba that checks for SciPy's BLAS, but without the check, which takes a quarter of a second.

    SciPy is one of our dependencies, so the check could only succeed.
    """
    from numba.np import linalg

    check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = check


class Lean(Compiler):
    """The pipeline for most kernels, and for the functions that they call."""

    kernel_library = _KernelLibrary

    def __init__(self, typing: Any, target: Any, _library: Any, arguments: Any, result: Any, flags: Any, local: Any):
        _skip_blas_check()
        is_routine = flags.no_cpython_wrapper and flags.no_cfunc_wrapper
        library = (_RoutineLibrary if is_routine else self.kernel_library)(target.codegen(), "multivec")
        library.enable_object_caching()
        super().__init__(typing, target, library, arguments, result, flags, local)

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _UNNEEDED_PASSES]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        """Compile with the garbage collector off. Collecting among so many new objects takes a tenth longer."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()


class Light(Lean):
    """The pipeline for code that LLVM need not vectorise. Full optimising takes twice as long and gains nothing."""

    kernel_library = _LightKernelLibrary


class Generated(Lean):
    """The pipeline for a function whose whole body is generated vector instructions."""

    kernel_library = _GeneratedLibrary
