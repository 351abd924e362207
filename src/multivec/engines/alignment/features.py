"""Compute the features that tell a translation from each kind of noise, as matrices with a row for each pair.

The first column is always 1. Stored models hold a coefficient for each column, so the columns must not change.

The cosine of the sentence vectors is not a feature. Training pulls wrong pairs together too, so they would score well.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.noise_model import ArraysByNoiseKind, NoiseModel
from multivec.engines.alignment.batch import Batch, Sides
from multivec.engines.alignment.hmm import Candidates, Emissions, LexicalModel, decode

_HALF_SUPPORT_EXP_PMI = 5.0  # a certain link with this exp_pmi gives its tokens a support of 0.5
_NULL_ODDS_WEIGHT = 6  # the higher this is, the less a missing link counts for a word that often has none
_VERY_COMMON_RANK = 50  # this many of a language's most frequent words are very common
_COMMON_RANK = 500  # and this many are common
_MAX_NAME_WORDS = 4  # a longer run of copied words is not just a name
_MAX_FOREIGN_WORD = 7  # letters; a longer unknown word may be jargon or a compound
_MAX_EVIDENCE_TOKENS = 50  # evidence grows no further with length, since few training pairs are longer
_TINY = 1e-9  # the least total weight of a mean


class ScoringAlignment(NamedTuple):
    """The word links of some pairs, from which the content features are computed."""

    emissions: Emissions
    links: Candidates
    support: Sides  # for each side's tokens: from 0 without a link to 1 with a sure link of high PMI


def align_for_scoring(lexicon: LexicalModel, first: Batch, second: Batch) -> ScoringAlignment:
    """Link the words of some pairs, and measure how well the links support each token."""
    emissions = lexicon.emissions(first, second)
    links = decode(emissions, first.lines, second.lines)
    link_support = np.sqrt(links.agreement) * links.exp_pmi / (links.exp_pmi + _HALF_SUPPORT_EXP_PMI)
    first_support = np.bincount(links.places[0], link_support, len(first.lines.tokens))
    second_support = np.bincount(links.places[1], link_support, len(second.lines.tokens))
    return ScoringAlignment(emissions, links, (np.minimum(first_support, 1.0), np.minimum(second_support, 1.0)))


def all_features(
    lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch, alignment: ScoringAlignment | None = None
) -> ArraysByNoiseKind:
    """Compute the features for the classifier of each kind of noise. A given `alignment` is not computed again."""
    content = content_features(lexicon, scorer, first, second, alignment)
    are_shared = _shared_tokens(first, second)
    return {
        "shifted": content,
        "cut_first": content,
        "cut_second": content,
        "copied": copy_features(scorer, first, second, are_shared),
        "foreign_first": language_features(scorer, 0, first, are_shared[0]),
        "foreign_second": language_features(scorer, 1, second, are_shared[1]),
    }


def content_features(
    lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch, alignment: ScoringAlignment | None = None
) -> np.ndarray:
    """Describe how much of each side the other accounts for, which reveals wrong and truncated translations.

    The features are the links' PMI per token, each side's `_coverage_features`, and how much too long or too short the
    second side is.
    """
    emissions, links, support = alignment or align_for_scoring(lexicon, first, second)
    line_count, pair_of_link = first.lines.line_count, first.lines.line_ids[links.places[0]]
    mean_lengths = np.maximum(first.lines.lengths + second.lines.lengths, 1) / 2
    total_pmi = np.bincount(pair_of_link, np.sqrt(links.agreement) * np.log1p(links.exp_pmi), line_count)
    columns = [total_pmi / (4 * mean_lengths)]  # The 4 only sets the scale, which stored coefficients rely on.

    # The second side's lines follow the first's, so that one set of NumPy calls serves both.
    is_word = np.concatenate([first.traits["is_alphanumeric"], second.traits["is_alphanumeric"]])
    lines = Lines(is_word, np.concatenate([first.lines.starts[:-1], second.lines.starts + len(first.traits)]))
    coverage = _coverage_features(lines, *map(np.concatenate, (support, emissions.novelty, emissions.null_odds)))
    columns += [*coverage[:, :line_count], *coverage[:, line_count:]]

    log_ratios = log_length_ratios(first, second)
    usual_log_ratio = log_ratios if scorer.length_ratio is None else scorer.length_ratio  # None allows any ratio
    excess = np.tanh(log_ratios - usual_log_ratio)
    columns += [np.maximum(excess, 0), np.maximum(-excess, 0)]
    return _with_length_interactions(columns, mean_lengths)


def log_length_ratios(first: Batch, second: Batch) -> np.ndarray:
    """Compute the smoothed log of the second side's characters over the first's."""
    return np.log((second.lines.sums(second.traits["size"]) + 2) / (first.lines.sums(first.traits["size"]) + 2))


def copy_features(scorer: NoiseModel, first: Batch, second: Batch, are_shared: Sides | None = None) -> np.ndarray:
    """Describe an untranslated copy, by the cube of the share of the words that both sides have.

    The words of a name are rightly copied. So the cube is multiplied by the number of copied words that should have
    been translated, up to 1. Those are the words that belong to one of the languages, or are too many for a name.
    """
    features = np.zeros((first.lines.line_count, 2))
    features[:, 0] = 1
    first_is_shared, second_is_shared = are_shared or _shared_tokens(first, second)
    first_is_word, second_is_word = first.traits["has_letter"], second.traits["has_letter"]
    first_copies = (first_is_shared & first_is_word).nonzero()[0]
    if not len(first_copies):
        return features
    words, lines = first.traits.take(first_copies), first.lines.line_ids[first_copies]
    copied = np.bincount(lines, None, len(features)) + second.lines.sums(second_is_shared & second_is_word)
    copied_share = copied / np.maximum(first.lines.sums(first_is_word) + second.lines.sums(second_is_word), 1)

    ranks = scorer.ranks(words["hash"])
    lower_ranks, higher_ranks = np.minimum(*ranks), np.maximum(*ranks)
    has_one_language = is_rarer(higher_ranks, lower_ranks) & (words["size"] > 1)
    # Unless it is very common, such a word counts half: it may be a loanword that the other side's text lacks.
    weights = np.where(lower_ranks < _VERY_COMMON_RANK, 1, 0.5) * has_one_language
    translatable = np.bincount(lines, weights, len(features))
    translatable += np.maximum(copied / 2 - _MAX_NAME_WORDS, 0) / 2  # Each word beyond a name's counts half.
    features[:, 1] = copied_share**3 * np.minimum(translatable, 1)
    return features


def language_features(scorer: NoiseModel, side: int, batch: Batch, is_shared: np.ndarray | None = None) -> np.ndarray:
    """Describe a side in the wrong language, by three shares of its words.

    1. The words that are typical of the other language, or out of this language's vocabulary.
    2. The words that are typical of the other language.
    3. The words that are common in this language.

    Codes, long unknown words, and tokens that the other side has too (`is_shared`) say nothing about the language, and
    are not counted.
    """
    words, tokens = batch.vocabulary.traits, batch.lines.tokens
    both_ranks = scorer.ranks(words["hash"])
    ranks, other_ranks = both_ranks[side], both_ranks[1 - side]
    is_jargon = np.isinf(np.minimum(ranks, other_ranks)) & (words["size"] > _MAX_FOREIGN_WORD)
    ranks[scorer.profiles[side].is_foreign(words["key"])] = np.inf
    is_counted = (words["has_letter"] & ~(words["is_code"] | is_jargon)).take(tokens)
    if is_shared is not None:
        is_counted &= ~is_shared
    counted, lines, line_count = tokens[is_counted], batch.lines.line_ids[is_counted], batch.lines.line_count
    is_of_other_language = is_rarer(ranks, other_ranks)
    classes = is_of_other_language | np.isinf(ranks), is_of_other_language, ranks < _COMMON_RANK
    totals = np.bincount(lines, None, line_count)
    counts = [np.bincount(lines, is_member.take(counted), line_count) for is_member in classes]
    return _with_length_interactions(counts / np.maximum(totals, _TINY), totals)


def is_rarer(ranks: np.ndarray, other_ranks: np.ndarray) -> np.ndarray:
    """Tell which words are far rarer in one language than in the other, given their frequency ranks in both."""
    return ranks > 4 * other_ranks + 10  # The offset keeps small differences among the top ranks from counting.


def _coverage_features(is_word: Lines, support: np.ndarray, novelty: np.ndarray, null_odds: np.ndarray) -> np.ndarray:
    """Summarise the support, from 0 to 1, that links give the words of each line. Return a row for each feature.

    A word's deficit is the support that it lacks but should have. The five features are the mean support, the mean
    deficit, the deficit near the line's end, the larger of that and the deficit near its start, and the share of the
    line in its longer unsupported end.
    """
    words = is_word.tokens.nonzero()[0]
    lines, word_starts = is_word.line_ids[words], words.searchsorted(is_word.starts)
    # A word without support speaks against the pair only if it is known, and known to get a link.
    deficit = ((1 - support) * (1 - novelty) / (1 + _NULL_ODDS_WEIGHT * null_odds))[words]
    support = support[words]
    relative_positions = (words - is_word.starts[lines] + 0.5) / is_word.lengths[lines]
    end_weights, start_weights = relative_positions**3, (1 - relative_positions) ** 3
    values = support, deficit, deficit * end_weights, deficit * start_weights, None, end_weights, start_weights
    *sums, counts, end_totals, start_totals = (np.bincount(lines, each, is_word.line_count) for each in values)
    sums.append(np.minimum(_longer_unsupported_end(support > 0.5, word_starts), counts))
    features = sums / np.maximum([counts, counts, end_totals, start_totals, counts], _TINY)
    features[3] = np.maximum(features[2], features[3])
    return features


def _longer_unsupported_end(is_supported: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Count each line's words before its first supported one, or after its last, whichever are more.

    In a line with no supported word, the count runs on into the neighbouring lines.
    """
    supported = np.concatenate([[-1], is_supported.nonzero()[0], starts[-1:]])
    following = supported.searchsorted(starts)  # for each start of a line, the next supported word
    return np.maximum((supported[following] - starts)[:-1], (starts - 1 - supported[following - 1])[1:])


def _shared_tokens(first: Batch, second: Batch) -> Sides:
    """Tell, for each token of each side, whether the other side of its pair has the same word."""
    # Each token becomes one integer, with its pair in the high bits and its word's key in the low ones.
    first_ids = first.lines.line_ids << 32 | first.traits["key"]
    second_ids = second.lines.line_ids << 32 | second.traits["key"]
    return count_among(first_ids, second_ids) > 0, count_among(second_ids, first_ids) > 0


def count_among(ids: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Count how often each id occurs among the others."""
    ascending = np.sort(others)
    return ascending.searchsorted(ids, "right") - ascending.searchsorted(ids, "left")


def _with_length_interactions(columns: Sequence[np.ndarray] | np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Stack 1 and the columns, then the same times sqrt(tokens / 10), as a long line is stronger evidence."""
    plain, scaled = features = np.empty((2, 1 + len(columns), len(tokens)))
    plain[0], plain[1:] = 1, columns
    np.multiply(plain, np.sqrt(np.minimum(tokens, _MAX_EVIDENCE_TOKENS) / 10), out=scaled)
    return features.reshape(2 * len(plain), len(tokens)).T.copy()
