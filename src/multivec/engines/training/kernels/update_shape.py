"""The update in `update.py` is compiled for one `UpdateShape`. This module also has the limits of its buffers.

A *tile* is the output rows that are updated together. A *group* is the skip-gram inputs that update a tile at once.
"""

import math
from typing import NamedTuple

from multivec.base.simd.lanes import LINE, REGISTERS

# The most output rows in a tile. Each takes two registers: one for its values, and one for its change.
MAX_TILE = 8 if REGISTERS > 16 else 6
# The most skip-gram inputs that update a tile at once. A step with more takes them in groups.
MAX_GROUP = 10
# The limit on a group's size times the learning rate. A group's inputs all push an output from the same old value,
# and without this limit training diverged on small vocabularies.
MAX_GROUP_LEARNING_RATE = 0.51
# Output rows are prefetched this many tiles ahead.
TILES_AHEAD = 2
# Input rows are prefetched this many steps ahead.
STEPS_AHEAD = 12
# The floats of scratch memory that hold a group's errors, up to 8 for each input, and one cache line of slack.
# Two rows for pooling follow them.
ERROR_FLOATS = MAX_GROUP * 8 + LINE

# The lengths of Huffman paths that a tile is sized for.
_TYPICAL_PATH_LENGTHS = range(6, 17)
# A tile's fixed cost, counted in output rows.
_TILE_OVERHEAD = 2


class UpdateShape(NamedTuple):
    """The constants that one version of the update is compiled for."""

    width: int  # the floats in a row, rounded up to whole registers
    tile: int  # the output rows that are updated together
    pooled: bool  # whether the inputs predict as their mean (CBOW and DM), or one by one (skip-gram)
    frozen: bool  # whether only a step's first input changes, as in inference; it needs `pooled`


def tile_size(negative: int, hs: bool, words_per_step: int) -> int:
    """Choose the tile size that wastes the least work on padding and on each tile's fixed cost."""
    sampled_outputs = negative + words_per_step if negative else 0
    path_lengths = _TYPICAL_PATH_LENGTHS if hs else [0]
    output_counts = [sampled_outputs + words_per_step * length for length in path_lengths]

    def cost(size: int) -> int:
        return sum(math.ceil(outputs / size) * (size + _TILE_OVERHEAD) for outputs in output_counts)

    return min(range(1, MAX_TILE + 1), key=cost)
