from collections import Counter

import numpy as np

from multivec.engines.alignment.tally import Tally


def test_tally_sums_exactly_while_it_grows():
    first, second = np.random.default_rng(0).integers(0, 700, (2, 400_000))
    tally = Tally(10**6)
    tally.add(first, second, np.ones(len(first), np.float32))
    *pairs, sums = (array.tolist() for array in tally.largest(10**6))
    expected = Counter(zip(first.tolist(), second.tolist(), strict=True))
    assert list(zip(zip(*pairs, strict=True), sums, strict=True)) == sorted(expected.items())


def test_a_full_tally_keeps_the_frequent_pairs():
    first = np.arange(2_000_000)
    first[::100] = 7
    tally = Tally(1000)
    tally.add(first, first, np.ones(len(first), np.float32))
    kept, _, sums = tally.largest(10**7)
    assert len(kept) < 70_000
    assert sums[kept == 7] == 20_001
