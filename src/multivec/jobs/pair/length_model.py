"""What a link's form says: its lengths, its numbers of sentences, its paragraph breaks and its times.

Each is a log of odds against sentences that have nothing to do with each other, and adapts to the documents.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import median_filter

from multivec.jobs.pair.band import Steps
from multivec.jobs.pair.kernels import LONGEST
from multivec.jobs.pair.tokenized import Part, Side

_FIRSTS, _SECONDS = np.ogrid[: LONGEST + 1, : LONGEST + 1]
_FEWER, _MORE = np.minimum(_FIRSTS, _SECONDS), np.abs(_FIRSTS - _SECONDS)
_USUAL_SHAPES = 0.8 * np.where(_MORE, 0.45 * 0.2**_MORE, 1) * np.where(_FEWER > 1, 0.75 * 0.2**_FEWER, 1)
_TILT = 2.5  # so that the links have about as many more sentences as the text
_EXPERIENCE = 20  # links that the usual habits weigh as much as
_MEDIAN_DEVIATION = 0.66  # of the lengths' distribution, less a margin for the links that were not found
_ON_TIME, _PROMPTNESS = 0.8, 0.4  # the share of the links that begin together; within about so many seconds
_MOST_DELAY, _DELAY_LINKS = 40, 25  # sentences that subtitles may be ahead by; links that show the delay at a place


@dataclass(frozen=True, eq=False)
class Habits:
    ratio: float  # the usual log of the second side's characters to the first's
    spread: float = 1.3
    shapes: np.ndarray = field(default_factory=lambda: _USUAL_SHAPES)  # the share of links with so many sentences
    same_breaks: float = 0.7  # how far the paragraphs of the two sides agree

    @classmethod
    def guesses(cls, sides: Sequence[Side]) -> list["Habits"]:
        """If one side has more sentences, either they are shorter, or the other lacks some."""
        one, other = (side.lengths for side in sides)
        more = len(other) / len(one)
        tilted = _USUAL_SHAPES * more ** (_TILT * (_SECONDS - _FIRSTS))
        whole = cls(float(np.log(other.sum() / one.sum())), shapes=tilted / tilted[1:, 1:].sum())
        partial = cls(float(np.log(other.mean() / one.mean())))
        return [whole] if abs(np.log(more)) < 0.1 else [whole, partial] if abs(np.log(more)) < 1 else [partial]

    def adapted(self, found: Sequence[tuple[Part, Part, Steps]]) -> "Habits":
        """To the links of each pair of documents."""
        counts = np.hstack([links.counts for *_, links in found])
        differences, widths = np.hstack([self.deviations(a, b, links.starts, links.counts) for a, b, links in found])
        opens = np.hstack([[a.opens[links.starts[0]], b.opens[links.starts[1]]] for a, b, links in found])
        trust = len(widths) / (len(widths) + _EXPERIENCE)
        shapes = np.zeros_like(_USUAL_SHAPES)
        np.add.at(shapes, tuple(counts), 1 / len(widths))
        shift = np.median(differences)
        spread = self.spread * np.median(np.abs(differences - shift) / widths) / _MEDIAN_DEVIATION
        shares = opens.mean(axis=1)
        beyond_chance = np.array([opens.all(axis=0).mean(), shares.min()]) - shares.prod()
        agreement = (len(widths) * beyond_chance[0] + 2 * Habits.same_breaks) / (len(widths) * beyond_chance[1] + 2)
        return Habits(
            float(self.ratio + trust * shift),
            float(trust * max(spread, 0.4) + (1 - trust) * Habits.spread),
            trust * shapes + (1 - trust) * _USUAL_SHAPES,
            float(np.clip(agreement, 0, 0.97)),
        )

    def deviations(self, first: Part, second: Part, starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, ...]:
        """How far the ratio is from the usual one, and how far it may be: less in a long link (Gale and Church)."""
        one, other = first.log_lengths[starts[0], counts[0]], second.log_lengths[starts[1], counts[1]]
        characters = np.exp((one + other + abs(self.ratio)) / 2)
        return other - one - self.ratio, self.spread * np.sqrt(0.01 + 1.5 / characters)

    def by_lengths(self, first: Part, second: Part, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        differences, widths = self.deviations(first, second, starts, counts)
        odds = _log_density(differences, widths)
        for part, start, count in zip((first, second), starts, counts, strict=True):
            means, spreads = part.side.usual_lengths
            odds -= _log_density(part.log_lengths[start, count] - means[count], np.maximum(spreads[count], widths)) / 2
        return odds

    def by_shapes(self, counts: np.ndarray) -> np.ndarray:
        return np.log(self.shapes[counts[0], counts[1]])

    def by_paragraphs(self, first: Part, second: Part, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """A link begins a paragraph on both sides or on neither, and seldom holds a break."""
        shares = np.array([part.side.opening_share for part in (first, second)])
        by_chance = np.outer(*np.column_stack([1 - shares, shares]))
        coupled = by_chance + self.same_breaks * (shares.min() - shares.prod()) * np.array([[1, -1], [-1, 1]])
        odds = np.log(coupled / by_chance).astype(np.float32)[first.opens[starts[0]], second.opens[starts[1]]]
        for part, start, count, share in zip((first, second), starts, counts, shares.tolist(), strict=True):
            if np.max(count, initial=0) > 1:
                left = 1 - self.same_breaks * min(shares.min() / share, 1)  # of the odds of a break
                totals = np.cumsum(part.opens, dtype=np.float32)
                breaks = totals[np.minimum(start + count - 1, part.count)] - totals[start]
                odds += breaks * np.log(left) - (count - 1) * np.log(1 - share + share * left)
        return odds


def by_times(first: Part, second: Part, starts: np.ndarray, earlier: Steps) -> np.ndarray:
    """Subtitles begin together, but for a delay that may drift: that of `earlier` links nearby, or the commonest."""
    one, other = first.document.times, second.document.times
    if not (len(one) and len(other)):
        return np.zeros(starts.shape[1], np.float32)
    if len(earlier.chances):
        delays = median_filter(other[earlier.starts[1]] - one[earlier.starts[0]], _DELAY_LINKS, mode="mirror")
        expected = one + np.interp(np.arange(len(one)), earlier.starts[0], delays)
    else:
        near = other.searchsorted(one)[:, None] + np.arange(-_MOST_DELAY, _MOST_DELAY + 1)
        delays = np.sort((other.take(near, mode="clip") - one[:, None])[(near >= 0) & (near < len(other))])
        alike = delays.searchsorted(delays + _PROMPTNESS) - np.arange(len(delays))
        best = (alike - 1e-3 * np.abs(delays)).argmax()
        expected = one + delays[best + alike[best] // 2]
    late = np.abs(other.take(starts[1], mode="clip") - expected.take(starts[0], mode="clip"))
    density = np.exp(-late / _PROMPTNESS) / (2 * _PROMPTNESS)
    pause = np.clip(np.ptp(other) / len(other), 2, 6)  # from one sentence to the next
    return np.log(1 - _ON_TIME + _ON_TIME * density * pause, dtype=np.float32)


def _log_density(distances: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Student's t with five degrees of freedom, less a constant."""
    return -3 * np.log1p(np.square(distances / widths) / 5) - np.log(widths)
