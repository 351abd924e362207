"""The one matrix that is trained, and its first values."""

from collections.abc import Sequence

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import padded_zeros, stride_of
from multivec.base.system import machine
from multivec.base.text.lines import slices
from multivec.engines.training.continuing import Inherited
from multivec.engines.training.layout import Job

_BLOCK = 8192  # rows


def check_memory(job: Job, workers: int) -> None:
    needed, usable = job.rows * (4 * stride_of(job.settings.dim) + 4 * workers), machine.usable_memory()
    if needed > 0.9 * usable or job.rows >= 2**31:
        raise InputError(
            f"the model needs {needed / 2**30:.1f} GiB of memory ({job.rows:,} rows of dim {job.settings.dim}), "
            f"and this process may use {usable / 2**30:.1f} GiB; lower dim or max_words, or raise min_count"
        )


def first_weights(job: Job, seed: int, inherited: Sequence[Inherited] = ()) -> np.ndarray:
    """Small random inputs and zero outputs. Documents start at zero, so that an empty one stays there."""
    dim, random = job.settings.dim, np.random.default_rng(seed)
    weights = padded_zeros(job.rows, dim)
    for words in job.languages.values():
        # Documents that train alone need outputs that are not zero to get going.
        for rows in [words.inputs] if job.settings.train_words else [words.outputs, words.ngram_outputs, words.nodes]:
            for run in slices(rows.stop - rows.start, _BLOCK):
                block = weights[rows, :dim][run]
                block[:] = (random.random(block.shape, np.float32) - 0.5) * (2 / dim)
    for old in inherited:
        weights[old.rows, :dim] = old.values[:]
    for words in job.languages.values() if job.ngrams else ():
        weights[words.own] = weights[words.composed] = weights[words.inputs]
    if inherited:
        job.compose(weights)
    return weights
