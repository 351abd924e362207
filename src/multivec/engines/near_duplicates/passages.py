"""Finds the passages that many texts have, such as a footer or a template.

Their words must weigh little even if they are rare in the rest of the column, which idf alone would not see.
"""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.lines import Lines
from multivec.engines.near_duplicates.constants import MIN_PASSAGE_DISCOUNT, PASSAGE_EXPONENT, PASSAGE_WORDS

# An odd number that mixes the words of a passage into a hash.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A hash's first bits, of 64, tell at once that most passages are not among the repeated ones.
_FILTER_BITS = 20


def discount_for(counts: np.ndarray) -> np.ndarray:
    """Give the discount of a passage that occurs so many times. Two occurrences have none."""
    return np.maximum(np.maximum(counts - 1, 1) ** -PASSAGE_EXPONENT, MIN_PASSAGE_DISCOUNT)


def passage_discounts(lines: Lines) -> np.ndarray:
    """Give each token the discount of the most repeated passage that it is in."""
    passages_per_line = np.maximum(lines.lengths - PASSAGE_WORDS + 1, 0)
    hashes, starts = np.empty(passages_per_line.sum(), np.uint64), np.empty(passages_per_line.sum(), np.int64)
    _hash_passages(lines.for_kernels(), hashes, starts)

    in_order = np.sort(hashes)
    repeated, counts = np.unique(in_order[2:][in_order[2:] == in_order[:-2]], return_counts=True)
    counts += 2  # The first two occurrences were left out.
    may_be_repeated = np.zeros(1 << _FILTER_BITS, bool)
    may_be_repeated[repeated >> (64 - _FILTER_BITS)] = True
    passages = np.flatnonzero(may_be_repeated[(hashes >> (64 - _FILTER_BITS)).view(np.int64)])
    found = repeated.searchsorted(hashes[passages]).clip(max=len(repeated) - 1)
    is_repeated = repeated[found] == hashes[passages]

    starts = starts[passages[is_repeated]]
    discount = discount_for(counts[found[is_repeated]])
    discounts = np.ones(len(lines.tokens), np.float32)
    for offset in range(PASSAGE_WORDS):
        discounts[starts + offset] = np.minimum(discounts[starts + offset], discount)
    return discounts


@kernel
def _hash_passages(lines: Lines, hashes: np.ndarray, starts: np.ndarray) -> None:
    """Write the hash and the position of each run of `PASSAGE_WORDS` tokens that lies within a line."""
    count = np.uint64(0)  # With an unsigned index, Numba need not test for a negative one.
    for line in range(len(lines.starts) - 1):
        for start in range(lines.starts[line], lines.starts[line + 1] - PASSAGE_WORDS + 1):
            passage_hash = np.uint64(0)
            for offset in range(PASSAGE_WORDS):
                token = lines.tokens[np.uint64(start + offset)]
                passage_hash = (passage_hash + np.uint64(token + 1)) * _HASH_MULTIPLIER
            hashes[count], starts[count] = passage_hash, start
            count += np.uint64(1)
