"""Truecase terms: among the ways in which the texts write a term, choose the one that it has in running text.

A capital at the start of a sentence or in a title says nothing about a word. So occurrences in running text outvote
the others. The result is always a spelling that the texts really have.
"""

import math
from collections import Counter

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.token_classes import TaggedSide


class Speller:
    """Writes out the terms of one side. A term is given by the first tokens of its occurrences, and its length."""

    def __init__(self, side: TaggedSide) -> None:
        self._side = side
        self._has_informative_case = _has_informative_case(side)  # for each token
        self._usual_spellings = _usual_spellings(side, self._has_informative_case)  # for each word

    def spell(self, starts: np.ndarray, length: int) -> str:
        """Write a term as one of its occurrences does. A single word may also be written as it is elsewhere."""
        side = self._side
        sampled_starts = starts[:: math.ceil(len(starts) / constants.MAX_SAMPLES)]
        tokens = sampled_starts[:, None] + np.arange(length)  # a row for each occurrence
        votes = [self._spelling_votes(column) for column in tokens.T]  # for each word of the term
        if length == 1:
            return side.spellings[max(votes[0], key=votes[0].__getitem__)]

        spaces = side.follows_space[tokens]
        spaces[:, 0] = False
        # A variant is the spelling of each word, and whether a space comes before each.
        variants = Counter(
            zip(map(tuple, side.lines.tokens[tokens].tolist()), map(tuple, spaces.tolist()), strict=True)
        )

        def votes_and_count(variant: tuple[tuple[int, ...], tuple[bool, ...]]) -> tuple[float, int]:
            spellings, _ = variant
            total = sum(word_votes.get(spelling, 0) for word_votes, spelling in zip(votes, spellings, strict=True))
            return total, variants[variant]

        return "".join(
            f" {side.spellings[spelling]}" if has_space else side.spellings[spelling]
            for spelling, has_space in zip(*max(variants, key=votes_and_count), strict=True)
        )

    def starts_in_lower_case(self, starts: np.ndarray) -> bool:
        """Tell whether running text mostly gives these tokens no capital, whatever their inflected forms."""
        informative = starts[self._has_informative_case[starts]][: constants.MAX_SAMPLES]
        spellings = self._side.lines.tokens[informative]
        return 2 * sum(self._side.spellings[spelling].islower() for spelling in spellings.tolist()) > len(spellings)

    def _spelling_votes(self, tokens: np.ndarray) -> dict[int, int]:
        """Count the votes for each spelling among some tokens of one word."""
        side = self._side
        usual = int(self._usual_spellings[side.tokens[tokens[0]]])
        observed = side.lines.tokens[tokens[self._has_informative_case[tokens]]].tolist()
        # The corpus's usual spelling starts with two votes, so that a name in a UI string or two cannot outvote it.
        return Counter([usual, usual, *observed])


def _has_informative_case(side: TaggedSide) -> np.ndarray:
    """Mark the tokens that start in lower case, or with a capital that neither a title nor a sentence explains."""
    is_capitalised = np.array([text[:1].isupper() for text in side.spellings], bool)[side.lines.tokens]
    # A line is running text, and not a title, if any of its content words is in lower case.
    is_in_running_text = np.repeat(side.lines.any(side.is_content & ~is_capitalised), side.lines.lengths)
    return ~is_capitalised | (is_in_running_text & ~side.starts_sentence)


def _usual_spellings(side: TaggedSide, has_informative_case: np.ndarray) -> np.ndarray:
    """Find the spelling of each word that has the most votes in the whole corpus."""
    weights = np.where(has_informative_case, constants.INFORMATIVE_CASE_WEIGHT, 1.0)
    votes = np.bincount(side.lines.tokens, weights, len(side.spellings))
    fewest_votes_first = np.argsort(votes, kind="stable")
    usual = np.zeros(len(side.words), np.int64)
    usual[side.spelling_words[fewest_votes_first]] = fewest_votes_first  # the last assignment to a word stays
    return usual
