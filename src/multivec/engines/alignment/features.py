"""Compute the features that tell a translation from each kind of noise, as matrices with a row for each pair.

The first column is always 1. Stored models hold a coefficient for each column, so the columns must not change.

The cosine of the sentence vectors is not a feature. Training pulls wrong pairs together too, so they would score well.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.noise_model import ArraysByNoiseKind, NoiseModel
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import Candidates, Emissions, LexicalModel, decode
from multivec.engines.alignment.keys import WORD

_HALF_SUPPORT_EXP_PMI = 5.0  # a certain link with this exp_pmi gives its tokens a support of 0.5
_NULL_ODDS_WEIGHT = 6  # the higher this is, the less a missing link counts for a word that often has none
_VERY_COMMON_RANK = 50  # this many of a language's most frequent words are very common
_COMMON_RANK = 500  # and this many are common
_MAX_NAME_WORDS = 4  # a longer run of copied words is not just a name
_MAX_FOREIGN_WORD = 7  # letters; a longer unknown word may be jargon or a compound
_MAX_EVIDENCE_TOKENS = 50  # evidence grows no further with length, since few training pairs are longer


class ScoringAlignment(NamedTuple):
    """The word links of some pairs, from which the content features are computed."""

    emissions: Emissions
    links: Candidates
    support: list[np.ndarray]  # for each side's tokens: from 0 without a link to 1 with a sure link of high PMI


def align_for_scoring(lexicon: LexicalModel, first: Batch, second: Batch) -> ScoringAlignment:
    """Link the words of some pairs, and measure how well the links support each token."""
    emissions = lexicon.emissions(first, second)
    links = decode(emissions, first.lines, second.lines)
    link_support = np.sqrt(links.agreement) * links.exp_pmi / (links.exp_pmi + _HALF_SUPPORT_EXP_PMI)
    support = [
        np.bincount(tokens, link_support, len(batch.lines.tokens)).clip(max=1)
        for tokens, batch in zip(links.places, (first, second), strict=True)
    ]
    return ScoringAlignment(emissions, links, support)


def all_features(
    lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch, alignment: ScoringAlignment | None = None
) -> ArraysByNoiseKind:
    """Compute the features for the classifier of each kind of noise. A given `alignment` is not computed again."""
    content = content_features(lexicon, scorer, first, second, alignment)
    first_is_shared, second_is_shared = _shared_tokens(first, second)
    return {
        "shifted": content,
        "cut_first": content,
        "cut_second": content,
        "copied": copy_features(scorer, first, second),
        "foreign_first": language_features(scorer, 0, first, first_is_shared),
        "foreign_second": language_features(scorer, 1, second, second_is_shared),
    }


def content_features(
    lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch, alignment: ScoringAlignment | None = None
) -> np.ndarray:
    """Describe how much of each side the other accounts for, which reveals wrong and truncated translations.

    The features are the links' PMI per token, each side's `_coverage_features`, and how much too long or too short the
    second side is.
    """
    emissions, links, support = alignment or align_for_scoring(lexicon, first, second)
    confidence = np.sqrt(links.agreement)
    mean_lengths = np.maximum(first.lines.lengths + second.lines.lengths, 1) / 2
    pair_of_link = first.lines.line_ids[links.places[0]]
    total_pmi = np.bincount(pair_of_link, confidence * np.log1p(links.exp_pmi), len(mean_lengths))
    columns = [total_pmi / mean_lengths / 4]  # The 4 only sets the scale, which stored coefficients rely on.

    for side, batch in enumerate((first, second)):
        columns += _coverage_features(batch, support[side], emissions.novelty[side], emissions.null_odds[side])

    log_ratios = log_length_ratios(first, second)
    usual_log_ratio = log_ratios if scorer.length_ratio is None else scorer.length_ratio  # None allows any ratio
    excess = np.tanh(log_ratios - usual_log_ratio)
    columns += [np.maximum(excess, 0), np.maximum(-excess, 0)]
    return _with_length_interactions(columns, mean_lengths)


def log_length_ratios(first: Batch, second: Batch) -> np.ndarray:
    """Compute the smoothed log of the second side's characters over the first's."""
    first_size, second_size = (
        batch.lines.sums(batch.vocabulary.sizes[batch.lines.tokens]) for batch in (first, second)
    )
    return np.log((second_size + 2) / (first_size + 2))


def copy_features(scorer: NoiseModel, first: Batch, second: Batch) -> np.ndarray:
    """Describe an untranslated copy, by the cube of the share of the words that both sides have.

    The words of a name are rightly copied. So the cube is multiplied by the number of copied words that should have
    been translated, up to 1. Those are the words that belong to one of the languages, or are too many for a name.
    """
    first_is_word, second_is_word = (batch.vocabulary.has_letter[batch.lines.tokens] for batch in (first, second))
    first_is_shared, second_is_shared = _shared_tokens(first, second)
    first_is_copied, second_is_copied = first_is_shared & first_is_word, second_is_shared & second_is_word
    copied = first.lines.sums(first_is_copied) + second.lines.sums(second_is_copied)
    copied_share = copied / np.maximum(first.lines.sums(first_is_word) + second.lines.sums(second_is_word), 1)

    first_ranks, second_ranks = (profile.rank(first.vocabulary.words) for profile in scorer.profiles)
    has_one_language = is_rarer(first_ranks, second_ranks) | is_rarer(second_ranks, first_ranks)
    has_one_language &= first.vocabulary.sizes > 1
    # Unless it is very common, such a word counts half: it may be a loanword that the other side's text lacks.
    weights = np.where(np.minimum(first_ranks, second_ranks) < _VERY_COMMON_RANK, 1, 0.5)
    weights[~has_one_language] = 0
    translatable = first.lines.sums(np.where(first_is_copied, weights[first.lines.tokens], 0))
    copied_per_side = copied / 2
    translatable += np.maximum(copied_per_side - _MAX_NAME_WORDS, 0) / 2  # Each word beyond a name's counts half.
    return np.column_stack([np.ones(len(copied)), copied_share**3 * np.minimum(translatable, 1)])


def language_features(scorer: NoiseModel, side: int, batch: Batch, is_shared: np.ndarray | None = None) -> np.ndarray:
    """Describe a side in the wrong language, by three shares of its words.

    1. The words that are typical of the other language, or out of this language's vocabulary.
    2. The words that are typical of the other language.
    3. The words that are common in this language.

    Codes, long unknown words, and tokens that the other side has too (`is_shared`) say nothing about the language, and
    are not counted.
    """
    words, tokens = batch.vocabulary.words, batch.lines.tokens
    ranks, other_ranks = scorer.profiles[side].rank(words), scorer.profiles[1 - side].rank(words)
    is_jargon = np.isinf(ranks) & np.isinf(other_ranks) & (batch.vocabulary.sizes > _MAX_FOREIGN_WORD)
    ranks[np.isin(batch.vocabulary.keys[:-1, WORD], scorer.profiles[side].foreign)] = np.inf
    is_counted = (batch.vocabulary.has_letter & ~batch.vocabulary.is_code_word & ~is_jargon)[tokens]
    if is_shared is not None:
        is_counted &= ~is_shared
    is_of_other_language = is_rarer(ranks, other_ranks)
    classes = is_of_other_language | np.isinf(ranks), is_of_other_language, ranks < _COMMON_RANK
    shares = [_weighted_mean(batch.lines, is_member[tokens], is_counted) for is_member in classes]
    return _with_length_interactions(shares, batch.lines.sums(is_counted))


def is_rarer(ranks: np.ndarray, other_ranks: np.ndarray) -> np.ndarray:
    """Tell which words are far rarer in one language than in the other, given their frequency ranks in both."""
    return ranks > 4 * other_ranks + 10  # The offset keeps small differences among the top ranks from counting.


def _coverage_features(
    batch: Batch, support: np.ndarray, novelty: np.ndarray, null_odds: np.ndarray
) -> list[np.ndarray]:
    """Summarise the support, from 0 to 1, that links give one side's tokens.

    A token's deficit is the support that it lacks but should have. The five features are the mean support, the mean
    deficit, the deficit near the line's end, the larger of that and the deficit near its start, and the share of the
    line in its longer unsupported end.
    """
    lines, is_word = batch.lines, batch.vocabulary.is_alphanumeric[batch.lines.tokens]
    # A word without support speaks against the pair only if it is known, and known to get a link.
    deficit = (1 - support) * (1 - novelty) / (1 + _NULL_ODDS_WEIGHT * null_odds)
    relative_positions = (lines.positions + 0.5) / lines.lengths[lines.line_ids]
    near_end = _weighted_mean(lines, deficit, np.where(is_word, relative_positions**3, 0))
    near_start = _weighted_mean(lines, deficit, np.where(is_word, (1 - relative_positions) ** 3, 0))
    return [
        _weighted_mean(lines, support, is_word),
        _weighted_mean(lines, deficit, is_word),
        near_end,
        np.maximum(near_end, near_start),
        _longer_unsupported_end(lines, is_word & (support > 0.5), is_word),
    ]


def _longer_unsupported_end(lines: Lines, is_supported: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """Find the share of the words before the first supported one, or after the last, whichever is larger."""
    totals = lines.sums(is_supported)
    in_earlier_lines = np.cumsum(totals) - totals
    so_far = np.cumsum(is_supported) - in_earlier_lines[lines.line_ids]  # supported tokens of the line, up to each
    is_before_first, is_after_last = so_far == 0, (so_far == totals[lines.line_ids]) & ~is_supported
    return np.maximum(_weighted_mean(lines, is_before_first, is_word), _weighted_mean(lines, is_after_last, is_word))


def _shared_tokens(first: Batch, second: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Tell, for each token of each side, whether the other side of its pair has the same word."""
    # Each token becomes one integer, with its pair in the high bits and its word's hash in the low ones.
    first_ids, second_ids = (
        batch.lines.line_ids << 32 | batch.vocabulary.keys[batch.lines.tokens, WORD] for batch in (first, second)
    )
    return np.isin(first_ids, second_ids), np.isin(second_ids, first_ids)


def _weighted_mean(lines: Lines, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return lines.sums(values * weights) / np.maximum(lines.sums(weights), 1e-9)


def _with_length_interactions(columns: list[np.ndarray], tokens: np.ndarray) -> np.ndarray:
    """Stack 1 and the columns, then the same times sqrt(tokens / 10), as a long line is stronger evidence."""
    plain = np.column_stack([np.ones(len(tokens)), *columns])
    return np.hstack([plain, plain * np.sqrt(np.minimum(tokens, _MAX_EVIDENCE_TOKENS) / 10)[:, None]])
