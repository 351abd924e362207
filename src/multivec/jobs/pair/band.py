"""Defines the band, which is the part of the alignment grid that is searched, and the beads of a path through it.

A cell (i, j) is a cut after i sentences of the first document and j of the second. Scores and probabilities are
arrays with a row for each cell and a column for each shape of bead that may begin there. The first two
columns are the gaps of the first and of the second side, so a side's number is also the column of its gap.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import ranges
from multivec.jobs.pair import constants, kernels
from multivec.jobs.pair.kernels import GAP_SHAPES, SHAPES, BandRows


class Beads(NamedTuple):
    """Links and gaps. `starts` and `sizes` have a row for each side and a column for each bead."""

    starts: np.ndarray  # the index of the bead's first sentence
    sizes: np.ndarray  # its number of sentences; a gap has 0 on one side
    probabilities: np.ndarray  # the posterior probability of each bead

    @classmethod
    def empty(cls) -> "Beads":
        return cls(np.empty((2, 0), int), np.empty((2, 0), int), np.empty(0))

    @classmethod
    def concatenate(cls, parts: list["Beads"]) -> "Beads":
        return cls(*map(np.hstack, zip(*parts, strict=True)))

    @property
    def bead_count(self) -> int:
        return len(self.probabilities)

    @property
    def ends(self) -> np.ndarray:
        return self.starts + self.sizes

    @property
    def is_link(self) -> np.ndarray:
        return self.sizes.min(axis=0) > 0

    def select(self, which: np.ndarray) -> "Beads":
        """Take the beads that a mask or an array of indices names."""
        return Beads(self.starts[:, which], self.sizes[:, which], self.probabilities[which])

    def without_gaps(self) -> "Beads":
        return self.select(self.is_link)


@dataclass(frozen=True, eq=False)
class Band:
    """A stretch of columns in each row of the grid."""

    rows: BandRows

    @classmethod
    def between(cls, lows: np.ndarray, highs: np.ndarray) -> "Band":
        """Row i spans the columns from `lows[i]` up to `highs[i]`. Neither may fall, and rows must overlap."""
        lows, highs = lows.astype(np.int64), highs.astype(np.int64)
        return cls(BandRows(lows, highs, np.append(0, np.cumsum(highs - lows))))

    @cached_property
    def cuts(self) -> np.ndarray:
        """Each cell's i and j, as an array of the shape (2, cells)."""
        widths = np.diff(self.rows.starts)
        return np.array([np.repeat(np.arange(len(widths)), widths), ranges(self.rows.lows, widths)], np.int32)

    @property
    def size(self) -> int:
        return int(self.rows.starts[-1])

    def cells(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Return the indices of the cells (i, j)."""
        return self.rows.starts[i] + j - self.rows.lows[i]

    def transposed(self) -> tuple["Band", np.ndarray]:
        """Return the band with the documents swapped, and the index that each of its cells has in this band."""
        columns = np.arange(self.rows.highs[-1])
        lows, highs = self.rows.highs.searchsorted(columns, "right"), self.rows.lows.searchsorted(columns, "right")
        band = Band.between(lows, highs)
        j, i = band.cuts
        return band, self.cells(i, j)

    def forward_backward(self, scores: np.ndarray, gap_opening: float) -> float:
        """Turn the scores into posterior probabilities, in place, and return the log of the sum over all paths."""
        alpha, beta = np.full((2, self.size, 2), -np.inf)
        return kernels.forward_backward(self.rows, scores, gap_opening, alpha, beta)

    def unpaired_probabilities(self, posteriors: np.ndarray) -> list[np.ndarray]:
        """Return, for each side, the probability that each sentence is a gap, wherever that gap stands."""
        return [np.bincount(self.cuts[side], posteriors[:, side]) for side in (0, 1)]

    def decode(self, posteriors: np.ndarray) -> Beads:
        """Find the path with the most expected correct beads (minimum Bayes risk). This overwrites `posteriors`.

        A bead gains `value * (probability - MIN_BEAD_PROBABILITY)`, where a link's value is 1 and a gap's GAP_GAIN.
        """
        for side, unpaired in enumerate(self.unpaired_probabilities(posteriors)):
            posteriors[:, side] = unpaired[self.cuts[side]]
        values = np.ones(len(SHAPES), np.float32)
        values[:GAP_SHAPES] = constants.GAP_GAIN
        gains = posteriors
        gains -= constants.MIN_BEAD_PROBABILITY
        gains *= values

        # A path has at most one bead for each sentence. The kernel writes rows of (i, j, shape), the last bead first.
        path = np.empty((len(self.rows.lows) + self.rows.highs[-1], 3), np.int64)
        count = kernels.viterbi(self.rows, gains, np.full(self.size, -np.inf), np.empty(self.size, np.int8), path)
        i, j, shapes = path[:count][::-1].T
        probabilities = gains[self.cells(i, j), shapes] / values[shapes] + constants.MIN_BEAD_PROBABILITY
        return Beads(np.array([i, j]), SHAPES[shapes].T, probabilities.clip(0, 1))
