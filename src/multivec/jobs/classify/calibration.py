"""From scores to probabilities, and how far probabilities are from what comes true."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from multivec.data.vectors.logistic import fit_logistic

_USUAL = 4.0  # log odds for a score of 1, which a few held-out texts cannot move far
_LIKELY, _THINNING = 0.6, 30  # below a text's best score by more, only one in so many wrong labels is fitted on
_TRUSTED = 12  # fewer held-out texts can all be right by luck, and earn only their share of the log odds
_BINS = 10


class Calibration(NamedTuple):
    """The log odds are a weighted sum of each part's scores. With one label their softmax is the probability.

    With several it is their sigmoid, after `_terms` of that sum are weighed by `further`.
    """

    weights: tuple[float, ...]
    further: tuple[float, ...] = ()

    @classmethod
    def fit(cls, scores: Sequence[np.ndarray], right: np.ndarray) -> tuple["Calibration", float]:
        """As for one label, with the log loss that is left. `right` marks each text's labels."""
        weights, loss = _fit_softmax(scores, right / right.sum(axis=1, keepdims=True, dtype=np.float32))
        return cls(weights).scaled(_trust(right)), loss

    def for_several(self, scores: Sequence[np.ndarray], right: np.ndarray) -> "Calibration":
        weights = tuple(weight / sum(self.weights) for weight in self.weights)
        logits = _weighed(weights, scores)
        is_likely = right | (logits > logits.max(axis=1, keepdims=True) - _LIKELY)
        chosen = is_likely | (np.random.default_rng(0).integers(_THINNING, size=right.shape, dtype=np.int8) == 0)
        terms, counts = (
            np.column_stack([term[chosen] for term in _terms(logits)]),
            np.where(is_likely[chosen], 1, _THINNING),
        )
        further = fit_logistic(terms, right[chosen].astype(int), 0.01, counts)[0]
        further[:3] = further[:3].clip(0.2)  # so that a higher score is never less likely
        return Calibration(weights, tuple((further * _trust(right)).tolist()))

    def scaled(self, factor: float) -> "Calibration":
        return self._replace(weights=tuple(factor * weight for weight in self.weights))

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        logits = _weighed(self.weights, scores)
        return _weighed(self.further, _terms(logits)) if self.further else logits


def _trust(right: np.ndarray) -> float:
    return min(len(right) / _TRUSTED, 1)


def _terms(scores: np.ndarray) -> list[np.ndarray]:
    """Three stretches of the score, since the odds rise ever more slowly; the text's best score; a constant."""
    best = np.broadcast_to(scores.max(axis=1, keepdims=True), scores.shape)
    return [
        scores.clip(max=-0.6),
        scores.clip(-0.6, 0),
        scores.clip(0),
        best,
        np.broadcast_to(np.float32(1), scores.shape),
    ]


def _weighed(weights: Sequence[float], terms: Sequence[np.ndarray]) -> np.ndarray:
    return reduce(np.add, (np.float32(weight) * term for weight, term in zip(weights, terms, strict=True)))


def _fit_softmax(scores: Sequence[np.ndarray], shares: np.ndarray) -> tuple[tuple[float, ...], float]:
    from scipy.optimize import minimize

    usual, target = np.full(len(scores), _USUAL / len(scores)), np.array([np.vdot(own, shares) for own in scores])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = _weighed(weights.tolist(), scores)
        odds = np.exp(logits - (top := logits.max(axis=1))[:, None])
        totals = odds.sum(axis=1)
        value = (np.log(totals) + top).sum(dtype=np.float64) - weights @ target + np.square(weights - usual).sum() / 8
        expected = np.array([(np.einsum("tl,tl->t", own, odds) / totals).sum(dtype=np.float64) for own in scores])
        return value / len(shares), (expected - target + (weights - usual) / 4) / len(shares)

    bounds = [(0.2, None)] + [(0, None)] * (len(scores) - 1)
    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5, "maxfun": 30})
    return tuple(best.x.tolist()), float(best.fun)


def probabilities(logits: np.ndarray, several: bool) -> np.ndarray:
    if several:
        return 1 / (1 + np.exp(-logits.clip(-80, 80)))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def calibration_error(chances: np.ndarray, hits: np.ndarray) -> float:
    """The mean distance of a probability from the share of hits among those like it (Naeini et al., 2015)."""
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chances - hits)).sum() / len(chances))
