"""Continuing a model: the earlier text is not at hand, so a pull towards the earlier weights stands in for it.

A row's plasticity is the new text's share of the evidence on it. The pull is such that the row settles that far along
the way from its old value to where the new text alone would put it. New rows are fitted to the old ones as they settle.
"""

import numpy as np

from multivec.base.text.lines import slices

_TELLING_TOKENS = 5000  # from here a text shows a domain, the more clearly the longer it is
_SETTLING_USES = 20  # at the full rate, in which a row goes most of the way to where the text would put it
_BLOCK = 8192


def plasticity(new: np.ndarray, old: np.ndarray, strength: float) -> np.ndarray:
    """From each word's counts in the two texts. Users continue on the text that they care about, so it weighs more."""
    weight = max(min((new.sum() / _TELLING_TOKENS) ** 0.5, old.sum() / max(new.sum(), 1)), 1)
    evidence = weight * new[: len(old)]
    return evidence / np.maximum(evidence + strength * old, 1e-9) if strength else np.ones(len(old))


class Anchor:
    def __init__(self, weights: np.ndarray, plasticity: np.ndarray, uses: np.ndarray) -> None:
        """`weights` are as the earlier model left them. `uses` says about how often an epoch touches each row."""
        self.rows = np.flatnonzero((plasticity > 0) & (plasticity < 1) & (uses > 0))
        self._values, self._plasticity, self._uses = weights[self.rows], plasticity[self.rows], uses[self.rows]

    def pull(self, weights: np.ndarray, share_of_rate: float) -> None:
        """After an epoch that ran at that share of the starting rate."""
        progress = -np.expm1(-self._uses * share_of_rate / _SETTLING_USES)
        kept = self._plasticity / (self._plasticity + progress * (1 - self._plasticity))
        for block in slices(len(self.rows), _BLOCK):
            rows, old = self.rows[block], self._values[block]
            weights[rows] = old + kept[block, None] * (weights[rows] - old)
