"""Features and regularisation, chosen on held-out texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.data.vectors.stored import Name
from multivec.jobs.classify.calibration import Calibration, calibration_error
from multivec.jobs.classify.one_vs_rest import Labels, Recipe, Split, held_out_scores
from multivec.jobs.classify.report import ClassifierReport, Confusion
from multivec.jobs.classify.training_set import Examples

_FOLDS = 5
_WORK = 20_000_000  # features of texts, times blocks of labels, that one trial learns from
_MOST_HELD, _MOST_SCORES = 10_000, 2_000_000
_GAIN = 0.005  # of the loss, that a change must bring; one that drops features may lose as much
# Each step tries its changes in turn, until one is better.
STEPS: Sequence[Sequence[dict[str, Any]]] = (
    [{"by_labels": True}],
    [{"characters": 0.0}, {"characters": 0.25}],
    [{"pairs": 0.0}, {"triples": 0.7}],
    [{"cost": 3.0}, {"cost": 0.3}],
)
_CONFUSIONS = 5


class Trial(NamedTuple):
    recipe: Recipe
    scores: np.ndarray
    loss: float


class HeldOut:
    """Few texts are each held out once. Of many, only a part takes part in the trials: of the first `count`."""

    def __init__(self, examples: Examples, labels: Labels, count: int) -> None:
        self._count, work = count, int(examples.texts.starts[count]) * len(labels.blocks())
        sample = min(count, max(count * _WORK // max(work, 1), 5 * labels.size))
        most = max(min(_MOST_HELD, _MOST_SCORES // labels.size), 500)
        edges = sorted({min(sample * fold // _FOLDS, most * fold) for fold in range(_FOLDS + 1)})
        folds = _FOLDS if work * 3 < _WORK and count < 2 * most else 1
        self._splits = [Split(examples, labels, sample, range(*ends)) for ends in pairwise(edges)][:folds]
        self._is_sample, self.several = sample < count, bool((labels.of_texts.lengths > 1).any())
        self.right = labels.of_texts.take(np.arange(self._splits[-1].held.stop)).matrix(labels.size).toarray() > 0

    def choose(self, examples: Examples, steps: Sequence[Sequence[dict[str, Any]]] = STEPS) -> Trial:
        """The best recipe, and its scores after learning from all other texts. `examples` are of the same texts."""
        splits = [replace(split, examples=examples) for split in self._splits]
        with progress.task("Choosing", len(steps) + 1, "steps") as task:
            best = self._trial(splits, Recipe())
            for changes in steps:
                task.advance(1)
                for change in changes:
                    trial = self._trial(splits, best.recipe._replace(**change))
                    if trial.loss < best.loss * (1 - _GAIN if all(change.values()) else 1 + _GAIN):
                        best = trial
                        break
        if self._is_sample:
            return self._trial([replace(split, count=self._count) for split in splits], best.recipe)
        return best

    def _trial(self, splits: Sequence[Split], recipe: Recipe) -> Trial:
        scores = held_out_scores(splits, recipe)
        return Trial(recipe, scores, Calibration.fit([scores], self.right)[1])

    def report(self, chances: np.ndarray, names: Sequence[Name], recipe: Recipe, epochs: int) -> ClassifierReport:
        guesses = chances.argmax(axis=1)
        hits = self.right[np.arange(len(guesses)), guesses]
        missed, labels = np.nonzero(self.right & ~hits[:, None])
        confused = Counter(zip(labels.tolist(), guesses[missed].tolist(), strict=True)).most_common(_CONFUSIONS)
        kinds = zip(("words", "word pairs", "word triples", "character n-grams"), recipe, strict=False)
        return ClassifierReport(
            100 * float(hits.mean()),
            100 * calibration_error(chances.max(axis=1), hits),
            len(hits),
            [Confusion(names[label], names[guess], count) for (label, guess), count in confused],
            [name for name, weight in kinds if weight],
            recipe.cost,
            epochs,
        )
