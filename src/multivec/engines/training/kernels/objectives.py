"""The objectives of word2vec, paragraph vectors and bivec differ only in which input rows predict which word.

| objective | paper | the word at position i is predicted from |
| --- | --- | --- |
| CBOW | Mikolov et al., 2013 | the mean of the words in the window around i |
| skip-gram | Mikolov et al., 2013 | each of those words in turn |
| DM | Le and Mikolov, 2014 | the mean of those words and the line's paragraph vector |
| DBOW | Le and Mikolov, 2014 | the line's paragraph vector alone |
| bivec | Luong, Pham and Manning, 2015 | the window around the position that i is linked to in the translation |

`predict_from_row` is DBOW, and `predict_from_windows` is all the others. Whether the inputs are averaged is up to the
update. `tests/training/test_walk.py` lists the steps that each objective must queue.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import address_of, prefetch
from multivec.base.system.compiler import inlined, integer, routine
from multivec.base.system.references import by_reference
from multivec.base.text.lines import Lines, read_only
from multivec.engines.training.kernels.copies import RowCopies, locate
from multivec.engines.training.kernels.inputs import InputTables
from multivec.engines.training.kernels.sampling import high_bits, next_random
from multivec.engines.training.kernels.step_buffer import WORDS_TOGETHER, StepBuffer
from multivec.engines.training.kernels.steps import (
    OutputTables,
    add_input,
    add_inputs,
    begin_step,
    finish_step,
    load_cursor,
    store_cursor,
)

# The `links` of a side that has none.
NO_LINKS = read_only(np.empty(0, np.int32))


@by_reference
class SubsampledLine(NamedTuple):
    """Room for the words of one line that survive subsampling.

    A window's centre is counted in half positions: `2 * i + 1` is on kept word i, and `2 * i` is in the gap before it.
    A centre falls in a gap when a word is linked to one that subsampling dropped.
    """

    words: np.ndarray  # int32 for each kept word: its id
    rows: np.ndarray  # int64 for each kept word: the address of its input row
    ranks: np.ndarray  # int32 for each position of the whole line, and for its end: the number of kept words before it
    centres: np.ndarray  # int32 for each kept word: the centre of the window that predicts it

    @classmethod
    def with_room(cls, length: int, window: int) -> "SubsampledLine":
        size = length + window + 9  # `add_inputs` reads a window and a register past the end.
        return cls(*(np.empty(size, dtype) for dtype in (np.int32, np.int64, np.int32, np.int32)))


@by_reference
class SideState(NamedTuple):
    """One language's side of a piece of the corpus, with its tables and a worker's scratch memory for it."""

    lines: Lines
    links: np.ndarray  # int32 for each token: its position in the translation, or -1; empty for diagonal links
    keep: np.ndarray  # the vocabulary's `keep_table`
    inputs: InputTables
    outputs: OutputTables
    negative_ring: np.ndarray  # from `new_negative_ring`
    kept: SubsampledLine  # the current line


@inlined
def subsample(side: SideState, line: int, never_empty: bool, copies: RowCopies, random: np.ndarray) -> int:
    """Fill `side.kept` with the line's words that survive subsampling, and return their number.

    With `never_empty`, a line that would lose all its words keeps them all, so that its paragraph vector is trained.
    """
    tokens = side.lines.tokens[side.lines.starts[line] : side.lines.starts[line + 1]]
    keep, kept = side.keep, side.kept
    size, state = 0, random[0]
    for keep_all in range(1 + never_empty):
        for position in range(len(tokens)):
            word = np.uint32(tokens[position])  # The -1 of an unknown word wraps to an id past the vocabulary.
            kept.ranks[position] = size
            kept.words[np.uint64(size)] = word
            state = next_random(state)
            in_vocabulary = word < len(keep)
            survives = high_bits(state) <= keep[min(word, np.uint32(len(keep) - 1))]
            size += in_vocabulary & (survives | keep_all)
        if size:
            break
    kept.ranks[len(tokens)] = size
    for index in range(size):
        kept.rows[index] = locate(copies, side.inputs.first_row + kept.words[index])
        # `finish_step` will locate the word's output row, so start loading its int32 slot.
        prefetch(address_of(copies.slots) + 4 * (side.outputs.first_row + kept.words[index]), 4)
        kept.centres[index] = 2 * index + 1
    random[0] = state
    return size


@routine
def predict_from_windows(
    buffer: StepBuffer,
    copies: RowCopies,
    side: SideState,
    words: np.ndarray,
    first: int,
    context: np.ndarray,
    skip_centre: bool,
    document: int,
    learning_rate: float,
) -> None:
    """Queue a step for each of `words[first:]`, whose inputs are the rows of `context` around the word's centre.

    `context` holds the input rows of the word's own line or, for bivec, of its translation. `skip_centre` leaves out
    the row at the centre itself. `document` is the address of DM's paragraph vector, which joins the inputs, or 0.
    """
    cursor, centres = load_cursor(buffer), side.kept.centres
    for index in range(first, len(words)):
        cursor = begin_step(cursor)
        window = buffer.window
        if buffer.dynamic_window:  # Draw the window's size uniformly from 1 to `buffer.window`.
            window = 1 + integer(high_bits(high_bits(cursor.random) * np.uint64(buffer.window)))
        # A centre is `2 * middle + on_word`, as `SubsampledLine` explains.
        middle, on_word = min(centres[np.uint64(index)] >> 1, len(context)), centres[np.uint64(index)] & 1
        low, high = max(middle - window, 0), min(middle + on_word + window, len(context))
        end = add_input(buffer, cursor.inputs, document)
        end = add_inputs(buffer, end, context, low, middle)
        end = add_inputs(buffer, end, context, min(middle + (on_word & skip_centre), high), high)
        if end > cursor.inputs:
            upcoming = context[np.uint64(min(middle, len(context) - 1))]
            outputs, ring, predicted = side.outputs, side.negative_ring, words[index : index + 1]
            cursor = finish_step(buffer, cursor, end, copies, outputs, ring, predicted, learning_rate, upcoming)
            if not cursor.step and buffer.stop[0]:  # `stop` is read only after the buffer has been run.
                break
    store_cursor(buffer, cursor)


@routine
def predict_from_row(
    buffer: StepBuffer, copies: RowCopies, side: SideState, words: np.ndarray, document: int, learning_rate: float
) -> None:
    """Queue DBOW's steps, in which the paragraph vector at `document` predicts `words`, a few at a time."""
    cursor = load_cursor(buffer)
    for index in range(0, len(words), WORDS_TOGETHER):
        cursor = begin_step(cursor)
        end = add_input(buffer, cursor.inputs, document)
        outputs, ring, predicted = side.outputs, side.negative_ring, words[index : index + WORDS_TOGETHER]
        cursor = finish_step(buffer, cursor, end, copies, outputs, ring, predicted, learning_rate, document)
        if not cursor.step and buffer.stop[0]:
            break
    store_cursor(buffer, cursor)


