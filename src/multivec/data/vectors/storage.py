"""Hold a model's matrices as float32 or quantised. Other code reads them by indexing, and always gets float32."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from multivec.base.text.lines import slices
from multivec.data.vectors.stored import Arrays, Stored

Rows = np.ndarray | slice  # some rows of a matrix
_BLOCK_ROWS = 4096  # This many rows are converted at a time.
_MAX_COPIED_NUMBERS = 1 << 22  # A matrix is small if it has at most this many numbers, and so fits in the last cache.


class Storage:
    """A matrix whose rows are read as float32. It may be read-only, mapped from a file, or strided."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def __getitem__(self, rows: Rows | int) -> np.ndarray:
        """Read rows. A slice may give a view, which must not be written to."""
        return self._matrix[rows]

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached properties out of a pickle."""
        return Storage, (self._matrix,)

    @property
    def dim(self) -> int:
        return int(self._matrix.shape[1])

    @cached_property
    def is_plain(self) -> bool:
        """Whether each row is one run of float32 numbers, which BLAS and the kernels can read without a copy."""
        matrix = self._matrix
        row_bytes, item_bytes = matrix.strides
        return matrix.dtype == np.float32 and matrix.flags.aligned and item_bytes == 4 and row_bytes >= 4 * self.dim

    def padded(self) -> np.ndarray:
        """View a plain matrix as a contiguous one for a kernel, which must read only the first `dim` columns.

        The rows of a model that was just trained lie some bytes apart, and those of a file do not.
        """
        return as_strided(self._matrix, (len(self), self._matrix.strides[0] // 4), writeable=False)

    @cached_property
    def scales(self) -> np.ndarray:
        """The inverse of each row's length. Searches multiply by it, and so need no copy of a large matrix."""
        return inverse_lengths(self._matrix)

    def take(self, rows: Rows) -> "Storage":
        return Storage(self._matrix[rows])

    def cosines(self, query: np.ndarray, among: Rows = slice(None)) -> np.ndarray:
        """Return the cosine of one unit vector with each of some rows, in a new array."""
        if (columns := self._unit_columns) is not None:
            return query.dot(columns)[among]
        rows, scales = self.take(among), self.scales[among]
        blocks = [slice(None)] if rows.is_plain or not len(rows) else slices(len(rows), _BLOCK_ROWS)
        return np.concatenate([rows[block] @ query for block in blocks]) * scales

    @cached_property
    def _unit_columns(self) -> np.ndarray | None:
        """A normalised and transposed copy of a small matrix, which BLAS multiplies by a vector a fifth faster."""
        if self.is_plain and self._matrix.size <= _MAX_COPIED_NUMBERS:
            return np.multiply(self._matrix.T, self.scales, order="C")
        return None

    def quantised(self, bits: int = 8) -> "Quantised":
        """Round each number to 8 or 4 bits."""
        blocks = slices(len(self), _BLOCK_ROWS) or [slice(0)]
        return Quantised.joined([_quantise(self[rows], bits) for rows in blocks])

    def arrays(self, name: str) -> Arrays:
        return {name: self._matrix}

    @staticmethod
    def restore(stored: Stored, name: str, rows: int | None, dim: int | None) -> "Storage":
        if f"{name}_steps" not in stored:
            return Storage(stored.take(name, np.float32, rows, dim))
        codes = stored.take(name, np.int8, rows, None)
        if dim and codes.shape[1] not in (dim, (dim + 1) // 2):  # A byte holds one code or two.
            raise ValueError(f"{name} does not have rows of {dim} numbers")
        return Quantised(codes, stored.take(f"{name}_steps", np.float32, len(codes)), dim or codes.shape[1])


class Quantised(Storage):
    """A matrix with symmetric scalar quantisation: each row is a row of int8 codes times that row's step.

    With 4 bits, each byte holds two codes, the first in its high half. The codes then have fewer columns than `dim`.
    """

    def __init__(self, codes: np.ndarray, steps: np.ndarray, dim: int) -> None:
        self._matrix, self._steps, self._dim = codes, steps, dim

    @classmethod
    def joined(cls, parts: Sequence["Quantised"]) -> "Quantised":
        """Stack matrices that have the same number of bits."""
        codes = np.vstack([part._matrix for part in parts])
        return cls(codes, np.concatenate([part._steps for part in parts]), parts[0].dim)

    def __getitem__(self, rows: Rows | int) -> np.ndarray:
        codes = self._matrix[rows]
        if codes.shape[-1] < self._dim:
            halves = np.stack([codes >> 4, codes << 4 >> 4], axis=-1)  # The right shifts restore the signs.
            codes = halves.reshape(*codes.shape[:-1], 2 * codes.shape[-1])[..., : self._dim]
        return codes * self._steps[rows, None]

    def __reduce__(self) -> tuple[Any, ...]:
        return Quantised, (self._matrix, self._steps, self._dim)

    @property
    def dim(self) -> int:
        return self._dim

    @cached_property
    def scales(self) -> np.ndarray:
        return np.concatenate([inverse_lengths(self[run]) for run in slices(len(self), _BLOCK_ROWS) or [slice(0)]])

    def take(self, rows: Rows) -> Storage:
        return Quantised(self._matrix[rows], self._steps[rows], self._dim)

    def arrays(self, name: str) -> Arrays:
        return {name: self._matrix, f"{name}_steps": self._steps}


def _quantise(matrix: np.ndarray, bits: int) -> Quantised:
    dim, largest_code = matrix.shape[1], 2 ** (bits - 1) - 1
    steps = (np.abs(matrix).max(axis=1) / largest_code).astype(np.float32)
    codes = np.rint(matrix / np.where(steps > 0, steps, 1)[:, None]).astype(np.int8)
    if bits == 4 and dim > 1:
        codes = np.pad(codes, ((0, 0), (0, dim % 2)))
        codes = (codes[:, ::2] << 4) | (codes[:, 1::2] & 0x0F)  # Two codes share a byte.
    return Quantised(codes, steps, dim)


def inverse_lengths(matrix: np.ndarray) -> np.ndarray:
    """Return 1 divided by each row's length, or 0 for a row of zeros."""
    with np.errstate(over="ignore"):
        squares = np.einsum("...i,...i->...", matrix, matrix)
    if not np.isfinite(squares).all():  # The squares overflowed float32.
        squares = np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64)
    lengths = np.sqrt(squares)
    return np.divide(1, lengths, out=np.zeros(lengths.shape, np.float32), where=lengths > 0)


def unit(matrix: np.ndarray) -> np.ndarray:
    """Return a float32 copy whose rows have length 1. Rows of zeros stay zeros."""
    matrix = np.asarray(matrix, np.float32)
    return matrix * inverse_lengths(matrix)[..., None]


def row_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine of each row of `first` with the same row of `second`."""
    # In float64 no square overflows, and the order of the additions hardly ever shows in the rounded result.
    products = partial(np.einsum, "ij,ij->i", dtype=np.float64)
    lengths = np.sqrt(products(first, first) * products(second, second))
    return (products(first, second) / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    """Do what `row_cosines` does for two vectors, which are too little work for arrays."""
    first, second = first.astype(np.float64), second.astype(np.float64)
    length = math.sqrt(first.dot(first) * second.dot(second))
    return float(np.float32(first.dot(second) / (length or 1)))
