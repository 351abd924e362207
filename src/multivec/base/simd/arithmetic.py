"""Vector arithmetic on padded rows, for kernels. A row is its address; `size` is its length in bytes."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.lanes import INT64, LINE, WIDTH, Code, Variable
from multivec.base.system.compiler import intrinsic

_ADDRESS, _FACTOR = types.int64, types.float32


def stride_of(dim: int) -> int:
    return -(-dim // LINE) * LINE


def width_of(dim: int) -> int:
    """The floats of a row that need computing: whole registers."""
    return -(-dim // WIDTH) * WIDTH


def padded_zeros(rows: int, dim: int) -> np.ndarray:
    """Rows that start on cache lines. Memory is taken only as it is touched."""
    size = rows * stride_of(dim)
    raw = np.zeros(size + LINE, np.float32)
    return raw[-raw.ctypes.data % 64 // 4 :][:size].reshape(rows, stride_of(dim))


def _columns(code: Code, size: ir.Value, step: int = WIDTH) -> Any:
    return code.loop(code.builder.lshr(size, INT64(2)), step)


@intrinsic
def combine(_typing: Any, target: Any, a: Any, first: Any, b: Any, second: Any, size: Any) -> Any:
    """target = a * first + b * second"""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, a, first, b, second, size) = Code(builder), values
        with _columns(code, size) as column:
            scaled = code.load(second, column) * code.splat(b)
            code.store(target, column, code.load(first, column).fma(code.splat(a), scaled))

    return types.void(_ADDRESS, _FACTOR, _ADDRESS, _FACTOR, _ADDRESS, types.int64), emit


@intrinsic
def copy(_typing: Any, target: Any, source: Any, size: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, source, size) = Code(builder), values
        with _columns(code, size) as column:
            code.store(target, column, code.load(source, column))

    return types.void(_ADDRESS, _ADDRESS, types.int64), emit


@intrinsic
def products(_typing: Any, first: Any, second: Any, origin: Any, size: Any) -> Any:
    """(a . a, a . b, b . b) for a = first - origin and b = second - origin."""
    result = types.UniTuple(types.float32, 3)

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        code, (first, second, origin, size) = Code(builder), values
        sums = [Variable(code, code.splat(0)) for _ in range(3)]
        with _columns(code, size) as column:
            a, b = (code.load(row, column) - code.load(origin, column) for row in (first, second))
            for total, (x, y) in zip(sums, ((a, a), (a, b), (b, b)), strict=True):
                total.set(x.fma(y, total.get()))
        totals = code.totals([total.get() for total in sums]).value
        return context.make_tuple(builder, result, [builder.extract_element(totals, INT64(i)) for i in range(3)])

    return result(_ADDRESS, _ADDRESS, _ADDRESS, types.int64), emit


@intrinsic
def blend(_typing: Any, target: Any, first: Any, a: Any, second: Any, b: Any, origin: Any, size: Any) -> Any:
    """target = origin + a * (first - origin) + b * (second - origin)"""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, first, a, second, b, origin, size) = Code(builder), values
        with _columns(code, size) as column:
            result = start = code.load(origin, column)
            for row, factor in ((first, a), (second, b)):
                result = (code.load(row, column) - start).fma(code.splat(factor), result)
            code.store(target, column, result)

    return types.void(_ADDRESS, _ADDRESS, _FACTOR, _ADDRESS, _FACTOR, _ADDRESS, types.int64), emit


def _prefetcher(write: bool) -> Any:
    def typer(_typing: Any, row: Any, size: Any) -> Any:
        def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
            code = Code(builder)
            with _columns(code, values[1], LINE) as column:
                code.prefetch(values[0], column, write=write)

        return types.void(_ADDRESS, types.int64), emit

    return intrinsic(typer)


prefetch, prefetch_to_write = _prefetcher(False), _prefetcher(True)
