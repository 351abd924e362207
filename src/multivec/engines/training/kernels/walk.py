"""Two kernels loop over lines: `walk` trains on a piece of the corpus, and `infer` fits new paragraph vectors.

Each is a single call of compiled code, which runs without the GIL. `objectives.py` and `contrast.py` describe the
objectives that they run. `tests/training/test_walk.py` records the steps of `walk`, and compares them with steps
worked out by hand.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import flag, integer, light_kernel, real, routine
from multivec.base.system.references import by_reference
from multivec.engines.training.kernels.additions import AdditionQueue, run_additions
from multivec.engines.training.kernels.contrast import BATCH_SIZE, PADDED_BATCH, ContrastBatch
from multivec.engines.training.kernels.copies import RowCopies, locate
from multivec.engines.training.kernels.inputs import recompose_word, sum_line
from multivec.engines.training.kernels.objectives import (
    SideState,
    centre_on_links,
    predict_from_row,
    predict_from_windows,
    subsample,
)
from multivec.engines.training.kernels.sampling import high_bits, next_random
from multivec.engines.training.kernels.step_buffer import StepBuffer
from multivec.engines.training.kernels.steps import reset_ring, run_steps
from multivec.engines.training.kernels.update import call_function

# A long line is trained in spans of this many words, each just after its words were recomposed from their n-grams.
# If recomposing waited longer, many words would learn the same change, and their n-grams would add it up many times.
_RECOMPOSE_SPAN = 256


class Objectives(NamedTuple):
    """The objectives that `walk` trains, and their weights. DBOW is a separate argument of `walk`."""

    windows: bool  # whether a word is predicted from the words around it (CBOW or skip-gram)
    dm: bool  # whether the paragraph vector joins those words
    beta: float  # the weight of bivec, which predicts a word from the words around its link
    skip_linked: bool  # whether bivec leaves out the linked word itself
    contrast: float  # the initial learning rate of the contrastive objective
    learning_rate: float  # the initial learning rate of all the others


@by_reference
class Workspace(NamedTuple):
    """A worker's scratch memory for subwords and for the contrastive objective."""

    queue: AdditionQueue
    spare_rows: int  # the address of the two rows that `recompose_word` needs
    batch: ContrastBatch


@routine
def train_contrast_batch(
    workspace: Workspace,
    copies: RowCopies,
    sides: tuple[SideState, SideState],
    start: int,
    end: int,
    learning_rate: float,
) -> None:
    """Take one step of the contrastive objective, on the pairs from `start` to `end` that have no empty side.

    The forward pass sums each sentence's word vectors, and the backward pass adds each sum's change to its words.
    """
    batch, first_starts, second_starts = workspace.batch, sides[0].lines.starts, sides[1].lines.starts
    for backward in range(2):
        pairs, scale = 0, real(learning_rate if backward else 1)
        for line in range(start, end):
            if first_starts[line] < first_starts[line + 1] and second_starts[line] < second_starts[line + 1]:
                for side_index in range(2):
                    side = sides[side_index]
                    matrix = batch.changes if backward else batch.sums
                    row = matrix + (side_index * PADDED_BATCH + pairs) * copies.row_bytes
                    sum_line(workspace.queue, copies, side.inputs, side.lines, line, row, flag(backward), scale)
                pairs += 1
        run_additions(workspace.queue, copies)
        if not backward:
            call_function(batch.gradient, (pairs, copies.row_bytes, batch.sums, batch.changes, batch.scratch, 0, 0, 0))


