import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from multivec.base.system.threads import one_blas_thread
from multivec.data.vectors import top_k as module
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.top_k import top_k, top_k_both_ways

KINDS = ["mixed", "negative", "zeros", "rising"]


def matrices(height, width, kind):
    """Small whole numbers, so that products are exact and many are equal."""
    random = np.random.default_rng([height, width])
    first, second = (random.integers(-3, 4, (size, 4)).astype(np.float32) for size in (height, width))
    if kind == "negative":
        return np.abs(first) + 1, -np.abs(second) - 1
    if kind == "zeros":  # of both signs
        return tuple(side * (random.random((len(side), 1)) < 0.2) for side in (first, second))
    if kind == "rising":
        first[:, 0], second[:, 0] = 1 + np.arange(height), 50 * np.arange(width)
    return first, second


def assert_sorted(found, products, k):
    rows = np.argsort(-products, axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(found.rows, rows)
    np.testing.assert_array_equal(found.scores, np.take_along_axis(products, rows, 1))


def use_small_tiles(patch):
    patch.setattr(module, "_TILE_SCORES", 256)
    patch.setattr(module, "_TILE_QUERIES", 8)


def use_threads(patch, threads):
    patch.setattr(module, "_THREADED_SCORES", 1)
    patch.setattr(module, "one_blas_thread", nullcontext(threads))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 40), st.integers(1, 120), st.integers(1, 30), st.sampled_from(KINDS), st.booleans())
@example(40, 120, 10**9, "negative", True)
def test_a_search_matches_a_stable_sort(height, width, k, kind, small_tiles):
    first, second = matrices(height, width, kind)
    scales = np.random.default_rng(0).integers(0, 4, width).astype(np.float32)
    with pytest.MonkeyPatch.context() as patch:
        if small_tiles:
            use_small_tiles(patch)
        assert_sorted(top_k(first, second, k), first @ second.T, k)
        assert_sorted(top_k(first, Storage(second), k, scales), first @ second.T * scales, k)
        there, back = top_k_both_ways(first, second, k)
    assert_sorted(there, first @ second.T, k)
    assert_sorted(back, second @ first.T, k)


@pytest.mark.parametrize(("height", "width"), [(0, 0), (0, 5), (5, 0)])
def test_an_empty_side_leaves_a_line_for_each_row_of_the_other(height, width):
    first, second = matrices(height, width, "mixed")
    assert_sorted(top_k(first, second, 3), first @ second.T, 3)
    there, back = top_k_both_ways(first, second, 3)
    assert_sorted(there, first @ second.T, 3)
    assert_sorted(back, second @ first.T, 3)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(128, 200), st.integers(1, 90), st.integers(1, 140), st.sampled_from(KINDS), st.integers(1, 7))
def test_any_number_of_threads_matches_a_stable_sort(height, width, k, kind, threads):
    first, second = matrices(height, width, kind)
    done = []
    with pytest.MonkeyPatch.context() as patch:
        use_small_tiles(patch)
        use_threads(patch, threads)
        assert_sorted(top_k(first, second, k), first @ second.T, k)
        there, back = top_k_both_ways(first, second, k, done.append)
    assert_sorted(there, first @ second.T, k)
    assert_sorted(back, second @ first.T, k)
    assert sum(done) == height


@pytest.mark.parametrize(("height", "width"), [(1, 1), (3, 70), (1100, 2100)])
@pytest.mark.parametrize("threads", [1, 3])
def test_tiles_of_the_real_size_match_a_stable_sort(height, width, threads, monkeypatch):
    use_threads(monkeypatch, threads)
    first, second = matrices(height, width, "mixed")
    there, back = top_k_both_ways(first, second, 5)
    assert_sorted(there, first @ second.T, 5)
    assert_sorted(back, second @ first.T, 5)


def test_the_lower_row_wins_although_its_thread_is_overtaken(monkeypatch):
    overtaken = Event()

    class SlowAtFirst(np.ndarray):
        def __getitem__(self, band):
            if band.start == 0:
                overtaken.wait(1)
            elif band.stop == len(self):
                overtaken.set()
            return np.asarray(self)[band]

    use_small_tiles(monkeypatch)
    use_threads(monkeypatch, 2)
    first, second = np.ones((128, 4), np.float32), np.ones((5, 4), np.float32)
    assert_sorted(top_k_both_ways(first.view(SlowAtFirst), second, 3)[1], second @ first.T, 3)


@pytest.mark.parametrize("callers", [1, 4])
def test_threaded_searches_agree_and_give_blas_its_threads_back(monkeypatch, callers):
    points = unit(np.random.default_rng(0).standard_normal((700, 16)))
    expected = np.argsort(-(points @ points.T), axis=1)[:, :3]
    monkeypatch.setattr(module, "_THREADED_SCORES", 1)
    with threadpool_limits(2), ThreadPoolExecutor(callers) as pool:
        before = threadpool_info()
        for found in pool.map(lambda _: top_k(points, points, 3), range(3 * callers)):
            np.testing.assert_array_equal(found.rows, expected)
        assert threadpool_info() == before


def test_blas_gets_its_threads_back_only_when_the_last_search_ends(monkeypatch):
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    def interrupt(_done):
        raise KeyboardInterrupt

    monkeypatch.setattr(module, "_THREADED_SCORES", 1)
    first, second = matrices(200, 50, "mixed")
    with threadpool_limits(2):
        before = blas_threads()
        with one_blas_thread:
            top_k(first, second, 3)
            assert blas_threads() <= {1}
        with pytest.raises(KeyboardInterrupt):
            top_k_both_ways(first, second, 3, interrupt)
        assert blas_threads() == before


def test_memory_does_not_follow_the_number_of_scores():
    points = np.random.default_rng(0).standard_normal((20_000, 4), np.float32)
    tracemalloc.start()
    top_k(points[:2000], points, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 20_000 * 4 / 5
