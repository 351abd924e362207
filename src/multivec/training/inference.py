"""Paragraph vectors for new texts: gradient descent on each text's vector, with all word weights frozen."""

import numpy as np

from multivec.corpus.encoded import Side
from multivec.errors import InputError
from multivec.space import Space
from multivec.training.job import longest_path, targets_of
from multivec.training.kernels.arithmetic import padded_zeros, stride_of
from multivec.training.kernels.plan import WORDS_TOGETHER, new_plan
from multivec.training.kernels.sampling import keep_table
from multivec.training.kernels.update import Shape, tile_size
from multivec.training.kernels.walk import Sentence, infer
from multivec.training.private import PrivateRows
from multivec.training.worker import lines_of

LEAST_EPOCHS, MOST_EPOCHS = 10, 50
_DBOW_RATE = 0.4  # of the training rate: against outputs that are already trained, more overfits the text


class Inference:
    """A CBOW model infers as DM does, and a skip-gram model as DBOW does. Any number of threads may share one."""

    def __init__(self, space: Space, lang: str) -> None:
        language, trained = space.languages[lang], space.settings
        if trained is None or (language.output is None and language.nodes is None):
            raise InputError("method='infer' needs a trained model's output weights, and this has none; use 'mean'")
        self._dm = trained.documents == "dm" or (trained.documents is None and trained.architecture == "cbow")
        epochs = min(max(trained.epochs, LEAST_EPOCHS), MOST_EPOCHS)
        self._rates = trained.rate * (1 if self._dm else _DBOW_RATE) * (1 - np.arange(epochs) / epochs)
        self._window, self._negative = trained.window, 0 if language.output is None else trained.negative
        tree = language.tree if trained.hs and language.nodes is not None else None
        self._dim = space.dim
        tile = tile_size(self._negative, tree is not None, 1 if self._dm else WORDS_TOGETHER)
        self._shape = Shape(stride_of(space.dim), tile, pooled=True, frozen=True)

        matrices = [language.input if self._dm else None, language.output, None if tree is None else language.nodes]
        firsts = np.cumsum([0, *(0 if matrix is None else len(matrix) for matrix in matrices)]).tolist()
        weights = padded_zeros(firsts[-1], space.dim)
        for first, matrix in zip(firsts, matrices, strict=False):
            if matrix is not None:
                weights[first : first + len(matrix), : space.dim] = matrix
        self._rows = PrivateRows(weights, np.zeros(max(len(weights), len(language.input)), bool))
        counts = language.vocabulary.counts
        if counts is None:  # continued from a vector file, whose words are in order of frequency
            counts = 1e9 / np.arange(10, len(language.input) + 10)
        self._keep, self._targets = keep_table(counts, trained.sample), targets_of(counts, tree, *firsts[1:3])

    def vectors(self, tokens: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """A row for each line. Tokens are rows of the vocabulary, or -1."""
        path, never = longest_path(self._targets), np.zeros(1, bool)
        plan, _memory = new_plan(self._shape, self._window, self._negative, path, never)
        documents, longest = padded_zeros(len(starts) - 1, self._dim), int(np.diff(starts).max(initial=0))
        side = Side("", np.ascontiguousarray(tokens, np.int32), np.array(starts, np.int64))
        lines, sentence, centres = (
            lines_of(side, self._keep, 0),
            Sentence.of_length(longest, self._window),
            np.empty(longest + 1, np.int32),
        )
        infer(plan, self._rows.copies, lines, self._targets, sentence, centres, self._dm, self._rates, documents)
        return documents[:, : self._dim]
