"""Compute, merge and apply *deltas*: the compressed changes to the weights that the hosts of a cluster exchange.

Only the rows that changed are sent. Each is quantised to int8, with the scale `max(abs(change)) / 127`.

The NumPy reference is `test_deltas_travel_as_bytes_and_are_merged_by_adasum` in `tests/training/test_rows.py`.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.arithmetic import combine, copy, padded_zeros
from multivec.base.simd.lanes import INT64, WIDTH, Code, Variable
from multivec.base.system.compiler import inlined, integer, intrinsic, light_kernel, real
from multivec.engines.training.kernels.adasum import adasum_all


class Deltas(NamedTuple):
    """Changes to some rows of the weight matrix. Row `rows[i]` changes by `scales[i] * values[i]`."""

    rows: np.ndarray  # int32, ascending
    scales: np.ndarray  # float32
    values: np.ndarray  # a matrix of int8

    @classmethod
    def with_room(cls, rows: int, stride: int) -> "Deltas":
        return cls(np.empty(rows, np.int32), np.empty(rows, np.float32), np.empty((rows, stride), np.int8))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def first(self, count: int) -> "Deltas":
        return Deltas(*(array[:count] for array in self))


def compute_deltas(weights: np.ndarray, before: np.ndarray) -> Deltas:
    """Return `weights - before`, for the rows that differ."""
    deltas = Deltas.with_room(*weights.shape)
    return deltas.first(_compute(weights, before, deltas, padded_zeros(1, weights.shape[1])))


def apply_deltas(deltas: Deltas, weights: np.ndarray, mirror: np.ndarray | None = None) -> None:
    """Add the deltas to `weights`, and copy the changed rows to `mirror` too."""
    _apply(_writable(deltas), weights, weights if mirror is None else mirror)


def merge_deltas(all_deltas: list[Deltas]) -> Deltas:
    """Merge several hosts' deltas, row by row, by Adasum."""
    all_deltas = list(map(_writable, all_deltas))
    stride = all_deltas[0].values.shape[1]
    rows = np.concatenate([deltas.rows for deltas in all_deltas])
    scales = np.concatenate([deltas.scales for deltas in all_deltas])
    addresses = np.concatenate(
        [deltas.values.ctypes.data + stride * np.arange(len(deltas.rows)) for deltas in all_deltas]
    )
    order = np.argsort(rows, kind="stable")
    merged = Deltas.with_room(min(len(rows), rows.max(initial=0) + 1), stride)
    scratch = padded_zeros(len(all_deltas) + 1, stride)
    versions = np.empty(len(all_deltas), np.int64)
    return merged.first(_merge(rows[order], scales[order], addresses[order], merged, scratch, versions))


def _writable(deltas: Deltas) -> Deltas:
    """Copy any array that arrived read-only from the network. Numba would compile the kernels a second time for it."""
    return Deltas(*(np.require(array, requirements=["C", "W"]) for array in deltas))


@intrinsic
def _quantise(_typing: Any, target: Any, row: Any, row_bytes: Any) -> Any:
    """Store the row as int8 at `target`, and return its scale."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        code, (target, row, row_bytes) = Code(builder), values
        largest, zero_or_nan = Variable(code, code.splat(0)), Variable(code, code.splat(0))
        with code.loop(builder.lshr(row_bytes, INT64(2)), WIDTH) as column:  # A row has row_bytes / 4 floats.
            numbers = code.load(row, column)
            largest.set(largest.get().at_least(numbers).at_least(numbers * -1))
            zero_or_nan.set(numbers.fma(0, zero_or_nan.get()))  # A NaN must reach the scale, to show divergence.
        scale = code.splat(largest.get().maximum()) * (1 / 127) + code.splat(zero_or_nan.get().total())
        inverse = code.splat(1) / scale.at_least(1e-30)
        with code.loop(builder.lshr(row_bytes, INT64(2)), WIDTH) as column:
            code.store_bytes(target, column, code.load(row, column) * inverse)
        return scale.first()

    return types.float32(types.int64, types.int64, types.int64), emit


@intrinsic
def _add_quantised(_typing: Any, target: Any, target_factor: Any, source: Any, scale: Any, row_bytes: Any) -> Any:
    """Set `target = target_factor * target + scale * source`, where `source` is a row of int8."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (target, target_factor, source, scale, row_bytes) = Code(builder), values
        with code.loop(builder.lshr(row_bytes, INT64(2)), WIDTH) as column:
            old = code.load(target, column) * code.splat(target_factor)
            code.store(target, column, code.load_bytes(source, column).fma(code.splat(scale), old))

    return types.void(types.int64, types.float32, types.int64, types.float32, types.int64), emit


@inlined
def _row_address(matrix: np.ndarray, row: int) -> int:
    return integer(matrix.ctypes.data) + row * matrix.strides[0]


@inlined
def _append(deltas: Deltas, count: int, row: int, change: int, row_bytes: int) -> int:
    """Add a row's change after the first `count` deltas, unless it is zero. Return the new count."""
    deltas.rows[count], deltas.scales[count] = row, _quantise(_row_address(deltas.values, count), change, row_bytes)
    return count + (deltas.scales[count] != 0)


@light_kernel
def _compute(weights: np.ndarray, before: np.ndarray, deltas: Deltas, scratch: np.ndarray) -> int:
    count, row_bytes, change = 0, weights.strides[0], _row_address(scratch, 0)
    for row in range(len(weights)):
        combine(change, real(1), _row_address(weights, row), real(-1), _row_address(before, row), row_bytes)
        count = _append(deltas, count, row, change, row_bytes)
    return count


@light_kernel
def _apply(deltas: Deltas, weights: np.ndarray, mirror: np.ndarray) -> None:
    row_bytes = weights.strides[0]
    for index in range(len(deltas.rows)):
        row = deltas.rows[index]
        address = _row_address(weights, row)
        _add_quantised(address, real(1), _row_address(deltas.values, index), deltas.scales[index], row_bytes)
        copy(_row_address(mirror, row), address, row_bytes)


@light_kernel
def _merge(
    rows: np.ndarray, scales: np.ndarray, sources: np.ndarray, merged: Deltas, scratch: np.ndarray, versions: np.ndarray
) -> int:
    """Merge each run of equal `rows` into `merged`, and return the number of deltas written.

    `sources` holds the address of each delta's int8 values. `versions` is scratch for the addresses of one run's
    decoded deltas. Row 0 of `scratch` must be zeros.
    """
    count, row_bytes, run_length = 0, scratch.strides[0], 0
    for index in range(len(rows)):
        versions[run_length] = _row_address(scratch, run_length + 1)
        _add_quantised(versions[run_length], real(0), sources[index], scales[index], row_bytes)
        run_length += 1
        if index + 1 == len(rows) or rows[index + 1] != rows[index]:
            adasum_all(versions, run_length, versions[0], _row_address(scratch, 0), row_bytes)
            count = _append(merged, count, rows[index], versions[0], row_bytes)
            run_length = 0
    return count
