"""Subwords: a word's input vector is its own row plus the mean of its character n-grams' rows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from multivec.text.lines import Lines, slices
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.kernels.bags import Bags, add_bags, locate_items
from multivec.training.kernels.copies import Copies
from multivec.training.private import PrivateRows
from multivec.vectors.subwords import NgramIndex, mostly_codes

LONGEST = 5
MOST_NGRAMS = 1_000_000
LONGEST_WORD = 100  # characters; anything longer is not a word, and its n-grams would be most of the work
_BLOCK, _ROWS = 50_000, 8192


class Sharing(NamedTuple):
    own: float  # of a word's change goes to its own row, and the rest to its n-grams
    damping: float  # of an n-gram that many words move at once: 0 adds their changes up, 1 takes the mean
    piece: int  # words between two hand-downs


def sharing_for(languages: int) -> Sharing:
    """Across languages a word needs more of its own, or it lies with its look-alikes and not with its translations."""
    return Sharing(0.05, 0.5, 2**13) if languages == 1 else Sharing(0.3, 0.7, 2**17)


@dataclass(frozen=True)
class Ngrams:
    """The words of all languages, rare ones included, are numbered in one run."""

    index: NgramIndex
    first_row: int
    first_word: dict[str, int]
    own: Bags  # for each word: its own row, if it has one
    parts: Bags  # for each word: its n-grams
    own_shares: np.ndarray  # float32 for each row: how much of its word's change it takes
    shares: np.ndarray  # the same for each n-gram

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + self.index.size)

    def uses(self, lang: str, word_uses: np.ndarray) -> np.ndarray:
        """How much each n-gram is moved, if a language's first words are used so often."""
        ngrams = self.parts.lines.take(self.first_word[lang] + np.arange(len(word_uses)))
        amounts = np.repeat(word_uses, ngrams.lengths) * self.shares[ngrams.tokens]
        return np.bincount(ngrams.tokens, amounts, self.index.size)

    def means(self, copies: Copies, words: np.ndarray, out: np.ndarray) -> None:
        starts = self.parts.lines.starts
        out[:] = 0
        add_bags(copies, self.parts, words, out, False)
        out /= np.maximum(starts[words + 1] - starts[words], 1).astype(np.float32)[:, None]

    def add_to_words(self, weights: np.ndarray) -> None:
        """Turn the words' own rows into their whole vectors."""
        model, own_rows = PrivateRows.none(weights), self.own.lines.tokens
        words = np.flatnonzero(own_rows >= 0).astype(np.int32)
        for block in (words[run] for run in slices(len(words), _ROWS)):
            means = np.empty((len(block), weights.shape[1]), np.float32)
            self.means(model.copies, block, means)
            weights[own_rows[block]] += means


def _blocks(spellings: dict[str, list[str]]) -> list[list[str]]:
    words = [word if len(word) <= LONGEST_WORD else "" for language in spellings.values() for word in language]
    return [words[run] for run in slices(len(words), _BLOCK)]


def choose_ngrams(spellings: dict[str, list[str]], shortest: int, old: NgramIndex | None) -> NgramIndex:
    """The n-grams that most words share. One that only a single word has could teach nothing to another."""
    if old and old.hashes is None:
        return old
    # Only its spelling matches a code with itself in another language. On a corpus of codes, subwords were asked for.
    codes = len(spellings) > 1 or all(map(mostly_codes, spellings.values()))
    kind = old or NgramIndex(0, shortest, LONGEST, han=True, codes=codes)
    every = np.concatenate([kind.hashed(block)[1] for block in _blocks(spellings)])
    hashes, words = np.unique(every, return_counts=True)
    commonest = np.argsort(-words, kind="stable")[:MOST_NGRAMS]
    hashes = np.sort(hashes[commonest[words[commonest] > 1]])
    if old and old.hashes is not None:
        hashes = np.union1d(hashes, old.hashes)
    return replace(kind, size=len(hashes), hashes=hashes)


def plan_ngrams(
    index: NgramIndex,
    spellings: dict[str, list[str]],
    uses: np.ndarray,
    inputs: dict[str, slice],
    whole: dict[str, int],
    first_row: int,
) -> Ngrams:
    """`uses` says how often each word is expected in one piece, and `inputs` where each language's own rows are.

    The first `whole` words of a language are an earlier model's. They are not composed, so no other word moves them.
    """
    first_word = dict(zip(spellings, np.cumsum([0, *map(len, spellings.values())]).tolist(), strict=False))
    sharing = sharing_for(len(spellings))
    own, composed = np.full(len(uses), -1, np.int32), np.ones(len(uses), bool)
    own_shares = np.full(first_row, sharing.own, np.float32)
    for lang, rows in inputs.items():
        own[first_word[lang] :][: rows.stop - rows.start] = np.arange(rows.start, rows.stop)
        composed[first_word[lang] :][: whole.get(lang, 0)] = False
    parts = Lines.joined(map(index.rows, _blocks(spellings)))
    parts = parts.where(np.repeat(composed, parts.lengths)) if whole else parts
    own_shares[own[(parts.lengths == 0) & (own >= 0)]] = 1  # such a word has only its own row to learn in
    # The words of a piece do not see each other's changes, so their sum would throw a common n-gram too far.
    sharers = np.bincount(parts.tokens, np.repeat(-np.expm1(-uses), parts.lengths), index.size)
    return Ngrams(
        index,
        first_row,
        first_word,
        own=Bags(Lines(own, np.arange(len(own) + 1)).for_kernels(), np.ones(first_row, np.float32), 0),
        parts=Bags(parts.for_kernels(), np.ones(index.size, np.float32), first_row),
        own_shares=own_shares,
        shares=((1 - sharing.own) / np.maximum(sharers, 1) ** sharing.damping).astype(np.float32),
    )


class ComposedWords:
    """A worker's input vectors for the words of one piece: composed once, trained, and their changes handed down."""

    def __init__(self, ngrams: Ngrams, model: Copies, dim: int) -> None:
        self._ngrams, self._model = ngrams, model
        self._own_shares = ngrams.own._replace(weights=ngrams.own_shares)
        self._part_shares = ngrams.parts._replace(weights=ngrams.shares)
        self._rows = PrivateRows(padded_zeros(0, dim), np.ones(ngrams.own.lines.line_count, bool))
        self.copies = self._rows.copies

    def compose(self, sides: list[Bags]) -> None:
        for side in sides:
            locate_items(self.copies, side)
        words, vectors = self._rows.held()
        self._ngrams.means(self._model, words, vectors)
        add_bags(self._model, self._ngrams.own, words, vectors, False)
        self._rows.mark_filled()
        self._before = vectors.copy()

    def hand_down(self) -> None:
        words, changes = self._rows.held()
        changes -= self._before
        for shares in (self._own_shares, self._part_shares):
            add_bags(self._model, shares, words, changes, True)
        self._rows.release()