@routine
def centre_on_links(links: np.ndarray, ranks: np.ndarray, other_ranks: np.ndarray, centres: np.ndarray) -> None:
    """Set each kept word's centre to the place of its link among the translation's kept words, for bivec.

    An unlinked word takes the mean of its nearest linked neighbours' links. In a line with no link at all, position
    i of m is linked to position `i * n // m` of n, which is the diagonal. `ranks` and `other_ranks` are the two
    lines' `SubsampledLine.ranks`.
    """
    length, other_length = len(ranks) - 1, len(other_ranks) - 1
    previous_link, next_linked_position = -1, -1
    for position in range(length):
        if next_linked_position < position:
            next_linked_position = position
            while next_linked_position < len(links) and links[next_linked_position] < 0:
                next_linked_position += 1
        next_link = links[next_linked_position] if next_linked_position < len(links) else -1
        if next_linked_position == position:
            previous_link = next_link
        if previous_link < 0 and next_link < 0:
            link = position * other_length // length
        else:
            has_both = min(previous_link, next_link) >= 0
            link = (previous_link + next_link) // 2 if has_both else max(previous_link, next_link)
        # The sum is odd if the linked word was kept. A dropped word's centre is overwritten by the next kept word's.
        centres[ranks[position]] = other_ranks[link] + other_ranks[link + 1]
