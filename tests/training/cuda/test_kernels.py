"""The GPU's kernels against the slow references of the processor's."""

import numpy as np
import pytest
from training.test_rows import DIM, LOSS, ROWS, contrastive_loss, random_rows, recomposed, subword_tables, summing
from training.test_update import random_steps, reference

from multivec.base.text.lines import Lines
from multivec.engines.training.cuda import program
from multivec.engines.training.cuda.tables import DeviceTables, lines_struct, model_struct
from multivec.engines.training.kernels.update_shape import UpdateShape

DRIVERS = """
struct Steps { Model model; Lines inputs, outputs; const float* signs; float* loss; int count; float rate; };
struct Inputs {
    const int* rows;
    int count;
    __device__ int operator[](int i) const { return rows[i]; }
};
struct Outputs {
    const int* rows;
    const float* signs;
    int count;
    __device__ Output operator[](int j) const { return {rows[j], signs[j]}; }
};
extern "C" __global__ void take_steps(const Steps __grid_constant__ steps) {
    for (int step = 0; step < steps.count; step++) {
        const long long *in = steps.inputs.starts + step, *out = steps.outputs.starts + step;
        Inputs inputs = {steps.inputs.tokens + *in, int(in[1] - *in)};
        Outputs outputs = {steps.outputs.tokens + *out, steps.signs + *out, int(out[1] - *out)};
        atomicAdd(steps.loss, update(steps.model, inputs, outputs, steps.rate));
    }
}
struct Recomposition { Model model; InputTables inputs; };
extern "C" __global__ void recompose_all(const Recomposition __grid_constant__ all) {
    for (int word = 0; word < all.inputs.size; word++) {
        if (all.inputs.recompose[word]) recompose_word(all.model, all.inputs, word);
    }
}
"""


def launch(device, name, weights, fields, *, warps=1, dim=DIM, tile=6, pooled=False, frozen=(), crowd=1e9):
    """The weights after that kernel, or those kernels. `warps` may have a number for each."""
    kernels = device.compile(program.constants(dim, tile, pooled, LOSS) + program.code() + DRIVERS)
    model = model_struct(device, device.upload(weights), np.isin(np.arange(len(weights)), frozen)) | {
        "max_total_rate": crowd
    }
    for kernel, kernel_warps in np.broadcast(name.split(), warps):
        kernels(str(kernel))(int(kernel_warps), {"model": model} | fields)
    holders = device.download(model["holders"], np.empty((len(weights), program.HOLDERS_STRIDE), np.float32))
    assert np.flatnonzero(holders[:, 0]).tolist() == list(frozen)
    return device.download(model["weights"], np.empty_like(weights))


def take_steps(device, weights, steps, rate, **options):
    inputs, outputs, signs = zip(*steps, strict=True)
    fields = {
        name: lines_struct(device, Lines.of_lengths(np.concatenate(rows), list(map(len, rows))).for_kernels())
        for name, rows in (("inputs", inputs), ("outputs", outputs))
    }
    fields |= {"signs": device.upload(np.concatenate(signs).astype(np.float32)), "loss": device.zeros(1, np.float32)}
    after = launch(device, "take_steps", weights, fields | {"count": len(steps), "rate": rate}, **options)
    return after, device.download(fields["loss"], np.empty(1, np.float32))[0]


@pytest.mark.parametrize(
    ("dim", "tile", "pooled"), [(128, 6, False), (1, 1, False), (300, 8, False), (100, 6, True), (1024, 3, True)]
)
@pytest.mark.parametrize("rate", [0.02, 0.15])
def test_the_update_matches_the_reference(device, dim, tile, pooled, rate):
    weights, steps = random_steps(dim, tile, np.random.default_rng(dim))
    expected = weights.astype(np.float64)
    expected_loss = sum(reference(expected, *step, rate, UpdateShape(dim, tile, pooled, False)) for step in steps)
    after, loss = take_steps(device, weights, steps, rate, dim=dim, tile=tile, pooled=pooled)
    assert loss == pytest.approx(expected_loss, rel=1e-4)
    np.testing.assert_allclose(after, expected, atol=2e-5)
    assert not after[:, dim:].any()


@pytest.mark.parametrize("pooled", [False, True])
def test_frozen_rows_keep_their_bits(device, pooled):
    weights, steps = random_steps(DIM, 6, np.random.default_rng(0))
    after, _ = take_steps(device, weights, steps, 0.05, pooled=pooled, frozen=range(0, 90, 2))
    assert (after == weights).all(axis=1)[::2].all() and (after != weights).any(axis=1)[1::2].mean() > 0.9


