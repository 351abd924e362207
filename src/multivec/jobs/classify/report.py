"""Reports the hyperparameters that training chose for a classifier, and how well it labels held-out texts."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from multivec.data.vectors.stored import Name


class Confusion(NamedTuple):
    """A mistake that the classifier made on held-out texts.

    Attributes:
        label: The true label.
        predicted: The label that the classifier gave instead.
        texts: The number of held-out texts with this mistake.
    """

    label: Name
    predicted: Name
    texts: int


@dataclass(frozen=True, repr=False)
class ClassifierReport:
    """What training chose, and how well the classifier labels texts that were held out from it.

    With a small training set, the figures come from five-fold cross-validation. With a large one, they come from a
    single held-out fold. The classifier itself is trained on all the texts.

    `pandas.DataFrame([report])` has a column for each attribute, and `pandas.DataFrame(report.confused)` lists the
    mistakes.

    Attributes:
        accuracy: The percentage of held-out texts whose likeliest label is right. If a text has several labels, any of
            them counts as right.
        calibration_error: The expected calibration error (ECE), in percentage points. The texts are put into ten bins
            of equal width by their likeliest label's probability. The ECE is the gap between a bin's mean probability
            and its accuracy, averaged over the bins with their sizes as weights.
        held_out: The number of held-out texts.
        confused: Up to five of the most frequent mistakes, each a `Confusion`, the most frequent first.
        features: The kinds of features that were chosen, such as "words" and "word pairs".
        cost: The chosen `C` of the support vector machines. A higher cost means weaker regularisation.
        epochs: The number of passes over the texts that the final training took.

    Example:
        >>> texts = [f"{word} number {n}" for n in range(20) for word in ("dog", "bread")]
        >>> report = multivec.classifier(texts, ["pets", "food"] * 20, progress=False).report
        >>> report.accuracy, report.held_out, report.confused
        (100.0, 40, [])
    """

    accuracy: float
    calibration_error: float
    held_out: int
    confused: list[Confusion]
    features: list[str]
    cost: float
    epochs: int

    def __repr__(self) -> str:
        return (
            f"ClassifierReport(accuracy={self.accuracy:.1f}, calibration_error={self.calibration_error:.1f}, "
            f"held_out={self.held_out}, confused={self.confused}, features={self.features}, "
            f"cost={self.cost}, epochs={self.epochs})"
        )


def report_as_dict(report: ClassifierReport) -> dict[str, Any]:
    """Give the report as plain values, as a file stores it and `info` shows it."""
    return asdict(report) | {"confused": [tuple(confusion) for confusion in report.confused]}


def report_from_dict(values: dict[str, Any]) -> ClassifierReport:
    report = ClassifierReport(**values)
    return replace(report, confused=[Confusion(*confusion) for confusion in report.confused])
