"""The one matrix that is trained: its first values, and the model that it becomes."""

import dataclasses

import numpy as np

from multivec.corpus.encoded import Corpus
from multivec.errors import InputError, warn
from multivec.space import Language, Space
from multivec.system import machine
from multivec.training.job import Job
from multivec.training.kernels.arithmetic import padded_zeros, stride_of
from multivec.training.kernels.bags import add_bags
from multivec.training.linked import draw_linked_words_together
from multivec.training.ngrams import bags, mean_ngrams
from multivec.training.private import PrivateRows

_BLOCK = 8192  # rows


def check_memory(job: Job, workers: int) -> None:
    needed, usable = job.rows * (4 * stride_of(job.settings.dim) + 4 * workers), machine.usable_memory()
    if needed > 0.9 * usable or job.rows >= 2**31:
        raise InputError(
            f"the model needs {needed / 2**30:.1f} GiB of memory ({job.rows:,} rows of dim {job.settings.dim}), "
            f"and this process may use {usable / 2**30:.1f} GiB; lower dim or max_words, or raise min_count"
        )


def first_weights(job: Job, seed: int) -> np.ndarray:
    """Small random inputs and zero outputs. Documents start at zero, so that an empty one stays there."""
    dim, random = job.settings.dim, np.random.default_rng(seed)
    weights = padded_zeros(job.rows, dim)
    for words in job.languages.values():
        # Documents that train alone need outputs that are not zero to get going.
        for rows in [words.inputs] if job.objectives.windows else [words.outputs, words.nodes]:
            for first in range(rows.start, rows.stop, _BLOCK):
                block = weights[first : min(first + _BLOCK, rows.stop), :dim]
                block[:] = (random.random(block.shape, np.float32) - 0.5) * (2 / dim)
    return weights


def add_ngrams(job: Job, weights: np.ndarray, lang: str, size: int, sign: int) -> None:
    """Turn the own rows of a language's first `size` words into whole vectors, or back with a sign of -1."""
    assert job.ngrams
    model, inputs = PrivateRows.none(weights), weights[job.languages[lang].inputs][:size]
    for first in range(0, size, _BLOCK):
        block = inputs[first : first + _BLOCK]
        means = np.empty_like(block)
        mean_ngrams(job.ngrams, model.copies, job.ngrams.first_word[lang] + first + _numbers(len(block)), means)
        block += sign * means


def _numbers(size: int) -> np.ndarray:
    return np.arange(size, dtype=np.int32)


def _average_documents(job: Job, weights: np.ndarray, corpus: Corpus) -> None:
    """Where only documents were trained, a word's vector is the mean of those that it occurs in, centred."""
    model, documents = PrivateRows.none(weights), weights[job.documents]
    centre = documents.mean(axis=0)
    for part in corpus.parts:
        lines = part.sides[0].lines
        for side in part.sides:
            words, tokens = job.languages[side.lang], np.asarray(side.tokens)
            shares = (1 / np.maximum(words.counts[: words.size], 1)).astype(np.float32)
            for first in range(0, lines, _BLOCK):
                last = min(first + _BLOCK, lines)
                texts = bags(tokens, np.array(side.starts[first : last + 1]), shares, words.inputs.start)
                add_bags(model.copies, texts, _numbers(last - first), documents[first:last] - centre, True)
        documents = documents[lines:]


def _documents(job: Job, weights: np.ndarray, corpus: Corpus) -> tuple[np.ndarray | None, list[str] | None]:
    if not job.settings.documents:
        return None, None
    documents = weights[job.documents, : job.settings.dim]
    empty = sum(np.count_nonzero(sum(np.diff(side.starts) for side in part.sides) == 0) for part in corpus.parts)
    if unknown := np.count_nonzero(~documents.any(axis=1)) - empty:
        warn(f"{unknown:,} lines have no word of the vocabulary, so their vectors are zeros; lower min_count")
    if not any(part.ids for part in corpus.parts):
        return documents, None
    return documents, [name for part in corpus.parts for name in part.ids or [""] * part.sides[0].lines]


def finished_space(job: Job, weights: np.ndarray, corpus: Corpus, losses: list[float]) -> Space:
    """The model's matrices are views of `weights`, which is spent."""
    settings, dim = job.settings, job.settings.dim
    if not job.objectives.windows:
        _average_documents(job, weights, corpus)
    for lang, words in job.languages.items() if job.ngrams else ():
        add_ngrams(job, weights, lang, words.size, 1)
    if settings.preset != "paper" and settings.beta:
        draw_linked_words_together(job, weights, corpus)
    languages = {}
    for lang, words in job.languages.items():
        languages[lang] = Language(
            corpus.vocabularies[lang].head(words.size),
            input=weights[words.inputs, :dim],
            output=weights[words.outputs, :dim] if settings.negative else None,
            nodes=weights[words.nodes, :dim] if settings.hs else None,
            tree=words.tree,
        )
    subwords = dataclasses.replace(job.ngrams.table, vectors=weights[job.ngrams.rows, :dim]) if job.ngrams else None
    return Space(languages, corpus.tokenizer, settings, subwords, *_documents(job, weights, corpus), tuple(losses))
