"""Compute the aligner's exp_pmi from word vectors, for two languages that have no translation table.

The PMI of two words is taken to be linear in their CSLS (Conneau et al., 2018), which corrects the cosine for hubs.
With r(w) the mean cosine of w to its ten nearest words in the other language:

    exp_pmi(a, b) = _NEAREST_EXP_PMI * exp(scale * (cos(a, b) - r(a) / 2 - r(b) / 2)) + constants

`scale` is _LOGIT_RANGE over the usual r, so the result does not depend on how close a model's neighbours are. The
exponent is capped at _LOGIT_RANGE.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.csls import hubness
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.noise_model import NoiseModel, WordProfile
from multivec.data.vectors.storage import Storage, unit
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import PRIOR_JUMPS
from multivec.engines.alignment.keys import STEM

COEFFICIENTS = Path(__file__).with_name("vector_scorer.json")  # written by benchmarks/noise.py --refit
_FREQUENT_WORDS = 5000  # a language's mean vector, and the neighbours for r, come from this many words
_USUAL_HUBNESS_WORDS = 500  # the usual r is the mean over this many of them
_MIN_USUAL_HUBNESS = 0.2  # this bounds `scale`
_LOGIT_RANGE = 6.0  # the difference in PMI between an unrelated word and one of the ten nearest
_NEAREST_EXP_PMI = 40.0  # for one of the ten nearest
_FLOOR = 0.05  # added to the exp_pmi of any two words
_UNKNOWN_BONUS = 1.0  # added for each of the two that has no vector
_SAME_STEM_BONUS = 100.0  # added if their stems are equal
_NULL_ODDS = 0.1  # the odds that a token has no link, for any word


class _WordTerms(NamedTuple):
    """Each word's terms of the formula, for one side of a batch."""

    vectors: np.ndarray  # scaled so that a dot product is scale * cos(a, b)
    hub_penalties: np.ndarray  # scale * r / 2, or _LOGIT_RANGE for a word that has no vector
    novelty: np.ndarray  # 1 for a word without a vector, and 0 for any other
    stem_keys: np.ndarray  # the hash of each word's stem


def centred_vectors(
    lookup: Lookup, words: list[str], centre: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the words' vectors, mean-centred and of length 1, and whether each word has a vector.

    `centre` is the mean to subtract. By default it is that of the language's frequent words, each of length 1.
    """
    _, vectors, has_vector = lookup.find(words)
    if centre is None:
        centre = _frequent_directions(lookup).mean(axis=0)
    return unit(unit(vectors) - centre) * has_vector[:, None], has_vector


class VectorLexicon:
    """A `LexicalModel` for two languages of one model."""

    def __init__(self, lookups: Sequence[Lookup]) -> None:
        self._lookups = lookups
        directions = [_frequent_directions(lookup) for lookup in lookups]
        self._centres = [side.mean(axis=0) for side in directions]
        self._frequent = [Storage(side - centre) for side, centre in zip(directions, self._centres, strict=True)]
        usual_hubness = float(hubness(self._frequent[0][:_USUAL_HUBNESS_WORDS], self._frequent[1]).mean())
        self._scale = _LOGIT_RANGE / max(usual_hubness, _MIN_USUAL_HUBNESS)

    def emissions(self, first: Batch, second: Batch) -> "VectorEmissions":
        return VectorEmissions(self._word_terms(0, first), self._word_terms(1, second), first.lines, second.lines)

    @cached_property
    def scorer(self) -> NoiseModel:
        """The classifier of pairs. There is no corpus to fit it on, so all models share its coefficients."""
        coefficients = {kind: np.array(row) for kind, row in json.loads(COEFFICIENTS.read_bytes()).items()}
        profiles = tuple(WordProfile.of(lookup.language.vocabulary) for lookup in self._lookups)
        return NoiseModel(profiles, None, coefficients)

    def _word_terms(self, side: int, batch: Batch) -> _WordTerms:
        vectors, has_vector = centred_vectors(self._lookups[side], batch.vocabulary.words, self._centres[side])
        penalties = np.where(has_vector, self._scale / 2 * hubness(vectors, self._frequent[1 - side]), _LOGIT_RANGE)
        novelty = (~has_vector).astype(np.float32)
        return _WordTerms(vectors * self._scale**0.5, penalties, novelty, batch.vocabulary.keys()[:-1, STEM])


class VectorEmissions:
    """The `Emissions` of one batch under a `VectorLexicon`."""

    jumps = PRIOR_JUMPS

    def __init__(self, first_words: _WordTerms, second_words: _WordTerms, first: Lines, second: Lines) -> None:
        self._words = first_words, second_words
        self._tokens = first.tokens, second.tokens
        self.novelty = first_words.novelty[first.tokens], second_words.novelty[second.tokens]
        self.null_odds = np.full_like(self.novelty[0], _NULL_ODDS), np.full_like(self.novelty[1], _NULL_ODDS)

    def exp_pmi(self, pieces: np.ndarray) -> np.ndarray:
        first, second = self._words
        grids = []
        for first_start, first_length, second_start, second_length in pieces.tolist():
            rows = self._tokens[0][first_start : first_start + first_length, None]
            columns = self._tokens[1][second_start : second_start + second_length]
            similarities = first.vectors[rows[:, 0]] @ second.vectors[columns].T
            logits = similarities - first.hub_penalties[rows] - second.hub_penalties[columns]
            from_vectors = _NEAREST_EXP_PMI * np.exp(np.minimum(logits, _LOGIT_RANGE))
            from_spelling = np.where(first.stem_keys[rows] == second.stem_keys[columns], _SAME_STEM_BONUS, 0)
            from_novelty = _UNKNOWN_BONUS * (first.novelty[rows] + second.novelty[columns])
            grids.append((from_vectors + from_spelling + from_novelty + _FLOOR).ravel())
        return np.concatenate(grids, dtype=np.float32)


def _frequent_directions(lookup: Lookup) -> np.ndarray:
    return unit(lookup.language.frequent_vectors(_FREQUENT_WORDS))
