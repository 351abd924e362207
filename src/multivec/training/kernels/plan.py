"""Steps are written down first and run in batches, so that the update can prefetch the rows of later ones."""

from typing import NamedTuple

import numpy as np

from multivec.system.compiler import inlined, integer, routine
from multivec.training.kernels import update
from multivec.training.kernels.arithmetic import copy
from multivec.training.kernels.copies import Copies, fill, locate
from multivec.training.kernels.sampling import advance, bits, draw
from multivec.training.kernels.update import call_update

STEPS, INPUTS, OUTPUTS, PREDICTIONS = range(4)
WORDS_TOGETHER = 3  # a document without a context predicts this many in a step, and they share their noise words


class Plan(NamedTuple):
    window: int
    negative: int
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
    paths: np.ndarray  # from `tree.paths`; empty without hierarchical softmax
    path_starts: np.ndarray


def unshared_zeros(size: int, dtype: type) -> np.ndarray:
    """An array with cache lines of its own, which no other thread's writes disturb."""
    return np.zeros(size + 256, dtype)[128:-128]


def new_plan(
    shape: update.Shape, window: int, negative: int, longest_path: int, stop: np.ndarray
) -> tuple[Plan, object]:
    """A plan, and the memory that its addresses point to, which the caller must keep."""
    most_inputs, most_outputs = 2 * window + 2, negative + WORDS_TOGETHER * (1 + longest_path) + shape.tile
    steps = max(8, min(512, 32_768 // (most_inputs + most_outputs)))
    outputs = steps * most_outputs + (update.TILES_AHEAD + 1) * 8
    memory = unshared_zeros(update.ERRORS + 3 * shape.stride + 16, np.float32)
    blank = -(-memory.ctypes.data // 64) * 64
    plan = Plan(
        window=window,
        negative=negative,
        tile=shape.tile,
        pooled=shape.pooled,
        update=update.compiled(shape).address,
        scratch=blank + 4 * shape.stride,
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


@inlined
def _address(array: np.ndarray) -> int:
    return integer(array.ctypes.data)


@routine
def run(plan: Plan, copies: Copies) -> None:
    """Take the steps that are written down."""
    fill(copies)
    steps = (plan.counts[STEPS], _address(plan.sizes), _address(plan.rates), _address(plan.upcoming))
    rows = (_address(plan.inputs), _address(plan.outputs), _address(plan.signs), plan.scratch)
    plan.loss[0] += call_update(plan.update, steps + rows)
    plan.counts[STEPS] = plan.counts[INPUTS] = plan.counts[OUTPUTS] = 0


@inlined
def _write_inputs(plan: Plan, at: int, context: np.ndarray, low: int, high: int) -> int:
    """Copies as many as any reach needs, in a vector move or two, and counts only those from `low` to `high`."""
    copy(_address(plan.inputs) + 8 * at, _address(context) + 8 * low, 8 * min(plan.window + 1, len(context)))
    return at + high - low


@inlined
def _write_output(plan: Plan, at: int, address: int, sign: float) -> int:
    plan.outputs[np.uint64(at)] = address  # unsigned, or Numba adds a test for negative indices
    plan.signs[np.uint64(at)] = sign
    return at + 1


@routine
def predict(
    plan: Plan,
    copies: Copies,
    targets: Targets,
    words: np.ndarray,
    centres: np.ndarray,
    context: np.ndarray,
    skip_centre: bool,
    document: int,
    rate: float,
) -> None:
    """Write down a step for each word, predicted from the rows of `context` around its centre, and from `document`.

    `context` must have a window and a vector of memory behind it.
    Centres count halves: 2i + 1 is on context row i, and 2i is in the gap before it. A `document` of 0 is none.
    """
    state, counts = plan.random[0], plan.counts
    step, end, at, predictions = counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS]
    together = 1 if len(context) else WORDS_TOGETHER
    for index in range(0, len(words), together):
        group = min(together, len(words) - index)
        state = advance(state)
        reach = 1 + integer(bits(bits(state) * np.uint64(plan.window)))
        middle, on_row = min(centres[np.uint64(index)] >> 1, len(context)), centres[np.uint64(index)] & 1
        low, high = max(middle - reach, 0), min(middle + on_row + reach, len(context))
        start, resume = end, min(middle + (on_row & skip_centre), high)
        plan.inputs[np.uint64(end)] = document
        end += document != 0
        end = _write_inputs(plan, end, context, low, middle)
        end = _write_inputs(plan, end, context, resume, high)
        if end == start:
            continue

        first, tiles = at, 1
        for member in range(index, index + group):
            word = words[np.uint64(member)]
            if plan.negative:
                at = _write_output(plan, at, locate(copies, targets.first_output + word), 1)
            if len(targets.paths):
                for entry in targets.paths[targets.path_starts[word] : targets.path_starts[word + 1]]:
                    at = _write_output(plan, at, locate(copies, targets.first_node + (entry >> 1)), 2 * (entry & 1) - 1)
        for _ in range(plan.negative):
            state = advance(state)
            noise = draw(targets.noise, state)
            at = _write_output(plan, at, locate(copies, targets.first_output + noise), (noise == word) - group)
        if at - first != plan.tile:
            tiles = integer(np.uint32(at - first + plan.tile - 1) // np.uint32(plan.tile))
            for padding in range(plan.tile):  # as many turns every time, so that the processor predicts the last
                _write_output(plan, at + padding, plan.blank, 0)
            at = first + tiles * plan.tile

        plan.sizes[np.uint64(2 * step)], plan.sizes[np.uint64(2 * step + 1)] = end - start, tiles
        plan.rates[np.uint64(step)] = rate
        plan.upcoming[np.uint64(step)] = context[np.uint64(min(middle, len(context) - 1))] if len(context) else document
        predictions += group if plan.pooled else group * (end - start)
        step += 1
        if step == len(plan.rates):
            counts[STEPS], step, end, at = step, 0, 0, 0
            run(plan, copies)
            if plan.stop[0]:
                break
    plan.random[0] = state
    counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS] = step, end, at, predictions
