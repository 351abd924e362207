"""Chooses a classifier's hyperparameters by a greedy search on held-out texts.

A trial trains with some hyperparameters and is judged by its calibrated log loss on the held-out texts. A small
training set is cross-validated. A large one has a single held-out fold, and its trials learn from a sample.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.base.text.lines import slices
from multivec.jobs.classify import constants
from multivec.jobs.classify.calibration import Calibration
from multivec.jobs.classify.constants import Hyperparameters
from multivec.jobs.classify.one_vs_rest import Fold, TextLabels, held_out_scores
from multivec.jobs.classify.training_set import FeatureMatrix


class Trial(NamedTuple):
    """Some hyperparameters, and how they did on the held-out texts."""

    hyperparameters: Hyperparameters
    scores: np.ndarray  # held-out texts × labels
    loss: float


class CrossValidation:
    """The folds of a shuffled training set. Only its first `usable_texts` texts take part (see repeats.py)."""

    def __init__(self, features: FeatureMatrix, labels: TextLabels, usable_texts: int) -> None:
        work = int(features.texts.starts[usable_texts]) * len(labels.blocks())
        affordable_texts = usable_texts * constants.MAX_TRIAL_WORK // max(work, 1)
        sample_size = min(usable_texts, max(affordable_texts, constants.MIN_SAMPLE_PER_LABEL * labels.label_count))

        fold_limit = max_fold_texts(labels.label_count)
        edges = {min(sample_size * n // constants.FOLDS, fold_limit * n) for n in range(constants.FOLDS + 1)}
        folds = [Fold(features, labels, sample_size, range(start, stop)) for start, stop in pairwise(sorted(edges))]
        # Every fold is used only if a trial is cheap and a single fold would hold out few texts.
        is_small = 3 * work < constants.MAX_TRIAL_WORK and usable_texts < 2 * fold_limit

        self._folds = folds if is_small else folds[:1]
        self._usable_texts = usable_texts
        self._is_sample = sample_size < usable_texts
        self.targets = labels.targets(range(self._folds[-1].held_out.stop))

    @property
    def held_out_ranges(self) -> list[range]:
        return [fold.held_out for fold in self._folds]

    def best_trial(self) -> Trial:
        """Search for the best hyperparameters.

        The result's scores come from training on all the other texts, even if the search used a sample.
        """
        folds = self._folds
        with progress.task("Choosing", len(constants.SEARCH_STEPS) + 1, "steps") as task:
            best = self._trial(folds, Hyperparameters())
            for changes in constants.SEARCH_STEPS:
                task.advance(1)
                for change in changes:
                    trial = self._trial(folds, best.hyperparameters._replace(**change))
                    drops_features = not all(change.values())  # it sets the weight of a kind of feature to 0
                    required_gain = -constants.MIN_RELATIVE_GAIN if drops_features else constants.MIN_RELATIVE_GAIN
                    if trial.loss < best.loss * (1 - required_gain):
                        best = trial
                        break
        if self._is_sample:
            return self._trial([replace(fold, text_count=self._usable_texts) for fold in folds], best.hyperparameters)
        return best

    def _trial(self, folds: Sequence[Fold], hyperparameters: Hyperparameters) -> Trial:
        scores = held_out_scores(folds, hyperparameters)
        _, loss = Calibration.fit([scores], self.targets)
        return Trial(hyperparameters, scores, loss)


def max_fold_texts(label_count: int) -> int:
    return max(min(constants.MAX_FOLD_TEXTS, constants.MAX_FOLD_SCORES // label_count), constants.MIN_FOLD_LIMIT)


def scores_of_all_texts(features: FeatureMatrix, labels: TextLabels, hyperparameters: Hyperparameters) -> np.ndarray:
    """Cross-validate on the whole training set, however large it is."""
    count = features.texts.line_count
    held_out = slices(count, math.ceil(count / constants.FOLDS))
    folds = [Fold(features, labels, count, range(rows.start, rows.stop)) for rows in held_out]
    return held_out_scores(folds, hyperparameters)
