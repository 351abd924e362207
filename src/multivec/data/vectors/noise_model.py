"""What tells a translation from noise: a logistic model for each kind of noise, and what its features compare with."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multivec.data.vectors.stored import Arrays, Stored, under
from multivec.data.vectors.translation_table import SIDES
from multivec.data.vectors.vocabulary import Vocabulary

KINDS = ("shifted", "cut_first", "cut_second", "copied", "foreign_first", "foreign_second")
ByKind = dict[str, np.ndarray]
_WIDTHS = dict(zip(KINDS, (28, 28, 28, 2, 8, 8), strict=True))  # of the features
USUAL_NOISE = (0.1, 0.03, 0.03, 0.03, 0.03, 0.03)  # each kind's share, where none was estimated
_LEAST_NOISE = (0.045, 0.01, 0.01, 0.01, 0.002, 0.002)  # in any corpus
_FOREIGN_NOISE = (0.28, 0.04, 0.04, 0.02, 0.003, 0.003)  # in one that training did not see
_LONGEST_LABEL = 3
_BLIND = 0.7
_FAMILIAR = 4  # the count from which a word shows its language; a rarer one may be known only from the line in question


class Profile(NamedTuple):
    """How a language looks. It is apart from the vocabulary, so that cutting a model makes no word look foreign."""

    familiar: np.ndarray  # uint32, ascending: the CRC-32 of each familiar word
    ranks: np.ndarray  # int32: its place by frequency
    foreign: np.ndarray  # uint32: the keys of words that the corpus has, but in lines of some other language

    @classmethod
    def of(cls, vocabulary: Vocabulary, foreign: Sequence[int] | np.ndarray = ()) -> "Profile":
        words = vocabulary.frequent_words(int(np.count_nonzero(vocabulary.frequencies >= _FAMILIAR)))
        familiar, ranks = np.unique(_checksums(words), return_index=True)
        return cls(familiar, ranks.astype(np.int32), np.unique(np.asarray(foreign, np.uint32)))

    def rank(self, words: Sequence[str]) -> np.ndarray:
        """Infinite for a word that is not familiar."""
        if not len(self.familiar):
            return np.full(len(words), np.inf)
        checksums = _checksums(words)
        at = np.searchsorted(self.familiar, checksums).clip(max=len(self.familiar) - 1)
        return np.where(self.familiar[at] == checksums, self.ranks[at], np.inf)

    def continued(self, new: "Profile") -> "Profile":
        familiar, firsts = np.unique(np.append(new.familiar, self.familiar), return_index=True)
        return Profile(familiar, np.append(new.ranks, self.ranks)[firsts], np.union1d(self.foreign, new.foreign))


@dataclass(frozen=True, eq=False)
class NoiseModel:
    profiles: tuple[Profile, ...]
    length_ratio: float | None  # the usual log of the second side's characters to the first's; None if any may be
    coefficients: ByKind
    noise: tuple[float, ...] = USUAL_NOISE  # each kind's share of the pairs that it learned from
    skill: float = 1.0  # how often it ranks one of those above the same with a wrong side

    @property
    def is_blind(self) -> bool:
        return self.skill < _BLIND

    def priors(self, is_new: np.ndarray, tokens: np.ndarray, share: float | None = None) -> np.ndarray:
        """For each kind of noise, what is expected of each pair before it is read. `share` sets their total.

        What training found says nothing of a pair that `is_new` to it, and nothing at all if the scorer is blind.
        `tokens` are those of the longer side: a label of a few is seldom cut off.
        """
        least = np.where(is_new | self.is_blind, *np.array([_FOREIGN_NOISE, _LEAST_NOISE])[..., None])
        shares = np.maximum(np.array(self.noise)[:, None] * (not self.is_blind), least)
        shares *= (share or shares.sum(axis=0).clip(max=0.9)) / shares.sum(axis=0)
        shares[1:3] *= (tokens / _LONGEST_LABEL - 1).clip(0.02, 1)
        return shares

    def chances(self, features: ByKind, noise: np.ndarray) -> np.ndarray:
        """A row for a translation, then one for each kind of noise. `noise` is as `priors` gives it."""
        # Not a matrix product, whose rounding depends on the batch.
        logs = np.array([(features[kind] * self.coefficients[kind]).sum(axis=1) for kind in KINDS])
        odds = np.exp(logs.clip(max=100)) * noise / (1 - noise.sum(axis=0))
        return np.vstack([np.ones(odds.shape[1]), odds]) / (1 + sum(odds))

    def continued(self, new: "NoiseModel", share: float) -> "NoiseModel":
        """The new fit counts only by its share, so that a few new pairs cannot undo what many taught."""
        assert self.length_ratio is not None and new.length_ratio is not None
        return NoiseModel(
            new.profiles,
            (1 - share) * self.length_ratio + share * new.length_ratio,
            {kind: (1 - share) * self.coefficients[kind] + share * new.coefficients[kind] for kind in KINDS},
            tuple((1 - share) * old + share * now for old, now in zip(self.noise, new.noise, strict=True)),
            (1 - share) * self.skill + share * new.skill,
        )

    def arrays(self) -> Arrays:
        arrays = under("against_", self.coefficients) | {"length_ratio": np.array([self.length_ratio], np.float64)}
        arrays |= {"noise": np.array(self.noise), "skill": np.array([self.skill])}
        for side, profile in zip(SIDES, self.profiles, strict=True):
            arrays |= under(side, profile._asdict())
        return arrays

    @classmethod
    def restore(cls, stored: Stored) -> "NoiseModel":
        profiles = []
        for side in map(stored.under, SIDES):
            familiar = side.take("familiar", np.uint32, None)
            ranks = side.take("ranks", np.int32, len(familiar))
            profiles.append(Profile(familiar, ranks, side.take("foreign", np.uint32, None)))
        coefficients = {kind: stored.take(f"against_{kind}", np.float64, _WIDTHS[kind]) for kind in KINDS}
        [ratio], [skill] = (stored.take(name, np.float64, 1).tolist() for name in ("length_ratio", "skill"))
        return cls(
            tuple(profiles), ratio, coefficients, tuple(stored.take("noise", np.float64, len(KINDS)).tolist()), skill
        )


def _checksums(words: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode(errors="surrogatepass")) for word in words], np.uint32)
