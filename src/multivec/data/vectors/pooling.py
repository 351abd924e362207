"""A text's vector as a weighted mean of its words'."""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.lines import Lines

_NO_DIRECTIONS = np.empty((0, 0))


def pool(vectors: np.ndarray, weights: np.ndarray, lines: Lines, removed: np.ndarray | None = None) -> np.ndarray:
    """A row for each line, less its parts along the unit rows of `removed`. A line with no weight gets zeros."""
    dim = vectors.shape[1]
    means = np.empty((lines.line_count, dim), np.float32)
    directions = _NO_DIRECTIONS if removed is None else np.array(removed, np.float64, order="C")
    _means(np.ascontiguousarray(vectors), weights, lines.for_kernels(), directions, np.empty(dim), means)
    return means


@kernel
def _means(
    vectors: np.ndarray,
    weights: np.ndarray,
    lines: Lines,
    directions: np.ndarray,
    total: np.ndarray,
    means: np.ndarray,
) -> None:
    # Not a matrix product, whose rounding depends on the batch; and in float64, since a line may be a whole book.
    dim = len(total)
    for line in range(len(means)):
        for d in range(dim):
            total[d] = 0
        mass = 0.0
        for i in range(lines.starts[line], lines.starts[line + 1]):
            word = np.uint64(lines.tokens[i])
            weight = np.float64(weights[word])
            mass += weight
            for d in range(dim):
                total[d] += weight * vectors[word, d]
        for direction in range(len(directions)):
            along = 0.0
            for d in range(dim):
                along += total[d] * directions[direction, d]
            for d in range(dim):
                total[d] -= along * directions[direction, d]
        scale = 1 / mass if mass > 0 else 0.0
        for d in range(dim):
            means[line, d] = total[d] * scale
