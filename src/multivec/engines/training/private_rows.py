"""The memory behind a worker's private copies of rows."""

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.engines.training.kernels.copies import SHARED, UNCOPIED, USED, Copies
from multivec.engines.training.kernels.steps import unshared_zeros


class PrivateRows:
    """Rows are copied on first use and released after each merge, so only the touched ones take memory."""

    def __init__(
        self, weights: np.ndarray, private: np.ndarray, *, originals: bool = False, slots: np.ndarray | None = None
    ) -> None:
        """`private` marks the rows to copy. `originals` is for weights that others change in the meantime."""
        capacity, stride = int(np.count_nonzero(private)) + 1, weights.shape[1]
        self._weights = weights
        self._values = padded_zeros(capacity, stride)
        self._originals = padded_zeros(capacity * originals, stride)
        slots = np.empty(len(private), np.int32) if slots is None else slots
        slots[:] = np.where(private, np.int32(UNCOPIED), np.int32(SHARED))
        self.copies = Copies(
            slots=slots,
            rows=np.zeros(capacity, np.int32),
            last=unshared_zeros(2, np.int64),
            shared=weights.ctypes.data,
            private=self._values.ctypes.data,
            originals=self._originals.ctypes.data if originals else 0,
            size=4 * stride,
        )

    @classmethod
    def none(cls, weights: np.ndarray) -> "PrivateRows":
        """Every row is used where it lies."""
        return cls(weights, np.zeros(len(weights), bool))

    def held(self) -> tuple[np.ndarray, np.ndarray]:
        """The copied rows' numbers and their values, as views."""
        end = self.copies.last[USED] + 1
        return self.copies.rows[1:end], self._values[1:end]

    def release(self) -> None:
        self.copies.slots[self.held()[0]] = UNCOPIED
        self.copies.last[:] = 0
