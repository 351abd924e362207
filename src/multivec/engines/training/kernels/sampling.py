"""Random numbers, the skipping of frequent words, and noise words."""

import numpy as np

from multivec.base.system.compiler import inlined, integer

ALWAYS = 2**32 - 1


@inlined
def advance(state: np.uint64) -> np.uint64:
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def bits(state: np.uint64) -> np.uint64:
    """The state's 32 good bits."""
    return state >> np.uint64(32)


@inlined
def draw(noise: np.ndarray, state: np.uint64) -> int:
    """A word from a `noise_table`: the product's high half picks an entry, and its low half the word or its alias."""
    product = bits(state) * np.uint64(len(noise))
    entry = noise[bits(product)]
    return integer(bits(product) if np.uint32(product) < np.uint32(entry) else bits(entry))


def keep_table(counts: np.ndarray, sample: float) -> np.ndarray:
    """Each word's chance of being kept, out of ALWAYS, as in word2vec."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    return (np.minimum(np.sqrt(ratio) + ratio, 1) * ALWAYS).astype(np.uint32)


def noise_weights(counts: np.ndarray, exponent: float) -> np.ndarray:
    """A word that never occurs is never drawn, whatever the exponent."""
    return np.maximum(counts, 1) ** float(exponent) * (counts > 0)


def noise_table(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Walker's alias table for count^exponent: an alias in each entry's high half, the word's own chance in the low.

    Unlike word2vec's table it is exact for any vocabulary, and small enough to stay in cache.
    """
    weights = noise_weights(counts, exponent) if counts.any() else np.ones(len(counts))
    shares = weights * (len(weights) / weights.sum())
    large = shares >= min(1, shares.max())
    givers, takers = np.flatnonzero(large), np.flatnonzero(~large)
    # Givers fill the takers in order. One that gives more than it can spare is filled up by the next giver.
    spare, needed = np.cumsum(shares[givers] - 1), np.concatenate([[0], np.cumsum(1 - shares[takers])])
    alias = np.empty(len(shares), np.uint64)
    alias[takers] = givers[np.searchsorted(spare, needed[:-1], "right").clip(max=len(givers) - 1)]
    alias[givers] = np.append(givers[1:], givers[-1])
    shares[givers] = 1 - (needed[np.searchsorted(needed, spare).clip(max=len(takers))] - spare)
    return alias << np.uint64(32) | (shares.clip(0, 1) * ALWAYS).astype(np.uint64)
