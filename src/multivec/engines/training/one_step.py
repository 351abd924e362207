"""Compute paragraph vectors in closed form, as DBOW's first gradient step from zero with the trained weights.

At a paragraph vector of zero every sigmoid is 1/2, so the step of DBOW (Le and Mikolov, 2014) points along

    sum over the text's words and word n-grams w of keep(w) * (output[w] - expected output of a negative sample)

where keep(w) is the probability that w survives subsampling. Further steps only overfit the text, so this
vector classifies better than the one that training ended with. `benchmarks/defaults.py` measures it on IMDb.
"""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.base.text.tokenizers import not_punctuation
from multivec.data.settings import Settings
from multivec.data.vectors.language import Language
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.engines.training.kernels.sampling import ALWAYS, keep_table, negative_weights

# The norm of the result. It is about that of trained vectors, which suits a linear classifier's default penalty.
_NORM = 4
# If words were trained on windows, their mean is added with this weight. A short text says too little without it.
_WORD_MEAN_WEIGHT = 1.5


class OneStep:
    """Makes paragraph vectors for texts in one language. Any number of threads may share an instance."""

    def __init__(self, language: Language, settings: Settings) -> None:
        word_counts, ngrams = language.vocabulary.frequencies, language.word_ngrams
        self._word_count = len(word_counts)
        self._is_word = not_punctuation(language.vocabulary.words)
        self._equal_weights = np.ones(self._word_count, np.float32)
        self._inputs = _centre(np.array(language.vectors[:]), word_counts) if settings.train_words else None

        # The items that DBOW predicts are the words, followed by the word n-grams.
        self._ngram_table = SequenceTable(ngrams.members) if ngrams else None
        item_counts, outputs = word_counts, [language.weights.matrix("output")]
        if ngrams:
            item_counts = np.append(word_counts, ngrams.counts)
            outputs.append(ngrams.output[:])
        self._outputs = _centre(np.vstack(outputs), negative_weights(item_counts, settings.noise_exponent))
        self._keep = (keep_table(item_counts, settings.sample) / ALWAYS).astype(np.float32)

    def vectors(self, lines: Lines) -> np.ndarray:
        """Return a row for each line. Unknown tokens are skipped, and a line of only punctuation gets zeros."""
        words = lines.below(self._word_count)
        items = self._ngram_table.added_to(lines, self._word_count) if self._ngram_table else words
        vectors = unit(pool(self._outputs, self._keep, items.where(items.tokens >= 0)))
        if self._inputs is not None:
            vectors += _WORD_MEAN_WEIGHT * unit(pool(self._inputs, self._equal_weights, words))
        has_word = words.any(self._is_word[words.tokens])
        return _NORM * unit(vectors) * has_word[:, None]


def _centre(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Subtract the rows' weighted mean in place, and return the rows."""
    # Unlike BLAS, einsum rounds in the same way on any number of threads.
    vectors -= np.einsum("i,ij", (weights / weights.sum()).astype(np.float32), vectors)
    return vectors
