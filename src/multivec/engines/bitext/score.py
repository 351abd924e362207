"""The probability that a pair is a translation.

The noise model gives the odds from how well the words translate each other. Evidence that it was not fitted on then
lowers those odds: quantities and placeholders that differ, and names that were exchanged for others.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.block import Block
from multivec.base.text.inline import are_one_setting, masked, placeholders, placeholders_differ
from multivec.base.text.languages import UNNAMED_PAIR
from multivec.base.text.quantities import Mismatch, MismatchKind, compare_quantities
from multivec.base.text.quantities.notation import notation_of
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.features import align_for_scoring, all_features
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import VectorLexicon
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.token_evidence import TokenEvidence, count_changed_names

# What each kind of evidence takes off the log odds. These were set on the development crawl of
# benchmarks/cleaning.py.
_MISMATCH_PENALTY = 5.0  # for quantities or placeholders that differ
_NAME_PENALTY = 2.0  # times log(1 + the number of exchanged names)

CHANGED = 0.3  # A certain change leaves at most this score, since no other words can make up for it.
_LONGEST_PATTERN = 6  # words; a date and time in Japanese has as many
_LEADING_PERCENT = re.compile(r"(?<![\d%])%(\d+(?:[.,]\d+)?)(?![\d$]|[.,]?\d*[A-Za-z]\b)")


class Findings(NamedTuple):
    """What the scorer found in a block. Each array has a column for each pair, and the sides are the aligner's."""

    probabilities: (
        np.ndarray
    )  # the probabilities by the words alone: a row for a translation, then one for each kind of noise
    prior_odds: np.ndarray  # of noise, before the words were read
    mismatches: list[list[Mismatch]]  # of the quantities
    changed_placeholders: np.ndarray
    words: np.ndarray  # how many the longer side has
    unfamiliar: np.ndarray  # the share of the words that the scorer has hardly seen
    tokens: tuple[TokenEvidence, TokenEvidence]

    @property
    def changed_numbers(self) -> np.ndarray:
        """Whether each side has a quantity that the other lacks."""
        return np.array([any(m.kind is not MismatchKind.MISSING for m in found) for found in self.mismatches], bool)

    @property
    def scores(self) -> np.ndarray:
        is_certain = np.array([any(mismatch.is_certain for mismatch in found) for found in self.mismatches], bool)
        is_changed = is_certain | self.changed_placeholders
        has_mismatch = np.array([bool(found) for found in self.mismatches], bool)
        penalty = _MISMATCH_PENALTY * (has_mismatch | is_changed)
        penalty += _NAME_PENALTY * np.log1p(count_changed_names(*self.tokens))
        translation = self.probabilities[0]
        probability = translation / (translation + self.probabilities[1:].sum(axis=0) * np.exp(penalty))
        return np.where(is_changed, CHANGED * probability, probability)


def check_noise(noise: float | None) -> None:
    if noise is not None and not (isinstance(noise, float | int) and 0 < noise < 1):
        raise InputError(f"noise is the share of bad pairs, so it must be above 0 and below 1, not {noise!r}")


