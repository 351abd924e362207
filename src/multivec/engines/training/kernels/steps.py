"""Steps are written down first and run in batches, so that the update can prefetch the rows of later ones."""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import copy, stride_of
from multivec.base.system.compiler import inlined, integer, real, routine, spliced
from multivec.base.text.lines import Lines
from multivec.data.settings import MAX_WINDOW
from multivec.data.vectors.tree import paths
from multivec.engines.training.kernels import update
from multivec.engines.training.kernels.copies import Copies, fill, locate
from multivec.engines.training.kernels.sampling import advance, draw, noise_table
from multivec.engines.training.kernels.update import call_function

STEPS, INPUTS, OUTPUTS, PREDICTIONS = range(4)
WORDS_TOGETHER = 3  # the most that one step predicts
_NOISE_USES = 5
_RECENT = 512  # noise words; their rows should fit the second-level cache


class Plan(NamedTuple):
    window: int
    shrinks: bool  # whether a window's reach is drawn from 1 to `window`
    negative: int
    fresh: int  # of a step's noise words are newly drawn; it has the others from earlier steps
    tile: int
    pooled: bool
    update: int  # address of the compiled update
    scratch: int  # address of its working space
    blank: int  # address of a row of zeros, which pads a step's outputs to whole tiles
    sizes: np.ndarray  # int64, two for each step: its inputs and its tiles
    rates: np.ndarray  # float32 for each step
    upcoming: np.ndarray  # int64 for each step: an input row that is first needed about then
    inputs: np.ndarray  # int64 addresses, step after step
    outputs: np.ndarray
    signs: np.ndarray  # float32 for each output
    counts: np.ndarray  # int64: STEPS, INPUTS and OUTPUTS written down, and PREDICTIONS in `loss`
    loss: np.ndarray  # one float64
    random: np.ndarray  # one uint64
    stop: np.ndarray  # one bool, which another thread sets to cut the work short


class Targets(NamedTuple):
    """How the words of one language are predicted."""

    first_output: int  # rows of the model
    first_node: int
    noise: np.ndarray
    paths: Lines  # empty without hierarchical softmax

    @classmethod
    def of(
        cls, counts: np.ndarray, exponent: float, tree: np.ndarray | None, first_output: int, first_node: int
    ) -> "Targets":
        noise = noise_table(counts, exponent)
        return cls(first_output, first_node, noise, Lines.joined([] if tree is None else [paths(tree)]))

    @property
    def longest_path(self) -> int:
        return int(self.paths.lengths.max(initial=0))


class Cursor(NamedTuple):
    """How far the plan is written. Walkers pass it along by value, which keeps it in registers."""

    step: int
    inputs: int
    outputs: int
    predictions: int
    random: np.uint64


def unshared_zeros(size: int, dtype: type) -> np.ndarray:
    """An array with cache lines of its own, which no other thread's writes disturb."""
    return np.zeros(size + 256, dtype)[128:-128]


