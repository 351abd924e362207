"""Mean pooling: a text's vector is the weighted mean of its words' vectors."""

import numpy as np

from multivec.base.system.compiler import inlined, kernel
from multivec.base.text.lines import Lines

_NO_DIRECTIONS = np.empty((0, 0))


def pool(vectors: np.ndarray, weights: np.ndarray, lines: Lines, removed: np.ndarray | None = None) -> np.ndarray:
    """Average the vectors of each line's tokens.

    Args:
        vectors: The matrix whose rows the tokens name.
        weights: A weight for each of those rows.
        lines: The texts.
        removed: Unit rows whose directions are projected out of the result, as SIF does with the common component.

    Returns:
        A float32 row for each line. A line whose weights add up to 0 gets zeros.
    """
    dim = vectors.shape[1]
    means = np.empty((lines.line_count, dim), np.float32)
    directions = directions_of(removed)
    _weighted_means(np.ascontiguousarray(vectors), weights, lines.for_kernels(), directions, np.empty(dim), means)
    return means


def directions_of(removed: np.ndarray | None) -> np.ndarray:
    """Convert the argument `removed` of `pool` for the kernels."""
    return _NO_DIRECTIONS if removed is None else np.array(removed, np.float64, order="C")


@kernel
def _weighted_means(
    vectors: np.ndarray,
    weights: np.ndarray,
    lines: Lines,
    directions: np.ndarray,
    total: np.ndarray,
    means: np.ndarray,
) -> None:
    for line in range(len(means)):
        tokens = lines.tokens[lines.starts[line] : lines.starts[line + 1]]
        write_mean(vectors, weights, tokens, directions, total, means[line])


@inlined
def write_mean(
    vectors: np.ndarray,
    weights: np.ndarray,
    tokens: np.ndarray,
    directions: np.ndarray,
    total: np.ndarray,
    mean: np.ndarray,
) -> None:
    """Pool one line. `total` is a work array. It is float64, because a line may be as long as a book."""
    # This is not a matrix product, whose rounding would make a line's mean depend on its batch.
    dim = len(total)
    for d in range(dim):
        total[d] = 0
    total_weight = 0.0
    for i in range(len(tokens)):
        word = np.uint64(tokens[i])
        weight = np.float64(weights[word])
        total_weight += weight
        for d in range(dim):
            total[d] += weight * vectors[word, d]
    for direction in range(len(directions)):
        projection = 0.0
        for d in range(dim):
            projection += total[d] * directions[direction, d]
        for d in range(dim):
            total[d] -= projection * directions[direction, d]
    scale = 1 / total_weight if total_weight > 0 else 0.0
    for d in range(dim):
        mean[d] = total[d] * scale
