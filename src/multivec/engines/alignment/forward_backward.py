"""Compute one direction's posteriors of links, with the scaled forward-backward algorithm (Rabiner, 1989).

A *step* is a token that chooses a link, and a *position* is what it can choose. Position 0 is the start of the
sentence, and the next `states` are the other side's tokens. A token without a link leaves the position as it is, so the
null states of Och and Ney (2003) are folded into the others.

The transition matrix is a convolution with the weights of the jumps, plus a constant for a jump to anywhere. Rows are
only a few registers long, so their vector instructions are generated (see `base/simd/lanes.py`). The NumPy reference
is in `tests/alignment/test_hmm.py`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from multivec.base.simd.lanes import FLOAT, WIDTH, Code, Lanes, Variable
from multivec.base.system.compiler import intrinsic
from multivec.data.vectors.translation_table import JUMP_COUNT, MAX_JUMP

WORK_ROWS = 4  # The algorithm needs this many rows of work space,
WORK_MARGIN = 2 * MAX_JUMP + WIDTH  # each with this many floats more than the widest row of emissions.
_TINY = 1e-18  # This keeps probabilities from becoming denormal numbers, which are slow.
_PARTIAL_SUMS = 3  # A convolution is split into this many sums, so that its multiply-adds need not wait in one line.


class _PosteriorWriter:
    """Generates the algorithm's instructions. Each method's docstring says what its generated code does."""

    def __init__(self, code: Code, arguments: Sequence[ir.Value]) -> None:
        self.code = code
        self.steps, states, self.width, work_row_bytes = arguments[:4]
        self.emissions, self.null_odds, self.jumps, work, self.posteriors = arguments[4:]
        self.padded, self.mass, self.inverse_norms, self.scales = (
            code.plus(work, code.times(row, work_row_bytes)) for row in range(WORK_ROWS)
        )
        self.states = code.splat(code.builder.sitofp(states, FLOAT))
        self.uniform = self.scalar(self.jumps, JUMP_COUNT) / self.states

    def write(self) -> None:
        for first in range(0, MAX_JUMP, WIDTH):  # `padded` has MAX_JUMP zeros at each end.
            self.code.store(self.padded, first, self.code.splat(0))
            self.code.store(self.padded, self.code.plus(self.width, MAX_JUMP + first), self.code.splat(0))
        self.normalise_transitions()
        self.jump_to_end(self.forward())
        self.backward()

    def scalar(self, address: Any, index: Any) -> Lanes:
        return self.code.splat(self.code.item(FLOAT, address, index))

    def is_position(self, column: ir.Value, low: Lanes | float, high: Lanes | float) -> Lanes:
        """Return 1 in the lanes whose positions lie from `low` to `high`, and 0 in the others."""
        code = self.code
        positions = code.lane_numbers() + code.splat(code.builder.sitofp(column, FLOAT))
        return (positions - low + 1).at_most(code.splat(high) - positions + 1).at_least(0).at_most(1)

    def transition(self, row: Callable[[ir.Value], Lanes], *, reverse: bool = False) -> Callable[[ir.Value], Lanes]:
        """Store a row in `padded`, and return a function that gives its product with the transition matrix.

        Both `row` and the result map a column to the register of values that starts there.
        """
        code = self.code
        total = Variable(code, code.splat(0))
        with code.loop(self.width, WIDTH) as column:
            values = row(column)
            code.store(self.padded, code.plus(column, MAX_JUMP), values)
            total.set(total.get() + values)
        anywhere = code.splat(total.get().total()) * self.uniform

        def product(column: ir.Value) -> Lanes:
            sums = [code.splat(-0.0)] * _PARTIAL_SUMS  # LLVM can drop an addition of -0.0, but not of 0.0.
            for k in range(JUMP_COUNT):
                weight = self.scalar(self.jumps, JUMP_COUNT - 1 - k if reverse else k)
                sums[k % _PARTIAL_SUMS] = weight.fma(
                    code.load(self.padded, code.plus(column, k)), sums[k % _PARTIAL_SUMS]
                )
            return sum(sums, anywhere)

        return product

    def normalise_transitions(self) -> None:
        """Give each position its own normaliser, since some jumps would leave the sentence. Start at position 0."""
        code = self.code
        norms = self.transition(lambda column: self.is_position(column, 1, self.states))
        with code.loop(self.width, WIDTH) as column:
            code.store(self.inverse_norms, column, code.splat(1) / norms(column))
            code.store(self.mass, column, self.is_position(column, 0, 0))

    def forward(self) -> Lanes:
        """Compute alpha in `mass`, and in `posteriors` the part of it in which a token has a link.

        Each step's alpha is scaled by the inverse sum of the one before. The result is the last of those scales.
        """
        code = self.code
        scale = Variable(code, code.splat(1))
        with code.loop(self.steps) as step:
            moved = self.transition(
                lambda at: code.load(self.mass, at) * code.load(self.inverse_norms, at), reverse=True
            )
            null, total = self.scalar(self.null_odds, step) * scale.get(), Variable(code, code.splat(0))
            with code.loop(self.width, WIDTH) as column:
                cell = code.plus(code.times(step, self.width), column)
                linked = moved(column) * (code.load(self.emissions, cell) * scale.get())
                mass = linked + null.fma(code.load(self.mass, column), _TINY)
                code.store(self.posteriors, cell, linked)
                code.store(self.mass, column, mass)
                total.set(total.get() + mass)
            scale.set(code.splat(1) / code.splat(total.get().total()))
            code.set_item(self.scales, step, scale.get().first())
        return scale.get()

    def jump_to_end(self, scale: Lanes) -> None:
        """Replace alpha in `mass` with the first beta, for a last jump to the position after the sentence."""
        code, end = self.code, self.states + 1
        to_end = self.transition(lambda column: self.is_position(column, end, end))
        total = Variable(code, code.splat(0))
        with code.loop(self.width, WIDTH) as column:
            beta = to_end(column)
            total.set(beta.fma(code.load(self.mass, column), total.get()))
            code.store(self.mass, column, beta)
        rescale = code.splat(1) / (code.splat(total.get().total()) * scale)
        with code.loop(self.width, WIDTH) as column:
            code.store(self.mass, column, code.load(self.mass, column) * rescale)

    def backward(self) -> None:
        """Compute beta in `mass`, and multiply each row of `posteriors` by it."""
        code = self.code
        with code.loop(self.steps) as steps_done:
            step = code.builder.sub(self.steps, code.plus(steps_done, 1))
            first_cell, scale = code.times(step, self.width), self.scalar(self.scales, step)
            moved = self.transition(
                lambda at: code.load(self.mass, at) * (code.load(self.emissions, code.plus(first_cell, at)) * scale)
            )
            null = self.scalar(self.null_odds, step)
            with code.loop(self.width, WIDTH) as column:
                cell, beta = code.plus(first_cell, column), code.load(self.mass, column) * scale
                code.store(self.posteriors, cell, code.load(self.posteriors, cell) * beta)
                code.store(self.mass, column, moved(column).fma(code.load(self.inverse_norms, column), null * beta))


@intrinsic
def compute_posteriors(_typing: Any, arguments: Any) -> Any:
    """Fill in the posteriors. The argument is a tuple of nine int64, of which the last five are addresses of float32.

    They are the steps, the states, the width, the bytes in a row of work space, and then the emissions, the null odds,
    the jump weights, the work space and the posteriors. The emissions and the posteriors have a row of `width` for
    each step. The width is whole registers, and at least `states + 2`.
    """

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        _PosteriorWriter(Code(builder), [builder.extract_value(values[0], i) for i in range(9)]).write()

    return types.void(types.UniTuple(types.int64, 9)), emit
