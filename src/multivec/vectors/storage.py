"""Where a model's vectors lie. All else reads them by indexing, so only this file knows how they are kept."""

from functools import cached_property
from typing import Any

import numpy as np

from multivec.vectors.stored import Arrays, Stored

Rows = np.ndarray | slice


class Storage:
    """A matrix whose rows are read as float32. It may be read-only, mapped from a file, or strided."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def __getitem__(self, rows: Rows | int) -> np.ndarray:
        """A slice may give a view, which must not be written to."""
        return self._matrix[rows]

    def __reduce__(self) -> tuple[Any, ...]:
        return Storage, (self._matrix,)

    @property
    def dim(self) -> int:
        return int(self._matrix.shape[1])

    @cached_property
    def scales(self) -> np.ndarray:
        """What gives each row length 1. Searches use it in place of a normalised copy."""
        return inverse_lengths(self._matrix)

    def take(self, rows: Rows) -> "Storage":
        return Storage(self._matrix[rows])

    def arrays(self, name: str) -> Arrays:
        return {name: self._matrix}

    @classmethod
    def restore(cls, stored: Stored, name: str, rows: int | None, dim: int | None) -> "Storage":
        return cls(stored.take(name, np.float32, rows, dim))


def inverse_lengths(matrix: np.ndarray) -> np.ndarray:
    """What scales each row to length 1; 0 for a row of zeros."""
    with np.errstate(over="ignore"):
        squares = np.einsum("...i,...i->...", matrix, matrix)
    if not np.isfinite(squares).all():
        squares = np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64)
    lengths = np.sqrt(squares)
    return np.divide(1, lengths, out=np.zeros(lengths.shape, np.float32), where=lengths > 0)


def unit(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy whose rows have length 1. Rows of zeros stay zeros."""
    matrix = np.asarray(matrix, np.float32)
    return matrix * inverse_lengths(matrix)[..., None]


def row_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (unit(first) * unit(second)).sum(axis=1).clip(-1, 1)
