"""One worker: it trains on a piece of the corpus with every objective that the job asks for."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from multivec.corpus.encoded import Side
from multivec.text.lines import read_only
from multivec.training.job import Job
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.kernels.contrast import NO_BATCH, new_batch
from multivec.training.kernels.inputs import Inputs
from multivec.training.kernels.steps import PREDICTIONS, new_plan, recent_noise
from multivec.training.kernels.walk import NO_LINKS, Objectives, Route, Scratch, Sentence, walk
from multivec.training.private_rows import PrivateRows
from multivec.training.schedule import Piece, Turn


class Outcome(NamedTuple):
    words: int = 0
    loss: float = 0.0
    predictions: int = 0


class Worker:
    def __init__(self, job: Job, rows: PrivateRows, stop: np.ndarray) -> None:
        settings = job.settings
        self.rows, self._job, self._objectives = rows, job, job.objectives
        self._dbow = (settings.documents == "dbow" and settings.word_ngrams == 1) or None
        reuse = not settings.documents  # a document would meet the same noise words again
        self._plan, steps = new_plan(job.shape, settings.window, settings.negative, job.longest_path, stop, reuse=reuse)
        batch, pairs = new_batch(settings.dim) if settings.contrast else (NO_BATCH, [])
        additions = max((words.spelling.additions() for words in job.languages.values()), key=lambda it: len(it.rows))
        spare = padded_zeros(2, settings.dim)
        self._scratch, self._memory = Scratch(additions, spare.ctypes.data, batch), (steps, pairs, spare)
        self._recent = recent_noise(self._plan), recent_noise(self._plan)
        self._make_room(0)

    def _make_room(self, length: int) -> None:
        self._sentences = (Sentence.of_length(length, self._plan.window), Sentence.of_length(length, self._plan.window))
        self._room = length

    def train(self, piece: Piece, turn: Turn) -> Outcome:
        settings, plan, words = self._job.settings, self._plan, piece.words
        if words * settings.word_ngrams > self._room:
            self._make_room(2 * words * settings.word_ngrams)
        plan.random[0], plan.loss[0], plan.counts[PREDICTIONS] = hash(turn.seed) % 2**64, 0, 0
        if settings.word_ngrams > 1:  # from the documents alone, and their words with them
            alone = Objectives(windows=False, dm=False, beta=0.0, skip_linked=False, contrast=0.0, rate=settings.rate)
            self._walk(piece, turn, self._ngram_route, alone, True)
        if settings.train_words or self._dbow:
            self._walk(piece, turn, self._word_route, self._objectives, self._dbow)
        return Outcome(words, plan.loss[0], plan.counts[PREDICTIONS])

    def _walk(
        self, piece: Piece, turn: Turn, route: Callable[[Side, int, Turn], Route], objectives: Objectives, dbow: Any
    ) -> None:
        routes = [route(side, number, turn) for number, side in enumerate(piece.sides)]
        sides, document = (routes[0], routes[-1]), self._job.documents.start + piece.first_document
        shares = turn.first_share, turn.last_share
        walk(self._plan, self.rows.copies, self._scratch, objectives, dbow, len(routes) == 2, sides, document, shares)

    def _word_route(self, side: Side, number: int, turn: Turn) -> Route:
        words, lines = self._job.languages[side.lang], side.lines
        if words.phrases:  # only half of them, so that their words are learned too
            lines = words.phrases.joined(lines, np.random.default_rng(turn.seed))
        links, scratch = NO_LINKS if side.links is None else read_only(side.links), self._scratch_of(number)
        return Route(lines.for_kernels(), links, words.keep, words.spelling, words.targets, *scratch)

    def _ngram_route(self, side: Side, number: int, _turn: Turn) -> Route:
        ngrams = self._job.languages[side.lang].ngram_targets
        assert ngrams is not None
        unused = Inputs.plain(ngrams.targets.first_output, np.empty(0, np.float32))  # but a walk locates their rows
        return Route(ngrams.items(side.lines), NO_LINKS, ngrams.keep, unused, ngrams.targets, *self._scratch_of(number))

    def _scratch_of(self, side: int) -> tuple[np.ndarray, Sentence]:
        return self._recent[side], self._sentences[side]
