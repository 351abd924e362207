"""Walkers: each objective chooses which words are predicted from which rows, and writes that down as steps."""

from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import flag, inlined, integer, light_kernel, real, routine
from multivec.base.text.lines import Lines, read_only
from multivec.engines.training.kernels.additions import Additions, add_up
from multivec.engines.training.kernels.contrast import BATCH, ROOM, Batch
from multivec.engines.training.kernels.copies import Copies, locate
from multivec.engines.training.kernels.inputs import Inputs, renew, sum_line
from multivec.engines.training.kernels.sampling import advance, bits
from multivec.engines.training.kernels.steps import (
    WORDS_TOGETHER,
    Plan,
    Targets,
    begin_step,
    close_plan,
    draw_noise,
    open_plan,
    run,
    write_input,
    write_inputs,
    write_step,
)
from multivec.engines.training.kernels.update import call_function

NO_LINKS = read_only(np.empty(0, np.int32))
# Words of a long line, between renewals. With none for long, many words learn one change, and their n-grams add it up.
STRETCH = 256


class Sentence(NamedTuple):
    """The words of a line that were not skipped."""

    words: np.ndarray  # int32
    rows: np.ndarray  # int64 addresses of their input rows
    ranks: np.ndarray  # int32 for each position of the line, and its end: the words kept before it
    centres: np.ndarray  # int32 for each word: where its window lies

    @classmethod
    def of_length(cls, length: int, window: int) -> "Sentence":
        return cls(*(np.empty(length + window + 9, kind) for kind in (np.int32, np.int64, np.int32, np.int32)))


class Route(NamedTuple):
    """One side of a corpus, with all that a walk along it needs."""

    lines: Lines
    links: np.ndarray  # empty for the diagonal
    keep: np.ndarray  # for each word of the model's vocabulary
    inputs: Inputs
    targets: Targets
    recent: np.ndarray  # see `recent_noise`
    sentence: Sentence


class Objectives(NamedTuple):
    windows: bool  # a word is predicted from the words around it
    dm: bool  # and from its document with them
    beta: float  # a word is predicted from the words around its link
    skip_linked: bool  # which leaves out the linked word itself
    contrast: float  # a line is drawn to its translation
    rate: float


class Scratch(NamedTuple):
    additions: Additions
    rows: int  # address of two
    batch: Batch


@inlined
def _subsample(side: Route, line: int, insist: bool, copies: Copies, random: np.ndarray) -> int:
    """Fill the sentence, and count its words. With `insist`, a line that would lose all of them keeps them all."""
    tokens = side.lines.tokens[side.lines.starts[line] : side.lines.starts[line + 1]]
    keep, sentence = side.keep, side.sentence
    size, state = 0, random[0]
    for everything in range(1 + insist):
        for position in range(len(tokens)):
            word = np.uint32(tokens[position])  # makes -1 too large for the vocabulary
            sentence.ranks[position] = size
            sentence.words[np.uint64(size)] = word
            state = advance(state)
            size += (word < len(keep)) & ((bits(state) <= keep[min(word, np.uint32(len(keep) - 1))]) | everything)
        if size:
            break
    sentence.ranks[len(tokens)] = size
    for index in range(size):
        sentence.rows[index] = locate(copies, side.inputs.first + sentence.words[index])
        sentence.centres[index] = 2 * index + 1
    random[0] = state
    return size


@routine
def predict_from_windows(
    plan: Plan,
    copies: Copies,
    side: Route,
    words: np.ndarray,
    first: int,
    context: np.ndarray,
    skip_centre: bool,
    beside: int,
    rate: float,
) -> None:
    """Each word from `first` on, from the rows of `context` around its centre, and from the row `beside` if not 0.

    Centres count halves: 2i + 1 is on context row i, and 2i is in the gap before it.
    """
    at, centres = open_plan(plan), side.sentence.centres
    for index in range(first, len(words)):
        at = begin_step(at)
        reach = 1 + integer(bits(bits(at.random) * np.uint64(plan.window))) if plan.shrinks else plan.window
        middle, on_row = min(centres[np.uint64(index)] >> 1, len(context)), centres[np.uint64(index)] & 1
        low, high = max(middle - reach, 0), min(middle + on_row + reach, len(context))
        end = write_inputs(plan, write_input(plan, at.inputs, beside), context, low, middle)
        end = write_inputs(plan, end, context, min(middle + (on_row & skip_centre), high), high)
        if end > at.inputs:
            upcoming = context[np.uint64(min(middle, len(context) - 1))]
            at = write_step(plan, at, end, copies, side.targets, side.recent, words[index : index + 1], rate, upcoming)
            if not at.step and plan.stop[0]:
                break
    close_plan(plan, at)


@routine
def predict_from_row(plan: Plan, copies: Copies, side: Route, words: np.ndarray, row: int, rate: float) -> None:
    at = open_plan(plan)
    for index in range(0, len(words), WORDS_TOGETHER):
        at = begin_step(at)
        end = write_input(plan, at.inputs, row)
        at = write_step(
            plan, at, end, copies, side.targets, side.recent, words[index : index + WORDS_TOGETHER], rate, row
        )
        if not at.step and plan.stop[0]:
            break
    close_plan(plan, at)


