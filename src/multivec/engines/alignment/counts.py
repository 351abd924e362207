"""The expected counts of one pass, and the table that they make."""

from typing import NamedTuple

import numpy as np

from multivec.data.vectors.translation_table import MOST_LINKS, TranslationTable, Units
from multivec.engines.alignment.hmm import USUAL_ORDER
from multivec.engines.alignment.tally import Tally

_HELD = 4_000_000  # pairs of words while counting
_LEAST_KEPT = 0.03
_LEARNED_ORDER = 0.4  # confident links show too little reordering, so the usual order keeps the larger share


class Expected(NamedTuple):
    """From one batch. Words are rows of the vocabularies, or -1."""

    seen: list[np.ndarray]  # each side's words
    linked: list[np.ndarray]  # each side's word of every link
    amounts: np.ndarray  # float32, for every link
    jumps: np.ndarray


class Counts:
    def __init__(self, keys: list[np.ndarray], stem: int) -> None:
        """`keys` are those that `spell` gives each side's vocabulary."""
        self._keys, self._stem = keys, stem
        self._seen, self._linked = ([np.zeros(len(side)) for side in keys] for _ in range(2))
        self._links = Tally(_HELD)
        self._jumps = 100 * USUAL_ORDER.astype(np.float64)

    def add(self, expected: Expected) -> None:
        for side in (0, 1):
            np.add.at(self._seen[side], expected.seen[side], 1.0)
            np.add.at(self._linked[side], expected.linked[side], expected.amounts.astype(np.float64))
        first, second = expected.linked
        known = (first >= 0) & (second >= 0)
        self._links.add(first[known], second[known], expected.amounts[known])
        self._jumps += expected.jumps

    def table(self) -> TranslationTable:
        *words, amounts = self._links.largest(_HELD)
        spelled = Tally(_HELD)
        for level in (0, 1):
            first, second = (keys[rows, level].astype(np.int64) for keys, rows in zip(self._keys, words, strict=True))
            spelled.add(first, second, amounts)
        *keys, counts = spelled.largest(MOST_LINKS, _LEAST_KEPT)
        jumps = _LEARNED_ORDER * self._jumps / self._jumps.sum(axis=1, keepdims=True)
        (first_units, first), (second_units, second) = (self._units(side, keys[side]) for side in (0, 1))
        jumps += (1 - _LEARNED_ORDER) * USUAL_ORDER
        return TranslationTable.of((first_units, second_units), first, second, counts, jumps, self._stem)

    def _units(self, side: int, linked_keys: np.ndarray) -> tuple[Units, np.ndarray]:
        """Those that have a link, and the place among them of each key."""
        met = np.flatnonzero(self._seen[side])
        known, units = np.unique(self._keys[side][met].ravel(), return_inverse=True)
        kept, places = np.unique(linked_keys, return_inverse=True)
        sums = (np.bincount(units, np.repeat(values[side][met], 2)) for values in (self._seen, self._linked))
        seen, linked = (values[np.searchsorted(known, kept)].astype(np.float32) for values in sums)
        return Units(kept.astype(np.uint32), seen, linked), places
