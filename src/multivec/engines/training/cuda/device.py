"""The GPU, through CuPy: its memory, and compiling and launching kernels."""

import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from multivec.base.errors import InputError, import_extra

Kernel = Callable[[int, Mapping[str, Any]], None]  # takes a number of warps, and the fields of its one argument

_CODES = {int: "i", bool: "i", float: "f", np.uint64: "Q"}


class Device:
    """CuPy's current one. Work on it is queued, and only `download` waits for that."""

    def __init__(self) -> None:
        self._cupy = cupy = import_extra("cupy", "cuda")
        try:
            self.multiprocessors: int = cupy.cuda.Device().attributes["MultiProcessorCount"]
            self.compile('extern "C" __global__ void nothing() {}')("nothing")
        except Exception as error:  # the driver, the runtime, the compiler and their loader share no narrower kind
            raise InputError(
                f"device cuda found no usable NVIDIA GPU ({error}). If nvidia-smi shows one, check "
                "CUDA_VISIBLE_DEVICES, and for a driver before 580, install cupy-cuda12x[ctk] in place of "
                "cupy-cuda13x; or leave device out to train on the processor"
            ) from error

    def free_memory(self) -> int:
        return self._cupy.cuda.Device().mem_info[0] + self._cupy.get_default_memory_pool().free_bytes()

    def zeros(self, size: int, dtype: type) -> Any:
        return self._cupy.zeros(size, dtype)

    def upload(self, array: np.ndarray) -> Any:
        """Through pinned memory, so that it need not wait for the work before it."""
        return self._cupy.asarray(array)

    def overwrite(self, target: Any, array: np.ndarray) -> None:
        target.set(array.reshape(target.shape))

    def download(self, source: Any, array: np.ndarray) -> np.ndarray:
        source.get(out=array.reshape(source.shape))
        return array

    def release(self) -> None:
        """Or CuPy would keep what the arrays had, from the other programs on the card."""
        self._cupy.get_default_memory_pool().free_all_blocks()
        self._cupy.get_default_pinned_memory_pool().free_all_blocks()

    def compile(self, source: str) -> Callable[[str], Kernel]:
        """The kernels, by name. CuPy keeps the compiled code on disk."""
        module = self._cupy.RawModule(code=source, options=("--std=c++17",))

        def kernel(name: str) -> Kernel:
            function = module.get_function(name)

            def launch(warps: int, fields: Mapping[str, Any]) -> None:
                argument = bytearray(packed(fields, lambda array: array.data.ptr))
                function((warps,), (32,), (np.frombuffer(argument, [("words", "u8", (len(argument) // 8,))]),))

            return launch

        return kernel


def packed(fields: Mapping[str, Any], address_of: Callable[[Any], int]) -> bytes:
    """A C struct with these fields in this order. A mapping is a struct too, and every struct has a pointer."""

    def members(value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, Mapping | list):
            yield "0P", None
            for member in value if isinstance(value, list) else value.values():
                yield from members(member)
            yield "0P", None
        elif type(value) in _CODES:
            yield _CODES[type(value)], value
        else:
            yield "P", 0 if value is None else address_of(value)

    codes, values = zip(*members(fields), strict=True)
    return struct.pack("".join(codes), *(value for value in values if value is not None))
