"""One worker: it trains on a piece of the corpus with every objective that the job asks for."""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.engines.training.kernels.contrast import NO_BATCH, new_batch
from multivec.engines.training.kernels.steps import PREDICTIONS, new_plan, recent_noise
from multivec.engines.training.kernels.walk import Route, Scratch, Sentence, walk
from multivec.engines.training.layout import Job
from multivec.engines.training.passes import passes
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import Piece, Turn


class Outcome(NamedTuple):
    words: int = 0
    loss: float = 0.0
    predictions: int = 0


class Worker:
    def __init__(self, job: Job, rows: PrivateRows, stop: np.ndarray) -> None:
        settings = job.settings
        self.rows, self._job = rows, job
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
        document, shares = self._job.documents.start + piece.first_document, (turn.first_share, turn.last_share)
        for objectives, dbow, tracks in passes(self._job, piece, turn):
            routes = [Route(*track, self._recent[side], self._sentences[side]) for side, track in enumerate(tracks)]
            sides, paired = (routes[0], routes[-1]), len(routes) == 2
            walk(plan, self.rows.copies, self._scratch, objectives, dbow or None, paired, sides, document, shares)
        return Outcome(words, plan.loss[0], plan.counts[PREDICTIONS])
