"""Find the units that repeat an earlier one."""

from collections.abc import Iterator

import numpy as np

from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import Memory, ScoredBlock


class Duplicate(Check):
    """An earlier unit that is kept has the same texts in the same context. Empty sources do not count."""

    name, tier = "duplicate", Tier.REJECT

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._hashes: list[np.ndarray] = []

    def read(self, block: ScoredBlock) -> list[Fault]:
        units = [(*(text.strip() for text in record.texts), record.context) for record in block.records]
        self._hashes.append(np.array([hash(unit) for unit in units], np.int64))
        return []

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        has_source = self.memory.word_scores.hashes[0] != 0  # An empty text has the hash 0.
        rows = np.flatnonzero(~is_rejected & has_source)
        _, first_occurrences = np.unique(np.concatenate(self._hashes)[rows], return_index=True)
        return map(Fault, np.delete(rows, first_occurrences).tolist())
