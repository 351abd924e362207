"""Turns the cells of one column into sets of features.

A cell of running text has its words as features, and a short cell its character trigrams. A cell without letters has
its numbers. A number is never split, since 2018 is no more like 2019 than like 1990. Letter case, accents, the vowel
marks of Arabic and Hebrew, and punctuation do not count.
"""

import re
import sys
import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.system.files import BLOCK_SIZE
from multivec.base.system.threads import in_order
from multivec.base.text.block import TextBlock
from multivec.base.text.interning import PADDING, Words, WordTable
from multivec.base.text.lines import Lines, runs
from multivec.base.text.scan import expanded, scan_packed
from multivec.data.io.tables.cells import NUMBER
from multivec.engines.near_duplicates.constants import MAX_WORDS_FOR_TRIGRAMS, MAX_WORDS_IN_NAMES
from multivec.engines.near_duplicates.passages import passage_discounts

_LETTER = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+")
# A hyphen is skipped, because a code is written both with and without it.
_DIGITS_OR_CHARACTER = re.compile(r"(\d+)|([^-])")
# The accents of Latin, Greek and Cyrillic, and the optional vowel marks of Hebrew and Arabic.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]+")
# A web address or a path. The group leaves out the scheme, which does not tell two addresses apart.
_LINK = re.compile(r"(?<![\w/.-])(?:https?://(?:www\.)?|www\.|/(?=[\w.-]+/\w)|(?=[\w-]+\.\w+/\w))([!#-~]*[\w=])")
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
# A telephone number or the like, which is the same however its digits are grouped.
_GROUPED_DIGITS = re.compile(r"\+?[\d() -]{10,}")
# The percent sign, the signs of the common currencies, and Unicode's block of the other currencies.
_UNIT = re.compile("[%$¢£¥฿\u20a0-\u20cf]")
# The ways to write a negative amount: -1,200.50, 1,200.50- and (1,200.50). A year in brackets is not one.
_NEGATIVE = re.compile(r"[-−] ?(.+)|(.+[.,]\d+)-|\((.+[.,]\d+)\)")
# A number with a separator between its thousands, which is the group.
_THOUSANDS = re.compile(r"\d{1,3}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
# A minus sign in a text, as in "at -5 °C". A hyphen follows a word, and a dash has a space after it.
_MINUS_SIGN = re.compile(r"[-−](?<![^\s(=][-−])(?=\d)")
_TRAILING_ZEROS = re.compile(r"\.0*$|(\.\d*?[1-9])0+$")

# The kinds of feature. The last two mark the first and last trigrams of a word.
PLAIN, NUMERIC, WORD_START, WORD_END = range(4)
KIND_COUNT = 4


class ColumnFeatures(NamedTuple):
    """The features of one column."""

    # A row for each distinct cell and a column for each feature. An entry is 1, or less in a repeated passage.
    cells: sparse.csr_array
    cell_of_row: np.ndarray
    kinds: np.ndarray  # each feature's kind
    holds_names: bool = False  # whether the cells have only a few words each


def column_features(column: Sequence[str]) -> ColumnFeatures:
    """Find the features of each distinct cell."""
    cell_ids: dict[str, int] = {}
    cell_of_row = np.array([cell_ids.setdefault(cell, len(cell_ids)) for cell in column], np.int32)
    cells = np.array(list(cell_ids), object)
    has_letter = np.array([cell[:1].isalpha() or _has_word(cell) for cell in cell_ids], bool)

    words, lines = normalised_words(*_scan(cells[has_letter].tolist()))
    words_per_cell = len(lines.tokens) / max(lines.line_count, 1)
    if words_per_cell > MAX_WORDS_FOR_TRIGRAMS:
        kinds, discounts = word_kinds(words), passage_discounts(lines)
    else:
        lines, kinds = _trigrams(words, lines)
        discounts = np.ones(len(lines.tokens), np.float32)

    # The cells without letters come after the others, and so do their features.
    numbers, number_count = _number_features(cells[~has_letter].tolist(), first_id=len(kinds))
    kinds = np.append(kinds, np.full(number_count, NUMERIC, np.uint8))
    discounts = np.append(discounts, np.ones(len(numbers.tokens), np.float32))
    features, starts = Lines.joined([lines, numbers])
    new_cell_ids = np.argsort(~has_letter, kind="stable").argsort()

    # With 64-bit starts, SciPy would widen the features too, and every later step would be slower.
    starts = starts.astype(np.int32 if len(features) < 2**31 else np.int64)
    matrix = sparse.csr_array((discounts, features, starts), (len(cells), len(kinds)))
    matrix.sum_duplicates()
    matrix.data.clip(max=1, out=matrix.data)
    return ColumnFeatures(matrix, new_cell_ids[cell_of_row], kinds, holds_names=words_per_cell <= MAX_WORDS_IN_NAMES)


def _has_word(cell: str) -> bool:
    """Tell whether a cell has a letter, other than the e of a number such as 1e-05."""
    return bool(_LETTER.search(cell)) and not NUMBER.fullmatch(cell)


def normalised_words(words: list[str], lines: Lines) -> tuple[list[str], Lines]:
    """Drop the punctuation, and give one id to the words that differ only in case and optional marks."""
    ids: dict[str, int] = {}
    new_ids = np.array(
        [ids.setdefault(word if word.isascii() else _folded(word), len(ids)) for word in words], np.int32
    )
    is_kept = np.array([word.isalnum() or _is_meaningful(word) for word in words], np.int64)
    lines = Lines(np.require(lines.tokens, np.int32, "W"), np.asarray(lines.starts, np.int64))
    return list(ids), expanded(lines, np.arange(len(words)), is_kept, new_ids)


def word_kinds(words: list[str]) -> np.ndarray:
    return np.array([NUMERIC if not word.isalpha() and _DIGITS.search(word) else PLAIN for word in words], np.uint8)


def _is_meaningful(word: str) -> bool:
    """Tell whether a token has a letter, a number or a symbol. The signs of C++, C# and $5 are symbols."""
    return word == "#" or any(unicodedata.category(character)[0] in "LNS" for character in word)


def _folded(word: str) -> str:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")  # The capital of the Turkish ı is I.


def _scan(texts: list[str]) -> tuple[list[str], Lines]:
    """Tokenise the texts, a few megabytes at a time."""

    def scan_block(run: slice) -> tuple[Words, np.ndarray, np.ndarray]:
        return scan_packed(TextBlock.of(list(map(_prepared, texts[run]))), "unicode")

    table = WordTable()
    blocks = in_order(scan_block, runs(np.fromiter(map(len, texts), np.int64), BLOCK_SIZE), None)
    lines = Lines.joined(Lines(table.add(words)[tokens], starts) for words, tokens, starts in blocks)
    return table.words.strings(), lines


def _prepared(text: str) -> str:
    """Put a text on one line, and respell what the tokenizer would take apart."""
    if "/" in text:
        text = _LINK.sub(_link_as_word, text)
    if "-" in text or "−" in text:
        text = _MINUS_SIGN.sub("000", text)  # A sign would be dropped as punctuation, but 0005 is another number.
    return text.replace("\n", " ")


def _link_as_word(link: re.Match[str]) -> str:
    """Replace a link by a word that is made from its hash, so that a long link weighs no more than any word."""
    return f" {zlib.crc32(link[1].encode()):08x} ".translate(_DIGITS_TO_LETTERS)


def _trigrams(words: list[str], lines: Lines) -> tuple[Lines, np.ndarray]:
    """Give the trigrams of each line, with a space around each word, and the kind of each distinct trigram."""
    spellings = _spellings(words)
    characters = expanded(lines, spellings.starts, spellings.lengths, spellings.tokens)
    # Each line starts with a space, which also closes the line before. So a trigram starts at each of a line's
    # characters but the last.
    text = np.append(characters.tokens, np.full(PADDING, ord(" "), np.int32))
    lengths = np.maximum(characters.lengths - 1, 0)
    begins = np.delete(np.arange(len(characters.tokens)), characters.starts[1:][lengths > 0] - 1)
    table = WordTable()
    ids = table.add(Words(text.view(np.uint8), text.itemsize * begins, text.itemsize * (begins + 3)))

    example = np.empty(table.size, np.int64)  # where one occurrence of each trigram begins
    example[ids] = begins
    trigrams = text[example[:, None] + np.arange(3)]
    kinds = np.full(table.size, PLAIN, np.uint8)
    starts_word, _, ends_word = (trigrams == ord(" ")).T  # An initial is both at once, and counts as neither.
    kinds[starts_word & ~ends_word], kinds[ends_word & ~starts_word] = WORD_START, WORD_END
    kinds[(trigrams > sys.maxunicode).all(axis=1)] = NUMERIC
    return Lines.of_lengths(ids, lengths), kinds


def _spellings(words: list[str]) -> Lines:
    """Give the code points of a space and each word.

    A number is spelt as three times a code point of its own, beyond those of Unicode. So it is one whole trigram.
    """
    number_codes: dict[str, int] = {}
    codes: list[int] = []
    lengths = []
    for word in words:
        start = len(codes)
        codes.append(ord(" "))
        if word.isalpha():
            codes += map(ord, word)
        else:
            for digits, character in _DIGITS_OR_CHARACTER.findall(word):
                new_code = sys.maxunicode + 1 + len(number_codes)
                codes += [number_codes.setdefault(digits, new_code)] * 3 if digits else [ord(character)]
        lengths.append(len(codes) - start)
    return Lines.of_lengths(np.array(codes, np.int32), lengths)


def _number_features(cells: list[str], first_id: int) -> tuple[Lines, int]:
    """Give the features of cells without letters, and count them. A number has a position, so 1-2 differs from 2-1."""
    ids: dict[tuple[int, str], int] = {}
    numbers = [_numbers(unicodedata.normalize("NFKC", cell).strip()) for cell in cells]
    features = [ids.setdefault(number, first_id + len(ids)) for own in numbers for number in enumerate(own)]
    return Lines.of_lengths(np.array(features, np.int32), list(map(len, numbers))), len(ids)


def _numbers(cell: str) -> list[str]:
    """Split a cell without letters into its numbers. If it has none, as :-) has, it stays whole."""
    if amount := _amount(cell):
        return [amount]
    numbers = re.findall(r"\d+", cell)
    if numbers and _GROUPED_DIGITS.fullmatch(cell) and "--" not in cell:  # Two hyphens stand for the dash of a range.
        return ["".join(numbers)]
    return numbers or cell.split()


def _amount(cell: str) -> str | None:
    """Spell an amount in one way, with its sign and unit. Two amounts are either the same or share nothing."""
    number, sign = _UNIT.sub("", cell).strip(), ""
    if negative := _NEGATIVE.fullmatch(number):
        number, sign = "".join(negative.groups("")), "-"
    if not NUMBER.fullmatch(number):
        if not (grouped := _THOUSANDS.fullmatch(number)):
            return None
        number = number.replace(grouped[1], "")
    return "".join([sign, *_UNIT.findall(cell), _TRAILING_ZEROS.sub(r"\1", number.lstrip("+"))])
