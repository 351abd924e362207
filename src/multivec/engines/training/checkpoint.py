"""Save and restore checkpoints, from which an interrupted run resumes.

A checkpoint holds the weight matrix, how far the run has come, and a description of the run that a resumed run must
match. It needs no state of a random number generator, because each piece's random numbers follow from the seed.
"""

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

# Within an epoch, a checkpoint is saved this often.
SECONDS_BETWEEN_SAVES = 180
# The version of the file's contents. A checkpoint of any other version is refused.
_VERSION = 2


@dataclass
class TrainingState:
    """How far a run has come. The checkpoint file stores the fields by name, with `epoch_fraction` as "share"."""

    seed: int
    losses: list[float] = field(default_factory=list)  # the mean loss of each finished epoch
    epoch_fraction: float = 0.0  # the fraction of the current epoch that was done at the last save
    loss: float = 0.0  # the summed loss of the current epoch so far
    predictions: int = 0  # the number of predictions in that sum

    @property
    def mean_loss(self) -> float:
        return self.loss / max(self.predictions, 1)


def describe_run(corpus: Corpus, settings: Settings, start: Space | None, hosts: Sequence[int]) -> dict[str, Any]:
    """Return everything that must be the same for a run to resume. Error messages quote the keys.

    `hosts` holds the number of workers on each machine. It matters only with a seed, where it changes the result.
    """
    words = "\n".join(word for vocabulary in corpus.vocabularies.values() for word in vocabulary.words)
    init_checksum = _checksum(*(language.vectors[:] for language in start.languages.values())) if start else None
    return settings.stored() | {
        "threads": None if settings.seed is None else " + ".join(map(str, hosts)),
        "languages": ", ".join(side.lang for side in corpus.sides),
        "lines of the corpus": corpus.line_count,
        "words of the corpus": corpus.size,
        "checksum of the corpus": _checksum(*(array for side in corpus.sides for array in side.lines)),
        "checksum of the corpus's vocabulary": zlib.crc32(words.encode(errors="surrogatepass")),
        "checksum of the links": _checksum(*(side.links for side in corpus.sides if side.links is not None)),
        "checksum of init": init_checksum,
    }


def _checksum(*arrays: np.ndarray) -> int:
    checksum = 0
    for array in arrays:
        for rows in row_blocks(array):
            checksum = zlib.crc32(np.ascontiguousarray(array[rows]).data, checksum)
    return checksum


class Checkpoint:
    """One run's checkpoint file. `state` is the saved state, or None if the file did not exist."""

    def __init__(self, path: str, run: dict[str, Any]) -> None:
        """Open the file if it exists, and refuse it unless it belongs to `run`, which comes from `describe_run`."""
        self.path, self._run = path, run
        self._saved_at = time.monotonic()
        self.state: TrainingState | None = None
        if not Path(path).exists():
            return
        try:
            self._arrays, metadata = read_arrays(path)
        except InputError as error:
            raise InputError(f"{path} is not a whole checkpoint ({error}); choose another path for it") from error
        self._check_is_of_this_run(metadata)
        position = dict(metadata["position"])
        position["epoch_fraction"] = position.pop("share")
        self.state = TrainingState(**position)

    def _check_is_of_this_run(self, metadata: dict[str, Any]) -> None:
        path, remedy = self.path, "choose another path for the checkpoint, or delete this file to start again"
        if "checkpoint" not in metadata:
            raise InputError(f"{path} is not a checkpoint; choose another path, and to continue a model, use init")
        if metadata["checkpoint"] != _VERSION:
            raise InputError(f"{path} is a checkpoint of another release; finish the run with that one, or {remedy}")
        saved = metadata["run"]
        changes = [
            f"{name} was {saved.get(name)}, is {value}" for name, value in self._run.items() if saved.get(name) != value
        ]
        if changes:
            raise InputError(f"{path} is the checkpoint of another run: {'; '.join(changes)}. Undo that, or {remedy}")

    def restore(self, weights: np.ndarray) -> None:
        """Copy the saved weights into `weights`."""
        saved = self._arrays.pop("weights")
        if saved.shape != weights.shape:
            raise InputError(f"the checkpoint {self.path} is damaged; delete it to start again")
        weights[:] = saved

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def save(self, weights: np.ndarray, state: TrainingState) -> None:
        """Replace the file atomically."""
        position = asdict(state)
        position["share"] = position.pop("epoch_fraction")
        metadata = {"checkpoint": _VERSION, "run": self._run, "position": position}
        write_arrays(self.path, {"weights": weights}, metadata)
        self._saved_at = time.monotonic()
