"""A CPU worker owns one thread's scratch memory, and calls the `walk` kernel on each piece."""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.engines.training.kernels.contrast import NO_BATCH, new_contrast_batch
from multivec.engines.training.kernels.objectives import SideState, SubsampledLine
from multivec.engines.training.kernels.step_buffer import PREDICTIONS, new_negative_ring, new_step_buffer
from multivec.engines.training.kernels.walk import Workspace, walk
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.passes import passes
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.schedule import Assignment, Piece


class PieceTotals(NamedTuple):
    """What a worker reports after training on a piece."""

    words: int = 0  # the tokens that were read, before subsampling
    loss: float = 0.0  # summed over the predictions
    predictions: int = 0
    pieces: int = 1  # A GPU reports several pieces at once.


class Worker:
    """Trains on one piece at a time, with every objective that the settings ask for."""

    def __init__(self, layout: ModelLayout, rows: PrivateRows, stop: np.ndarray) -> None:
        """`stop` is an array of one bool, which another thread sets to make `train` return early."""
        settings = layout.settings
        self.rows, self._layout = rows, layout
        self._buffer, buffer_memory = new_step_buffer(
            layout.update_shape,
            settings.window,
            settings.negative,
            layout.longest_path,
            stop,
            reuse_negatives=not settings.documents,  # A long document would meet the same samples again.
        )
        self._negative_rings = [new_negative_ring(self._buffer) for _ in range(2)]  # one per side

        batch_memory: list[np.ndarray] = []
        batch = NO_BATCH
        if settings.contrast:
            batch, batch_memory = new_contrast_batch(settings.dim, layout.contrast_loss)
        queues = (language.input_tables.new_queue() for language in layout.languages.values())
        largest_queue = max(queues, key=lambda queue: len(queue.rows))
        spare_rows = padded_zeros(2, settings.dim)
        self._workspace = Workspace(largest_queue, spare_rows.ctypes.data, batch)
        self._memory = buffer_memory, batch_memory, spare_rows  # The kernels hold only the addresses of these.
        self._allocate_lines(0)

    def _allocate_lines(self, length: int) -> None:
        self._kept_lines = [SubsampledLine.with_room(length, self._buffer.window) for _ in range(2)]  # one per side
        self._max_line_length = length

    def train(self, piece: Piece, assignment: Assignment) -> PieceTotals:
        layout, buffer, copies = self._layout, self._buffer, self.rows.copies
        # Each word can start one n-gram of each length, and those are inserted into its line.
        longest_possible_line = piece.words * layout.settings.word_ngrams
        if longest_possible_line > self._max_line_length:
            self._allocate_lines(2 * longest_possible_line)
        buffer.random[0] = hash(assignment.seed) % 2**64
        buffer.loss[0] = 0
        buffer.counts[PREDICTIONS] = 0

        first_document = layout.documents.start + piece.first_document
        decays = assignment.first_decay, assignment.last_decay
        for objectives, dbow, pass_sides in passes(layout, piece, assignment):
            states = [
                SideState(*side, self._negative_rings[index], self._kept_lines[index])
                for index, side in enumerate(pass_sides)
            ]
            # The kernel always takes two sides, so that it is compiled only once. It ignores the second unless paired.
            sides, paired = (states[0], states[-1]), len(states) == 2
            walk(buffer, copies, self._workspace, objectives, dbow or None, paired, sides, first_document, decays)
        return PieceTotals(piece.words, buffer.loss[0], buffer.counts[PREDICTIONS])