class PairScorer:
    """Scores blocks of pairs in two languages.

    Args:
        aligner: The aligner of the two languages.
        noise: The share of bad pairs to expect. By default it is that of the pairs which the aligner learned from.
        wary: Whether to expect a web crawl's noise in a pair with a word that the training pairs lack.
        langs: The languages in the aligner's order, if the aligner does not come from a model.
    """

    def __init__(
        self, aligner: WordAligner, noise: float | None = None, wary: bool = True, langs: Sequence[str] = UNNAMED_PAIR
    ) -> None:
        check_noise(noise)
        self.aligner, self.has_table = aligner, bool(aligner.pair and aligner.pair.scorer)
        self.langs = [lookup.lang for lookup in aligner.lookups] or list(langs)
        self.lexicon: LexicalModel
        if aligner.pair and aligner.pair.scorer:
            # Taking one off each count keeps a pair that was trained on from vouching for itself.
            self.lexicon, self.noise_model = TableLexicon(aligner.pair.table, discount=1), aligner.pair.scorer
        else:
            self.lexicon = vectors = VectorLexicon(aligner.lookups)
            self.noise_model = vectors.scorer()
        self._noise, self._wary = noise, wary

    def warn_if_weak(self, langs: tuple[str, ...]) -> None:
        if not self.has_table:
            warn(
                f"the model has no word links learned between {' and '.join(langs)}, so the scores come from its "
                "vectors and are only roughly calibrated; for better ones, train on these pairs with links='learned', "
                "the default"
            )
        elif self.noise_model.is_uninformative:
            warn(
                "too few words recur in the pairs that were learned from, so most wrong translations go unnoticed; "
                "use a model that was trained on more sentence pairs"
            )

    def findings(self, *blocks: Block) -> Findings:
        """Examine two blocks, which are in the aligner's order."""
        lines = [block.lines() for block in blocks]
        pairs = [self._with_trailing_percent_signs(pair) for pair in zip(*lines, strict=True)]
        reads = self.aligner.read(*(block.edited(masked) for block in blocks))
        first, second = (read.batch for read in reads)
        longer_lengths = np.maximum(first.lines.lengths, second.lines.lengths)
        priors = self.noise_model.priors(self._are_new(first, second) & self._wary, longer_lengths, self._noise)
        aligned = align_for_scoring(self.lexicon, first, second)
        probabilities = self.noise_model.probabilities(
            all_features(self.lexicon, self.noise_model, first, second, aligned), priors
        )
        one, other = (TokenEvidence(read, aligned, side) for side, read in enumerate(reads))

        word_counts = np.array([side.lines.sums(side.is_word) for side in (one, other)])
        changed_placeholders = np.array([placeholders_differ(*pair) for pair in pairs], bool)
        is_setting = np.array([are_one_setting(*pair) for pair in pairs], bool)
        is_pattern = _are_patterns(pairs, word_counts) & ~changed_placeholders
        has_empty_side = np.array([not all(map(str.strip, pair)) for pair in pairs], bool)
        has_only_codes = (first.lines.lengths == 0) | (second.lines.lengths == 0)
        has_words = word_counts.any(axis=0)
        surely_translation, surely_wrong = np.eye(len(probabilities))[:2, :, None]
        probabilities[:, ~has_words | is_pattern | is_setting] = surely_translation
        probabilities[:, has_empty_side | (has_only_codes & has_words & ~is_pattern)] = surely_wrong

        mismatches = [
            [] if setting else compare_quantities(masked(pair[0]), masked(pair[1]), self.langs)
            for pair, setting in zip(pairs, is_setting, strict=True)
        ]
        unfamiliar = self._unfamiliar_words(first, second) / word_counts.sum(axis=0).clip(min=1)
        prior_odds = priors.sum(axis=0) / (1 - priors.sum(axis=0))
        return Findings(
            probabilities,
            prior_odds,
            mismatches,
            changed_placeholders,
            word_counts.max(axis=0),
            unfamiliar,
            (one, other),
        )

    def _with_trailing_percent_signs(self, pair: tuple[str, ...]) -> tuple[str, ...]:
        """Rewrite the Turkish percentage %5 as 5%, unless the other side shows that it is a placeholder."""
        texts = list(pair)
        for side, text in enumerate(pair):
            may_have_one = "%" in text and notation_of(self.langs[side]).may_lead_with_percent
            if may_have_one and not _LEADING_PERCENT.search(pair[1 - side]):
                texts[side] = _LEADING_PERCENT.sub(r"\1%", text)
        return tuple(texts)

    def _unfamiliar_words(self, *sides: Batch) -> np.ndarray:
        counts = []
        for side, profile in zip(sides, self.noise_model.profiles, strict=True):
            is_unfamiliar = np.isinf(profile.rank(side.vocabulary.words)) & side.vocabulary.has_letter
            counts.append(side.lines.sums(is_unfamiliar[side.lines.tokens]))
        return np.sum(counts, axis=0)

    def _are_new(self, *sides: Batch) -> np.ndarray:
        """Tell for each pair whether it has a word that the training pairs lack, and so is from another corpus."""
        if not (pair := self.aligner.pair):
            return np.ones(sides[0].lines.line_count, bool)
        is_new = np.zeros(sides[0].lines.line_count, bool)
        for number, side in enumerate(sides):
            is_new_word = pair.table.lacks(number, side.vocabulary.keys[:-1, 0]) & side.vocabulary.has_letter
            is_new |= side.lines.any(is_new_word[side.lines.tokens])
        return is_new


def _are_patterns(pairs: list[tuple[str, ...]], word_counts: np.ndarray) -> np.ndarray:
    """Find the pairs in which one side only strings placeholders together. The other may need words between them."""
    is_pattern = ~word_counts.all(axis=0) & (word_counts.max(axis=0) <= _LONGEST_PATTERN)
    for row in np.flatnonzero(is_pattern).tolist():
        is_pattern[row] = any(not code.startswith("<") for code in placeholders(pairs[row][0]))
    return is_pattern


def score(space: Space, pairs: Opened, noise: float | None = None) -> Iterator[float]:
    """Give each pair a probability that does not depend on the other pairs. A pair with an empty side gets 0."""
    scorer = PairScorer(WordAligner.of(space, *pairs.langs), noise)
    scorer.warn_if_weak(pairs.langs)
    blocks = scorer.aligner.stream(pairs.blocks, lambda *sides: scorer.findings(*sides).scores.tolist())
    return chain.from_iterable(blocks)
