"""Chooses a classifier's hyperparameters by a greedy search on held-out texts.

A trial trains with some hyperparameters and is judged by its calibrated log loss on the held-out texts. A small
training set is cross-validated. A large one has a single held-out fold, and its trials learn from a sample.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.data.vectors.stored import Name
from multivec.jobs.classify import constants
from multivec.jobs.classify.calibration import Calibration, calibration_error
from multivec.jobs.classify.constants import Hyperparameters, SearchSteps
from multivec.jobs.classify.one_vs_rest import Fold, TextLabels, held_out_scores
from multivec.jobs.classify.report import ClassifierReport, Confusion
from multivec.jobs.classify.training_set import FeatureMatrix

_REPORTED_CONFUSIONS = 5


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

        fold_limit = min(constants.MAX_FOLD_TEXTS, constants.MAX_FOLD_SCORES // labels.label_count)
        fold_limit = max(fold_limit, constants.MIN_FOLD_LIMIT)
        edges = {min(sample_size * n // constants.FOLDS, fold_limit * n) for n in range(constants.FOLDS + 1)}
        folds = [Fold(features, labels, sample_size, range(start, stop)) for start, stop in pairwise(sorted(edges))]
        # Every fold is used only if a trial is cheap and a single fold would hold out few texts.
        is_small = 3 * work < constants.MAX_TRIAL_WORK and usable_texts < 2 * fold_limit

        self._folds = folds if is_small else folds[:1]
        self._usable_texts = usable_texts
        self._is_sample = sample_size < usable_texts
        held_out_labels = labels.of_texts.take(np.arange(self._folds[-1].held_out.stop))
        self.is_true_label = held_out_labels.matrix(labels.label_count).toarray() > 0  # held-out texts × labels

    def best_trial(self, features: FeatureMatrix, steps: SearchSteps) -> Trial:
        """Search for the best hyperparameters. `features` may be any features of the same texts.

        The result's scores come from training on all the other texts, even if the search used a sample.
        """
        folds = [replace(fold, features=features) for fold in self._folds]
        with progress.task("Choosing", len(steps) + 1, "steps") as task:
            best = self._trial(folds, Hyperparameters())
            for changes in steps:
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
        _, loss = Calibration.fit([scores], self.is_true_label)
        return Trial(hyperparameters, scores, loss)

    def report(
        self, probabilities: np.ndarray, label_names: Sequence[Name], chosen: Hyperparameters, epochs: int
    ) -> ClassifierReport:
        """Compute the accuracy, calibration error and confusions from the held-out texts' probabilities."""
        predicted = probabilities.argmax(axis=1)
        is_right = self.is_true_label[np.arange(len(predicted)), predicted]
        wrong_texts, missed_labels = np.nonzero(self.is_true_label & ~is_right[:, None])
        mistakes = Counter(zip(missed_labels.tolist(), predicted[wrong_texts].tolist(), strict=True))
        kind_weights = {
            "words": chosen.words,
            "word pairs": chosen.pairs,
            "word triples": chosen.triples,
            "character n-grams": chosen.characters,
        }
        return ClassifierReport(
            accuracy=100 * float(is_right.mean()),
            calibration_error=100 * calibration_error(probabilities.max(axis=1), is_right),
            held_out=len(is_right),
            confused=[
                Confusion(label_names[label], label_names[prediction], count)
                for (label, prediction), count in mistakes.most_common(_REPORTED_CONFUSIONS)
            ],
            features=[kind for kind, weight in kind_weights.items() if weight],
            cost=chosen.cost,
            epochs=epochs,
        )
