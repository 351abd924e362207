"""Tokenise one short text into packed words, which kernels can read. The tokens are those of `tokenize`.

Regular expressions take longer on a sentence than all the rest of `embed` or `predict`, so a kernel splits the simple
characters of `character_table`. A piece of text between two spaces is left to the tokenizer itself if it has any other
character, or a sign that may join its letters.
"""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import inlined, light_kernel
from multivec.base.text.character_table import (
    JOINS,
    KIND,
    LAST_CODE_POINT,
    LETTER,
    SIZE,
    SPACE,
    TRAITS,
    UNCLASSIFIED,
    UTF8,
    table_for,
    traits_of,
)
from multivec.base.text.interning import LINE_FEED, PADDING
from multivec.base.text.lines import Lines, read_only
from multivec.base.text.tokenizers import Rules, preprocess, split_preprocessed, tokenize

# The most characters of a short text.
MAX_CHARACTERS = 1 << 14
# The most bytes of its packed words. A simple character has up to three bytes, and a line feed may follow it.
MAX_BYTES = 4 * MAX_CHARACTERS
# The tokens of this many complex pieces are remembered.
_CACHED_PIECES = 1 << 14
# A piece with more characters is not remembered.
_CACHED_LENGTH = 32

# The tokens of a text in which each token counts as a word of its own.
TOKENS = read_only(np.arange(MAX_CHARACTERS), np.int32)

_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


class _Packed(NamedTuple):
    """Some words in the form in which a `ShortText` holds them."""

    data: bytes
    ends: np.ndarray
    traits: bytes


class ShortText:
    """Holds the words of one text at a time, in arrays that are used again for the next. Threads cannot share it.

    Attributes:
        count: The number of words.
        data: The packed words, as in `Words`.
        ends: Where each word ends in `data`.
        traits: The traits of each word.
    """

    def __init__(self, rules: Rules) -> None:
        self.count = 0
        self.data = np.empty(MAX_BYTES + PADDING, np.uint8)
        self.ends = np.empty(MAX_CHARACTERS, np.int64)
        self.traits = np.empty(MAX_CHARACTERS, np.uint8)
        self._rules, self._table = rules, table_for(rules)
        code_points = np.empty(1 + MAX_CHARACTERS, np.uint32)  # UTF-32 starts with a byte order mark.
        self._utf32 = code_points.data.cast("B")
        self._arrays = code_points[1:], self._table.entries, self.data, self.ends, self.traits

    def read(self, text: str) -> bool:
        """Tokenise a text, and tell whether it was short enough."""
        if len(text) > MAX_CHARACTERS:
            return False
        text = preprocess(text, self._rules)  # It never makes a text longer.
        length = len(text)
        self._utf32[: 4 + 4 * length] = text.encode("utf-32", "surrogatepass")
        done, self.count = _split_simple(0, length, 0, *self._arrays)
        while done < length:
            start = text.rfind(" ", 0, done) + 1
            if self._table.entries[min(ord(text[done]), LAST_CODE_POINT)] == UNCLASSIFIED:
                self._table.classify([text[done]])
            else:
                piece = text[start : end if (end := text.find(" ", done)) >= 0 else length]
                start += len(piece)
                pack = _pack_piece if len(piece) <= _CACHED_LENGTH else _pack_piece.__wrapped__
                if not self._append(pack(piece, self._rules), spare_characters=length - start):
                    return False
            done, self.count = _split_simple(start, length, self.count, *self._arrays)
        return True

    def words(self) -> list[str]:
        return str(self.data.data[: self._size], "utf-8", "surrogatepass").split("\n")[:-1]

    def replace(self, words: Sequence[str]) -> bool:
        """Hold these words instead, and tell whether that was possible."""
        self.count = 0
        packed = _pack(words)
        has_no_line_feed = len(packed.ends) == len(words)
        return has_no_line_feed and self._append(packed, spare_characters=0)

    @property
    def _size(self) -> int:
        return self.ends.item(self.count - 1) + 1 if self.count else 0

    def _append(self, packed: _Packed, spare_characters: int) -> bool:
        """Add packed words, if they leave room for that many simple characters."""
        size, count = self._size, self.count + len(packed.traits)
        if size + len(packed.data) + 4 * spare_characters > MAX_BYTES or count + spare_characters > MAX_CHARACTERS:
            return False
        self.data.data[size : size + len(packed.data)] = packed.data
        self.traits.data[self.count : count] = packed.traits
        self.ends[self.count : count] = packed.ends + size
        self.count = count
        return True


class _ThreadTexts(threading.local):
    """Each thread's `ShortText` for each tokenizer."""

    def __init__(self) -> None:
        self.of = cache(ShortText)


_thread_texts = _ThreadTexts()


def tokenize_short(text: str, rules: Rules) -> list[str]:
    """Do what `tokenize` does, several times as fast for a sentence in a script with spaces."""
    short_text = _thread_texts.of(rules)
    return short_text.words() if short_text.read(text) else tokenize(text, rules)


@lru_cache(1000)
def one_line(length: int) -> Lines:
    """Give a single line whose tokens are 0, 1, 2 and so on."""
    return Lines.of_lengths(np.arange(length), [length]).for_kernels()


def _pack(words: Sequence[str]) -> _Packed:
    data = "\n".join([*words, ""]).encode("utf-8", "surrogatepass")
    [ends] = (np.frombuffer(data, np.uint8) == LINE_FEED).nonzero()
    return _Packed(data, ends, bytes(map(traits_of, words)))


@lru_cache(_CACHED_PIECES)
def _pack_piece(piece: str, rules: Rules) -> _Packed:
    return _pack(piece.split() if rules == "spaces" else split_preprocessed(piece, rules))


@inlined
def _field(entry: int, bit: int) -> int:
    return entry >> bit & 0xFF


@light_kernel
def _split_simple(
    start: int,
    length: int,
    count: int,
    code_points: np.ndarray,
    entries: np.ndarray,
    data: np.ndarray,
    ends: np.ndarray,
    traits: np.ndarray,
) -> tuple[int, int]:
    """Add the words from `start` on to the `count` that there are, until a piece is not simple.

    Returns:
        The index of the character at which it stopped, or else `length`, and the number of words before that piece.
    """
    size = ends[count - 1] + 1 if count else 0
    count_before_piece = count
    previous_kind, letter_joins, sign_joins = SPACE, 0, 0
    for at in range(start, length):
        code_point = code_points[_u(at)]
        entry = entries[code_point if code_point < LAST_CODE_POINT else _u(LAST_CODE_POINT)]
        kind = _field(entry, KIND)
        if kind == LETTER:
            letter_joins |= _field(entry, JOINS)
        else:
            sign_joins |= _field(entry, JOINS)
        if kind < SPACE or letter_joins & sign_joins:
            return at, count_before_piece
        if kind != SPACE:
            if kind == LETTER and previous_kind == LETTER:
                size -= 1  # The word goes on, over its line feed.
                traits[_u(count - 1)] &= _field(entry, TRAITS)
            else:
                traits[_u(count)] = _field(entry, TRAITS)
                count += 1
            for byte in range(3):
                data[_u(size + byte)] = _field(entry, UTF8 + 8 * byte)
            size += _field(entry, SIZE) + 1
            data[_u(size - 1)] = LINE_FEED
            ends[_u(count - 1)] = size - 1
        elif code_point == ord(" "):
            count_before_piece, letter_joins, sign_joins = count, 0, 0
        previous_kind = kind
    return length, count
