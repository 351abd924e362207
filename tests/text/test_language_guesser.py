from collections import Counter

import numpy as np
import pytest

from multivec import sample
from multivec.base.text.block import TextBlock
from multivec.base.text.language_guesser import LanguageGuesser, SearchedTexts
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import tokenize

LINES = {"en": sample.ENGLISH.read_text("utf-8").splitlines(), "de": sample.GERMAN.read_text("utf-8").splitlines()}


@pytest.fixture(scope="module")
def guesser():
    """It knows the even lines of the sample."""
    counts = {lang: Counter(tokenize(" ".join(lines[::2]))) for lang, lines in LINES.items()}
    return LanguageGuesser({lang: [word for word, _ in words.most_common()] for lang, words in counts.items()})


def guesses(guesser, texts, frequencies=None):
    words, lines = scan(TextBlock.of(texts), "unicode")
    searched = None
    if frequencies is not None:
        searched = SearchedTexts("de", np.array([frequencies.get(word, 0) for word in words]), 1000)
    return [guesser.languages[index] for index in guesser.of_lines(words, lines, searched)]


@pytest.mark.parametrize("lang", LINES)
def test_unseen_lines_are_guessed_together_as_they_are_alone(guesser, lang):
    texts = LINES[lang][1::2]
    together = guesses(guesser, texts)
    assert together.count(lang) > 0.99 * len(texts)
    assert together == [guesses(guesser, [text])[0] for text in texts]


def test_the_shortcuts_for_one_text_agree(guesser):
    texts = [*LINES["en"][1:200:2], *LINES["de"][1:200:2], "Schwesternzeitung", "in Schwesternzeitung", "12 ?", ""]
    token_lists = list(map(tokenize, texts))
    assert [guesser.languages[guesser.of_line(tokens)] for tokens in token_lists] == guesses(guesser, texts)
    contradicting = [tokens for tokens in token_lists if guesser.of_text(tokens, "en") != "en"]
    assert contradicting and all(guesser.may_contradict(tokens, "en") for tokens in contradicting)
    assert not guesser.may_contradict(token_lists[0], "en")


def test_spelling_decides_only_where_known_words_do_not(guesser):
    texts = ["Schwesternzeitung", "the Schwesternzeitung", "12 x86 ?", ""]
    assert guesses(guesser, texts) == ["de", "en", "en", "en"]
    assert guesses(guesser, []) == []


def test_a_query_is_in_the_texts_language_unless_it_has_a_word_that_is_not_their_jargon(guesser):
    assert guesses(guesser, ["12", "water"], {}) == ["de", "en"]
    assert guesses(guesser, ["water"], {"water": 1}) == ["en"]
    assert guesses(guesser, ["water"], {"water": 100}) == ["de"]


def test_only_many_words_contradict_the_expected_language(guesser):
    assert guesser.of_text(["Hund"]) == "de"
    assert guesser.of_text(["Hund"], expected="en") == "en"
    assert guesser.of_text(tokenize(" ".join(LINES["de"][1:6:2])), expected="en") == "de"
    assert guesser.of_text(["Hund", "der", "und", *["zork"] * 100], expected="en") == "en"


def test_a_clear_language(guesser):
    assert guesser.clear_language(["the", "dog", "in"]) == "en"
    assert guesser.clear_language(["dog", "Hund"]) is None
    assert guesser.clear_language(["zork"]) is None
