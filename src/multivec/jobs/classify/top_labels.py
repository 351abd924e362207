"""Picks each text's likeliest labels from a matrix of probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np

from multivec.data.vectors.stored import Name

RankedLabels = list[tuple[Name, float]]  # labels with their probabilities, the likeliest first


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
