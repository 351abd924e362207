"""Vectorised arithmetic on rows of float32, for use inside kernels.

A row is passed as its address, and `row_bytes` is its length. Rows are padded with zeros to whole cache lines, so no
loop needs a remainder. Each operation is a Numba intrinsic: a function that returns its signature and an `emit`
function, which writes its instructions into the calling kernel. Callers leave out the first argument, `_typing`.

`tests/training/test_rows.py` checks the kernels that use these operations against NumPy.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.lanes import INT64, LINE, WIDTH, Code, Variable
from multivec.base.system.compiler import intrinsic

# The Numba type of a row's address.
_ADDRESS = types.int64
# The Numba type of a number that a row is multiplied by.
_FACTOR = types.float32


def stride_of(dim: int) -> int:
    """Return the floats that a padded row takes: `dim`, rounded up to whole cache lines."""
    return math.ceil(dim / LINE) * LINE


def width_of(dim: int) -> int:
    """Return the floats of a row that need computing: `dim`, rounded up to whole registers."""
    return math.ceil(dim / WIDTH) * WIDTH


def padded_zeros(rows: int, dim: int) -> np.ndarray:
    """Allocate a matrix whose rows start on cache lines. The system provides its memory only as it is touched."""
    size = rows * stride_of(dim)
    raw = np.zeros(size + LINE, np.float32)
    bytes_to_next_line = -raw.ctypes.data % (LINE * raw.itemsize)
    first_aligned = bytes_to_next_line // raw.itemsize
    return raw[first_aligned : first_aligned + size].reshape(rows, stride_of(dim))


def _columns(code: Code, row_bytes: ir.Value, step: int = WIDTH) -> Any:
    """Loop over a row's floats, `step` at a time."""
    return code.loop(code.builder.lshr(row_bytes, INT64(2)), step)  # The shift divides by the 4 bytes of a float.


@intrinsic
def combine(_typing: Any, target: Any, a: Any, first: Any, b: Any, second: Any, row_bytes: Any) -> Any:
    """Set `target = a * first + b * second`."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, a, first, b, second, row_bytes) = Code(builder), values
        with _columns(code, row_bytes) as column:
            scaled = code.load(second, column) * code.splat(b)
            code.store(target, column, code.load(first, column).fma(code.splat(a), scaled))

    return types.void(_ADDRESS, _FACTOR, _ADDRESS, _FACTOR, _ADDRESS, types.int64), emit


@intrinsic
def copy(_typing: Any, target: Any, source: Any, row_bytes: Any) -> Any:
    """Copy `source` to `target`. The length is rounded up to whole registers."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, source, row_bytes) = Code(builder), values
        with _columns(code, row_bytes) as column:
            code.store(target, column, code.load(source, column))

    return types.void(_ADDRESS, _ADDRESS, types.int64), emit


@intrinsic
def products(_typing: Any, first: Any, second: Any, origin: Any, row_bytes: Any) -> Any:
    """Return the dot products (a.a, a.b, b.b), where a = first - origin and b = second - origin."""
    result = types.UniTuple(types.float32, 3)

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        code, (first, second, origin, row_bytes) = Code(builder), values
        sums = [Variable(code, code.splat(0)) for _ in range(3)]
        with _columns(code, row_bytes) as column:
            a, b = (code.load(row, column) - code.load(origin, column) for row in (first, second))
            for total, (x, y) in zip(sums, ((a, a), (a, b), (b, b)), strict=True):
                total.set(x.fma(y, total.get()))
        totals = code.totals([total.get() for total in sums]).value
        return context.make_tuple(builder, result, [builder.extract_element(totals, INT64(i)) for i in range(3)])

    return result(_ADDRESS, _ADDRESS, _ADDRESS, types.int64), emit


@intrinsic
def blend(_typing: Any, target: Any, first: Any, a: Any, second: Any, b: Any, origin: Any, row_bytes: Any) -> Any:
    """Set `target = origin + a * (first - origin) + b * (second - origin)`."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, first, a, second, b, origin, row_bytes) = Code(builder), values
        with _columns(code, row_bytes) as column:
            result = start = code.load(origin, column)
            for row, factor in ((first, a), (second, b)):
                result = (code.load(row, column) - start).fma(code.splat(factor), result)
            code.store(target, column, result)

    return types.void(_ADDRESS, _ADDRESS, _FACTOR, _ADDRESS, _FACTOR, _ADDRESS, types.int64), emit


def _prefetcher(write: bool) -> Any:
    """Make an operation that asks the processor to load a row into its cache, ready for reading or for writing."""

    def typer(_typing: Any, row: Any, row_bytes: Any) -> Any:
        def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
            code = Code(builder)
            with _columns(code, values[1], LINE) as column:
                code.prefetch(values[0], column, write=write)

        return types.void(_ADDRESS, types.int64), emit

    return intrinsic(typer)


prefetch = _prefetcher(write=False)
prefetch_to_write = _prefetcher(write=True)


@intrinsic
def address_of(_typing: Any, array: Any) -> Any:
    """Return the address of an array's first item."""

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        return builder.ptrtoint(context.make_array(array)(context, builder, values[0]).data, INT64)

    return _ADDRESS(array), emit
