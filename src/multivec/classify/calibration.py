"""From scores to probabilities, and how far probabilities are from what comes true."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

_USUAL = 4.0  # log odds for a score of 1, which a few held-out texts cannot move far
_BINS = 10


class Calibration(NamedTuple):
    """One label: the softmax of weighted scores. Several: their sigmoid, less a share of the text's best score."""

    weights: tuple[float, ...]  # one for each set of scores; with several labels, then that share and an offset
    several: bool

    @classmethod
    def fit(cls, scores: Sequence[np.ndarray], right: np.ndarray, several: bool) -> tuple["Calibration", float]:
        """Also gives the log loss that is left. `right` marks each text's labels."""
        from scipy.optimize import minimize

        terms = np.array(_terms(scores, several)).reshape(len(scores) + 2 * several, -1)
        usual = np.array([_USUAL / len(scores)] * len(scores) + [0, 0] * several)
        target = terms[:, right.ravel()].sum(axis=1, dtype=np.float64)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logits = (weights.astype(np.float32) @ terms).reshape(right.shape)
            top = np.maximum(logits, 0) if several else logits.max(axis=1, keepdims=True)
            odds = np.exp(logits - top)
            totals = odds + np.exp(-top) if several else odds.sum(axis=1, keepdims=True)
            value = (
                (np.log(totals) + top).sum(dtype=np.float64) - weights @ target + np.square(weights - usual).sum() / 8
            )
            gradient = terms @ (odds / totals).ravel() - target + (weights - usual) / 4
            return value / len(right), gradient / len(right)

        bounds = [(0.2, None)] + [(0, None)] * (len(scores) - 1) + [(None, None)] * 2 * several
        best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5, "maxfun": 40})
        return cls(tuple(best.x.tolist()), several), float(best.fun)

    def scaled(self, factor: float) -> "Calibration":
        return self._replace(weights=tuple(factor * weight for weight in self.weights))

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        terms = zip(self.weights, _terms(scores, self.several), strict=True)
        return reduce(np.add, (np.float32(weight) * term for weight, term in terms))


def _terms(scores: Sequence[np.ndarray], several: bool) -> list[np.ndarray]:
    if not several:
        return list(scores)
    best = np.broadcast_to(scores[0].max(axis=1, keepdims=True), scores[0].shape)
    return [*scores, best, np.ones_like(best)]


def probabilities(logits: np.ndarray, several: bool) -> np.ndarray:
    if several:
        return 1 / (1 + np.exp(-logits.clip(-80, 80)))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def calibration_error(chances: np.ndarray, hits: np.ndarray) -> float:
    """The mean distance of a probability from the share of hits among those like it (Naeini et al., 2015)."""
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chances - hits)).sum() / len(chances))
