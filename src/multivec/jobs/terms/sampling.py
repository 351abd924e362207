"""Choose the pairs that are read, so that a very large corpus needs no more memory than one of `MAX_PAIRS` pairs."""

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
    if pairs.count <= constants.MAX_PAIRS:
        return np.ones(pairs.count, bool)
    is_chosen = np.zeros(pairs.count, bool)
    is_chosen[np.arange(constants.MAX_PAIRS) * pairs.count // constants.MAX_PAIRS] = True
    if words:
        is_chosen[list(_first_lines_with(words, pairs))] = True
    progress.note(f"Terms are counted in {is_chosen.sum():,} of the {pairs.count:,} pairs.")
    return is_chosen


def chosen_blocks(pairs: SpooledPairs, is_chosen: np.ndarray) -> Iterator[list[tuple[str, str]]]:
    start = 0
    for block in pairs:
        first, second = (side.lines() for side in block.sides)
        end = start + len(block.records)
        if chosen := list(compress(zip(first, second, strict=True), is_chosen[start:end])):
            yield chosen
        start = end


def _first_lines_with(words: list[str], pairs: SpooledPairs) -> Iterator[int]:
    any_term = regex.compile(r"\L<terms>", terms=[word.lower() for word in words if word])
    lines_found: Counter[str] = Counter()
    for number, line in enumerate(line for block in pairs for line in block.sides[0].lines()):
        for term in set(any_term.findall(line.lower(), overlapped=True)):
            lines_found[term] += 1
            if lines_found[term] <= constants.PAIRS_PER_REQUESTED_TERM:
                yield number
