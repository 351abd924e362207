"""Where a model's vectors lie. All else reads them by indexing, so only this file knows how they are kept."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from multivec.base.text.lines import slices
from multivec.data.vectors.stored import Arrays, Stored

Rows = np.ndarray | slice
_BLOCK = 4096  # rows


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

    def products(self, vector: np.ndarray) -> np.ndarray:
        return np.concatenate([self[run] @ vector for run in slices(len(self), _BLOCK)])

    def quantised(self, bits: int = 8) -> "Storage":
        """With 8 or 4 bits for each number."""
        codes, steps = [], []
        for run in slices(len(self), _BLOCK) or [slice(0)]:
            rows, most = self[run], 2 ** (bits - 1) - 1
            steps.append((np.abs(rows).max(axis=1) / most).astype(np.float32))
            found = np.rint(rows / np.where(steps[-1] > 0, steps[-1], 1)[:, None]).astype(np.int8)
            if bits == 4 and self.dim > 1:
                found = np.pad(found, ((0, 0), (0, self.dim % 2)))
                found = found[:, ::2] << 4 | found[:, 1::2] & 15
            codes.append(found)
        return Quantised(np.vstack(codes), np.concatenate(steps), self.dim)

    @staticmethod
    def joined(parts: Sequence[Any]) -> "Storage":
        """Of quantised parts."""
        return Quantised(np.vstack([p._matrix for p in parts]), np.concatenate([p._steps for p in parts]), parts[0].dim)

    def arrays(self, name: str) -> Arrays:
        return {name: self._matrix}

    @staticmethod
    def restore(stored: Stored, name: str, rows: int | None, dim: int | None) -> "Storage":
        if f"{name}_steps" not in stored:
            return Storage(stored.take(name, np.float32, rows, dim))
        codes = stored.take(name, np.int8, rows, None)
        if dim and codes.shape[1] not in (dim, (dim + 1) // 2):
            raise ValueError(f"{name} does not have rows of {dim} numbers")
        return Quantised(codes, stored.take(f"{name}_steps", np.float32, len(codes)), dim or codes.shape[1])


class Quantised(Storage):
    """Each row is whole numbers times its own step. Half as many bytes as numbers hold two each."""

    def __init__(self, codes: np.ndarray, steps: np.ndarray, dim: int) -> None:
        self._matrix, self._steps, self._dim = codes, steps, dim

    def __getitem__(self, rows: Rows | int) -> np.ndarray:
        codes = self._matrix[rows]
        if codes.shape[-1] < self._dim:
            halves = np.stack([codes >> 4, codes << 4 >> 4], axis=-1)
            codes = halves.reshape(*codes.shape[:-1], 2 * codes.shape[-1])[..., : self._dim]
        return codes * self._steps[rows, None]

    def __reduce__(self) -> tuple[Any, ...]:
        return Quantised, (self._matrix, self._steps, self._dim)

    @property
    def dim(self) -> int:
        return self._dim

    @cached_property
    def scales(self) -> np.ndarray:
        return np.concatenate([inverse_lengths(self[run]) for run in slices(len(self), _BLOCK) or [slice(0)]])

    def take(self, rows: Rows) -> Storage:
        return Quantised(self._matrix[rows], self._steps[rows], self._dim)

    def arrays(self, name: str) -> Arrays:
        return {name: self._matrix, f"{name}_steps": self._steps}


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
