"""Lay out the weight matrix of the text-level objective, and read the model's text-level vectors back from it.

It is a small `ModelLayout`, with input rows and character n-grams but no output rows. So the workers that train words
can train it too, on the processor or on a GPU.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.system.threads import for_each
from multivec.base.text.lines import Lines, slices
from multivec.data.space import Space
from multivec.data.vectors.phrases import phrases_of
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.statistics import LEARNED
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.allocation import RowAllocator
from multivec.engines.training.kernels.contrast import BATCH_SIZE, ContrastLoss
from multivec.engines.training.kernels.inputs import InputTables, sum_lines
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.steps import OutputTables
from multivec.engines.training.kernels.walk import Objectives
from multivec.engines.training.layout import LanguageLayout, ModelLayout
from multivec.engines.training.objectives.subwords import (
    MAX_NGRAM_LENGTH,
    MAX_RARE_WORDS,
    SubwordLanguage,
    SubwordRows,
    add_subwords,
    choose_ngrams,
)
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.text_level import constants

# Threads take this many rows at a time. So few keep their temporary arrays in the cache.
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class TextLayout(ModelLayout):
    """A layout that trains nothing but the contrastive objective."""

    @property
    def objectives(self) -> Objectives:
        rate = self.settings.contrast
        return Objectives(windows=False, dm=False, beta=0.0, skip_linked=False, contrast=rate, learning_rate=0.0)

    @property
    def contrast_loss(self) -> ContrastLoss:
        return constants.LOSS

    def expected_uses(self) -> np.ndarray:
        """Report no use, so that threads keep no private copies. A piece is too short to repay them."""
        return np.zeros(self.rows, np.float32)

    def in_blocks(self, rows: int, work: Callable[[slice], object]) -> None:
        """Cut a number of rows into blocks, and have the run's threads call `work` on each."""
        for_each(work, slices(rows, _BLOCK_ROWS), self.settings.threads)


def plan_text_layout(space: Space, corpus: Corpus, start: Space | None, threads: int) -> TextLayout:
    """Lay out the rows for the words of `space`. `start` is the continued model, if it has text-level vectors."""
    assert space.settings
    settings = replace(space.settings, contrast=constants.LEARNING_RATE, documents=None, word_ngrams=1)
    frozen_sizes = {}
    if start and settings.freeze:
        frozen_sizes = {lang: len(language.vocabulary) for lang, language in start.languages.items()}

    allocator = RowAllocator()
    languages = {lang: _plan_language(allocator, space, corpus, lang) for lang in space.languages}
    subwords = None
    if space.subwords:
        tokens_per_line = min(corpus.size / corpus.line_count, constants.MAX_DOCUMENT_TOKENS)
        passes = settings.text_steps * BATCH_SIZE * tokens_per_line / corpus.size
        subword_languages = {
            lang: SubwordLanguage(
                tables=language.input_tables,
                words=corpus.vocabularies[lang].words[: len(language.counts)],
                counts=language.counts,
                uses=language.counts[: language.size] * passes,
                inherited=frozen_sizes.get(lang, 0),
            )
            for lang, language in languages.items()
        }
        old_index = start.text_subwords.index if start and start.text_subwords else None
        if old_index and settings.freeze:
            index = old_index  # A new n-gram would change the vector of every unseen word that has it.
        else:
            # Codes such as RX-100 get n-grams here, since a query often has a part of one.
            no_ngrams = NgramIndex(0, settings.shortest_ngram, MAX_NGRAM_LENGTH, np.empty(0, np.uint32), han=True)
            word_lists = [language.words for language in subword_languages.values()]
            index = choose_ngrams(word_lists, settings.shortest_ngram, old_index or no_ngrams, threads)
        subwords = SubwordRows(index, allocator.take(index.size))
        tables = add_subwords(subwords, subword_languages, threads, constants.SUBWORD_TUNING)
        languages = {lang: replace(language, input_tables=tables[lang]) for lang, language in languages.items()}

    plasticity = np.ones(allocator.used, np.float32)
    for lang, size in frozen_sizes.items():
        plasticity[languages[lang].inputs][:size] = 0
    if subwords and frozen_sizes:
        plasticity[subwords.rows] = 0
    layout = TextLayout(settings, languages, subwords, allocator.take(0), plasticity)
    return layout.with_plasticity(plasticity)


def _plan_language(allocator: RowAllocator, space: Space, corpus: Corpus, lang: str) -> LanguageLayout:
    language = space.languages[lang]
    size = len(language.vocabulary)
    counts = corpus.vocabularies[lang].frequencies[: size + MAX_RARE_WORDS if space.subwords else size]
    rows = np.arange(len(counts))
    word_weights = language.statistics.weights(np.where(rows < size, rows, -1), LEARNED)  # those of `embed`

    inputs, no_rows = allocator.take(size), allocator.take(0)
    tables = InputTables.without_subwords(inputs.start, word_weights)._replace(size=size)
    if space.subwords:
        tables = tables._replace(first_residual=allocator.take(size).start, first_composed=allocator.take(size).start)
    return LanguageLayout(
        size=size,
        counts=counts,
        inputs=inputs,
        outputs=no_rows,
        nodes=no_rows,
        tree=None,
        keep=keep_table(counts[:size], sample=0),
        input_tables=tables,
        output_tables=OutputTables.of(np.ones(1), 1, None, 0, 0),  # A worker needs these, but predicts nothing.
        phrases=phrases_of(language.vocabulary),
        word_ngrams=None,
        word_ngram_tables=None,
    )


def with_text_vectors(space: Space, layout: TextLayout, weights: np.ndarray) -> Space:
    """Return the model with a copy of the matrix's text-level vectors. Its words must have been recomposed."""
    languages = {}
    for lang, language in space.languages.items():
        vectors = Storage(weights[layout.languages[lang].inputs, : space.dim].copy())
        languages[lang] = replace(language, weights=replace(language.weights, text=vectors))
    subwords = None
    if layout.subwords:
        subwords = Subwords(layout.subwords.index, Storage(weights[layout.subwords.rows, : space.dim].copy()))
    return replace(space, languages=languages, text_subwords=subwords)


def text_directions(layout: TextLayout, weights: np.ndarray, lang: str, lines: Lines) -> np.ndarray:
    """Return each line's vector at unit length, as training computes it."""
    tables, sums = layout.languages[lang].input_tables, padded_zeros(lines.line_count, layout.settings.dim)
    in_place = PrivateRows.none(weights)
    sum_lines(tables.new_queue(), in_place.copies, tables, lines.for_kernels(), sums, backward=False)
    return unit(sums)


def set_residuals(layout: TextLayout, weights: np.ndarray) -> None:
    """Give each word the residual that makes it equal to its present vector (see `kernels/inputs.py`)."""
    ones = np.ones(len(weights), np.float32)

    def set_block(language: LanguageLayout, words: slice) -> None:
        ngrams = language.input_tables.ngrams.take(np.arange(words.start, words.stop))
        weights[language.composed][words] = vectors = weights[language.inputs][words]
        weights[language.residuals][words] = vectors - pool(weights, ones, ngrams)

    for language in layout.languages.values() if layout.subwords else ():
        layout.in_blocks(language.size, partial(set_block, language))
