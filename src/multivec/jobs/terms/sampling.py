"""Choose the pairs that are read, so that a very large corpus needs only a bounded amount of memory."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np
import regex

from multivec.base.system import progress
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.terms import constants


def choose_pairs(pairs: SpooledPairs, words: list[str] | None) -> np.ndarray:
    """Mark evenly spaced pairs. The first pairs with each of `words` are added, so that no rare term is missed."""
    sample_size = min(constants.MAX_PAIRS, math.ceil(pairs.count * constants.MAX_CHARACTERS / max(pairs.characters, 1)))
    if pairs.count <= sample_size:
        return np.ones(pairs.count, bool)
    is_chosen = np.zeros(pairs.count, bool)
    is_chosen[np.arange(sample_size) * pairs.count // sample_size] = True
    if words:
        is_chosen[list(_first_lines_with(words, pairs))] = True
    progress.note(f"The counts are those of a sample: {is_chosen.sum():,} of the {pairs.count:,} pairs.")
    return is_chosen


def chosen_blocks(pairs: SpooledPairs, is_chosen: np.ndarray) -> Iterator[list[tuple[str, str]]]:
    start = 0
    for block in pairs:
        first, second = (side.lines() for side in block.sides)
        end = start + len(first)
        if chosen := list(compress(zip(first, second, strict=True), is_chosen[start:end])):
            yield chosen
        start = end


def _first_lines_with(words: list[str], pairs: SpooledPairs) -> Iterator[int]:
    """Yield the first lines that have each term as whole words, and the first that have it within other words.

    The latter may be inflected forms. They are counted apart, so that "part" cannot take all the places of "art".
    """
    any_term = regex.compile(r"\L<terms>", terms=[word.lower() for word in words if word])
    lines_found: Counter[tuple[str, bool]] = Counter()
    for number, line in enumerate(line for block in pairs for line in block.sides[0].lines()):
        for key in {(match[0], _is_whole(match)) for match in any_term.finditer(line.lower(), overlapped=True)}:
            lines_found[key] += 1
            if lines_found[key] <= constants.PAIRS_PER_REQUESTED_TERM:
                yield number


def _is_whole(match: regex.Match[str]) -> bool:
    start, end = match.span()
    return not (match.string[start - 1 : start].isalpha() or match.string[end : end + 1].isalpha())
