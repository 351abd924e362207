"""Sums for pairs of numbers, in bounded memory."""

import numpy as np

from multivec.engines.alignment import kernels

_CHUNK = 1 << 16
_HALF = np.uint64(32)
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that mixing can be undone
_UNMIX = np.uint64(pow(int(_MIX), -1, 2**64))


class Tally:
    """When more than `limit` pairs are held, the half with the smaller sums is forgotten."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._clear(4 * _CHUNK)

    def add(self, first: np.ndarray, second: np.ndarray, amounts: np.ndarray) -> None:
        keys = ((first + 1).astype(np.uint64) << _HALF | second.astype(np.uint64)) * _MIX  # never 0
        for at in range(0, len(keys), _CHUNK):
            if self._used > min(self._limit, len(self._slots) // 2):
                full = self._used > self._limit
                held = self._largest(self._limit // 2 if full else self._used, 0)
                self._clear(len(self._slots) * (1 if full else 2))
                self._insert(*held)
            self._insert(keys[at : at + _CHUNK], amounts[at : at + _CHUNK])

    def largest(self, count: int, least: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Up to `count` pairs whose sums exceed `least`, in order, and the sums."""
        keys, sums = self._largest(count, least)
        keys *= _UNMIX
        order = np.argsort(keys)
        keys = keys[order]
        return (keys >> _HALF).astype(np.int64) - 1, keys.astype(np.uint32), sums[order]

    def _clear(self, size: int) -> None:
        self._slots, self._sums, self._used = np.zeros(size, np.uint64), np.zeros(size, np.float64), 0

    def _insert(self, keys: np.ndarray, amounts: np.ndarray) -> None:
        shift = np.uint64(65 - len(self._slots).bit_length())
        self._used += kernels.accumulate(keys, amounts, self._slots, self._sums, shift)

    def _largest(self, count: int, least: float) -> tuple[np.ndarray, np.ndarray]:
        held = np.flatnonzero(self._sums > least)
        if len(held) > count:
            sums = self._sums[held]
            held = held[sums > np.partition(sums, -count - 1)[-count - 1]]
        return self._slots[held], self._sums[held].astype(np.float32)
