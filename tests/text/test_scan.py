import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from multivec.base.text import patterns
from multivec.base.text import scan as scanning
from multivec.base.text.block import TextBlock, TokenBlock
from multivec.base.text.interning import Words, WordTable
from multivec.base.text.lines import Lines
from multivec.base.text.scan import Scanned, scan, scan_packed
from multivec.base.text.tokenizers import tokenize

TOKENIZERS = pytest.mark.parametrize("tokenizer", ["unicode", "turkic", "glottal", "words", "spaces"])
AWKWARD = (
    "aIJZz09_ \t\r\x0b\x1c\x1f\x00\x7f.'=<@[`{\x85\xa0\u2000\u2028\u3000éÉİΣςßЖ\u0301\u0307\u030c\u0323\u0338\u0345"
    "\u200c\u200d中䷀文，。かカヾー゠゛\u3099\u309a々\u1100\u1161\u11a8\u0958\u2adc\u212a\uf900😀\ud800"
    "-,:/#&;l1\xad\ufe0f\u20e3’Ａ１－ﬁｶﾞกั🇩🏽"
)
lines = st.text(st.sampled_from(AWKWARD) | st.characters(exclude_characters="\n"), max_size=70)
quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def spelt(scanned):
    words, (tokens, starts) = scanned
    assert (tokens.dtype, starts.dtype) == (np.int32, np.int64)
    assert len(set(words)) == len(words) == len(set(tokens.tolist()))
    flat = [words[token] for token in tokens.tolist()]
    return [flat[begin:end] for begin, end in pairwise(starts.tolist())]


def compiled(block, tokenizer):
    words, tokens, starts = scan_packed(block, tokenizer)
    return spelt(Scanned(words.strings(), Lines(tokens, starts)))


@TOKENIZERS
@quick
@given(texts=st.lists(lines, max_size=5))
@example(
    texts=[
        "\xa0",
        "",
        "A=\u0338B か\u3099 I\u0307 AΣ.B a\u200d.",
        "x" * 63 + ".y",
        "x" * 59 + " sku-3 &amp;lt; l'a&#10;b",
    ]
)
def test_scanning_equals_the_tokenizer(texts, tokenizer):
    block = TextBlock.of(texts)
    assert compiled(block, tokenizer) == spelt(scan(block, tokenizer)) == [tokenize(text, tokenizer) for text in texts]


@TOKENIZERS
def test_every_character_that_the_scanner_cuts_at_agrees_with_the_tokenizer(tokenizer):
    points = [*range(10), *range(11, 0x100), *range(0x2F00, 0x3200), *range(0x3FF0, 0xA010, 7), *range(0x4DB0, 0x4E10)]
    texts = [f"A{chr(point)}b か{chr(point)}\u3099ー{chr(point)} 1{chr(point)}2" for point in points]
    assert compiled(TextBlock.of(texts), tokenizer) == [tokenize(text, tokenizer) for text in texts]


@TOKENIZERS
def test_words_of_letters_from_any_script_agree_with_the_tokenizer(tokenizer):
    random = np.random.default_rng(0)
    points = [*range(0x80, 0x2200), *range(0xA640, 0xAC20), *range(0xFB00, 0xFFF0), *range(0x10400, 0x10450)]
    letters = [letter for letter in map(chr, points) if letter.isalpha()]
    # Each letter stands beside its neighbour in the code chart, and beside a random letter.
    texts = [f"{a}{b} {a}{c}1{a}" for a, b, c in zip(letters, letters[1:], random.permutation(letters), strict=False)]
    assert compiled(TextBlock.of(texts), tokenizer) == [tokenize(text, tokenizer) for text in texts]


def test_the_search_for_respelled_characters_misses_none():
    """Every step leaves a text alone that has all other characters, in the places where a step might match."""
    others = re.sub(patterns.RESPELLED, "", "".join(map(chr, range(sys.maxunicode + 1))))
    text = "ж".join(others[:0x10000]) + others
    assert not any(re.search(pattern, text) for pattern in (patterns.COMPATIBLE, *patterns.REPLACEMENTS))


@quick
@given(st.integers(0, 64), st.text("aB1_-./:#,'éж \xad", max_size=30))
def test_signs_within_words_at_any_place_in_the_scanners_step(shift, text):
    assert compiled(TextBlock.of([" " * shift + text]), "glottal") == [tokenize(text, "glottal")]


@TOKENIZERS
def test_every_kind_of_white_space_separates(tokenizer):
    spaces = [chr(point) for point in range(sys.maxunicode) if chr(point).isspace() and point != 10]
    assert compiled(TextBlock.of(f"a{space}b" for space in spaces), tokenizer) == [["a", "b"]] * len(spaces)


@quick
@given(st.lists(st.lists(st.text(AWKWARD + "\n", max_size=4), max_size=5), max_size=5))
def test_token_lists_are_taken_as_they_are(token_lists):
    block = TokenBlock(token_lists)
    assert compiled(block, "words") == spelt(scan(block, "words")) == token_lists


def test_the_table_tells_apart_words_that_differ_only_late_or_in_length():
    words = [stem * size + tail for stem in "a\0" for size in range(1, 50) for tail in ("", "b", "c")]
    words += ["", "z" * 100_000, *map(str, range(5000))]
    table = WordTable(1)
    assert table.add(Words.of(words + words)).tolist() == 2 * list(range(len(words)))
    assert table.words.strings() == words
    assert table.find(Words.of(["a" * 50, "a"])).tolist() == [-1, 0]


def test_threads_share_a_bounded_memo(monkeypatch):
    monkeypatch.setattr(scanning, "_MEMO_CHARACTERS", 20_000)
    texts = [" ".join(f"Ж{number}—{block}" for number in range(300)) for block in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: spelt(scan(TextBlock.of([text]), "unicode")), texts))
    assert found == [[tokenize(text)] for text in texts]
    assert len(scanning._memo("unicode")._spaced) <= 4 * 300  # Each thread may add its pieces at the same moment.


@TOKENIZERS
@quick
@given(text=lines)
def test_no_token_crosses_white_space(text, tokenizer):
    words = [tokenize(word, tokenizer) for word in text.split()]
    assert all(words) or tokenizer not in ("words", "spaces")  # which give an invisible word no token
    assert [token for word in words for token in word] == tokenize(text, tokenizer)
