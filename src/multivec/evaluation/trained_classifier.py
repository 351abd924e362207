"""A finished classifier, on texts that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.data.io.labelled import Labelled, Reading, label_key
from multivec.evaluation.inputs import percent
from multivec.jobs.classify.calibration import calibration_error
from multivec.jobs.classify.classifier import Classifier


@dataclass(frozen=True)
class Labelling:
    """In percent."""

    accuracy: float  # with several labels, how often the first is one of them: precision at 1
    majority: float  # what always naming the commonest training label would get
    calibration_error: float
    total: int


def labelling(classifier: Classifier, test: Any, lang: str | None, reading: Reading) -> Labelling:
    """`test` is a file, a data frame, or (label, text) rows."""
    is_rows = isinstance(test, list | tuple) and all(isinstance(row, list | tuple) and len(row) == 2 for row in test)
    texts, labels = ([row[1] for row in test], [row[0] for row in test]) if is_rows else (test, None)
    given = Labelled(texts, labels, reading._replace(usual_columns=classifier.columns))
    found = [row[0] for row in classifier.top(given.texts(), 1, classifier.language(lang, given.marked))]
    cells, of_texts = given.cells(several=classifier.several)
    right, known = [set(map(label_key, cell)) for cell in cells], set(map(label_key, classifier.labels))
    strange = [cells[cell][0] for cell in of_texts.tolist() if known.isdisjoint(right[cell])]
    report_strange(strange, len(of_texts), given.name, "the classifier")
    hits = np.array(
        [label_key(label) in right[cell] for (label, _), cell in zip(found, of_texts.tolist(), strict=True)]
    )
    commonest = label_key(classifier.labels[classifier.shares.argmax()])
    error = calibration_error(np.array([chance for _, chance in found]), hits)
    return Labelling(
        percent(hits), percent(np.array([commonest in own for own in right])[of_texts]), 100 * error, len(hits)
    )


def report_strange(labels: list[Any], total: int, test: str, teacher: str) -> None:
    """`labels` has one for each of the `total` test texts whose label was never taught."""
    if labels:
        problem = f"{len(labels):,} texts of {test} have a label that {teacher} lacks, such as {labels[0]!r}"
        if len(labels) == total:
            raise InputError(f"all {problem}; use the same labels in both")
        warn(f"{problem}; they count as wrong")
