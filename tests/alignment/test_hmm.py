from types import SimpleNamespace

import numpy as np
import pytest

from multivec.base.text.lines import Lines
from multivec.data.vectors.translation_table import MAX_JUMP
from multivec.engines.alignment.hmm import UNIFORM_JUMPS, decode


def slow_posteriors(exp_pmi, null_odds, jumps):
    """The textbook algorithm, in float64: a state for each position, and a twin of each that links to nothing."""
    steps, n = exp_pmi.shape

    def weight(origin, goal):
        return jumps[-1] / n + (jumps[goal - origin + MAX_JUMP] if abs(goal - origin) <= MAX_JUMP else 0)

    moves = np.array([[weight(i, j) if j else 0 for j in range(n + 1)] for i in range(n + 1)], np.float64)
    transitions = np.tile(np.hstack([moves / moves.sum(axis=1, keepdims=True), np.eye(n + 1)]), (2, 1))
    emissions = np.hstack([np.zeros((steps, 1)), exp_pmi, np.repeat(null_odds[:, None], n + 1, axis=1)])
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
    exp_pmi = np.exp(random.normal(0, 3, shape)).astype(np.float32)
    null_odds = tuple(random.uniform(0.01, 2, length).astype(np.float32) for length in shape)
    jumps = random.dirichlet(np.ones(UNIFORM_JUMPS.shape[1]), 2).astype(np.float32) if ordered else UNIFORM_JUMPS
    emissions = SimpleNamespace(jumps=jumps, null_odds=null_odds, exp_pmi=lambda _: exp_pmi.ravel())
    found = decode(emissions, line(shape[0]), line(shape[1]), min_agreement=-1)
    expected = slow_posteriors(exp_pmi, null_odds[0], jumps[0]) * slow_posteriors(exp_pmi.T, null_odds[1], jumps[1]).T
    np.testing.assert_allclose(found.agreement, expected.ravel(), rtol=1e-3, atol=1e-9)
    np.testing.assert_array_equal(found.places, np.indices(shape).reshape(2, -1))
    np.testing.assert_array_equal(found.exp_pmi, exp_pmi.ravel())
