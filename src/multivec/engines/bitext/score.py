"""Estimate the probability that a pair is a translation.

The model in `data.vectors.noise_model` judges how well the words translate each other. It gives the probability of a
translation, and that of noise such as misaligned or truncated text. Evidence that it was not fitted on is then added:

    penalty = 5 * [quantities or placeholders differ] + 2 * log(1 + number of names exchanged for others)
    score = P(translation) / (P(translation) + exp(penalty) * P(noise))

If a quantity or a placeholder has definitely changed, the score is also multiplied by 0.3.
"""

import re
from collections.abc import Callable, Iterator, Sequence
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

# A definite fault multiplies the score by this, so that well translated words cannot make up for it.
SURE_FAULT_FACTOR = 0.3
# A translation may put this many words between a template's placeholders, as a Japanese date and time does.
_MAX_TEMPLATE_WORDS = 6
# This matches %5 and %2,5, but not the directives %1$s and %5d.
_LEADING_PERCENT = re.compile(r"(?<![\d%])%(\d+(?:[.,]\d+)?)(?![\d$]|[.,]?\d*[A-Za-z]\b)")
_TRANSLATION_ROW, _MISALIGNED_ROW = 0, 1  # of `Findings.probabilities`


class Findings(NamedTuple):
    """What the scorer found in a block of pairs. The two sides are in the aligner's order of languages.

    Attributes:
        probabilities: The noise model's probabilities, with a column for each pair. Row 0 is for a translation, and
            the other rows are for the `NOISE_KINDS`.
        prior_odds: Each pair's odds of being noise, before its words were read.
        mismatches: For each pair, the ways in which its quantities differ.
        changed_placeholders: Whether each pair's placeholders or tags differ.
        word_counts: The number of words in each pair's longer side.
        rare_word_shares: The share of each pair's words that the scorer has hardly seen.
        tokens: What the aligner found for each token of the two sides.
    """

    probabilities: np.ndarray
    prior_odds: np.ndarray
    mismatches: list[list[Mismatch]]
    changed_placeholders: np.ndarray
    word_counts: np.ndarray
    rare_word_shares: np.ndarray
    tokens: tuple[TokenEvidence, TokenEvidence]

    @property
    def changed_numbers(self) -> np.ndarray:
        """Whether each side of a pair has a quantity that the other lacks."""
        return self._has_mismatch(lambda mismatch: mismatch.kind is not MismatchKind.MISSING)

    @property
    def scores(self) -> np.ndarray:
        """Each pair's score, by the formula at the top of this module."""
        is_surely_changed = self._has_mismatch(lambda mismatch: mismatch.is_certain) | self.changed_placeholders
        penalty = _MISMATCH_PENALTY * (self._has_mismatch(lambda _: True) | self.changed_placeholders)
        penalty += _NAME_PENALTY * np.log1p(count_changed_names(*self.tokens))
        translation, noise = self.probabilities[0], self.probabilities[1:].sum(axis=0)
        probability = translation / (translation + noise * np.exp(penalty))
        return np.where(is_surely_changed, SURE_FAULT_FACTOR * probability, probability)

    def _has_mismatch(self, counts: Callable[[Mismatch], bool]) -> np.ndarray:
        return np.array([any(map(counts, pair_mismatches)) for pair_mismatches in self.mismatches], bool)


def check_noise(noise: float | None) -> None:
    if noise is not None and not (isinstance(noise, float | int) and 0 < noise < 1):
        raise InputError(f"noise is the share of bad pairs, so it must be above 0 and below 1, not {noise!r}")


