"""Queue steps of gradient descent. An objective gives the inputs and the words, and this module adds the outputs.

The outputs are those of word2vec (Mikolov et al., 2013). With negative sampling, they are the word's output row, with
sign 1, and `negative` random output rows, with sign -1. With hierarchical softmax, they are the inner nodes on the
word's Huffman path, with a sign for each turn. Unlike in word2vec, all inputs of a step share its negative samples.

`tests/training/test_walk.py` records the queued steps, and compares them with steps worked out by hand.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import address_of, copy
from multivec.base.system.compiler import inlined, integer, real, routine
from multivec.base.system.references import by_reference
from multivec.base.text.lines import Lines
from multivec.data.vectors.tree import paths
from multivec.engines.training.kernels.copies import RowCopies, fill_copies, locate
from multivec.engines.training.kernels.sampling import alias_table, draw_word, next_random
from multivec.engines.training.kernels.step_buffer import (
    DRAWN_UNTIL,
    INPUTS,
    OUTPUTS,
    POSITION,
    PREDICTIONS,
    RING_HEADER,
    STEPS,
    StepBuffer,
)
from multivec.engines.training.kernels.update import call_function


@by_reference
class OutputTables(NamedTuple):
    """Where one language's output vectors are, and how to choose those that predict a word."""

    first_row: int  # the output row of word 0
    first_node: int  # the row of the Huffman tree's inner node 0
    negatives: np.ndarray  # the `alias_table` that negative samples are drawn from
    paths: Lines  # for each word, `2 * node + turn` along its Huffman path; empty without hierarchical softmax

    @classmethod
    def of(
        cls, counts: np.ndarray, exponent: float, tree: np.ndarray | None, first_row: int, first_node: int
    ) -> "OutputTables":
        negatives = alias_table(counts, exponent)
        return cls(first_row, first_node, negatives, Lines.joined([] if tree is None else [paths(tree)]))

    @property
    def longest_path(self) -> int:
        return int(self.paths.lengths.max(initial=0))


class StepCursor(NamedTuple):
    """A copy of a buffer's `counts` and `random`. Objectives pass it along by value, which keeps it in registers."""

    step: int
    inputs: int
    outputs: int
    predictions: int
    random: np.uint64


@routine
def reset_ring(buffer: StepBuffer, copies: RowCopies, outputs: OutputTables, ring: np.ndarray) -> None:
    """Forget a ring's samples. If samples are reused, fill it with new ones, which stand for those of earlier steps."""
    ring[POSITION] = ring[DRAWN_UNTIL] = 0
    if buffer.fresh_negatives < buffer.negative:
        buffer.random[0] = _draw_lap(ring, copies, outputs, integer(0), integer(1), buffer.random[0])


