"""Tokenise one short text into packed words, which kernels can read. The tokens are those of `tokenize`.

Regular expressions take longer on a sentence than all the rest of `embed` or `predict`. But most characters are
*simple*: each is a space, a letter, or a sign that is a token by itself, whatever stands around it. A kernel splits
those by a table, which `tokenize` fills as new characters appear. A piece of text between two spaces is left to
`tokenize` itself if it has any other character, or a sign that may join its letters, as in SKU-3.
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import inlined, light_kernel
from multivec.base.text.interning import LINE_FEED, PADDING
from multivec.base.text.lines import Lines, read_only
from multivec.base.text.patterns import UNSPACED
from multivec.base.text.tokenizers import Rules, is_punctuation, tokenize

# The most characters of a short text.
MAX_CHARACTERS = 1 << 14
# The most bytes of its packed words. A simple character has up to three bytes, and a line feed may follow it.
MAX_BYTES = 4 * MAX_CHARACTERS

# A word's traits are bits that say what all its characters are.
ALPHABETIC, ALPHANUMERIC, ASCII, PUNCTUATION = 1, 2, 4, 8

# The kinds of characters. An empty entry of the table is unclassified.
_UNCLASSIFIED, _COMPLEX, _SPACE, _LETTER, _SIGN = range(5)
# A character's entry in the table has a byte for each of these, at these bits, and then its lower case in UTF-8.
_KIND, _TRAITS, _JOINS, _SIZE, _UTF8 = range(0, 40, 8)
# The ways in which a sign can join two letters, each with an example: in a code, as an apostrophe, and as a geresh.
_JOINING_EXAMPLES = (("1", "-"), ("ж", "'"), ("a", "\u05f3"))
# Characters after the Hangul syllables are complex. How the full-width ones are normalised depends on their neighbours.
_TABLE_SIZE = 0xD7A4
# A dictionary splits the scripts without spaces, the Hangul jamo combine into syllables, and & may start an escape.
_ALWAYS_COMPLEX = re.compile(f"{UNSPACED}|[\u1100-\u11ff&]")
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
        self._rules, self._table = rules, _table_for(rules)
        code_points = np.empty(1 + MAX_CHARACTERS, np.uint32)  # UTF-32 starts with a byte order mark.
        self._utf32 = code_points.data.cast("B")
        self._arrays = code_points[1:], self._table, self.data, self.ends, self.traits

    def read(self, text: str) -> bool:
        """Tokenise a text, and tell whether it was short enough."""
        if (length := len(text)) > MAX_CHARACTERS:
            return False
        self._utf32[: 4 + 4 * length] = text.encode("utf-32", "surrogatepass")
        done, self.count = _split_simple(0, length, 0, *self._arrays)
        while done < length:
            start = text.rfind(" ", 0, done) + 1
            if ord(text[done]) < _TABLE_SIZE and self._table[ord(text[done])] == _UNCLASSIFIED:
                self._table[ord(text[done])] = _entry_of(text[done], self._rules)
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


@cache
def _table_for(_rules: Rules) -> np.ndarray:
    """Give the table of a tokenizer's characters. Threads share it, since those that race write the same entry."""
    return np.zeros(_TABLE_SIZE, np.int64)


def _entry_of(char: str, rules: Rules) -> int:
    """Classify a character by the tokens that some examples with it get."""
    if char.isspace():
        return _SPACE
    # Marks, modifier letters and control characters act on their neighbours.
    if unicodedata.category(char).startswith(("M", "Lm", "C")) or _ALWAYS_COMPLEX.match(char):
        return _COMPLEX
    lower, tokens = "".join(tokenize(char, rules)), tokenize(f"{char}{char}a{char}{char}", rules)
    if len(lower) == 1 and tokens == [f"{lower}{lower}a{lower}{lower}"]:
        kind, examples = _LETTER, [char + sign + char for _, sign in _JOINING_EXAMPLES]
    elif len(lower) == 1 and tokens == [lower, lower, "a", lower, lower]:
        kind, examples = _SIGN, [letter + char + letter for letter, _ in _JOINING_EXAMPLES]
    else:
        return _COMPLEX
    joins = sum(1 << bit for bit, example in enumerate(examples) if len(tokenize(example, rules)) == 1)
    utf8 = lower.encode()
    return int.from_bytes(bytes([kind, _traits_of(lower), joins, len(utf8)]) + utf8, "little")


def _traits_of(word: str) -> int:
    kind = ALPHANUMERIC | ALPHABETIC * word.isalpha() if word.isalnum() else PUNCTUATION * is_punctuation(word)
    return kind | ASCII * word.isascii()


def _pack(words: Sequence[str]) -> _Packed:
    data = "\n".join([*words, ""]).encode("utf-8", "surrogatepass")
    [ends] = (np.frombuffer(data, np.uint8) == LINE_FEED).nonzero()
    return _Packed(data, ends, bytes(map(_traits_of, words)))


@lru_cache(_CACHED_PIECES)
def _pack_piece(piece: str, rules: Rules) -> _Packed:
    return _pack(tokenize(piece, rules))


@inlined
def _field(entry: int, bit: int) -> int:
    return entry >> bit & 0xFF


@light_kernel
def _split_simple(
    start: int,
    length: int,
    count: int,
    code_points: np.ndarray,
    table: np.ndarray,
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
    previous_kind, letter_joins, sign_joins = _SPACE, 0, 0
    for at in range(start, length):
        code_point = code_points[_u(at)]
        entry = table[code_point] if code_point < _TABLE_SIZE else _COMPLEX
        kind = _field(entry, _KIND)
        if kind == _LETTER:
            letter_joins |= _field(entry, _JOINS)
        else:
            sign_joins |= _field(entry, _JOINS)
        if kind < _SPACE or letter_joins & sign_joins:
            return at, count_before_piece
        if kind != _SPACE:
            if kind == _LETTER and previous_kind == _LETTER:
                size -= 1  # The word goes on, over its line feed.
                traits[_u(count - 1)] &= _field(entry, _TRAITS)
            else:
                traits[_u(count)] = _field(entry, _TRAITS)
                count += 1
            for byte in range(3):
                data[_u(size + byte)] = _field(entry, _UTF8 + 8 * byte)
            size += _field(entry, _SIZE) + 1
            data[_u(size - 1)] = LINE_FEED
            ends[_u(count - 1)] = size - 1
        elif code_point == ord(" "):
            count_before_piece, letter_joins, sign_joins = count, 0, 0
        previous_kind = kind
    return length, count