class PairScorer:
    """Scores blocks of pairs in two languages.

    Args:
        aligner: The aligner of the two languages.
        noise: The share of bad pairs to expect. By default it is that of the pairs which the aligner learned from.
        crawl_prior: Whether a pair with an out-of-vocabulary word gets the prior of a web crawl, which is noisier.
        langs: The languages in the aligner's order, if the aligner does not come from a model.
    """

    def __init__(
        self,
        aligner: WordAligner,
        noise: float | None = None,
        crawl_prior: bool = True,
        langs: Sequence[str] = UNNAMED_PAIR,
    ) -> None:
        check_noise(noise)
        self.aligner, self.has_table = aligner, bool(aligner.pair and aligner.pair.scorer)
        self.langs = [lookup.lang for lookup in aligner.lookups] or list(langs)
        self.lexicon: LexicalModel
        if aligner.pair and aligner.pair.scorer:
            # Taking one off each count approximates leave-one-out, for pairs that were trained on.
            self.lexicon, self.noise_model = TableLexicon(aligner.pair.table, discount=1), aligner.pair.scorer
        else:
            self.lexicon = vectors = VectorLexicon(aligner.lookups)
            self.noise_model = vectors.scorer()
        self._noise, self._crawl_prior = noise, crawl_prior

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
        is_like_a_crawl = self._have_new_words(first, second) & self._crawl_prior
        priors = self.noise_model.priors(is_like_a_crawl, longer_lengths, self._noise)
        aligned = align_for_scoring(self.lexicon, first, second)
        probabilities = self.noise_model.probabilities(
            all_features(self.lexicon, self.noise_model, first, second, aligned), priors
        )
        one, other = (TokenEvidence(read, aligned, side) for side, read in enumerate(reads))

        word_counts = np.array([side.lines.sums(side.is_word) for side in (one, other)])
        changed_placeholders = np.array([placeholders_differ(*pair) for pair in pairs], bool)
        is_setting = np.array([are_one_setting(*pair) for pair in pairs], bool)  # such as calendar:week_start:0
        is_template = _are_templates(pairs, word_counts) & ~changed_placeholders
        has_empty_side = np.array([not all(map(str.strip, pair)) for pair in pairs], bool)
        has_only_codes = (first.lines.lengths == 0) | (second.lines.lengths == 0)
        has_words = word_counts.any(axis=0)
        # A pair with no words to judge passes, unless one side is empty or has only codes where the other has words.
        is_wrong = has_empty_side | (has_only_codes & has_words & ~is_template)
        _make_certain(probabilities, ~has_words | is_template | is_setting, _TRANSLATION_ROW)
        _make_certain(probabilities, is_wrong, _MISALIGNED_ROW)

        mismatches = [
            [] if setting else compare_quantities(masked(pair[0]), masked(pair[1]), self.langs)
            for pair, setting in zip(pairs, is_setting, strict=True)
        ]
        rare_word_shares = self._count_rare_words(first, second) / word_counts.sum(axis=0).clip(min=1)
        prior_odds = priors.sum(axis=0) / (1 - priors.sum(axis=0))
        return Findings(
            probabilities,
            prior_odds,
            mismatches,
            changed_placeholders,
            word_counts.max(axis=0),
            rare_word_shares,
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

    def _count_rare_words(self, *sides: Batch) -> np.ndarray:
        counts = []
        for side, profile in zip(sides, self.noise_model.profiles, strict=True):
            has_rank = np.isfinite(profile.rank(side.vocabulary.words))  # Only frequent words have one.
            is_rare = ~has_rank & side.vocabulary.has_letter
            counts.append(side.lines.sums(is_rare[side.lines.tokens]))
        return np.sum(counts, axis=0)

    def _have_new_words(self, *sides: Batch) -> np.ndarray:
        """Tell for each pair whether it has a word that the training pairs lack, and so is from another corpus."""
        if not (pair := self.aligner.pair):
            return np.ones(sides[0].lines.line_count, bool)
        is_new = np.zeros(sides[0].lines.line_count, bool)
        for number, side in enumerate(sides):
            word_hashes = side.vocabulary.keys[:-1, 0]  # without the stems' column and the row for the token -1
            is_new_word = pair.table.lacks(number, word_hashes) & side.vocabulary.has_letter
            is_new |= side.lines.any(is_new_word[side.lines.tokens])
        return is_new


def _make_certain(probabilities: np.ndarray, is_chosen: np.ndarray, row: int) -> None:
    probabilities[:, is_chosen] = 0
    probabilities[row, is_chosen] = 1


def _are_templates(pairs: list[tuple[str, ...]], word_counts: np.ndarray) -> np.ndarray:
    """Find the pairs in which one side has only placeholders, as "%s, %s" does. The other may need a few words."""
    is_template = ~word_counts.all(axis=0) & (word_counts.max(axis=0) <= _MAX_TEMPLATE_WORDS)
    for row in np.flatnonzero(is_template).tolist():
        is_template[row] = any(not code.startswith("<") for code in placeholders(pairs[row][0]))
    return is_template


def score(space: Space, pairs: Opened, noise: float | None = None) -> Iterator[float]:
    """Give each pair a probability that does not depend on the other pairs. A pair with an empty side gets 0."""
    scorer = PairScorer(WordAligner.of(space, *pairs.langs), noise)
    scorer.warn_if_weak(pairs.langs)
    blocks = scorer.aligner.stream(pairs.blocks, lambda *sides: scorer.findings(*sides).scores.tolist())
    return chain.from_iterable(blocks)
