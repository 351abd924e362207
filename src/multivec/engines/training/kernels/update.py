"""Compile the step of stochastic gradient descent that all of word2vec's objectives share (Mikolov et al., 2013).

A step has input rows x, output rows y, and a sign s for each output: 1 to attract, -n to repel n times over, and 0
to ignore. Negative sampling and hierarchical softmax differ only in those rows and signs. For every x and y:

    loss  = |s| * log(1 + exp(-sgn(s) * x.y))
    error = learning_rate * s * sigmoid(-sgn(s) * x.y)
    x += error * y
    y += error * x

With `pooled`, x is the mean of the inputs, and each input gets the mean's whole change, as in word2vec's CBOW.

Outputs come in *tiles* of up to eight rows, so that a step is a few small matrix products held in registers.
`_UpdateWriter` generates the vector instructions for one `UpdateShape` and for this processor. Its Python runs once,
at compile time. A *lane* is one float of a vector register.

The NumPy reference is `reference` in `tests/training/test_update.py`. Read that first.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types

from multivec.base.simd.arithmetic import stride_of
from multivec.base.simd.lanes import FLOAT, INT64, LINE, REGISTERS, WIDTH, Code, Lanes, Variable
from multivec.base.system import compiler
from multivec.base.system.compiler import intrinsic
from multivec.engines.training.kernels.update_shape import (
    ERROR_FLOATS,
    MAX_GROUP,
    MAX_GROUP_LEARNING_RATE,
    STEPS_AHEAD,
    TILES_AHEAD,
    UpdateShape,
)

# The type of the functions that `call_function` calls. The update's arguments are the number of steps, and then the
# addresses of a `StepBuffer`'s sizes, learning_rates, upcoming, inputs, outputs, signs and scratch. It returns
# the summed loss.
SIGNATURE = types.float32(*[types.int64] * 8)


def _sigmoid(x: Lanes) -> Lanes:
    """Compute (1 + tanh(x / 2)) / 2 by a Padé approximation, which reaches 0 and 1 near |x| = 7.3."""
    x = (x * 0.5).at_least(-3.64).at_most(3.64)
    square = x * x
    tanh = x * (square + 105).fma(square, 945) / square.fma(15, 420).fma(square, 945)
    return tanh.fma(0.5, 0.5)


def _softplus(x: Lanes, sigmoid: Lanes) -> Lanes:
    """Compute log(1 + exp(x)) to within 0.001, as max(x, 0) plus a cubic in sigmoid(-|x|)."""
    tail = sigmoid.at_most(sigmoid.fma(-1, 1))
    return tail.fma(0.67, 0.4357).fma(tail, 1).fma(tail, x.at_least(0))


class _UpdateWriter:
    """Generates the loop over a buffer's steps. Each method's docstring says what its generated code does."""

    def __init__(self, code: Code, shape: UpdateShape, arguments: Sequence[ir.Value]) -> None:
        self.code, self.shape = code, shape
        self.steps, self.sizes, self.learning_rates, self.upcoming = arguments[:4]
        self.inputs, self.outputs, self.signs, self.errors = arguments[4:]
        self.mean = code.plus(self.errors, 4 * ERROR_FLOATS)
        self.mean_change = code.plus(self.mean, 4 * stride_of(shape.width))
        self.loss = Variable(code, code.splat(0))
        self.first_input = Variable(code, INT64(0))  # where the current step starts in `inputs`
        self.first_output = Variable(code, INT64(0))  # where the current tile starts in `outputs` and `signs`

    def input_row(self, index: Any) -> ir.Value:
        return self.code.item(INT64, self.inputs, self.code.plus(self.first_input.get(), index))

    def tile_rows(self, ahead: int = 0) -> list[ir.Value]:
        """Load the addresses of the outputs in the current tile, or in the one that is `ahead` tiles later."""
        offsets = range(ahead * self.shape.tile, (ahead + 1) * self.shape.tile)
        return [self.code.item(INT64, self.outputs, self.code.plus(self.first_output.get(), j)) for j in offsets]

    def write(self) -> ir.Value:
        """Run every step, and return the total loss."""
        code, shape = self.code, self.shape
        with code.loop(self.steps) as step:
            # The step's numbers of inputs and of tiles are `sizes[2 * step]` and `sizes[2 * step + 1]`.
            inputs, tiles = (code.item(INT64, self.sizes, code.plus(code.plus(step, step), i)) for i in (0, 1))
            learning_rate = code.item(FLOAT, self.learning_rates, step)
            upcoming = code.item(INT64, self.upcoming, code.plus(step, STEPS_AHEAD))
            with code.loop(shape.width, LINE) as column:
                code.prefetch(upcoming, column, write=not shape.frozen)
            if shape.pooled:
                self.average_inputs(inputs)
            with code.loop(tiles):
                if shape.pooled:
                    self.compute_errors([self.mean], code.splat(learning_rate))
                    self.apply_errors([self.mean], [self.mean_change])
                else:
                    self.update_in_groups(inputs, learning_rate)
                self.first_output.set(code.plus(self.first_output.get(), shape.tile))
            if shape.pooled:
                self.add_mean_change(INT64(1) if shape.frozen else inputs)
            self.first_input.set(code.plus(self.first_input.get(), inputs))
        return self.loss.get().total()

    def update_in_groups(self, inputs: ir.Value, learning_rate: ir.Value) -> None:
        """Update the current tile against skip-gram's inputs, a group of them at a time.

        Each group size has its own unrolled code, since one mispredicted jump costs less than several short loops.
        """
        code, builder = self.code, self.code.builder
        allowed = (code.splat(MAX_GROUP_LEARNING_RATE) / code.splat(learning_rate)).at_least(1).at_most(MAX_GROUP)
        group_size = builder.fptosi(allowed.first(), INT64)
        with code.loop(inputs, group_size) as first:
            in_this_group = code.call("llvm.smin.i64", INT64, [builder.sub(inputs, first), group_size])
            for size in code.cases(in_this_group, MAX_GROUP):
                rows = [self.input_row(code.plus(first, i)) for i in range(size)]
                self.compute_errors(rows, code.splat(learning_rate))
                self.apply_errors(rows, rows)

    def compute_errors(self, rows: list[ir.Value], learning_rate: Lanes) -> None:
        """Store the error of input i against the tile's output j at `errors[i * tile + j]`, and add to the loss."""
        code, tile, outputs = self.code, self.shape.tile, self.tile_rows()
        rows_at_once = min(4, (REGISTERS - 1) // (tile + 1))  # Each takes a register, and one for each dot product.
        tile_signs = code.load(self.signs, self.first_output.get(), 8)
        for first in range(0, len(rows), rows_at_once):
            dots = self.partial_dot_products(rows[first : first + rows_at_once], outputs)
            for start in range(0, len(dots), WIDTH):
                # Each lane takes one dot product. Spare lanes take item 8 of the shuffle, which is a sign of 0.
                order = [lane % tile if lane < len(dots) else 8 for lane in range(start, start + WIDTH)]
                signs = code.shuffle(tile_signs, None, order)
                directions = signs.at_least(-1)  # sgn(s)
                logits = code.totals([dot.get() for dot in dots[start : start + WIDTH]]) * (directions * -1)
                p_wrong = _sigmoid(logits)
                code.store(self.errors, first * tile + start, p_wrong * (signs * learning_rate))
                self.loss.set(_softplus(logits, p_wrong).fma(signs * directions, self.loss.get()))

    def partial_dot_products(self, rows: list[ir.Value], outputs: list[ir.Value]) -> list[Variable]:
        """Return a register for each row and output, row by row, whose lanes add up to their dot product."""
        code = self.code
        dots = [Variable(code, code.splat(0)) for _ in range(len(rows) * len(outputs))]
        with code.loop(self.shape.width, WIDTH) as column:
            xs = [code.load(row, column) for row in rows]
            for j, output in enumerate(outputs):
                y = code.load(output, column)
                for x, dot in zip(xs, dots[j :: len(outputs)], strict=True):
                    dot.set(x.fma(y, dot.get()))
        return dots

    def apply_errors(self, rows: list[ir.Value], destinations: list[ir.Value]) -> None:
        """Add `error * x` to each output of the tile, and `error * y` to each input's destination."""
        code, frozen = self.code, self.shape.frozen
        outputs, later_outputs = self.tile_rows(), self.tile_rows(TILES_AHEAD)

        def errors_of(i: int) -> Iterator[Lanes]:
            return (code.splat(code.item(FLOAT, self.errors, i * len(outputs) + j)) for j in range(len(outputs)))

        # A single input leaves enough registers to load its errors once, outside the loop.
        preloaded = list(errors_of(0)) if len(rows) == 1 else None
        with code.loop(self.shape.width, WIDTH) as column:
            ys = [code.load(output, column) for output in outputs]
            y_changes = [code.splat(-0.0)] * len(outputs)  # LLVM can drop an addition of -0.0, but not of 0.0.
            for i, (row, destination) in enumerate(zip(rows, destinations, strict=True)):
                x, updated = code.load(row, column), code.load(destination, column)
                for j, error in enumerate(preloaded or errors_of(i)):
                    y_changes[j] = error.fma(x, y_changes[j])
                    updated = error.fma(ys[j], updated)
                code.store(destination, column, updated)
            for j, (output, later_output) in enumerate(zip(outputs, later_outputs, strict=True)):
                if not frozen:
                    y = code.load(output, column)  # It is loaded again, because a tile may hold the same row twice.
                    code.store(output, column, preloaded[j].fma(x, y) if preloaded else y + y_changes[j])
                code.prefetch(later_output, column, write=not frozen)

    def column_groups(self) -> list[range]:
        """Split a row's columns into groups that fit in the registers."""
        columns, size = range(0, self.shape.width, WIDTH), REGISTERS - 4
        return [columns[start : start + size] for start in range(0, len(columns), size)]

    def average_inputs(self, count: ir.Value) -> None:
        """Set `mean` to the mean of the step's inputs, and `mean_change` to zero."""
        code = self.code
        inverse_count = code.splat(code.builder.fdiv(FLOAT(1), code.builder.sitofp(count, FLOAT)))
        for columns in self.column_groups():
            sums = {column: Variable(code, code.splat(0)) for column in columns}
            with code.loop(count) as i:
                row = self.input_row(i)
                for column, total in sums.items():
                    total.set(total.get() + code.load(row, column))
            for column, total in sums.items():
                code.store(self.mean, column, total.get() * inverse_count)
                code.store(self.mean_change, column, code.splat(0))

    def add_mean_change(self, count: ir.Value) -> None:
        """Add `mean_change` to each of the step's first `count` inputs."""
        code = self.code
        for columns in self.column_groups():
            changes = {column: code.load(self.mean_change, column) for column in columns}
            with code.loop(count) as i:
                row = self.input_row(i)
                for column, change in changes.items():
                    code.store(row, column, code.load(row, column) + change)


@intrinsic
def _run_update(_typing: Any, width: Any, tile: Any, pooled: Any, frozen: Any, arguments: Any) -> Any:
    if not isinstance(width, types.Literal):
        return None  # Numba then asks again, with the constants' values.
    shape = UpdateShape(*(constant.literal_value for constant in (width, tile, pooled, frozen)))

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        unpacked = [builder.extract_value(values[4], i) for i in range(8)]
        return _UpdateWriter(Code(builder), shape, unpacked).write()

    return types.float32(width, tile, pooled, frozen, arguments), emit


@cache
def compile_update(shape: UpdateShape) -> Any:
    """Compile the update as a C function. Kernels call it by its address, so they are compiled once for all shapes."""
    width, tile, pooled, frozen = map(int, shape)

    def update(
        steps: int, sizes: int, learning_rates: int, upcoming: int, inputs: int, outputs: int, signs: int, scratch: int
    ) -> float:
        arguments = (steps, sizes, learning_rates, upcoming, inputs, outputs, signs, scratch)
        return _run_update(width, tile, pooled, frozen, arguments)

    update.__qualname__ = f"update_{WIDTH}_{width}_{tile}_{pooled}_{frozen}"  # The disk cache goes by this name.
    return compiler.c_function(update, SIGNATURE)


@intrinsic
def call_function(_typing: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at `address` with a tuple of the eight arguments of `SIGNATURE`."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        function = builder.inttoptr(values[0], ir.FunctionType(FLOAT, [INT64] * 8).as_pointer())
        return builder.call(function, [builder.extract_value(values[1], i) for i in range(8)])

    return types.float32(types.int64, types.UniTuple(types.int64, 8)), emit
