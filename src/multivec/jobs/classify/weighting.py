"""Decides how much each training text counts, from the user's weights and from balancing the labels."""

from collections.abc import Iterable, Sequence

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.lines import Lines
from multivec.jobs.classify import constants
from multivec.jobs.classify.calibration import Calibration, Targets


def checked_weights(sample_weight: Iterable[float] | None, is_labelled: np.ndarray) -> np.ndarray:
    """Check the user's weights. A text whose label is missing gets 0."""
    if sample_weight is None:
        return is_labelled.astype(np.float64)
    try:
        weights = np.fromiter(sample_weight, np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must be a list of numbers, with one for each text") from None
    if len(weights) != len(is_labelled):
        raise InputError(f"there are {len(is_labelled):,} texts, but sample_weight has {len(weights):,} entries")
    if not np.isfinite(weights).all() or weights.min() < 0 or np.count_nonzero(weights[is_labelled]) < 2:
        raise InputError("each sample_weight must be a finite number of 0 or more, and two or more must be above zero")
    return weights * is_labelled


def text_weights(labels: Lines, sample_weights: np.ndarray, balanced: bool) -> np.ndarray:
    """Give weights whose mean is 1. If `balanced`, the texts of each label have the same total weight.

    A text with several labels gets the mean of their weights. The texts without a label count as one more label.
    """
    weights = sample_weights
    if balanced:
        label_totals = np.bincount(labels.tokens, sample_weights[labels.line_ids])
        has_none = labels.lengths == 0
        factors = labels.sums(1 / label_totals[labels.tokens]) / np.maximum(labels.lengths, 1)
        if has_none.any():
            factors[has_none] = 1 / sample_weights[has_none].sum()
        weights = sample_weights * factors
    return np.maximum(weights / weights.mean(), 1e-30).astype(np.float32)


def prior_offsets(score_sets: Sequence[np.ndarray], targets: Targets, labels: Lines, weights: np.ndarray) -> np.ndarray:
    """Give what to add to each label's first score, so that it is predicted as readily as its texts' weights ask.

    Weights alone do not achieve that, because the machines can fit all their training texts whatever the weights are.
    This is logit adjustment (Menon et al., 2021): it adds the log of the mean weight of the label's texts, with a
    factor that held-out texts choose. With balanced weights, that is `-log(prior)` up to a constant.
    """
    label_count = score_sets[0].shape[1]
    counts = np.bincount(labels.tokens, minlength=label_count)
    totals = np.bincount(labels.tokens, weights[labels.line_ids], label_count)
    is_seen = counts > 0
    log_weights = np.log(totals[is_seen] / counts[is_seen])
    adjustment = np.zeros(label_count, np.float32)
    adjustment[is_seen] = (log_weights - log_weights.mean()) * constants.LOGIT_ADJUSTMENT_SCALE
    factors = Calibration.fit([*score_sets, np.broadcast_to(adjustment, score_sets[0].shape)], targets)[0].weights
    return np.float32(factors[-1] / factors[0]) * adjustment
