"""The pair scorer's features, against slow references that look at one pair at a time."""

import numpy as np
import pytest

from multivec.base.text.block import TextBlock
from multivec.base.text.tokenizers import has_letter, has_letter_or_digit
from multivec.data.vectors.noise_model import NoiseModel, WordProfile, profile_hash
from multivec.data.vectors.subwords import is_code
from multivec.engines.alignment.features import align_for_scoring, all_features
from multivec.engines.alignment.keys import WORD, word_keys
from multivec.engines.bitext.aligner import WordAligner


def mean(values, weights):
    return np.dot(np.array(values, float), weights) / max(sum(weights), 1e-9)


def with_interactions(columns, tokens):
    return np.outer([1, np.sqrt(min(tokens, 50) / 10)], [1, *columns]).ravel()


def slow_coverage(words, support, novelty, null_odds):
    is_word = np.array([has_letter_or_digit(word) for word in words], bool)
    deficit, places = (1 - support) * (1 - novelty) / (1 + 6 * null_odds), (np.arange(len(words)) + 0.5) / len(words)
    near_end, near_start = mean(deficit, is_word * places**3), mean(deficit, is_word * (1 - places) ** 3)
    gaps = "".join("|" if value > 0.5 else "x" for value in support[is_word]).split("|")
    longer_end = max(len(gaps[0]), len(gaps[-1])) / max(is_word.sum(), 1)
    return [mean(support, is_word), mean(deficit, is_word), near_end, max(near_end, near_start), longer_end]


def slow_copy(first, second, profiles):
    copied = [[word for word in a if word in b and has_letter(word)] for a, b in ((first, second), (second, first))]
    count = len(copied[0] + copied[1])
    low, high = np.sort([profile.rank([word for word in copied[0] if len(word) > 1]) for profile in profiles], axis=0)
    translatable = np.sum((high > 4 * low + 10) * np.where(low < 50, 1, 0.5)) + max(count / 2 - 4, 0) / 2
    return [1, (count / max(sum(map(has_letter, first + second)), 1)) ** 3 * min(translatable, 1)]


def slow_language(words, other_words, profile, other_profile):
    words = [word for word in words if has_letter(word) and not is_code(word) and word not in other_words]
    words = [
        word
        for word in words
        if len(word) <= 7 or np.isfinite([profile.rank([word]), other_profile.rank([word])]).any()
    ]
    ranks = np.where(np.isin(word_keys(words)[:-1, WORD], profile.foreign), np.inf, profile.rank(words))
    is_of_other = ranks > 4 * other_profile.rank(words) + 10
    shares = [mean(flags, np.ones(len(words))) for flags in (is_of_other | np.isinf(ranks), is_of_other, ranks < 500)]
    return with_interactions(shares, len(words))


def random_profile(random, words):
    familiar = np.unique([profile_hash(word) for word in random.choice(words, len(words))]).astype(np.uint32)
    ranks = (1000 ** random.random(len(familiar))).astype(np.int32)
    return WordProfile(familiar, ranks, np.unique(word_keys(list(random.choice(words, 5)))[:-1, WORD]))


@pytest.mark.parametrize("seed", [0, 1])
def test_features_match_the_references(cipher, cipher_model, seed):
    random = np.random.default_rng(seed)
    pool = [*cipher.first[:9], *cipher.second[:9], *["a", ",", "!", "x86", "2024", "unfamiliar", "jargonword", "names"]]
    pairs = [[side.split() for side in row[:2]] for row in cipher.pairs(10, seed, lengths=(2, 60))] + [[[], []]] * 30
    pairs = [[side + random.choice(pool, random.integers(12)).tolist() for side in pair] for pair in pairs]
    aligner = WordAligner.of(cipher_model.space, "xx", "aa")
    reads = aligner.read(*(TextBlock.of(map(" ".join, side)) for side in zip(*pairs, strict=True)))
    batches, profiles = [read.batch for read in reads], (random_profile(random, pool), random_profile(random, pool))
    emissions, links, support = aligned = align_for_scoring(aligner.lexicon(), *batches)
    features = all_features(None, NoiseModel(profiles, 0.1, {}), *batches, aligned)

    for line, (first, second) in enumerate(pairs):
        is_its_link = batches[0].lines.line_ids[links.places[0]] == line
        mean_length = max(len(first + second), 1) / 2
        columns = [np.dot(np.sqrt(links.agreement) * is_its_link, np.log1p(links.exp_pmi)) / mean_length / 4]
        for side, words in enumerate((first, second)):
            tokens = batches[side].lines.line_ids == line
            columns += slow_coverage(
                words, *(each[side][tokens] for each in (support, emissions.novelty, emissions.null_odds))
            )
        excess = np.tanh(np.log((len("".join(second)) + 2) / (len("".join(first)) + 2)) - 0.1)
        expected = {
            "shifted": with_interactions([*columns, max(excess, 0), max(-excess, 0)], mean_length),
            "copied": slow_copy(first, second, profiles),
            "foreign_first": slow_language(first, second, *profiles),
            "foreign_second": slow_language(second, first, *profiles[::-1]),
        }
        for kind, row in expected.items():
            np.testing.assert_allclose(features[kind][line], row, rtol=1e-5, atol=1e-9, err_msg=kind)
