"""A paragraph vector as DBOW's first step from zero, against the finished weights.

Further steps only fit a text's chance features, so this classifies better than the vector that training ended with.
It has a closed form: the mean of the outputs that the text predicts, less that of the noise.
"""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.base.text.tokenizers import not_punctuation
from multivec.data.settings import Settings
from multivec.data.vectors.language import Language
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.engines.training.kernels.sampling import ALWAYS, keep_table, noise_weights

LENGTH = 4  # about that of trained vectors, which suits the default penalty of a linear classifier
_WORDS_WEIGHT = 1.5  # of the mean of words that were trained on windows; a short text says too little without them


class OneStep:
    """Any number of threads may share one."""

    def __init__(self, language: Language, settings: Settings) -> None:
        ngrams, counts = language.word_ngrams, language.vocabulary.frequencies
        self._words, self._table = len(counts), SequenceTable(ngrams.members) if ngrams else None
        self._telling = not_punctuation(language.vocabulary.words)
        self._inputs = _centred(np.array(language.vectors[:]), counts) if settings.train_words else None
        counts = np.append(counts, ngrams.counts) if ngrams else counts
        outputs = np.vstack([language.weights.matrix("output"), *([ngrams.output[:]] if ngrams else [])])
        self._outputs = _centred(outputs, noise_weights(counts, settings.noise_exponent))
        self._kept = (keep_table(counts, settings.sample) / ALWAYS).astype(np.float32)
        self._ones = np.ones(self._words, np.float32)

    def vectors(self, lines: Lines) -> np.ndarray:
        """A row for each line. A token that is no row of the vocabulary is skipped."""
        words = lines.below(self._words)
        items = self._table.added_to(lines, self._words) if self._table else words
        vectors = unit(pool(self._outputs, self._kept, items.where(items.tokens >= 0)))
        if self._inputs is not None:
            vectors += _WORDS_WEIGHT * unit(pool(self._inputs, self._ones, words))
        return LENGTH * unit(vectors) * words.any(self._telling[words.tokens])[:, None]


def _centred(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """In place. einsum, unlike BLAS, rounds alike on any threads."""
    vectors -= np.einsum("i,ij", (weights / weights.sum()).astype(np.float32), vectors)
    return vectors
