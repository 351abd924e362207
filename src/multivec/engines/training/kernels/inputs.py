"""Compose words' input vectors from their character n-grams, and sum input vectors over a line.

With subwords (Bojanowski et al., 2017), a word's input vector is `residual + mean(its n-grams' vectors)`, where the
residual is a row of the word's own. fastText computes that at every use of the word, which is most of its work.
Here the sum is cached in the word's input row, which is trained like any other row. Every few uses, at random, the
word is *recomposed*:

1. `change = input - composed` is what the word has learned since its last recomposition.
2. The residual and each n-gram add their share of `change`.
3. `input` and `composed` are both set to `residual + mean(n-grams)` again.

The NumPy references are `recomposed` and `summing` in `tests/training/test_rows.py`.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import integer, light_kernel, real, routine
from multivec.base.system.references import by_reference
from multivec.base.text.lines import Lines
from multivec.engines.training.kernels.additions import (
    AdditionQueue,
    queue_addition,
    run_additions,
    run_additions_if_full,
)
from multivec.engines.training.kernels.copies import RowCopies, locate


@by_reference
class InputTables(NamedTuple):
    """Where one language's input vectors are, and what they are composed of."""

    first_row: int  # the input row of word 0
    size: int  # the number of words with an input row; later words are below min_count, and have only n-grams
    weights: np.ndarray  # float32 for each word: its weight in a line's sum; words past the end are left out
    ngrams: Lines  # for each word, the rows of its n-grams
    shares: np.ndarray  # float32 for each row of the model: the share of a word's change that the row takes
    recompose: np.ndarray  # uint32 for each word: the probability that a use recomposes it; empty without subwords
    first_residual: int  # the residual row of word 0
    first_composed: int  # the row that holds word 0's input vector as it was last composed

    @classmethod
    def without_subwords(cls, first_row: int, weights: np.ndarray) -> "InputTables":
        return cls(
            first_row=first_row,
            size=len(weights),
            weights=weights,
            ngrams=Lines.joined([]).for_kernels(),
            shares=np.empty(0, np.float32),
            recompose=np.empty(0, np.uint32),
            first_residual=0,
            first_composed=0,
        )

    def new_queue(self) -> AdditionQueue:
        """Make a queue with room for recomposing the word that has the most n-grams."""
        # `recompose_word` queues two additions for each n-gram, and six others.
        return AdditionQueue.with_room(2 * int(self.ngrams.lengths.max(initial=0)) + 8)


@routine
def recompose_word(queue: AdditionQueue, copies: RowCopies, inputs: InputTables, word: int, scratch: int) -> None:
    """Queue the three steps of the module's docstring. `scratch` is the address of two spare rows."""
    change, total = scratch, scratch + copies.row_bytes
    zero, one, in_cache = real(0), real(1), integer(0)  # `in_cache` says that no row needs prefetching.
    row = locate(copies, inputs.first_row + word)
    composed = locate(copies, inputs.first_composed + word)
    residual = locate(copies, inputs.first_residual + word)
    start, end = inputs.ngrams.starts[word], inputs.ngrams.starts[word + 1]

    queue_addition(queue, change, zero, row, one, row)  # change = row
    queue_addition(queue, change, one, composed, -one, composed)  # change -= composed

    queue_addition(queue, residual, one, change, inputs.shares[inputs.first_residual + word], residual)
    queue_addition(queue, total, zero, residual, one, in_cache)  # total = residual
    for index in range(start, end):
        ngram = integer(inputs.ngrams.tokens[np.uint64(index)])
        address = locate(copies, ngram)
        queue_addition(queue, address, one, change, inputs.shares[np.uint64(ngram)], address)
        queue_addition(queue, total, one, address, one / real(end - start), in_cache)  # total += n-gram / count

    queue_addition(queue, row, zero, total, one, in_cache)  # row = total
    queue_addition(queue, composed, zero, total, one, in_cache)  # composed = total
    run_additions_if_full(queue, copies)


@light_kernel
def recompose_range(
    queue: AdditionQueue, copies: RowCopies, inputs: InputTables, start: int, stop: int, scratch: int
) -> None:
    """Recompose the words from `start` to `stop` that have n-grams."""
    for word in range(start, stop):
        if inputs.recompose[word]:
            recompose_word(queue, copies, inputs, word, scratch)
    run_additions(queue, copies)


@routine
def sum_line(
    queue: AdditionQueue,
    copies: RowCopies,
    inputs: InputTables,
    lines: Lines,
    line: int,
    total: int,
    backward: bool,
    scale: float,
) -> None:
    """Queue the forward or the backward pass of a line's weighted sum of word vectors.

    The forward pass adds `scale * weight * vector` of each word to the row at `total`. The backward pass adds
    `scale * weight * total` to each word's vector. A word with no input row stands for the mean of its n-grams.
    """
    one = real(1)
    for position in range(lines.starts[line], lines.starts[line + 1]):
        word = integer(lines.tokens[np.uint64(position)])
        if not 0 <= word < len(inputs.weights):
            continue
        is_rare = word >= inputs.size
        # The loop runs over a rare word's n-grams, and once for any other word.
        start, end = (inputs.ngrams.starts[word], inputs.ngrams.starts[word + 1]) if is_rare else (word, word + 1)
        for index in range(start, end):
            row, weight = inputs.first_row + word, scale * inputs.weights[np.uint64(word)]
            if is_rare:
                row = integer(inputs.ngrams.tokens[np.uint64(index)])
                weight *= inputs.shares[np.uint64(row)] if backward else one / real(end - start)
            address = locate(copies, row)
            target = address if backward else total
            source = total if backward else address
            queue_addition(queue, target, one, source, weight, address)
        run_additions_if_full(queue, copies)


@light_kernel
def sum_lines(
    queue: AdditionQueue, copies: RowCopies, inputs: InputTables, lines: Lines, totals: np.ndarray, backward: bool
) -> None:
    """Run `sum_line` on the first `len(totals)` lines, each with its row of `totals`."""
    for line in range(len(totals)):
        total = integer(totals.ctypes.data) + line * copies.row_bytes
        sum_line(queue, copies, inputs, lines, line, total, backward, real(1))
    run_additions(queue, copies)
