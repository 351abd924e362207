"""Subwords: a word's input vector is its own row plus the mean of its character n-grams' rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines, slices
from multivec.data.vectors.subwords import NgramIndex, mostly_codes
from multivec.engines.training.kernels.inputs import Inputs, renew_all
from multivec.engines.training.kernels.sampling import ALWAYS
from multivec.engines.training.private_rows import PrivateRows

LONGEST = 5
MOST_NGRAMS = 1_000_000
LONGEST_WORD = 100  # characters; anything longer is not a word, and its n-grams would be most of the work
RARE_WORDS = 300_000  # of each language: below min_count, they still train their n-grams
_BLOCK = 20_000


class Sharing(NamedTuple):
    own: float  # of a word's change goes to its own row, and the rest to its n-grams
    damping: float  # of an n-gram that many words move: 0 adds their changes up, 1 takes the mean
    span: int  # tokens, within which words count as moving it together
    renewals: float  # of a word in an epoch, for each root of its uses
    most_uses: int  # between two renewals, on average


def sharing_for(languages: int) -> Sharing:
    """Across languages a word needs more of its own, or it lies with its look-alikes and not with its translations."""
    return Sharing(0.05, 0.5, 2**13, 2, 24) if languages == 1 else Sharing(0.3, 0.7, 2**17, 0.7, 128)


@dataclass(frozen=True)
class Ngrams:
    index: NgramIndex
    rows: slice


def _blocks(spellings: Iterable[str]) -> list[list[str]]:
    words = [word if len(word) <= LONGEST_WORD else "" for word in spellings]
    return [words[run] for run in slices(len(words), _BLOCK)]


def choose_ngrams(spellings: dict[str, list[str]], shortest: int, old: NgramIndex | None, threads: int) -> NgramIndex:
    """The n-grams that most words share. One that only a single word has could teach nothing to another."""
    if old and old.hashes is None:
        return old
    # Only its spelling matches a code with itself in another language. On a corpus of codes, subwords were asked for.
    codes = len(spellings) > 1 or all(map(mostly_codes, spellings.values()))
    kind = old or NgramIndex(0, shortest, LONGEST, han=True, codes=codes)
    every = np.concatenate([found for _, found in in_order(kind.hashed, _blocks(chain(*spellings.values())), threads)])
    hashes, words = np.unique(every, return_counts=True)
    commonest = np.argsort(-words, kind="stable")[:MOST_NGRAMS]
    hashes = np.sort(hashes[commonest[words[commonest] > 1]])
    if old and old.hashes is not None:
        hashes = np.union1d(hashes, old.hashes)
    return replace(kind, size=len(hashes), hashes=hashes)


def spelt_inputs(
    ngrams: Ngrams,
    inputs: dict[str, Inputs],
    spellings: dict[str, list[str]],
    counts: dict[str, np.ndarray],
    uses: dict[str, np.ndarray],
    whole: dict[str, int],
    threads: int,
) -> dict[str, Inputs]:
    """The inputs with their n-grams. `counts` are those of the spellings, and `uses` of the words that have rows.

    The first `whole` words of a language are an earlier model's. They are not composed, so no other word moves them.
    """
    sharing, tokens = sharing_for(len(inputs)), sum(int(language.sum()) for language in counts.values())
    span = max(min(sharing.span, tokens // 16), 2**11)
    shares, sharers, spelt = np.full(ngrams.rows.stop, sharing.own, np.float32), np.zeros(ngrams.index.size), {}
    for lang, words in spellings.items():
        composed = [""] * whole.get(lang, 0) + words[whole.get(lang, 0) :]
        parts = Lines.joined(in_order(ngrams.index.rows, _blocks(composed), threads))
        in_span = -np.expm1(-counts[lang] * (span / tokens))
        sharers += np.bincount(parts.tokens, np.repeat(in_span, parts.lengths), ngrams.index.size)
        chances = (sharing.renewals / np.sqrt(np.maximum(uses[lang], 1))).clip(1 / sharing.most_uses, 1)
        renewals = (chances * (parts.lengths[: len(chances)] > 0) * ALWAYS).astype(np.uint32)
        rows = Lines(parts.tokens + ngrams.rows.start, parts.starts).for_kernels()
        spelt[lang] = inputs[lang]._replace(ngrams=rows, shares=shares, renewals=renewals)
    shares[ngrams.rows] = (1 - sharing.own) / np.maximum(sharers, 1) ** sharing.damping
    return spelt


def ngram_uses(inputs: Inputs, uses: np.ndarray) -> np.ndarray:
    """How much each row, up to the last n-gram's, is moved as an n-gram if the first words are used so often."""
    ngrams = inputs.ngrams.take(np.arange(len(uses)))
    return np.bincount(ngrams.tokens, np.repeat(uses, ngrams.lengths), len(inputs.shares)) * inputs.shares


def compose(languages: Iterable[Inputs], weights: np.ndarray) -> None:
    """Renew every word."""
    model, scratch = PrivateRows.none(weights), padded_zeros(2, weights.shape[1])
    for inputs in languages:
        renew_all(inputs.additions(), model.copies, inputs, scratch.ctypes.data)
