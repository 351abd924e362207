"""Test a trained `Classifier` on labelled texts that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.data.io.labelled import Labelled, LabelledTableOptions, label_key
from multivec.evaluation.scores import Scores, percent
from multivec.jobs.classify.calibration import calibration_error
from multivec.jobs.classify.classifier import Classifier


@dataclass(frozen=True, repr=False)
class ClassifierScores(Scores):
    """The result of `classification` for a `Classifier`.

    Attributes:
        accuracy: The percentage of the texts whose likeliest label is right. If a text can have several labels, this
            is the precision at 1.
        majority: The accuracy of always giving the most frequent training label.
        calibration_error: The expected calibration error: the mean gap between probability and accuracy, in percent.
        total: The number of texts.
    """

    accuracy: float
    majority: float
    calibration_error: float
    total: int


def score_classifier(
    classifier: Classifier, test: Any, lang: str | None, reading: LabelledTableOptions
) -> ClassifierScores:
    """Label the texts of a file, a data frame or (label, text) rows, and compare the result with their labels."""
    is_rows = isinstance(test, list | tuple) and all(isinstance(row, list | tuple) and len(row) == 2 for row in test)
    texts, labels = ([row[1] for row in test], [row[0] for row in test]) if is_rows else (test, None)
    examples = Labelled(texts, labels, reading._replace(training_columns=classifier.columns))
    rankings = classifier.top(examples.texts(), 1, classifier.language(lang, examples.file_lang))
    predictions = [best for [best] in rankings]  # a (label, probability) for each text

    # Many texts have the same set of labels, so each distinct set is looked at once.
    label_sets, set_of_text = examples.cells(several=classifier.is_multilabel)
    key_sets = [set(map(label_key, label_set)) for label_set in label_sets]
    known_keys = set(map(label_key, classifier.labels))
    unseen = [label_sets[index][0] for index in set_of_text.tolist() if known_keys.isdisjoint(key_sets[index])]
    report_unseen_labels(unseen, len(set_of_text), examples.name, "the classifier")

    gold = [key_sets[index] for index in set_of_text.tolist()]
    is_right = np.array([label_key(label) in keys for (label, _), keys in zip(predictions, gold, strict=True)])
    majority_key = label_key(classifier.labels[classifier.label_priors.argmax()])
    probabilities = np.array([probability for _, probability in predictions])
    return ClassifierScores(
        accuracy=percent(is_right),
        majority=percent(np.array([majority_key in keys for keys in gold])),
        calibration_error=100 * calibration_error(probabilities, is_right),
        total=len(is_right),
    )


def report_unseen_labels(unseen: Sequence[object], total: int, test_name: str, train_name: str) -> None:
    """Warn of test texts whose label never occurred in training, or refuse the test if that is all `total` of them.

    `unseen` has the label of each such text.
    """
    if not unseen:
        return
    problem = f"{len(unseen):,} texts of {test_name} have a label that {train_name} lacks, such as {unseen[0]!r}"
    if len(unseen) == total:
        raise InputError(f"all {problem}; use the same labels in both")
    warn(f"{problem}; they count as wrong")
