"""Each host of a cluster holds a replica of the model, and trains it on the host's pieces with all its cores.

`cluster.py` is the other side, and explains the protocol.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.system.scratch import ScratchFile
from multivec.base.text.lines import Lines
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.kernels.deltas import Deltas, apply_deltas, compute_deltas
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.local import local_trainer
from multivec.engines.training.schedule import Piece, Round
from multivec.engines.training.worker import PieceTotals


class ShardResult(NamedTuple):
    """What one shard did between two merges."""

    totals: list[PieceTotals]
    deltas: Deltas


class _ArrayLocation(NamedTuple):
    """The arguments with which `ScratchFile.read` reads an array back."""

    offset: int
    size: int
    dtype: type[np.integer]


class StoredPieces:
    """A `PieceStore` in a scratch file, so that a host's share of the corpus need not fit in its memory."""

    def __init__(self, folder: Path, piece_count: int) -> None:
        """`piece_count` counts the pieces of the whole corpus, although only some of them are stored here."""
        self._file, self._piece_count = ScratchFile(folder), piece_count
        # For each piece: each side's language and arrays, and the piece's first document.
        self._entries: dict[int, tuple[list[tuple[str, list[_ArrayLocation]]], int]] = {}

    def __len__(self) -> int:
        return self._piece_count

    def __setitem__(self, index: int, piece: Piece) -> None:
        sides = []
        for side in piece.sides:
            arrays = [side.lines.tokens, side.lines.starts, side.links]
            sides.append((side.lang, [self._append(array) for array in arrays if array is not None]))
        self._entries[index] = sides, piece.first_document

    def __getitem__(self, index: int) -> Piece:
        stored_sides, first_document = self._entries[index]
        sides = []
        for lang, locations in stored_sides:
            tokens, starts, *links = (self._file.read(*location) for location in locations)
            sides.append(Side(lang, Lines(tokens, starts), *links))
        return Piece(tuple(sides), first_document)

    def _append(self, array: np.ndarray) -> _ArrayLocation:
        location = _ArrayLocation(self._file.size, len(array), array.dtype.type)
        self._file.append(array)
        return location


class Replica:
    """A host's copy of the model. The driver calls its public methods by name.

    A host usually has one shard. One that took over from a lost host has several, and trains them one after the
    other, each from the same weights. So the result is the same as if no host had been lost.
    """

    def __init__(self, layout: ModelLayout, shards: dict[int, slice], piece_count: int, folder: Path) -> None:
        """`shards` maps the number of each of this host's shards to its range of workers."""
        self._shards = shards
        self._pieces = StoredPieces(folder, piece_count)
        self._weights = padded_zeros(layout.rows, layout.settings.dim)
        self._merged_weights = padded_zeros(layout.rows, layout.settings.dim)  # as of the last merge
        self._dirty_rows = np.empty(0, np.int32)  # the rows in which the two differ
        self._trainers = {
            shard: local_trainer(layout, self._weights, self._pieces, workers.stop - workers.start)
            for shard, workers in shards.items()
        }

    def store_pieces(self, pieces: dict[int, Piece]) -> None:
        for index, piece in pieces.items():
            self._pieces[index] = piece

    def set_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._weights[rows] = self._merged_weights[rows] = values

    def apply(self, deltas: Deltas) -> None:
        """Apply the merged deltas of all shards, which replace this host's own changes to those rows."""
        apply_deltas(deltas, self._merged_weights, mirror=self._weights)
        self._dirty_rows = self._dirty_rows[np.isin(self._dirty_rows, deltas.rows, invert=True)]

    def train(self, deltas: Deltas, rounds: list[Round]) -> dict[int, ShardResult]:
        """Apply the last merge's deltas, train each shard on its assignments in `rounds`, and return the results."""
        self.apply(deltas)
        results = {}
        for shard, workers in self._shards.items():
            self._weights[self._dirty_rows] = self._merged_weights[self._dirty_rows]
            totals: list[PieceTotals] = []
            self._trainers[shard].run([round_[workers] for round_ in rounds], totals.append, lambda: False)
            results[shard] = ShardResult(totals, compute_deltas(self._weights, self._merged_weights))
            self._dirty_rows = results[shard].deltas.rows
        return results
