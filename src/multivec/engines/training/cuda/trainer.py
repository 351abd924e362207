"""Training on a GPU: how many warps work at once, on how much text, and when the model comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import stride_of
from multivec.base.system.threads import in_order
from multivec.data.settings import Settings
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.program import HOLDERS_APART
from multivec.engines.training.cuda.worker import DeviceWorker
from multivec.engines.training.layout import Job
from multivec.engines.training.matrix import check_memory
from multivec.engines.training.passes import Pass, passes
from multivec.engines.training.schedule import Piece, Pieces, PieceStore, Round, Schedule, Turn, words_in_epoch
from multivec.engines.training.trainer import Team
from multivec.engines.training.worker import Outcome

WARPS_PER_MULTIPROCESSOR = 16  # the cache's atomic additions are busy from about 12
WORDS_PER_WARP = 1000  # of a language, so that an epoch stays hundreds of steps deep
_LEAST_TURNS, _LEAST_PIECE, _MOST_PIECE = 16, 2**11, 2**22  # the last two in words
_QUEUED = 8  # pieces, from one look at the loss to the next
_SPARE_MEMORY = 2**29  # for the pieces


@dataclass(frozen=True)
class OnDevice:
    """Like `Placement`."""

    device: Device
    threads: int  # which prepare the pieces

    hosts = (1,)

    def check_memory(self, job: Job) -> None:
        check_memory(job, 0)
        spellings = sum(words.spelling.ngrams.tokens.nbytes for words in job.languages.values())
        row = 4 * (stride_of(job.settings.dim) + HOLDERS_APART + 4)  # the last for its entries in the tables
        needed, free = job.rows * row + spellings + _SPARE_MEMORY, self.device.free_memory()
        if needed > free:
            raise InputError(
                f"the model needs {needed / 2**30:.1f} GiB of the GPU's memory ({job.rows:,} rows of dim "
                f"{job.settings.dim}), and {free / 2**30:.1f} GiB are free; lower dim or max_words, raise min_count, "
                "or leave device out to train on the processor"
            )

    def plan(self, corpus: Corpus, repeats: Sequence[int], settings: Settings, seed: int) -> tuple[Pieces, Schedule]:
        """All warps wait for a piece's last line, so pieces are long, unless sources or objectives must take turns."""
        takes_turns = len(corpus.parts) > 1 or settings.contrast or settings.word_ngrams > 1
        size = corpus.size // _LEAST_TURNS if takes_turns else corpus.size
        pieces = Pieces(corpus, min(max(size, _LEAST_PIECE), _MOST_PIECE), 1, repeats)
        return pieces, Schedule(1, len(pieces), words_in_epoch(corpus, repeats), settings.epochs, seed)

    def team(self, job: Job, weights: np.ndarray, pieces: Pieces, _schedule: Schedule) -> Team:
        return DeviceTeam(job, weights, pieces, self)


class DeviceTeam(Team):
    """The weights come back only when they are asked for."""

    def __init__(self, job: Job, weights: np.ndarray, pieces: PieceStore, place: OnDevice) -> None:
        super().__init__(job, weights, pieces)
        self._place, self._is_behind = place, False
        self._sizes = {lang: int(words.counts.sum()) for lang, words in job.languages.items()}
        self._worker: DeviceWorker | None = None  # until the first run, before which a checkpoint may be restored

    @property
    def weights(self) -> np.ndarray:
        if self._worker and self._is_behind:
            self._place.device.download(self._worker.weights, self._weights)
            self._is_behind = False
        return self._weights

    def run(self, rounds: list[Round], report: Callable[[Outcome], None], pause: Callable[[], bool]) -> None:
        def prepare(turns: Round) -> tuple[Turn, Piece, list[Pass]]:
            piece = self.pieces[turns[0].piece]
            return turns[0], piece, list(passes(self.job, piece, turns[0]))

        place, words = self._place, 0
        worker = self._worker = self._worker or DeviceWorker(place.device, self.job, self._weights)
        self._is_behind = True
        for number, (turn, piece, prepared) in enumerate(in_order(prepare, rounds, min(place.threads, _QUEUED)), 1):
            for one in prepared:
                worker.train(one, piece.first_document, turn, self._warps_for(piece))
            self.done, words = self.done + 1, words + piece.words
            if number % _QUEUED == 0 or number == len(rounds):
                report(Outcome(words, *worker.totals()))
                words = 0
                if pause():
                    break

    def _warps_for(self, piece: Piece) -> int:
        """A small language beside a large one is trained as gently as it would be alone."""
        words = len(piece.sides) * min(self._sizes[side.lang] for side in piece.sides)
        return min(WARPS_PER_MULTIPROCESSOR * self._place.device.multiprocessors, 1 + words // WORDS_PER_WARP)

    def changed(self, rows: np.ndarray) -> None:
        if self._worker:
            self._place.device.overwrite(self._worker.weights, self._weights)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
        self._place.device.release()
