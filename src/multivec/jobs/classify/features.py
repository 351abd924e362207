"""A text's features: its words, their pairs and triples, and their character n-grams. Each goes by a hash, its key."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from multivec.base.text.interning import Words
from multivec.base.text.lines import Lines
from multivec.data.vectors.subwords import hash_ngrams
from multivec.jobs.classify import kernels

MOST_FEATURES = 1 << 23
_SHORTEST, _LONGEST = 2, 5  # characters
_FAMILIAR = 1 / 3  # of its n-grams; any string of letters has a few known ones
_HASH_BITS = 62 - kernels.NUMBER_BITS  # of a key; its kind stands above them
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Kind(IntEnum):
    WORDS = 0
    PAIRS = 1
    TRIPLES = 2
    CHARACTERS = 3


def kinds_of(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(_HASH_BITS)).astype(np.int8)


def word_keys(words: Sequence[str]) -> np.ndarray:
    return _keys(Kind.WORDS, Words.of(words).hashes())


def _keys(kind: Kind, hashes: np.ndarray) -> np.ndarray:
    """Stored classifiers depend on these."""
    return hashes * _ODD >> np.uint64(64 - _HASH_BITS) | np.uint64(kind << _HASH_BITS)


class FeatureIndex:
    """Numbers the features from 0. While it has room it takes in new ones; after that, threads may share it."""

    def __init__(self, room: int, kinds: Sequence[Kind] = tuple(Kind)) -> None:
        self.size, self._room, self._kinds = 0, room, kinds
        self._slots = np.zeros(1 << (2 * room - 1).bit_length(), np.uint64)

    @classmethod
    def of(cls, keys: np.ndarray) -> "FeatureIndex":
        index = cls(len(keys), [Kind(kind) for kind in np.flatnonzero(np.bincount(kinds_of(keys))).tolist()])
        index.numbers(keys)
        return index

    def keys(self) -> np.ndarray:
        keys, slots = np.empty(self.size, np.uint64), self._slots[self._slots != 0]
        keys[slots % (1 << kernels.NUMBER_BITS) - 1] = slots >> np.uint64(kernels.NUMBER_BITS)
        return keys

    def numbers(self, keys: np.ndarray) -> np.ndarray:
        numbers = np.empty(len(keys), np.int32)
        self.size = kernels.number_keys(np.require(keys, requirements="W"), self._slots, self.size, self._room, numbers)
        return numbers

    def of_words(self, words: Sequence[str]) -> tuple[Lines, np.ndarray]:
        """For each word, its own feature and those of its n-grams; and whether it has that, or many of these."""
        owners, hashes = hash_ngrams(words if Kind.CHARACTERS in self._kinds else [], _SHORTEST, _LONGEST, han=True)
        ngrams, own = self.numbers(_keys(Kind.CHARACTERS, hashes)), self.numbers(word_keys(words))
        every = Lines.led_by(own, ngrams, owners)
        known = every.where(every.tokens >= 0)
        return known, (own >= 0) | (known.lengths >= _FAMILIAR * every.lengths)

    def of_places(self, words: Sequence[str], lines: Lines) -> np.ndarray:
        """For each token, the pair and the triple that end in it, or -1. A line's start counts as a word."""
        kinds = [
            kind for kind in (Kind.PAIRS, Kind.TRIPLES) if kind <= max({*self._kinds} - {Kind.CHARACTERS}, default=0)
        ]
        numbers = np.empty((len(kinds), len(lines.tokens)), np.int32)
        hashes = own = Words.of(words).hashes()[lines.tokens]
        for kind, row in zip(kinds, numbers, strict=True):
            hashes = np.roll(hashes, 1)
            hashes[lines.starts[:-1][lines.lengths > 0]] = 1
            hashes = (hashes ^ hashes >> np.uint64(29)) * _ODD + own
            row[:] = self.numbers(_keys(kind, hashes))
        return numbers

    def of_texts(self, words: Sequence[str], lines: Lines) -> tuple[Lines, np.ndarray]:
        """Each line's distinct features, and which words are familiar."""
        (of_words, familiar), of_places = self.of_words(words), self.of_places(words, lines)
        most = min(int(of_words.lengths[lines.tokens].sum()) + of_places.size, lines.line_count * self.size) + 1
        found, starts = np.empty(most, np.int32), np.zeros(len(lines.starts), np.int64)
        seen = np.full(self.size, -1, np.int32)
        kernels.gather(lines.for_kernels(), of_words.for_kernels(), of_places, seen, found, starts)
        return Lines(found[: starts[-1]], starts), familiar
