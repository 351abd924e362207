"""A run's progress on disk. The random numbers follow from the seed and the round, so little else is needed."""

import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.data.model_files.arrays import read_arrays, row_blocks, write_arrays
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.engines.corpus.encoded import Corpus

SECONDS_BETWEEN_SAVES = 180
_VERSION = 2


@dataclass
class Position:
    """How far a run has come."""

    seed: int
    losses: list[float] = field(default_factory=list)  # of the finished epochs
    share: float = 0.0  # of the current epoch
    loss: float = 0.0  # its sum so far
    predictions: int = 0


def _checksum(*arrays: np.ndarray | None) -> int:
    value = 0
    for array in (array for array in arrays if array is not None):
        for rows in row_blocks(array):
            value = zlib.crc32(np.ascontiguousarray(array[rows]).data, value)
    return value


def describe(corpus: Corpus, settings: Settings, start: Space | None, hosts: Sequence[int]) -> dict[str, Any]:
    """All that must be the same for a run to carry on, under the names that an error would give."""
    sides = [side for part in corpus.parts for side in part.sides]
    spellings = "\n".join(word for vocabulary in corpus.vocabularies.values() for word in vocabulary.words)
    return settings.stored() | {
        "threads": None if settings.seed is None else " + ".join(map(str, hosts)),
        "languages": ", ".join(side.lang for side in sides),
        "lines of the corpus": corpus.line_count,
        "words of the corpus": corpus.size,
        "checksum of the corpus": _checksum(*(array for side in sides for array in side.lines)),
        "checksum of the corpus's vocabulary": zlib.crc32(spellings.encode(errors="surrogatepass")),
        "checksum of the links": _checksum(*(side.links for side in sides)),
        "checksum of init": start and _checksum(*(language.vectors[:] for language in start.languages.values())),
    }


class Checkpoint:
    def __init__(self, path: str, run: dict[str, Any]) -> None:
        """Refuses a file that is not a checkpoint of this `run`."""
        self.path, self._run, self._saved_at = path, run, time.monotonic()
        self.position: Position | None = None
        if not Path(path).exists():
            return
        remedy = "choose another path for the checkpoint, or delete this file to start again"
        try:
            self._arrays, self._metadata = read_arrays(path)
        except InputError as error:
            raise InputError(f"{path} is not a whole checkpoint ({error}); choose another path for it") from error
        if "checkpoint" not in self._metadata:
            raise InputError(f"{path} is not a checkpoint; choose another path, and to continue a model, use init")
        if self._metadata["checkpoint"] != _VERSION:
            raise InputError(f"{path} is a checkpoint of another release; finish the run with that one, or {remedy}")
        saved = self._metadata["run"]
        if changed := [
            f"{name} was {saved.get(name)}, is {now}" for name, now in run.items() if saved.get(name) != now
        ]:
            raise InputError(f"{path} is the checkpoint of another run: {'; '.join(changed)}. Undo that, or {remedy}")
        self.position = Position(**self._metadata["position"])

    def restore(self, weights: np.ndarray) -> None:
        saved = self._arrays.pop("weights")
        if saved.shape != weights.shape:
            raise InputError(f"the checkpoint {self.path} is damaged; delete it to start again")
        weights[:] = saved

    def due(self) -> bool:
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def save(self, weights: np.ndarray, position: Position) -> None:
        metadata = {"checkpoint": _VERSION, "run": self._run, "position": asdict(position)}
        write_arrays(self.path, {"weights": weights}, metadata)
        self._saved_at = time.monotonic()
