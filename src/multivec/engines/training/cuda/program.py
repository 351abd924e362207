"""Assemble a run's CUDA source: the constants that it shares with the CPU's kernels, and then the `.cu` files."""

import math
from collections.abc import Iterable
from importlib.resources import files

from multivec.base.simd.arithmetic import stride_of
from multivec.engines.training.kernels.contrast import ContrastLoss
from multivec.engines.training.kernels.step_buffer import WORDS_TOGETHER
from multivec.engines.training.kernels.update_shape import MAX_GROUP, MAX_GROUP_LEARNING_RATE

# Each row counts its *holders*, the warps that are updating it (see rows.cu). The counts lie this many floats apart, so
# that each has its own sector of the cache. Otherwise the atomic additions for all frequent words would queue in one.
HOLDERS_STRIDE = 8
# In the contrastive objective, a warp sums or updates this many tokens of a sentence.
CONTRAST_TOKENS = 64
# The most output vectors in a tile. Four of a warp's 32 lanes compute the error of each.
_MAX_TILE = 8
# The `.cu` files, in the order in which they build on each other.
_FILES = ("rows", "update", "inputs", "walk", "contrast")


def tile_size(outputs: int) -> int:
    """Return the smallest tile size that holds a step's outputs in the fewest tiles."""
    tiles = math.ceil(outputs / _MAX_TILE)
    return math.ceil(outputs / tiles)


def constants(dim: int, tile: int, pooled: bool, loss: ContrastLoss) -> str:
    """Return the `#define` lines that must come before `code()`."""
    values = {
        "STRIDE": stride_of(dim),
        "TILE": tile,
        "POOLED": int(pooled),
        "HOLDERS_STRIDE": HOLDERS_STRIDE,
        "CONTRAST_TOKENS": CONTRAST_TOKENS,
        "MAX_GROUP": MAX_GROUP,
        "WORDS_TOGETHER": WORDS_TOGETHER,
        "MAX_GROUP_LEARNING_RATE": f"{MAX_GROUP_LEARNING_RATE}f",
        "LOGIT_SCALE": f"{loss.logit_scale}f",
        "MARGIN": f"{loss.margin}f",
    }
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def code(names: Iterable[str] = _FILES) -> str:
    return "".join((files(__package__) / f"{name}.cu").read_text(encoding="utf-8") for name in names)
