"""Anchoring keeps a continued model from forgetting its earlier text.

That text is not at hand, so a pull towards the earlier weights stands in for it. A word that occurs n times in the
new text and m times in the old has

    plasticity = w * n / (w * n + anchor * m)

where w, at least 1, lets the new text count for more than its size. After each epoch, every row is pulled back so far
that it settles at `old + plasticity * (target - old)`. The target is where the new text alone would put the row. New
rows are not pulled, so they are fitted to the old ones as those settle.

The sections `continuing` and `adapting` of `benchmarks/long_runs.py` measure the result.
"""

import numpy as np

from multivec.base.text.lines import slices
from multivec.engines.training.trainer import Trainer

# The w above is sqrt(new tokens / this), since a longer text shows its domain more clearly. It is capped where the new
# text would outweigh the old.
_DOMAIN_TOKENS = 5000
# In this many updates at the initial learning rate, a row goes 1 - 1/e of the way to its target.
_SETTLING_USES = 20
# Rows are pulled this many at a time, so that no large temporary array is needed.
_BLOCK_ROWS = 8192


def word_plasticity(new_counts: np.ndarray, old_counts: np.ndarray, anchor: float) -> np.ndarray:
    """Return the plasticity of each of the old model's words, which come first in `new_counts`."""
    if not anchor:
        return np.ones(len(old_counts))
    domain_weight = (new_counts.sum() / _DOMAIN_TOKENS) ** 0.5
    equal_weight = old_counts.sum() / max(new_counts.sum(), 1)  # This would make the two texts count equally.
    weight = max(min(domain_weight, equal_weight), 1)
    weighted_counts = weight * new_counts[: len(old_counts)]
    return weighted_counts / np.maximum(weighted_counts + anchor * old_counts, 1e-9)


class Anchor:
    """Holds the earlier values of the rows that are neither free nor frozen, and pulls those rows back."""

    def __init__(self, weights: np.ndarray, plasticity: np.ndarray, uses: np.ndarray) -> None:
        """`weights` must still hold the earlier model's values. `uses` is how often an epoch updates each row."""
        self._rows = np.flatnonzero((plasticity > 0) & (plasticity < 1) & (uses > 0))
        self._old_values = weights[self._rows]
        self._plasticity = plasticity[self._rows]
        self._uses = uses[self._rows]

    def pull(self, trainer: Trainer, decay: float) -> None:
        """Pull the rows back after an epoch whose mean learning rate was `decay` times the initial one."""
        # The epoch moved each row this fraction of the way to its target.
        progress = -np.expm1(-self._uses * decay / _SETTLING_USES)
        # A row keeps this fraction of its distance from its old value. Then an epoch followed by a pull leaves the row
        # in place once it is `plasticity` of the way to its target.
        kept_fraction = self._plasticity / (self._plasticity + progress * (1 - self._plasticity))
        for block in slices(len(self._rows), _BLOCK_ROWS):
            rows, old = self._rows[block], self._old_values[block]
            trainer.set_rows(rows, old + kept_fraction[block, None] * (trainer.get_rows(rows) - old))
