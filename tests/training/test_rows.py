"""Private copies, their merging and sums of rows, each against plain NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.text.lines import Lines
from multivec.engines.training.kernels import contrast
from multivec.engines.training.kernels.adasum import merge_unlocked
from multivec.engines.training.kernels.deltas import apply_deltas, compute_deltas, merge_deltas
from multivec.engines.training.kernels.inputs import InputTables, sum_lines
from multivec.engines.training.lockstep import RowMerger
from multivec.engines.training.objectives.subwords import recompose_languages
from multivec.engines.training.private_rows import PrivateRows

ROWS, DIM = 40, 20
LOSS = contrast.ContrastLoss(logit_scale=11.0, margin=0.15)


def adasum(moves):
    while len(moves) > 1:
        merged = [
            (1 - a @ b / (2 * a @ a)) * a + (1 - a @ b / (2 * b @ b)) * b
            for a, b in zip(moves[::2], moves[1::2], strict=False)
        ]
        moves = merged + moves[2 * len(merged) :]
    return moves[0]


def random_rows(rows, seed):
    values = padded_zeros(rows, DIM)
    values[:, :DIM] = np.random.default_rng(seed).normal(size=(rows, DIM))
    return values


def change(copies, rows, amounts):
    inputs = InputTables.without_subwords(0, np.ones(ROWS, np.float32))
    sum_lines(inputs.new_queue(), copies, inputs, Lines(rows, np.arange(len(rows) + 1)).for_kernels(), amounts, True)


def subword_tables(random):
    """Five words with rows and three without. Their residuals are from 5, the composed from 10, n-grams from 15."""
    lengths = np.array([3, 0, 700, 1, 4, 2, 0, 5])
    ngrams = Lines.of_lengths(random.integers(15, ROWS, lengths.sum()), lengths).for_kernels()
    weights, shares = random.random(8, np.float32), random.random(ROWS, np.float32) / 20
    return InputTables(0, 5, weights, ngrams, shares, (lengths[:5] > 0).astype(np.uint32), 5, 10)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_a_round_is_merged_by_pairwise_adasum(workers):
    weights, frozen = random_rows(ROWS, 0), np.arange(ROWS) < 3
    before, merger = weights.copy(), RowMerger(SimpleNamespace(frozen=frozen, rows=ROWS), weights, workers)
    by_row = {}
    for worker, private in enumerate(merger.rows):
        rows, moves = np.random.default_rng(worker).permutation(ROWS)[:20], random_rows(20, 10 + worker)
        change(private.copies, rows, moves)
        for row, values in zip(rows, moves, strict=True):
            by_row.setdefault(row, []).append(values.astype(np.float64))
    np.testing.assert_array_equal(weights, before)
    for worker in reversed(range(workers)):
        merger.merge(worker)
    for row in range(ROWS):
        expected = adasum(by_row[row]) if row in by_row and not frozen[row] else 0
        np.testing.assert_allclose(weights[row] - before[row], expected, atol=1e-5)


def test_hot_rows_are_merged_with_what_others_did_and_the_rest_are_written_at_once():
    weights, hot = random_rows(ROWS, 0), np.arange(ROWS) < 10
    before, private = weights.copy(), PrivateRows(weights, hot, keep_originals=True)
    own, others = random_rows(ROWS, 1), random_rows(5, 2)
    change(private.copies, np.arange(ROWS), own)
    np.testing.assert_allclose(weights - before, own * ~hot[:, None], atol=1e-6)
    weights[:5] += others
    merge_unlocked(private.copies, np.zeros(ROWS, bool), np.float32(np.arange(ROWS) != 4))
    np.testing.assert_allclose(
        (weights - before)[:4], [adasum(list(two)) for two in zip(own, others[:4], strict=False)], atol=1e-5
    )
    np.testing.assert_allclose((weights - before)[4], own[4] + others[4], atol=1e-5)
    np.testing.assert_allclose((weights - before)[5:], own[5:], atol=1e-5)


def summing(inputs, lines):
    """The matrices from rows to the lines' sums, and from the sums' changes to those of the rows."""
    forward, backward = np.zeros((2, lines.line_count, ROWS))
    for line, word in zip(lines.line_ids, lines.tokens, strict=True):
        if 0 <= word < 5:
            forward[line, word] += inputs.weights[word]
            backward[line, word] += inputs.weights[word]
        for row in (rows := inputs.ngrams.take(np.array([word])).tokens if 5 <= word < 8 else []):
            forward[line, row] += inputs.weights[word] / len(rows)
            backward[line, row] += inputs.weights[word] * inputs.shares[row]
    return forward, backward


def recomposed(inputs, weights):
    expected = weights.astype(np.float64)
    for word in np.flatnonzero(inputs.recompose):
        learned, seen = expected[word] - expected[10 + word], []
        expected[5 + word] += inputs.shares[5 + word] * learned
        for row in inputs.ngrams.take(np.array([word])).tokens:
            expected[row] += inputs.shares[row] * learned
            seen.append(expected[row].copy())
        expected[word] = expected[10 + word] = expected[5 + word] + np.mean(seen, axis=0)
    return expected


def contrastive_loss(sums):
    units = sums / np.linalg.norm(sums, axis=2, keepdims=True)
    scores = LOSS.logit_scale * (units[0] @ units[1].T - LOSS.margin * np.eye(sums.shape[1]))
    return sum((np.log(np.exp(scores).sum(axis)) - np.diag(scores)).sum() for axis in (0, 1))


def test_a_line_sums_its_words_and_the_ngrams_of_rare_ones():
    random, weights = np.random.default_rng(3), random_rows(ROWS, 0)
    inputs, lines = subword_tables(random), Lines(random.integers(-1, 10, 3000), np.array([0, 0, 9, 30, 31, 3000]))
    forward, backward = summing(inputs, lines)
    model, sums, before = PrivateRows.none(weights), padded_zeros(5, DIM), weights.copy()
    sum_lines(inputs.new_queue(), model.copies, inputs, lines.for_kernels(), sums, False)
    np.testing.assert_allclose(sums, forward @ before, atol=0.01)
    sum_lines(inputs.new_queue(), model.copies, inputs, lines.for_kernels(), sums, True)
    np.testing.assert_allclose(weights, before + backward.T @ sums, rtol=1e-3, atol=0.01)


def test_recomposing_passes_a_change_to_the_ngrams_and_composes_the_word_again():
    inputs, weights = subword_tables(np.random.default_rng(4)), random_rows(ROWS, 0)
    expected = recomposed(inputs, weights)
    recompose_languages([inputs], weights)
    np.testing.assert_allclose(weights, expected, atol=1e-4)


def test_the_contrastive_gradient_matches_finite_differences():
    random, (batch, memory) = np.random.default_rng(0), contrast.new_contrast_batch(DIM, LOSS)
    held, pulls = (array.reshape(2, contrast.PADDED_BATCH, -1) for array in memory[:2])
    for pairs in (contrast.BATCH_SIZE, 5, 17, 1, 0):  # each finds what the one before left
        held[:, :pairs, :DIM] = sums = random.normal(size=(pairs, DIM)) + random.normal(size=(2, pairs, DIM)) * 2
        contrast.compile_gradient().ctypes(pairs, held.strides[1], *batch[1:], 0, 0, 0)
        assert not held.any() and not pulls[:, :pairs, DIM:].any()
        for place in random.integers(sums.shape, size=(40, 3)) if pairs else ():
            moved = sums.copy()
            moved[tuple(place)] += 1e-6
            slope = (contrastive_loss(sums) - contrastive_loss(moved)) / 1e-6
            assert slope == pytest.approx(pulls[tuple(place)], abs=2e-3)


@pytest.mark.parametrize("hosts", [1, 2, 5])
def test_deltas_travel_as_bytes_and_are_merged_by_adasum(hosts):
    before, sent, by_row = random_rows(ROWS, 0), [], {}
    for host in range(hosts):
        rows, after = np.random.default_rng(host).permutation(ROWS)[:20], before.copy()
        after[rows] += random_rows(20, 10 + host) * 0.01
        sent.append(compute_deltas(after, before))
        assert sent[-1].rows.tolist() == sorted(rows)
        for row in rows:
            by_row.setdefault(row, []).append((after[row] - before[row]).astype(np.float64))
    weights, mirror = before.copy(), before.copy()
    apply_deltas(merge_deltas(sent), weights, mirror)
    np.testing.assert_array_equal(weights, mirror)
    for row in range(ROWS):
        np.testing.assert_allclose(weights[row] - before[row], adasum(by_row.get(row, [0])), atol=6e-4)


def test_a_diverged_row_stays_diverged_on_its_way():
    before, after = random_rows(2, 0), random_rows(2, 0)
    after[1, 3] = np.nan
    apply_deltas(merge_deltas([compute_deltas(after, before)]), before)
    assert np.isnan(before).any(axis=1).tolist() == [False, True]
