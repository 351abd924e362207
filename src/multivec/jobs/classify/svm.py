"""Dual coordinate descent for the squared hinge loss (Hsieh et al., 2008), for several labels side by side."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.lanes import FLOAT, INT32, INT64, LINE, WIDTH, Code, Variable
from multivec.base.system.compiler import intrinsic, kernel
from multivec.base.text.lines import Lines

MOST_LINES = 4  # cache lines of labels, which registers can hold
_ADDRESS = types.int64


def _row(code: Code, features: ir.Value, at: ir.Value) -> ir.Value:
    return code.builder.sext(code.item(INT32, features, at), INT64)


@intrinsic
def _sum_rows(_typing: Any, total: Any, weights: Any, lines: Any, features: Any, count: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (total, weights, lines, features, count) = Code(builder), values
        for case in code.cases(lines, MOST_LINES):
            sums = {column: Variable(code, code.splat(0)) for column in range(0, case * LINE, WIDTH)}
            with code.loop(count) as at:
                start = code.times(_row(code, features, at), case * LINE)
                for column, held in sums.items():
                    held.set(held.get() + code.load(weights, code.plus(start, column)))
            for column, held in sums.items():
                code.store(total, column, held.get())

    return types.void(*[_ADDRESS] * 5), emit


@intrinsic
def _add_to_rows(_typing: Any, change: Any, weights: Any, lines: Any, features: Any, count: Any, factors: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        code, (change, weights, lines, features, count, factors) = Code(builder), values
        for case in code.cases(lines, MOST_LINES):
            changes = {column: code.load(change, column) for column in range(0, case * LINE, WIDTH)}
            with code.loop(count) as at:
                row = _row(code, features, at)
                factor, start = code.splat(code.item(FLOAT, factors, row)), code.times(row, case * LINE)
                for column, held in changes.items():
                    place = code.plus(start, column)
                    code.store(weights, place, held.fma(factor, code.load(weights, place)))

    return types.void(*[_ADDRESS] * 6), emit


@kernel
def descend(
    order: np.ndarray,
    texts: Lines,
    scales: np.ndarray,
    squares: np.ndarray,
    dense: np.ndarray,
    labels: Lines,
    first_label: int,
    softness: float,
    duals: np.ndarray,
    weights: np.ndarray,
    dense_weights: np.ndarray,
    work: np.ndarray,
    columns: np.ndarray,
) -> float:
    """One pass over the texts in `order`. Gives the sum of the squared steps.

    A weight includes its feature's value, so only a change needs the values' `squares`. `columns` counts from 0.
    """
    scores, changes, lines, moved = work[0], work[1], weights.shape[1] // LINE, 0.0
    rows, dense_rows, numbers = (
        np.int64(weights.ctypes.data),
        np.int64(dense_weights.ctypes.data),
        columns.ctypes.data,
    )
    for text in order:
        features, count = texts.tokens.ctypes.data + 4 * texts.starts[text], texts.starts[text + 1] - texts.starts[text]
        _sum_rows(scores.ctypes.data, rows, lines, np.int64(features), count)
        scale, curvature = scales[text], softness + (scales[text] > 0)
        for label in range(duals.shape[1]):
            scores[label] *= scale
            changes[label] = -1
        for column in range(dense.shape[1]):
            value = dense[text, column]
            curvature += value * value
            for label in range(duals.shape[1]):
                scores[label] += value * dense_weights[column, label]
        for at in range(labels.starts[text], labels.starts[text + 1]):
            if 0 <= labels.tokens[at] - first_label < duals.shape[1]:
                changes[labels.tokens[at] - first_label] = 1
        before = moved
        for label in range(duals.shape[1]):
            sign, dual = changes[label], duals[text, label]
            step = max((1 - sign * scores[label] - softness * dual) / curvature, -dual)
            duals[text, label], changes[label] = dual + step, sign * step
            moved += step * step
        if moved > before:
            _add_to_rows(changes.ctypes.data, dense_rows, lines, numbers, dense.shape[1], dense[text].ctypes.data)
            for label in range(duals.shape[1]):
                changes[label] *= scale
            _add_to_rows(changes.ctypes.data, rows, lines, np.int64(features), count, squares.ctypes.data)
    return moved
