"""The sentence-level objective: within a batch, each sentence should be nearest to its own translation (InfoNCE)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from multivec.system.compiler import intrinsic
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.kernels.lanes import FLOAT, INT64, LINE, WIDTH, Code, Lanes, Variable

BATCH = 256  # pairs
SCALE = 14.0  # of cosines, before the softmax
MARGIN = 0.2  # by which a translation's cosine should lead
ROOM = -(-BATCH // 48) * 48  # for whole tiles of a product
_TILE_ROWS = 12 * WIDTH // LINE  # of one cache line each: twelve registers


class Batch(NamedTuple):
    """Addresses. The first two have ROOM rows for each side."""

    sums: int  # the sentences' vectors
    pulls: int  # their changes
    transposed: int  # the second side's, by columns
    odds: int  # of every pair of sentences
    inverse_lengths: int
    by_row: int  # the softmax's two denominators
    by_column: int


def new_batch(dim: int) -> tuple[Batch, list[np.ndarray]]:
    """A batch, and the memory that its addresses point to, which the caller must keep."""
    shapes = [(2 * ROOM, dim), (2 * ROOM, dim), (dim + LINE, ROOM), (ROOM, ROOM), (2, ROOM), (1, ROOM), (1, ROOM)]
    memory = [padded_zeros(*shape) for shape in shapes]
    return Batch(*(array.ctypes.data for array in memory)), memory


def _exp(x: Lanes) -> Lanes:
    """Within 0.1% for |x| up to 17: a Taylor series for x / 32, squared five times."""
    x, result = x * (1 / 32), x.code.splat(1 / 120)
    for power in range(4, -1, -1):
        result = result.fma(x, 1 / math.factorial(power))
    for _ in range(5):
        result *= result
    return result


class _Writer:
    def __init__(self, code: Code, batch: Batch, pairs: ir.Value, size: ir.Value) -> None:
        self.code, self.batch, self.pairs, self.size = code, batch, pairs, size
        self.stride = code.builder.lshr(size, INT64(2))
        self.columns = code.builder.and_(code.plus(pairs, LINE - 1), INT64(-LINE))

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

    def write(self, rate: ir.Value) -> None:
        code, batch, stride = self.code, self.batch, self.stride
        second = self.row(batch.sums, ROOM)
        self.normalise()
        with code.loop(stride) as number:
            place = code.times(number, ROOM)
            with code.loop(self.pairs) as pair:
                code.set_item(
                    batch.transposed, code.plus(place, pair), code.item(FLOAT, self.row(second, pair), number)
                )
        self.product(batch.odds, batch.sums, (stride, 1), batch.transposed, stride, self.columns, ROOM)
        self.add_to_diagonal(-MARGIN)
        self.softmax_both_ways()
        self.add_to_diagonal(2)
        self.product(batch.pulls, batch.odds, (ROOM, 1), second, self.pairs, stride, stride)
        self.product(self.row(batch.pulls, ROOM), batch.odds, (1, ROOM), batch.sums, self.pairs, stride, stride)
        self.project(code.splat(rate) * SCALE)

    def normalise(self) -> None:
        code = self.code
        with code.loop(2 * ROOM, ROOM) as side, code.loop(self.pairs) as pair:
            row = self.row(self.batch.sums, code.plus(side, pair))
            inverse = code.splat(1) / (self.dot(row, row).sqrt() + 1e-9)
            code.set_item(self.batch.inverse_lengths, code.plus(side, pair), inverse.first())
            with code.loop(self.stride, WIDTH) as column:
                code.store(row, column, code.load(row, column) * inverse)

    def add_to_diagonal(self, amount: float) -> None:
        code, odds = self.code, self.batch.odds
        with code.loop(code.times(self.pairs, ROOM + 1), ROOM + 1) as place:
            code.set_item(odds, place, code.builder.fadd(code.item(FLOAT, odds, place), FLOAT(amount)))

    def softmax_both_ways(self) -> None:
        """From cosines to minus the sum of each cell's share of its row and of its column."""
        code, batch = self.code, self.batch
        with code.loop(self.columns, WIDTH) as column:
            code.store(batch.by_column, column, code.splat(0))
        with code.loop(self.pairs) as pair:
            row, total = code.plus(batch.odds, code.times(pair, 4 * ROOM)), Variable(code, code.splat(0))
            with code.loop(self.columns, WIDTH) as column:
                odds = _exp(code.load(row, column) * SCALE)
                code.store(row, column, odds)
                code.store(batch.by_column, column, code.load(batch.by_column, column) + odds)
                total.set(total.get() + odds * self.real_columns(column))
            code.set_item(batch.by_row, pair, (code.splat(-1) / code.splat(total.get().total())).first())
        with code.loop(self.columns, WIDTH) as column:
            code.store(batch.by_column, column, code.splat(-1) / code.load(batch.by_column, column))
        with code.loop(self.pairs) as pair, code.loop(self.columns, WIDTH) as column:
            place = code.plus(code.times(pair, ROOM), column)
            inverses = code.load(batch.by_column, column) + code.splat(code.item(FLOAT, batch.by_row, pair))
            code.store(batch.odds, place, code.load(batch.odds, place) * inverses)

    def real_columns(self, first: ir.Value) -> Lanes:
        """1 in the lanes that stand for a sentence, and 0 in the padding."""
        code = self.code
        left = code.splat(code.builder.sitofp(code.builder.sub(self.pairs, first), FLOAT))
        return (left - code.counting()).at_least(0).at_most(1)

    def project(self, rate: Lanes) -> None:
        """From the change of a unit vector to that of the sum."""
        code, batch = self.code, self.batch
        with code.loop(2 * ROOM, ROOM) as side, code.loop(self.pairs) as pair:
            unit, pull = (self.row(matrix, code.plus(side, pair)) for matrix in (batch.sums, batch.pulls))
            along = self.dot(unit, pull) * -1
            inverse = code.splat(code.item(FLOAT, batch.inverse_lengths, code.plus(side, pair)))
            factor = inverse.at_most(1) * rate  # a vector that is still short would be thrown far
            with code.loop(self.stride, WIDTH) as column:
                code.store(pull, column, code.load(unit, column).fma(along, code.load(pull, column)) * factor)
                code.store(unit, column, code.splat(0))


@intrinsic
def descend(_typing: Any, batch: Any, pairs: Any, size: Any, rate: Any) -> Any:
    """From the first `sums` of both sides to the `pulls` that lower the loss. It leaves the sums zero."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        addresses = Batch(*(builder.extract_value(values[0], i) for i in range(len(Batch._fields))))
        _Writer(Code(builder), addresses, values[1], values[2]).write(values[3])

    return types.void(batch, types.int64, types.int64, types.float32), emit
