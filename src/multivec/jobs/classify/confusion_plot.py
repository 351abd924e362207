"""Draws a confusion matrix with Matplotlib, which needs the `plot` extra."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from multivec.base.checks import check_count
from multivec.base.figures import new_figure, text_style
from multivec.data.vectors.stored import Name
from multivec.jobs.classify.metrics import Confusion, LabelScores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A longer label is cut short.
_MAX_LABEL_LENGTH = 50


def plot_confusion(by_label: Sequence[LabelScores], confused: Sequence[Confusion], max_labels: int) -> "Figure":
    """Draw a row for each true label and a column for each predicted one. A cell's colour is its share of the row."""
    check_count("max_labels", max_labels)
    cells = Counter({(true, given): count for true, given, count in confused})
    cells.update({(scores.label, scores.label): round(scores.recall * scores.texts / 100) for scores in by_label})
    row_totals = Counter[Name | None]()
    for (true, _), count in cells.items():
        row_totals[true] += count

    # The labels of the most frequent mistakes come first, so that those mistakes are in the figure.
    by_mistakes = [label for true, given, _ in confused for label in (true, given)]
    labels = list(dict.fromkeys([*by_mistakes, *(scores.label for scores in by_label)]))
    shown = sorted(labels[:max_labels], key=lambda label: (label is None, isinstance(label, str), label))
    counts = np.array([[cells[true, given] for given in shown] for true in shown])
    shares = counts / np.array([[max(row_totals[true], 1)] for true in shown])

    names = [f"{'(no label)' if label is None else label!s:.{_MAX_LABEL_LENGTH}}" for label in shown]
    side = 1.8 + 0.38 * len(shown) + 0.07 * max(map(len, names))  # in inches
    figure, axes = new_figure(side, side)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize="small")
    style = text_style(names)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", **style)
    axes.set_yticks(range(len(names)), names, **style)
    axes.tick_params(length=0)
    axes.set(xlabel="predicted label", ylabel="true label")
    if len(shown) < len(labels):
        axes.set_title(f"The {len(shown)} most confused of {len(labels):,} labels")
    return figure
