"""Texts with nearly the same words, by MinHash (Broder, 1997): only those that agree on a few hashes are compared."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from multivec.text.lines import Lines, runs

_MISSED = 0.01  # of the pairs that are just at the threshold
_NEIGHBOURS = 3  # in a bucket, that each text is compared with
_WORDS = 1 << 22  # at a time
_ODD = np.uint64(0x9E3779B97F4A7C15)


def near_duplicates(texts: Lines, threshold: float) -> list[list[int]]:
    """`texts` are sets of words. Two are joined if they share `threshold` of all their words (Jaccard)."""
    filled, random = np.flatnonzero(texts.lengths), np.random.default_rng(0)
    hashes = min(max(round(-1.7 / math.log(min(threshold, 0.99))), 2), 12)
    words = sparse.csr_array((np.ones(len(texts.tokens), np.int8), *texts))
    groups = np.arange(texts.line_count)
    for _ in range(math.ceil(math.log(_MISSED) / math.log(1 - min(threshold, 0.99) ** hashes))):
        keys = np.zeros(len(filled), np.uint64)
        for ranks in random.integers(2**32, size=(hashes, words.shape[1]), dtype=np.uint32):
            keys = keys * _ODD + np.minimum.reduceat(ranks[texts.tokens], texts.starts[filled])
        order = np.lexsort([groups[filled], keys])
        keys, rows = keys[order], filled[order]
        near = [np.array([rows[:-n], rows[n:]])[:, keys[:-n] == keys[n:]] for n in range(1, _NEIGHBOURS + 1)]
        pairs = (pairs := np.hstack(near))[:, groups[pairs[0]] != groups[pairs[1]]]
        sizes = texts.lengths[pairs].sum(axis=0)
        parts = (words[pairs[0, run]].multiply(words[pairs[1, run]]).tocsr() for run in runs(sizes, _WORDS))
        shared = np.concatenate([[], *(np.diff(part.indptr) for part in parts)])
        joined = groups[pairs[:, shared >= (threshold - 1e-9) * (sizes - shared)]]
        graph = sparse.coo_array((np.ones(joined.shape[1], bool), tuple(joined)), (len(groups),) * 2)
        groups = connected_components(graph, directed=False)[1][groups]
    found: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(groups)[groups] > 1).tolist():
        found.setdefault(groups[row], []).append(row)
    return list(found.values())
