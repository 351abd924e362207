"""The compiled update against a slow float64 reference, itself checked by finite differences."""

import os
import platform
import re
import subprocess
import sys

import numpy as np
import pytest

from multivec.base.simd.arithmetic import padded_zeros, stride_of, width_of
from multivec.base.simd.lanes import WIDTH
from multivec.engines.training.kernels import update, update_shape
from multivec.engines.training.kernels.update_shape import UpdateShape


def loss(inputs, outputs, signs):
    return (np.logaddexp(0, -np.sign(signs) * (inputs @ outputs.T)) * np.abs(signs)).sum()


def descent(inputs, outputs, signs):
    errors = signs / (1 + np.exp(np.sign(signs) * (inputs @ outputs.T)))
    return errors @ outputs, errors.T @ inputs


def reference(weights, inputs, outputs, signs, learning_rate, shape):
    """One step, in place. Returns its loss."""
    total, mean, change = 0.0, weights[inputs].mean(axis=0, keepdims=True), 0.0
    group_size = int(np.clip(update_shape.MAX_GROUP_LEARNING_RATE / learning_rate, 1, update_shape.MAX_GROUP))
    for tile in range(0, len(outputs), shape.tile):
        rows, tile_signs = outputs[tile : tile + shape.tile], signs[tile : tile + shape.tile]
        for first in [0] if shape.pooled else range(0, len(inputs), group_size):
            group = inputs[first : first + group_size]
            values = mean if shape.pooled else weights[group]
            total += loss(values, weights[rows], tile_signs)
            of_inputs, of_outputs = descent(values, weights[rows], tile_signs)
            if not shape.frozen:
                np.add.at(weights, rows, learning_rate * of_outputs)
            if shape.pooled:
                change += learning_rate * of_inputs[0]
            else:
                np.add.at(weights, group, learning_rate * of_inputs)
    np.add.at(weights, inputs[:1] if shape.frozen else inputs, change)
    return total


def random_steps(dim, tile, random):
    weights = padded_zeros(90, dim)
    weights[:, :dim] = random.normal(size=(90, dim)) / dim**0.25
    steps = []
    for count in [*range(1, 13), 25, 40]:
        outputs = tile * random.integers(1, 4)  # drawn with repeats, as negative samples are
        steps.append(
            (random.permutation(60)[:count], random.integers(60, 90, outputs), random.integers(-2, 2, outputs))
        )
    return weights, steps


def run_compiled(weights, steps, learning_rate, shape):
    def addresses(rows):
        return np.append(weights.ctypes.data + np.concatenate(rows) * weights.strides[0], np.zeros(64, np.int64))

    inputs, outputs, signs = zip(*steps, strict=True)
    arrays = [
        np.array([(len(a), len(b) // shape.tile) for a, b, _ in steps], np.int64),
        np.full(len(steps), learning_rate, np.float32),
        np.zeros(len(steps) + update_shape.STEPS_AHEAD, np.int64),
        addresses(inputs),
        addresses(outputs),
        np.concatenate([*signs, np.ones(8)]).astype(np.float32),
        np.zeros(update_shape.ERROR_FLOATS + 2 * stride_of(shape.width), np.float32),
    ]
    return update.compile_update(shape).ctypes(len(steps), *(array.ctypes.data for array in arrays))


def test_the_reference_descends_the_loss():
    random = np.random.default_rng(0)
    matrices, signs = [random.normal(size=(rows, 4)) for rows in (3, 5)], np.array([1, -1, 0, -3, 1])
    for matrix, expected in zip(matrices, descent(*matrices, signs), strict=True):
        for place in np.ndindex(matrix.shape):
            before = loss(*matrices, signs)
            matrix[place] += 1e-7
            assert (before - loss(*matrices, signs)) / 1e-7 == pytest.approx(expected[place], abs=1e-4)


@pytest.mark.parametrize(
    ("dim", "tile", "pooled", "frozen"),
    [
        (100, 6, False, False),
        (1, 1, False, False),
        (40, update_shape.MAX_TILE, False, False),
        (100, 6, True, False),
        (500, 3, True, False),
        (33, update_shape.MAX_TILE, True, True),
    ],
)
@pytest.mark.parametrize("learning_rate", [0.02, 0.15])
def test_the_update_matches_the_reference(dim, tile, pooled, frozen, learning_rate):
    shape, random = UpdateShape(width_of(dim), tile, pooled, frozen), np.random.default_rng(dim)
    weights, steps = random_steps(dim, tile, random)
    before, expected = weights.copy(), weights.astype(np.float64)
    expected_loss = sum(reference(expected, *step, learning_rate, shape) for step in steps)

    assert run_compiled(weights, steps, learning_rate, shape) == pytest.approx(expected_loss, rel=2e-3)
    assert np.abs(expected - before).max() > 0.005
    np.testing.assert_allclose(weights, expected, atol=learning_rate / 200)
    assert not weights[:, dim:].any()


def test_extreme_scores_give_the_full_error_or_none():
    weights = padded_zeros(3, 1)
    weights[:, 0] = 30, 30, -30
    step = (np.array([0]), np.array([1, 2]), np.array([1, 1]))
    assert run_compiled(weights, [step], 0.1, UpdateShape(16, 2, True, False)) == pytest.approx(900, rel=1e-3)
    np.testing.assert_allclose(weights[:, 0], [27, 30, -27], atol=2e-3)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86 assembly")
@pytest.mark.parametrize("pooled", [False, True])
def test_the_update_uses_whole_registers_and_spills_little_in_its_inner_loops(pooled, monkeypatch):
    monkeypatch.setattr(update.compiler, "_cached", lambda compiled, _: compiled)  # cached code has no assembly
    assembly = update.compile_update.__wrapped__(UpdateShape(304, 6, pooled, False))._library.get_asm_str()
    loops = re.findall(r"(?s)\n(\.LBB\w+):((?:(?!\n\.LBB).)*?)\tj\w+\t\1\n", assembly)
    bodies = [body for _, body in loops if "fmadd" in body or "mulps" in body]
    assert bodies
    for body in bodies:
        assert {16: "%zmm", 8: "%ymm", 4: "%xmm"}[WIDTH] in body
        assert len(re.findall(r"[yz]mm\d+, -?\d*\(%rsp", body)) <= body.count("fmadd") / 10


@pytest.mark.skipif(WIDTH < 8 or "NUMBA_CPU_NAME" in os.environ, reason="needs a processor with AVX2")
@pytest.mark.parametrize(("name", "features"), [("haswell", "+avx,+avx2,+fma"), ("generic", "")])
def test_the_kernels_on_narrower_processors(name, features):
    files = [__file__, __file__.replace("test_update", "test_rows")]
    environment = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