@routine
def _draw_lap(
    ring: np.ndarray, copies: RowCopies, outputs: OutputTables, first: int, stride: int, state: np.uint64
) -> np.uint64:
    """Draw a negative sample into every `stride`-th entry from `first` on, once around the ring.

    It returns the new random state. Drawing a word and locating its row each miss the cache. Each has a short loop of
    its own, so that the processor waits for many misses at once.
    """
    size = len(ring) - RING_HEADER
    for step in range(size // stride):
        state = next_random(state)
        ring[_ring_entry(ring, first + step * stride)] = outputs.first_row + draw_word(outputs.negatives, state)
    for step in range(size // stride):
        entry = _ring_entry(ring, first + step * stride)
        ring[entry] = locate(copies, ring[entry])
    return state


@inlined
def _ring_entry(ring: np.ndarray, position: int) -> np.uint64:
    return np.uint64(RING_HEADER + (position & len(ring) - RING_HEADER - 1))


@routine
def run_steps(buffer: StepBuffer, copies: RowCopies) -> None:
    """Run the queued steps, add their loss to the buffer's, and empty the buffer."""
    fill_copies(copies)
    steps = (
        buffer.counts[STEPS],
        address_of(buffer.sizes),
        address_of(buffer.learning_rates),
        address_of(buffer.upcoming),
    )
    rows = (address_of(buffer.inputs), address_of(buffer.outputs), address_of(buffer.signs), buffer.scratch)
    buffer.loss[0] += call_function(buffer.update, steps + rows)
    buffer.counts[STEPS] = buffer.counts[INPUTS] = buffer.counts[OUTPUTS] = 0


@inlined
def load_cursor(buffer: StepBuffer) -> StepCursor:
    counts = buffer.counts
    return StepCursor(counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS], buffer.random[0])


@inlined
def store_cursor(buffer: StepBuffer, cursor: StepCursor) -> None:
    counts = buffer.counts
    counts[STEPS], counts[INPUTS], counts[OUTPUTS], counts[PREDICTIONS], buffer.random[0] = cursor


@inlined
def begin_step(cursor: StepCursor) -> StepCursor:
    """Advance the cursor's random number, which the objective may then use to choose the step's inputs."""
    return StepCursor(cursor.step, cursor.inputs, cursor.outputs, cursor.predictions, next_random(cursor.random))


@inlined
def add_input(buffer: StepBuffer, end: int, row: int) -> int:
    """Append a row's address, unless it is 0, to the inputs that end at `end`. Return their new end."""
    buffer.inputs[np.uint64(end)] = row
    return end + (row != 0)


@inlined
def add_inputs(buffer: StepBuffer, end: int, rows: np.ndarray, low: int, high: int) -> int:
    """Append the addresses `rows[low:high]`, which are at most one side of a window. Return the inputs' new end.

    It always copies a whole window, which takes a vector move or two, so `rows` needs that much slack behind it.
    """
    # An address takes 8 bytes.
    copy(address_of(buffer.inputs) + 8 * end, address_of(rows) + 8 * low, 8 * min(buffer.window + 1, len(rows)))
    return end + high - low


@inlined
def _add_output(buffer: StepBuffer, end: int, row: int, sign: float) -> int:
    buffer.outputs[np.uint64(end)] = row
    buffer.signs[np.uint64(end)] = sign
    return end + 1


@inlined
def finish_step(
    buffer: StepBuffer,
    cursor: StepCursor,
    input_end: int,
    copies: RowCopies,
    outputs: OutputTables,
    ring: np.ndarray,
    words: np.ndarray,
    learning_rate: float,
    upcoming: int,
) -> StepCursor:
    """Queue a step in which the inputs from the cursor to `input_end` predict `words`, and return the new cursor.

    `ring` comes from `new_negative_ring`, and `upcoming` is an input row that is worth prefetching. If the step fills
    the buffer, all steps are run, and the new cursor is at step 0.
    """
    state, output_end, tiles, paths, positive = cursor.random, cursor.outputs, 1, outputs.paths, 0

    # Add each word's own output row, its Huffman path, or both.
    for index in range(len(words)):
        word = words[np.uint64(index)]
        if buffer.negative:
            positive = locate(copies, outputs.first_row + word)
            output_end = _add_output(buffer, output_end, positive, real(1))
        if len(paths.tokens):
            for entry in range(paths.starts[word], paths.starts[word + 1]):
                node_and_turn = paths.tokens[np.uint64(entry)]
                node = locate(copies, outputs.first_node + (node_and_turn >> 1))
                output_end = _add_output(buffer, output_end, node, real(2 * (node_and_turn & 1) - 1))

    # Add the negative samples. The first are fresh, and the others are left in the ring from earlier steps.
    position, stride = ring[POSITION], buffer.negative | 1  # An odd stride reaches every entry.
    if position == ring[DRAWN_UNTIL]:
        for index in range(buffer.fresh_negatives):
            state = _draw_lap(ring, copies, outputs, position + index, stride, state)
        ring[DRAWN_UNTIL] += (len(ring) - RING_HEADER) // stride * stride
    ring[POSITION] = position + stride
    # A sample repels once for each predicted word, but not for the last one if it is that very word.
    sign, sign_if_positive = real(-len(words)), real(1 - len(words))
    for index in range(buffer.negative):
        sample = ring[_ring_entry(ring, position + index)]
        output_end = _add_output(buffer, output_end, sample, sign_if_positive if sample == positive else sign)

    # Pad the outputs to whole tiles.
    if output_end - cursor.outputs != buffer.tile:
        tiles = integer(np.uint32(output_end - cursor.outputs + buffer.tile - 1) // np.uint32(buffer.tile))
        for padding in range(buffer.tile):  # The processor can predict the end of a loop of constant length.
            _add_output(buffer, output_end + padding, buffer.zero_row, real(0))
        output_end = cursor.outputs + tiles * buffer.tile

    step, inputs = cursor.step, input_end - cursor.inputs
    buffer.sizes[np.uint64(2 * step)], buffer.sizes[np.uint64(2 * step + 1)] = inputs, tiles
    buffer.learning_rates[np.uint64(step)], buffer.upcoming[np.uint64(step)] = learning_rate, upcoming
    step += 1
    if step == len(buffer.learning_rates):
        buffer.counts[STEPS], step, input_end, output_end = step, 0, 0, 0
        run_steps(buffer, copies)
    predictions = cursor.predictions + len(words) * (1 if buffer.pooled else inputs)
    return StepCursor(step, input_end, output_end, predictions, state)
