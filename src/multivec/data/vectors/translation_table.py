"""Hold the word aligner's parameters for two languages: expected link counts, and the HMM's jump weights.

The table counts links between *units*. A unit is a word or a word's stem, so that a rare word can borrow the counts of
its stem. A unit is known by its *key*, which is a 32-bit hash, so the table needs no vocabulary.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.stored import Arrays, Stored, under

SIDE_PREFIXES = ("first_", "second_")  # These begin the names of each side's stored arrays.
MAX_JUMP = 7  # All longer jumps share one weight, so aligning m words with n costs m * n steps and not m * n * n.
JUMP_COUNT = 2 * MAX_JUMP + 1  # This many jumps have a weight of their own.
MOST_LINKS = 2_000_000  # A table holds at most this many pairs of units.
_LEAST_COMPACT_COUNT = 0.3  # A compact model drops the links with a lower expected count.


class Units(NamedTuple):
    """The units of one side. The field names are also the names of the stored arrays."""

    keys: np.ndarray  # uint32, ascending
    seen: np.ndarray  # float32: how often each unit occurred
    linked: np.ndarray  # float32: how often it occurred with a link

    def plus(self, other: "Units") -> "Units":
        """Merge two sets of units, and add up the counts of those that both have."""
        keys, places = np.unique(np.append(self.keys, other.keys), return_inverse=True)
        seen = np.bincount(places, np.append(self.seen, other.seen))
        linked = np.bincount(places, np.append(self.linked, other.linked))
        return Units(keys, seen.astype(np.float32), linked.astype(np.float32))


@dataclass(frozen=True, eq=False)
class TranslationTable:
    """The link counts are a sparse matrix (CSR), with the first side's units as rows and the second's as columns."""

    units: tuple[Units, ...]  # one for each side
    starts: np.ndarray  # int32: where each row's entries begin
    partners: np.ndarray  # int32: each entry's column
    counts: np.ndarray  # float32: each entry's expected number of links
    jumps: np.ndarray  # for each direction, the weights of the jumps from -MAX_JUMP to MAX_JUMP, then of any other
    stem_length: int  # the number of letters in a stem

    @classmethod
    def of(
        cls,
        units: tuple[Units, ...],
        first: np.ndarray,
        second: np.ndarray,
        counts: np.ndarray,
        jumps: np.ndarray,
        stem_length: int,
    ) -> "TranslationTable":
        """Build a table from each count's row (`first`, ascending) and column (`second`)."""
        starts = np.searchsorted(first, np.arange(len(units[0].keys) + 1)).astype(np.int32)
        return cls(
            units, starts, second.astype(np.int32), counts.astype(np.float32), jumps.astype(np.float32), stem_length
        )

    @property
    def tokens(self) -> float:
        """The mean number of training tokens on a side. Each was counted twice, as a word and as a stem."""
        return float(self.units[0].seen.sum() + self.units[1].seen.sum()) / 4

    def lacks(self, side: int, keys: np.ndarray) -> np.ndarray:
        """Tell for each key whether that side has no such unit."""
        known = self.units[side].keys
        return known[self._places(side, keys)] != keys if len(known) else np.ones(keys.shape, bool)

    def link_shares(self, side: int, keys: np.ndarray, other_keys: np.ndarray) -> np.ndarray:
        """Estimate p(other unit | unit), as `links between the two / (links of the unit + 1)`.

        `keys` are of `side` and `other_keys` are of the other side. The two arrays are broadcast against each other.
        """
        by_side = np.broadcast_arrays(keys, other_keys) if side == 0 else np.broadcast_arrays(other_keys, keys)
        if not len(self.counts):
            return np.zeros(by_side[0].shape)
        places = self._places(0, by_side[0]), self._places(1, by_side[1])
        wanted = places[0] << 32 | places[1]  # packed as `_link_ids` are
        entries = self._link_ids[:-1].searchsorted(wanted)  # Leaving out the last id keeps every result a valid entry.
        exists = (self._link_ids[entries] == wanted) & ~self.lacks(0, by_side[0]) & ~self.lacks(1, by_side[1])
        return np.where(exists, self.counts[entries], 0) / (self.units[side].linked[places[side]] + 1)

    def continued(self, new: "TranslationTable") -> "TranslationTable":
        """Add the counts of further training, and average the jump weights by the sizes of the two texts."""
        units = tuple(map(Units.plus, self.units, new.units))
        all_links = np.append(self._link_ids_among(units), new._link_ids_among(units))
        links, places = np.unique(all_links, return_inverse=True)
        counts = np.bincount(places, np.append(self.counts, new.counts))
        if len(links) > MOST_LINKS:
            kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LINKS])
            links, counts = links[kept], counts[kept]
        jumps = self.jumps + (new.jumps - self.jumps) * new.tokens / max(self.tokens + new.tokens, 1)
        return TranslationTable.of(units, links >> 32, links & 0xFFFFFFFF, counts, jumps, self.stem_length)

    def pruned(self) -> "TranslationTable":
        """Drop the links whose counts are too low to matter."""
        kept = self.counts >= _LEAST_COMPACT_COUNT
        rows = Lines(self.partners, self.starts).where(kept)
        return replace(self, starts=rows.starts.astype(np.int32), partners=rows.tokens, counts=self.counts[kept])

    def _places(self, side: int, keys: np.ndarray) -> np.ndarray:
        """Find each key among a side's units. A missing key gets the place of another, so every place is valid."""
        return self.units[side].keys[:-1].searchsorted(keys)

    @cached_property
    def _link_ids(self) -> np.ndarray:
        return self._link_ids_among(self.units)

    def _link_ids_among(self, units: tuple[Units, ...]) -> np.ndarray:
        """Pack each entry's two units into one int64, as their places in `units`. The results ascend."""
        first, second = (np.searchsorted(units[side].keys, self.units[side].keys) for side in (0, 1))
        return np.repeat(first, np.diff(self.starts)) << 32 | second[self.partners]

    def arrays(self) -> Arrays:
        arrays = under("link_", {"starts": self.starts, "partners": self.partners, "counts": self.counts})
        for side, units in zip(SIDE_PREFIXES, self.units, strict=True):
            arrays |= under(side, units._asdict())
        return arrays | {"jumps": self.jumps, "stem": np.array([self.stem_length], np.int32)}

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationTable":
        units = []
        for side in map(stored.under, SIDE_PREFIXES):
            keys = side.take("keys", np.uint32, None)
            units.append(Units(keys, *(side.take(name, np.float32, len(keys)) for name in ("seen", "linked"))))
        starts = stored.take("link_starts", np.int32, len(units[0].keys) + 1)
        partners = stored.take("link_partners", np.int32, int(starts[-1]))
        rows_fit = starts[0] == 0 and (np.diff(starts) >= 0).all()
        columns_fit = (partners.view(np.uint32) < len(units[1].keys)).all()  # A negative one counts as huge.
        if not (rows_fit and columns_fit):
            raise ValueError("the aligner's links do not fit its words")
        counts = stored.take("link_counts", np.float32, len(partners))
        jumps = stored.take("jumps", np.float32, 2, JUMP_COUNT + 1)
        stem_length = stored.take("stem", np.int32, 1).item()
        if stem_length not in (3, 4, 5):
            raise ValueError(f"the aligner's stems have {stem_length} letters")
        return cls(tuple(units), starts, partners, counts, jumps, stem_length)
