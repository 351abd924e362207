"""The CUDA source for a job: the constants that it shares with the processor's kernels, and then the `.cu` files."""

from collections.abc import Iterable
from importlib.resources import files

from multivec.base.simd.arithmetic import stride_of
from multivec.engines.training.kernels import contrast, update
from multivec.engines.training.kernels.steps import WORDS_TOGETHER

HOLDERS_APART = 8  # floats: a sector of the cache for each count, or those of the frequent words would queue in one
_LARGEST_TILE = 8
_FILES = ("rows", "update", "inputs", "walk", "contrast")


def tile_size(outputs: int) -> int:
    tiles = -(-outputs // _LARGEST_TILE)
    return -(-outputs // tiles)


def constants(dim: int, tile: int, pooled: bool) -> str:
    whole = {"STRIDE": stride_of(dim), "TILE": tile, "POOLED": int(pooled), "HOLDERS_APART": HOLDERS_APART}
    whole |= {"MOST_INPUTS": update.MOST_INPUTS, "WORDS_TOGETHER": WORDS_TOGETHER}
    real = {"MOST_RATE": update.MOST_RATE, "SCALE": contrast.SCALE, "MARGIN": contrast.MARGIN}
    values = whole | {name: f"{value}f" for name, value in real.items()}
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def code(names: Iterable[str] = _FILES) -> str:
    return "".join((files(__package__) / f"{name}.cu").read_text(encoding="utf-8") for name in names)
