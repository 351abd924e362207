"""Finds the training texts whose labels are probably wrong.

Each text is predicted by a classifier that did not learn from it. The texts that this gets wrong are ranked by the
probability of the labels that they were given, which Northcutt et al. (2021) call their self-confidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.printing import rounded_repr
from multivec.data.vectors.stored import Name
from multivec.jobs.classify.top_labels import DecisionRule


class Suspect(NamedTuple):
    """A training text whose label the classifier disagrees with. `pandas.DataFrame(suspects)` has these columns.

    Attributes:
        id: The text's id in its table. Without ids it is the text's line in a file, or else its position from 0.
        label: The label that the text has in the training set. If texts can have several, it is a list.
        suggested: The label or the list of labels that the classifier gives it instead.
        probability: The probability that `label` is right. With several labels, it is that of the most doubtful choice
            to give or to leave out a label.
        text: The text.
    """

    id: Name
    label: Name | list[Name]
    suggested: Name | list[Name]
    probability: float
    text: str

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


def find_suspects(
    probabilities: np.ndarray,
    has_label: np.ndarray,
    rule: DecisionRule,
    names: Sequence[Name],
    ids: Sequence[Name],
    texts: Sequence[str],
) -> list[Suspect]:
    """List the texts whose held-out probabilities disagree with their labels, the most doubtful first."""
    is_given = rule.given_labels(probabilities)
    rows = np.flatnonzero((is_given != has_label).any(axis=1))
    if rule.is_multilabel:
        self_confidence = np.where(has_label[rows], probabilities[rows], 1 - probabilities[rows]).min(axis=1)
    else:
        self_confidence = probabilities[rows][has_label[rows]]
    labels, suggested = (rule.answers(marks[rows], probabilities[rows], names) for marks in (has_label, is_given))
    suspects = (
        Suspect(ids[row], label, suggestion, probability, texts[row])
        for row, label, suggestion, probability in zip(
            rows.tolist(), labels, suggested, self_confidence.tolist(), strict=True
        )
    )
    return sorted(suspects, key=lambda suspect: suspect.probability)
