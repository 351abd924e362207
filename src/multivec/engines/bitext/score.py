"""The probability that a pair is a translation."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.inline import are_one_setting, masked, placeholders, placeholders_differ
from multivec.base.text.numbers import unmatched_numbers
from multivec.base.text.tokenizers import Block
from multivec.data.io.blocks import raw_lines
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.features import all_features
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import VectorLexicon
from multivec.engines.bitext.aligner import WordAligner

CHANGED = 0.3  # of the probability is left if a number or a placeholder is changed: no words can make up for that
_LONE_NUMBER = 0.8  # it may be spelt out
_LONGEST_PATTERN = 6  # words; a date and time in Japanese has as many


class Findings(NamedTuple):
    """A column for each pair."""

    chances: np.ndarray  # by its words: a row for a translation, then one for each kind of noise
    changed_numbers: np.ndarray
    changed_placeholders: np.ndarray
    lone_numbers: np.ndarray  # that only one side has in digits
    words: np.ndarray  # of the longer side
    unfamiliar: np.ndarray  # the share of the words that the scorer has hardly seen

    @property
    def scores(self) -> np.ndarray:
        changes = self.changed_numbers.astype(int) + self.changed_placeholders
        return self.chances[0] * CHANGED**changes * _LONE_NUMBER**self.lone_numbers


def check_noise(noise: float | None) -> None:
    if noise is not None and not (isinstance(noise, float | int) and 0 < noise < 1):
        raise InputError(f"noise is the share of bad pairs, above 0 and below 1, not {noise!r}")


class PairScorer:
    """`noise` is the share of bad pairs to expect; by default, that of the pairs which the scorer learned from.

    Unless `wary` is off, a pair with a word that they lack is taken to come from a crawl.
    """

    def __init__(self, pairing: WordAligner, noise: float | None = None, wary: bool = True) -> None:
        check_noise(noise)
        self.pairing, self.has_table = pairing, bool(pairing.pair and pairing.pair.scorer)
        self._lexicon: LexicalModel
        if pairing.pair and pairing.pair.scorer:
            # A pair that was trained on must not vouch for itself.
            self._lexicon, self.scorer = TableLexicon(pairing.pair.table, discount=1), pairing.pair.scorer
        else:
            self._lexicon = vectors = VectorLexicon(pairing.lookups)
            self.scorer = vectors.scorer()
        self._noise, self._wary = noise, wary

    def warn_if_weak(self, langs: tuple[str, ...]) -> None:
        if not self.has_table:
            warn(
                f"the model has no word links learned between {' and '.join(langs)}, so the scores come from its "
                "vectors and are only roughly calibrated; for better ones, train on these pairs with links='learned', "
                "the default"
            )
        elif self.scorer.is_blind:
            warn(
                "too few words recur in the pairs that were learned from, so most wrong translations go unnoticed; "
                "use a model that was trained on more sentence pairs"
            )

    def findings(self, *blocks: Block) -> Findings:
        """The blocks are in the aligner's order."""
        bare = [masked(block) if isinstance(block, str) else block for block in blocks]
        first, second = (side.batch for side in self.pairing.read(*bare))
        tokens = np.maximum(first.lines.lengths, second.lines.lengths)
        priors = self.scorer.priors(self._are_new(first, second) & self._wary, tokens, self._noise)
        chances = self.scorer.chances(all_features(self._lexicon, self.scorer, first, second), priors)
        lines = [_lines(block) for block in blocks]
        words = np.array([side.lines.sums(side.wording.lettered[side.lines.tokens]) for side in (first, second)])
        changed = np.array(list(map(placeholders_differ, *lines)), bool)
        # Placeholders that one language strings together, as in a date, may need words between them in another.
        has_slots = np.array([any(not code.startswith("<") for code in placeholders(line)) for line in lines[0]], bool)
        is_pattern = has_slots & ~changed & ~words.all(axis=0) & (words.max(axis=0) <= _LONGEST_PATTERN)
        is_setting = np.array(list(map(are_one_setting, *lines)), bool)
        is_one_sided = ((first.lines.lengths == 0) | (second.lines.lengths == 0)) & words.any(axis=0) & ~is_pattern
        is_empty = np.array([not (one.strip() and other.strip()) for one, other in zip(*lines, strict=True)], bool)
        chances[:, ~words.any(axis=0) | is_pattern | is_setting] = np.eye(len(chances))[:, :1]  # nothing to translate
        chances[:, is_empty | is_one_sided] = np.eye(len(chances))[:, 1:2]
        numbers = np.array(list(map(unmatched_numbers, *map(_lines, bare))), bool).reshape(-1, 2)
        unmatched = numbers.sum(axis=1) * ~is_setting
        unfamiliar = self._unfamiliar_words(first, second) / words.sum(axis=0).clip(min=1)
        return Findings(chances, unmatched == 2, changed, unmatched == 1, words.max(axis=0), unfamiliar)

    def _unfamiliar_words(self, *sides: Batch) -> np.ndarray:
        counts = []
        for side, profile in zip(sides, self.scorer.profiles, strict=True):
            is_unfamiliar = np.isinf(profile.rank(side.wording.words)) & side.wording.lettered
            counts.append(side.lines.sums(is_unfamiliar[side.lines.tokens]))
        return np.sum(counts, axis=0)

    def _are_new(self, *sides: Batch) -> np.ndarray:
        """Whether a pair has a word that the training pairs lack, and so is from another corpus."""
        if not (pair := self.pairing.pair):
            return np.ones(sides[0].lines.line_count, bool)
        lacking = (
            pair.table.lacks(n, side.wording.keys[:-1, 0]) & side.wording.lettered for n, side in enumerate(sides)
        )
        return np.any(
            [side.lines.sums(new[side.lines.tokens]) for side, new in zip(sides, lacking, strict=True)], axis=0
        )


def _lines(block: Block) -> list[str]:
    return list(raw_lines(str(block) if isinstance(block, str) else block))


def score(space: Space, pairs: Opened, noise: float | None = None) -> Iterator[float]:
    """One number from 0 to 1 for each pair, whatever pairs come with it. A pair with an empty side gets 0."""
    judge = PairScorer(WordAligner.of(space, *pairs.langs), noise)
    judge.warn_if_weak(pairs.langs)
    return chain.from_iterable(found.scores.tolist() for found in judge.pairing.stream(pairs.blocks, judge.findings))
