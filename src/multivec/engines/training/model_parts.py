"""The parts of a model, from the trained matrix. They are views of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from multivec.base.errors import warn
from multivec.base.text.lines import Lines, runs, slices
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents, EarlierRun
from multivec.data.vectors.language import Language
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights
from multivec.data.vectors.word_ngrams import WordNgrams
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.kernels.inputs import Inputs, sum_lines
from multivec.engines.training.layout import Job
from multivec.engines.training.one_step import OneStep
from multivec.engines.training.private_rows import PrivateRows

_BLOCK = 8192  # documents
_BLOCK_TOKENS = 1 << 18


def average_documents(job: Job, weights: np.ndarray, corpus: Corpus) -> None:
    """Where only documents were trained, a word's vector is the mean of those that it occurs in, centred."""
    model, documents = PrivateRows.none(weights), weights[job.documents]
    centre = documents.mean(axis=0)
    for part in corpus.parts:
        for side in part.sides:
            words = job.languages[side.lang]
            shares = (1 / np.maximum(words.counts[: words.size], 1)).astype(np.float32)
            inputs = Inputs.plain(words.inputs.start, shares)
            for run in slices(part.line_count, _BLOCK):
                lines = Lines(side.lines.tokens, side.lines.starts[run.start :]).for_kernels()
                sum_lines(inputs.additions(), model.copies, inputs, lines, documents[run] - centre, True)
        documents = documents[part.line_count :]


def language(
    job: Job, weights: np.ndarray, corpus: Corpus, lang: str, vocabulary: Vocabulary, start: Space | None
) -> Language:
    settings, rows = job.settings, job.languages[lang]
    inputs, output, nodes = (Storage(weights[run, : settings.dim]) for run in (rows.inputs, rows.outputs, rows.nodes))
    learned = WordWeights(inputs, output if settings.negative else None, nodes if settings.hs else None, rows.tree)
    statistics = TextStatistics.fit(vocabulary, inputs, corpus.texts(lang))
    if old := start and start.languages.get(lang):
        size = corpus.size_in(lang)
        if settings.freeze or not size:
            statistics = old.statistics.frozen(statistics)
        else:
            statistics = old.statistics.continued(statistics, size / (size + old.vocabulary.frequencies.sum()))
    word_ngrams = old.word_ngrams if old and settings.freeze else None
    if rows.word_ngrams:
        members, counts = rows.word_ngrams
        word_ngrams = WordNgrams(members, counts[:, 0].copy(), Storage(weights[rows.ngram_outputs, : settings.dim]))
    return Language(vocabulary, learned, statistics, word_ngrams, old.subwords if old and settings.subwords else None)


def subwords(job: Job, weights: np.ndarray) -> Subwords | None:
    return Subwords(job.ngrams.index, Storage(weights[job.ngrams.rows, : job.settings.dim])) if job.ngrams else None


def documents(
    job: Job, weights: np.ndarray, corpus: Corpus, languages: dict[str, Language], start: Space | None
) -> Documents | None:
    if start and start.documents:
        if job.settings.freeze and not job.settings.documents:
            counts = {lang: language.vocabulary.frequencies for lang, language in start.languages.items()}
            origin = EarlierRun(start.settings, counts) if start.settings else None
            return replace(start.documents, origin=start.documents.origin or origin)
        warn("the paragraph vectors of init are not kept; freeze keeps them, unless it is given new documents")
    if not job.settings.documents:
        return None
    vectors = weights[job.documents, : job.settings.dim]
    if job.settings.one_step:  # a pair gets the mean of its sides
        steppers = {lang: OneStep(language, job.settings) for lang, language in languages.items()}
        for rows, sides in _blocks(corpus):
            vectors[rows] = np.mean([steppers[lang].vectors(lines) for lang, lines in sides], axis=0)
    empty = sum(np.count_nonzero(sum(side.lines.lengths for side in part.sides) == 0) for part in corpus.parts)
    if unknown := np.count_nonzero(~vectors.any(axis=1)) - empty:
        warn(f"{unknown:,} lines have no word of the vocabulary, so their vectors are zeros; lower min_count")
    names = (name for part in corpus.parts for name in part.ids or [""] * part.line_count)
    ids = list(names) if any(part.ids for part in corpus.parts) else None
    sums = (np.sum([_mean(lines, languages[lang]) for lang, lines in sides], axis=0) for _, sides in _blocks(corpus))
    return Documents(Storage(vectors), ids, means=Storage.joined([Storage(block).quantised() for block in sums]))


def _blocks(corpus: Corpus) -> Iterator[tuple[slice, list[tuple[str, Lines]]]]:
    """Some documents at a time: their rows, and each side's language and lines."""
    first = 0
    for part in corpus.parts:
        for run in runs(part.sides[0].lines.lengths + 1, _BLOCK_TOKENS):
            sides = [(side.lang, side.lines.take(np.arange(run.start, run.stop))) for side in part.sides]
            yield slice(first + run.start, first + run.stop), sides
        first += part.line_count


def _mean(lines: Lines, language: Language) -> np.ndarray:
    rows, lines = lines.below(len(language.vocabulary)).compacted()
    statistics = language.statistics
    return unit(pool(language.vectors[rows], statistics.weights(rows, statistics.methods[0]), lines))
