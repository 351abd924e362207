"""Scores one short text in one call of compiled code, as a service needs.

It runs the kernels that score a batch. For a single text, making their arrays and calling each from Python would take
many times longer than the work itself, so each thread keeps its arrays from one call to the next.
"""

import threading
from typing import Any

import numpy as np

from multivec.base.system.compiler import light_kernel
from multivec.base.text.interning import LINE_FEED, PADDING
from multivec.base.text.lines import read_only
from multivec.base.text.tokenizers import is_punctuation
from multivec.jobs.classify.constants import MIN_KNOWN_NGRAM_SHARE
from multivec.jobs.classify.feature_kernels import find_word_features, gather_features
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.features import most_word_features
from multivec.jobs.classify.kernels import fill_scores

# The most bytes of a text that takes this path.
MAX_BYTES = 1 << 14
_END = " " * PADDING


class OneTextScorer(threading.local):
    """Gives the scores of `FeatureWeights.scores`. Each thread that uses it gets work space of its own."""

    def __init__(self, weights: FeatureWeights) -> None:
        index = weights.index
        self._data = bytearray(MAX_BYTES)
        self._is_known = bytearray(MAX_BYTES)
        self._scores = np.empty((1, len(weights.bias)), np.float32)
        self._arguments: tuple[Any, ...] = (
            np.frombuffer(self._data, np.uint8),
            np.frombuffer(self._is_known, bool),
            read_only(np.arange(MAX_BYTES), np.int32),
            np.empty((3, MAX_BYTES), np.int64),
            np.empty(MAX_BYTES, np.uint64),
            np.empty((2, most_word_features(MAX_BYTES) + 2 * MAX_BYTES), np.int32),
            np.zeros(index.size, bool),
            index.slots,
            index.counts,
            index.has_ngrams,
            index.longest_sequence,
            *weights.kernel_arguments,
            self._scores,
        )

    def scores(self, words: list[str]) -> np.ndarray | None:
        """Give a row of scores, which the next call overwrites. Give None if the text is long or has no known word."""
        packed = "\n".join([*words, _END]).encode("utf-8", "surrogatepass")
        if len(packed) > MAX_BYTES:
            return None
        self._data[: len(packed)] = packed
        _score_text(len(words), *self._arguments)
        for word, is_known in zip(words, self._is_known, strict=False):
            if is_known and not is_punctuation(word):
                return self._scores
        return None


@light_kernel
def _score_text(
    word_count: int,
    data: np.ndarray,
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
) -> None:
    """Score the packed words in `data`. `tokens` is 0, 1, 2 and so on, since each token counts as a word of its own."""
    ends, word_starts, line_starts, starts = offsets[0, :word_count], offsets[1], offsets[2, :2], offsets[2, 2:4]
    word_features, features = ids[0], ids[1]
    at = 0
    for word in range(word_count):
        while data[at] != LINE_FEED:
            at += 1
        ends[word] = at
        at += 1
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
