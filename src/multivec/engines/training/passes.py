"""The passes that the objectives make over a piece of the corpus, on any device."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, read_only
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.kernels.inputs import Inputs
from multivec.engines.training.kernels.steps import Targets
from multivec.engines.training.kernels.walk import NO_LINKS, Objectives
from multivec.engines.training.layout import Job
from multivec.engines.training.schedule import Piece, Turn


class Track(NamedTuple):
    """One side, as a pass reads it: the first fields of a `Route`."""

    lines: Lines
    links: np.ndarray
    keep: np.ndarray
    inputs: Inputs
    targets: Targets


class Pass(NamedTuple):
    objectives: Objectives
    dbow: bool
    tracks: list[Track]


def passes(job: Job, piece: Piece, turn: Turn) -> Iterator[Pass]:
    settings = job.settings
    if settings.word_ngrams > 1:  # from the documents alone, and their words with them
        alone = Objectives(windows=False, dm=False, beta=0.0, skip_linked=False, contrast=0.0, rate=settings.rate)
        yield Pass(alone, True, [_ngram_track(job, side) for side in piece.sides])
    dbow = settings.documents == "dbow" and settings.word_ngrams == 1
    if settings.train_words or dbow:
        yield Pass(job.objectives, dbow, [_word_track(job, side, turn) for side in piece.sides])


def _word_track(job: Job, side: Side, turn: Turn) -> Track:
    words, lines = job.languages[side.lang], side.lines
    if words.phrases:  # only half of them, so that their words are learned too
        lines = words.phrases.joined(lines, np.random.default_rng(turn.seed))
    links = NO_LINKS if side.links is None else read_only(side.links)
    return Track(lines.for_kernels(), links, words.keep, words.spelling, words.targets)


def _ngram_track(job: Job, side: Side) -> Track:
    ngrams = job.languages[side.lang].ngram_targets
    assert ngrams is not None
    unused = Inputs.plain(ngrams.targets.first_output, np.empty(0, np.float32))  # but a walk locates their rows
    return Track(ngrams.items(side.lines), NO_LINKS, ngrams.keep, unused, ngrams.targets)