@routine
def linked_centres(links: np.ndarray, ranks: np.ndarray, other_ranks: np.ndarray, centres: np.ndarray) -> None:
    """Where each kept word's link falls among the other side's kept words.

    An unlinked word takes the mean of its nearest neighbours' links; with no link in the line, the diagonal.
    """
    length, other_length = len(ranks) - 1, len(other_ranks) - 1
    before, following = -1, -1
    for position in range(length):
        if following < position:
            following = position
            while following < len(links) and links[following] < 0:
                following += 1
        after = links[following] if following < len(links) else -1
        if following == position:
            before = after
        if before < 0 and after < 0:
            link = position * other_length // length
        else:
            link = (before + after) // 2 if min(before, after) >= 0 else max(before, after)
        centres[ranks[position]] = other_ranks[link] + other_ranks[link + 1]  # the next kept word overwrites a skipped


@routine
def pull_together(
    scratch: Scratch, copies: Copies, sides: tuple[Route, Route], start: int, end: int, rate: float
) -> None:
    """A batch of the sentence-level objective: those lines that have both sides."""
    batch, first, second = scratch.batch, sides[0].lines.starts, sides[1].lines.starts
    for backward in range(2):
        pairs, scale = 0, real(rate if backward else 1)
        for line in range(start, end):
            if first[line] < first[line + 1] and second[line] < second[line + 1]:
                for own in range(2):
                    side = sides[own]
                    row = (batch.pulls if backward else batch.sums) + (own * ROOM + pairs) * copies.size
                    sum_line(scratch.additions, copies, side.inputs, side.lines, line, row, flag(backward), scale)
                pairs += 1
        add_up(scratch.additions, copies)
        if not backward:
            call_function(batch.descend, (pairs, copies.size, batch.sums, batch.pulls, batch.scratch, 0, 0, 0))


@light_kernel
def walk(
    plan: Plan,
    copies: Copies,
    scratch: Scratch,
    objectives: Objectives,
    dbow: bool | None,
    paired: bool,
    sides: tuple[Route, Route],
    first_document: int,
    shares: tuple[float, float],
) -> None:
    """Train on the first side's lines, or on pairs, while the share of the rate falls from one to the other.

    With `dbow`, a word is also predicted from its document alone. None, unlike False, spares compiling that.
    """
    documents, lines, random = objectives.dm or dbow is not None, len(sides[0].lines.starts) - 1, plan.random
    for own in range(1 + paired if plan.fresh < plan.negative else 0):
        side = sides[own]
        for index in range(len(side.recent) - 1):
            random[0] = advance(random[0])
            side.recent[index] = draw_noise(copies, side.targets, random[0])
        side.recent[-1] = 0
    batches, batch, pulled = (lines + BATCH - 1) // BATCH, 1, 0
    for line in range(lines):
        if plan.stop[0]:
            break
        share = shares[0] + (shares[1] - shares[0]) * line / lines
        rate, document = objectives.rate * share, locate(copies, first_document + line) if documents else 0
        for own in range(1 + paired):
            side = sides[own]
            size = _subsample(side, line, documents, copies, random)
            words, context = side.sentence.words[:size], side.sentence.rows[:size]
            for first in range(0, size if objectives.windows else 0, STRETCH):
                last, beside = min(first + STRETCH, size), document if objectives.dm else 0
                for index in range(first, last if len(side.inputs.renewals) else 0):
                    random[0] = advance(random[0])
                    if bits(random[0]) < side.inputs.renewals[words[index]]:
                        renew(scratch.additions, copies, side.inputs, integer(words[index]), scratch.rows)
                predict_from_windows(plan, copies, side, words[:last], first, context, flag(True), beside, rate)
            if dbow is not None:
                predict_from_row(plan, copies, side, words, document, rate)
        for own in range(2 if paired and objectives.beta > 0 else 0):
            side, other = sides[own], sides[1 - own]
            start, end = side.lines.starts[line], side.lines.starts[line + 1]
            ranks = side.sentence.ranks[: end - start + 1]
            other_ranks = other.sentence.ranks[: other.lines.starts[line + 1] - other.lines.starts[line] + 1]
            if ranks[-1] and other_ranks[-1]:
                linked_centres(side.links[start:end], ranks, other_ranks, side.sentence.centres)
                words, context = side.sentence.words[: ranks[-1]], other.sentence.rows[: other_ranks[-1]]
                skip, weighted = objectives.skip_linked, rate * objectives.beta
                predict_from_windows(plan, copies, side, words, integer(0), context, skip, integer(0), weighted)
        if paired and objectives.contrast > 0 and line + 1 == batch * lines // batches:
            pull_together(scratch, copies, sides, integer(pulled), line + 1, objectives.contrast * share)
            batch, pulled = batch + 1, line + 1
    run(plan, copies)
    add_up(scratch.additions, copies)


@light_kernel
def infer(plan: Plan, copies: Copies, side: Route, dm: bool, rates: np.ndarray, documents: np.ndarray) -> None:
    """Learn each line's row of `documents`, in a pass for each rate. Every line gets the same random numbers."""
    for line in range(len(documents)):
        document = integer(documents.ctypes.data) + line * copies.size
        plan.random[0] = 1
        for rate in rates:
            size = _subsample(side, line, flag(True), copies, plan.random)
            words, context = side.sentence.words[:size], side.sentence.rows[:size]
            if dm:
                predict_from_windows(plan, copies, side, words, integer(0), context, flag(True), document, rate)
            else:
                predict_from_row(plan, copies, side, words, document, rate)
    run(plan, copies)
