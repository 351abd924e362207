"""Subwords: a word's input vector is its own row plus the mean of its character n-grams' rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multivec.space import Space
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.kernels.bags import Bags, add_bags, locate_items
from multivec.training.kernels.copies import Copies
from multivec.training.private import PrivateRows
from multivec.vectors.subwords import Subwords, hash_ngrams

SHORTEST, LONGEST = 4, 5
MOST_NGRAMS = 1_000_000
LONGEST_WORD = 100  # characters; anything longer is not a word, and its n-grams would be most of the work
_BLOCK = 50_000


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

    table: Subwords  # which n-grams there are; its vectors are empty
    first_row: int
    first_word: dict[str, int]
    own: Bags  # for each word: its own row, if it has one
    parts: Bags  # for each word: its n-grams
    shares: np.ndarray  # float32 for each n-gram: how much of a word's change it takes

    @property
    def size(self) -> int:
        return len(self.table.vectors)

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + self.size)


def _choose(blocks: list[list[str]], old: Subwords | None) -> Subwords:
    """The n-grams that most words share. One that only a single word has could teach nothing to another."""
    if old and old.hashes is None:
        return Subwords(np.empty((len(old.vectors), 0), np.float32), old.shortest, old.longest)
    lengths = (old.shortest, old.longest) if old else (SHORTEST, LONGEST)
    hashes, words = np.unique(np.concatenate([hash_ngrams(block, *lengths)[1] for block in blocks]), return_counts=True)
    commonest = np.argsort(-words, kind="stable")[:MOST_NGRAMS]
    hashes = np.sort(hashes[commonest[words[commonest] > 1]])
    if old and old.hashes is not None:
        hashes = np.union1d(hashes, old.hashes)
    return Subwords(np.empty((len(hashes), 0), np.float32), *lengths, hashes)


def plan_ngrams(
    spellings: dict[str, list[str]],
    uses: np.ndarray,
    inputs: dict[str, slice],
    first_row: int,
    start: Space | None,
    freeze: bool,
) -> Ngrams:
    """`uses` says how often each word is expected in one piece, and `inputs` where each language's own rows are."""
    words = [word if len(word) <= LONGEST_WORD else "" for language in spellings.values() for word in language]
    blocks = [words[first : first + _BLOCK] for first in range(0, len(words), _BLOCK)]
    table = _choose(blocks, start.subwords if start else None)
    found = [table.rows(block) for block in blocks]
    items, sizes = np.concatenate([rows for rows, _ in found]), np.concatenate([np.diff(at) for _, at in found])
    first_word = dict(zip(spellings, np.cumsum([0, *map(len, spellings.values())]).tolist(), strict=False))
    own, composed = np.full(len(words), -1, np.int32), np.ones(len(words), bool)
    for lang, rows in inputs.items():
        own[first_word[lang] :][: rows.stop - rows.start] = np.arange(rows.start, rows.stop)
        if freeze and start and lang in start.languages:  # new n-grams must not move a frozen word
            composed[first_word[lang] :][: len(start.languages[lang].vocabulary)] = False
    items, sizes = items[np.repeat(composed, sizes)], sizes * composed
    # The words of a piece do not see each other's changes, so their sum would throw a common n-gram too far.
    sharers = np.bincount(items, np.repeat(-np.expm1(-uses), sizes), len(table.vectors))
    sharing = sharing_for(len(spellings))
    return Ngrams(
        table,
        first_row,
        first_word,
        own=bags(own, np.arange(len(words) + 1), np.ones(first_row, np.float32), 0),
        parts=bags(items, np.concatenate([[0], np.cumsum(sizes)]), np.ones(len(sharers), np.float32), first_row),
        shares=((1 - sharing.own) / np.maximum(sharers, 1) ** sharing.damping).astype(np.float32),
    )


def bags(items: np.ndarray, starts: np.ndarray, weights: np.ndarray, first_row: int) -> Bags:
    items.flags.writeable = False  # like the corpus's ids: a second type would be compiled a second time
    return Bags(items, starts, weights, first_row)


def mean_ngrams(ngrams: Ngrams, copies: Copies, words: np.ndarray, means: np.ndarray) -> None:
    means[:] = 0
    add_bags(copies, ngrams.parts, words, means, False)
    means /= np.maximum(ngrams.parts.starts[words + 1] - ngrams.parts.starts[words], 1).astype(np.float32)[:, None]


class ComposedWords:
    """A worker's input vectors for the words of one piece: composed once, trained, and their changes handed down."""

    def __init__(self, ngrams: Ngrams, model: Copies, dim: int) -> None:
        self._ngrams, self._model = ngrams, model
        self._own_shares = ngrams.own._replace(
            weights=ngrams.own.weights * np.float32(sharing_for(len(ngrams.first_word)).own)
        )
        self._part_shares = ngrams.parts._replace(weights=ngrams.shares)
        self._rows = PrivateRows(padded_zeros(0, dim), np.ones(len(ngrams.own.items), bool))
        self.copies = self._rows.copies

    def compose(self, sides: list[Bags]) -> None:
        for side in sides:
            locate_items(self.copies, side)
        words, vectors = self._rows.held()
        mean_ngrams(self._ngrams, self._model, words, vectors)
        add_bags(self._model, self._ngrams.own, words, vectors, False)
        self._rows.mark_filled()
        self._before = vectors.copy()

    def hand_down(self) -> None:
        words, changes = self._rows.held()
        changes -= self._before
        for shares in (self._own_shares, self._part_shares):
            add_bags(self._model, shares, words, changes, True)
        self._rows.release()
