"""Sum amounts for pairs of integers in bounded memory, with an open-addressed hash table."""

import numpy as np

from multivec.engines.alignment import kernels

_CHUNK = 1 << 16  # pairs that are added between two checks of the table's load
_HALF_BITS = np.uint64(32)
# A key is the two integers side by side, times an odd constant. Its top bits are then a hash (Fibonacci hashing), and
# the inverse of the constant gives the pair back.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_UNMIX = np.uint64(pow(int(_MIX), -1, 2**64))


class Tally:
    """A sum for each pair of integers. Once more than `limit` pairs are held, the smaller half of them is dropped."""

    def __init__(self, limit: int, expected: int = 0) -> None:
        """The table starts with room for the `expected` number of pairs, which spares it the time to grow."""
        self._limit = limit
        self._clear(max(4 * _CHUNK, 2 << min(expected, limit).bit_length()))

    def add(self, first: np.ndarray, second: np.ndarray, amounts: np.ndarray) -> None:
        """Add `amounts[n]` to the sum of the pair `(first[n], second[n])`."""
        # The first integer is raised by 1, since the key 0 marks a free slot.
        keys = ((first + 1).astype(np.uint64) << _HALF_BITS | second.astype(np.uint64)) * _MIX
        for start in range(0, len(keys), _CHUNK):
            if self._used > self._limit:
                self._rebuild(len(self._slots), keep=self._limit // 2)
            elif self._used > len(self._slots) // 2:
                self._rebuild(2 * len(self._slots), keep=self._used)
            self._insert(keys[start : start + _CHUNK], amounts[start : start + _CHUNK])

    def largest(self, count: int, least: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the first integers, second integers and sums of up to `count` pairs whose sums exceed `least`.

        They are the pairs with the largest sums, sorted by their integers.
        """
        keys, sums = self._largest(count, least)
        keys *= _UNMIX
        order = np.argsort(keys)
        keys = keys[order]
        return (keys >> _HALF_BITS).astype(np.int64) - 1, keys.astype(np.uint32), sums[order]

    def _clear(self, size: int) -> None:
        self._slots = np.zeros(size, np.uint64)
        self._sums = np.zeros(size, np.float64)
        self._used = 0

    def _rebuild(self, size: int, keep: int) -> None:
        keys, sums = self._largest(keep, 0)
        self._clear(size)
        self._insert(keys, sums)

    def _insert(self, keys: np.ndarray, amounts: np.ndarray) -> None:
        slot_bits = len(self._slots).bit_length() - 1
        self._used += kernels.accumulate(keys, amounts, self._slots, self._sums, np.uint64(64 - slot_bits))

    def _largest(self, count: int, least: float) -> tuple[np.ndarray, np.ndarray]:
        slots = np.flatnonzero(self._sums > least)
        if len(slots) > count:
            sums = self._sums[slots]
            largest_dropped = np.partition(sums, -count - 1)[-count - 1]
            slots = slots[sums > largest_dropped]
        return self._slots[slots], self._sums[slots].astype(np.float32)
