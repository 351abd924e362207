"""Texts with nearly the same words, by MinHash (Broder, 1997): only those that agree on a few hashes are compared."""

import math

import numpy as np

from multivec.base.system.compiler import light_kernel
from multivec.base.text.lines import Lines

_MISSED = 0.01  # of the pairs that are just at the threshold
_RIVALS = 8  # in a bucket, that each text is compared with
_ODD = np.uint64(0x9E3779B97F4A7C15)


def near_duplicates(texts: Lines, threshold: float) -> list[list[int]]:
    """`texts` are sets of words. Each of a group shares `threshold` of all their words (Jaccard) with its first.

    Being near any member is not enough: small steps would lead to texts that have nothing in common.
    """
    random, filled = np.random.default_rng(0), np.flatnonzero(texts.lengths)
    ranks = random.integers(2**64, size=texts.tokens.max() + 1, dtype=np.uint64)
    sums = np.add.reduceat(ranks[texts.tokens], texts.starts[filled])
    _, places, copies = np.unique(sums, return_index=True, return_inverse=True)
    distinct = filled[places].astype(np.int32)  # copies go where the first of them goes
    buckets, firsts = _buckets(texts, distinct, min(threshold, 0.99), random), np.arange(texts.line_count)
    chains = np.full(buckets.tokens.max(initial=0) + 1, -1, np.int32), np.empty((len(buckets.tokens), 2), np.int32)
    _join(texts.for_kernels(), buckets, threshold - 1e-9, *chains, np.full(len(ranks), -1, np.int32), firsts)
    firsts[filled] = firsts[distinct[copies]]
    found: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(firsts)[firsts] > 1).tolist():
        found.setdefault(firsts[row], []).append(row)
    return list(found.values())


def _buckets(texts: Lines, rows: np.ndarray, threshold: float, random: np.random.Generator) -> Lines:
    """For each text of those rows, the buckets that it shares with others of them."""
    hashes, members = min(max(round(-1.7 / math.log(threshold)), 2), 12), []
    starts = texts.starts[: np.flatnonzero(texts.lengths)[-1] + 1]  # reduceat cannot end on an empty text
    for _ in range(math.ceil(math.log(_MISSED) / math.log(1 - threshold**hashes))):
        keys = np.zeros(len(rows), np.uint64)
        for ranks in random.integers(2**32, size=(hashes, texts.tokens.max() + 1), dtype=np.uint32):
            keys = keys * _ODD + np.minimum.reduceat(ranks[texts.tokens], starts)[rows]
        sizes = np.unique(keys, return_counts=True)[1]
        members.append(Lines.of_lengths(rows[keys.argsort()][np.repeat(sizes > 1, sizes)], sizes[sizes > 1]))
    by_text = Lines.joined(members).matrix(texts.line_count, np.int8).tocsc()
    return Lines(by_text.indices, by_text.indptr).for_kernels()


@light_kernel
def _join(
    texts: Lines,
    buckets: Lines,
    threshold: float,
    latest: np.ndarray,
    entries: np.ndarray,
    holders: np.ndarray,
    firsts: np.ndarray,
) -> None:
    """A bucket is a chain of `entries`, from its `latest`: a text that joined no other, and the entry before."""
    for text in range(len(firsts)):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            holders[texts.tokens[at]] = text
        best = threshold
        for place in range(buckets.starts[text], buckets.starts[text + 1]):
            entry, tried = latest[buckets.tokens[place]], 0
            while entry >= 0 and tried < _RIVALS:
                other, shared, unshared = entries[entry, 0], 0, 0
                for at in range(texts.starts[other], texts.starts[other + 1]):
                    shared += holders[texts.tokens[at]] == text
                    unshared += holders[texts.tokens[at]] != text
                share = shared / (texts.starts[text + 1] - texts.starts[text] + unshared)
                if share > best:
                    best, firsts[text] = share, other
                entry, tried = entries[entry, 1], tried + 1
        if firsts[text] == text:
            for place in range(buckets.starts[text], buckets.starts[text + 1]):
                entries[place, 0], entries[place, 1] = text, latest[buckets.tokens[place]]
                latest[buckets.tokens[place]] = place
