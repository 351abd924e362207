"""The input vectors of words: composed of their n-grams, and summed to lines.

A word's input row is trained like any other. Now and then it is renewed: what it has learned since the last time is
handed down to its n-grams and its own row, and it is composed of those again. Doing so at every use, as fastText does,
would be most of the work.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import integer, light_kernel, real, routine
from multivec.base.text.lines import Lines
from multivec.engines.training.kernels.additions import Additions, add_up, make_room, write_addition
from multivec.engines.training.kernels.copies import Copies, locate


class Inputs(NamedTuple):
    """Of one language. Its words from `size` on are too rare for a row, and have only their n-grams."""

    first: int  # the first word's row
    size: int
    weights: np.ndarray  # float32: of each word in a line; a word past its end is left out
    ngrams: Lines  # rows, for each word
    shares: np.ndarray  # float32, by row: how much of a word's change it takes
    renewals: np.ndarray  # uint32: the chance that a use of the word renews it; empty without subwords
    first_own: int  # rows: what a word adds to the mean of its n-grams
    first_composed: int  # and its input row as it was last composed

    @classmethod
    def plain(cls, first: int, weights: np.ndarray) -> "Inputs":
        no_ngrams = Lines.joined([]).for_kernels()
        return cls(first, len(weights), weights, no_ngrams, np.empty(0, np.float32), np.empty(0, np.uint32), 0, 0)

    def additions(self) -> Additions:
        """With room for any one word."""
        return Additions.with_room(2 * int(self.ngrams.lengths.max(initial=0)) + 8)


@routine
def renew(additions: Additions, copies: Copies, inputs: Inputs, word: int, scratch: int) -> None:
    """`scratch` is the address of two rows."""
    change, total, zero, one, near = scratch, scratch + copies.size, real(0), real(1), integer(0)
    row, composed = locate(copies, inputs.first + word), locate(copies, inputs.first_composed + word)
    own = locate(copies, inputs.first_own + word)
    start, end = inputs.ngrams.starts[word], inputs.ngrams.starts[word + 1]
    write_addition(additions, change, zero, row, one, row)
    write_addition(additions, change, one, composed, -one, composed)
    write_addition(additions, own, one, change, inputs.shares[inputs.first_own + word], own)
    write_addition(additions, total, zero, own, one, near)
    for at in range(start, end):
        ngram = integer(inputs.ngrams.tokens[np.uint64(at)])
        address = locate(copies, ngram)
        write_addition(additions, address, one, change, inputs.shares[np.uint64(ngram)], address)
        write_addition(additions, total, one, address, one / real(end - start), near)
    write_addition(additions, row, zero, total, one, near)
    write_addition(additions, composed, zero, total, one, near)
    make_room(additions, copies)


@light_kernel
def renew_all(additions: Additions, copies: Copies, inputs: Inputs, scratch: int) -> None:
    for word in range(len(inputs.renewals)):
        if inputs.renewals[word]:
            renew(additions, copies, inputs, word, scratch)
    add_up(additions, copies)


@routine
def sum_line(
    additions: Additions,
    copies: Copies,
    inputs: Inputs,
    lines: Lines,
    line: int,
    total: int,
    backward: bool,
    scale: float,
) -> None:
    """Add the line's weighted words to the row at `total` or, backward, that row to each of them."""
    one = real(1)
    for position in range(lines.starts[line], lines.starts[line + 1]):
        word = integer(lines.tokens[np.uint64(position)])
        if not 0 <= word < len(inputs.weights):
            continue
        is_rare = word >= inputs.size
        start, end = (inputs.ngrams.starts[word], inputs.ngrams.starts[word + 1]) if is_rare else (word, word + 1)
        for at in range(start, end):
            row, weight = inputs.first + word, scale * inputs.weights[np.uint64(word)]
            if is_rare:
                row = integer(inputs.ngrams.tokens[np.uint64(at)])
                weight *= inputs.shares[np.uint64(row)] if backward else one / real(end - start)
            address = locate(copies, row)
            target, source = address if backward else total, total if backward else address
            write_addition(additions, target, one, source, weight, address)
        make_room(additions, copies)


@light_kernel
def sum_lines(
    additions: Additions, copies: Copies, inputs: Inputs, lines: Lines, totals: np.ndarray, backward: bool
) -> None:
    """`sum_line` for the first lines, each with its row of `totals`."""
    for line in range(len(totals)):
        total = integer(totals.ctypes.data) + line * copies.size
        sum_line(additions, copies, inputs, lines, line, total, backward, real(1))
    add_up(additions, copies)
