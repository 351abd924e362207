"""Private copies, their merging and bags of rows, each against plain NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest

from multivec.text.lines import Lines
from multivec.training.kernels.arithmetic import padded_zeros
from multivec.training.kernels.bags import Bags, add_bags
from multivec.training.kernels.copies import merge_unlocked
from multivec.training.lockstep import Merger
from multivec.training.private import PrivateRows

ROWS, DIM = 40, 20


def adasum(changes):
    while len(changes) > 1:
        merged = [
            (1 - a @ b / (2 * a @ a)) * a + (1 - a @ b / (2 * b @ b)) * b
            for a, b in zip(changes[::2], changes[1::2], strict=False)
        ]
        changes = merged + changes[2 * len(merged) :]
    return changes[0]


def random_rows(rows, seed):
    values = padded_zeros(rows, DIM)
    values[:, :DIM] = np.random.default_rng(seed).normal(size=(rows, DIM))
    return values


def bags(items, starts, weights, first_row):
    return Bags(Lines(items, starts).for_kernels(), weights, first_row)


def change(copies, rows, changes):
    each = bags(rows.astype(np.int32), np.arange(len(rows) + 1), np.ones(ROWS, np.float32), 0)
    add_bags(copies, each, np.arange(len(rows), dtype=np.int32), changes, True)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_a_round_is_merged_by_pairwise_adasum(workers):
    weights, frozen = random_rows(ROWS, 0), np.arange(ROWS) < 3
    before, merger = weights.copy(), Merger(SimpleNamespace(frozen=frozen, rows=ROWS), weights, workers)
    by_row = {}
    for worker, private in enumerate(merger.rows):
        rows, changes = np.random.default_rng(worker).permutation(ROWS)[:20], random_rows(20, 10 + worker)
        change(private.copies, rows, changes)
        for row, values in zip(rows, changes, strict=True):
            by_row.setdefault(row, []).append(values.astype(np.float64))
    np.testing.assert_array_equal(weights, before)
    for worker in reversed(range(workers)):
        merger.merge(worker)
    for row in range(ROWS):
        expected = adasum(by_row[row]) if row in by_row and not frozen[row] else 0
        np.testing.assert_allclose(weights[row] - before[row], expected, atol=1e-5)


def test_hot_rows_are_merged_with_what_others_did_and_the_rest_are_written_at_once():
    weights, hot = random_rows(ROWS, 0), np.arange(ROWS) < 10
    before, private = weights.copy(), PrivateRows(weights, hot, originals=True)
    own, others = random_rows(ROWS, 1), random_rows(5, 2)
    change(private.copies, np.arange(ROWS), own)
    np.testing.assert_allclose(weights - before, own * ~hot[:, None], atol=1e-6)
    weights[:5] += others
    merge_unlocked(private.copies, np.zeros(ROWS, bool))
    np.testing.assert_allclose(
        (weights - before)[:5], [adasum(list(two)) for two in zip(own, others, strict=False)], atol=1e-5
    )
    np.testing.assert_allclose((weights - before)[5:], own[5:], atol=1e-5)


def test_bags_are_a_sparse_product_and_its_transpose():
    random, weights = np.random.default_rng(3), random_rows(ROWS, 0)
    items, starts = random.integers(-1, 35, 60).astype(np.int32), np.array([0, 0, 9, 30, 31, 60])
    shares, chosen = random.random(30).astype(np.float32), np.array([4, 0, 2, 1], np.int32)
    matrix = np.zeros((len(chosen), ROWS))
    for index, bag in enumerate(chosen):
        for item in items[starts[bag] : starts[bag + 1]]:
            matrix[index, 4 + item] += shares[item] if 0 <= item < 30 else 0
    rows, sums, before = PrivateRows.none(weights), padded_zeros(len(chosen), DIM), weights.copy()
    add_bags(rows.copies, bags(items, starts, shares, 4), chosen, sums, False)
    np.testing.assert_allclose(sums, matrix @ before, atol=1e-5)
    add_bags(rows.copies, bags(items, starts, shares, 4), chosen, sums, True)
    np.testing.assert_allclose(weights, before + matrix.T @ sums, atol=1e-4)
