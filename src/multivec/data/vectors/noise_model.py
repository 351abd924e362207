"""Hold the parameters of the pair scorer, which tells a translation from noise in a parallel corpus.

There is one logistic model for each kind of noise. It gives the log of a likelihood ratio against a true translation:

    odds(kind) = exp(coefficients(kind) . features(kind)) * prior(kind) / (1 - sum of the priors)
    P(translation) = 1 / (1 + sum of the odds)

The alignment engine computes the features and fits the coefficients.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.data.vectors.stored import Arrays, Stored, under
from multivec.data.vectors.translation_table import SIDE_PREFIXES
from multivec.data.vectors.vocabulary import Vocabulary

# A pair's sides may belong to different lines (shifted). One side may be truncated (cut), be a copy of the other
# (copied), or be in the wrong language (foreign). The tuples below have a value for each kind, in this order.
NOISE_KINDS = ("shifted", "cut_first", "cut_second", "copied", "foreign_first", "foreign_second")
ArraysByNoiseKind = dict[str, np.ndarray]  # an array for each kind of noise

_FEATURE_COUNTS = dict(zip(NOISE_KINDS, (28, 28, 28, 2, 8, 8), strict=True))  # the columns of each kind's features
_FIRST_COLUMNS = np.cumsum([0, *_FEATURE_COUNTS.values()])[:-1]  # of each kind, if all features stand side by side
_CUT_KINDS = slice(1, 3)  # cut_first and cut_second
DEFAULT_NOISE_SHARES = (0.1, 0.03, 0.03, 0.03, 0.03, 0.03)  # These are the priors where none were estimated.
_LEAST_PRIORS_SEEN = (0.045, 0.01, 0.01, 0.01, 0.002, 0.002)  # the lowest priors for a pair of the training corpus
_LEAST_PRIORS_UNSEEN = (0.28, 0.04, 0.04, 0.02, 0.003, 0.003)  # the lowest priors for any other pair
_MOST_NOISE = 0.9  # The priors add up to at most this.
_UI_STRING_TOKENS = 3  # A text with no more tokens is likely a UI string, and those are seldom cut short.
_UI_STRING_CUT_FACTOR = 0.02  # The priors of the cut kinds are multiplied by this for such a text.
# That factor for each number of tokens. It rises with the length, and reaches 1 at twice that of a UI string.
_CUT_FACTORS = (np.arange(2 * _UI_STRING_TOKENS + 1) / _UI_STRING_TOKENS - 1).clip(_UI_STRING_CUT_FACTOR, 1)
_MAX_LOG_RATIO = 100  # This keeps the exponential finite.
_LEAST_USEFUL_AUC = 0.7  # Below this, a scorer can hardly tell right pairs from wrong ones.
_FAMILIAR_COUNT = 4  # A rarer word is no evidence of a language: it may be known only from the line being scored.


class WordProfile(NamedTuple):
    """The words by which a language is recognised, as hashes. The field names also name the stored arrays.

    It is kept apart from the vocabulary, so that cutting a model to fewer words does not make any word look foreign.
    """

    familiar: np.ndarray  # uint32, ascending: the CRC-32 of each word seen at least `_FAMILIAR_COUNT` times
    ranks: np.ndarray  # int32: each familiar word's rank by frequency
    foreign: np.ndarray  # uint32, ascending: the aligner's keys of words that occur only in lines of another language

    @classmethod
    def of(cls, vocabulary: Vocabulary, foreign: Sequence[int] | np.ndarray = ()) -> "WordProfile":
        words = vocabulary.frequent_words(int(np.count_nonzero(vocabulary.frequencies >= _FAMILIAR_COUNT)))
        familiar, ranks = np.unique(_crc32(words), return_index=True)
        return cls(familiar, ranks.astype(np.int32), np.unique(np.asarray(foreign, np.uint32)))

    def rank(self, words: Sequence[str]) -> np.ndarray:
        """Return each word's rank by frequency, or infinity if it is not familiar."""
        return self.rank_of_hashes(_crc32(words))

    def rank_of_hashes(self, hashes: np.ndarray) -> np.ndarray:
        if not len(self.familiar):
            return np.full(len(hashes), np.inf)
        places = np.searchsorted(self.familiar, hashes).clip(max=len(self.familiar) - 1)
        return np.where(self.familiar[places] == hashes, self.ranks[places], np.inf)

    def is_foreign(self, keys: np.ndarray) -> np.ndarray:
        return self.foreign.searchsorted(keys, "left") < self.foreign.searchsorted(keys, "right")

    def continued(self, new: "WordProfile") -> "WordProfile":
        """Merge two profiles. A word that is in both takes its new rank."""
        familiar, first_places = np.unique(np.append(new.familiar, self.familiar), return_index=True)
        ranks = np.append(new.ranks, self.ranks)[first_places]
        return WordProfile(familiar, ranks, np.union1d(self.foreign, new.foreign))


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """The pair scorer's coefficients and priors, and the statistics that its features are measured against."""

    profiles: tuple[WordProfile, ...]  # one for each side
    length_ratio: float | None  # the typical log(second side's characters / first side's); None accepts any ratio
    coefficients: ArraysByNoiseKind
    noise: tuple[float, ...] = DEFAULT_NOISE_SHARES  # each kind's estimated share of the training pairs
    auc: float = 1.0  # how often a training pair scores above the same pair with a wrong side

    @property
    def is_uninformative(self) -> bool:
        """Whether the scorer learned too little to be trusted."""
        return self.auc < _LEAST_USEFUL_AUC

    def ranks(self, hashes: np.ndarray) -> np.ndarray:
        """Give the frequency ranks of words with these `profile_hash`es, in a row for each side's language."""
        familiar, ranks = self._joint_profile
        places = familiar[:-1].searchsorted(hashes)
        return np.where(familiar[places] == hashes, ranks.take(places, axis=1), np.inf)

    @cached_property
    def _joint_profile(self) -> tuple[np.ndarray, np.ndarray]:
        """The hashes that either profile has, and a row of ranks for each profile. One search then serves both."""
        familiar = np.sort(np.concatenate([np.zeros(1, np.uint32), *(profile.familiar for profile in self.profiles)]))
        return familiar, np.array([profile.rank_of_hashes(familiar) for profile in self.profiles])

    @cached_property
    def _unscaled_priors(self) -> np.ndarray:
        """Each kind's prior in two columns: for a pair of the training corpus, and for any other."""
        if self.is_uninformative:
            return np.column_stack([_LEAST_PRIORS_UNSEEN, _LEAST_PRIORS_UNSEEN])
        return np.maximum(np.array(self.noise)[:, None], np.column_stack([_LEAST_PRIORS_SEEN, _LEAST_PRIORS_UNSEEN]))

    def priors(self, is_new: np.ndarray, tokens: np.ndarray, share: float | None = None) -> np.ndarray:
        """Compute the prior probability of each kind of noise, with a row for each kind and a column for each pair.

        Args:
            is_new: Whether each pair is from outside the training corpus. Such a pair has higher minimum priors.
            tokens: The number of tokens in each pair's longer side.
            share: The total share of noise, if the user knows it.
        """
        priors = self._unscaled_priors.take(is_new, axis=1)
        total = priors.sum(axis=0)
        priors *= (share or np.minimum(total, _MOST_NOISE)) / total
        priors[_CUT_KINDS] *= _CUT_FACTORS.take(tokens, mode="clip")
        return priors

    def probabilities(self, features: ArraysByNoiseKind, priors: np.ndarray) -> np.ndarray:
        """Compute the posterior probabilities: a row for a true translation, and then one for each kind of noise."""
        # This is not a matrix product, whose rounding would make a pair's score depend on its batch.
        terms = np.concatenate([features[kind] for kind in NOISE_KINDS], axis=1)
        terms *= np.concatenate([self.coefficients[kind] for kind in NOISE_KINDS])
        log_ratios = np.add.reduceat(terms, _FIRST_COLUMNS, axis=1).T
        odds = np.ones((1 + len(NOISE_KINDS), len(terms)))
        odds[1:] = np.exp(np.minimum(log_ratios, _MAX_LOG_RATIO)) * priors / (1 - priors.sum(axis=0))
        return odds / odds.sum(axis=0)

    def continued(self, new: "NoiseModel", share: float) -> "NoiseModel":
        """Blend in a new fit by its share of the text, so that a few new pairs cannot undo what many taught."""
        assert self.length_ratio is not None and new.length_ratio is not None
        return NoiseModel(
            new.profiles,
            (1 - share) * self.length_ratio + share * new.length_ratio,
            {kind: (1 - share) * self.coefficients[kind] + share * new.coefficients[kind] for kind in NOISE_KINDS},
            tuple((1 - share) * before + share * after for before, after in zip(self.noise, new.noise, strict=True)),
            (1 - share) * self.auc + share * new.auc,
        )

    def arrays(self) -> Arrays:
        arrays = under("against_", self.coefficients)
        arrays["length_ratio"] = np.array([self.length_ratio], np.float64)
        arrays["noise"] = np.array(self.noise)
        arrays["skill"] = np.array([self.auc])
        for side, profile in zip(SIDE_PREFIXES, self.profiles, strict=True):
            arrays |= under(side, profile._asdict())
        return arrays

    @classmethod
    def restore(cls, stored: Stored) -> "NoiseModel":
        profiles = []
        for side in map(stored.under, SIDE_PREFIXES):
            familiar = side.take("familiar", np.uint32, None)
            ranks = side.take("ranks", np.int32, len(familiar))
            profiles.append(WordProfile(familiar, ranks, side.take("foreign", np.uint32, None)))
        return cls(
            tuple(profiles),
            stored.take("length_ratio", np.float64, 1).item(),
            {kind: stored.take(f"against_{kind}", np.float64, _FEATURE_COUNTS[kind]) for kind in NOISE_KINDS},
            tuple(stored.take("noise", np.float64, len(NOISE_KINDS)).tolist()),
            stored.take("skill", np.float64, 1).item(),
        )


def profile_hash(word: str) -> int:
    """Return the hash by which a `WordProfile` knows a word."""
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


def _crc32(words: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(profile_hash, words), np.uint32, len(words))
