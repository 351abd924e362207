"""Find the numbers, units and dates that differ between the sides. `base.text.quantities` compares them."""

from collections.abc import Iterator
from typing import ClassVar

from multivec.base.text.quantities import MismatchKind
from multivec.engines.bitext.score import SURE_FAULT_FACTOR
from multivec.jobs.clean.checks.check import Check, Fault, Tier, became
from multivec.jobs.clean.memory import ScoredBlock


class _QuantityCheck(Check):
    """Reports one kind of the mismatches that the scorer has already found."""

    kind: ClassVar[MismatchKind]
    score_factor = SURE_FAULT_FACTOR

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        for row, mismatches in enumerate(block.findings.mismatches):
            if of_this_kind := [mismatch for mismatch in mismatches if mismatch.kind is self.kind]:
                worst = max(of_this_kind, key=lambda mismatch: mismatch.is_certain)
                source, target = self.memory.scorer.aligner.reordered((worst.first, worst.second))
                yield Fault(row, self.describe(source, target), worst.is_certain)

    def describe(self, source: str, target: str) -> str:
        return became(source, target)


class ChangedNumber(_QuantityCheck):
    """Each side has a number that the other lacks, as when 5 mg becomes 5000 mg, or a million becomes a billion."""

    name, tier, kind = "changed number", Tier.REJECT, MismatchKind.NUMBER


class ChangedUnit(_QuantityCheck):
    """A number has another unit, as when mg becomes g. Another currency is only listed for review."""

    name, tier, kind = "changed unit", Tier.REJECT, MismatchKind.UNIT


class ChangedDate(_QuantityCheck):
    """The sides name different months. Different weekdays are only listed for review."""

    name, tier, kind = "changed date", Tier.REJECT, MismatchKind.DATE


class MissingNumber(_QuantityCheck):
    """One side has a number that the other has neither in digits nor in words."""

    name, tier, kind = "missing number", Tier.REVIEW, MismatchKind.MISSING

    def describe(self, source: str, target: str) -> str:
        return f'the translation lacks "{source}"' if source else f'the source lacks "{target}"'
