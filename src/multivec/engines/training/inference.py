"""Paragraph vectors for new texts: gradient descent on each text's vector, with all word weights frozen."""

from dataclasses import replace

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import padded_zeros, width_of
from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.engines.training.kernels.inputs import Inputs
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.steps import WORDS_TOGETHER, Targets, new_plan, recent_noise
from multivec.engines.training.kernels.update import Shape, tile_size
from multivec.engines.training.kernels.walk import NO_LINKS, Route, Sentence, infer
from multivec.engines.training.objectives.word_ngrams import NgramTargets
from multivec.engines.training.one_step import OneStep
from multivec.engines.training.private_rows import PrivateRows

LEAST_EPOCHS, MOST_EPOCHS = 10, 50
DM_RATE, DBOW_RATE = 0.05, 0.01  # against outputs that are already trained, more overfits the text


def inference_for(space: Space, lang: str) -> "Inference | OneStep":
    """As the model's own paragraph vectors were made."""
    language, settings = space.languages[lang], space.settings
    if origin := space.documents and space.documents.origin:
        settings = origin.settings
        if (counts := origin.counts.get(lang)) is not None:
            first = language if len(counts) == len(language.vocabulary) else language.take(slice(len(counts)))
            language = replace(
                first, vocabulary=replace(first.vocabulary, counts=counts), word_ngrams=language.word_ngrams
            )
    if language.weights.output is None and language.weights.nodes is None:
        raise InputError(f"method='infer' needs output weights, but {language.weights.why_no_output}, or 'mean'")
    if settings is None:
        raise InputError("method='infer' needs the settings of training, which this model's file lacks; use 'mean'")
    return OneStep(language, settings) if settings.one_step else Inference(language, settings)


class Inference:
    """A CBOW model infers as DM does, and a skip-gram model as DBOW does. Any number of threads may share one."""

    def __init__(self, language: Language, trained: Settings) -> None:
        learned, dim = language.weights, language.vectors.dim
        self._dm = trained.documents == "dm" or (trained.documents is None and trained.architecture == "cbow")
        epochs = min(max(trained.epochs, LEAST_EPOCHS), MOST_EPOCHS)
        self._rates = (DM_RATE if self._dm else DBOW_RATE) * (1 - np.arange(epochs) / epochs)
        self._window, self._negative = trained.window, 0 if learned.output is None else trained.negative
        tree = learned.tree if trained.hs and learned.nodes is not None else None
        self._dim = dim
        tile = tile_size(self._negative, tree is not None, 1 if self._dm else WORDS_TOGETHER)
        self._shape = Shape(width_of(dim), tile, pooled=True, frozen=True)

        ngrams = language.word_ngrams if trained.word_ngrams > 1 else None
        matrices = [
            learned.input if self._dm else None,
            learned.output,
            ngrams.output if ngrams else None,
            None if tree is None else learned.nodes,
        ]
        firsts = np.cumsum([0, *(0 if matrix is None else len(matrix) for matrix in matrices)]).tolist()
        weights = padded_zeros(firsts[-1], dim)
        for first, matrix in zip(firsts, matrices, strict=False):
            if matrix is not None:
                weights[first : first + len(matrix), :dim] = matrix[:]
        self._rows = PrivateRows(weights, np.zeros(max(len(weights), len(learned.input)), bool))
        counts = language.vocabulary.frequencies
        self._ngrams: NgramTargets | None = None
        if ngrams:
            counts = np.append(counts, ngrams.counts)
            self._ngrams = NgramTargets.of(ngrams.members, counts, trained.sample, trained.noise_exponent, firsts[1])
            self._keep, self._targets = self._ngrams.keep, self._ngrams.targets
        else:
            self._keep = keep_table(counts, trained.sample)
            self._targets = Targets.of(counts, trained.noise_exponent, tree, firsts[1], firsts[3])

    def vectors(self, lines: Lines) -> np.ndarray:
        """A row for each line. Tokens are rows of the vocabulary, or -1."""
        never, lines = np.zeros(1, bool), self._ngrams.items(lines) if self._ngrams else lines
        plan, _memory = new_plan(self._shape, self._window, self._negative, self._targets.longest_path, never)
        sentence = Sentence.of_length(int(lines.lengths.max(initial=0)), plan.window)
        inputs, recent = Inputs.plain(0, np.empty(0, np.float32)), recent_noise(plan)
        route = Route(lines.for_kernels(), NO_LINKS, self._keep, inputs, self._targets, recent, sentence)
        documents = padded_zeros(lines.line_count, self._dim)
        infer(plan, self._rows.copies, route, self._dm, self._rates, documents)
        return documents[:, : self._dim]
