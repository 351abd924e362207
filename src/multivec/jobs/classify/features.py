"""Finds a text's features: its words, its word pairs and triples, and the character n-grams of its words.

A feature is known only by its key, which holds its kind and a hash of its letters. `FeatureIndex` maps the keys to
consecutive ids. Stored classifiers hold keys, so nothing that goes into a key may ever change.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from multivec.base.text.interning import Words
from multivec.base.text.lines import Lines, read_only
from multivec.jobs.classify import feature_kernels
from multivec.jobs.classify.constants import MIN_KNOWN_NGRAM_SHARE
from multivec.jobs.classify.feature_kernels import HASH_BITS, ID_BITS, MAX_NGRAM

# The most features that an index can hold.
MAX_FEATURES = 1 << 23


class FeatureKind(IntEnum):
    """The kinds of features. A key holds one of these numbers."""

    WORDS = feature_kernels.WORDS
    PAIRS = feature_kernels.PAIRS
    TRIPLES = feature_kernels.TRIPLES
    CHARACTERS = feature_kernels.CHARACTERS


def kinds_of(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(HASH_BITS)).astype(np.int8)


class FeatureIndex:
    """A hash table that gives features ids from 0, in the order in which it meets them.

    It takes in new features until it reaches its capacity. After that it never changes, so threads may share it.
    """

    def __init__(self, capacity: int, kinds: Sequence[FeatureKind] = tuple(FeatureKind)) -> None:
        self.counts = np.array([0, capacity], np.int64)  # the size and the capacity
        self.slots = np.zeros(1 << (2 * capacity - 1).bit_length(), np.uint64)  # a power of two, at most half full
        self.has_ngrams = FeatureKind.CHARACTERS in kinds
        self.longest_sequence = 3 if FeatureKind.TRIPLES in kinds else 2 if FeatureKind.PAIRS in kinds else 1

    @classmethod
    def of(cls, keys: np.ndarray) -> "FeatureIndex":
        """Make a full index in which each key's id is its position in `keys`."""
        kinds = np.flatnonzero(np.bincount(kinds_of(keys))).tolist()
        index = cls(len(keys), [FeatureKind(kind) for kind in kinds])
        feature_kernels.add_keys(read_only(keys), index.slots, index.counts)
        index.counts[1] = index.size  # It is full even if a damaged file repeats a key.
        return index

    @property
    def size(self) -> int:
        return int(self.counts[0])

    def keys(self) -> np.ndarray:
        """Give the key of each feature, in the order of their ids."""
        slots = self.slots[self.slots != 0]
        ids = slots % (1 << ID_BITS) - 1
        keys = np.empty(self.size, np.uint64)
        keys[ids] = slots >> np.uint64(ID_BITS)
        return keys

    def text_features(self, words: Sequence[str], lines: Lines) -> tuple[Lines, np.ndarray]:
        """Give the ids of each line's distinct features, and mark the words that are known."""
        data, _, ends = Words.of(words)
        hashes, is_known = np.empty(len(words), np.uint64), np.empty(len(words), bool)
        of_words = Lines(np.empty(most_word_features(len(data)), np.int32), np.empty(len(words) + 1, np.int64))
        table = self.slots, self.counts
        feature_kernels.find_word_features(
            data, ends, *table, self.has_ngrams, MIN_KNOWN_NGRAM_SHARE, hashes, is_known, *of_words
        )
        sequence_count = 2 * len(lines.tokens)
        from_words = min(int(of_words.lengths[lines.tokens].sum()), lines.line_count * self.size)
        # The kernel may write one entry past the last feature.
        features, starts = np.empty(from_words + sequence_count + 1, np.int32), np.empty(len(lines.starts), np.int64)
        is_seen = np.zeros(min(self.size + sequence_count, self.counts[1]), bool)
        feature_kernels.gather_features(
            *lines.for_kernels(), hashes, *of_words, *table, self.longest_sequence, is_seen, features, starts
        )
        return Lines(features[: starts[-1]], starts), is_known


def most_word_features(byte_count: int) -> int:
    """Bound the number of features of packed words. An n-gram starts at a character or at the opening bracket."""
    return (MAX_NGRAM + 1) * byte_count