@pytest.mark.parametrize("pooled", [False, True])
def test_a_crowd_loses_no_change_but_shares_a_step(device, pooled):
    weights, steps = random_rows(3, 0) / 4, [([0], [1, 2], [1, -1])]

    def moved(warps, crowd):
        after, _ = take_steps(device, weights, steps, 1e-4, warps=warps, pooled=pooled, crowd=crowd)
        return np.linalg.norm(after - weights, axis=1)

    alone = moved(1, 1e-4)
    np.testing.assert_allclose(moved(64, 1.0), 64 * alone, rtol=0.02)
    assert (moved(64, 1e-4) < 32 * alone).all()


def test_warps_that_share_a_long_window_seldom_hold_the_same_inputs(device):
    weights, steps = random_rows(642, 0) / 4, [(range(640), [640, 641], [1, -1])]

    def inputs_moved(crowd):
        after, _ = take_steps(device, weights, steps, 1e-5, warps=16, crowd=crowd)
        return np.linalg.norm(after[:640] - weights[:640], axis=1).mean()

    assert inputs_moved(crowd=1e-5) > 0.7 * inputs_moved(crowd=1.0)


@pytest.mark.parametrize("warps", [1, 40])
def test_a_change_reaches_the_ngrams_once_however_many_warps_recompose(device, warps):
    inputs, weights = subword_tables(np.random.default_rng(4)), random_rows(ROWS, 0)
    ngrams = Lines.of_lengths(np.random.default_rng(0).permutation(np.arange(15, ROWS)), [3, 0, 17, 1, 4, 0, 0, 0])
    inputs = inputs._replace(ngrams=ngrams.for_kernels())
    after = launch(
        device, "recompose_all", weights, {"inputs": DeviceTables(device).inputs_struct(inputs)}, warps=warps
    )
    np.testing.assert_allclose(after, recomposed(inputs, weights), atol=1e-4)


@pytest.mark.parametrize("tokens_per_warp", [64, 5])
def test_sentences_are_pulled_down_the_contrastive_loss(device, monkeypatch, tokens_per_warp):
    monkeypatch.setattr(program, "CONTRAST_TOKENS", tokens_per_warp)
    random, weights, pairs = np.random.default_rng(3), random_rows(ROWS, 0), 7
    inputs = subword_tables(random)
    sides = [Lines(random.integers(-1, 10, 120), np.arange(0, 121, 12)).for_kernels() for _ in range(2)]
    paired, expected = np.array([0, 1, 2, 4, 5, 6, 8, 9], np.int32), weights.astype(np.float64)
    forward, backward = np.array([summing(inputs, lines) for lines in sides]).transpose(1, 0, 2, 3)
    for batch in (paired[1:5], paired[5:]):
        sums = forward[:, batch] @ weights
        for side, pair, column in np.ndindex(2, len(batch), DIM):
            nudged = sums.copy()
            nudged[side, pair, column] += 1e-6
            slope = (contrastive_loss(sums) - contrastive_loss(nudged)) / 1e-6
            expected[:, column] += 0.5 * slope * backward[side, batch[pair]]
    expected[2] = weights[2]
    fields = {
        "lines": [lines_struct(device, lines) for lines in sides],
        "inputs": [DeviceTables(device).inputs_struct(inputs)] * 2,
        "paired": device.upload(paired),
        "sums": device.zeros(2 * pairs * weights.shape[1], np.float32),
        "unit_vectors": device.zeros(2 * pairs * weights.shape[1], np.float32),
        "inverse_norms": device.zeros(2 * pairs, np.float32),
        "denominators": device.zeros(2 * pairs, np.float32),
    } | {"first": 1, "pairs": pairs, "batches": 2, "learning_rate": 0.5}
    kernels = "sum_sentences normalise_sentences sum_denominators update_sentences"
    after = launch(device, kernels, weights, fields, warps=2 * pairs * np.array([4, 1, 1, 4]), frozen=[2])
    assert not device.download(fields["sums"], np.empty((2 * pairs, weights.shape[1]), np.float32)).any()
    assert np.abs(expected - weights).max() > 0.1
    np.testing.assert_allclose(after, expected, atol=1e-3)
