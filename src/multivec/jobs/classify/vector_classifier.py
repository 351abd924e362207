"""Learns labels from the vectors that a model gives to texts, by kernel ridge regression (Saunders et al., 1998).

A text's score for a label is `sum(weight * k(vector, landmark)) + intercept`, over the vectors of some training texts,
the landmarks. The kernel is the Gaussian `k(a, b) = exp(gamma * (a·b - 1))`, for vectors of length 1. The weights `w`
minimise `sum(text_weight * (score - y)²) + penalty * w·K·w`, where `y` is 1 or -1 and `K` is the kernel matrix of the
landmarks. With more texts than landmarks, this is the Nyström approximation (Williams and Seeger, 2001).

A classifier for several languages has no landmarks, and is linear in the vector. Another language's texts lie farther
from all the landmarks, and there the linear scores are more accurate.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from multivec.base.text.lines import slices
from multivec.data.vectors.stored import Arrays, Stored
from multivec.jobs.classify import constants
from multivec.jobs.classify.svm import INTERCEPT_VALUE

# The number of texts whose kernel values are in memory at a time.
_BATCH_TEXTS = 2048
# This is added to the penalty's diagonal, because equal landmarks would make the equations singular.
_JITTER = 1e-4


@dataclass(frozen=True, eq=False)
class VectorWeights:
    """What turns a text's vector into a score for each label."""

    weights: np.ndarray  # a row for each landmark, or without landmarks for each dimension, and one for the intercept
    landmarks: np.ndarray | None = None  # float16
    gamma: float = 0.0

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, np.ndarray | None, float]]:
        """Leave the cached copies out of a pickle."""
        return VectorWeights, (self.weights, self.landmarks, self.gamma)

    @property
    def dim(self) -> int:
        return len(self.weights) - 1 if self.landmarks is None else self.landmarks.shape[1]

    @cached_property
    def _in_float64(self) -> tuple[np.ndarray, np.ndarray]:
        """Convert the landmarks and weights. In float32, a text's scores would depend on the size of its batch."""
        return np.asarray(() if self.landmarks is None else self.landmarks, np.float64), self.weights.astype(np.float64)

    def features(self, vectors: np.ndarray) -> np.ndarray:
        """Give the values that the weights multiply, with a row for each text."""
        values = vectors.astype(np.float64)
        if self.landmarks is not None:
            values = np.exp(self.gamma * (values @ self._in_float64[0].T - 1))
        return np.hstack([values, np.full((len(values), 1), INTERCEPT_VALUE)])

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        scores = np.empty((len(vectors), self.weights.shape[1]), np.float32)
        for rows in slices(len(vectors), _BATCH_TEXTS):
            scores[rows] = self.features(vectors[rows]) @ self._in_float64[1]
        return scores

    def arrays(self) -> Arrays:
        gamma = None if self.landmarks is None else np.array([self.gamma], np.float32)
        return {"by_vectors": self.weights, "landmarks": self.landmarks, "gamma": gamma}

    @classmethod
    def restore(cls, stored: Stored, label_count: int) -> "VectorWeights | None":
        if (weights := stored.optional("by_vectors", np.float32, None, label_count)) is None:
            return None
        if (landmarks := stored.optional("landmarks", np.float16, len(weights) - 1, None)) is None:
            return cls(weights)
        return cls(weights, landmarks, float(stored.take("gamma", np.float32, 1)[0]))


class RidgeProblem:
    """The normal equations for some examples, from which those of a fold follow by subtraction.

    Args:
        vectors: A unit vector for each example, or zeros if it has none.
        has_label: An examples × labels matrix of 0 and 1.
        example_weights: How much each example counts.
        is_linear: Whether to use the vectors themselves in place of the kernel.
    """

    def __init__(
        self, vectors: np.ndarray, has_label: sparse.csr_array, example_weights: np.ndarray, is_linear: bool
    ) -> None:
        self._vectors, self._has_label = vectors, has_label
        self._example_weights = example_weights.astype(np.float64)
        self._label_shares = has_label.T @ self._example_weights / self._example_weights.sum()
        self._model = VectorWeights(np.empty((0, 0), np.float32))
        self._penalty = np.eye(vectors.shape[1] + 1)
        if not is_linear:
            # The kernel's width follows the vectors' variance, which differs greatly between models.
            gamma = np.float32(constants.KERNEL_GAMMA / max(vectors.var(axis=0).sum(), 0.01))
            landmarks = vectors[: constants.MAX_LANDMARKS].astype(np.float16)
            landmarks = np.unique(landmarks, axis=0)  # Sorted, they do not show the order of the training texts.
            self._model = replace(self._model, landmarks=landmarks, gamma=float(gamma))
            self._penalty = linalg.block_diag(self._model.features(landmarks)[:, :-1], 1)
        self._gram, self._moments = self._sums(range(len(vectors)))

    def _sums(self, rows: range) -> tuple[np.ndarray, np.ndarray]:
        """Give the weighted sums of `features × features` and of `features × (has_label - share)` over some rows."""
        gram = np.zeros_like(self._penalty)
        moments = np.zeros((len(gram), len(self._label_shares)))
        for batch in slices(len(rows), _BATCH_TEXTS):
            examples = slice(rows.start + batch.start, rows.start + batch.stop)
            roots = np.sqrt(self._example_weights[examples])[:, None]
            features = self._model.features(self._vectors[examples]) * roots
            gram += features.T @ features
            features *= roots
            moments += (self._has_label[examples].T @ features).T - np.outer(features.sum(axis=0), self._label_shares)
        return gram, moments

    def _solve(self, gram: np.ndarray, moments: np.ndarray) -> VectorWeights:
        system = gram + constants.RIDGE_PENALTY * self._penalty
        system[np.diag_indices_from(system)] += _JITTER
        weights = 2 * linalg.cho_solve(linalg.cho_factor(system.T, overwrite_a=True, check_finite=False), moments)
        weights[-1] += (2 * self._label_shares - 1) / INTERCEPT_VALUE  # the mean of y, which `_sums` left out
        return replace(self._model, weights=np.ascontiguousarray(weights, np.float32))

    def held_out_scores(self, held_out: range) -> np.ndarray:
        """Score some examples with the weights that all the others give."""
        gram, moments = self._sums(held_out)
        return self._solve(self._gram - gram, self._moments - moments).scores(self._vectors[held_out])

    def fit(self) -> VectorWeights:
        return self._solve(self._gram, self._moments)