def new_plan(
    shape: update.Shape, reach: int | str, negative: int, longest_path: int, stop: np.ndarray, *, reuse: bool = False
) -> tuple[Plan, object]:
    """A plan, and the memory that its addresses point to, which the caller must keep.

    With `reuse`, a noise word serves several steps, about a hundred apart, while its row is still in the cache.
    """
    window = reach if isinstance(reach, int) else MAX_WINDOW
    most_inputs, most_outputs = 2 * window + 2, negative + WORDS_TOGETHER * (1 + longest_path) + shape.tile
    steps = max(8, min(512, 32_768 // (most_inputs + most_outputs)))
    outputs = steps * most_outputs + (update.TILES_AHEAD + 1) * 8
    stride = stride_of(shape.width)
    memory = unshared_zeros(update.ERRORS + 3 * stride + 16, np.float32)
    blank = -(-memory.ctypes.data // 64) * 64
    plan = Plan(
        window=window,
        shrinks=isinstance(reach, int),
        negative=negative,
        fresh=-(-negative // _NOISE_USES) if reuse and negative < _RECENT // 8 else negative,
        tile=shape.tile,
        pooled=shape.pooled,
        update=update.compiled(shape).address,
        scratch=blank + 4 * stride,
        blank=blank,
        sizes=unshared_zeros(2 * steps, np.int64),
        rates=unshared_zeros(steps, np.float32),
        upcoming=unshared_zeros(steps + update.STEPS_AHEAD, np.int64),
        inputs=unshared_zeros(steps * most_inputs + window + 8, np.int64),
        outputs=unshared_zeros(outputs, np.int64),
        signs=unshared_zeros(outputs, np.float32),
        counts=unshared_zeros(4, np.int64),
        loss=unshared_zeros(1, np.float64),
        random=unshared_zeros(1, np.uint64),
        stop=stop,
    )
    return plan, memory


def recent_noise(plan: Plan) -> np.ndarray:
    """A ring of the addresses of a language's noise words, as long as a power of two; and then the place in it."""
    return unshared_zeros(max(_RECENT, 1 << plan.negative.bit_length()) + 1, np.int64)


@inlined
def draw_noise(copies: Copies, targets: Targets, state: np.uint64) -> int:
    return locate(copies, targets.first_output + draw(targets.noise, state))


@inlined
def _address(array: np.ndarray) -> int:
    return integer(array.ctypes.data)


@routine
def run(plan: Plan, copies: Copies) -> None:
    """Take the steps that are written down."""
    fill(copies)
    steps = (plan.counts[STEPS], _address(plan.sizes), _address(plan.rates), _address(plan.upcoming))
    rows = (_address(plan.inputs), _address(plan.outputs), _address(plan.signs), plan.scratch)
    plan.loss[0] += call_function(plan.update, steps + rows)
    plan.counts[STEPS] = plan.counts[INPUTS] = plan.counts[OUTPUTS] = 0


@inlined
def open_plan(plan: Plan) -> Cursor:
    counts = plan.counts
    return Cursor(counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS], plan.random[0])


@inlined
def close_plan(plan: Plan, at: Cursor) -> None:
    counts = plan.counts
    counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS], plan.random[0] = at


@inlined
def begin_step(at: Cursor) -> Cursor:
    """With a new random number, for a walker that draws its inputs."""
    return Cursor(at.step, at.inputs, at.outputs, at.predictions, advance(at.random))


@inlined
def write_input(plan: Plan, end: int, row: int) -> int:
    """Add a row's address, unless it is 0, to the step's inputs, which end at `end`. Returns their new end."""
    plan.inputs[np.uint64(end)] = row
    return end + (row != 0)


@inlined
def write_inputs(plan: Plan, end: int, rows: np.ndarray, low: int, high: int) -> int:
    """Like `write_input` for rows[low:high], which is at most a window long.

    It copies as many as any reach needs, in a vector move or two, so `rows` must have that much memory behind it.
    """
    copy(_address(plan.inputs) + 8 * end, _address(rows) + 8 * low, 8 * min(plan.window + 1, len(rows)))
    return end + high - low


@inlined
def _write_output(plan: Plan, at: int, address: int, sign: float) -> int:
    plan.outputs[np.uint64(at)] = address  # unsigned, or Numba adds a test for negative indices
    plan.signs[np.uint64(at)] = sign
    return at + 1


@spliced
def write_step(
    plan: Plan,
    at: Cursor,
    end: int,
    copies: Copies,
    targets: Targets,
    recent: np.ndarray,
    words: np.ndarray,
    rate: float,
    upcoming: int,
) -> Cursor:
    """Finish a step in which the inputs up to `end` predict `words`, which share their noise words.

    `upcoming` is an input row worth prefetching. A plan that is full is run.
    """
    state, output, tiles, paths, predicted = at.random, at.outputs, 1, targets.paths, 0
    for index in range(len(words)):
        word = words[np.uint64(index)]
        if plan.negative:
            predicted = locate(copies, targets.first_output + word)
            output = _write_output(plan, output, predicted, real(1))
        if len(paths.tokens):
            for entry in range(paths.starts[word], paths.starts[word + 1]):
                turn = paths.tokens[np.uint64(entry)]
                node = locate(copies, targets.first_node + (turn >> 1))
                output = _write_output(plan, output, node, real(2 * (turn & 1) - 1))
    mask = len(recent) - 2
    place = recent[np.uint64(mask + 1)]
    recent[np.uint64(mask + 1)] = place + (plan.negative | 1)  # an odd stride reaches every place
    for index in range(plan.negative):
        if index < plan.fresh:
            state = advance(state)
            recent[np.uint64(place + index & mask)] = draw_noise(copies, targets, state)
        noise = recent[np.uint64(place + index & mask)]
        output = _write_output(plan, output, noise, real((noise == predicted) - len(words)))
    if output - at.outputs != plan.tile:
        tiles = integer(np.uint32(output - at.outputs + plan.tile - 1) // np.uint32(plan.tile))
        for padding in range(plan.tile):  # as many turns every time, so that the processor predicts the last
            _write_output(plan, output + padding, plan.blank, real(0))
        output = at.outputs + tiles * plan.tile
    step, inputs = at.step, end - at.inputs
    plan.sizes[np.uint64(2 * step)], plan.sizes[np.uint64(2 * step + 1)] = inputs, tiles
    plan.rates[np.uint64(step)], plan.upcoming[np.uint64(step)] = rate, upcoming
    step += 1
    if step == len(plan.rates):
        plan.counts[STEPS], step, end, output = step, 0, 0, 0
        run(plan, copies)
    return Cursor(step, end, output, at.predictions + len(words) * (1 if plan.pooled else inputs), state)
