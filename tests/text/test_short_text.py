"""The short path gives the tokens of `tokenize`."""

import random

import pytest

from multivec.base.text.character_table import ALPHABETIC, ASCII, PUNCTUATION
from multivec.base.text.short_text import MAX_CHARACTERS, ShortText, tokenize_short
from multivec.base.text.tokenizers import is_punctuation, tokenize

COMMON = "aI1жЖ  '-/:#_.&;\n"
RARE = "İıΣσßẞĲﬁ’\u02bc\u05f3א\u0301\u0307\u093cक\u093e\xad\u200d\xa0\u2000\u2011\u2126\u2139©☺\u20e3\u1100\u1161가"
RARE += "発売名詞カー\u3099ก，Ａ😀\ud800\x00²"


@pytest.mark.parametrize("rules", ["unicode", "turkic", "glottal", "words", "spaces"])
def test_any_characters(rules):
    chance, short = random.Random(0), ShortText(rules)
    texts = ["".join(chance.choices(COMMON * 3 + RARE, k=chance.randrange(8))) for _ in range(1500)]
    for text in [*texts, "R&amp;D&#32;x", "SKU-3 a-b", "発売 名詞", "ΟΔΟΣ", "\u2f08\u2f1d", "п'ять it's"]:
        assert short.read(text) and short.words() == tokenize(text, rules), ascii(text)
        for word, traits in zip(short.words(), short.traits.tolist(), strict=False):
            expected = word.isalpha(), word.isascii(), is_punctuation(word)
            assert tuple(bool(traits & trait) for trait in (ALPHABETIC, ASCII, PUNCTUATION)) == expected


@pytest.mark.parametrize("unit", ["…", "\ufdfa ", "\ufdfa…", "a"])
def test_a_text_fits_or_is_refused(unit):
    """One ligature becomes four words."""
    short = ShortText("unicode")
    text = unit * (MAX_CHARACTERS // len(unit))
    assert short.read(text) == (len(unit) == 1)
    assert tokenize_short(text, "unicode") == tokenize(text)
    assert not short.read(text + "ab") and not short.replace(["a\nb"])
