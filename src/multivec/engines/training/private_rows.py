"""Allocate the memory for a worker's private copies of rows. `kernels/copies.py` explains why workers copy rows."""

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.engines.training.kernels.copies import SHARED, UNCOPIED, USED, RowCopies
from multivec.engines.training.kernels.step_buffer import unshared_zeros


class PrivateRows:
    """One worker's copies. Rows are copied on first use and released after each merge, so few take memory at once."""

    def __init__(
        self,
        weights: np.ndarray,
        is_private: np.ndarray,
        *,
        keep_originals: bool = False,
        slots: np.ndarray | None = None,
    ) -> None:
        """Reserve room for the copies. The system provides the memory only as it is touched.

        Args:
            weights: The shared weight matrix.
            is_private: A bool for each row, which says whether the worker trains a copy of it. Later rows are shared.
            keep_originals: Whether to keep each row as it was when copied. A merge needs that if other workers change
                the shared rows in the meantime.
            slots: An int32 array to use as `RowCopies.slots`. `Lockstep` passes a row of a shared matrix.
        """
        capacity = int(np.count_nonzero(is_private)) + 1  # Slot 0 is unused.
        stride = weights.shape[1]
        self._weights = weights  # The kernels hold only its address.
        self._values = padded_zeros(capacity, stride)
        self._originals = padded_zeros(capacity if keep_originals else 0, stride)
        if slots is None:
            is_private = np.append(is_private[: np.flatnonzero(is_private).max(initial=-1) + 1], False)
            slots = np.empty(len(is_private), np.int32)
        slots[:] = np.where(is_private, np.int32(UNCOPIED), np.int32(SHARED))
        self.copies = RowCopies(
            slots=slots,
            rows=np.zeros(capacity, np.int32),
            last=unshared_zeros(2, np.int64),
            shared=weights.ctypes.data,
            private=self._values.ctypes.data,
            originals=self._originals.ctypes.data if keep_originals else 0,
            row_bytes=4 * stride,
        )

    @classmethod
    def none(cls, weights: np.ndarray) -> "PrivateRows":
        """Copy no row, so that the kernels change `weights` in place."""
        return cls(weights, np.zeros(0, bool))

    def copied_rows(self) -> np.ndarray:
        """Return the numbers of the rows that have a copy."""
        return self.copies.rows[1 : self.copies.last[USED] + 1]

    def release(self) -> None:
        """Forget all copies, so that each row is copied afresh when it is next used."""
        self.copies.slots[self.copied_rows()] = UNCOPIED
        self.copies.last[:] = 0
