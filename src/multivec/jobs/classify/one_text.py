"""Scores one short text in one call of compiled code, as a service needs.

It runs the kernels that score a batch. For a single text, making their arrays and calling each from Python would take
many times longer than the work itself, so each thread keeps its arrays from one call to the next.
"""

import threading
from typing import Any

import numpy as np

from multivec.base.system.compiler import light_kernel
from multivec.base.text.character_table import PUNCTUATION
from multivec.base.text.short_text import MAX_BYTES, MAX_CHARACTERS, TOKENS, ShortText
from multivec.base.text.tokenizers import Rules
from multivec.jobs.classify.constants import MIN_KNOWN_NGRAM_SHARE
from multivec.jobs.classify.feature_kernels import find_word_features, gather_features
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.features import most_word_features
from multivec.jobs.classify.kernels import fill_scores


class OneTextScorer(threading.local):
    """Gives the scores of `FeatureWeights.scores`. Each thread that uses it gets work space of its own."""

    def __init__(self, weights: FeatureWeights, rules: Rules) -> None:
        index = weights.index
        self.text = text = ShortText(rules)
        self.scores = np.empty((1, len(weights.bias)), np.float32)
        self._arguments: tuple[Any, ...] = (
            text.data,
            text.ends,
            text.traits,
            np.empty(MAX_CHARACTERS, bool),
            TOKENS,
            np.empty((2, MAX_CHARACTERS + 1), np.int64),
            np.empty(MAX_CHARACTERS, np.uint64),
            np.empty((2, most_word_features(MAX_BYTES) + 2 * MAX_CHARACTERS), np.int32),
            np.zeros(index.size, bool),
            index.slots,
            index.counts,
            index.has_ngrams,
            index.longest_sequence,
            *weights.kernel_arguments,
            self.scores,
        )

    def score(self) -> bool:
        """Fill `scores` for the words that `text` holds, and tell whether one of them is known."""
        return _score_text(self.text.count, *self._arguments)


@light_kernel
def _score_text(
    word_count: int,
    data: np.ndarray,
    ends: np.ndarray,
    traits: np.ndarray,
    is_known: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    hashes: np.ndarray,
    ids: np.ndarray,
    is_seen: np.ndarray,
    slots: np.ndarray,
    counts: np.ndarray,
    has_ngrams: bool,
    longest_sequence: int,
    squared_values: np.ndarray,
    dense_rows: np.ndarray,
    labels: np.ndarray,
    label_starts: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    scores: np.ndarray,
) -> bool:
    ends, word_starts, line_starts, starts = ends[:word_count], offsets[0], offsets[1, :2], offsets[1, 2:4]
    word_features, features = ids[0], ids[1]
    line_starts[0], line_starts[1] = 0, word_count
    find_word_features(
        data, ends, slots, counts, has_ngrams, MIN_KNOWN_NGRAM_SHARE, hashes, is_known, word_features, word_starts
    )
    gather_features(
        tokens,
        line_starts,
        hashes,
        word_features,
        word_starts,
        slots,
        counts,
        longest_sequence,
        is_seen,
        features,
        starts,
    )
    fill_scores(features, starts, squared_values, dense_rows, labels, label_starts, weights, bias, scores)
    has_known_word = False
    for word in range(word_count):
        has_known_word |= is_known[word] and not traits[word] & PUNCTUATION
    return has_known_word
