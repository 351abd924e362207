"""Weighs the features of a table's rows by their inverse document frequency.

    idf = log(N / max(df - 1, 1))

`N` is the number of distinct rows, and `df` the number of those that have the feature. One is subtracted so that a
feature does not count as common just because the two rows that are compared both have it.

A word of a repeated passage weighs at most `discount * log(N)`. A whole cell's *rarity* is the idf of its value divided
by `log(N)`. It is 1 for a name that no third row has, and near 0 in a constant column.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.text.lines import Lines
from multivec.engines.near_duplicates.features import ColumnFeatures


class WeightedRows(NamedTuple):
    """The rows of a table as sets of weighted features. Kernels take this tuple."""

    features: Lines  # each row's features, the rarest first; they are numbered in that order
    weights: np.ndarray  # one for each entry of `features`
    column_of_feature: np.ndarray
    kinds: np.ndarray  # each feature's kind
    holds_names: np.ndarray  # one for each column
    rarities: np.ndarray  # a row for each row, and a column for each column; it is 0 for an empty cell


def weigh(columns: Sequence[ColumnFeatures], by_idf: bool = True) -> tuple[WeightedRows, np.ndarray]:
    """Weigh a table's features. Without `by_idf` they all weigh the same.

    Returns:
        The distinct rows, in the order in which they first occur, and for each of the table's rows the one it equals.
    """
    cell_hashes = np.stack([_cell_hashes(column, seed) for seed, column in enumerate(columns)], axis=1)
    first_rows, distinct_of_row = _first_occurrences(cell_hashes.sum(axis=1))
    row_count = max(len(first_rows), 2)  # A single row would have an idf of 0.

    def idf(document_frequency: np.ndarray) -> np.ndarray:
        return np.log(row_count / np.maximum(document_frequency - 1, 1)).astype(np.float32)

    rarities = np.zeros((len(first_rows), len(columns)), np.float32)
    for number, hashes in enumerate(cell_hashes[first_rows].T):
        _, values, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        rarities[:, number] = (hashes != 0) * idf(counts)[values] / np.log(row_count)

    parts = [column.cells[column.cell_of_row[first_rows]] for column in columns]
    matrix = sparse.hstack(parts, format="csr") if len(parts) > 1 else parts[0]
    document_frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
    rarest_first = np.argsort(document_frequency, kind="stable")
    matrix = matrix.tocsc()[:, rarest_first].tocsr()  # This also sorts each row's features.
    weights = matrix.data
    if by_idf:
        weights = np.minimum(
            idf(document_frequency[rarest_first])[matrix.indices], weights * np.log(row_count, dtype="f")
        )

    column_of_feature = np.repeat(np.arange(len(columns), dtype=np.int32), [part.shape[1] for part in parts])
    kinds = np.concatenate([column.kinds for column in columns])
    holds_names = np.array([column.holds_names for column in columns])
    features = Lines(matrix.indices, matrix.indptr).for_kernels()
    rows = WeightedRows(features, weights, column_of_feature[rarest_first], kinds[rarest_first], holds_names, rarities)
    return rows, distinct_of_row


def _cell_hashes(column: ColumnFeatures, seed: int) -> np.ndarray:
    """Hash each row's cell as the sum of its features' random numbers. An empty cell gets 0."""
    feature_hashes = np.random.default_rng(seed).integers(2**64, size=len(column.kinds), dtype=np.uint64)
    cells = Lines(column.cells.indices, column.cells.indptr).matrix(len(feature_hashes), np.uint64)
    return (cells @ feature_hashes)[column.cell_of_row]


def _first_occurrences(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the positions where a new value occurs, and for each value its index among those."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return np.unique(firsts[inverse], return_inverse=True)
