"""What tells a translation from each kind of noise: a row of features for every pair.

The cosine of the sentence vectors is left out: training pulls wrong pairs together too, so it would vouch for them.
"""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.noise_model import KINDS, ByKind, NoiseModel
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import LexicalModel, decode

_TELLING = 5.0  # the lift at which a link counts half as support
_VERY_COMMON, _COMMON = 50, 500  # the ranks up to which a word is so
_LONGEST_NAME = 4  # words
_LONGEST_STRANGER = 7  # letters
_LONG = 50  # tokens; evidence grows no further, as few training pairs are longer


def all_features(lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch) -> ByKind:
    """The first column is 1."""
    content = content_features(lexicon, scorer, first, second)
    shared = _shared(first, second)
    return dict.fromkeys(KINDS[:3], content) | {
        "copied": copy_features(scorer, first, second),
        "foreign_first": language_features(scorer, 0, first, shared[0]),
        "foreign_second": language_features(scorer, 1, second, shared[1]),
    }


def content_features(lexicon: LexicalModel, scorer: NoiseModel, first: Batch, second: Batch) -> np.ndarray:
    """How much of each side, and of each of its ends, the other side accounts for."""
    emissions = lexicon.emissions(first, second)
    found = decode(emissions, first.lines, second.lines)
    strength = np.sqrt(found.agreement)
    supports = strength * found.lifts / (found.lifts + _TELLING)
    tokens = np.maximum(first.lines.lengths + second.lines.lengths, 1) / 2
    owners = first.lines.owners[found.places[0]]
    columns = [np.bincount(owners, strength * np.log1p(found.lifts), len(tokens)) / tokens / 4]
    for side, batch in enumerate((first, second)):
        lines, meaningful = batch.lines, batch.wording.meaningful[batch.lines.tokens]
        support = np.bincount(found.places[side], supports, len(lines.tokens)).clip(max=1)
        # A word without support speaks against the pair only if it is known, and known to get a link.
        missed = meaningful * (1 - support) * (1 - emissions.rarities[side]) / (1 + 6 * emissions.nulls[side])
        place = (lines.positions + 0.5) / lines.lengths[lines.owners]
        ends = [_mean(lines, missed, meaningful * weights) for weights in (place**3, (1 - place) ** 3)]
        columns += [_mean(lines, support, meaningful), _mean(lines, missed, meaningful), ends[0], np.maximum(*ends)]
        columns.append(_longest_bare_end(lines, support > 0.5, meaningful))
    ratios = length_ratios(first, second)
    ratio = np.tanh(ratios - (ratios if scorer.length_ratio is None else scorer.length_ratio))
    columns += [np.maximum(ratio, 0), np.maximum(-ratio, 0)]
    return _growing(columns, tokens)


def length_ratios(first: Batch, second: Batch) -> np.ndarray:
    """The log of the second side's characters to the first's."""
    one, other = (batch.lines.sums(batch.wording.sizes[batch.lines.tokens]) for batch in (first, second))
    return np.log((other + 2) / (one + 2))


def _shared(first: Batch, second: Batch) -> list[np.ndarray]:
    """For each token of each side, whether the other side has it too."""
    one, other = (batch.lines.owners << 32 | batch.wording.keys[batch.lines.tokens, 0] for batch in (first, second))
    return [np.isin(one, other), np.isin(other, one)]


def copy_features(scorer: NoiseModel, first: Batch, second: Batch) -> np.ndarray:
    """The share of the words that both sides have, cubed, unless they are a few that belong to neither language."""
    shared, lettered = _shared(first, second), [batch.wording.lettered[batch.lines.tokens] for batch in (first, second)]
    both = first.lines.sums(shared[0] & lettered[0]) + second.lines.sums(shared[1] & lettered[1])
    share = both / np.maximum(first.lines.sums(lettered[0]) + second.lines.sums(lettered[1]), 1)
    ranks = [profile.rank(first.wording.words) for profile in scorer.profiles]
    # One word, unless it is very common, may well be a loan word that the other side's text is too short to show.
    belongs = (is_rarer(*ranks) | is_rarer(*ranks[::-1])) * np.where(np.minimum(*ranks) < _VERY_COMMON, 1, 0.5)
    belongs = (belongs * (first.wording.sizes > 1))[first.lines.tokens]
    translatable = first.lines.sums((shared[0] & lettered[0]) * belongs) + np.maximum(both / 2 - _LONGEST_NAME, 0) / 2
    return np.column_stack([np.ones(len(share)), share**3 * np.minimum(translatable, 1)])


def language_features(scorer: NoiseModel, side: int, batch: Batch, shared: np.ndarray | None = None) -> np.ndarray:
    """How many words are strange to the side's language or more usual in the other, and whether any is common.

    Codes, words that are `shared` with the other side, and long unknown words such as compounds tell nothing.
    """
    words, tokens = batch.wording.words, batch.lines.tokens
    own, other = (scorer.profiles[s].rank(words) for s in (side, 1 - side))
    is_jargon = np.isinf(own) & np.isinf(other) & (batch.wording.sizes > _LONGEST_STRANGER)
    own[np.isin(batch.wording.keys[:-1, 0], scorer.profiles[side].foreign)] = np.inf
    elsewhere = is_rarer(own, other)
    telling = (
        batch.wording.lettered[tokens]
        & ~(batch.wording.codes | is_jargon)[tokens]
        & (True if shared is None else ~shared)
    )
    shares = (elsewhere | np.isinf(own), elsewhere, own < _COMMON)
    return _growing([_mean(batch.lines, share[tokens], telling) for share in shares], batch.lines.sums(telling))


def is_rarer(ranks: np.ndarray, others: np.ndarray) -> np.ndarray:
    return ranks > 4 * others + 10


def _mean(lines: Lines, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return lines.sums(values * weights) / np.maximum(lines.sums(weights), 1e-9)


def _growing(columns: list[np.ndarray], tokens: np.ndarray) -> np.ndarray:
    """A constant and the columns, then all again but scaled: a share means more in a longer line."""
    plain = np.column_stack([np.ones(len(tokens)), *columns])
    return np.hstack([plain, plain * np.sqrt(np.minimum(tokens, _LONG) / 10)[:, None]])


def _longest_bare_end(lines: Lines, supported: np.ndarray, meaningful: np.ndarray) -> np.ndarray:
    """The share of the words that come before the first supported one, or after the last."""
    supported = supported & meaningful
    totals = lines.sums(supported)
    so_far = np.cumsum(supported) - (np.cumsum(totals) - totals)[lines.owners]
    before, after = so_far == 0, (so_far == totals[lines.owners]) & ~supported
    return np.maximum(_mean(lines, before, meaningful), _mean(lines, after, meaningful))
