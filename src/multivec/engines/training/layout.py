"""The layout says which rows of the weight matrix hold which vectors. It also has the tables that every worker reads.

Everything that is trained is a row of one float32 matrix. Each language has these ranges of rows, in this order:

1. the words' input vectors,
2. their output vectors, with negative sampling,
3. the output vectors of word n-grams, for DBOW with `word_ngrams`,
4. the inner nodes of the Huffman tree, with hierarchical softmax,
5. the words' residuals and their last composed vectors, with subwords (see `kernels/inputs.py`).

After all languages come the character n-grams, which they share, and then the paragraph vectors. A range that is not
needed is empty. `allocation.py` builds the layout.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from multivec.base.simd.arithmetic import width_of
from multivec.data.settings import Settings
from multivec.data.vectors.phrases import Phrases
from multivec.engines.corpus.sequences import SequenceCounts
from multivec.engines.training.kernels.contrast import TRANSLATION_LOSS, ContrastLoss
from multivec.engines.training.kernels.inputs import InputTables
from multivec.engines.training.kernels.sampling import negative_weights
from multivec.engines.training.kernels.step_buffer import WORDS_TOGETHER
from multivec.engines.training.kernels.steps import OutputTables
from multivec.engines.training.kernels.update_shape import UpdateShape, tile_size
from multivec.engines.training.kernels.walk import Objectives
from multivec.engines.training.objectives.subwords import SubwordRows, ngram_uses, recompose_languages
from multivec.engines.training.objectives.word_ngrams import WordNgramTables


@dataclass(frozen=True)
class LanguageLayout:
    """One language's rows of the weight matrix, and its tables."""

    size: int  # the number of words in the model's vocabulary
    counts: np.ndarray  # each word's count in this corpus; with subwords, rare words that have no row follow
    inputs: slice  # the rows of the words' input vectors
    outputs: slice  # the rows of their output vectors
    nodes: slice  # the rows of the Huffman tree's inner nodes
    tree: np.ndarray | None  # the Huffman tree
    keep: np.ndarray  # the `keep_table` for subsampling
    input_tables: InputTables
    output_tables: OutputTables
    phrases: Phrases | None
    word_ngrams: SequenceCounts | None
    word_ngram_tables: WordNgramTables | None

    @property
    def word_ngram_outputs(self) -> slice:
        return slice(self.outputs.stop, self.nodes.start)

    @property
    def residuals(self) -> slice:
        """The rows that words add to the mean of their n-grams. The range is empty without subwords."""
        return slice(self.input_tables.first_residual, self.input_tables.first_composed)

    @property
    def composed(self) -> slice:
        """The rows that hold the words' input vectors as last composed. The range is empty without subwords."""
        size = self.residuals.stop - self.residuals.start
        return slice(self.residuals.stop, self.residuals.stop + size)

    @property
    def subsampled_counts(self) -> np.ndarray:
        """How often each word is expected to survive subsampling in an epoch."""
        return self.counts[: self.size] * (self.keep / 2**32)  # `keep` holds probabilities as 32-bit integers.


@dataclass(frozen=True)
class ModelLayout:
    """The settings of a run and the ranges of its weight matrix. It is all that a worker needs beside the text."""

    settings: Settings
    languages: dict[str, LanguageLayout]
    subwords: SubwordRows | None
    documents: slice  # the rows of the paragraph vectors
    plasticity: np.ndarray  # float32 for each row: 1 if it is new, 0 if it is frozen; see `objectives/anchor.py`

    @property
    def rows(self) -> int:
        return len(self.plasticity)

    @cached_property
    def frozen(self) -> np.ndarray:
        return self.plasticity == 0

    @property
    def objectives(self) -> Objectives:
        settings = self.settings
        return Objectives(
            windows=settings.train_words,
            dm=settings.documents == "dm",
            beta=settings.beta if settings.train_words else 0.0,
            skip_linked=settings.skip_linked,
            contrast=settings.contrast,
            learning_rate=settings.rate,
        )

    @property
    def contrast_loss(self) -> ContrastLoss:
        return TRANSLATION_LOSS

    @property
    def words_per_step(self) -> int:
        """The number of words that most steps predict, which tiles are sized for."""
        return 1 if self.settings.train_words else WORDS_TOGETHER

    @property
    def update_shape(self) -> UpdateShape:
        settings = self.settings
        pooled = settings.architecture == "cbow" or not settings.train_words
        tile = tile_size(settings.negative, settings.hs, self.words_per_step)
        return UpdateShape(width_of(settings.dim), tile, pooled, frozen=False)

    @property
    def longest_path(self) -> int:
        """The depth of the deepest Huffman tree, or 0 without hierarchical softmax."""
        return max(language.output_tables.longest_path for language in self.languages.values())

    def with_plasticity(self, plasticity: np.ndarray) -> Self:
        """Return a copy with this plasticity, in which no word passes its updates on to a frozen n-gram."""
        languages = {}
        for lang, language in self.languages.items():
            shares = language.input_tables.shares.copy()
            shares[plasticity[: len(shares)] == 0] = 0
            languages[lang] = replace(language, input_tables=language.input_tables._replace(shares=shares))
        return replace(self, languages=languages, plasticity=plasticity)

    def rebuild_words(self, weights: np.ndarray) -> None:
        """Recompose every word after its character n-grams have changed. The words themselves must not have."""
        recompose_languages(self._input_tables, weights, self.settings.threads)

    def finish_words(self, weights: np.ndarray) -> None:
        """Bring the words and their n-grams into agreement at the end of training."""
        recompose_languages(self._input_tables, weights)  # This passes the words' last changes on to their n-grams.
        self.rebuild_words(weights)

    @property
    def _input_tables(self) -> list[InputTables]:
        return [language.input_tables for language in self.languages.values()]

    def expected_uses(self) -> np.ndarray:
        """Estimate how often an epoch updates each row. Paragraph vectors, residuals and composed rows get 0."""
        settings, uses = self.settings, np.zeros(self.rows, np.float32)
        for language in self.languages.values():
            word_uses = language.subsampled_counts
            uses[language.inputs] = word_uses
            if settings.negative:
                weights = negative_weights(language.counts[: language.size], settings.noise_exponent)
                draws = settings.negative * word_uses.sum()
                uses[language.outputs] = word_uses + weights * (draws / max(weights.sum(), 1))
            if language.word_ngrams:
                uses[language.word_ngram_outputs] = language.word_ngrams.counts[:, 0]
            if settings.hs:
                paths = language.output_tables.paths
                nodes = paths.tokens >> 1  # An entry is 2 * node + turn.
                uses[language.nodes] = np.bincount(nodes, np.repeat(word_uses, paths.lengths), language.size - 1)
            if self.subwords:
                uses[: self.subwords.rows.stop] += ngram_uses(language.input_tables, word_uses)
        return uses
