"""The GPU as one worker: it holds the weights, receives the corpus a piece at a time, and launches the kernels."""

import math

import numpy as np

from multivec.base.simd.arithmetic import stride_of
from multivec.base.text.lines import Lines, ranges, slices
from multivec.engines.training.cuda import program
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.tables import DeviceTables, StructFields, lines_struct, model_struct
from multivec.engines.training.kernels.contrast import BATCH_SIZE
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.passes import Pass, PassSide
from multivec.engines.training.schedule import Assignment

# A line with more tokens is split, as in word2vec. Otherwise all warps would wait for the one that has it.
MAX_LINE_TOKENS = 1000
# The contrastive objective runs one batch at a time for each so many warps that a piece may use.
_WARPS_PER_BATCH = 256


class DeviceWorker:
    """Trains on the GPU. `weights` is the weight matrix on the device."""

    def __init__(self, device: Device, layout: ModelLayout, weights: np.ndarray) -> None:
        self._device, self._layout = device, layout
        tile = program.tile_size(layout.settings.negative + layout.words_per_step)
        constants = program.constants(layout.settings.dim, tile, layout.update_shape.pooled)
        kernel = device.compile(constants + program.code())
        self._walk_lines = kernel("walk_lines")
        self._contrast_kernels = [kernel(name) for name in ("sum_sentences", "sum_denominators", "update_sentences")]
        self.weights = device.zeros(weights.size, np.float32)
        device.overwrite(self.weights, weights)
        self._totals = device.zeros(2, np.float64)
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
        line_numbers = np.arange(sides[0].lines.line_count)
        if len(sides) == 1 and settings.window != "line":
            lines, line_numbers = _split_long_lines(sides[0].lines)
            sides = [sides[0]._replace(lines=lines)]
        line_count = len(line_numbers)
        if not line_count:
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
            "ticket": self._device.zeros(1, np.int32),
            "totals": self._totals,
            "seed": np.uint64(hash((*assignment.seed, pass_.dbow)) % 2**64),
            "side_count": len(sides),
            "lines": line_count,
            "stride": _scattering_stride(line_count),
            "window": 0 if settings.window == "line" else settings.window,
            "negative": settings.negative,
            "windows": objectives.windows,
            "dm": objectives.dm,
            "dbow": pass_.dbow,
            "skip_linked": objectives.skip_linked,
            "beta": float(objectives.beta),
            "learning_rate": objectives.learning_rate,
            "first_decay": assignment.first_decay,
            "last_decay": assignment.last_decay,
        }
        self._walk_lines(min(warps, line_count), walk)
        if len(sides) == 2 and objectives.contrast:
            paired = np.flatnonzero((sides[0].lines.lengths > 0) & (sides[1].lines.lengths > 0))
            mean_decay = (assignment.first_decay + assignment.last_decay) / 2
            self._train_contrast(side_structs, paired, objectives.contrast * mean_decay, warps)

    def _train_contrast(self, sides: list[StructFields], paired: np.ndarray, learning_rate: float, warps: int) -> None:
        """Queue the contrastive objective for the lines numbered in `paired`, in launches of nearly equal size."""
        if not len(paired):
            return
        device = self._device
        max_pairs = BATCH_SIZE * math.ceil(warps / _WARPS_PER_BATCH)
        launches = math.ceil(len(paired) / max_pairs)
        pairs_per_launch = math.ceil(len(paired) / launches)
        sentences = 2 * pairs_per_launch
        contrast = {  # the `Contrast` of contrast.cu, whose last fields are added for each launch
            "model": self._model,
            "lines": [side["lines"] for side in sides],
            "inputs": [side["inputs"] for side in sides],
            "paired": device.upload(paired.astype(np.int32)),
            "units": device.zeros(sentences * stride_of(self._layout.settings.dim), np.float32),
            "inverse_norms": device.zeros(sentences, np.float32),
            "denominators": device.zeros(sentences, np.float32),
        }
        for launch in slices(len(paired), pairs_per_launch):
            pairs = launch.stop - launch.start
            batches = math.ceil(pairs / BATCH_SIZE)
            contrast |= {"first": launch.start, "pairs": pairs, "batches": batches, "learning_rate": learning_rate}
            for kernel in self._contrast_kernels:
                kernel(2 * pairs, contrast)

    def _side_struct(self, side: PassSide) -> StructFields:
        """Return the `Side` of walk.cu."""
        device, (tokens, starts) = self._device, side.lines
        return {
            "lines": lines_struct(device, side.lines),
            "inputs": self._tables.inputs_struct(side.inputs),
            "links": device.upload(side.links) if len(side.links) else None,
            "keep": self._tables.on_device(side.keep),
            "negatives": self._tables.on_device(side.outputs.negatives),
            "words": device.zeros(len(tokens), np.int32),
            "ranks": device.zeros(len(tokens) + len(starts), np.int32),
            "size": len(side.keep),
            "first_output": int(side.outputs.first_row),
        }


def _split_long_lines(lines: Lines) -> tuple[Lines, np.ndarray]:
    """Split each line evenly into chunks of at most `MAX_LINE_TOKENS`. Return them, and each one's line number."""
    if lines.lengths.max(initial=0) <= MAX_LINE_TOKENS:
        return lines, np.arange(lines.line_count)
    chunk_counts = (lines.lengths + MAX_LINE_TOKENS - 1) // MAX_LINE_TOKENS
    line_numbers = np.repeat(np.arange(lines.line_count), chunk_counts)
    index_in_line = ranges(np.zeros_like(chunk_counts), chunk_counts)
    offsets = index_in_line * lines.lengths[line_numbers] // chunk_counts[line_numbers]
    starts = np.append(lines.starts[line_numbers] + offsets, lines.starts[-1])
    return Lines(lines.tokens, starts), line_numbers


def _scattering_stride(lines: int) -> int:
    """Choose a stride such that `ticket * stride % lines` visits every line once, in a scattered order.

    A stride that is coprime to `lines` reaches every line. One near the golden section keeps any few consecutive
    tickets far apart.
    """
    return next(stride for stride in range(int(0.618 * lines) + 1, lines + 2) if math.gcd(stride, lines) == 1)
