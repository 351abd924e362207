"""A worker queues its steps of gradient descent in a `StepBuffer`.

A step names its input rows and its output rows. Steps are run in batches, so that the update knows which rows the
later steps need and can prefetch them. `steps.py` fills the buffer, and `update.py` runs it.
"""

import math
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import stride_of
from multivec.base.system.references import by_reference
from multivec.data.settings import MAX_WINDOW
from multivec.engines.training.kernels.update import compile_update
from multivec.engines.training.kernels.update_shape import ERROR_FLOATS, STEPS_AHEAD, TILES_AHEAD, UpdateShape

# These are the indices of `StepBuffer.counts`.
STEPS = 0  # the queued steps
INPUTS = 1  # their input rows
OUTPUTS = 2  # their output rows
PREDICTIONS = 3  # the predictions that `loss` is summed over

# A ring of negative samples begins with these two entries.
POSITION = 0  # where the next step's samples begin; it keeps growing, and is taken modulo the ring's size
DRAWN_UNTIL = 1  # the position of the first step whose fresh samples have not been drawn yet
RING_HEADER = 2

# A DBOW step predicts this many consecutive words, which share their negative samples. Other steps predict one.
WORDS_TOGETHER = 3
# Where negative samples are reused, each one serves this many steps.
_USES_PER_NEGATIVE = 5
# The ring of recent negative samples has this many entries. Their rows should fit in the second-level cache.
_RING_SIZE = 512
# A buffer has room for about this many addresses of rows, but for no fewer and no more steps than below.
_BUFFER_ADDRESSES = 32_768
_MIN_STEPS = 8
_MAX_STEPS = 512


@by_reference
class StepBuffer(NamedTuple):
    """One worker's queued steps, with the settings and the state that it needs to queue more."""

    window: int
    dynamic_window: bool  # whether each window's size is drawn from 1 to `window`, as in word2vec
    negative: int  # the negative samples in a step
    fresh_negatives: int  # how many of those are newly drawn; the others are reused from earlier steps
    tile: int  # see `UpdateShape`
    pooled: bool  # see `UpdateShape`
    update: int  # the address of the compiled update
    scratch: int  # the address of the update's working memory
    zero_row: int  # the address of a row of zeros, which pads a step's outputs to whole tiles
    sizes: np.ndarray  # two int64 for each step: its number of inputs, and its number of tiles
    learning_rates: np.ndarray  # float32 for each step
    upcoming: np.ndarray  # int64 for each step: the address of an input row to prefetch
    inputs: np.ndarray  # int64 addresses of the input rows, step after step
    outputs: np.ndarray  # int64 addresses of the output rows, step after step
    signs: np.ndarray  # float32 for each output: 1 to attract, -n to repel n times over, 0 to ignore
    counts: np.ndarray  # four int64, at STEPS, INPUTS, OUTPUTS and PREDICTIONS
    loss: np.ndarray  # one float64: the summed loss of the steps that have been run
    random: np.ndarray  # one uint64: the state of the random number generator
    stop: np.ndarray  # one bool, which another thread sets to cut the work short


def unshared_zeros(size: int, dtype: type) -> np.ndarray:
    """Allocate an array that shares no cache line with another, so that threads suffer no false sharing."""
    return np.zeros(size + 256, dtype)[128:-128]  # 128 unused items pad each end.


def new_step_buffer(
    shape: UpdateShape,
    window: int | str,
    negative: int,
    longest_path: int,
    stop: np.ndarray,
    *,
    reuse_negatives: bool = False,
) -> tuple[StepBuffer, object]:
    """Return an empty buffer, and the memory that its addresses point to, which the caller must keep alive.

    `window` is a number or "line". `longest_path` is the depth of the Huffman tree, or 0 without one. With
    `reuse_negatives`, a negative sample serves several steps, about a hundred apart, while its row is still cached.
    """
    max_window = window if isinstance(window, int) else MAX_WINDOW
    max_inputs = 2 * max_window + 2  # both sides, the linked word and a paragraph vector
    max_outputs = negative + WORDS_TOGETHER * (1 + longest_path) + shape.tile  # The last term is for padding.
    steps = max(_MIN_STEPS, min(_MAX_STEPS, _BUFFER_ADDRESSES // (max_inputs + max_outputs)))
    # Vector copies and prefetching reach past the last step, so these arrays have some slack.
    input_room = steps * max_inputs + max_window + 8
    output_room = steps * max_outputs + (TILES_AHEAD + 1) * 8

    fresh_negatives = negative
    if reuse_negatives and negative < _RING_SIZE // 8:
        fresh_negatives = math.ceil(negative / _USES_PER_NEGATIVE)

    stride = stride_of(shape.width)
    # The memory holds the zero row, the errors, two rows for pooling, and 16 floats of room to align to 64 bytes.
    memory = unshared_zeros(ERROR_FLOATS + 3 * stride + 16, np.float32)
    zero_row = memory.ctypes.data + -memory.ctypes.data % 64  # the first cache line that starts within it
    buffer = StepBuffer(
        window=max_window,
        dynamic_window=isinstance(window, int),
        negative=negative,
        fresh_negatives=fresh_negatives,
        tile=shape.tile,
        pooled=shape.pooled,
        update=compile_update(shape).address,
        scratch=zero_row + 4 * stride,
        zero_row=zero_row,
        sizes=unshared_zeros(2 * steps, np.int64),
        learning_rates=unshared_zeros(steps, np.float32),
        upcoming=unshared_zeros(steps + STEPS_AHEAD, np.int64),
        inputs=unshared_zeros(input_room, np.int64),
        outputs=unshared_zeros(output_room, np.int64),
        signs=unshared_zeros(output_room, np.float32),
        counts=unshared_zeros(4, np.int64),
        loss=unshared_zeros(1, np.float64),
        random=unshared_zeros(1, np.uint64),
        stop=stop,
    )
    return buffer, memory


def new_negative_ring(buffer: StepBuffer) -> np.ndarray:
    """Allocate a ring buffer for the addresses of one language's recent negative samples.

    The ring's size is a power of two, not counting its header.
    """
    length = max(_RING_SIZE, 1 << buffer.negative.bit_length())
    return unshared_zeros(RING_HEADER + length, np.int64)
