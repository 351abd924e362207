"""Measures how well a classifier labels texts whose true labels are known. Training and `evaluate` both use it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.printing import rounded_repr
from multivec.data.vectors.stored import Name
from multivec.jobs.classify.top_labels import DecisionRule

# The id of the answer that a text has none of the labels. As an index it picks the last entry.
NO_LABEL = -1
# The number of bins of equal width in the calibration error.
_BINS = 10


class Confusion(NamedTuple):
    """A mistake that the classifier made.

    Attributes:
        label: The true label, or None for a text that has none.
        predicted: The label that the classifier gave instead, or None if it gave none.
        texts: The number of texts with this mistake.
    """

    label: Name | None
    predicted: Name | None
    texts: int


@dataclass(frozen=True, repr=False)
class LabelScores:
    """How well the classifier does on one label.

    Attributes:
        label: The label.
        precision: Of the texts that were given the label, the percentage that have it. It is 0 if none was given it.
        recall: Of the texts that have the label, the percentage that were given it.
        f1: The harmonic mean of precision and recall.
        texts: The number of texts that have the label.
    """

    label: Name
    precision: float
    recall: float
    f1: float
    texts: int

    def __repr__(self) -> str:
        return rounded_repr(self, vars(self))


class LabelPredictions(NamedTuple):
    """What a classifier says about some texts."""

    best: np.ndarray  # each text's likeliest label, or `NO_LABEL` if it is given none
    confidence: np.ndarray  # the probability of that answer
    given: sparse.csr_array  # texts × labels: all the labels that `predict` gives

    @classmethod
    def of(cls, probability_batches: Iterable[np.ndarray], rule: DecisionRule) -> "LabelPredictions":
        best, confidence, given = [], [], []
        for probabilities in probability_batches:
            is_given = rule.given_labels(probabilities)
            has_label, highest = is_given.any(axis=1), probabilities.max(axis=1)
            best.append(np.where(has_label, probabilities.argmax(axis=1), NO_LABEL))
            confidence.append(np.where(has_label, highest, 1 - highest))
            given.append(sparse.csr_array(is_given))
        return cls(np.concatenate(best), np.concatenate(confidence), sparse.vstack(given, "csr"))

    def take(self, rows: np.ndarray) -> "LabelPredictions":
        return LabelPredictions(self.best[rows], self.confidence[rows], self.given[rows])


class Metrics(NamedTuple):
    """The figures that `ClassifierReport` documents."""

    accuracy: float
    calibration_error: float
    majority: float
    macro_f1: float
    by_label: list[LabelScores]
    confused: list[Confusion]


def with_no_label(has_label: sparse.csr_array) -> sparse.csr_array:
    """Add a last column to a texts × labels matrix, which marks the texts that have no label."""
    has_none = sparse.csr_array(has_label.sum(axis=1)[:, None] == 0)
    return sparse.hstack([has_label.astype(bool), has_none], "csr")


def is_right(answers: np.ndarray | int, has_label: sparse.csr_array) -> np.ndarray:
    """Tell for each text whether its answer, a label's id or `NO_LABEL`, is true of it."""
    rows = np.arange(has_label.shape[0])
    return with_no_label(has_label)[rows, np.broadcast_to(answers, rows.shape)]


def measure(
    predictions: LabelPredictions, has_label: sparse.csr_array, names: Sequence[Name], commonest: int
) -> Metrics:
    """Compare the predictions with the true labels. `commonest` is the most frequent answer in the training set.

    `has_label` and `names` may end in labels that the classifier lacks.
    """
    right = is_right(predictions.best, has_label)
    by_label = _label_scores(predictions.given, has_label, names)
    wrong_texts = np.flatnonzero(~right)
    missed = with_no_label(has_label[wrong_texts]).tocoo()
    mistakes = Counter(zip(missed.col.tolist(), predictions.best[wrong_texts[missed.row]].tolist(), strict=True))
    answers = [*names, None]
    return Metrics(
        accuracy=100 * float(right.mean()),
        calibration_error=100 * calibration_error(predictions.confidence, right),
        majority=100 * float(is_right(commonest, has_label).mean()),
        macro_f1=sum(scores.f1 for scores in by_label) / max(len(by_label), 1),
        by_label=by_label,
        confused=[Confusion(answers[true], answers[given], count) for (true, given), count in mistakes.most_common()],
    )


def _label_scores(given: sparse.csr_array, has_label: sparse.csr_array, names: Sequence[Name]) -> list[LabelScores]:
    """Score each label that some text has or was given. The lowest F1 comes first, and in a tie the most texts."""
    given = sparse.csr_array((given.data, given.indices, given.indptr), has_label.shape)
    counts = (matrix.sum(axis=0).astype(int).tolist() for matrix in (given.multiply(has_label), given, has_label))
    scores = [
        LabelScores(name, 100 * hits / max(gave, 1), 100 * hits / max(have, 1), 200 * hits / (gave + have), have)
        for name, hits, gave, have in zip(names, *counts, strict=True)
        if gave or have
    ]
    return sorted(scores, key=lambda label: (label.f1, -label.texts))


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """Give the expected calibration error (Naeini et al., 2015) of some predictions.

    The predictions are binned by their probability. The error is the mean over the bins, weighted by their sizes, of
    the gap between a bin's mean probability and its accuracy.
    """
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - right)).sum() / len(probabilities))
