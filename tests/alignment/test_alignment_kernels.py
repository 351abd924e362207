from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from multivec.alignment.counts import Counts, Expected
from multivec.alignment.decoder import NO_ORDER, decode
from multivec.alignment.kernels import REACH
from multivec.alignment.spelling import spell
from multivec.alignment.tables import Counted, Tables
from multivec.alignment.tally import Tally
from multivec.text.lines import Lines


def slow_posteriors(lifts, nulls, jumps):
    """The textbook algorithm, in float64: a state for each position, and a twin of each that links to nothing."""
    steps, n = lifts.shape

    def weight(origin, goal):
        return jumps[-1] / n + (jumps[goal - origin + REACH] if abs(goal - origin) <= REACH else 0)

    moves = np.array([[weight(i, j) if j else 0 for j in range(n + 1)] for i in range(n + 1)], np.float64)
    transitions = np.tile(np.hstack([moves / moves.sum(axis=1, keepdims=True), np.eye(n + 1)]), (2, 1))
    emissions = np.hstack([np.zeros((steps, 1)), lifts, np.repeat(nulls[:, None], n + 1, axis=1)])
    forward, backward = [np.eye(2 * n + 2)[0]], [np.tile([weight(i, n + 1) for i in range(n + 1)], 2)]
    for step in range(steps):
        forward.append(forward[-1] @ transitions * emissions[step])
        backward.append(transitions @ (backward[-1] * emissions[-1 - step]))
    joint = (np.array(forward) * np.array(backward[::-1]))[1:]
    return (joint / joint.sum(axis=1, keepdims=True))[:, 1 : n + 1]


def line(length):
    return Lines(np.arange(length), np.array([0, length]))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (3, 2), (15, 16), (16, 15), (17, 40), (70, 33)])
@pytest.mark.parametrize("ordered", [True, False])
def test_posteriors_match_the_reference(shape, ordered):
    random = np.random.default_rng(sum(shape))
    lifts = np.exp(random.normal(0, 3, shape)).astype(np.float32)
    nulls = tuple(random.uniform(0.01, 2, length).astype(np.float32) for length in shape)
    jumps = random.dirichlet(np.ones(NO_ORDER.shape[1]), 2).astype(np.float32) if ordered else NO_ORDER
    lexical = SimpleNamespace(jumps=jumps, nulls=nulls, lifts=lambda _: lifts.ravel())
    found = decode(lexical, line(shape[0]), line(shape[1]), least=-1)
    expected = slow_posteriors(lifts, nulls[0], jumps[0]) * slow_posteriors(lifts.T, nulls[1], jumps[1]).T
    np.testing.assert_allclose(found.agreement, expected.ravel(), rtol=1e-3, atol=1e-9)
    np.testing.assert_array_equal(found.places, np.indices(shape).reshape(2, -1))
    np.testing.assert_array_equal(found.lifts, lifts.ravel())


def test_lifts_match_the_reference():
    random = np.random.default_rng(0)
    sides = [["house", "houses", "cat", "paris", "new"], ["haus", "katzen", "katze", "paris", "neu"]]
    keys = [spell(words) for words in sides]
    linked = [random.integers(0, 4, 9) for _ in sides]
    amounts = random.uniform(0.5, 3, 9).astype(np.float32)
    counts = Counts(keys)
    counts.add(Expected([np.tile(side, 4) for side in linked], linked, amounts, np.zeros(1)))
    tables = Tables(counts.arrays())
    words = tables.words(0, keys[0]), tables.words(1, keys[1])
    first, second = (Lines(random.integers(-1, 5, 30), np.array([0, 12, 30])) for _ in sides)
    found = decode(Counted(tables, words, first, second), first, second, least=-1)

    def count(a, b, size):
        pairs = zip(*linked, amounts, strict=True)
        total = sum(n for i, j, n in pairs if (sides[0][i][:size], sides[1][j][:size]) == (a[:size], b[:size]))
        return total**2 / (total + 1)

    expected = []
    for i, j in zip(first.tokens[found.places[0]], second.tokens[found.places[1]], strict=True):
        a, b = [*sides[0], "?"][i], [*sides[1], "!"][j]
        word, stem, trust, rarity = words[0].weights[i] * words[1].weights[j]
        backoff = 0.02 + words[0].weights[i, 3] + words[1].weights[j, 3] + 30 * rarity
        expected.append(count(a, b, 99) * word + (count(a, b, 5) + (a == b)) * stem * (1 - trust) + backoff)
    assert len(expected) == 12**2 + 18**2
    np.testing.assert_allclose(found.lifts, expected, rtol=1e-5)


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


def test_stored_keys_never_change():
    assert spell(["Häuser", "2024"]).tolist() == [[1028557393, 4257881550], [729140487, 968909545], [1, 2]]


def test_stems_ignore_case_accents_and_punctuation_but_not_digits():
    stems = spell(["Élection,", "(elected)", "1000000", "1000001"])[:, 1]
    assert stems[0] == stems[1]
    assert stems[2] != stems[3]
