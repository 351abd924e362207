"""Reports the hyperparameters that training chose for a classifier, and how well it labels held-out texts."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.jobs.classify.confusion_plot import plot_confusion
from multivec.jobs.classify.metrics import Confusion, LabelScores, is_right, with_no_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A summary shows this many of the worst labels, and this many of the most frequent mistakes.
SHOWN_ROWS = 5
# A classifier beats the baseline if it leads by this many standard errors. Chance does so one time in twenty.
_SIGNIFICANT_LEAD = 1.645
# With fewer held-out texts than this, even a good classifier cannot show such a lead, so it gets no warning.
_MIN_TEXTS_TO_COMPARE = 30


@dataclass(frozen=True, repr=False)
class ClassifierReport:
    """What training chose, and how well the classifier labels texts that were held out from it.

    With a small training set, the figures come from five-fold cross-validation. With a large one, they come from a
    single held-out fold. Every text counts once, whatever its weight. The classifier itself learns from all the texts.

    `pandas.DataFrame` makes a table of `[report]`, of `report.by_label` and of `report.confused`.

    Attributes:
        accuracy: The percentage of held-out texts whose likeliest label is right. If a text has several labels, any of
            them counts as right. A text without a label counts as right if it is given none.
        calibration_error: The expected calibration error (ECE), in percentage points. The texts are put into ten bins
            of equal width by their likeliest label's probability. The ECE is the gap between a bin's mean probability
            and its accuracy, averaged over the bins with their sizes as weights.
        held_out: The number of held-out texts.
        confused: The mistakes, each a `Confusion`, the most frequent first.
        features: The kinds of features that were chosen, such as "words" and "word pairs".
        cost: The chosen `C` of the support vector machines. A higher cost means weaker regularisation.
        epochs: The number of passes over the texts that the final training took.
        majority: The baseline, which is the accuracy of always giving the most frequent label.
        macro_f1: The mean of the labels' F1 scores, in percent, so that a rare label counts as much as a common one.
            It is None in a classifier from a file of format 4.
        by_label: The `LabelScores` of each label, the worst first.

    Example:
        >>> texts = [f"{word} number {n}" for n in range(20) for word in ("dog", "bread")]
        >>> report = multivec.classifier(texts, ["pets", "food"] * 20, progress=False).report
        >>> report.accuracy, report.majority, report.macro_f1, report.confused
        (100.0, 50.0, 100.0, [])
    """

    accuracy: float
    calibration_error: float
    held_out: int
    confused: list[Confusion]
    features: list[str]
    cost: float
    epochs: int
    majority: float
    macro_f1: float | None = None
    by_label: list[LabelScores] = field(default_factory=list)

    def __repr__(self) -> str:
        return (
            f"ClassifierReport(accuracy={self.accuracy:.1f}, majority={self.majority:.1f}, "
            f"macro_f1={self.macro_f1 and round(self.macro_f1, 1)}, calibration_error={self.calibration_error:.1f}, "
            f"held_out={self.held_out}, features={self.features}, cost={self.cost}, epochs={self.epochs})"
        )

    def plot_confusion(self, max_labels: int = 20) -> "Figure":
        """Draw the confusion matrix of the held-out texts. This needs the `plot` extra.

        Args:
            max_labels: The most labels to draw. Those of the most frequent mistakes are chosen.

        Returns:
            A Matplotlib figure, with a row for each true label and a column for each predicted one.
        """
        if not self.by_label:
            raise InputError("this report has no scores by label; train again, or plot evaluation.classification's")
        return plot_confusion(self.by_label, self.confused, max_labels)


def report_as_dict(report: ClassifierReport) -> dict[str, Any]:
    """Give the report as plain values, as a file stores it."""
    return asdict(report) | {"confused": [tuple(confusion) for confusion in report.confused]}


def report_from_dict(values: dict[str, Any], label_priors: np.ndarray) -> ClassifierReport:
    values = {"majority": 100 * float(label_priors.max())} | values  # Format 4 has no baseline.
    report = ClassifierReport(**values)
    by_label = [LabelScores(**scores) for scores in values.get("by_label", ())]
    return replace(report, confused=[Confusion(*confusion) for confusion in report.confused], by_label=by_label)


def show_report(report: ClassifierReport) -> None:
    progress.note(
        f"On {report.held_out:,} held-out texts: accuracy {report.accuracy:.1f}%, macro F1 {report.macro_f1:.1f}%, "
        f"calibration error {report.calibration_error:.1f}%."
    )
    progress.note(f"Always giving the most common answer would be right for {report.majority:.1f}%.")
    if report.held_out < _MIN_TEXTS_TO_COMPARE:
        progress.note("So few texts cannot measure the classifier. It may be much better or worse than these figures.")
    if worst := [scores for scores in report.by_label[:SHOWN_ROWS] if scores.f1 < 100]:
        progress.note("The worst labels:")
        progress.note(f"{'precision':>11}{'recall':>8}{'texts':>8}")
    for scores in worst:
        progress.note(f"{scores.precision:>10.1f}%{scores.recall:>7.1f}%{scores.texts:>8,}  {scores.label}")
    if report.confused:
        progress.note("Most often confused:")
    for label, predicted, count in report.confused[:SHOWN_ROWS]:
        true_name, given_name = ("no label" if name is None else name for name in (label, predicted))
        progress.note(f"{count:>11,}  {true_name} taken for {given_name}")


def warn_unless_better_than_baseline(answers: np.ndarray, has_label: sparse.csr_array, weights: np.ndarray) -> None:
    """Compare the held-out answers with the best constant answer, by McNemar's test with the texts' weights."""
    if len(answers) < _MIN_TEXTS_TO_COMPARE:
        return
    commonest = int((with_no_label(has_label).T @ weights).argmax())
    right, baseline_right = is_right(answers, has_label), is_right(commonest, has_label)
    leads = weights * (right.astype(int) - baseline_right)
    if leads.sum() <= _SIGNIFICANT_LEAD * np.linalg.norm(leads):
        accuracy, baseline = (np.average(hits, weights=weights) for hits in (right, baseline_right))
        is_weighted = bool(np.ptp(weights))
        warn(
            f"the classifier is {'no' if accuracy <= baseline else 'not clearly'} better than the baseline of always "
            f"giving the most common answer ({'weighted ' * is_weighted}accuracy {accuracy:.1%} against "
            f"{baseline:.1%}); check the columns and the labels, and label more texts"
            + ("" if is_weighted else ". If the rare labels matter most, use --balanced (in Python, balanced=True)")
        )
