"""The GPU as one worker: it holds the model, and is sent the corpus a piece at a time."""

import math

import numpy as np

from multivec.base.simd.arithmetic import stride_of
from multivec.base.text.lines import Lines, ranges, slices
from multivec.engines.training.cuda import program
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.tables import Fields, Tables, lines_of, model_of
from multivec.engines.training.kernels.contrast import BATCH
from multivec.engines.training.layout import Job
from multivec.engines.training.passes import Pass, Track
from multivec.engines.training.schedule import Turn

LONGEST_LINE = 1000  # tokens; a longer one is cut, as in word2vec, or all warps would wait for the one that has it
WARPS_PER_BATCH = 256  # of the sentence-level objective, whose batches run side by side


class DeviceWorker:
    def __init__(self, device: Device, job: Job, weights: np.ndarray) -> None:
        self._device, self._job = device, job
        tile = program.tile_size(job.settings.negative + job.words_per_step)
        kernels = device.compile(program.constants(job.settings.dim, tile, job.shape.pooled) + program.code())
        self._walk_lines = kernels("walk_lines")
        self._contrast_kernels = [kernels(name) for name in ("sum_sentences", "add_up_odds", "pull_sentences")]
        self.weights, self._totals = device.zeros(weights.size, np.float32), device.zeros(2, np.float64)
        device.overwrite(self.weights, weights)
        self._model, self._tables = model_of(device, self.weights, job.frozen), Tables(device)

    def close(self) -> None:
        """The traceback of an interrupted run may hold on to the worker, but not to the card's memory."""
        del self.weights, self._model, self._tables

    def totals(self) -> np.ndarray:
        """The loss and the predictions since the last call. It waits for the work."""
        totals, self._totals = self._totals, self._device.zeros(2, np.float64)
        return self._device.download(totals, np.empty(2))

    def train(self, one: Pass, first_document: int, turn: Turn, warps: int) -> None:
        """It only queues the work."""
        settings, objectives, tracks = self._job.settings, one.objectives, one.tracks
        owners = np.arange(tracks[0].lines.line_count)
        if len(tracks) == 1 and settings.window != "line":
            lines, owners = _cut_short(tracks[0].lines)
            tracks = [tracks[0]._replace(lines=lines)]
        if not len(owners):
            return
        sides = [self._side(track) for track in tracks]
        documents = None
        if objectives.dm or one.dbow:
            documents = self._device.upload((owners + self._job.documents.start + first_document).astype(np.int32))
        walk = {
            "model": self._model,
            "sides": [sides[0], sides[-1]],
            "documents": documents,
            "ticket": self._device.zeros(1, np.int32),
            "totals": self._totals,
            "seed": np.uint64(hash((*turn.seed, one.dbow)) % 2**64),
            "side_count": len(sides),
            "lines": len(owners),
            "stride": _scattering_stride(len(owners)),
            "window": 0 if settings.window == "line" else settings.window,
            "negative": settings.negative,
            "windows": objectives.windows,
            "dm": objectives.dm,
            "dbow": one.dbow,
            "skip_linked": objectives.skip_linked,
            "beta": float(objectives.beta),
            "rate": objectives.rate,
            "first_share": turn.first_share,
            "last_share": turn.last_share,
        }
        self._walk_lines(min(warps, len(owners)), walk)
        if len(sides) == 2 and objectives.contrast:
            paired = np.flatnonzero((tracks[0].lines.lengths > 0) & (tracks[1].lines.lengths > 0))
            share = (turn.first_share + turn.last_share) / 2
            self._pull_together(sides, paired, objectives.contrast * share, warps)

    def _pull_together(self, sides: list[Fields], paired: np.ndarray, rate: float, warps: int) -> None:
        if not len(paired):
            return
        device, most = self._device, BATCH * -(-warps // WARPS_PER_BATCH)
        size = -(-len(paired) // -(-len(paired) // most))  # of even runs
        contrast = {
            "model": self._model,
            "lines": [side["lines"] for side in sides],
            "spellings": [side["spelling"] for side in sides],
            "paired": device.upload(paired.astype(np.int32)),
            "units": device.zeros(2 * size * stride_of(self._job.settings.dim), np.float32),
            "inverse_lengths": device.zeros(2 * size, np.float32),
            "denominators": device.zeros(2 * size, np.float32),
        }
        for run in slices(len(paired), size):
            pairs = run.stop - run.start
            contrast |= {"first": run.start, "pairs": pairs, "batches": -(-pairs // BATCH), "rate": rate}
            for kernel in self._contrast_kernels:
                kernel(2 * pairs, contrast)

    def _side(self, track: Track) -> Fields:
        device, (tokens, starts) = self._device, track.lines
        return {
            "lines": lines_of(device, track.lines),
            "spelling": self._tables.spelling(track.inputs),
            "links": device.upload(track.links) if len(track.links) else None,
            "keep": self._tables.of(track.keep),
            "noise": self._tables.of(track.targets.noise),
            "words": device.zeros(len(tokens), np.int32),
            "ranks": device.zeros(len(tokens) + len(starts), np.int32),
            "size": len(track.keep),
            "first_output": int(track.targets.first_output),
        }


def _cut_short(lines: Lines) -> tuple[Lines, np.ndarray]:
    """Lines of at most LONGEST_LINE tokens, and the line that each is from."""
    if lines.lengths.max(initial=0) <= LONGEST_LINE:
        return lines, np.arange(lines.line_count)
    counts = -(-lines.lengths // LONGEST_LINE)
    owners = np.repeat(np.arange(lines.line_count), counts)
    starts = lines.starts[owners] + ranges(np.zeros_like(counts), counts) * lines.lengths[owners] // counts[owners]
    return Lines(lines.tokens, np.append(starts, lines.starts[-1])), owners


def _scattering_stride(lines: int) -> int:
    """It reaches every line once, and near the golden section, any few in a row lie far apart."""
    return next(stride for stride in range(int(0.618 * lines) + 1, lines + 2) if math.gcd(stride, lines) == 1)
