"""What one host of a cluster does: it keeps a replica of the model and its pieces, and trains with all its cores."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.system.scratch import ScratchFile
from multivec.base.text.lines import Lines
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.kernels import deltas as changes
from multivec.engines.training.kernels.deltas import Changes
from multivec.engines.training.layout import Job
from multivec.engines.training.local import local_team
from multivec.engines.training.schedule import Piece, Round
from multivec.engines.training.worker import Outcome


class _Place(NamedTuple):
    offset: int
    size: int
    dtype: type[np.integer]


class StoredPieces:
    """Pieces in a scratch file, so that a host's share of the corpus need not fit in its memory."""

    def __init__(self, folder: Path, count: int) -> None:
        """`count` is that of the whole corpus's pieces."""
        self._file, self._count = ScratchFile(folder), count
        self._places: dict[int, tuple[list[tuple[str, list[_Place]]], int]] = {}

    def __len__(self) -> int:
        return self._count

    def __setitem__(self, index: int, piece: Piece) -> None:
        sides = [
            (side.lang, [self._write(array) for array in (*side.lines, side.links) if array is not None])
            for side in piece.sides
        ]
        self._places[index] = sides, piece.first_document

    def __getitem__(self, index: int) -> Piece:
        places, first_document = self._places[index]
        arrays = [(lang, [self._file.read(*place) for place in side]) for lang, side in places]
        sides = (Side(lang, Lines(tokens, starts), *links) for lang, (tokens, starts, *links) in arrays)
        return Piece(tuple(sides), first_document)

    def _write(self, array: np.ndarray) -> _Place:
        place = _Place(self._file.size, len(array), array.dtype.type)
        self._file.append(array)
        return place


class Replica:
    """A seat is the share that one host had at the start. After a loss, another host has several, and takes turns."""

    def __init__(self, job: Job, seats: dict[int, slice], pieces: int, folder: Path) -> None:
        """`seats` holds each seat's workers."""
        self._seats, self._pieces = seats, StoredPieces(folder, pieces)
        self._weights, self._agreed = (padded_zeros(job.rows, job.settings.dim) for _ in range(2))
        self._teams = {
            seat: local_team(job, self._weights, self._pieces, workers.stop - workers.start)
            for seat, workers in seats.items()
        }
        self._moved = np.empty(0, np.int32)  # the rows in which the two differ

    def keep(self, pieces: dict[int, Piece]) -> None:
        for index, piece in pieces.items():
            self._pieces[index] = piece

    def set_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._weights[rows] = self._agreed[rows] = values

    def hear(self, news: Changes) -> None:
        """What all seats together changed the last time."""
        changes.apply(news, self._agreed, self._weights)
        self._moved = self._moved[np.isin(self._moved, news.rows, invert=True)]

    def train(self, news: Changes, rounds: list[Round]) -> dict[int, tuple[list[Outcome], Changes]]:
        self.hear(news)
        results = {}
        for seat, workers in self._seats.items():
            self._weights[self._moved] = self._agreed[self._moved]
            outcomes: list[Outcome] = []
            self._teams[seat].run([turns[workers] for turns in rounds], outcomes.append, lambda: False)
            results[seat] = outcomes, (own := changes.difference(self._weights, self._agreed))
            self._moved = own.rows
        return results
