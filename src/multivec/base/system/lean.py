"""A leaner path through LLVM. Numba optimises every function three times, and again in each of its callers."""

import gc
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Kernels have no array expressions or closures.
_UNNEEDED = ("nopython_rewrites", "inline_closure_likes", "with_lifting")


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


class _Part(_Unoptimised):
    """The code of a function that only kernels call. It is optimised and assembled as a part of theirs."""

    codegen = SimpleNamespace(set_env=lambda *_: None)  # Numba would write into the assembled code

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class _Whole(_Unoptimised):
    """A kernel with all that it calls, optimised once."""

    thorough = True

    def add_llvm_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython") and not function.is_declaration:
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")  # it only unpacks the arguments, but is the longest by far
        super().add_llvm_module(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal  # so that unused arguments and copies can go
        options = {} if self.thorough else {"opt": 1, "loop_vectorize": False, "slp_vectorize": False}
        passes, builder = self._codegen._module_pass_manager(**options)
        passes.run(self._final_module, builder)


class _Light(_Whole):
    thorough = False


class Lean(Compiler):
    whole = _Whole

    def __init__(self, typing: Any, target: Any, _library: Any, arguments: Any, result: Any, flags: Any, local: Any):
        is_part = flags.no_cpython_wrapper and flags.no_cfunc_wrapper
        library = (_Part if is_part else self.whole)(target.codegen(), "multivec")
        library.enable_object_caching()
        super().__init__(typing, target, library, arguments, result, flags, local)

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _UNNEEDED]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes so many objects that collecting garbage meanwhile takes a tenth of the time."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_on:
                gc.enable()


class Light(Lean):
    """For code whose vector instructions are written out. More optimising takes twice as long, and gains nothing."""

    whole = _Light
