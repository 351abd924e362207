"""Find a clause of the source that the translation leaves out."""

from collections.abc import Iterator

import numpy as np

from multivec.engines.bitext.token_evidence import TokenEvidence
from multivec.jobs.clean import constants
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import Memory, ScoredBlock

_SHORTEST_SENTENCE = 40  # A source with fewer characters is not checked.
_LONGEST_SENTENCE = 300  # Beyond this many characters, the ratio of the two lengths stops getting steadier.
_MOST_DEVIATIONS = 3.0  # Shortness counts for at most this many standard deviations.
_LEAST_DEVIATION = 0.1  # This avoids dividing by zero if most pairs have the same ratio of lengths.
_DEVIATION_PER_MEDIAN = 1.48  # A normal distribution's standard deviation is this many median absolute deviations.


class OmittedClause(Check):
    """A stretch of the source has no links, and the translation is shorter than usual.

    The evidence is the stretch's log-likelihood ratio plus `LENGTH_WEIGHT` times the translation's shortness. As in
    Gale and Church (1993), shortness is in standard deviations, which shrink with the square root of the length.
    """

    name, tier = "omitted clause", Tier.REVIEW

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._blocks: list[np.ndarray] = []  # Each has three rows: the gaps, and the lengths of the two sides.

    def read(self, block: ScoredBlock) -> list[Fault]:
        lengths = [[len(text) for text in side] for side in block.lines]
        gaps = np.where(block.is_copy, 0, longest_gaps(block.tokens[0]))
        self._blocks.append(np.array([gaps, *lengths], np.float32))
        return []

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        gaps, source_lengths, target_lengths = np.hstack(self._blocks)
        is_sentence = (source_lengths >= _SHORTEST_SENTENCE) & (target_lengths > 0)
        if not is_sentence.any():
            return
        log_ratios = np.log((source_lengths + 1) / (target_lengths + 1))
        usual_log_ratio = np.median(log_ratios[is_sentence])
        shortness = (log_ratios - usual_log_ratio) * np.sqrt(source_lengths.clip(max=_LONGEST_SENTENCE))
        deviation = _DEVIATION_PER_MEDIAN * np.median(np.abs(shortness[is_sentence]))
        z_scores = (shortness / max(deviation, _LEAST_DEVIATION)).clip(max=_MOST_DEVIATIONS)
        evidence = gaps + constants.LENGTH_WEIGHT * z_scores
        needed = max(constants.OMISSION_EVIDENCE, constants.OMISSION_MARGIN * np.quantile(evidence[is_sentence], 0.9))
        is_suspect = is_sentence & (gaps >= constants.LEAST_GAP) & (evidence >= needed)
        yield from map(Fault, np.flatnonzero(is_suspect).tolist())


def longest_gaps(side: TokenEvidence) -> np.ndarray:
    """Give each line's *gap*, which is the evidence that the other side lacks a stretch of it.

    A word is observed to be linked or unlinked, and its evidence is

        log(P(observation | omitted) / P(observation | translated))

    A line's gap is the largest sum over consecutive words (the maximum subarray). That is the most by which the
    running total rises above its earlier minimum.
    """
    chance_rate = constants.CHANCE_LINK_RATE
    miss_rate = side.miss_rate.clip(constants.LEAST_MISS_RATE, 1 - chance_rate)
    ratios = np.where(side.is_unlinked, (1 - chance_rate) / miss_rate, chance_rate / (1 - miss_rate))
    evidence = np.where(side.is_word, np.log(ratios, dtype=np.float64), 0)
    # Each line starts far below the one before, which makes the running minimum start afresh.
    totals = np.cumsum(evidence) - side.lines.line_ids * (np.abs(evidence).sum() + 1)
    rises = totals - np.minimum.accumulate(totals - evidence)
    gaps = np.zeros(side.lines.line_count)
    np.maximum.at(gaps, side.lines.line_ids, rises)
    return gaps
