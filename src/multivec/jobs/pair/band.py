"""The cuts of two documents that are considered, and the paths through them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import ranges
from multivec.jobs.pair import kernels
from multivec.jobs.pair.kernels import GAPS, SHAPES, Rows

# A step is taken if it is likelier than this. A sentence without a partner matters less than a pair.
_WORTH_TAKING, _GAP_WORTH = 0.3, 0.6


class Steps(NamedTuple):
    """Links and gaps: where each begins, and its number of sentences, on either side."""

    starts: np.ndarray  # (2, steps)
    counts: np.ndarray
    chances: np.ndarray

    @classmethod
    def none(cls) -> "Steps":
        return cls(np.empty((2, 0), int), np.empty((2, 0), int), np.empty(0))

    @classmethod
    def joined(cls, several: list["Steps"]) -> "Steps":
        return cls(*map(np.hstack, zip(*several, strict=True)))

    @property
    def are_links(self) -> np.ndarray:
        return self.counts.min(axis=0) > 0

    def where(self, kept: np.ndarray) -> "Steps":
        return Steps(self.starts[:, kept], self.counts[:, kept], self.chances[kept])


@dataclass(frozen=True, eq=False)
class Band:
    rows: Rows

    @classmethod
    def of(cls, lows: np.ndarray, highs: np.ndarray) -> "Band":
        """Both must never fall, and each row must reach the next."""
        lows, highs = lows.astype(np.int64), highs.astype(np.int64)
        return cls(Rows(lows, highs, np.append(0, np.cumsum(highs - lows))))

    @cached_property
    def cuts(self) -> np.ndarray:
        """Each cell's row and column."""
        widths = np.diff(self.rows.starts)
        return np.array([np.repeat(np.arange(len(widths)), widths), ranges(self.rows.lows, widths)], np.int32)

    @property
    def size(self) -> int:
        return int(self.rows.starts[-1])

    def cells(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return self.rows.starts[i] + j - self.rows.lows[i]

    def turned(self) -> tuple["Band", np.ndarray]:
        """With rows for columns, and what each of its cells is here."""
        columns = np.arange(self.rows.highs[-1])
        band = Band.of(self.rows.highs.searchsorted(columns, "right"), self.rows.lows.searchsorted(columns, "right"))
        return band, self.cells(*band.cuts[::-1])

    def weigh(self, scores: np.ndarray, opening: float) -> float:
        """Turn the scores of each cell's shapes into their probabilities. Gives the log of the sum over all paths."""
        return kernels.posteriors(self.rows, scores, opening, *np.full((2, self.size, 2), -np.inf))

    def unpaired(self, chances: np.ndarray) -> list[np.ndarray]:
        """For each side's sentences, the chance of a gap, in whatever place."""
        return [np.bincount(self.cuts[side], chances[:, side]) for side in range(GAPS)]

    def best(self, chances: np.ndarray) -> Steps:
        """The path with the most right steps to expect. It uses up the chances."""
        for side, unpaired in enumerate(self.unpaired(chances)):
            chances[:, side] = unpaired[self.cuts[side]]
        worth = np.where(np.arange(len(SHAPES)) < GAPS, _GAP_WORTH, 1).astype(np.float32)
        chances -= _WORTH_TAKING
        chances *= worth
        path = np.empty((len(self.rows.lows) + self.rows.highs[-1], 3), np.int64)
        count = kernels.best_path(self.rows, chances, np.full(self.size, -np.inf), np.empty(self.size, np.int8), path)
        i, j, shapes = path[:count][::-1].T
        found = chances[self.cells(i, j), shapes] / worth[shapes] + _WORTH_TAKING
        return Steps(np.array([i, j]), SHAPES[shapes].T, found.clip(0, 1))
