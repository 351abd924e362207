"""Word vectors as the aligner's lexicon, for two languages that have no table."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.csls import hubness
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.noise_model import NoiseModel, Profile
from multivec.data.vectors.storage import Storage, unit
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import USUAL_ORDER

COEFFICIENTS = Path(__file__).with_name("vector_scorer.json")  # written by benchmarks/noise.py --refit
_FREQUENT = 5000  # words that show where a language lies, and which vectors are close to everything
_SHARPNESS = 6.0  # log lift from an unrelated word to one of the ten nearest
_NEAR = 40.0  # the lift of one of the ten nearest
_FLOOR, _UNKNOWN, _ALIKE = 0.05, 1.0, 100.0  # lifts added for any two words, for each unknown one, for equal stems
_NULL_ODDS = 0.1


class Placed(NamedTuple):
    """A row for each word."""

    vectors: np.ndarray  # scaled so that a product of two is their share of the log lift
    penalties: np.ndarray
    rarities: np.ndarray
    stems: np.ndarray


def centred_vectors(
    lookup: Lookup, words: list[str], centre: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors as seen from the middle of the language, and whether each word has one."""
    _, vectors, known = lookup.find(words)
    centre = unit(lookup.language.frequent_vectors(_FREQUENT)).mean(axis=0) if centre is None else centre
    return unit(unit(vectors) - centre) * known[:, None], known


class VectorLexicon:
    """Lifts grow exponentially with CSLS, in units of how near the model's nearest words are."""

    def __init__(self, lookups: Sequence[Lookup]) -> None:
        self._lookups = lookups
        heads = [unit(lookup.language.frequent_vectors(_FREQUENT)) for lookup in lookups]
        self._centres = [head.mean(axis=0) for head in heads]
        self._heads = [Storage(head - centre) for head, centre in zip(heads, self._centres, strict=True)]
        self._scale = _SHARPNESS / max(float(hubness(self._heads[0][:500], self._heads[1]).mean()), 0.2)

    def emissions(self, first: Batch, second: Batch) -> "VectorEmissions":
        return VectorEmissions(self._placed(0, first), self._placed(1, second), first.lines, second.lines)

    def scorer(self) -> NoiseModel:
        """There is no corpus to fit one on, so all models share the coefficients."""
        coefficients = {kind: np.array(row) for kind, row in json.loads(COEFFICIENTS.read_bytes()).items()}
        return NoiseModel(tuple(Profile.of(lookup.language.vocabulary) for lookup in self._lookups), None, coefficients)

    def _placed(self, side: int, batch: Batch) -> Placed:
        vectors, known = centred_vectors(self._lookups[side], batch.wording.words, self._centres[side])
        penalties = np.where(known, self._scale / 2 * hubness(vectors, self._heads[1 - side]), _SHARPNESS)
        return Placed(vectors * self._scale**0.5, penalties, (~known).astype(np.float32), batch.wording.keys[:-1, 1])


class VectorEmissions:
    jumps = USUAL_ORDER

    def __init__(self, one: Placed, other: Placed, first: Lines, second: Lines) -> None:
        self._one, self._other, self._first, self._second = one, other, first.tokens, second.tokens
        self.rarities = one.rarities[first.tokens], other.rarities[second.tokens]
        self.nulls = np.full_like(self.rarities[0], _NULL_ODDS), np.full_like(self.rarities[1], _NULL_ODDS)

    def lifts(self, pieces: np.ndarray) -> np.ndarray:
        one, other, grids = self._one, self._other, []
        for i, m, j, n in pieces.tolist():
            rows, columns = self._first[i : i + m, None], self._second[j : j + n]
            logs = one.vectors[rows[:, 0]] @ other.vectors[columns].T - one.penalties[rows] - other.penalties[columns]
            grid = _NEAR * np.exp(np.minimum(logs, _SHARPNESS)) + _ALIKE * (one.stems[rows] == other.stems[columns])
            grids.append((grid + _UNKNOWN * (one.rarities[rows] + other.rarities[columns]) + _FLOOR).ravel())
        return np.concatenate(grids, dtype=np.float32)
