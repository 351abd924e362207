"""The one update that every objective uses, compiled for each row width and processor.

A step has input rows, output rows and a sign for each output: 1 to attract, -n to repel n times over, 0 to ignore.
It descends on the sum of |sign| * log(1 + exp(-sgn(sign) * input . output)) over all its inputs and outputs.
Outputs come in tiles, so that a step is a few small matrix products held in registers.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from multivec.base.simd.arithmetic import stride_of
from multivec.base.simd.lanes import FLOAT, INT64, LINE, REGISTERS, WIDTH, Code, Lanes, Variable
from multivec.base.system import compiler
from multivec.base.system.compiler import intrinsic

LARGEST_TILE = 8 if REGISTERS > 16 else 6  # a tile's rows and their changes take two registers each
MOST_INPUTS = 10  # a step with more takes them in turns
MOST_RATE = 0.51  # times the inputs of a turn; they all push an output at once, and more would overshoot
TILES_AHEAD, STEPS_AHEAD = 2, 12  # how early output and input rows are prefetched
ERRORS = MOST_INPUTS * 8 + LINE  # floats of scratch, before the two rows that pooling needs

# steps, then the addresses of: sizes, rates, upcoming, inputs, outputs, signs, scratch (see `steps.Plan`)
SIGNATURE = types.float32(*[types.int64] * 8)


class Shape(NamedTuple):
    width: int  # floats of a row, in whole registers
    tile: int  # outputs in a tile
    pooled: bool  # the inputs predict as their mean, and each gets the mean's whole change
    frozen: bool  # only a step's first input changes; needs `pooled`


def tile_size(negative: int, hs: bool, words: int) -> int:
    """The size that wastes least on padding and on each tile's fixed cost, for steps that predict so many words."""
    lengths = [(negative + words if negative else 0) + words * path for path in (range(6, 17) if hs else [0])]
    return min(range(1, LARGEST_TILE + 1), key=lambda size: sum(-(-n // size) * (size + 2) for n in lengths))


def _sigmoid(x: Lanes) -> Lanes:
    """A Padé approximation of (1 + tanh(x / 2)) / 2, which reaches 0 and 1 near |x| = 7.3."""
    x = (x * 0.5).at_least(-3.64).at_most(3.64)
    square = x * x
    tanh = x * (square + 105).fma(square, 945) / square.fma(15, 420).fma(square, 945)
    return tanh.fma(0.5, 0.5)


def _loss(miss: Lanes, chance: Lanes) -> Lanes:
    """log(1 + exp(miss)), to within 0.001, from chance = sigmoid(miss)."""
    less = chance.at_most(chance.fma(-1, 1))
    return less.fma(0.67, 0.4357).fma(less, 1).fma(less, miss.at_least(0))


class _Writer:
    def __init__(self, code: Code, shape: Shape, arguments: Sequence[ir.Value]) -> None:
        self.code, self.shape = code, shape
        self.steps, self.sizes, self.rates, self.upcoming = arguments[:4]
        self.inputs, self.outputs, self.signs, self.errors = arguments[4:]
        self.mean = code.plus(self.errors, 4 * ERRORS)
        self.change = code.plus(self.mean, 4 * stride_of(shape.width))
        self.loss = Variable(code, code.splat(0))
        self.input_at, self.output_at = Variable(code, INT64(0)), Variable(code, INT64(0))

    def input_row(self, index: Any) -> ir.Value:
        return self.code.item(INT64, self.inputs, self.code.plus(self.input_at.get(), index))

    def tile_rows(self, ahead: int = 0) -> list[ir.Value]:
        places = range(ahead * self.shape.tile, (ahead + 1) * self.shape.tile)
        return [self.code.item(INT64, self.outputs, self.code.plus(self.output_at.get(), j)) for j in places]

    def write(self) -> ir.Value:
        code, shape = self.code, self.shape
        with code.loop(self.steps) as step:
            count, tiles = (code.item(INT64, self.sizes, code.plus(code.plus(step, step), i)) for i in (0, 1))
            rate = code.item(FLOAT, self.rates, step)
            upcoming = code.item(INT64, self.upcoming, code.plus(step, STEPS_AHEAD))
            with code.loop(shape.width, LINE) as column:
                code.prefetch(upcoming, column, write=not shape.frozen)
            if shape.pooled:
                self.pool(count)
            with code.loop(tiles):
                if shape.pooled:
                    self.score([self.mean], code.splat(rate))
                    self.descend([self.mean], [self.change])
                else:
                    self.each(count, rate)
                self.output_at.set(code.plus(self.output_at.get(), shape.tile))
            if shape.pooled:
                self.spread(INT64(1) if shape.frozen else count)
            self.input_at.set(code.plus(self.input_at.get(), count))
        return self.loss.get().total()

    def each(self, count: ir.Value, rate: ir.Value) -> None:
        """Code for every number of inputs: one mispredicted jump a step costs less than one for each short loop."""
        code, builder = self.code, self.code.builder
        allowed = (code.splat(MOST_RATE) / code.splat(rate)).at_least(1).at_most(MOST_INPUTS)
        together = builder.fptosi(allowed.first(), INT64)
        with code.loop(count, together) as first:
            left = code.call("llvm.smin.i64", INT64, [builder.sub(count, first), together])
            for size in code.cases(left, MOST_INPUTS):
                rows = [self.input_row(code.plus(first, i)) for i in range(size)]
                self.score(rows, code.splat(rate))
                self.descend(rows, rows)

    def score(self, rows: list[ir.Value], rate: Lanes) -> None:
        """Store the error of every input against every output of the tile, and add up the loss."""
        code, tile, outputs = self.code, self.shape.tile, self.tile_rows()
        together = min(4, (REGISTERS - 1) // (tile + 1))
        tile_signs = code.load(self.signs, self.output_at.get(), 8)
        for first in range(0, len(rows), together):
            group = rows[first : first + together]
            sums = [Variable(code, code.splat(0)) for _ in range(len(group) * tile)]
            with code.loop(self.shape.width, WIDTH) as column:
                values = [code.load(row, column) for row in group]
                for j, output in enumerate(outputs):
                    against = code.load(output, column)
                    for value, total in zip(values, sums[j::tile], strict=True):
                        total.set(value.fma(against, total.get()))
            for start in range(0, len(sums), WIDTH):
                order = [lane % tile if lane < len(sums) else 8 for lane in range(start, start + WIDTH)]
                signs = code.shuffle(tile_signs, None, order)
                directions = signs.at_least(-1)
                miss = code.totals([total.get() for total in sums[start : start + WIDTH]]) * (directions * -1)
                chance = _sigmoid(miss)
                code.store(self.errors, first * tile + start, chance * (signs * rate))
                self.loss.set(_loss(miss, chance).fma(signs * directions, self.loss.get()))

    def descend(self, rows: list[ir.Value], destinations: list[ir.Value]) -> None:
        """Move the tile's outputs, and add each input's change to its destination."""
        code, frozen = self.code, self.shape.frozen
        outputs, later = self.tile_rows(), self.tile_rows(TILES_AHEAD)

        def errors(row: int) -> Iterator[Lanes]:
            return (code.splat(code.item(FLOAT, self.errors, row * len(outputs) + j)) for j in range(len(outputs)))

        held = list(errors(0)) if len(rows) == 1 else None  # one input leaves registers for them
        with code.loop(self.shape.width, WIDTH) as column:
            old = [code.load(output, column) for output in outputs]
            changes = [code.splat(-0.0)] * len(outputs)
            for i, (row, destination) in enumerate(zip(rows, destinations, strict=True)):
                value, moved = code.load(row, column), code.load(destination, column)
                for j, error in enumerate(held or errors(i)):
                    changes[j] = error.fma(value, changes[j])
                    moved = error.fma(old[j], moved)
                code.store(destination, column, moved)
            for j, (output, next_output) in enumerate(zip(outputs, later, strict=True)):
                if not frozen:
                    again = code.load(output, column)  # a row may repeat
                    code.store(output, column, held[j].fma(value, again) if held else again + changes[j])
                code.prefetch(next_output, column, write=not frozen)

    def column_groups(self) -> list[range]:
        """As many columns at a time as the registers hold."""
        columns, size = range(0, self.shape.width, WIDTH), REGISTERS - 4
        return [columns[start : start + size] for start in range(0, len(columns), size)]

    def pool(self, count: ir.Value) -> None:
        code = self.code
        share = code.splat(code.builder.fdiv(FLOAT(1), code.builder.sitofp(count, FLOAT)))
        for columns in self.column_groups():
            sums = {column: Variable(code, code.splat(0)) for column in columns}
            with code.loop(count) as i:
                row = self.input_row(i)
                for column, total in sums.items():
                    total.set(total.get() + code.load(row, column))
            for column, total in sums.items():
                code.store(self.mean, column, total.get() * share)
                code.store(self.change, column, code.splat(0))

    def spread(self, count: ir.Value) -> None:
        code = self.code
        for columns in self.column_groups():
            changes = {column: code.load(self.change, column) for column in columns}
            with code.loop(count) as i:
                row = self.input_row(i)
                for column, change in changes.items():
                    code.store(row, column, code.load(row, column) + change)


@intrinsic
def _run(_typing: Any, width: Any, tile: Any, pooled: Any, frozen: Any, arguments: Any) -> Any:
    if not isinstance(width, types.Literal):
        return None  # Numba then asks again, with the constants' values
    shape = Shape(*(constant.literal_value for constant in (width, tile, pooled, frozen)))

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        return _Writer(Code(builder), shape, [builder.extract_value(values[4], i) for i in range(8)]).write()

    return types.float32(width, tile, pooled, frozen, arguments), emit


@cache
def compiled(shape: Shape) -> Any:
    """The update as a C function of SIGNATURE, so that the walkers are compiled once for all shapes."""
    width, tile, pooled, frozen = map(int, shape)

    def update(steps: int, a: int, b: int, c: int, d: int, e: int, f: int, g: int) -> float:
        return _run(width, tile, pooled, frozen, (steps, a, b, c, d, e, f, g))

    update.__qualname__ = f"update_{WIDTH}_{width}_{tile}_{pooled}_{frozen}"
    return compiler.c_function(update, SIGNATURE)


@intrinsic
def call_function(_typing: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at `address` with a tuple of SIGNATURE's arguments."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        function = builder.inttoptr(values[0], ir.FunctionType(FLOAT, [INT64] * 8).as_pointer())
        return builder.call(function, [builder.extract_value(values[1], i) for i in range(8)])

    return types.float32(types.int64, types.UniTuple(types.int64, 8)), emit
