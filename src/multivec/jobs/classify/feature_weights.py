"""Weights for the features of texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.text.lines import Lines, read_only
from multivec.base.text.scan import Scanned
from multivec.data.vectors.stored import Arrays, Stored
from multivec.engines.embedding.reading import have_words
from multivec.jobs.classify import kernels
from multivec.jobs.classify.features import MOST_FEATURES, FeatureIndex, Kind, kinds_of

_MOST_DENSE, _SPEED_UP = 4_000_000, 6  # weights in whole rows; how many of them take the time of a scattered one
_PRUNING, _FEW_WEIGHTS, _COMMONEST = 4, 20_000, 5000


@dataclass(frozen=True, eq=False)
class Linear:
    """A text's score is the sum of its features' weights, over the root of the sum of their `squares`."""

    keys: np.ndarray
    squares: np.ndarray
    rows: Lines  # for each feature, the labels for which it has a weight
    weights: np.ndarray
    bias: np.ndarray

    @cached_property
    def _index(self) -> FeatureIndex:
        return FeatureIndex.of(self.keys)

    @cached_property
    def _common(self) -> np.ndarray:
        """The commonest features come first, and have weights for so many labels that whole rows add faster."""
        labels, starts = len(self.bias), self.rows.starts[: _MOST_DENSE // len(self.bias) + 1]
        count = int((starts - np.arange(len(starts)) * (labels / _SPEED_UP + 2)).argmax())
        first = Lines(self.rows.tokens[: starts[count]], starts[: count + 1])
        common = np.zeros((count, labels), np.float32)
        common[first.owners, first.tokens] = self.weights[: starts[count]]
        return common

    def scores(self, texts: Scanned) -> tuple[np.ndarray, np.ndarray]:
        """A row for each text, and whether it has a word that is known, or spelt like known ones."""
        features, familiar = self._index.of_texts(*texts)
        features, scales = features.for_kernels(), np.empty(features.line_count, np.float32)
        kernels.inverse_norms(features, read_only(self.squares), scales)
        scores = np.zeros((len(scales), len(self.bias)), np.float32)
        kernels.add_scores(features, self._common, self.rows, read_only(self.weights), scores)
        return scores * scales[:, None] + self.bias, have_words(texts, familiar)

    def pruned(self) -> "Linear":
        """Without the smallest weights, nor the rare features that are left with none. A small one stays whole."""
        count = max(len(self.weights) // _PRUNING, _FEW_WEIGHTS)
        if len(self.weights) <= count:
            return self
        effects = np.abs(self.weights) / np.sqrt(self.rows.owners + _COMMONEST)  # features go by frequency
        rows = self.rows.where(kept := effects >= np.partition(effects, -count)[-count])
        features = np.flatnonzero((rows.lengths > 0) | (np.arange(len(self.keys)) < _COMMONEST))
        return Linear(
            self.keys[features],
            self.squares[features],
            rows.take(features).for_kernels(),
            self.weights[kept],
            self.bias,
        )

    def arrays(self) -> Arrays:
        labels = self.rows.tokens.astype(np.min_scalar_type(len(self.bias)))
        sparse = {"starts": self.rows.starts.astype(np.int32), "labels": labels, "weights": self.weights}
        return {"keys": self.keys, "squares": self.squares, "bias": self.bias, **sparse}

    @classmethod
    def restore(cls, stored: Stored, count: int) -> "Linear":
        keys = stored.take("keys", np.uint64, None)
        squares, starts = stored.take("squares", np.float32, len(keys)), stored.take("starts", np.int32, len(keys) + 1)
        labels = stored.take("labels", np.min_scalar_type(count).type, int(starts[-1]))
        if starts[0] or (np.diff(starts) < 0).any() or labels.max(initial=0) >= count:
            raise ValueError("its weights do not fit its labels")
        if len(keys) > MOST_FEATURES or kinds_of(keys.max(initial=0, keepdims=True))[0] not in range(len(Kind)):
            raise ValueError("it has features of an unknown kind")
        weights, bias = stored.take("weights", np.float32, len(labels)), stored.take("bias", np.float32, count)
        return cls(keys, squares, Lines(labels, starts).for_kernels(), weights, bias)
