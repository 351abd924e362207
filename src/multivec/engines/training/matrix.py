"""Check that the weight matrix fits in memory, and give it its initial values."""

from collections.abc import Sequence

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import padded_zeros, stride_of
from multivec.base.system import machine
from multivec.base.text.lines import slices
from multivec.data.settings import Settings
from multivec.engines.training.inheriting import InheritedRows
from multivec.engines.training.layout import ModelLayout

# Random values are drawn for this many rows at a time, so that no large temporary array is needed.
_BLOCK_ROWS = 8192
# The share of the usable memory that the model may take.
_MAX_MEMORY_SHARE = 0.9


def check_memory(layout: ModelLayout, workers: int) -> None:
    """Refuse a model that does not fit in this machine's memory, or whose rows cannot be numbered in int32."""
    bytes_per_row = 4 * stride_of(layout.settings.dim) + 4 * workers  # Each worker has an int32 slot for the row.
    needed, usable = layout.rows * bytes_per_row, machine.usable_memory()
    if needed > _MAX_MEMORY_SHARE * usable or layout.rows >= 2**31:
        raise InputError(
            f"the model needs {needed / 2**30:.1f} GiB of memory ({layout.rows:,} rows of dim {layout.settings.dim}), "
            f"and this process may use {usable / 2**30:.1f} GiB; {how_to_shrink(layout.settings)}"
        )


def how_to_shrink(settings: Settings) -> str:
    """Return the advice for a model that is too large. A continued model cannot change its dim or drop its words."""
    if settings.init:
        return "start from a smaller init, or add fewer words by lowering max_words or raising min_count"
    return "lower dim or max_words, or raise min_count"


def initial_weights(layout: ModelLayout, seed: int, inherited: Sequence[InheritedRows] = ()) -> np.ndarray:
    """Allocate the weight matrix, with a continued model's values in their rows.

    Input vectors are uniform in [-1 / dim, 1 / dim], and all others are zero. So the paragraph vector of an empty
    line stays zero. Without word training the outputs are the random ones, or every gradient would be zero.
    """
    dim, random = layout.settings.dim, np.random.default_rng(seed)
    weights = padded_zeros(layout.rows, dim)
    for language in layout.languages.values():
        if layout.settings.train_words:
            random_ranges = [language.inputs]
        else:
            random_ranges = [language.outputs, language.word_ngram_outputs, language.nodes]
        for rows in random_ranges:
            for block_rows in slices(rows.stop - rows.start, _BLOCK_ROWS):
                block = weights[rows, :dim][block_rows]
                block[:] = (random.random(block.shape, np.float32) - 0.5) * (2 / dim)
    for old in inherited:
        weights[old.rows, :dim] = old.values[:]
    if layout.subwords:
        for language in layout.languages.values():
            weights[language.residuals] = weights[language.composed] = weights[language.inputs]
    if inherited:
        layout.rebuild_words(weights)  # New words start from the old model's n-grams.
    return weights
