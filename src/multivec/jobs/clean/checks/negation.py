"""Find a negation that only one side has. One of the languages must be English."""

from collections.abc import Iterator

import numpy as np

from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import ScoredBlock
from multivec.jobs.clean.negation_markers import ENGLISH_NEGATION, may_be_negated


class Negation(Check):
    """The English side is negated and the other has no marker of negation, or the reverse."""

    name, tier = "negation", Tier.REVIEW

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        english_side, markers = self.memory.english_side, self.memory.negation_markers
        if english_side is None or not markers.usual:
            return
        has_usual_marker, has_sure_marker = markers.find(block.tokens[1 - english_side].read.batch)
        for row in np.flatnonzero(~block.is_copy).tolist():
            english = block.prose[english_side][row]
            if not has_usual_marker[row] and (negation := ENGLISH_NEGATION.search(english)):
                yield Fault(row, f'nothing seems to translate "{negation[0]}"')
            elif has_sure_marker[row] and not may_be_negated(english):
                yield Fault(row, "the English has no negation, but the other side seems to have one")
