"""What a round changed in a model, small enough to send: only the rows that moved, in a byte for each number."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.arithmetic import combine, copy, padded_zeros
from multivec.base.simd.lanes import INT64, WIDTH, Code, Variable
from multivec.base.system.compiler import inlined, integer, intrinsic, light_kernel, real
from multivec.engines.training.kernels.copies import adasum_all


class Changes(NamedTuple):
    rows: np.ndarray  # int32, ascending
    scales: np.ndarray  # float32 for each
    numbers: np.ndarray  # int8: a row's change is its numbers times its scale

    @classmethod
    def with_room(cls, rows: int, stride: int) -> "Changes":
        return cls(np.empty(rows, np.int32), np.empty(rows, np.float32), np.empty((rows, stride), np.int8))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def first(self, count: int) -> "Changes":
        return Changes(*(array[:count] for array in self))


@intrinsic
def _to_bytes(_typing: Any, target: Any, row: Any, size: Any) -> Any:
    """Returns the scale."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        code, (target, row, size) = Code(builder), values
        largest, check = Variable(code, code.splat(0)), Variable(code, code.splat(0))
        with code.loop(builder.lshr(size, INT64(2)), WIDTH) as column:
            numbers = code.load(row, column)
            largest.set(largest.get().at_least(numbers).at_least(numbers * -1))
            check.set(numbers.fma(0, check.get()))  # carries a NaN on, so that divergence is seen
        scale = code.splat(largest.get().greatest()) * (1 / 127) + code.splat(check.get().total())
        inverse = code.splat(1) / scale.at_least(1e-30)
        with code.loop(builder.lshr(size, INT64(2)), WIDTH) as column:
            code.store_bytes(target, column, code.load(row, column) * inverse)
        return scale.first()

    return types.float32(types.int64, types.int64, types.int64), emit


@intrinsic
def _add_bytes(_typing: Any, target: Any, kept: Any, source: Any, scale: Any, size: Any) -> Any:
    """target = kept * target + scale * source"""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, kept, source, scale, size) = Code(builder), values
        with code.loop(builder.lshr(size, INT64(2)), WIDTH) as column:
            old = code.load(target, column) * code.splat(kept)
            code.store(target, column, code.load_bytes(source, column).fma(code.splat(scale), old))

    return types.void(types.int64, types.float32, types.int64, types.float32, types.int64), emit


@inlined
def _row(matrix: np.ndarray, row: int) -> int:
    return integer(matrix.ctypes.data) + row * matrix.strides[0]


@inlined
def _append(changes: Changes, count: int, row: int, change: int, size: int) -> int:
    changes.rows[count], changes.scales[count] = row, _to_bytes(_row(changes.numbers, count), change, size)
    return count + (changes.scales[count] != 0)


@light_kernel
def _difference(weights: np.ndarray, before: np.ndarray, out: Changes, scratch: np.ndarray) -> int:
    count, size = 0, weights.strides[0]
    for row in range(len(weights)):
        combine(_row(scratch, 0), real(1), _row(weights, row), real(-1), _row(before, row), size)
        count = _append(out, count, row, _row(scratch, 0), size)
    return count


def difference(weights: np.ndarray, before: np.ndarray) -> Changes:
    out = Changes.with_room(*weights.shape)
    return out.first(_difference(weights, before, out, padded_zeros(1, weights.shape[1])))


@light_kernel
def _apply(changes: Changes, weights: np.ndarray, twin: np.ndarray) -> None:
    size = weights.strides[0]
    for index in range(len(changes.rows)):
        row = changes.rows[index]
        _add_bytes(_row(weights, row), real(1), _row(changes.numbers, index), changes.scales[index], size)
        copy(_row(twin, row), _row(weights, row), size)


def apply(changes: Changes, weights: np.ndarray, twin: np.ndarray | None = None) -> None:
    """The changed rows are also copied to `twin`."""
    _apply(_writable(changes), weights, weights if twin is None else twin)


@light_kernel
def _merge(
    rows: np.ndarray, scales: np.ndarray, sources: np.ndarray, out: Changes, scratch: np.ndarray, versions: np.ndarray
) -> int:
    """`rows` ascend, with repeats. Row 0 of `scratch` is zeros."""
    count, size, found = 0, scratch.strides[0], 0
    for index in range(len(rows)):
        versions[found] = _row(scratch, found + 1)
        _add_bytes(versions[found], real(0), sources[index], scales[index], size)
        found += 1
        if index + 1 == len(rows) or rows[index + 1] != rows[index]:
            adasum_all(versions, found, versions[0], _row(scratch, 0), size)
            count, found = _append(out, count, rows[index], versions[0], size), 0
    return count


def merged(several: list[Changes]) -> Changes:
    """Row by row, by Adasum."""
    several, stride = list(map(_writable, several)), several[0].numbers.shape[1]
    rows, scales = np.concatenate([one.rows for one in several]), np.concatenate([one.scales for one in several])
    sources = np.concatenate([one.numbers.ctypes.data + stride * np.arange(len(one.rows)) for one in several])
    order, out = np.argsort(rows, kind="stable"), Changes.with_room(min(len(rows), rows.max(initial=0) + 1), stride)
    scratch, versions = padded_zeros(len(several) + 1, stride), np.empty(len(several), np.int64)
    return out.first(_merge(rows[order], scales[order], sources[order], out, scratch, versions))


def _writable(changes: Changes) -> Changes:
    """A message's arrays may be read-only, for which the kernels would be compiled again."""
    return Changes(*(np.require(array, requirements=["C", "W"]) for array in changes))
