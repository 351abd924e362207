"""Collect the faults that the checks report into one outcome for each pair."""

from collections.abc import Iterable, Sequence

import numpy as np

from multivec.jobs.clean.checks.check import Check, Fault, Tier


class Verdicts:
    """Keeps each pair's most severe fault. Of equally severe ones, it keeps that of the earlier check."""

    def __init__(self, count: int, checks: Sequence[type[Check]]) -> None:
        self._names = [check.name for check in checks]
        self.tiers = np.full(count, Tier.KEEP, np.int8)
        self.score_factors = np.ones(count, np.float32)  # the lowest `score_factor` of the checks that reject a pair
        self._checks = np.full(count, -1, np.int8)  # the check behind each verdict, as an index into `_names`
        self._details: dict[int, str] = {}

    def add(self, check: Check, faults: Iterable[Fault], first_row: int = 0) -> None:
        """Record a check's faults, whose rows count from `first_row`."""
        check_index = self._names.index(check.name)
        for fault in faults:
            row = first_row + fault.row
            tier = check.tier if fault.is_certain else Tier.REVIEW
            if tier is Tier.REJECT:
                self.score_factors[row] = min(self.score_factors[row], check.score_factor)
            if tier > self.tiers[row] or (tier == self.tiers[row] and check_index < self._checks[row]):
                self.tiers[row], self._checks[row] = tier, check_index
                self._details.pop(row, None)
                if fault.detail:
                    self._details[row] = fault.detail

    def reason(self, row: int) -> str:
        return self._names[self._checks[row]]

    def detail(self, row: int) -> str:
        return self._details.get(row, "")

    def count_reasons(self, tier: Tier) -> dict[str, int]:
        """Count a tier's pairs by their reason, with the commonest reason first."""
        counts = np.bincount(self._checks[self.tiers == tier])
        return {self._names[check]: int(counts[check]) for check in np.argsort(-counts, kind="stable") if counts[check]}

    def reject_together(self, groups: np.ndarray) -> None:
        """Reject all the pairs of a group if one of them is rejected. Pairs in group 0 stand alone."""
        is_rejected = self.tiers == Tier.REJECT
        # This maps each group to one of its rejected pairs, whose reason the others get too.
        culprits = {int(groups[row]): int(row) for row in np.flatnonzero(is_rejected & (groups != 0))}
        for row in np.flatnonzero(np.isin(groups, list(culprits)) & ~is_rejected).tolist():
            culprit = culprits[groups[row]]
            self.tiers[row], self._checks[row] = Tier.REJECT, self._checks[culprit]
            self._details[row] = self.detail(culprit)
