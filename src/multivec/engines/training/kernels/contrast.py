"""The contrastive objective pulls the two texts of a pair together, and pushes the batch's other texts away.

A pair is a sentence and its translation. In `text_level/`, it is two related texts, or a span and its document.

The loss is InfoNCE (van den Oord et al., 2018) in both directions, with an additive margin (Yang et al., 2019). A
sentence's vector is the weighted sum of its words' vectors. For the two sides' vectors u and v:

    logits[i, j] = logit_scale * (cosine(u[i], v[j]) - (margin if i == j else 0))
    loss = -sum over i of (log(softmax of row i)[i] + log(softmax of column i)[i])

This module computes the loss's gradient with respect to u and v. `train_contrast_batch` in `walk.py` makes the sums,
and passes the gradient on to the words. The NumPy reference is `contrastive_loss` in `tests/training/test_rows.py`.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.simd.arithmetic import padded_zeros, stride_of
from multivec.base.simd.lanes import FLOAT, INT64, LINE, WIDTH, Code, Lanes, Variable
from multivec.base.system.compiler import c_function, intrinsic
from multivec.engines.training.kernels.update import SIGNATURE

# The most pairs in a batch. The objective's results are in "Across languages" of docs/benchmarks.md.
BATCH_SIZE = 256

# The rows of a tile in a matrix product. Each is one cache line wide, so a tile takes twelve registers.
_TILE_ROWS = 12 * WIDTH // LINE
# The rows allocated for each side. A multiple of 48 holds whole tiles and whole cache lines on every processor.
PADDED_BATCH = math.ceil(BATCH_SIZE / 48) * 48


class ContrastLoss(NamedTuple):
    """The parameters of the loss."""

    logit_scale: float  # the factor on the cosines before the softmax, which is the inverse of the temperature
    margin: float  # by how much a partner's cosine should exceed the others'


# The loss for a sentence and its translation.
TRANSLATION_LOSS = ContrastLoss(logit_scale=14.0, margin=0.2)


class ContrastBatch(NamedTuple):
    """The addresses that a batch needs. A matrix has `PADDED_BATCH` rows for the first side, and then the second."""

    gradient: int  # the function from `compile_gradient`
    sums: int  # the matrix of the sentences' vectors
    changes: int  # the matrix of their negative gradients
    scratch: int  # the working memory that `_GradientWriter` divides up


# The batch of a worker that does not train this objective.
NO_BATCH = ContrastBatch(0, 0, 0, 0)


def new_contrast_batch(dim: int, loss: ContrastLoss) -> tuple[ContrastBatch, list[np.ndarray]]:
    """Return a batch, and the memory that its addresses point to, which the caller must keep alive."""
    sums = padded_zeros(2 * PADDED_BATCH, dim)
    changes = padded_zeros(2 * PADDED_BATCH, dim)
    # The scratch holds a row with the loss's parameters, 4 rows of factors and norms, the square matrix of scores, and
    # one side's transposed vectors.
    scratch = padded_zeros(5 + PADDED_BATCH + stride_of(dim), PADDED_BATCH)
    scratch[0, : len(loss)] = loss
    memory = [sums, changes, scratch]
    return ContrastBatch(compile_gradient().address, *(array.ctypes.data for array in memory)), memory


def _exp(x: Lanes) -> Lanes:
    """Compute exp(x) to within 0.1% for |x| up to 17, by squaring the Taylor series of exp(x / 32) five times."""
    x, result = x * (1 / 32), x.code.splat(1 / 120)
    for power in range(4, -1, -1):
        result = result.fma(x, 1 / math.factorial(power))
    for _ in range(5):
        result *= result
    return result


class _GradientWriter:
    """Generates the gradient's vector instructions. Each method's docstring says what its generated code does."""

    def __init__(self, code: Code, arguments: Sequence[ir.Value]) -> None:
        self.code = code
        self.pairs, self.row_bytes, self.sums, self.changes, scratch = arguments

        def scratch_row(row: int) -> ir.Value:
            return code.plus(scratch, 4 * PADDED_BATCH * row)

        self.logit_scale, self.margin = (code.splat(code.item(FLOAT, scratch, index)) for index in range(2))
        self.row_factors = scratch_row(1)  # -1 / the denominator of each row's softmax
        self.column_factors = scratch_row(2)  # the same for each column
        self.inverse_norms = scratch_row(3)  # one row for each side
        self.scores = scratch_row(5)  # a square matrix: first the cosines, and in the end their negative gradients
        self.transposed = scratch_row(5 + PADDED_BATCH)  # the second side's unit vectors, as columns
        self.stride = code.builder.lshr(self.row_bytes, INT64(2))  # the floats in a sentence's vector
        self.columns = code.builder.and_(code.plus(self.pairs, LINE - 1), INT64(-LINE))  # pairs, in whole cache lines

    def write(self) -> ir.Value:
        """Compute `changes` from `sums`, and set `sums` to zero for the next batch."""
        stride = self.stride
        u, v = self.sums, self.row(self.sums, PADDED_BATCH)
        self.normalise()
        self.transpose(v)
        self.multiply(self.scores, u, (stride, 1), self.transposed, stride, self.columns, PADDED_BATCH)  # u @ v.T
        self.add_to_diagonal(self.margin * -1)
        self.negate_both_softmaxes()
        self.add_to_diagonal(self.code.splat(2))  # The result is 2 I - softmax of rows - softmax of columns.
        self.multiply(self.changes, self.scores, (PADDED_BATCH, 1), v, self.pairs, stride, stride)  # scores @ v
        v_changes = self.row(self.changes, PADDED_BATCH)
        self.multiply(v_changes, self.scores, (1, PADDED_BATCH), u, self.pairs, stride, stride)  # scores.T @ u
        self.backpropagate_normalisation()
        return FLOAT(0)

    def row(self, matrix: Any, index: Any) -> ir.Value:
        return self.code.plus(matrix, self.code.times(index, self.row_bytes))

    def dot(self, first: ir.Value, second: ir.Value) -> Lanes:
        """Return the dot product of two rows, in every lane."""
        code = self.code
        total = Variable(code, code.splat(0))
        with code.loop(self.stride, WIDTH) as column:
            total.set(code.load(first, column).fma(code.load(second, column), total.get()))
        return code.splat(total.get().total())

    def multiply(
        self, out: Any, left: Any, left_strides: Sequence[Any], right: Any, inner: Any, width: Any, stride: Any
    ) -> None:
        """Set `out = left @ right`, where `left` has the shape (pairs, inner) and `right` has (inner, width).

        `left_strides` are the floats between two rows and between two columns of `left`, so swapping them transposes
        it. `stride` is the floats between two rows of `right` and of `out`.
        """
        code, (row_stride, column_stride) = self.code, left_strides
        with code.loop(width, LINE) as column, code.loop(self.pairs, _TILE_ROWS) as first_row:
            cells = [(row, offset) for row in range(_TILE_ROWS) for offset in range(0, LINE, WIDTH)]
            sums = {cell: Variable(code, code.splat(0)) for cell in cells}
            with code.loop(inner) as k:
                corner = code.plus(code.times(first_row, row_stride), code.times(k, column_stride))
                for (row, offset), total in sums.items():
                    factor = code.splat(code.item(FLOAT, left, code.plus(corner, code.times(row, row_stride))))
                    values = code.load(right, code.plus(code.times(k, stride), code.plus(column, offset)))
                    total.set(factor.fma(values, total.get()))
            for (row, offset), total in sums.items():
                index = code.plus(code.times(code.plus(first_row, row), stride), code.plus(column, offset))
                code.store(out, index, total.get())

    def normalise(self) -> None:
        """Scale every sentence's vector to unit length, and store the factors in `inverse_norms`."""
        code = self.code
        with code.loop(2 * PADDED_BATCH, PADDED_BATCH) as side, code.loop(self.pairs) as pair:
            row = self.row(self.sums, code.plus(side, pair))
            inverse_norm = code.splat(1) / (self.dot(row, row).sqrt() + 1e-9)
            code.set_item(self.inverse_norms, code.plus(side, pair), inverse_norm.first())
            with code.loop(self.stride, WIDTH) as column:
                code.store(row, column, code.load(row, column) * inverse_norm)

    def transpose(self, matrix: ir.Value) -> None:
        code = self.code
        with code.loop(self.stride) as column:
            start = code.times(column, PADDED_BATCH)
            with code.loop(self.pairs) as pair:
                code.set_item(self.transposed, code.plus(start, pair), code.item(FLOAT, self.row(matrix, pair), column))

    def add_to_diagonal(self, amount: Lanes) -> None:
        code, scores = self.code, self.scores
        with code.loop(code.times(self.pairs, PADDED_BATCH + 1), PADDED_BATCH + 1) as index:
            code.set_item(scores, index, code.builder.fadd(code.item(FLOAT, scores, index), amount.first()))

    def negate_both_softmaxes(self) -> None:
        """Replace the cosines in `scores` with `-(softmax of the rows + softmax of the columns)`."""
        code = self.code
        with code.loop(self.columns, WIDTH) as column:
            code.store(self.column_factors, column, code.splat(0))
        # Exponentiate the logits, and sum each row and each column.
        with code.loop(self.pairs) as pair:
            row = code.plus(self.scores, code.times(pair, 4 * PADDED_BATCH))
            row_sum = Variable(code, code.splat(0))
            with code.loop(self.columns, WIDTH) as column:
                exponentials = _exp(code.load(row, column) * self.logit_scale)
                code.store(row, column, exponentials)
                code.store(self.column_factors, column, code.load(self.column_factors, column) + exponentials)
                row_sum.set(row_sum.get() + exponentials * self.padding_mask(column))
            code.set_item(self.row_factors, pair, (code.splat(-1) / code.splat(row_sum.get().total())).first())
        with code.loop(self.columns, WIDTH) as column:
            code.store(self.column_factors, column, code.splat(-1) / code.load(self.column_factors, column))
        with code.loop(self.pairs) as pair, code.loop(self.columns, WIDTH) as column:
            index = code.plus(code.times(pair, PADDED_BATCH), column)
            factors = code.load(self.column_factors, column) + code.splat(code.item(FLOAT, self.row_factors, pair))
            code.store(self.scores, index, code.load(self.scores, index) * factors)

    def padding_mask(self, first_column: ir.Value) -> Lanes:
        """Return 1 in the lanes whose columns stand for a sentence, and 0 in those that are padding."""
        code = self.code
        remaining = code.splat(code.builder.sitofp(code.builder.sub(self.pairs, first_column), FLOAT))
        return (remaining - code.lane_numbers()).at_least(0).at_most(1)

    def backpropagate_normalisation(self) -> None:
        """Turn the change g of each unit vector u into that of its sum, `logit_scale * (g - (u.g) u) / norm`."""
        code = self.code
        with code.loop(2 * PADDED_BATCH, PADDED_BATCH) as side, code.loop(self.pairs) as pair:
            unit, change = (self.row(matrix, code.plus(side, pair)) for matrix in (self.sums, self.changes))
            radial = self.dot(unit, change) * -1
            inverse_norm = code.splat(code.item(FLOAT, self.inverse_norms, code.plus(side, pair)))
            # The cap stops a vector that is still short from jumping.
            factor = inverse_norm.at_most(1) * self.logit_scale
            with code.loop(self.stride, WIDTH) as column:
                code.store(change, column, code.load(unit, column).fma(radial, code.load(change, column)) * factor)
                code.store(unit, column, code.splat(0))


@intrinsic
def _run_gradient(_typing: Any, arguments: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        unpacked = [builder.extract_value(values[0], i) for i in range(arguments.count)]
        return _GradientWriter(Code(builder), unpacked).write()

    return types.float32(arguments), emit


@cache
def compile_gradient() -> Any:
    """Compile a C function that sets a batch's `changes` from its first `pairs` sums, and sets those sums to zero.

    Its last three arguments and its result are unused. They give it the update's type, so `call_function` can call it.
    """

    def gradient(pairs: int, row_bytes: int, sums: int, changes: int, scratch: int, _a: int, _b: int, _c: int) -> float:
        return _run_gradient((pairs, row_bytes, sums, changes, scratch))

    return c_function(gradient, SIGNATURE)
