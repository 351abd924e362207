"""Trains a linear support vector machine with the squared hinge loss by dual coordinate descent (Hsieh et al., 2008).

The machine minimises `|w|² / 2 + C * sum(weight * max(0, 1 - y * w·x)²)` over the texts `x`, whose `y` is 1 if they
have the label and -1 if not. Each text has a dual variable `alpha`. With `diagonal = 1 / (2 * C * weight)`, a visit to
the text does this:

    step = max((1 - y * w·x - diagonal * alpha) / (|x|² + diagonal), -alpha)
    alpha += step
    w += step * y * x

A block of labels is solved side by side. A feature's weights for those labels are one row, which vector instructions
add at once.

scikit-learn's `LinearSVC` solves the same problem, but one label at a time and with all the features in memory. This
solver stays because it is ten times as fast with 77 labels, reads its texts from disk, and spares the dependency.
`benchmarks/classifying.py --solvers` times both, and docs/benchmarks.md has the figures.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.lanes import FLOAT, INT32, INT64, LINE, WIDTH, Code, Variable
from multivec.base.system.compiler import intrinsic, kernel
from multivec.base.text.lines import Lines

# The widest row of weights, in cache lines. A row of this width still fits in the registers.
MAX_CACHE_LINES = 4
# The value of the constant feature whose weight is the intercept. Stored classifiers depend on it.
INTERCEPT_VALUE = 0.3
_ADDRESS = types.int64


def _feature_at(code: Code, features: ir.Value, at: ir.Value) -> ir.Value:
    return code.builder.sext(code.item(INT32, features, at), INT64)


@intrinsic
def _sum_rows(_typing: Any, total: Any, weights: Any, cache_lines: Any, features: Any, count: Any) -> Any:
    """Compute `total[:] = weights[features[:count]].sum(axis=0)`. The arrays are given by their addresses."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        code = Code(builder)
        total, weights, cache_lines, features, count = arguments
        for line_count in code.cases(cache_lines, MAX_CACHE_LINES):  # each row width gets an unrolled loop
            row_width = line_count * LINE
            sums = {column: Variable(code, code.splat(0)) for column in range(0, row_width, WIDTH)}
            with code.loop(count) as at:
                row_start = code.times(_feature_at(code, features, at), row_width)
                for column, register in sums.items():
                    register.set(register.get() + code.load(weights, code.plus(row_start, column)))
            for column, register in sums.items():
                code.store(total, column, register.get())

    return types.void(*[_ADDRESS] * 5), emit


@intrinsic
def _add_to_rows(
    _typing: Any, change: Any, weights: Any, cache_lines: Any, features: Any, count: Any, factors: Any
) -> Any:
    """Compute `weights[f] += factors[f] * change` for each `f` in `features[:count]`. The arrays are addresses."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        code = Code(builder)
        change, weights, cache_lines, features, count, factors = arguments
        for line_count in code.cases(cache_lines, MAX_CACHE_LINES):
            row_width = line_count * LINE
            changes = {column: code.load(change, column) for column in range(0, row_width, WIDTH)}
            with code.loop(count) as at:
                feature = _feature_at(code, features, at)
                factor = code.splat(code.item(FLOAT, factors, feature))
                row_start = code.times(feature, row_width)
                for column, register in changes.items():
                    position = code.plus(row_start, column)
                    code.store(weights, position, register.fma(factor, code.load(weights, position)))

    return types.void(*[_ADDRESS] * 6), emit


@kernel
def run_epoch(
    order: np.ndarray,
    texts: Lines,
    inverse_norms: np.ndarray,
    squared_values: np.ndarray,
    labels: Lines,
    first_label: int,
    diagonals: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
    scratch: np.ndarray,
) -> float:
    """Visit each text in `order` once, for the block of labels from `first_label`. Return the sum of squared steps.

    `inverse_norms` scales a text's features to length 1. A feature has the same value in every text, such as its idf. A
    row of `weights` holds `w` times that value, so a score is a plain sum of rows, and an update needs
    `squared_values`. `duals` holds `alpha` for each text and label, and `scratch` has two rows of work space.
    """
    scores = scratch[0]
    changes = scratch[1]
    cache_lines = weights.shape[1] // LINE
    label_count = duals.shape[1]
    weights_address = np.int64(weights.ctypes.data)
    squared_steps = 0.0
    for text in order:
        features_address = np.int64(texts.tokens.ctypes.data + 4 * texts.starts[text])  # an id has 4 bytes
        feature_count = texts.starts[text + 1] - texts.starts[text]
        inverse_norm = inverse_norms[text]
        diagonal = diagonals[text]

        # Compute w·x for each label, and the curvature |x|² + diagonal. The features have length 1, or 0 if empty.
        _sum_rows(scores.ctypes.data, weights_address, cache_lines, features_address, feature_count)
        curvature = diagonal + (inverse_norm > 0) + INTERCEPT_VALUE**2
        for label in range(label_count):
            scores[label] = scores[label] * inverse_norm + intercepts[label]
            changes[label] = -1

        # `changes` holds y at first, and then step * y.
        for at in range(labels.starts[text], labels.starts[text + 1]):
            if 0 <= labels.tokens[at] - first_label < label_count:
                changes[labels.tokens[at] - first_label] = 1
        steps_before = squared_steps
        for label in range(label_count):
            y = changes[label]
            alpha = duals[text, label]
            step = max((1 - y * scores[label] - diagonal * alpha) / curvature, -alpha)
            duals[text, label] = alpha + step
            changes[label] = y * step
            squared_steps += step * step

        # Most texts are soon beyond the margin for every label, and need no update.
        if squared_steps > steps_before:
            changes_address = changes.ctypes.data
            for label in range(label_count):
                intercepts[label] += INTERCEPT_VALUE**2 * changes[label]
                changes[label] *= inverse_norm
            values = squared_values.ctypes.data
            _add_to_rows(changes_address, weights_address, cache_lines, features_address, feature_count, values)
    return squared_steps
