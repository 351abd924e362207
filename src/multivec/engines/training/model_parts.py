"""Turn the trained weight matrix into the parts of a model. The parts are views of the matrix, not copies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from multivec.base.errors import warn
from multivec.base.text.lines import Lines, runs, slices
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents, EarlierRun
from multivec.data.vectors.language import Language
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Quantised, Storage, unit
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights
from multivec.data.vectors.word_ngrams import WordNgrams
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.kernels.inputs import InputTables, sum_lines
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.one_step import OneStep
from multivec.engines.training.private_rows import PrivateRows

# To bound the memory, documents are processed this many at a time,
_BLOCK_DOCUMENTS = 8192
# or in blocks of about this many tokens.
_BLOCK_TOKENS = 1 << 18


def set_words_from_documents(layout: ModelLayout, weights: np.ndarray, corpus: Corpus) -> None:
    """Set each word's vector to the mean of the centred paragraph vectors of the lines that it occurs in.

    DBOW without word training leaves the words' input vectors at zero, and this gives them a meaning.
    """
    in_place, documents = PrivateRows.none(weights), weights[layout.documents]
    centre = documents.mean(axis=0)
    for part in corpus.parts:
        for side in part.sides:
            language = layout.languages[side.lang]
            # The backward pass of `sum_lines` adds a line's vector to each of its words, times the word's weight.
            inverse_counts = (1 / np.maximum(language.counts[: language.size], 1)).astype(np.float32)
            tables = InputTables.without_subwords(language.inputs.start, inverse_counts)
            for block in slices(part.line_count, _BLOCK_DOCUMENTS):
                lines = Lines(side.lines.tokens, side.lines.starts[block.start :]).for_kernels()
                sum_lines(tables.new_queue(), in_place.copies, tables, lines, documents[block] - centre, backward=True)
        documents = documents[part.line_count :]


def build_language(
    layout: ModelLayout, weights: np.ndarray, corpus: Corpus, lang: str, vocabulary: Vocabulary, start: Space | None
) -> Language:
    """Collect one language's weights, and fit the statistics that its text vectors need."""
    settings, rows = layout.settings, layout.languages[lang]
    old = start.languages.get(lang) if start else None

    def view(row_range: slice) -> Storage:
        return Storage(weights[row_range, : settings.dim])

    inputs = view(rows.inputs)
    outputs = view(rows.outputs) if settings.negative else None
    nodes = view(rows.nodes) if settings.hs else None

    statistics = TextStatistics.fit(vocabulary, inputs, corpus.texts(lang))
    if old:
        new_tokens = corpus.size_in(lang)
        if settings.freeze or not new_tokens:
            statistics = old.statistics.frozen(statistics)
        else:
            new_token_fraction = new_tokens / (new_tokens + old.vocabulary.frequencies.sum())
            statistics = old.statistics.continued(statistics, new_token_fraction)

    word_ngrams = old.word_ngrams if old and settings.freeze else None
    if rows.word_ngrams:
        members, counts = rows.word_ngrams
        word_ngrams = WordNgrams(members, counts[:, 0].copy(), view(rows.word_ngram_outputs))
    # A language has n-grams of its own only if `map` joined it with another model.
    mapped_subwords = old.subwords if old and settings.subwords else None
    word_weights = WordWeights(inputs, outputs, nodes, rows.tree)
    return Language(vocabulary, word_weights, statistics, word_ngrams, mapped_subwords)


def build_subwords(layout: ModelLayout, weights: np.ndarray) -> Subwords | None:
    if not layout.subwords:
        return None
    return Subwords(layout.subwords.index, Storage(weights[layout.subwords.rows, : layout.settings.dim]))


def build_documents(
    layout: ModelLayout, weights: np.ndarray, corpus: Corpus, languages: dict[str, Language], start: Space | None
) -> Documents | None:
    """Return the model's paragraph vectors: the new ones, those of a frozen model, or None."""
    settings = layout.settings
    if start and start.documents:
        if settings.freeze and not settings.documents:
            # Inference must go on using the settings and the counts that these vectors were trained with.
            counts = {lang: language.vocabulary.frequencies for lang, language in start.languages.items()}
            origin = EarlierRun(start.settings, counts) if start.settings else None
            return replace(start.documents, origin=start.documents.origin or origin)
        warn("the paragraph vectors of init are not kept; to keep them, set freeze and leave documents out")
    if not settings.documents:
        return None

    vectors = weights[layout.documents, : settings.dim]
    if settings.one_step:
        encoders = {lang: OneStep(language, settings) for lang, language in languages.items()}
        for rows, sides in _document_blocks(corpus):
            vectors[rows] = np.mean([encoders[lang].vectors(lines) for lang, lines in sides], axis=0)
    _warn_of_zero_vectors(vectors, corpus, settings)

    ids = None
    if any(part.ids for part in corpus.parts):
        ids = [name for part in corpus.parts for name in part.ids or [""] * part.line_count]

    # `nearest_documents` compares texts by their pooled word vectors, so those are stored too.
    pooled = []
    for _, sides in _document_blocks(corpus):
        block = np.sum([_pooled_words(lines, languages[lang]) for lang, lines in sides], axis=0)
        pooled.append(Storage(block).quantised())
    return Documents(Storage(vectors), ids, means=Quantised.joined(pooled))


def _warn_of_zero_vectors(vectors: np.ndarray, corpus: Corpus, settings: Settings) -> None:
    """Warn of lines that have tokens but got a vector of zeros."""
    empty_lines = 0
    for part in corpus.parts:
        lengths = sum(side.lines.lengths for side in part.sides)
        empty_lines += int(np.count_nonzero(lengths == 0))
    if count := np.count_nonzero(~vectors.any(axis=1)) - empty_lines:
        remedy = "; lower min_count to keep rarer words" if settings.min_count > 1 else ""
        warn(f"{count:,} lines have no word of the vocabulary, so their vectors are zeros{remedy}")


def _document_blocks(corpus: Corpus) -> Iterator[tuple[slice, list[tuple[str, Lines]]]]:
    """Yield the documents in blocks: their row numbers, and each side's language and lines."""
    first_row = 0
    for part in corpus.parts:
        for block in runs(part.sides[0].lines.lengths + 1, _BLOCK_TOKENS):  # The 1 makes empty lines count too.
            sides = [(side.lang, side.lines.take(np.arange(block.start, block.stop))) for side in part.sides]
            yield slice(first_row + block.start, first_row + block.stop), sides
        first_row += part.line_count


def _pooled_words(lines: Lines, language: Language) -> np.ndarray:
    """Return each line's weighted mean of word vectors by the model's default method, at unit length."""
    rows, lines = lines.below(len(language.vocabulary)).compacted()
    statistics = language.statistics
    return unit(pool(language.vectors[rows], statistics.weights(rows, statistics.methods[0]), lines))
