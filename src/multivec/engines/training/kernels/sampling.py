"""Draw random numbers, subsample frequent words, and draw negative samples (Mikolov et al., 2013).

A word that makes up the share f of the text is kept with probability `min(sqrt(sample / f) + sample / f, 1)`, as in
word2vec's code. Negative samples are drawn in proportion to `count ** exponent`, by Walker's alias method.

`tests/training/test_walk.py` checks both distributions against these formulas.
"""

import numpy as np

from multivec.base.system.compiler import inlined, integer

# Tables hold probabilities as 32-bit integers, and this one stands for 1.
ALWAYS = 2**32 - 1


@inlined
def next_random(state: np.uint64) -> np.uint64:
    """Advance a linear congruential generator, with Knuth's MMIX constants."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def high_bits(state: np.uint64) -> np.uint64:
    """Return the upper 32 bits. The generator's lower bits are far less random."""
    return state >> np.uint64(32)


@inlined
def draw_word(table: np.ndarray, state: np.uint64) -> int:
    """Draw a word from an `alias_table` with one random number."""
    # The product's upper half picks an entry, and its lower half decides between that word and its alias.
    product = high_bits(state) * np.uint64(len(table))
    entry = table[high_bits(product)]
    return integer(high_bits(product) if np.uint32(product) < np.uint32(entry) else high_bits(entry))


def keep_table(counts: np.ndarray, sample: float) -> np.ndarray:
    """Return each word's probability of surviving subsampling, out of `ALWAYS`. A `sample` of 0 keeps every word."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    probabilities = np.minimum(np.sqrt(ratio) + ratio, 1)
    return (probabilities * ALWAYS).astype(np.uint32)


def negative_weights(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Return `counts ** exponent`, but 0 for a word that never occurs, whatever the exponent."""
    return np.where(counts > 0, np.maximum(counts, 1) ** float(exponent), 0.0)


def alias_table(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Build Walker's alias table for drawing negative samples.

    Entry i is a uint64. Its lower half is the probability of choosing word i, and its upper half is the word to
    choose otherwise. Unlike word2vec's table, it is exact for any vocabulary, and small enough to stay in the cache.
    """
    weights = negative_weights(counts, exponent) if counts.any() else np.ones(len(counts))
    masses = weights * (len(weights) / weights.sum())  # Each entry has room for a mass of 1.
    is_large = masses >= min(1, masses.max())
    large, small = np.flatnonzero(is_large), np.flatnonzero(~is_large)

    # A word with a mass below 1 is small. Its entry is topped up by a large word, its alias. Matching the running sums
    # of the deficits and of the surpluses pairs them up without a loop.
    surplus = np.cumsum(masses[large] - 1)
    deficit = np.concatenate([[0], np.cumsum(1 - masses[small])])
    aliases = np.empty(len(masses), np.uint64)
    donors = np.searchsorted(surplus, deficit[:-1], "right").clip(max=len(large) - 1)
    aliases[small] = large[donors]

    # A large word that gives more than its surplus has its own entry filled up by the next large word.
    aliases[large] = np.append(large[1:], large[-1])
    last_filled = np.searchsorted(deficit, surplus).clip(max=len(small))
    masses[large] = 1 - (deficit[last_filled] - surplus)
    return aliases << np.uint64(32) | (masses.clip(0, 1) * ALWAYS).astype(np.uint64)
