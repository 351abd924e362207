"""Test a trained `Classifier` on labelled texts that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.printing import rounded_repr
from multivec.data.io.label_cells import label_key
from multivec.data.io.labelled import Labelled, LabelledTableOptions
from multivec.evaluation.scores import Scores
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.confusion_plot import plot_confusion
from multivec.jobs.classify.metrics import Confusion, LabelPredictions, LabelScores, measure
from multivec.jobs.classify.top_labels import commonest_answer

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class ClassifierScores(Scores):
    """The result of `classification` for a `Classifier`.

    Attributes:
        accuracy: The percentage of the texts whose likeliest label is right. If a text can have several labels, this
            is the precision at 1. A text without a label counts as right if it is given none.
        majority: The accuracy of always giving the most frequent training label.
        calibration_error: The expected calibration error: the mean gap between probability and accuracy, in percent.
        total: The number of texts.
        macro_f1: The mean F1, in percent, of the labels that some text has or was given.
        by_label: The `LabelScores` of each of those labels, the worst first.
        confused: The mistakes, each a `Confusion`, the most frequent first.
    """

    accuracy: float
    majority: float
    calibration_error: float
    total: int
    macro_f1: float
    by_label: list[LabelScores]
    confused: list[Confusion]

    def __repr__(self) -> str:
        return rounded_repr(self, {name: value for name, value in vars(self).items() if not isinstance(value, list)})

    def plot_confusion(self, max_labels: int = 20) -> "Figure":
        """Draw the confusion matrix. This needs the `plot` extra.

        Args:
            max_labels: The most labels to draw. Those of the most frequent mistakes are chosen.

        Returns:
            A Matplotlib figure, with a row for each true label and a column for each predicted one.
        """
        return plot_confusion(self.by_label, self.confused, max_labels)


def score_classifier(
    classifier: Classifier, test: Any, lang: str | None, reading: LabelledTableOptions
) -> ClassifierScores:
    """Label the texts of a file, a data frame or (label, text) rows, and compare the result with their labels."""
    is_rows = isinstance(test, list | tuple) and all(isinstance(row, list | tuple) and len(row) == 2 for row in test)
    texts, labels = ([row[1] for row in test], [row[0] for row in test]) if is_rows else (test, None)
    examples = Labelled(texts, labels, reading._replace(training_columns=classifier.columns))
    batches = classifier.probability_batches(examples.texts(), classifier.language(lang, examples.file_lang))
    predictions = LabelPredictions.of(batches, classifier.rule)
    test_names, of_texts, is_labelled = examples.labels(classifier.labels if classifier.is_multilabel else ())

    # The test set's labels get the classifier's ids, and those that it lacks get the ids after them.
    known = {label_key(label): number for number, label in enumerate(classifier.labels)}
    names = [*classifier.labels, *(name for name in test_names if label_key(name) not in known)]
    ids = {label_key(name): number for number, name in enumerate(names)}
    rows = np.flatnonzero(is_labelled)
    gold = of_texts.take(rows).renumbered(np.array([ids[label_key(name)] for name in test_names], np.int32))
    has_only_unseen = (gold.lengths > 0) & ~gold.any(gold.tokens < len(classifier.labels))
    unseen = [names[number] for number in gold.tokens[gold.starts[:-1][has_only_unseen]].tolist()]
    report_unseen_labels(unseen, len(rows), examples.name, "the classifier")

    commonest = commonest_answer(classifier.label_priors, classifier.rule)
    metrics = measure(predictions.take(rows), gold.count_matrix(len(names)) > 0, names, commonest)
    return ClassifierScores(**metrics._asdict(), total=len(rows))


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
