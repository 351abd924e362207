"""Holds the learned weights of text features. It scores texts with them, prunes them and stores them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from multivec.base.text.lines import Lines, read_only
from multivec.base.text.scan import Scanned
from multivec.data.vectors.stored import Arrays, Stored
from multivec.engines.embedding.reading import have_words
from multivec.jobs.classify import constants, kernels
from multivec.jobs.classify.features import MAX_FEATURES, FeatureIndex, FeatureKind, kinds_of

# The most weights that are copied into dense rows for speed.
_MAX_DENSE_WEIGHTS = 4_000_000
# Adding this many weights of a dense row takes as long as adding one of a sparse row.
_DENSE_SPEED_UP = 6


@dataclass(frozen=True, eq=False)
class FeatureWeights:
    """A sparse features × labels matrix of weights, whose most frequent features come first.

    Over the features that a text has, its score for a label is `sum(weights) / sqrt(sum(squared_values)) + bias`.
    """

    keys: np.ndarray  # the hash key of each feature, as features.py defines it
    squared_values: np.ndarray  # the square of each feature's value
    labels: Lines  # for each feature, the labels for which it has a weight
    weights: np.ndarray  # one for each entry of `labels`, already multiplied by the feature's value
    bias: np.ndarray  # one for each label

    @classmethod
    def of(
        cls,
        keys: np.ndarray,
        document_frequencies: np.ndarray,
        squared_values: np.ndarray,
        weights: sparse.csr_array,
        bias: np.ndarray,
    ) -> "FeatureWeights":
        """Keep the features whose value is not 0, sorted by frequency and then by key.

        Training leaves equally frequent features in order of appearance. If a file kept that order, anyone could hash
        the words of a dictionary and reconstruct the training texts.
        """
        order = np.lexsort((keys, -document_frequencies))
        order = order[squared_values[order] > 0]
        weights = weights[order]
        labels = Lines(weights.indices, weights.indptr).for_kernels()
        return cls(keys[order], squared_values[order], labels, weights.data, bias)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached lookup tables out of a pickle."""
        return FeatureWeights, (self.keys, self.squared_values, Lines(*self.labels), self.weights, self.bias)

    @cached_property
    def index(self) -> FeatureIndex:
        return FeatureIndex.of(self.keys)

    @cached_property
    def kernel_arguments(self) -> Any:
        """The arrays that `fill_scores` takes after the texts."""
        arrays = (self.squared_values, self._dense_rows(), *self.labels.for_kernels(), self.weights, self.bias)
        return tuple(map(read_only, arrays))

    def _dense_rows(self) -> np.ndarray:
        """Copy the first features' weights into dense rows. They have so many that dense rows are faster to add."""
        label_count = len(self.bias)
        starts = self.labels.starts[: _MAX_DENSE_WEIGHTS // label_count + 1]
        # The first n rows take starts[n] additions if they are sparse. Choose the n that saves the most.
        dense_row_cost = label_count / _DENSE_SPEED_UP + 2  # counted in sparse additions
        savings = starts - np.arange(len(starts)) * dense_row_cost
        row_count = int(savings.argmax())
        weight_count = starts[row_count]
        entries = Lines(self.labels.tokens[:weight_count], starts[: row_count + 1])
        rows = np.zeros((row_count, label_count), np.float32)
        rows[entries.line_ids, entries.tokens] = self.weights[:weight_count]
        return rows

    def scores(self, texts: Scanned) -> tuple[np.ndarray, np.ndarray]:
        """Give a row of scores for each text, and mark the texts that have a known word or enough known n-grams."""
        features, is_known_word = self.index.text_features(*texts)
        scores = np.empty((features.line_count, len(self.bias)), np.float32)
        arguments = (*features, *self.kernel_arguments, scores)
        kernels.fill_scores(*arguments)
        return scores, have_words(texts, is_known_word)

    def pruned(self) -> "FeatureWeights":
        """Drop the weights that matter least, and the rare features that are left without any."""
        kept_count = max(len(self.weights) // constants.COMPACTING_FACTOR, constants.MIN_COMPACT_WEIGHTS)
        if len(self.weights) <= kept_count:
            return self
        # A frequent feature's weight matters more, and a feature's id is its frequency rank.
        feature_ranks = self.labels.line_ids
        importance = np.abs(self.weights) / np.sqrt(feature_ranks + constants.ALWAYS_KEPT_FEATURES)
        is_kept = importance >= np.partition(importance, -kept_count)[-kept_count]
        labels = self.labels.where(is_kept)
        is_frequent = np.arange(len(self.keys)) < constants.ALWAYS_KEPT_FEATURES
        features = np.flatnonzero((labels.lengths > 0) | is_frequent)
        return FeatureWeights(
            self.keys[features],
            self.squared_values[features],
            labels.take(features).for_kernels(),
            self.weights[is_kept],
            self.bias,
        )

    def arrays(self) -> Arrays:
        return {
            "keys": self.keys,
            "squares": self.squared_values,
            "bias": self.bias,
            "starts": self.labels.starts.astype(np.int32),
            "labels": self.labels.tokens.astype(np.min_scalar_type(len(self.bias))),
            "weights": self.weights,
        }

    @classmethod
    def restore(cls, stored: Stored, label_count: int) -> "FeatureWeights":
        keys = stored.take("keys", np.uint64, None)
        squared_values = stored.take("squares", np.float32, len(keys))
        starts = stored.take("starts", np.int32, len(keys) + 1)
        labels = stored.take("labels", np.min_scalar_type(label_count).type, int(starts[-1]))
        # The kernels check no index, so a damaged file must not reach them.
        if starts[0] or (np.diff(starts) < 0).any() or labels.max(initial=0) >= label_count:
            raise ValueError("its weights do not fit its labels")
        [highest_kind] = kinds_of(keys.max(initial=0, keepdims=True))
        if len(keys) > MAX_FEATURES or highest_kind not in range(len(FeatureKind)):
            raise ValueError("it has features of an unknown kind")
        weights = stored.take("weights", np.float32, len(labels))
        bias = stored.take("bias", np.float32, label_count)
        return cls(keys, squared_values, Lines(labels, starts).for_kernels(), weights, bias)
