"""List the passes that training makes over a piece of the corpus. The CPU and the GPU make the same ones.

Most runs make one pass, which trains all objectives. DBOW with word n-grams needs a pass of its own before that one,
because its lines have the n-grams inserted among the words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, read_only
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.kernels.inputs import InputTables
from multivec.engines.training.kernels.objectives import NO_LINKS
from multivec.engines.training.kernels.steps import OutputTables
from multivec.engines.training.kernels.walk import Objectives
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.schedule import Assignment, Piece


class PassSide(NamedTuple):
    """One side of a piece, as a pass reads it. `SideState` in `kernels/objectives.py` explains the fields."""

    lines: Lines
    links: np.ndarray
    keep: np.ndarray
    inputs: InputTables
    outputs: OutputTables


class Pass(NamedTuple):
    """What one call of the `walk` kernel trains, and on which lines."""

    objectives: Objectives
    dbow: bool  # whether the pass also trains DBOW
    sides: list[PassSide]


def passes(layout: ModelLayout, piece: Piece, assignment: Assignment) -> Iterator[Pass]:
    """Yield the passes over a piece, in the order in which they must run."""
    settings = layout.settings
    if settings.word_ngrams > 1:
        no_others = Objectives(
            windows=False, dm=False, beta=0.0, skip_linked=False, contrast=0.0, learning_rate=settings.rate
        )
        yield Pass(no_others, dbow=True, sides=[_ngram_side(layout, side) for side in piece.sides])
    plain_dbow = settings.documents == "dbow" and settings.word_ngrams == 1
    if settings.train_words or plain_dbow:
        yield Pass(layout.objectives, plain_dbow, [_word_side(layout, side, assignment) for side in piece.sides])


def _word_side(layout: ModelLayout, side: Side, assignment: Assignment) -> PassSide:
    language, lines = layout.languages[side.lang], side.lines
    if language.phrases:  # A random half of the phrases is joined, so that their single words are learned too.
        lines = language.phrases.joined(lines, np.random.default_rng(assignment.seed))
    links = NO_LINKS if side.links is None else read_only(side.links)
    return PassSide(lines.for_kernels(), links, language.keep, language.input_tables, language.output_tables)


def _ngram_side(layout: ModelLayout, side: Side) -> PassSide:
    tables = layout.languages[side.lang].word_ngram_tables
    assert tables is not None
    # DBOW reads no input row, but `subsample` looks up each item's. The output rows stand in, since n-grams have those.
    stand_in = InputTables.without_subwords(tables.outputs.first_row, np.empty(0, np.float32))
    return PassSide(tables.with_ngrams(side.lines), NO_LINKS, tables.keep, stand_in, tables.outputs)
