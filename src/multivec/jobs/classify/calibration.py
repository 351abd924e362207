"""Turns a classifier's scores into probabilities.

A classifier has one or two sets of scores: from the text's features and, with a model, from its vector. With one label
for each text, the probabilities are `softmax(sum(weight * scores))`. That is temperature scaling (Guo et al., 2017)
with a weight for each set, fitted on held-out texts.

With several labels for a text, each label gets a sigmoid of its own, as in Platt scaling. Its input is piecewise linear
in the label's score, and also depends on the text's best score.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from multivec.jobs.classify import constants

# The number of inputs that `_multilabel_inputs` gives. Stored classifiers have a coefficient for each.
MULTILABEL_INPUTS = 5
# The piecewise linear function bends at this score and at 0. Stored classifiers depend on it.
_LOWER_KNOT = -0.6


class Targets(NamedTuple):
    """The truth about the held-out texts."""

    has_label: np.ndarray  # texts × labels
    weights: np.ndarray  # how much each text counts


class Calibration(NamedTuple):
    """The fitted map from sets of scores to log odds.

    In all its methods, a set of scores is a texts × labels matrix.
    """

    weights: tuple[float, ...]  # one for each set of scores
    multilabel_coefficients: tuple[float, ...] = ()  # empty if each text has one label

    @classmethod
    def fit(cls, score_sets: Sequence[np.ndarray], targets: Targets) -> tuple["Calibration", float]:
        """Fit the weights of a softmax, and also give the mean log loss that remains."""
        has_label = targets.has_label
        if (has_none := ~has_label.any(axis=1, keepdims=True)).any():  # "No label" competes too, with the score 0.
            has_label = np.hstack([has_label, has_none])
            score_sets = [np.pad(scores, ((0, 0), (0, 1))) for scores in score_sets]
        distributions = has_label / has_label.sum(axis=1, keepdims=True, dtype=np.float32)
        weights, loss = _fit_softmax(score_sets, distributions, targets.weights)
        return cls(weights).scaled(_small_sample_shrinkage(len(has_label))), loss

    def for_multilabel(self, score_sets: Sequence[np.ndarray], targets: Targets) -> "Calibration":
        """Scale the weights to add up to 1, and fit a logistic regression to the weighted mean of the scores."""
        weights = tuple(weight / sum(self.weights) for weight in self.weights)
        scores = _weighted_sum(weights, score_sets)

        # With many labels, nearly all pairs of a text and a label are easy negatives. Only a sample of those is used,
        # with a higher weight to make up for the rest.
        sampling = math.ceil(scores.size / constants.MAX_EASY_NEGATIVES)
        is_hard = targets.has_label | (scores > scores.max(axis=1, keepdims=True) - constants.EASY_NEGATIVE_MARGIN)
        is_drawn = np.random.default_rng(0).integers(sampling, size=scores.shape, dtype=np.int32) == 0
        is_used = is_hard | is_drawn
        sample_weights = np.where(is_hard[is_used], 1, sampling) * targets.weights[is_used.nonzero()[0]]

        inputs = np.column_stack([values[is_used] for values in _multilabel_inputs(scores)])
        coefficients = _fit_sigmoid(inputs.astype(np.float64), targets.has_label[is_used], sample_weights)
        return Calibration(weights, tuple((coefficients * _small_sample_shrinkage(len(scores))).tolist()))

    def scaled(self, factor: float) -> "Calibration":
        return self._replace(weights=tuple(factor * weight for weight in self.weights))

    def logits(self, score_sets: Sequence[np.ndarray]) -> np.ndarray:
        scores = _weighted_sum(self.weights, score_sets)
        if not self.multilabel_coefficients:
            return scores
        return _weighted_sum(self.multilabel_coefficients, _multilabel_inputs(scores))


def calibrate_languages(
    score_sets: Sequence[np.ndarray], targets: Targets, languages: Sequence[str], is_multilabel: bool
) -> dict[str, Calibration]:
    """Fit a calibration for each language, from held-out texts that are all in the first."""
    joint, _ = Calibration.fit(score_sets, targets)
    calibrations = {languages[0]: joint}
    if len(score_sets) > 1:
        (words, word_loss), (vectors, vector_loss) = (Calibration.fit([scores], targets) for scores in score_sets)
        if vector_loss > word_loss:
            # Such labels depend on wording more than on topic. The vectors still help on texts like the held-out
            # ones, but they mislead on others, so they count less. Only the temperature is fitted again.
            damped = Calibration((1.0, constants.WEAK_VECTOR_WEIGHT * joint.weights[1] / joint.weights[0]))
            [scale] = Calibration.fit([damped.logits(score_sets)], targets)[0].weights
            calibrations[languages[0]] = damped.scaled(scale)
        # Words lose more in translation than vectors do, so the held-out texts cannot say how to weigh the two in
        # another language. There each set of scores is calibrated alone, and the log odds are averaged.
        averaged = Calibration((*words.weights, *vectors.weights)).scaled(constants.CROSS_LINGUAL_WEIGHT)
        calibrations |= dict.fromkeys(languages[1:], averaged)
    if is_multilabel:
        return {name: fitted.for_multilabel(score_sets, targets) for name, fitted in calibrations.items()}
    return calibrations


def _small_sample_shrinkage(held_out_texts: int) -> float:
    return min(held_out_texts / constants.TRUSTED_HELD_OUT_TEXTS, 1)


def _multilabel_inputs(scores: np.ndarray) -> list[np.ndarray]:
    """Give the five inputs of the logistic regression: three for the score, the text's best score, and a constant 1.

    The score is clipped to three ranges so that each has its own slope: the log odds rise less at higher scores.
    """
    return [
        scores.clip(max=_LOWER_KNOT),
        scores.clip(_LOWER_KNOT, 0),
        scores.clip(0),
        np.broadcast_to(scores.max(axis=1, keepdims=True), scores.shape),
        np.broadcast_to(np.float32(1), scores.shape),
    ]


def _weighted_sum(weights: Sequence[float], arrays: Sequence[np.ndarray]) -> np.ndarray:
    return reduce(np.add, (np.float32(weight) * array for weight, array in zip(weights, arrays, strict=True)))


def _fit_softmax(
    score_sets: Sequence[np.ndarray], targets: np.ndarray, text_weights: np.ndarray
) -> tuple[tuple[float, ...], float]:
    """Minimise the cross-entropy against the target distributions, with a Gaussian prior on the weights.

    Returns:
        The weight of each set of scores, and the loss per text.
    """
    from scipy.optimize import minimize

    text_count = len(targets)
    prior_weights = np.full(len(score_sets), constants.PRIOR_LOGIT_SCALE / len(score_sets))
    target_scores = np.array([np.vdot(scores, targets * text_weights[:, None]) for scores in score_sets])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = _weighted_sum(weights.tolist(), score_sets)
        highest = logits.max(axis=1)
        exponentials = np.exp(logits - highest[:, None])
        totals = exponentials.sum(axis=1)
        cross_entropy = (text_weights * (np.log(totals) + highest)).sum(dtype=np.float64) - weights @ target_scores
        factors = (text_weights / totals).astype(np.float64)
        expected_scores = np.array([np.einsum("tl,tl->t", scores, exponentials) @ factors for scores in score_sets])
        from_prior = weights - prior_weights
        loss = cross_entropy + np.square(from_prior).sum() / (2 * constants.PRIOR_VARIANCE)
        gradient = expected_scores - target_scores + from_prior / constants.PRIOR_VARIANCE
        return loss / text_count, gradient / text_count

    # The first set of scores always counts. Any other may get the weight 0.
    bounds = [(constants.MIN_SLOPE, None)] + [(0, None)] * (len(score_sets) - 1)
    options = {"ftol": 1e-5, "maxfun": 30}
    best = minimize(loss_and_gradient, prior_weights, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return tuple(best.x.tolist()), float(best.fun)


def _fit_sigmoid(inputs: np.ndarray, is_true: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit a logistic regression to `_multilabel_inputs`, in which the score's three slopes have a lower bound."""
    from scipy.optimize import minimize

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits, penalties = inputs @ coefficients, constants.MULTILABEL_PENALTY * coefficients
        loss = weights @ (np.logaddexp(0, logits) - is_true * logits) + penalties @ coefficients / 2
        return loss, (weights * (sigmoid(logits) - is_true)) @ inputs + penalties

    bounds = [(constants.MIN_SLOPE, None)] * 3 + [(None, None)] * 2
    start = np.array([constants.PRIOR_LOGIT_SCALE] * 3 + [0, 0])
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-80, 80)))  # the clip keeps exp within the range of float32


def softmax(logits: np.ndarray) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def to_probabilities(logits: np.ndarray, is_multilabel: bool) -> np.ndarray:
    return sigmoid(logits) if is_multilabel else softmax(logits)
