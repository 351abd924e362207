"""One worker: it trains on a piece of the corpus with every objective that the job asks for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.corpus.encoded import Side
from multivec.text.lines import Lines, read_only
from multivec.training.job import Job
from multivec.training.kernels.bags import Bags
from multivec.training.kernels.steps import PREDICTIONS, new_plan
from multivec.training.kernels.walk import NO_LINKS, Objectives, Route, Sentence, walk
from multivec.training.objectives import contrast
from multivec.training.objectives.subwords import ComposedWords
from multivec.training.private import PrivateRows
from multivec.training.schedule import Piece, Turn

_ONLY_DOCUMENTS = Objectives(windows=False, dm=False, beta=0.0, skip_linked=False)


class Outcome(NamedTuple):
    words: int = 0
    loss: float = 0.0
    predictions: int = 0


class Worker:
    def __init__(self, job: Job, rows: PrivateRows, stop: np.ndarray) -> None:
        settings = job.settings
        self.rows, self._job, self._objectives = rows, job, job.objectives
        self._dbow = (settings.documents == "dbow" and settings.word_ngrams == 1) or None
        self._plan, self._memory = new_plan(job.shape, settings.window, settings.negative, job.longest_path, stop)
        self._composed = job.ngrams and ComposedWords(job.ngrams, rows.copies, settings.dim)
        self._inputs = self._composed.copies if self._composed else rows.copies
        self._first_input = {lang: words.inputs.start for lang, words in job.languages.items()}
        if job.ngrams:
            self._first_input = job.ngrams.first_word
        self._make_room(0)

    def _make_room(self, length: int) -> None:
        self._sentences = (Sentence.of_length(length, self._plan.window), Sentence.of_length(length, self._plan.window))
        self._room = length

    def train(self, piece: Piece, turn: Turn) -> Outcome:
        settings, plan, lines = self._job.settings, self._plan, piece.sides[0].lines.line_count
        if piece.words * settings.word_ngrams > self._room:
            self._make_room(2 * piece.words * settings.word_ngrams)
        plan.random[0], plan.loss[0], plan.counts[PREDICTIONS] = hash(turn.seed) % 2**64, 0, 0
        shares = turn.first_share + (turn.last_share - turn.first_share) / max(lines, 1) * np.arange(lines)
        if settings.word_ngrams > 1:
            self._predict_ngrams(piece, shares)
        if settings.train_words or self._dbow:
            self._predict_words(
                piece._replace(sides=tuple(self._with_phrases(side, turn) for side in piece.sides)), shares
            )
        return Outcome(piece.words, plan.loss[0], plan.counts[PREDICTIONS])

    def _with_phrases(self, side: Side, turn: Turn) -> Side:
        """Only half of them, so that their words are learned too."""
        phrases = self._job.languages[side.lang].phrases
        return replace(side, lines=phrases.joined(side.lines, np.random.default_rng(turn.seed))) if phrases else side

    def _predict_ngrams(self, piece: Piece, shares: np.ndarray) -> None:
        """From the documents alone, and their words with them."""
        copies, routes = self.rows.copies, []
        for side, sentence in zip(piece.sides, self._sentences, strict=False):
            ngrams = self._job.languages[side.lang].ngram_targets
            assert ngrams is not None
            first_row = ngrams.targets.first_output  # a route locates inputs, though none are used here
            routes.append(Route(ngrams.items(side.lines), NO_LINKS, ngrams.keep, first_row, ngrams.targets, sentence))
        first, rates = self._job.documents.start + piece.first_document, shares * self._job.settings.rate
        walk(self._plan, copies, copies, _ONLY_DOCUMENTS, True, len(routes) == 2, (routes[0], routes[-1]), first, rates)

    def _predict_words(self, piece: Piece, shares: np.ndarray) -> None:
        settings, lines = self._job.settings, len(shares)
        sides = [
            Bags(side.lines.for_kernels(), self._job.languages[side.lang].weights, self._first_input[side.lang])
            for side in (piece.sides if settings.contrast or self._composed else ())
        ]
        if self._composed:
            self._composed.compose(sides)
        if settings.contrast and len(sides) == 2 and lines:
            for batch in np.array_split(np.arange(lines, dtype=np.int32), max(round(lines / contrast.BATCH), 1)):
                self._walk(piece, int(batch[0]), shares[batch])
                contrast.pull_together(self._inputs, sides, batch, settings.contrast * shares[batch[0]])
        else:
            self._walk(piece, 0, shares)
        if self._composed:
            self._composed.hand_down()

    def _walk(self, piece: Piece, first_line: int, shares: np.ndarray) -> None:
        routes = []
        for side, sentence in zip(piece.sides, self._sentences, strict=False):
            words, lines = self._job.languages[side.lang], Lines(side.lines.tokens, side.lines.starts[first_line:])
            links, first_input = NO_LINKS if side.links is None else read_only(side.links), self._first_input[side.lang]
            routes.append(Route(lines.for_kernels(), links, words.keep, first_input, words.targets, sentence))
        sides, paired = (routes[0], routes[-1]), len(routes) == 2
        document, rates = (
            self._job.documents.start + piece.first_document + first_line,
            shares * self._job.settings.rate,
        )
        walk(self._plan, self.rows.copies, self._inputs, self._objectives, self._dbow, paired, sides, document, rates)
