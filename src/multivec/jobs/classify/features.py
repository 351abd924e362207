"""Finds a text's features: its words, its word pairs and triples, and the character n-grams of its words.

A feature is known only by its key, which holds its kind and a hash of its letters. `FeatureIndex` maps the keys to
consecutive ids. Stored classifiers hold keys, so nothing that goes into a key may ever change.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from multivec.base.text.interning import Words
from multivec.base.text.lines import Lines
from multivec.data.vectors.subwords import hash_ngrams
from multivec.jobs.classify import kernels
from multivec.jobs.classify.constants import MIN_KNOWN_NGRAM_SHARE

# The most features that an index can hold.
MAX_FEATURES = 1 << 23
# The shortest and the longest character n-grams.
_MIN_NGRAM = 2
_MAX_NGRAM = 5
# The low bits of a key, which hold the hash. The two bits above them hold the kind. The key and the feature's id
# together fill a 64-bit slot of the hash table.
_HASH_BITS = 64 - 2 - kernels.ID_BITS
# An odd number that spreads a hash's bits over the high ones.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# The hash that stands for the start of a line in its first pair and triples.
_LINE_START = 1


class FeatureKind(IntEnum):
    """The kinds of features. A key holds one of these numbers."""

    WORDS = 0
    PAIRS = 1
    TRIPLES = 2
    CHARACTERS = 3


def kinds_of(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(_HASH_BITS)).astype(np.int8)


def _keys(kind: FeatureKind, hashes: np.ndarray) -> np.ndarray:
    high_bits = (hashes * _MULTIPLIER) >> np.uint64(64 - _HASH_BITS)
    return high_bits | np.uint64(kind << _HASH_BITS)


class FeatureIndex:
    """A hash table that gives features ids from 0, in the order in which it meets them.

    It takes in new features until it reaches its capacity. After that it never changes, so threads may share it.
    """

    def __init__(self, capacity: int, kinds: Sequence[FeatureKind] = tuple(FeatureKind)) -> None:
        self.size = 0
        self._capacity = capacity
        self._kinds = kinds
        self._slots = np.zeros(1 << (2 * capacity - 1).bit_length(), np.uint64)  # a power of two, at most half full

    @classmethod
    def of(cls, keys: np.ndarray) -> "FeatureIndex":
        """Make a full index in which each key's id is its position in `keys`."""
        kinds = np.flatnonzero(np.bincount(kinds_of(keys))).tolist()
        index = cls(len(keys), [FeatureKind(kind) for kind in kinds])
        index._ids(keys)
        return index

    def keys(self) -> np.ndarray:
        """Give the key of each feature, in the order of their ids."""
        slots = self._slots[self._slots != 0]
        ids = slots % (1 << kernels.ID_BITS) - 1
        keys = np.empty(self.size, np.uint64)
        keys[ids] = slots >> np.uint64(kernels.ID_BITS)
        return keys

    def text_features(self, words: Sequence[str], lines: Lines) -> tuple[Lines, np.ndarray]:
        """Give the ids of each line's distinct features, and mark the words that are known."""
        word_features, is_known = self._word_features(words)
        sequence_features = self._sequence_features(words, lines)
        with_repeats = int(word_features.lengths[lines.tokens].sum()) + sequence_features.size
        # The kernel may write one entry past the last feature.
        features = np.empty(min(with_repeats, lines.line_count * self.size) + 1, np.int32)
        starts = np.zeros(len(lines.starts), np.int64)
        last_line_seen = np.full(self.size, -1, np.int32)
        kernels.gather_features(
            lines.for_kernels(), word_features.for_kernels(), sequence_features, last_line_seen, features, starts
        )
        return Lines(features[: starts[-1]], starts), is_known

    def _ids(self, keys: np.ndarray) -> np.ndarray:
        """Give each key's id, or -1 if it is new and the index is full."""
        ids = np.empty(len(keys), np.int32)
        keys = np.require(keys, requirements="W")  # a read-only array would compile the kernel a second time
        self.size = kernels.assign_ids(keys, self._slots, self.size, self._capacity, ids)
        return ids

    def _word_features(self, words: Sequence[str]) -> tuple[Lines, np.ndarray]:
        """List each word's features, which are itself and its n-grams, and mark the words that are known.

        A word is known if the index has the word itself, or enough of its n-grams.
        """
        spelt_words = words if FeatureKind.CHARACTERS in self._kinds else []
        word_of_ngram, ngram_hashes = hash_ngrams(spelt_words, _MIN_NGRAM, _MAX_NGRAM, han=True)
        ngram_ids = self._ids(_keys(FeatureKind.CHARACTERS, ngram_hashes))
        word_ids = self._ids(_keys(FeatureKind.WORDS, Words.of(words).hashes()))
        all_features = Lines.led_by(word_ids, ngram_ids, word_of_ngram)
        known_features = all_features.where(all_features.tokens >= 0)
        has_enough_ngrams = known_features.lengths >= MIN_KNOWN_NGRAM_SHARE * all_features.lengths
        return known_features, (word_ids >= 0) | has_enough_ngrams

    def _sequence_features(self, words: Sequence[str], lines: Lines) -> np.ndarray:
        """Give the id of the word pair that ends in each token, or -1. A second row has the same for triples."""
        kinds = []
        if FeatureKind.TRIPLES in self._kinds:
            kinds = [FeatureKind.PAIRS, FeatureKind.TRIPLES]  # a triple's hash is built on a pair's
        elif FeatureKind.PAIRS in self._kinds:
            kinds = [FeatureKind.PAIRS]
        ids = np.empty((len(kinds), len(lines.tokens)), np.int32)
        token_hashes = Words.of(words).hashes()[lines.tokens]
        hashes = token_hashes
        for kind, row in zip(kinds, ids, strict=True):
            previous = np.roll(hashes, 1)  # the sequence that is one word shorter and ends in the token before
            previous[lines.starts[:-1][lines.lengths > 0]] = _LINE_START
            hashes = (previous ^ (previous >> np.uint64(29))) * _MULTIPLIER + token_hashes
            row[:] = self._ids(_keys(kind, hashes))
        return ids
