"""Score links without their words: by their lengths, their shapes, their paragraph breaks and their times.

The lengths follow Gale and Church (1993), but on a log scale and with heavy tails. For a link whose sides have l1 and
l2 characters, log(l2 / l1) has Student's t distribution with five degrees of freedom, with

    centre = log_ratio        width = spread * sqrt(0.01 + 1.5 / characters)

A score is the log odds of a link against sentences that have nothing to do with each other. The parameters start from
priors and are estimated again from the links of each round. In the methods, `starts` and `sizes` are those of `Beads`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from multivec.jobs.pair import constants
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.tokenized import DocumentCollection, TokenizedDocument

_FIRST_SIZES, _SECOND_SIZES = np.ogrid[: constants.MAX_BEAD_SIZE + 1, : constants.MAX_BEAD_SIZE + 1]


def _prior_shapes() -> np.ndarray:
    """Give the prior of each shape. It is 0.8 for 1-1, and falls about fivefold with each further sentence."""
    extra_on_one_side = np.abs(_FIRST_SIZES - _SECOND_SIZES)
    on_both_sides = np.minimum(_FIRST_SIZES, _SECOND_SIZES)
    for_imbalance = np.where(extra_on_one_side > 0, 0.45 * 0.2**extra_on_one_side, 1)
    for_size = np.where(on_both_sides > 1, 0.75 * 0.2**on_both_sides, 1)
    return 0.8 * for_imbalance * for_size


class LinkedDocuments(NamedTuple):
    """Two documents, and the sure links that were found between them."""

    first: TokenizedDocument
    second: TokenizedDocument
    links: Beads


@dataclass(frozen=True, eq=False)
class LengthModel:
    """How this translation differs in form from its original."""

    log_ratio: float  # the usual log of the second side's characters over the first's
    spread: float = constants.PRIOR_SPREAD  # scales the width in the module's formula
    shapes: np.ndarray = field(default_factory=_prior_shapes)  # [a, b] is the share of links of a and b sentences
    paragraph_agreement: float = constants.PRIOR_PARAGRAPH_AGREEMENT  # how well the sides' breaks agree, from 0 to 1

    @classmethod
    def initial_guesses(cls, sides: Sequence[DocumentCollection]) -> list["LengthModel"]:
        """Return one or two models to start from.

        If one side has more sentences, either it splits the same text more finely or the other lacks a part. There is
        a model for each explanation. Both are returned unless the ratio of sentences decides between them.
        """
        first, second = (side.lengths for side in sides)
        sentence_ratio = len(second) / len(first)
        tilted = _prior_shapes() * sentence_ratio ** (constants.SHAPE_TILT * (_SECOND_SIZES - _FIRST_SIZES))
        same_text = cls(float(np.log(second.sum() / first.sum())), shapes=tilted / tilted[1:, 1:].sum())
        part_missing = cls(float(np.log(second.mean() / first.mean())))
        imbalance = abs(np.log(sentence_ratio))
        if imbalance < 0.1:  # the numbers of sentences are within about 10% of each other
            return [same_text]
        if imbalance < 1:  # neither side has more than about 2.7 times as many as the other
            return [same_text, part_missing]
        return [part_missing]

    def refitted(self, linked: Sequence[LinkedDocuments]) -> "LengthModel":
        """Estimate the parameters from sure links. The fewer there are, the closer the result stays to the priors."""
        residuals, widths = np.hstack(
            [self.residuals(first, second, links.starts, links.sizes) for first, second, links in linked]
        )
        link_count = len(residuals)
        shift = np.median(residuals)  # medians, since some of the links are wrong
        spread = self.spread * np.median(np.abs(residuals - shift) / widths) / constants.MEDIAN_DEVIATION
        shapes = np.zeros_like(self.shapes)
        np.add.at(shapes, tuple(np.hstack([links.sizes for _, _, links in linked])), 1 / link_count)
        weight = link_count / (link_count + constants.PRIOR_LINKS)
        return LengthModel(
            log_ratio=float(self.log_ratio + weight * shift),
            spread=float(weight * max(spread, constants.MIN_SPREAD) + (1 - weight) * constants.PRIOR_SPREAD),
            shapes=weight * shapes + (1 - weight) * _prior_shapes(),
            paragraph_agreement=_paragraph_agreement(linked),
        )

    def residuals(
        self, first: TokenizedDocument, second: TokenizedDocument, starts: np.ndarray, sizes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return how far each link's log ratio is from the centre, and the width of its distribution."""
        first_logs, second_logs = first.log_lengths[starts[0], sizes[0]], second.log_lengths[starts[1], sizes[1]]
        characters = np.exp((first_logs + second_logs + abs(self.log_ratio)) / 2)  # those of the wordier language
        return second_logs - first_logs - self.log_ratio, self.spread * np.sqrt(0.01 + 1.5 / characters)

    def length_scores(
        self, first: TokenizedDocument, second: TokenizedDocument, starts: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Compute log p(l2 | l1) - (log p(l1) + log p(l2)) / 2, which treats the two sides alike."""
        residuals, widths = self.residuals(first, second, starts, sizes)
        scores = _log_student_t(residuals, widths)
        for document, start, size in zip((first, second), starts, sizes, strict=True):
            means, spreads = document.collection.length_distribution
            from_mean = document.log_lengths[start, size] - means[size]
            scores -= _log_student_t(from_mean, np.maximum(spreads[size], widths)) / 2
        return scores

    def shape_scores(self, sizes: np.ndarray) -> np.ndarray:
        return np.log(self.shapes[sizes[0], sizes[1]])

    def paragraph_scores(
        self, first: TokenizedDocument, second: TokenizedDocument, starts: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Score paragraph breaks. A link tends to start a paragraph on both sides or neither, and to span no break."""
        rates = np.array([first.collection.paragraph_rate, second.collection.paragraph_rate])
        # These are 2 x 2 tables of whether each side starts a paragraph.
        independent = np.outer([1 - rates[0], rates[0]], [1 - rates[1], rates[1]])
        covariance = self.paragraph_agreement * (rates.min() - rates.prod())
        joint = independent + covariance * np.array([[1, -1], [-1, 1]])
        log_odds = np.log(joint / independent).astype(np.float32)
        scores = log_odds[first.starts_paragraph[starts[0]], second.starts_paragraph[starts[1]]]

        for document, start, size, rate in zip((first, second), starts, sizes, rates.tolist(), strict=True):
            if np.max(size, initial=0) > 1:
                # Only a break that the other side lacks can fall inside a link.
                unmatched_share = 1 - self.paragraph_agreement * min(rates.min() / rate, 1)
                breaks_so_far = np.cumsum(document.starts_paragraph, dtype=np.float32)
                last = np.minimum(start + size - 1, document.sentence_count)
                inner_breaks = breaks_so_far[last] - breaks_so_far[start]
                normaliser = np.log(1 - rate + rate * unmatched_share)
                scores += inner_breaks * np.log(unmatched_share) - (size - 1) * normaliser
        return scores


def time_scores(
    first: TokenizedDocument, second: TokenizedDocument, starts: np.ndarray, previous_links: Beads
) -> np.ndarray:
    """Score links between subtitles by how closely their sides begin together. Other documents score 0.

    The delay is how much later the second file runs than the first. A link's lag is the time between the starts of its
    sides, less that delay. The lag has a Laplace distribution for most links, and is uniform for the rest.
    """
    first_times, second_times = first.document.times, second.document.times
    if not (len(first_times) and len(second_times)):
        return np.zeros(starts.shape[1], np.float32)
    if previous_links.bead_count:
        expected_times = first_times + _local_delays(first_times, second_times, previous_links)
    else:
        expected_times = first_times + _commonest_delay(first_times, second_times)
    lags = np.abs(second_times.take(starts[1], mode="clip") - expected_times.take(starts[0], mode="clip"))
    density = np.exp(-lags / constants.TIME_TOLERANCE) / (2 * constants.TIME_TOLERANCE)
    # By chance, a sentence starts at any given time with the density 1 / seconds_per_sentence.
    seconds_per_sentence = np.clip(np.ptp(second_times) / len(second_times), 2, 6)
    synchronous = constants.SYNCHRONOUS_SHARE
    return np.log(1 - synchronous + synchronous * density * seconds_per_sentence, dtype=np.float32)


def _local_delays(first_times: np.ndarray, second_times: np.ndarray, links: Beads) -> np.ndarray:
    """Give each sentence the median delay of the links around it, since the delay may drift."""
    delays = second_times[links.starts[1]] - first_times[links.starts[0]]
    smoothed = median_filter(delays, constants.DELAY_WINDOW, mode="mirror")
    return np.interp(np.arange(len(first_times)), links.starts[0], smoothed)


def _commonest_delay(first_times: np.ndarray, second_times: np.ndarray) -> float:
    """Find the mode of the delays from each sentence to those near it in time. A tie goes to the smallest delay."""
    offsets = np.arange(-constants.MAX_DELAY_SENTENCES, constants.MAX_DELAY_SENTENCES + 1)
    nearby = second_times.searchsorted(first_times)[:, None] + offsets
    exists = (nearby >= 0) & (nearby < len(second_times))
    delays = np.sort((second_times.take(nearby, mode="clip") - first_times[:, None])[exists])
    # Count the delays in the window that starts at each one, and take the middle of the fullest window.
    window_sizes = delays.searchsorted(delays + constants.TIME_TOLERANCE) - np.arange(len(delays))
    fullest = (window_sizes - 1e-3 * np.abs(delays)).argmax()
    return delays[fullest + window_sizes[fullest] // 2]


def _paragraph_agreement(linked: Sequence[LinkedDocuments]) -> float:
    """Estimate how often both sides start a paragraph beyond chance, as a share of the most that is possible."""
    starts_paragraph = np.hstack(
        [
            [first.starts_paragraph[links.starts[0]], second.starts_paragraph[links.starts[1]]]
            for first, second, links in linked
        ]
    )
    link_count, rates = starts_paragraph.shape[1], starts_paragraph.mean(axis=1)
    observed = link_count * (starts_paragraph.all(axis=0).mean() - rates.prod())
    possible = link_count * (rates.min() - rates.prod())
    smoothed = (observed + 2 * constants.PRIOR_PARAGRAPH_AGREEMENT) / (possible + 2)  # the prior weighs as two breaks
    return float(np.clip(smoothed, 0, constants.MAX_PARAGRAPH_AGREEMENT))


def _log_student_t(residuals: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Compute the log density of Student's t with five degrees of freedom, up to a constant."""
    return -3 * np.log1p(np.square(residuals / widths) / 5) - np.log(widths)
