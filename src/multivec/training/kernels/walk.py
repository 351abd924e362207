"""Walkers: each objective chooses which words are predicted from which rows, and hands them to `predict`."""

from typing import NamedTuple

import numpy as np

from multivec.system.compiler import flag, inlined, integer, kernel, routine
from multivec.training.kernels.copies import Copies, locate
from multivec.training.kernels.plan import Plan, Targets, predict, run
from multivec.training.kernels.sampling import advance, bits


class Lines(NamedTuple):
    """One side of a corpus."""

    tokens: np.ndarray
    starts: np.ndarray
    links: np.ndarray  # empty for the diagonal
    keep: np.ndarray  # for each word of the model's vocabulary
    first_input: int  # the first word's row


class Sentence(NamedTuple):
    """The words of a line that were not skipped."""

    words: np.ndarray  # int32
    rows: np.ndarray  # int64 addresses of their input rows
    ranks: np.ndarray  # int32 for each position of the line, and its end: the words kept before it

    @classmethod
    def of_length(cls, length: int, window: int) -> "Sentence":
        return cls(*(np.empty(length + window + 9, kind) for kind in (np.int32, np.int64, np.int32)))


class Objectives(NamedTuple):
    windows: bool  # a word is predicted from the words around it
    dm: bool  # and from its document with them
    dbow: bool  # a word is predicted from its document alone
    beta: float  # a word is predicted from the words around its link
    skip_linked: bool  # which leaves out the linked word itself


@routine
def _subsample(side: Lines, line: int, insist: bool, inputs: Copies, random: np.ndarray, sentence: Sentence) -> int:
    """Fill `sentence`, and count its words. With `insist`, a line that would lose all of them keeps them all."""
    tokens, keep = side.tokens[side.starts[line] : side.starts[line + 1]], side.keep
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
        sentence.rows[index] = locate(inputs, side.first_input + sentence.words[index])
    random[0] = state
    return size


@inlined
def _own_centres(centres: np.ndarray, size: int) -> None:
    for index in range(size):
        centres[index] = 2 * index + 1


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


@kernel
def walk(
    plan: Plan,
    copies: Copies,
    inputs: Copies,
    objectives: Objectives,
    paired: bool,
    sides: tuple[Lines, Lines],
    targets: tuple[Targets, Targets],
    sentences: tuple[Sentence, Sentence],
    centres: np.ndarray,
    first_document: int,
    rates: np.ndarray,
) -> None:
    """Train on the first side's lines, or on pairs. `inputs` locates words' input rows, and `copies` all others."""
    documents = objectives.dm or objectives.dbow
    for line, rate in enumerate(rates):
        if plan.stop[0]:
            break
        document = locate(copies, first_document + line) if documents else 0
        for own in range(1 + paired):
            size = _subsample(sides[own], line, documents, inputs, plan.random, sentences[own])
            _own_centres(centres, size)
            words, context = sentences[own].words[:size], sentences[own].rows[:size]
            if objectives.windows:
                beside = document if objectives.dm else 0
                predict(plan, copies, targets[own], words, centres, context, flag(True), beside, rate)
            if objectives.dbow:
                predict(plan, copies, targets[own], words, centres, context[:0], flag(True), document, rate)
        for own in range(2 if paired and objectives.beta > 0 else 0):
            side, other = sides[own], sides[1 - own]
            start, end = side.starts[line], side.starts[line + 1]
            ranks = sentences[own].ranks[: end - start + 1]
            other_ranks = sentences[1 - own].ranks[: other.starts[line + 1] - other.starts[line] + 1]
            if ranks[-1] and other_ranks[-1]:
                linked_centres(side.links[start:end], ranks, other_ranks, centres)
                words, context = sentences[own].words[: ranks[-1]], sentences[1 - own].rows[: other_ranks[-1]]
                skip, weighted = objectives.skip_linked, rate * objectives.beta
                predict(plan, copies, targets[own], words, centres, context, skip, integer(0), weighted)
    run(plan, copies)


@kernel
def infer(
    plan: Plan,
    copies: Copies,
    side: Lines,
    targets: Targets,
    sentence: Sentence,
    centres: np.ndarray,
    dm: bool,
    rates: np.ndarray,
    documents: np.ndarray,
) -> None:
    """Learn each line's row of `documents`, in a pass for each rate. Every line gets the same random numbers."""
    for line in range(len(documents)):
        document = integer(documents.ctypes.data) + line * copies.size
        plan.random[0] = 1
        for rate in rates:
            size = _subsample(side, line, flag(True), copies, plan.random, sentence)
            _own_centres(centres, size)
            context = sentence.rows[: size if dm else 0]
            predict(plan, copies, targets, sentence.words[:size], centres, context, flag(True), document, rate)
    run(plan, copies)
