"""Turns the cells of one column into sets of features.

A cell of running text has its words as features, and a short cell its character trigrams. A cell without letters has
its numbers, each whole, since 2018 is no more like 2019 than like 1990. Letter case, accents, the vowel marks of Arabic
and Hebrew, and punctuation do not count.
"""

import re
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
_DIGIT = re.compile(r"\d")
# The accents of Latin, Greek and Cyrillic, and the optional vowel marks of Hebrew and Arabic.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]+")
# A web address or a path. The group leaves out the scheme, which does not tell two addresses apart.
_LINK = re.compile(r"(?<![\w/.])(?:https?://(?:www\.)?|www\.|/(?=[\w.-]+/\w)|(?=[\w-]+\.\w+/\w))([!#-~]*[\w=])")
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
# A telephone number or the like, which is the same however its digits are grouped.
_GROUPED_DIGITS = re.compile(r"\+?[\d() -]{10,}")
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
    texts = list(cell_ids)
    numbers: dict[int, str] = {}
    for cell_id in [cell_id for cell_id, text in enumerate(texts) if not _LETTER.search(text)]:
        numbers[cell_id], texts[cell_id] = texts[cell_id], ""

    words, lines = normalised_words(*_scan(texts))
    words_per_cell = len(lines.tokens) / max(np.count_nonzero(lines.lengths), 1)
    if words_per_cell > MAX_WORDS_FOR_TRIGRAMS:
        kinds, discounts = word_kinds(words), passage_discounts(lines)
    else:
        lines, kinds = _trigrams(words, lines)
        discounts = np.ones(len(lines.tokens), np.float32)
    cells = sparse.csr_array((discounts, *lines), (len(texts), len(kinds)))
    cells.sum_duplicates()
    cells.data.clip(max=1, out=cells.data)

    if numbers:
        cells = sparse.hstack([cells, _number_features(numbers, len(texts))], format="csr")
        kinds = np.append(kinds, np.full(cells.shape[1] - len(kinds), NUMERIC, np.uint8))
    return ColumnFeatures(cells, cell_of_row, kinds, holds_names=words_per_cell <= MAX_WORDS_IN_NAMES)


def normalised_words(words: list[str], lines: Lines) -> tuple[list[str], Lines]:
    """Drop the punctuation, and give one id to the words that differ only in case and optional marks."""
    lines = lines.where(np.array([word.isalnum() or _is_meaningful(word) for word in words], bool)[lines.tokens])
    ids: dict[str, int] = {}
    new_ids = [ids.setdefault(word if word.isascii() else _folded(word), len(ids)) for word in words]
    return list(ids), lines.renumbered(np.array(new_ids, np.int32))


def word_kinds(words: list[str]) -> np.ndarray:
    return np.array([NUMERIC if not word.isalpha() and _DIGIT.search(word) else PLAIN for word in words], np.uint8)


def _is_meaningful(word: str) -> bool:
    """Tell whether a token has a letter, a number or a symbol. The signs of C++, C# and $5 are symbols."""
    return word == "#" or any(unicodedata.category(character)[0] in "LNS" for character in word)


def _folded(word: str) -> str:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")  # The capital of the Turkish ı is I.


def _scan(texts: list[str]) -> tuple[list[str], Lines]:
    """Tokenise the texts, a few megabytes at a time."""

    def scan_block(run: slice) -> tuple[Words, np.ndarray, np.ndarray]:
        lines = (_LINK.sub(_link_as_word, text) if "/" in text else text for text in texts[run])
        return scan_packed(TextBlock.of(line.replace("\n", " ") for line in lines), "unicode")

    table = WordTable()
    blocks = in_order(scan_block, runs(np.fromiter(map(len, texts), np.int64), BLOCK_SIZE), None)
    lines = Lines.joined(Lines(table.add(words)[tokens], starts) for words, tokens, starts in blocks)
    return table.words.strings(), lines


def _link_as_word(link: re.Match[str]) -> str:
    """Replace a link by a word that is made from its hash, so that a long link weighs no more than any word."""
    return f" {zlib.crc32(link[1].encode()):08x} ".translate(_DIGITS_TO_LETTERS)


def _trigrams(words: list[str], lines: Lines) -> tuple[Lines, np.ndarray]:
    """Give the trigrams of each line, with a space around each word, and the kind of each distinct trigram."""
    spellings = np.frombuffer(" ".join(["", *words]).encode("utf-32-le", "surrogatepass"), np.int32).copy()
    sizes = np.array([len(word) + 1 for word in words], np.int64)
    characters = expanded(lines, np.cumsum(sizes) - sizes, sizes, spellings)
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
    kinds[((trigrams >= ord("0")) & (trigrams <= ord("9"))).any(axis=1)] = NUMERIC
    return Lines.of_lengths(ids, lengths), kinds


def _number_features(cells: dict[int, str], cell_count: int) -> sparse.csr_array:
    """Give the features of the cells without letters. A number counts with its position, so 1-2 differs from 2-1."""
    ids: dict[tuple[int, str], int] = {}
    rows, features = [], []
    for row, cell in cells.items():
        for number in enumerate(_numbers(unicodedata.normalize("NFKC", cell).strip())):
            rows.append(row)
            features.append(ids.setdefault(number, len(ids)))
    positions = np.array([rows, features], np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), tuple(positions)), (cell_count, len(ids)))


def _numbers(cell: str) -> list[str]:
    """Split a cell without letters into its numbers. If it has none, as :-) has, it stays whole."""
    if NUMBER.fullmatch(cell):
        return [_TRAILING_ZEROS.sub(r"\1", cell.lstrip("+"))]
    numbers = re.findall(r"\d+", cell)
    if numbers and _GROUPED_DIGITS.fullmatch(cell) and "--" not in cell:  # Two hyphens stand for the dash of a range.
        return ["".join(numbers)]
    return numbers or cell.split()
