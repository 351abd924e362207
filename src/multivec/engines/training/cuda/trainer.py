"""Run training on a GPU: cut the corpus into pieces, and choose how many warps work on a piece at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import stride_of
from multivec.base.system.threads import in_order
from multivec.data.settings import Settings
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.program import HOLDERS_STRIDE
from multivec.engines.training.cuda.worker import DeviceWorker
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.matrix import check_memory, how_to_shrink
from multivec.engines.training.passes import Pass, passes
from multivec.engines.training.schedule import Assignment, Piece, Pieces, PieceStore, Round, Schedule, words_in_epoch
from multivec.engines.training.trainer import ReportTotals, Trainer
from multivec.engines.training.worker import PieceTotals

# The most warps on each multiprocessor. The cache's atomic additions are saturated from about 12.
_WARPS_PER_MULTIPROCESSOR = 16
# Each warp needs this many words of a language's text, so that an epoch still has hundreds of consecutive steps.
WORDS_PER_WARP = 1000
# Sources, and objectives with their own kernels, alternate piece by piece. With those, an epoch has this many or more.
_MIN_PIECES = 16
# The fewest words in a piece.
_MIN_PIECE_WORDS = 2**11
# The most words in a piece.
_MAX_PIECE_WORDS = 2**22
# This many pieces are queued before the processor waits for the GPU and reads the loss.
_QUEUED_PIECES = 8
# This much of the GPU's memory is set aside for the pieces.
_PIECE_MEMORY_BYTES = 2**29


@dataclass(frozen=True)
class DevicePlacement:
    """Places a run on one GPU. It has the same methods as `Placement`."""

    device: Device
    threads: int  # the processor's threads, which prepare the pieces

    hosts = (1,)  # The GPU counts as one machine with one worker.

    def check_memory(self, layout: ModelLayout) -> None:
        """Refuse a model that does not fit in both the machine's memory and the GPU's."""
        check_memory(layout, workers=0)
        ngram_bytes = sum(language.input_tables.ngrams.tokens.nbytes for language in layout.languages.values())
        row_bytes = 4 * (stride_of(layout.settings.dim) + HOLDERS_STRIDE + 4)  # The last 4 is for lookup tables.
        needed, free = layout.rows * row_bytes + ngram_bytes + _PIECE_MEMORY_BYTES, self.device.free_memory()
        if needed > free:
            raise InputError(
                f"the model needs {needed / 2**30:.1f} GiB of the GPU's memory ({layout.rows:,} rows of dim "
                f"{layout.settings.dim}), and {free / 2**30:.1f} GiB are free; {how_to_shrink(layout.settings)}, "
                "or leave device out to train on the processor"
            )

    def plan(self, corpus: Corpus, repeats: Sequence[int], settings: Settings, seed: int) -> tuple[Pieces, Schedule]:
        """Cut the corpus into pieces that are as long as possible, since all warps wait for a piece's last line."""
        must_take_turns = len(corpus.parts) > 1 or settings.contrast or settings.word_ngrams > 1
        piece_words = corpus.size // _MIN_PIECES if must_take_turns else corpus.size
        piece_words = min(max(piece_words, _MIN_PIECE_WORDS), _MAX_PIECE_WORDS)
        pieces = Pieces(corpus, piece_words, workers=1, repeats=repeats)
        words = words_in_epoch(corpus, repeats)
        return pieces, Schedule(workers=1, rounds=len(pieces), words=words, epochs=settings.epochs, seed=seed)

    def trainer(self, layout: ModelLayout, weights: np.ndarray, pieces: Pieces, _schedule: Schedule) -> Trainer:
        return DeviceTrainer(layout, weights, pieces, self)


class DeviceTrainer(Trainer):
    """Trains on the GPU, and copies the weights back only when they are asked for."""

    def __init__(
        self, layout: ModelLayout, weights: np.ndarray, pieces: PieceStore, placement: DevicePlacement
    ) -> None:
        super().__init__(layout, weights, pieces)
        self._device, self._threads = placement.device, placement.threads
        self._language_tokens = {lang: int(language.counts.sum()) for lang, language in layout.languages.items()}
        self._weights_are_stale = False
        self._worker: DeviceWorker | None = None

    def _started_worker(self) -> DeviceWorker:
        """Create the worker and upload the weights on first use, because a checkpoint may be restored before that."""
        if self._worker is None:
            self._worker = DeviceWorker(self._device, self.layout, self._weights)
        return self._worker

    @property
    def weights(self) -> np.ndarray:
        if self._worker and self._weights_are_stale:
            self._device.download(self._worker.weights, self._weights)
            self._weights_are_stale = False
        return self._weights

    def run(self, rounds: list[Round], report: ReportTotals, should_pause: Callable[[], bool]) -> None:
        def prepare(round_: Round) -> tuple[Assignment, Piece, list[Pass]]:
            [assignment] = round_
            piece = self.pieces[assignment.piece]
            return assignment, piece, list(passes(self.layout, piece, assignment))

        worker = self._started_worker()
        self._weights_are_stale = True
        unreported_pieces = unreported_words = 0
        preprocess = in_order(prepare, rounds, min(self._threads, _QUEUED_PIECES))
        for number, (assignment, piece, piece_passes) in enumerate(preprocess, start=1):
            for pass_ in piece_passes:
                worker.train(pass_, piece.first_document, assignment, self._warps_for(piece))
            self.rounds_done += 1
            unreported_pieces += 1
            unreported_words += piece.words
            if number % _QUEUED_PIECES == 0 or number == len(rounds):
                loss, predictions = worker.take_totals()
                report(PieceTotals(unreported_words, loss, predictions, unreported_pieces))
                unreported_pieces = unreported_words = 0
                if should_pause():
                    break

    def _warps_for(self, piece: Piece) -> int:
        """Limit the warps by the piece's smaller language, so that it gets no more concurrent updates than alone."""
        words = len(piece.sides) * min(self._language_tokens[side.lang] for side in piece.sides)
        return min(_WARPS_PER_MULTIPROCESSOR * self._device.multiprocessors, 1 + words // WORDS_PER_WARP)

    def get_rows(self, rows: np.ndarray) -> np.ndarray:
        values = np.empty((len(rows), self._weights.shape[1]), np.float32)
        return self._device.download(self._started_worker().weights[self._device.upload(rows)], values)

    def set_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._started_worker().weights[self._device.upload(rows)] = self._device.upload(values)
        self._weights_are_stale = True

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
        self._device.release()
