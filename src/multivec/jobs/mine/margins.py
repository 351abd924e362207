"""Propose pairs of lines by their ratio margin (Artetxe and Schwenk, 2019).

With r(x) the mean cosine of line x to its K nearest lines in the other text:

    margin(x, y) = cos(x, y) / ((r(x) + r(y)) / 2)

`forward` holds the first text's neighbours in the second, and `backward` the second's in the first. Pairs are rows of
(line of the first text, line of the second).
"""

import math
from typing import NamedTuple

import numpy as np

from multivec.data.vectors.top_k import Neighbours
from multivec.jobs.mine import constants

NEIGHBOURS = 1 + constants.RUNNERS_UP  # for each line


class MarginScale(NamedTuple):
    """How to interpret a margin in these two texts."""

    threshold: float  # the default threshold on the margin
    unit: float  # how far margins spread by chance
    paired_share: float  # the share of the shorter text's lines that have a clear partner


def candidate_pairs(forward: Neighbours, backward: Neighbours, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs that the lines of either text propose, and their margins."""
    first_means, second_means = (_cosines(side, dim)[:, : constants.K].mean(axis=1) for side in (forward, backward))
    forward_pairs, forward_margins = _proposals(forward, first_means, second_means)
    backward_pairs, backward_margins = _proposals(backward, second_means, first_means)
    pairs = np.concatenate([forward_pairs, backward_pairs[:, ::-1]]).astype(np.int64)
    _, distinct = np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_index=True)  # a pair is packed into one integer
    return pairs[distinct], np.concatenate([forward_margins, backward_margins])[distinct]


def margin_scale(
    pairs: np.ndarray, margins: np.ndarray, forward: Neighbours, backward: Neighbours, dim: int
) -> MarginScale:
    """Choose a threshold that is strict where few lines have a partner, and lenient where most do.

    Margins shrink as texts grow, and they differ between models, so they are measured in a unit that changes with
    them. A line's second-best neighbour is seldom a translation. The unit is the median share by which its cosine
    exceeds the mean cosine of the runners-up. In that unit, chance pairs have similar margins in any texts:

        threshold = 1 + unit * (a * log(longer / shorter) + b * log(paired_share))
    """
    runners_up = [_cosines(side, dim)[:, 1:] for side in (forward, backward)]
    unit = np.mean([np.median(cosines[:, 0] / cosines.mean(axis=1) - 1) for cosines in runners_up])
    shorter, longer = sorted((len(forward.rows), len(backward.rows)))
    is_clear = margins > 1 + constants.CLEAR_MARGIN * unit
    clear_pairs = len(one_to_one(pairs[is_clear], margins[is_clear]))
    paired_share = (clear_pairs + 0.1) / shorter  # the 0.1 prevents a logarithm of 0
    for_sizes = constants.THRESHOLD_PER_LOG_SIZE_RATIO * math.log(longer / shorter)
    for_paired_share = constants.THRESHOLD_PER_LOG_PAIRED_SHARE * math.log(paired_share)
    threshold = 1 + unit * (for_sizes + for_paired_share)
    return MarginScale(float(threshold), max(float(unit), 1e-3), float(paired_share))


def one_to_one(pairs: np.ndarray, scores: np.ndarray) -> list[int]:
    """Take the pairs from the best score down, skipping those with a line that is taken. Return their indices."""
    order = np.argsort(-scores, kind="stable")
    first_taken, second_taken, kept = set(), set(), []
    for index, i, j in zip(order.tolist(), *pairs[order].T.tolist(), strict=True):
        if i not in first_taken and j not in second_taken:
            first_taken.add(i)
            second_taken.add(j)
            kept.append(index)
    return kept


def _proposals(neighbours: Neighbours, means: np.ndarray, other_means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of each line with its neighbours of the best or nearly the best margin, and the margins."""
    margins = 2 * neighbours.scores / (means[:, None] + other_means[neighbours.rows])
    is_close_to_best = margins >= constants.CLOSE_TO_BEST * margins.max(axis=1, keepdims=True)
    lines, ranks = np.nonzero(is_close_to_best & (margins > 0))
    return np.column_stack([lines, neighbours.rows[lines, ranks]]), margins[lines, ranks]


def _cosines(neighbours: Neighbours, dim: int) -> np.ndarray:
    """Return each line's highest cosines, as if the other text had 200 more, unrelated lines.

    A margin then means something in a text of a few lines too.
    """
    deviation = min(constants.MAX_CHANCE_DEVIATION, dim**-0.5)
    by_chance = np.array(constants.NORMAL_ORDER_STATISTICS, np.float32) * deviation
    cosines = np.hstack([neighbours.scores, np.broadcast_to(by_chance, (len(neighbours.scores), len(by_chance)))])
    cosines.sort()
    return cosines[:, ::-1][:, :NEIGHBOURS]
