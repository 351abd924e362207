"""Judge by its words whether each pair is a translation.

`PairScorer` gives the odds of each kind of noise. They are scaled down here where it knows too few of a memory's words
to be trusted.
"""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from multivec.data.vectors.noise_model import NOISE_KINDS
from multivec.jobs.clean import constants

if TYPE_CHECKING:
    from multivec.jobs.clean.memory import ScoredBlock

_SHIFTED, _COPIED = NOISE_KINDS.index("shifted"), NOISE_KINDS.index("copied")
_FOREIGN = [NOISE_KINDS.index("foreign_first"), NOISE_KINDS.index("foreign_second")]


class WordScores:
    """Collects the blocks' findings. The properties have a value for each pair, once all blocks are read."""

    def __init__(self, threshold: float, is_reliable: bool) -> None:
        """A pair is doubted if it scores below `threshold`. Unless `is_reliable`, no pair is surely wrong."""
        self._threshold, self._is_reliable = threshold, is_reliable
        self._blocks: dict[str, list[np.ndarray]] = defaultdict(list)

    def read(self, block: "ScoredBlock") -> None:
        probabilities = block.findings.probabilities
        # Row 0 is the probability of a translation, and the other rows are those of `NOISE_KINDS`.
        odds = probabilities[1:] / probabilities[0].clip(min=1e-30)
        # Copies and empty sides are left to the check for untranslated text. The scorer would also blame a command
        # that is rightly the same on both sides.
        odds[_COPIED] = 0
        odds[:, block.is_copy | (block.hashes == 0).any(axis=0)] = 0
        self._blocks["odds"].append(odds.T.astype(np.float32))
        prior = block.findings.priors.sum(axis=0)
        self._blocks["prior_odds"].append((prior / (1 - prior)).astype(np.float32))
        self._blocks["words"].append(block.findings.word_counts.max(axis=0).astype(np.float32))
        self._blocks["unfamiliar"].append(block.rare_word_shares.astype(np.float32))
        self._blocks["hashes"].append(block.hashes.T)

    @cached_property
    def hashes(self) -> np.ndarray:
        """A row for each side, with a hash of each text."""
        return np.concatenate(self._blocks["hashes"]).T

    @cached_property
    def odds(self) -> np.ndarray:
        """A row for each pair, with the odds of each kind of noise against its being a translation.

        Where many of a file's words are unfamiliar, a few words without a known translation show no mistake, and an
        out-of-vocabulary word shows no other language. So the odds are multiplied by a trust from 0 to 1:

            ignorance = max(share of unfamiliar words / FEW_UNFAMILIAR, 1)
            trust = min(max(words / ignorance², 2 * share of clearly wrong sentences), 1)²
        """
        odds = np.concatenate(self._blocks["odds"])
        unfamiliar_share = np.concatenate(self._blocks["unfamiliar"]).mean()
        ignorance = max(unfamiliar_share / constants.FEW_UNFAMILIAR, 1)
        trust_by_length = self._words / ignorance**2

        # But if many of the sentences are wrong, then so are many of the short pairs.
        is_sentence = self._words > 2 * constants.LONGEST_UI_STRING
        is_clearly_wrong = odds[:, _SHIFTED] > constants.CLEARLY_WRONG_ODDS
        wrong_share = np.sum(is_sentence & is_clearly_wrong) / max(is_sentence.sum(), 1)

        trust = np.maximum(trust_by_length, 2 * wrong_share).clip(max=1) ** 2
        trust[self._are_usual_translations()] = 0
        odds[:, _FOREIGN] /= ignorance
        return odds * trust[:, None]

    @cached_property
    def scores(self) -> np.ndarray:
        """The probability that each pair is a translation."""
        return 1 / (1 + self.odds.sum(axis=1))

    @cached_property
    def likeliest_noise(self) -> np.ndarray:
        """Each pair's likeliest kind of noise, as an index into `NOISE_KINDS`."""
        return self.odds.argmax(axis=1)

    @cached_property
    def is_doubted(self) -> np.ndarray:
        return self.scores < self._threshold

    @cached_property
    def is_surely_wrong(self) -> np.ndarray:
        """Whether a pair is a doubted sentence with overwhelming odds, or lies in a misaligned stretch."""
        if not (self._is_reliable and self._threshold > 0):
            return np.zeros(len(self.scores), bool)
        is_overwhelming = self.odds.sum(axis=1) > constants.REJECTING_ODDS
        is_sentence = self._words >= constants.SHORTEST_REJECTED
        return (self.is_doubted & is_overwhelming & is_sentence) | self.is_in_misaligned_stretch

    @cached_property
    def _words(self) -> np.ndarray:
        """The number of words on each pair's longer side."""
        return np.concatenate(self._blocks["words"])

    def _are_usual_translations(self) -> np.ndarray:
        """Find the UI strings that the file translates in the same way again and again."""
        sources, targets = self.hashes
        pair_hashes = sources * 31 + targets
        pair_counts, source_counts = _occurrences(pair_hashes), _occurrences(sources)
        # The lower quartile is usually 1. In a file that holds everything twice it is 2, which doubles the threshold.
        recurs = pair_counts >= constants.USUAL_AFTER * np.quantile(pair_counts, 0.25)
        is_majority_translation = 2 * pair_counts > source_counts
        return recurs & is_majority_translation & (self._words <= constants.LONGEST_UI_STRING)

    @cached_property
    def is_in_misaligned_stretch(self) -> np.ndarray:
        """Whether a pair lies in a misaligned stretch, and its own words do not clear it."""
        # The odds divided by the prior odds are the likelihood ratio of noise against a translation.
        log_ratios = np.log(self.odds.sum(axis=1).clip(min=1e-30) / np.concatenate(self._blocks["prior_odds"]))
        evidence = (log_ratios - constants.BENEFIT_OF_DOUBT).clip(-constants.MOST_EVIDENCE, constants.MOST_EVIDENCE)
        # A list of rare terms or names is doubted throughout although it is right. So a UI string can be evidence
        # against a misaligned stretch, but never for one.
        evidence = np.where(self._words > constants.LONGEST_UI_STRING, evidence, evidence.clip(max=0))
        return _likeliest_stretches(evidence, constants.STRETCH_COST) & (log_ratios > constants.CLEARING_EVIDENCE)


def _likeliest_stretches(evidence: np.ndarray, cost: float) -> np.ndarray:
    """Run Viterbi's algorithm over two states, aligned and misaligned, with a cost for each change of state.

    With two states it is enough to carry the difference between the best paths that end in each. The result tells
    for each pair whether the best path is misaligned there.
    """
    leads, lead = [], -cost  # how far the best path that ends misaligned is ahead
    for value in evidence.tolist():
        lead = min(max(lead, -cost), cost) + value
        leads.append(lead)
    states, is_misaligned = [], False  # The path begins and ends aligned.
    for lead in reversed(leads):
        is_misaligned = lead > (-cost if is_misaligned else cost)
        states.append(is_misaligned)
    return np.array(states[::-1], bool)


def _occurrences(hashes: np.ndarray) -> np.ndarray:
    """Count, for each entry, how often its value occurs in the array."""
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return counts[inverse]
