"""Character classes, lower-casing and normalisation that are the same on every release of Python.

A pattern that spelt out all of Unicode's letters would be slow to compile and to match. So each character outside
ASCII is first replaced by one *stand-in* for its class, such as é for a letter, and the pattern only needs to know
the stand-ins. The text keeps its length, so a match has the same place in the original.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache

from multivec.base.text import unicode_tables
from multivec.base.text.patterns import CYRILLIC_OR_HEBREW, KEYCAP, UNSPACED, CharacterClasses

_LETTER = "é"
_CYRILLIC_OR_HEBREW_LETTER = "ж"
_PICTOGRAPH = "©"
_LETTER_AND_PICTOGRAPH = "\u2139"  # The information sign is the only character in both classes.
_NEWER = "\uffff"  # This noncharacter stands in for every character that Unicode 14 lacks.

STAND_IN_CLASSES = CharacterClasses(
    spaced_letter=f"[0-9A-Za-z_{_LETTER}{_CYRILLIC_OR_HEBREW_LETTER}{_LETTER_AND_PICTOGRAPH}{KEYCAP}]",
    non_cjk_letter=f"[0-9A-Za-z_{_LETTER}]",
    pictograph=f"[{_PICTOGRAPH}{_LETTER_AND_PICTOGRAPH}]",
)
_REMEMBERED_CHARACTERS = 1 << 16  # A table of stand-ins holds at most this many characters.


def with_stand_ins(text: str, rules: str) -> str:
    """Replace each character outside ASCII with its stand-in, so that `STAND_IN_CLASSES` can match the text."""
    if rules == "spaces" or text.isascii():
        return text
    return text.translate(_WORDS_STAND_INS if rules == "words" else _UNICODE_STAND_INS)


def lower_case(token: str) -> str:
    """Lower-case one token and compose it (NFC). Whether Σ becomes σ or ς thus never depends on the next token."""
    return token.lower() if token.isascii() else _convert_as_unicode_14(_lower_case, token)


def nfc(text: str) -> str:
    return _convert_as_unicode_14(_nfc, text)


def nfkc(text: str) -> str:
    return _convert_as_unicode_14(_nfkc, text)


class _StandIns(dict[int, str]):
    """A table for `str.translate` that classifies each character when it first appears."""

    def __init__(self, choose: Callable[[str], str]) -> None:
        self._choose = choose

    def __missing__(self, code_point: int) -> str:
        char = chr(code_point)
        stand_in = char if char.isascii() else self._choose(char)
        if len(self) < _REMEMBERED_CHARACTERS:
            self[code_point] = stand_in
        return stand_in


def _stand_in_for_unicode(char: str) -> str:
    if char in (KEYCAP, _LETTER_AND_PICTOGRAPH) or re.match(UNSPACED, char):
        return char  # The pattern names these itself.
    if _is_in(unicode_tables.ALPHANUMERIC, char):
        return _CYRILLIC_OR_HEBREW_LETTER if re.match(CYRILLIC_OR_HEBREW, char) else _LETTER
    return _PICTOGRAPH if _is_in(unicode_tables.PICTOGRAPHIC, char) else char


def _stand_in_for_words(char: str) -> str:
    is_letter = _is_in(unicode_tables.ALPHANUMERIC, char) and not _is_in(unicode_tables.HAN_AND_KANA, char)
    return _LETTER if is_letter else char


_UNICODE_STAND_INS = _StandIns(_stand_in_for_unicode)
_WORDS_STAND_INS = _StandIns(_stand_in_for_words)
# This table replaces only the characters that are newer than Unicode 14.
_AGE_MARKS = _StandIns(lambda char: char if _is_in(unicode_tables.ASSIGNED_IN_UNICODE_14, char) else _NEWER)


def _convert_as_unicode_14(convert: Callable[[str], str], text: str) -> str:
    """Convert a text, but leave the characters that are newer than Unicode 14 as they are.

    That is what Python 3.11 does, since it does not know them. A later Python would lower-case or reorder some.
    """
    converted = convert(text)
    if converted == text or _NEWER not in (marked := text.translate(_AGE_MARKS)):
        return converted
    pieces = []
    for run in re.finditer(f"({_NEWER}+)|[^{_NEWER}]+", marked):
        piece = text[run.start() : run.end()]
        is_newer = run[1] is not None
        pieces.append(piece if is_newer else convert(piece))
    return "".join(pieces)


def _lower_case(token: str) -> str:
    token = unicodedata.normalize("NFC", token.lower())
    if "\u0307" in token:  # Unicode lower-cases the Turkish İ to an i with a combining dot.
        return _nfc(re.sub("i\u0307+", "i", token))
    return token


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _is_in(table: str, char: str) -> bool:
    """A character is inside a range if an odd number of boundaries lie at or below it."""
    return bisect_right(_boundaries(table), ord(char)) % 2 == 1


@cache
def _boundaries(table: str) -> list[int]:
    """List the code points at which a table's ranges begin and end, in turn."""
    boundaries = []
    for entry in table.split():
        first, _, last = entry.partition("-")
        boundaries += [int(first, 16), int(last or first, 16) + 1]
    return boundaries
