import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from multivec.vectors import neighbours
from multivec.vectors.neighbours import hubness, top_k, unit


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 40), st.integers(0, 120), st.integers(1, 30), st.booleans(), st.booleans(), st.booleans())
def test_top_k_matches_a_full_sort(queries, targets, k, penalised, scaled, rising):
    random = np.random.default_rng(targets)
    points, others = (random.integers(-3, 4, (size, 4)).astype(np.float32) for size in (queries, targets))  # many ties
    penalty = random.integers(0, 5, targets).astype(np.float32) - rising * 50 * np.arange(targets, dtype=np.float32)
    scale = random.integers(1, 4, targets).astype(np.float32)
    full = points @ others.T * (scale if scaled else 1) - (penalty if penalised else 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_TILE_SCORES", 256)
        patch.setattr(neighbours, "_TILE_TARGETS", 8)
        rows, scores = top_k(points, others, k, penalty if penalised else None, scale=scale if scaled else None)
    np.testing.assert_array_equal(scores, -np.sort(-full, axis=1)[:, :k])
    np.testing.assert_array_equal(scores, np.take_along_axis(full, rows, 1))
    assert all(len(set(line)) == len(line) for line in rows.tolist())


def test_a_threaded_search_agrees_and_gives_blas_its_threads_back(monkeypatch):
    points = unit(np.random.default_rng(0).standard_normal((700, 16)))
    expected = np.argsort(-(points @ points.T), axis=1)[:, :3]
    monkeypatch.setattr(neighbours, "_THREADED_SCORES", 1)
    with threadpool_limits(2):
        before = threadpool_info()
        np.testing.assert_array_equal(top_k(points, points, 3)[0], expected)
        assert threadpool_info() == before


def test_memory_does_not_follow_the_number_of_scores():
    points = np.random.default_rng(0).standard_normal((20_000, 4), np.float32)
    tracemalloc.start()
    top_k(points[:2000], points, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 20_000 * 4 / 5


def test_unit_keeps_zeros_and_survives_huge_numbers():
    np.testing.assert_allclose(unit(np.array([[3, 4], [0, 0], [3e30, 4e30]])), [[0.6, 0.8], [0, 0], [0.6, 0.8]], 1e-6)


def test_hubness_is_the_mean_of_the_nearest_cosines():
    others = unit(np.array([[1, 0], [1, 1], [-1, 0]]))
    assert hubness(others[:1], others, k=2) == pytest.approx([(1 + 0.5**0.5) / 2])
