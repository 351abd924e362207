import numpy as np
import pytest

from multivec.data.vectors.csls import by_csls_both_ways, hubness
from multivec.data.vectors.storage import Storage, unit


def test_hubness_is_the_mean_of_the_nearest_cosines(monkeypatch):
    monkeypatch.setattr("multivec.data.vectors.csls.NEIGHBOURHOOD", 2)
    others = unit(np.array([[1, 0], [1, 1], [-1, 0]]))
    assert hubness(others[:1], Storage(others)) == pytest.approx([(1 + 0.5**0.5) / 2])


def test_both_ways_agrees_with_the_whole_matrix():
    first, second = np.random.default_rng(0).standard_normal((2, 300, 16), np.float32)
    cosines = unit(first) @ unit(second).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None] - np.sort(cosines, 0)[-10:].mean(0)
    np.testing.assert_array_equal(
        [rows[:, 0] for rows in by_csls_both_ways(first, second)], [csls.argmax(1), csls.argmax(0)]
    )