@light_kernel
def walk(
    buffer: StepBuffer,
    copies: RowCopies,
    workspace: Workspace,
    objectives: Objectives,
    dbow: bool | None,
    paired: bool,
    sides: tuple[SideState, SideState],
    first_document: int,
    decays: tuple[float, float],
) -> None:
    """Train on every line of the first side or, if `paired`, on every pair of lines.

    `dbow` is True or None, because Numba does not compile a branch that None rules out. `first_document` is the row
    of the first line's paragraph vector. The learning rates are multiplied by a factor that falls linearly from
    `decays[0]` to `decays[1]`.

    A loop that does not apply is given an empty range, which saves a level of nesting.
    """
    has_documents, line_count = objectives.dm or dbow is not None, len(sides[0].lines.starts) - 1
    random = buffer.random

    for side_index in range(1 + paired):
        reset_ring(buffer, copies, sides[side_index].outputs, sides[side_index].negative_ring)

    batch_count, batch_number, batch_start = (line_count + BATCH_SIZE - 1) // BATCH_SIZE, 1, 0
    for line in range(line_count):
        if buffer.stop[0]:
            break
        decay = decays[0] + (decays[1] - decays[0]) * line / line_count
        learning_rate = objectives.learning_rate * decay
        document = locate(copies, first_document + line) if has_documents else 0

        # Train each side on its own: CBOW, skip-gram, DM and DBOW.
        for side_index in range(1 + paired):
            side = sides[side_index]
            size = subsample(side, line, has_documents, copies, random)
            words, context = side.kept.words[:size], side.kept.rows[:size]
            # Every objective but DBOW reads the words' input rows, so it needs them recomposed.
            for first in range(0, size if objectives.windows or dbow is None else 0, _RECOMPOSE_SPAN):
                last, dm_row = min(first + _RECOMPOSE_SPAN, size), document if objectives.dm else 0
                for index in range(first, last if len(side.inputs.recompose) else 0):
                    random[0] = next_random(random[0])
                    if high_bits(random[0]) < side.inputs.recompose[words[index]]:
                        word = integer(words[index])
                        recompose_word(workspace.queue, copies, side.inputs, word, workspace.spare_rows)
                span = words[: last if objectives.windows else first]
                predict_from_windows(buffer, copies, side, span, first, context, flag(True), dm_row, learning_rate)
            if dbow is not None:
                predict_from_row(buffer, copies, side, words, document, learning_rate)

        # Predict each side from the other: bivec.
        for side_index in range(2 if paired and objectives.beta > 0 else 0):
            side, other = sides[side_index], sides[1 - side_index]
            start, end = side.lines.starts[line], side.lines.starts[line + 1]
            ranks = side.kept.ranks[: end - start + 1]
            other_ranks = other.kept.ranks[: other.lines.starts[line + 1] - other.lines.starts[line] + 1]
            if ranks[-1] and other_ranks[-1]:  # The last rank is the number of kept words.
                centre_on_links(side.links[start:end], ranks, other_ranks, side.kept.centres)
                words, context = side.kept.words[: ranks[-1]], other.kept.rows[: other_ranks[-1]]
                skip, weighted_rate = objectives.skip_linked, learning_rate * objectives.beta
                predict_from_windows(buffer, copies, side, words, integer(0), context, skip, integer(0), weighted_rate)

        # Train the contrastive objective at the end of each batch. The batches are of nearly equal size.
        if paired and objectives.contrast > 0 and line + 1 == batch_number * line_count // batch_count:
            train_contrast_batch(workspace, copies, sides, integer(batch_start), line + 1, objectives.contrast * decay)
            batch_number, batch_start = batch_number + 1, line + 1

    run_steps(buffer, copies)
    run_additions(workspace.queue, copies)


@light_kernel
def infer(
    buffer: StepBuffer, copies: RowCopies, side: SideState, dm: bool, learning_rates: np.ndarray, documents: np.ndarray
) -> None:
    """Fit each line's row of `documents` by DM or DBOW, in one pass over the line for each learning rate.

    Every line gets the same random numbers, so that its vector does not depend on the other lines.
    """
    for line in range(len(documents)):
        document = integer(documents.ctypes.data) + line * copies.row_bytes
        buffer.random[0] = 1
        reset_ring(buffer, copies, side.outputs, side.negative_ring)
        for learning_rate in learning_rates:
            size = subsample(side, line, flag(True), copies, buffer.random)
            words, context = side.kept.words[:size], side.kept.rows[:size]
            if dm:
                first, skip_centre = integer(0), flag(True)
                predict_from_windows(buffer, copies, side, words, first, context, skip_centre, document, learning_rate)
            else:
                predict_from_row(buffer, copies, side, words, document, learning_rate)
    run_steps(buffer, copies)
