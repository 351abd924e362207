"""Manage the GPU's memory, and compile and launch kernels, through CuPy. No other module uses CuPy."""

import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from multivec.base.errors import InputError, import_extra

# A kernel is launched with a number of warps and the fields of its one argument, which is a struct.
Kernel = Callable[[int, Mapping[str, Any]], None]

# The oldest compute capability that has `__grid_constant__`, written as CuPy writes it: 70 is 7.0 (Volta).
_MIN_COMPUTE_CAPABILITY = 70
# An empty kernel that takes its argument as the real ones do, so that a compiler which is too old fails on it.
_PROBE = 'extern "C" __global__ void probe(const int __grid_constant__ unused) {}'
# The status that CUDA's driver and runtime both give in a process that was forked from one that had used them.
_INITIALIZATION_ERROR = 3
# The threads in a warp. Every block is one warp.
_WARP_SIZE = 32
# The `struct` module's code for each type of scalar field.
_STRUCT_CODES = {int: "i", bool: "i", float: "f", np.uint64: "Q"}


class Device:
    """CuPy's current GPU. Work on it is queued, and only `download` waits for the queue."""

    def __init__(self) -> None:
        """Raise `InputError` unless there is a GPU that can run the kernels."""
        self._cupy = import_extra("cupy", "cuda")
        try:
            card = self._cupy.cuda.Device()
            self.multiprocessors: int = card.attributes["MultiProcessorCount"]
            capability = int(card.compute_capability)
            if capability >= _MIN_COMPUTE_CAPABILITY:
                self.compile(_PROBE)("probe")
        except Exception as error:  # The driver, the runtime, the compiler and their loader share no narrower type.
            raise _start_error(error) from error
        if capability < _MIN_COMPUTE_CAPABILITY:
            raise InputError(
                f"the GPU is too old: its compute capability is {capability / 10:.1f}, and device cuda needs "
                f"{_MIN_COMPUTE_CAPABILITY / 10:.1f} or later; choose a newer card with CUDA_VISIBLE_DEVICES, "
                "or leave device out to train on the processor"
            )

    def free_memory(self) -> int:
        """Return the free bytes on the card, including those that CuPy's pool holds unused."""
        return self._cupy.cuda.Device().mem_info[0] + self._cupy.get_default_memory_pool().free_bytes()

    def zeros(self, shape: int | tuple[int, ...], dtype: type) -> Any:
        return self._cupy.zeros(shape, dtype)

    def upload(self, array: np.ndarray) -> Any:
        """Copy an array to the card. CuPy goes through pinned memory, so the copy does not wait for queued work."""
        return self._cupy.asarray(array)

    def overwrite(self, target: Any, array: np.ndarray) -> None:
        """Copy `array` into `target`, which is on the card."""
        target.set(array.reshape(target.shape))

    def download(self, source: Any, array: np.ndarray) -> np.ndarray:
        """Wait for the queued work, copy `source` from the card into `array`, and return `array`."""
        source.get(out=array.reshape(source.shape))
        return array

    def release(self) -> None:
        """Give the memory of deleted arrays back, which CuPy's pools would otherwise keep from other programs."""
        self._cupy.get_default_memory_pool().free_all_blocks()
        self._cupy.get_default_pinned_memory_pool().free_all_blocks()

    def compile(self, source: str) -> Callable[[str], Kernel]:
        """Return a function that looks up the kernels of `source` by name. CuPy caches the compiled code on disk."""
        module = self._cupy.RawModule(code=source, options=("--std=c++17",))

        def kernel(name: str) -> Kernel:
            function = module.get_function(name)

            def launch(warps: int, fields: Mapping[str, Any]) -> None:
                data = bytearray(pack_struct(fields, lambda array: array.data.ptr))
                # CuPy passes an array of one record by value.
                record = np.frombuffer(data, [("words", "u8", (len(data) // 8,))])
                function((warps,), (_WARP_SIZE,), (record,))

            return launch

        return kernel


def _start_error(error: Exception) -> InputError:
    if getattr(error, "status", None) == _INITIALIZATION_ERROR:
        return InputError(
            f"device cuda cannot start CUDA in this process ({error}). That happens after a fork from a process that "
            'has used CUDA; start this one with multiprocessing.get_context("spawn"), or leave device out to train on '
            "the processor"
        )
    return InputError(
        f"device cuda found no usable NVIDIA GPU ({error}). If nvidia-smi shows one, check CUDA_VISIBLE_DEVICES. For a "
        "driver before 580, or a Volta card such as the V100, install cupy-cuda12x[ctk] in place of cupy-cuda13x. Or "
        "leave device out to train on the processor"
    )


def pack_struct(fields: Mapping[str, Any], address_of: Callable[[Any], int]) -> bytes:
    """Lay out `fields` in order as a C struct.

    A mapping becomes a nested struct, a list a C array, a device array a pointer, and None a null pointer. Every
    struct of the kernels holds a pointer, so all are aligned as pointers are.
    """

    def members(value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, Mapping | list):
            yield "0P", None  # This code pads to a pointer's alignment, and takes no value.
            for member in value if isinstance(value, list) else value.values():
                yield from members(member)
            yield "0P", None
        elif type(value) in _STRUCT_CODES:
            yield _STRUCT_CODES[type(value)], value
        else:
            yield "P", 0 if value is None else address_of(value)

    codes, values = zip(*members(fields), strict=True)
    return struct.pack("".join(codes), *(value for value in values if value is not None))
