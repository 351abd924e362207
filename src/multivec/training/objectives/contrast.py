"""The sentence-level objective: within a batch, each sentence should be nearest to its own translation (InfoNCE)."""

import numpy as np

from multivec.training.kernels.bags import Bags, add_bags
from multivec.training.kernels.copies import Copies
from multivec.vectors.statistics import smooth_inverse_frequency

BATCH = 512  # pairs
SCALE = 14.0  # of cosines, before the softmax
MARGIN = 0.2  # by which a translation's cosine should lead
_SMOOTHING = 1e-3


def word_weights(counts: np.ndarray) -> np.ndarray:
    return smooth_inverse_frequency(counts, _SMOOTHING)


def gradients(sums: np.ndarray) -> np.ndarray:
    """For two sides' sentence vectors, shaped (2, pairs, dim): the direction that lowers the loss."""
    norms = np.sqrt(np.einsum("spd,spd->sp", sums, sums))[..., None] + np.float32(1e-9)
    units = sums / norms
    odds = (units[0] * np.float32(SCALE)) @ units[1].T
    diagonal = np.einsum("ii->i", odds)
    diagonal -= SCALE * MARGIN
    np.exp(odds, out=odds)
    ones = np.ones(len(odds), np.float32)
    odds *= -1 / (odds @ ones)[:, None] - 1 / (ones @ odds)
    diagonal += 2
    pulls = np.stack([odds @ units[1], odds.T @ units[0]])
    pulls -= units * np.einsum("spd,spd->sp", pulls, units)[..., None]
    pulls *= SCALE / np.maximum(norms, 1)  # a vector that is still short would be thrown far
    return pulls


def pull_together(inputs: Copies, sides: list[Bags], lines: np.ndarray, rate: float) -> None:
    filled = [side.lines.starts[lines + 1] > side.lines.starts[lines] for side in sides]
    lines = lines[filled[0] & filled[1]]
    if len(lines) < 2:
        return
    sums = np.zeros((2, len(lines), inputs.size // 4), np.float32)
    for side, side_sums in zip(sides, sums, strict=True):
        add_bags(inputs, side, lines, side_sums, False)
    with np.errstate(all="ignore"):  # divergence is reported once, from the loss
        changes = gradients(sums) * np.float32(rate)
    for side, side_changes in zip(sides, changes, strict=True):
        add_bags(inputs, side, lines, side_changes, True)
