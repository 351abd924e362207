"""Bitext mining: find the lines that translate each other in two texts that are in any order.

`margins` proposes candidates by their sentence vectors, `evidence` checks them word by word, and `mining` weighs the
two. `approximate` finds the nearest lines in large texts. `constants` holds what was tuned.
"""

from multivec.jobs.mine.mining import mine
from multivec.jobs.mine.results import Match, Mined

__all__ = ["Match", "Mined", "mine"]
