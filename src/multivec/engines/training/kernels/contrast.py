"""The sentence-level objective: within a batch, each sentence should be nearest to its own translation (InfoNCE)."""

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

BATCH = 256  # pairs
SCALE = 14.0  # of cosines, before the softmax
MARGIN = 0.2  # by which a translation's cosine should lead
ROOM = -(-BATCH // 48) * 48  # for whole tiles of a product
_TILE_ROWS = 12 * WIDTH // LINE  # of one cache line each: twelve registers


class Batch(NamedTuple):
    """Addresses. The rows are ROOM for each side."""

    descend: int  # of the compiled `descend`
    sums: int  # the sentences' vectors
    pulls: int  # their changes
    scratch: int


def new_batch(dim: int) -> tuple[Batch, list[np.ndarray]]:
    """A batch, and the memory that its addresses point to, which the caller must keep."""
    memory = [padded_zeros(2 * ROOM, dim), padded_zeros(2 * ROOM, dim), padded_zeros(4 + ROOM + stride_of(dim), ROOM)]
    return Batch(descend().address, *(array.ctypes.data for array in memory)), memory


NO_BATCH = Batch(0, 0, 0, 0)


def _exp(x: Lanes) -> Lanes:
    """Within 0.1% for |x| up to 17: a Taylor series for x / 32, squared five times."""
    x, result = x * (1 / 32), x.code.splat(1 / 120)
    for power in range(4, -1, -1):
        result = result.fma(x, 1 / math.factorial(power))
    for _ in range(5):
        result *= result
    return result


class _Writer:
    def __init__(self, code: Code, arguments: Sequence[ir.Value]) -> None:
        self.code, (self.pairs, self.size, self.sums, self.pulls, scratch) = code, arguments
        # Rows of ROOM floats: the softmax's denominators, each side's inverse lengths, the odds of every pair of
        # sentences, and the second side's vectors by columns.
        rows = (code.plus(scratch, 4 * ROOM * row) for row in (0, 1, 2, 4, 4 + ROOM))
        self.by_row, self.by_column, self.inverse_lengths, self.odds, self.transposed = rows
        self.stride = code.builder.lshr(self.size, INT64(2))
        self.columns = code.builder.and_(code.plus(self.pairs, LINE - 1), INT64(-LINE))

    def row(self, matrix: Any, index: Any) -> ir.Value:
        return self.code.plus(matrix, self.code.times(index, self.size))

    def dot(self, first: ir.Value, second: ir.Value) -> Lanes:
        code = self.code
        total = Variable(code, code.splat(0))
        with code.loop(self.stride, WIDTH) as column:
            total.set(code.load(first, column).fma(code.load(second, column), total.get()))
        return code.splat(total.get().total())

    def product(
        self, out: Any, left: Any, steps: Sequence[Any], right: Any, inner: Any, width: Any, apart: Any
    ) -> None:
        """out = left @ right, a row for each pair. `steps` are left's strides, and `apart` the others' rows'."""
        code = self.code
        with code.loop(width, LINE) as column, code.loop(self.pairs, _TILE_ROWS) as first:
            places = [(row, part) for row in range(_TILE_ROWS) for part in range(0, LINE, WIDTH)]
            sums = {place: Variable(code, code.splat(0)) for place in places}
            with code.loop(inner) as k:
                corner = code.plus(code.times(first, steps[0]), code.times(k, steps[1]))
                for (row, part), total in sums.items():
                    factor = code.splat(code.item(FLOAT, left, code.plus(corner, code.times(row, steps[0]))))
                    values = code.load(right, code.plus(code.times(k, apart), code.plus(column, part)))
                    total.set(factor.fma(values, total.get()))
            for (row, part), total in sums.items():
                place = code.plus(code.times(code.plus(first, row), apart), code.plus(column, part))
                code.store(out, place, total.get())

    def write(self) -> ir.Value:
        code, stride = self.code, self.stride
        second = self.row(self.sums, ROOM)
        self.normalise()
        with code.loop(stride) as number:
            place = code.times(number, ROOM)
            with code.loop(self.pairs) as pair:
                code.set_item(self.transposed, code.plus(place, pair), code.item(FLOAT, self.row(second, pair), number))
        self.product(self.odds, self.sums, (stride, 1), self.transposed, stride, self.columns, ROOM)
        self.add_to_diagonal(-MARGIN)
        self.softmax_both_ways()
        self.add_to_diagonal(2)
        self.product(self.pulls, self.odds, (ROOM, 1), second, self.pairs, stride, stride)
        self.product(self.row(self.pulls, ROOM), self.odds, (1, ROOM), self.sums, self.pairs, stride, stride)
        self.project()
        return FLOAT(0)

    def normalise(self) -> None:
        code = self.code
        with code.loop(2 * ROOM, ROOM) as side, code.loop(self.pairs) as pair:
            row = self.row(self.sums, code.plus(side, pair))
            inverse = code.splat(1) / (self.dot(row, row).sqrt() + 1e-9)
            code.set_item(self.inverse_lengths, code.plus(side, pair), inverse.first())
            with code.loop(self.stride, WIDTH) as column:
                code.store(row, column, code.load(row, column) * inverse)

    def add_to_diagonal(self, amount: float) -> None:
        code, odds = self.code, self.odds
        with code.loop(code.times(self.pairs, ROOM + 1), ROOM + 1) as place:
            code.set_item(odds, place, code.builder.fadd(code.item(FLOAT, odds, place), FLOAT(amount)))

    def softmax_both_ways(self) -> None:
        """From cosines to minus the sum of each cell's share of its row and of its column."""
        code = self.code
        with code.loop(self.columns, WIDTH) as column:
            code.store(self.by_column, column, code.splat(0))
        with code.loop(self.pairs) as pair:
            row, total = code.plus(self.odds, code.times(pair, 4 * ROOM)), Variable(code, code.splat(0))
            with code.loop(self.columns, WIDTH) as column:
                odds = _exp(code.load(row, column) * SCALE)
                code.store(row, column, odds)
                code.store(self.by_column, column, code.load(self.by_column, column) + odds)
                total.set(total.get() + odds * self.real_columns(column))
            code.set_item(self.by_row, pair, (code.splat(-1) / code.splat(total.get().total())).first())
        with code.loop(self.columns, WIDTH) as column:
            code.store(self.by_column, column, code.splat(-1) / code.load(self.by_column, column))
        with code.loop(self.pairs) as pair, code.loop(self.columns, WIDTH) as column:
            place = code.plus(code.times(pair, ROOM), column)
            inverses = code.load(self.by_column, column) + code.splat(code.item(FLOAT, self.by_row, pair))
            code.store(self.odds, place, code.load(self.odds, place) * inverses)

    def real_columns(self, first: ir.Value) -> Lanes:
        """1 in the lanes that stand for a sentence, and 0 in the padding."""
        code = self.code
        left = code.splat(code.builder.sitofp(code.builder.sub(self.pairs, first), FLOAT))
        return (left - code.counting()).at_least(0).at_most(1)

    def project(self) -> None:
        """From the change of a unit vector to that of the sum."""
        code = self.code
        with code.loop(2 * ROOM, ROOM) as side, code.loop(self.pairs) as pair:
            unit, pull = (self.row(matrix, code.plus(side, pair)) for matrix in (self.sums, self.pulls))
            along = self.dot(unit, pull) * -1
            inverse = code.splat(code.item(FLOAT, self.inverse_lengths, code.plus(side, pair)))
            factor = inverse.at_most(1) * SCALE  # a vector that is still short would be thrown far
            with code.loop(self.stride, WIDTH) as column:
                code.store(pull, column, code.load(unit, column).fma(along, code.load(pull, column)) * factor)
                code.store(unit, column, code.splat(0))


@intrinsic
def _run(_typing: Any, arguments: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        return _Writer(Code(builder), [builder.extract_value(values[0], i) for i in range(arguments.count)]).write()

    return types.float32(arguments), emit


@cache
def descend() -> Any:
    """A C function from the first `sums` of both sides to the `pulls` that lower the loss. It leaves the sums zero."""

    def descend(pairs: int, size: int, sums: int, pulls: int, scratch: int, _a: int, _b: int, _c: int) -> float:
        return _run((pairs, size, sums, pulls, scratch))

    return c_function(descend, SIGNATURE)
