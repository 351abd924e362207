"""Estimate the probability that a pair is a translation.

The model in `data.vectors.noise_model` judges how well the words translate each other. It gives the probability of a
translation, and that of noise such as misaligned or truncated text. Evidence that it was not fitted on is then added:

    penalty = 5 * [quantities or placeholders differ] + 2 * log(1 + number of names exchanged for others)
    score = P(translation) / (P(translation) + exp(penalty) * P(noise))

If a quantity or a placeholder has definitely changed, the score is also multiplied by 0.3.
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
from multivec.data.vectors.noise_model import NOISE_KINDS
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.features import align_for_scoring, all_features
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
_SURELY_TRANSLATED, _SURELY_MISALIGNED, *_ = np.eye(1 + len(NOISE_KINDS))  # columns of `Findings.probabilities`


class Findings(NamedTuple):
    """What the scorer found in a block of pairs. The two sides are in the aligner's order of languages.

    Attributes:
        probabilities: The noise model's probabilities, with a column for each pair. Row 0 is for a translation, and
            the other rows are for the `NOISE_KINDS`.
        priors: The probability of each kind of noise before the words were read, with a column for each pair.
        mismatches: For each pair, the ways in which its quantities differ.
        changed_placeholders: Whether each pair's placeholders or tags differ.
        word_counts: The number of words in each pair, with a row for each side.
        prose: Each side's texts, without their tags, placeholders and URLs.
        tokens: What the aligner found for each token of the two sides.
    """

    probabilities: np.ndarray
    priors: np.ndarray
    mismatches: list[list[Mismatch]]
    changed_placeholders: np.ndarray
    word_counts: np.ndarray
    prose: list[list[str]]
    tokens: tuple[TokenEvidence, TokenEvidence]

    @property
    def changed_numbers(self) -> np.ndarray:
        """Whether each side of a pair has a quantity that the other lacks."""
        kinds = ([mismatch.kind for mismatch in mismatches] for mismatches in self.mismatches)
        return np.array([any(kind is not MismatchKind.MISSING for kind in of_pair) for of_pair in kinds], bool)

    @property
    def scores(self) -> np.ndarray:
        """Each pair's score, by the formula at the top of this module."""
        penalties = _NAME_PENALTY * np.log1p(count_changed_names(*self.tokens))
        factors = np.ones(len(penalties))
        for row, is_changed in enumerate(self.changed_placeholders.tolist()):
            if is_changed or self.mismatches[row]:
                penalties[row] += _MISMATCH_PENALTY
                if is_changed or any(mismatch.is_certain for mismatch in self.mismatches[row]):
                    factors[row] = SURE_FAULT_FACTOR
        translation, noise = self.probabilities[0], self.probabilities[1:].sum(axis=0)
        return factors * (translation / (translation + noise * np.exp(penalties)))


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
        if aligner.pair and aligner.pair.scorer:
            # Taking one off each count approximates leave-one-out, for pairs that were trained on.
            self.lexicon, self.noise_model = aligner.lexicon(discount=1), aligner.pair.scorer
        else:
            self.lexicon, self.noise_model = aligner.vector_lexicon(), aligner.vector_lexicon().scorer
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
        masked_blocks = [block.edited(masked) for block in blocks]
        reads = self.aligner.read(*masked_blocks)
        first, second = reads[0].batch, reads[1].batch
        longer_lengths = np.maximum(first.lines.lengths, second.lines.lengths)
        is_like_a_crawl = self._have_new_words(first, second) & self._crawl_prior
        priors = self.noise_model.priors(is_like_a_crawl, longer_lengths, self._noise)
        aligned = align_for_scoring(self.lexicon, first, second)
        features = all_features(self.lexicon, self.noise_model, first, second, aligned)
        probabilities = self.noise_model.probabilities(features, priors)
        one, other = TokenEvidence(reads[0], aligned, 0), TokenEvidence(reads[1], aligned, 1)
        word_counts = np.array([one.lines.sums(one.is_word), other.lines.sums(other.is_word)])

        prose = [block.lines() for block in masked_blocks]
        are_texts = not any(block.is_tokenized for block in blocks)  # Token lists are never masked.
        changed_placeholders, mismatches = [], []
        for row, counts in enumerate(word_counts.T.tolist()):
            written = lines[0][row], lines[1][row]
            pair = self._with_trailing_percent_signs(written) if "%" in written[0] or "%" in written[1] else written
            is_masked = pair == written and are_texts
            texts = (prose[0][row], prose[1][row]) if is_masked else (masked(pair[0]), masked(pair[1]))
            is_setting = are_one_setting(*pair)  # such as calendar:week_start:0
            changed_placeholders.append(placeholders_differ(*pair))
            mismatches.append([] if is_setting else compare_quantities(*texts, self.langs))
            if is_setting or not all(counts):
                is_template = _is_template(pair, counts) and not changed_placeholders[row]
                has_only_codes = not (first.lines.lengths[row] and second.lines.lengths[row])
                # A pair with no words to judge passes, unless one side is empty, or has only codes and the other words.
                if not all(map(str.strip, pair)) or (has_only_codes and any(counts) and not is_template):
                    probabilities[:, row] = _SURELY_MISALIGNED
                elif is_setting or is_template or not any(counts):
                    probabilities[:, row] = _SURELY_TRANSLATED
        are_changed = np.array(changed_placeholders, bool)
        return Findings(probabilities, priors, mismatches, are_changed, word_counts, prose, (one, other))

    def _with_trailing_percent_signs(self, pair: tuple[str, ...]) -> tuple[str, ...]:
        """Rewrite the Turkish percentage %5 as 5%, unless the other side shows that it is a placeholder."""
        texts = list(pair)
        for side, text in enumerate(pair):
            may_have_one = "%" in text and notation_of(self.langs[side]).may_lead_with_percent
            if may_have_one and not _LEADING_PERCENT.search(pair[1 - side]):
                texts[side] = _LEADING_PERCENT.sub(r"\1%", text)
        return tuple(texts)

    def _have_new_words(self, first: Batch, second: Batch) -> np.ndarray:
        """Tell for each pair whether it has a word that the training pairs lack, and so is from another corpus."""
        if not (pair := self.aligner.pair):
            return np.ones(first.lines.line_count, bool)
        have_new_words = np.zeros(first.lines.line_count, bool)
        for side, batch in enumerate((first, second)):
            is_new_word = pair.table.lacks(side, batch.vocabulary.traits["key"]) & batch.vocabulary.has_letter
            have_new_words[batch.lines.line_ids[is_new_word.take(batch.lines.tokens)]] = True
        return have_new_words


def _is_template(pair: tuple[str, ...], word_counts: list[float]) -> bool:
    """Tell whether one side has only placeholders, as "%s, %s" does. The other may need a few words."""
    has_few_words = not all(word_counts) and max(word_counts) <= _MAX_TEMPLATE_WORDS
    return has_few_words and any(not code.startswith("<") for code in placeholders(pair[0]))


def score(space: Space, pairs: Opened, noise: float | None = None) -> Iterator[float]:
    """Give each pair a probability that does not depend on the other pairs. A pair with an empty side gets 0."""
    scorer = PairScorer(WordAligner.of(space, *pairs.langs), noise)
    scorer.warn_if_weak(pairs.langs)
    blocks = scorer.aligner.stream(pairs.blocks, lambda *sides: scorer.findings(*sides).scores.tolist())
    return chain.from_iterable(blocks)
