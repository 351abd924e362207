"""Picks each text's labels from a matrix of probabilities."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from multivec.data.vectors.stored import Name

RankedLabels = list[tuple[Name, float]]  # labels with their probabilities, the likeliest first

# If a text can have several labels, it gets each one whose probability reaches this.
LIKELY = 0.5
# For one text with up to this many labels, sorting them all is faster than selecting the best.
_FEW_LABELS = 500


class DecisionRule(NamedTuple):
    """Which labels a text gets, given their probabilities."""

    is_multilabel: bool = False
    no_label_prior: float = 0.0  # the share of the training texts that had no label

    def given_labels(self, probabilities: np.ndarray, min_probability: float | None = None) -> np.ndarray:
        """Mark each text's labels. It always gets the likeliest one, if all training texts had a label."""
        is_likeliest = probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])
        if min_probability is not None:
            return (probabilities >= min_probability) & (is_likeliest | self.is_multilabel)
        if not self.is_multilabel:
            return is_likeliest
        return (probabilities >= LIKELY) | (is_likeliest & (not self.no_label_prior))

    def answers(self, is_marked: np.ndarray, probabilities: np.ndarray, labels: Sequence[Name]) -> list[Any]:
        """Give each row's marked label, or None. With several labels, give a list with the likeliest first."""
        if not self.is_multilabel:
            columns = np.where(is_marked.any(axis=1), is_marked.argmax(axis=1), -1)
            return [None if column < 0 else labels[column] for column in columns.tolist()]
        answers: list[list[Name]] = [[] for _ in range(len(is_marked))]
        rows, columns = is_marked.nonzero()
        order = np.argsort(-probabilities[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            answers[row].append(labels[column])
        return answers


def commonest_answer(label_priors: np.ndarray, rule: DecisionRule) -> int:
    """Give the id of the most frequent training label, or -1 if texts without a label were more frequent."""
    return -1 if rule.no_label_prior > label_priors.max() else int(label_priors.argmax())


def top_labels(
    probabilities: np.ndarray, labels: Sequence[Name], k: int, down_to: float | None
) -> Iterator[RankedLabels]:
    """Give each row's `k` likeliest labels, and any further ones whose probability reaches `down_to`."""
    if down_to is None:
        return _top_k(probabilities, labels, k)
    most_in_a_row = (probabilities >= down_to).sum(axis=1).max()
    rows = _top_k(probabilities, labels, max(most_in_a_row, k))
    return (row[:k] + [pair for pair in row[k:] if pair[1] >= down_to] for row in rows)


def _top_k(probabilities: np.ndarray, labels: Sequence[Name], k: int) -> Iterator[RankedLabels]:
    k = min(k, len(labels))
    if len(probabilities) == 1 and len(labels) <= _FEW_LABELS:
        [row] = probabilities
        columns = [row.argmax()] if k == 1 else (-row).argsort(kind="stable")[:k].tolist()
        return iter([[(labels[column], row.item(column)) for column in columns]])
    if k == 1:
        best = probabilities.argmax(axis=1)[:, None]
    else:
        # The columns are sorted first, so that equal probabilities keep the order of the labels.
        best = np.sort(np.argpartition(-probabilities, k - 1)[:, :k])
        order = np.argsort(-np.take_along_axis(probabilities, best, 1), kind="stable")
        best = np.take_along_axis(best, order, 1)
    best_labels = map(labels.__getitem__, best.ravel().tolist())
    best_probabilities = np.take_along_axis(probabilities, best, 1).ravel().tolist()
    pairs = zip(best_labels, best_probabilities, strict=True)
    # Zipping one iterator with itself takes k pairs at a time, with no Python loop over the texts.
    return map(list, zip(*[pairs] * k, strict=True))
