"""A call with a few pairs takes shortcuts and keeps what it has built. Neither may change a result."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import multivec
from multivec.engines.alignment.batch import TRAITS, BatchVocabulary
from multivec.engines.alignment.keys import STEM_LENGTHS, word_keys
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.link_kernels import attach_function_words

ODD_WORDS = [
    "Zürich,",
    "Paris",
    "Москва.",
    "%s",
    "<b>",
    "5 km",
    "12",
    "—",
    "\u200b",
    "&#182;",
    "¶",
    "中文句子。",
    "\ud800",
    "",
]


@pytest.fixture(scope="module")
def pairs(cipher):
    random = np.random.default_rng(0)

    def with_odd_words(text):
        return " ".join(random.choice(ODD_WORDS) if random.random() < 0.3 else word for word in text.split())

    return [(with_odd_words(a), with_odd_words(b)) for a, b, _ in cipher.pairs(120, seed=5, lengths=(1, 16))]


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("method, options", [("score", {}), ("align", {}), ("align", {"spans": True})])
def test_small_calls_on_several_threads_give_what_a_batch_does(cipher_model, pairs, method, options, size):
    def call(some):
        return list(getattr(cipher_model, method)(some, "xx", "aa", **options))

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(call, (pairs[start : start + size] for start in range(0, len(pairs), size)))
    assert [each for result in results for each in result] == call(multivec.Parallel(pairs))


def test_an_aligner_is_built_once_and_goes_with_its_model(cipher_model, pairs):
    model = multivec.Model(replace(cipher_model.space))
    scores = list(model.score(pairs[:3]))
    assert WordAligner.of(model.space, "xx", "aa").lexicon(1) is WordAligner.of(model.space, "aa", "xx").lexicon(1)
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert list(twin.score(pairs[:3])) == scores
    lexicon = weakref.ref(WordAligner.of(model.space, "xx", "aa").lexicon(1))
    del model
    gc.collect()
    assert lexicon() is None


@pytest.mark.parametrize("stem_length", STEM_LENGTHS)
def test_a_batchs_cached_keys_are_those_of_the_table(stem_length):
    np.testing.assert_array_equal(BatchVocabulary(ODD_WORDS).keys(stem_length), word_keys(ODD_WORDS, stem_length))


def test_attached_function_words_match_the_reference():
    random, lines, length = np.random.default_rng(0), 200, 5
    size, starts = lines * length, np.arange(lines + 1) * length
    traits = np.zeros((2, size), TRAITS)
    traits["has_letter"], traits["is_alphanumeric"] = random.random((2, 2, size)) < 0.8
    novelty, null_odds = random.random((2, 2, size), np.float32)
    line, i, j = np.nonzero(random.random((lines, length, length)) < 0.12)
    candidates, agreement = line * length + np.array([i, j]), random.uniform(0.5, 1, len(line)).astype(np.float32)
    work, places = np.empty((2, 2, 3 * size), np.int64)
    confidences, link_starts = np.empty(3 * size, np.float32), np.empty_like(starts)
    tokens = tuple(traits), (starts, starts), tuple(novelty), tuple(null_odds)
    count = attach_function_words(candidates, agreement, *tokens, work, places, confidences, link_starts)

    def follows_unlinked_word(side, token):
        return token % length and traits[side, token - 1]["has_letter"] and token - 1 not in candidates[side]

    expected = dict(zip(zip(*candidates.tolist(), strict=True), np.sqrt(agreement), strict=True))
    for side in (0, 1):
        for head, link in zip(*np.unique(candidates[side], return_index=True), strict=True):
            partner, confidence = candidates[1 - side, link], np.sqrt(agreement[link])
            is_firm = traits[side, head]["is_alphanumeric"] and confidence > 0.85
            is_function_word = null_odds[side, head - 1] * (1 - novelty[side, head - 1]) > 0.2
            is_lone = follows_unlinked_word(side, head) and not follows_unlinked_word(1 - side, partner)
            if is_firm and is_function_word and is_lone:
                expected[(partner, head - 1) if side else (head - 1, partner)] = confidence / 2
    assert count > len(agreement) + 20
    assert dict(zip(zip(*places[:, :count].tolist(), strict=True), confidences[:count], strict=True)) == expected
    np.testing.assert_array_equal(np.diff(link_starts), np.bincount(places[0, :count] // length, minlength=lines))
