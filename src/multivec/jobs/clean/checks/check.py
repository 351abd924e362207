"""The base of all checks. As in OpusFilter (Aulamo, Virpioja and Tiedemann, 2020), each is a class of its own."""

from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from multivec.jobs.clean.memory import Memory, ScoredBlock


class Tier(IntEnum):
    """What happens to a unit, from the mildest outcome to the most severe."""

    KEEP = 0
    REVIEW = 1  # The unit is kept, and listed for a person to look at.
    REJECT = 2  # The fault is near certain.


class Fault(NamedTuple):
    """Something that a check found wrong with one unit."""

    row: int  # the unit's index: within the block for `read`, and within the whole memory for `conclude`
    detail: str = ""  # what a reviewer should look at
    is_certain: bool = True  # If it is not, the unit is only listed, whatever the check's tier.


class Check:
    """One reason to reject or to list a unit. A check implements `read`, `conclude` or both."""

    name: ClassVar[str]  # the reason that users see, and can pass to `keep`
    tier: ClassVar[Tier]  # what happens to a unit whose fault is certain
    score_factor: ClassVar[float] = 1.0  # multiplies the score of a unit that the check rejects

    def __init__(self, memory: "Memory") -> None:
        self.memory = memory

    def read(self, block: "ScoredBlock") -> Iterable[Fault]:
        """Give the faults that a block shows by itself. The blocks come in order."""
        return ()

    def conclude(self, is_rejected: np.ndarray) -> Iterable[Fault]:
        """Give the faults that need the whole memory. `is_rejected` shows what has been rejected so far."""
        return ()


def became(source: str, target: str) -> str:
    return f'"{source}" became "{target}"'
