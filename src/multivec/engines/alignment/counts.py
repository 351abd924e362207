"""Run the M-step of the aligner's EM: add up one pass's expected counts, and make a translation table of them."""

from typing import NamedTuple

import numpy as np

from multivec.data.vectors.translation_table import MOST_LINKS, TranslationTable, Units
from multivec.engines.alignment.hmm import PRIOR_JUMPS
from multivec.engines.alignment.keys import STEM, WORD
from multivec.engines.alignment.tally import Tally

_MAX_PAIRS = 4_000_000  # pairs of words that are held while counting
_MIN_COUNT = 0.03  # a pair with a smaller expected count is left out of the table
_PRIOR_JUMP_COUNT = 100  # the prior jump weights count as this many observed jumps
_LEARNED_JUMP_SHARE = 0.4  # confident links show too little reordering, so the prior keeps the larger share


class BatchCounts(NamedTuple):
    """The E-step's result for one batch. Words are indices into the vocabularies, or -1."""

    tokens: list[np.ndarray]  # for each side, the word of every token
    linked_words: list[np.ndarray]  # for each side, the word of every link
    link_counts: np.ndarray  # float32: the expected count of every link
    jumps: np.ndarray  # for each direction, the count of each jump


class ExpectedCounts:
    """The counts of one pass. `keys` has what `word_keys` gives for each side's vocabulary and `stem_length`."""

    def __init__(self, keys: list[np.ndarray], stem_length: int) -> None:
        self._keys = keys
        self._stem_length = stem_length
        self._occurrences = [np.zeros(len(side)) for side in keys]  # for each side and word
        self._link_totals = [np.zeros(len(side)) for side in keys]
        self._word_pairs = Tally(_MAX_PAIRS)
        self._jumps = _PRIOR_JUMP_COUNT * PRIOR_JUMPS.astype(np.float64)

    def add(self, batch: BatchCounts) -> None:
        for side in (0, 1):
            np.add.at(self._occurrences[side], batch.tokens[side], 1.0)
            np.add.at(self._link_totals[side], batch.linked_words[side], batch.link_counts.astype(np.float64))
        first, second = batch.linked_words
        are_known = (first >= 0) & (second >= 0)
        self._word_pairs.add(first[are_known], second[are_known], batch.link_counts[are_known])
        self._jumps += batch.jumps

    def table(self) -> TranslationTable:
        """Make the table. Each pair of words counts once for the words' keys, and once for their stems' keys."""
        first_words, second_words, word_counts = self._word_pairs.largest(_MAX_PAIRS)
        key_pairs = Tally(_MAX_PAIRS, expected=len(word_counts))
        for level in (WORD, STEM):
            first_keys, second_keys = self._keys[0][first_words, level], self._keys[1][second_words, level]
            key_pairs.add(first_keys.astype(np.int64), second_keys.astype(np.int64), word_counts)
        first_keys, second_keys, counts = key_pairs.largest(MOST_LINKS, _MIN_COUNT)
        first_units, rows = self._units(0, first_keys)
        second_units, columns = self._units(1, second_keys)
        jumps = _LEARNED_JUMP_SHARE * self._jumps / self._jumps.sum(axis=1, keepdims=True)
        jumps += (1 - _LEARNED_JUMP_SHARE) * PRIOR_JUMPS
        return TranslationTable.of((first_units, second_units), rows, columns, counts, jumps, self._stem_length)

    def _units(self, side: int, linked_keys: np.ndarray) -> tuple[Units, np.ndarray]:
        """Return the distinct words and stems among `linked_keys` with their totals, and each key's index in those."""
        seen_words = np.flatnonzero(self._occurrences[side])
        seen_keys, key_indices = np.unique(self._keys[side][seen_words].ravel(), return_inverse=True)
        unit_keys, unit_indices = np.unique(linked_keys, return_inverse=True)

        def by_unit(by_word: np.ndarray) -> np.ndarray:
            by_key = np.bincount(key_indices, np.repeat(by_word[seen_words], 2))  # for the word, and for its stem
            return by_key[np.searchsorted(seen_keys, unit_keys)].astype(np.float32)

        totals = by_unit(self._occurrences[side]), by_unit(self._link_totals[side])
        return Units(unit_keys.astype(np.uint32), *totals), unit_indices
