"""What the aligner has learned of two languages. A unit is a word or a stem, and goes by its key."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.stored import Arrays, Stored, under

SIDES = ("first_", "second_")
REACH = 7  # longer jumps all weigh the same, so a pair costs m * n steps and not m * n * n
TAPS = 2 * REACH + 1
MOST_LINKS = 2_000_000  # pairs of units
_LEAST_COUNT = 0.3


class Units(NamedTuple):
    keys: np.ndarray  # uint32, ascending
    seen: np.ndarray  # float32: how often each occurred
    linked: np.ndarray  # and how often with a link

    def plus(self, other: "Units") -> "Units":
        keys, places = np.unique(np.append(self.keys, other.keys), return_inverse=True)
        seen, linked = (np.bincount(places, np.append(a, b)) for a, b in zip(self[1:], other[1:], strict=True))
        return Units(keys, seen.astype(np.float32), linked.astype(np.float32))


@dataclass(frozen=True, eq=False)
class TranslationTable:
    """`starts`, `partners` and `counts` are a sparse matrix of links, with a row for each unit of the first side."""

    units: tuple[Units, ...]
    starts: np.ndarray
    partners: np.ndarray
    counts: np.ndarray
    jumps: np.ndarray  # for each direction, the weights of the jumps from -REACH to REACH, then of one to anywhere
    stem: int  # letters

    @classmethod
    def of(
        cls,
        units: tuple[Units, ...],
        first: np.ndarray,
        second: np.ndarray,
        counts: np.ndarray,
        jumps: np.ndarray,
        stem: int,
    ) -> "TranslationTable":
        """`first`, which ascends, and `second` are the units that each count belongs to."""
        starts = np.searchsorted(first, np.arange(len(units[0].keys) + 1)).astype(np.int32)
        return cls(units, starts, second.astype(np.int32), counts.astype(np.float32), jumps.astype(np.float32), stem)

    @property
    def tokens(self) -> float:
        """About how many of a side it was learned from. Each was counted as a word and as a stem."""
        return float(self.units[0].seen.sum() + self.units[1].seen.sum()) / 4

    def lacks(self, side: int, keys: np.ndarray) -> np.ndarray:
        known = self.units[side].keys
        return known[known[:-1].searchsorted(keys)] != keys if len(known) else np.ones(keys.shape, bool)

    def link_shares(self, side: int, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For keys of a side and keys of the other, which broadcast: the share of the former's links that join them."""
        keys = np.broadcast_arrays(*(own, others)[:: 1 - 2 * side])
        if not len(self.counts):
            return np.zeros(keys[0].shape)
        first, second = units = [self.units[s].keys[:-1].searchsorted(keys[s]) for s in (0, 1)]
        wanted = first << 32 | second
        at = self._own_links[:-1].searchsorted(wanted)
        is_there = (self._own_links[at] == wanted) & ~self.lacks(0, keys[0]) & ~self.lacks(1, keys[1])
        return is_there * self.counts[at] / (self.units[side].linked[units[side]] + 1)

    @cached_property
    def _own_links(self) -> np.ndarray:
        return self._links(self.units)

    def continued(self, new: "TranslationTable") -> "TranslationTable":
        """The counts of both texts."""
        units = tuple(map(Units.plus, self.units, new.units))
        links, places = np.unique(np.append(self._links(units), new._links(units)), return_inverse=True)
        counts = np.bincount(places, np.append(self.counts, new.counts))
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LINKS]) if len(links) > MOST_LINKS else slice(None)
        jumps = self.jumps + (new.jumps - self.jumps) * new.tokens / max(self.tokens + new.tokens, 1)
        return TranslationTable.of(units, links[kept] >> 32, links[kept] & 0xFFFFFFFF, counts[kept], jumps, self.stem)

    def pruned(self) -> "TranslationTable":
        """Without the links that hardly count."""
        rows = Lines(self.partners, self.starts).where(kept := self.counts >= _LEAST_COUNT)
        return replace(self, starts=rows.starts.astype(np.int32), partners=rows.tokens, counts=self.counts[kept])

    def _links(self, units: tuple[Units, ...]) -> np.ndarray:
        """Each count's two units in one number, as their places among `units`."""
        first, second = (np.searchsorted(units[side].keys, self.units[side].keys) for side in (0, 1))
        return np.repeat(first, np.diff(self.starts)) << 32 | second[self.partners]

    def arrays(self) -> Arrays:
        arrays = under("link_", {"starts": self.starts, "partners": self.partners, "counts": self.counts})
        for side, units in zip(SIDES, self.units, strict=True):
            arrays |= under(side, units._asdict())
        return arrays | {"jumps": self.jumps, "stem": np.array([self.stem], np.int32)}

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationTable":
        units = []
        for side in map(stored.under, SIDES):
            keys = side.take("keys", np.uint32, None)
            units.append(Units(keys, *(side.take(name, np.float32, len(keys)) for name in ("seen", "linked"))))
        starts = stored.take("link_starts", np.int32, len(units[0].keys) + 1)
        partners = stored.take("link_partners", np.int32, int(starts[-1]))
        if starts[0] or (np.diff(starts) < 0).any() or (partners.view(np.uint32) >= len(units[1].keys)).any():
            raise ValueError("the aligner's links do not fit its words")
        counts = stored.take("link_counts", np.float32, len(partners))
        jumps, [stem] = stored.take("jumps", np.float32, 2, TAPS + 1), stored.take("stem", np.int32, 1).tolist()
        if stem not in (3, 4, 5):
            raise ValueError(f"the aligner's stems have {stem} letters")
        return cls(tuple(units), starts, partners, counts, jumps, stem)
