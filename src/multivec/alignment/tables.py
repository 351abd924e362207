"""What the aligner has learned, as a lexical model.

A unit is a word or a stem. For each side, the stored arrays hold the units' sorted `keys` and how often each was
`seen` and `linked`. `link_starts`, `link_partners` and `link_counts` are a sparse matrix with a row for each unit of
the first side, and `jumps` is the word order.
"""

from dataclasses import dataclass

import numpy as np

from multivec.alignment import kernels
from multivec.alignment.decoder import USUAL_ORDER
from multivec.errors import InputError
from multivec.space import Arrays
from multivec.text.lines import Lines, ranges

SIDES = ("first", "second")
_WORD_SHARE = 0.6  # of the lift between frequent words; their stems give the rest
_PRIOR = 3  # occurrences that a unit needs before its own counts weigh as much as what it backs off to
_NULL_ODDS = 0.07  # for a word that is linked as often as most


@dataclass(frozen=True, eq=False)
class Words:
    """One side's words as the kernel needs them, a row each."""

    ids: np.ndarray  # uint32: the word's unit, the stem's unit, the stem's key
    weights: np.ndarray  # the scale of the word's counts and of the stem's, trust in the word, the stem's rarity
    nulls: np.ndarray


class Tables:
    """Stored counts, ready for use. `discount` is taken off every count: 1 forgets any single pair of lines."""

    def __init__(self, arrays: Arrays, discount: float = 0) -> None:
        _check(arrays)
        self.jumps = arrays["jumps"].astype(np.float32)
        self.keys = [arrays[f"{side}_keys"] for side in SIDES]
        # One more unit, with no counts, stands for all that the tables lack.
        self._seen, self._linked = (
            [np.append(np.maximum(arrays[f"{side}_{name}"] - discount, 0), 0) for side in SIDES]
            for name in ("seen", "linked")
        )
        starts, counts = arrays["link_starts"], np.maximum(arrays["link_counts"] - discount, 0)
        self.links = (
            np.append(starts, starts[-1]).astype(np.uint64),
            arrays["link_partners"].astype(np.uint32),
            (counts * counts / (counts + 1)).astype(np.float32),  # a sparse prior, much as in variational Bayes
        )

    def words(self, side: int, keys: np.ndarray) -> Words:
        """`keys` come from `spell`."""
        distinct, inverse = np.unique(keys, return_inverse=True)  # a search is much faster in order
        known = self.keys[side]
        at = np.searchsorted(known, distinct)
        units = np.where(np.append(known, 0)[at] == distinct, at, len(known))[inverse].reshape(keys.shape)
        ids = np.column_stack([units, keys[:, 1]]).astype(np.uint32)
        ids[-1, 2] = side  # two tokens -1 are not spelt alike

        all_seen, all_linked = (counts[side].sum() / 2 + 1 for counts in (self._seen, self._linked))
        seen, (linked, stem_linked) = self._seen[side][units[:, 0]], self._linked[side][units].T
        weights = [
            np.sqrt(_WORD_SHARE * all_linked) / (linked + _PRIOR),
            np.sqrt(all_linked) / (stem_linked + _PRIOR),
            np.sqrt(_WORD_SHARE) * linked / (linked + _PRIOR),
            _PRIOR / (stem_linked + _PRIOR),
        ]
        usual = min(all_linked / all_seen, 0.95)
        share = (np.minimum(linked, seen) + _PRIOR * usual) / (seen + _PRIOR)
        nulls = _NULL_ODDS * (1 - share) / share * usual / (1 - usual)
        return Words(ids, np.column_stack(weights).astype(np.float32), nulls.astype(np.float32))


class Counted:
    """The tables as the lexical model of one batch."""

    def __init__(self, tables: Tables, words: tuple[Words, Words], first: Lines, second: Lines) -> None:
        self.jumps, self._tables = tables.jumps, tables
        self._first, self._second = (
            (side.ids.take(lines.tokens, axis=0), side.weights.take(lines.tokens, axis=0))
            for side, lines in zip(words, (first, second), strict=True)
        )
        self.nulls = words[0].nulls[first.tokens], words[1].nulls[second.tokens]
        self.rarities = self._first[1][:, 3], self._second[1][:, 3]

    def lifts(self, pieces: np.ndarray) -> np.ndarray:
        rows = np.repeat(pieces, pieces[:, 1], axis=0)
        rows[:, 0] = ranges(pieces[:, 0], pieces[:, 1])
        rows[:, 1] = np.cumsum(rows[:, 3]) - rows[:, 3]
        ids = self._first[0].take(rows[:, 0], axis=0).astype(np.uint64)
        rows = rows.take(np.argsort(ids[:, 1] << np.uint64(32) | ids[:, 0]), axis=0).view(np.uint64)
        dense = np.zeros(len(self._tables.keys[1]) + 1, np.float32)
        lifts = np.empty(pieces[:, 1] @ pieces[:, 3], np.float32)
        kernels.table_lifts(rows, *self._first, *self._second, *self._tables.links, dense, lifts)
        return lifts


def _check(arrays: Arrays) -> None:
    """The kernels do not check their indices."""
    try:
        starts, partners = arrays["link_starts"], arrays["link_partners"]
        sound = (
            all(arrays[f"{s}_keys"].shape == arrays[f"{s}_seen"].shape == arrays[f"{s}_linked"].shape for s in SIDES)
            and starts.shape == (len(arrays["first_keys"]) + 1,)
            and partners.shape == arrays["link_counts"].shape == (starts[-1],)
            and 0 <= starts.min() <= starts.max() <= len(partners)
            and (partners.astype(np.uint32) < len(arrays["second_keys"])).all()
            and arrays["jumps"].shape == USUAL_ORDER.shape
        )
    except KeyError:
        sound = False
    if not sound:
        raise InputError("the model's alignment tables are damaged; restore the file, or train the model again")
