"""With subwords, as in fastText (Bojanowski et al., 2017), a word's input vector is built from its character n-grams.

    input = residual + mean of the word's n-grams' vectors

The residual is a vector of the word's own.

This module chooses the n-grams, and builds the tables that divide a word's update among its rows. The residual takes
`residual_share` of it. An n-gram takes `(1 - residual_share) / sharers ** damping`, where `sharers` is the number of
distinct words with that n-gram that are expected in a span of text, and at least 1.

`kernels/inputs.py` does the work during training, and `benchmarks/defaults.py` compares the result with fastText's.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.system.threads import for_each, in_order
from multivec.base.text.lines import Lines, slices
from multivec.data.vectors.subwords import NgramIndex, mostly_codes
from multivec.engines.training.kernels.inputs import InputTables, recompose_range
from multivec.engines.training.kernels.sampling import ALWAYS
from multivec.engines.training.private_rows import PrivateRows

# The characters in the longest n-gram.
MAX_NGRAM_LENGTH = 5
# This many words of each language below min_count still train their n-grams, through the contrastive objective.
MAX_RARE_WORDS = 300_000
# The most n-grams that a run adds to a model.
_MAX_NGRAMS = 1_000_000
# A token with more characters gets no n-grams. It is not a word, and its n-grams would be most of the work.
_MAX_WORD_LENGTH = 100
# Words are split into n-grams, or recomposed, this many at a time.
_BLOCK_WORDS = 10_000
# On a small corpus `SubwordTuning.span` shrinks to a sixteenth of the tokens, but not below this many.
_MIN_SPAN = 2**11


class SubwordTuning(NamedTuple):
    """How a word shares its changes with its n-grams."""

    residual_share: float  # the share of a word's change that goes to its residual
    damping: float  # for an n-gram that many words move at once: 0 adds up their changes, and 1 takes the mean
    span: int  # words within this many tokens count as moving an n-gram at once
    recompositions: float  # an epoch rebuilds a word from its n-grams `recompositions * sqrt(uses)` times
    max_uses: int  # but on average a word is recomposed at least once in this many uses


_ONE_LANGUAGE = SubwordTuning(residual_share=0.05, damping=0.5, span=2**13, recompositions=2, max_uses=24)
# Across languages a word needs a larger residual, or it lies among its look-alikes and not among its translations.
_SEVERAL_LANGUAGES = SubwordTuning(residual_share=0.3, damping=0.7, span=2**17, recompositions=0.7, max_uses=128)


@dataclass(frozen=True)
class SubwordRows:
    """The character n-grams, which all languages share, and their rows of the weight matrix."""

    index: NgramIndex
    rows: slice


class SubwordLanguage(NamedTuple):
    """What `add_subwords` needs to know of one language."""

    tables: InputTables  # still without n-grams
    words: list[str]  # the model's words, and then the rare ones
    counts: np.ndarray  # the count of each of those
    uses: np.ndarray  # for each of the model's words, how often an epoch uses it
    inherited: int  # the number of words from a continued model; they get no n-grams, so no other word moves them


def choose_ngrams(word_lists: list[list[str]], shortest: int, old: NgramIndex | None, threads: int) -> NgramIndex:
    """Choose the n-grams that the most words share, and add those of a continued model's index `old`.

    `word_lists` has a list for each language. An n-gram of a single word is left out, since it could teach no other.
    """
    if old and old.hashes is None:  # fastText's index has buckets, which already cover every n-gram.
        return old
    # Codes such as SKU-3 usually get no n-grams. But across languages only its spelling matches a code with itself,
    # and a corpus that is mostly codes has subwords only if the user asked for them.
    split_codes = len(word_lists) > 1 or all(map(mostly_codes, word_lists))
    index = old or NgramIndex(0, shortest, MAX_NGRAM_LENGTH, han=True, codes=split_codes)
    hashed_blocks = in_order(index.hashed, _word_blocks(chain(*word_lists)), threads)
    hashes, word_counts = np.unique(np.concatenate([block for _, block in hashed_blocks]), return_counts=True)
    commonest = np.argsort(-word_counts, kind="stable")[:_MAX_NGRAMS]
    hashes = np.sort(hashes[commonest[word_counts[commonest] > 1]])
    if old and old.hashes is not None:
        hashes = np.union1d(hashes, old.hashes)
    return replace(index, size=len(hashes), hashes=hashes)


def add_subwords(
    subwords: SubwordRows, languages: dict[str, SubwordLanguage], threads: int, tuning: SubwordTuning | None = None
) -> dict[str, InputTables]:
    """Return each language's input tables, with its words' n-grams, shares and probabilities of recomposing."""
    tuning = tuning or (_ONE_LANGUAGE if len(languages) == 1 else _SEVERAL_LANGUAGES)
    tokens = sum(int(language.counts.sum()) for language in languages.values())
    span = max(min(tuning.span, tokens // 16), _MIN_SPAN)

    ngrams, sharers = {}, np.zeros(subwords.index.size)
    for lang, language in languages.items():
        words = [""] * language.inherited + language.words[language.inherited :]
        ngrams[lang] = Lines.joined(in_order(subwords.index.rows, _word_blocks(words), threads))
        p_in_span = -np.expm1(-language.counts * (span / tokens))  # the Poisson probability of at least one use
        sharers += np.bincount(ngrams[lang].tokens, np.repeat(p_in_span, ngrams[lang].lengths), subwords.index.size)
    shares = np.full(subwords.rows.stop, tuning.residual_share, np.float32)
    shares[subwords.rows] = (1 - tuning.residual_share) / np.maximum(sharers, 1) ** tuning.damping

    tables = {}
    for lang, language in languages.items():
        p_recompose = (tuning.recompositions / np.sqrt(np.maximum(language.uses, 1))).clip(1 / tuning.max_uses, 1)
        p_recompose[ngrams[lang].lengths[: len(p_recompose)] == 0] = 0
        tables[lang] = language.tables._replace(
            ngrams=Lines(ngrams[lang].tokens + subwords.rows.start, ngrams[lang].starts).for_kernels(),
            shares=shares,
            recompose=(p_recompose * ALWAYS).astype(np.uint32),
        )
    return tables


def ngram_uses(tables: InputTables, word_uses: np.ndarray) -> np.ndarray:
    """Estimate each n-gram row's uses, as its share times the uses of its words. The rows before the n-grams get 0."""
    ngrams = tables.ngrams.take(np.arange(len(word_uses)))
    return np.bincount(ngrams.tokens, np.repeat(word_uses, ngrams.lengths), len(tables.shares)) * tables.shares


def recompose_languages(languages: Iterable[InputTables], weights: np.ndarray, threads: int | None = 1) -> None:
    """Recompose every word of these languages, in place.

    Use several threads only if no word has changed since it was last composed. No n-gram changes then, so the result
    does not depend on timing.
    """

    def recompose(block: tuple[InputTables, slice]) -> None:
        (tables, words), in_place, scratch = block, PrivateRows.none(weights), padded_zeros(2, weights.shape[1])
        recompose_range(tables.new_queue(), in_place.copies, tables, words.start, words.stop, scratch.ctypes.data)

    blocks = ((tables, words) for tables in languages for words in slices(len(tables.recompose), _BLOCK_WORDS))
    for_each(recompose, blocks, threads)


def _word_blocks(words: Iterable[str]) -> list[list[str]]:
    """Cut the words into blocks for threads to take. An overlong word is replaced by "", which has no n-grams."""
    short_words = [word if len(word) <= _MAX_WORD_LENGTH else "" for word in words]
    return [short_words[block] for block in slices(len(short_words), _BLOCK_WORDS)]
