"""The whole GPU acts as one worker. It holds the weights, and launches the kernels on one piece at a time.

A *piece* is a chunk of consecutive lines of the corpus (see `schedule.py`).
"""

import math
from functools import cache

import numpy as np

from multivec.base.simd.arithmetic import stride_of
from multivec.base.text.lines import slices
from multivec.engines.training.cuda import program
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.segments import segment_counts, segment_table, split_long_lines
from multivec.engines.training.cuda.tables import DeviceTables, StructFields, lines_struct, model_struct
from multivec.engines.training.kernels.contrast import BATCH_SIZE
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.passes import Pass, PassSide
from multivec.engines.training.schedule import Assignment

# A launch of the contrastive objective trains up to ceil(warps / this) batches at once.
_WARPS_PER_BATCH = 256


class DeviceWorker:
    """Trains on the GPU. `weights` is the weight matrix on the device."""

    def __init__(self, device: Device, layout: ModelLayout, weights: np.ndarray) -> None:
        self._device, self._layout = device, layout
        # A tile holds output vectors: those of a step's predicted words and of its negative samples.
        tile = program.tile_size(layout.settings.negative + layout.words_per_step)
        constants = program.constants(layout.settings.dim, tile, layout.update_shape.pooled, layout.contrast_loss)
        self._kernel = cache(device.compile(constants + program.code()))
        self.weights = device.zeros(weights.shape, np.float32)
        device.overwrite(self.weights, weights)
        self._totals = device.zeros(2, np.float64)  # the summed loss, and the number of predictions in it
        self._model = model_struct(device, self.weights, layout.frozen)
        self._tables = DeviceTables(device)

    def close(self) -> None:
        """Drop the arrays on the device, since the traceback of an interrupted run may keep the worker alive."""
        del self.weights, self._model, self._tables

    def take_totals(self) -> np.ndarray:
        """Wait for the queued work, and return the loss and the number of predictions since the last call."""
        totals, self._totals = self._totals, self._device.zeros(2, np.float64)
        return self._device.download(totals, np.empty(2))

    def train(self, pass_: Pass, first_document: int, assignment: Assignment, warps: int) -> None:
        """Queue a pass over a piece, on at most `warps` warps. It returns before the work is done."""
        settings, objectives, sides = self._layout.settings, pass_.objectives, pass_.sides
        line_numbers, segments = np.arange(sides[0].lines.line_count), None
        # A monolingual line above `MAX_LINE_TOKENS` is split into shorter lines. A pair, or a line that is one window,
        # stays whole, and several warps each train a segment of it. But CBOW holds all the rows of a window at once,
        # so many warps on one whole-line window would damp every other line's steps. Such a line keeps one warp.
        if len(sides) == 1 and settings.window != "line":
            lines, line_numbers = split_long_lines(sides[0].lines)
            sides = [sides[0]._replace(lines=lines)]
        elif settings.window != "line" or not self._layout.update_shape.pooled:
            counts = segment_counts([side.lines for side in sides], warps, window_is_line=settings.window == "line")
            segments = segment_table(counts)
        segment_count = len(line_numbers if segments is None else segments)
        if not segment_count:
            return
        side_structs = [self._side_struct(side) for side in sides]
        documents = None
        if objectives.dm or pass_.dbow:
            document_rows = line_numbers + self._layout.documents.start + first_document
            documents = self._device.upload(document_rows.astype(np.int32))
        walk = {  # the `Walk` of walk.cu
            "model": self._model,
            "sides": [side_structs[0], side_structs[-1]],
            "documents": documents,
            "segments": None if segments is None else self._device.upload(segments),
            "segments_taken": self._device.zeros(
                1, np.int32
            ),  # an atomic counter of the segments that warps have taken
            "totals": self._totals,
            "seed": np.uint64(hash((*assignment.seed, pass_.dbow)) % 2**64),
            "side_count": len(sides),
            "segment_count": segment_count,
            "stride": _scattering_stride(segment_count),
            "window": 0 if settings.window == "line" else settings.window,  # the window's size; 0 is the whole line
            "negative": settings.negative,
            "train_windows": objectives.windows,  # whether to train CBOW or skip-gram
            "dm": objectives.dm,
            "dbow": pass_.dbow,
            "skip_linked": objectives.skip_linked,
            "beta": float(objectives.beta),
            "learning_rate": objectives.learning_rate,
            "first_decay": assignment.first_decay,  # the factor on the learning rate at the piece's start
            "last_decay": assignment.last_decay,  # the same factor at its end
        }
        self._kernel("subsample_lines")(len(sides) * len(line_numbers), walk)
        self._kernel("walk_lines")(min(warps, segment_count), walk)
        if len(sides) == 2 and objectives.contrast:
            lengths = np.array([side.lines.lengths for side in sides])
            mean_learning_rate_scale = (assignment.first_decay + assignment.last_decay) / 2
            self._train_contrast(side_structs, lengths, objectives.contrast * mean_learning_rate_scale, warps)

    def _train_contrast(self, sides: list[StructFields], lengths: np.ndarray, learning_rate: float, warps: int) -> None:
        """Queue the contrastive objective (InfoNCE, see `kernels/contrast.py`), in launches of nearly equal size.

        `lengths` has a row for each side, with the number of tokens in each line.
        """
        paired = np.flatnonzero(lengths.all(axis=0))  # the lines that have no empty side
        if not len(paired):
            return
        device = self._device
        max_pairs = BATCH_SIZE * math.ceil(warps / _WARPS_PER_BATCH)
        launches = math.ceil(len(paired) / max_pairs)
        pairs_per_launch = math.ceil(len(paired) / launches)
        sentences, stride = 2 * pairs_per_launch, stride_of(self._layout.settings.dim)
        contrast = {  # the `Contrast` of contrast.cu, whose last fields are added for each launch
            "model": self._model,
            "lines": [side["lines"] for side in sides],
            "inputs": [side["inputs"] for side in sides],
            "paired": device.upload(paired.astype(np.int32)),
            "sums": device.zeros(sentences * stride, np.float32),  # each sentence's weighted sum of word vectors
            "unit_vectors": device.zeros(sentences * stride, np.float32),
            "inverse_norms": device.zeros(sentences, np.float32),
            "denominators": device.zeros(sentences, np.float32),  # the denominator of each sentence's softmax
        }
        for launch in slices(len(paired), pairs_per_launch):
            pairs = launch.stop - launch.start
            batches = math.ceil(pairs / BATCH_SIZE)
            contrast |= {"first": launch.start, "pairs": pairs, "batches": batches, "learning_rate": learning_rate}
            warps_per_sentence = math.ceil(lengths[:, paired[launch]].max() / program.CONTRAST_TOKENS)
            self._kernel("sum_sentences")(2 * pairs * warps_per_sentence, contrast)
            self._kernel("normalise_sentences")(2 * pairs, contrast)
            self._kernel("sum_denominators")(2 * pairs, contrast)
            self._kernel("update_sentences")(2 * pairs * warps_per_sentence, contrast)

    def _side_struct(self, side: PassSide) -> StructFields:
        """Return the `Side` of walk.cu."""
        device, (tokens, starts) = self._device, side.lines
        return {
            "lines": lines_struct(device, side.lines),
            "inputs": self._tables.inputs_struct(side.inputs),
            "links": device.upload(side.links) if len(side.links) else None,
            "keep": self._tables.on_device(side.keep),  # each word's probability of surviving subsampling
            "negatives": self._tables.on_device(side.outputs.negatives),  # the alias table of negative samples
            "words": device.zeros(len(tokens), np.int32),  # scratch for the words that survive subsampling
            "ranks": device.zeros(len(tokens) + len(starts), np.int32),  # scratch: survivors before each position
            "vocabulary_size": len(side.keep),
            "first_output": int(side.outputs.first_row),
        }


def _scattering_stride(count: int) -> int:
    """Choose a stride such that `i * stride % count`, for i = 0, 1, ..., visits every segment once, scattered.

    A stride that is coprime to `count` reaches every segment. One near the golden section (0.618 * count) keeps
    any few consecutive visits far apart.
    """
    return next(stride for stride in range(int(0.618 * count) + 1, count + 2) if math.gcd(stride, count) == 1)
