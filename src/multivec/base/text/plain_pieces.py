"""Find the pieces of text that are exactly one token, and lower-case them without the Python tokenizer.

A character is *simple* if the tokenizer keeps it within a word, and lower-cases it in the same way whatever simple
characters are around it. Most letters of the scripts with spaces are simple. A piece of simple characters is *plain*.
The tokenizer itself decides which characters are simple, so no rule of it is repeated here.
"""

import re
import sys
from functools import cache

import numpy as np

from multivec.base.text.interning import LINE_FEED, Words
from multivec.base.text.patterns import RESPELLED
from multivec.base.text.tokenizers import Rules, split_all_preprocessed

_UNSEEN, _SIMPLE, _NOT_SIMPLE = range(3)
# A character is tried in the places where its neighbours could matter: at the start of a word, after a cased letter
# (for the final sigma), and after the Korean letter and syllable that a following letter might combine with.
_PROBE = "{0}a{0}\u1100{0}\uac00{0}"


def find_plain(pieces: Words, rules: Rules) -> tuple[np.ndarray, Words]:
    """Return a mask of the plain pieces, and all pieces with their simple characters in lower case.

    The pieces must be packed. If nothing changes, the result is `pieces` itself.
    """
    code_points = np.frombuffer(pieces.text().encode("utf-32-le", "surrogatepass"), "<u4")
    kinds, lowered = _characters(rules).look_up(code_points)
    not_simple = np.flatnonzero(kinds == _NOT_SIMPLE)
    is_plain = np.ones(pieces.size, bool)
    is_plain[np.searchsorted(np.flatnonzero(code_points == LINE_FEED), not_simple)] = False
    is_plain |= pieces.ends - pieces.begins == 1  # A single byte is always one token.
    if np.array_equal(lowered, code_points):
        return is_plain, pieces
    data = pieces.data.copy()
    encoded = str(lowered.data, "utf-32-le", "surrogatepass").encode(errors="surrogatepass")
    data[: len(encoded)] = np.frombuffer(encoded, np.uint8)
    return is_plain, pieces._replace(data=data)


class _CharacterTable:
    """Classifies each character when it first appears. The system provides the tables' memory as it is touched."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._kinds = np.zeros(sys.maxunicode + 1, np.uint8)
        self._lowered = np.zeros(sys.maxunicode + 1, "<u4")
        self._kinds[LINE_FEED], self._lowered[LINE_FEED] = _SIMPLE, LINE_FEED

    def look_up(self, code_points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each character's kind, and its lower case if it is simple, or else the character itself."""
        kinds = self._kinds.take(code_points)
        if not kinds.all():
            self._classify(list(map(chr, np.unique(code_points[kinds == _UNSEEN]).tolist())))
            kinds = self._kinds.take(code_points)
        return kinds, self._lowered.take(code_points)

    def _classify(self, characters: list[str]) -> None:
        tokenized = split_all_preprocessed(list(map(_PROBE.format, characters)), self._rules)
        for char, tokens in zip(characters, tokenized, strict=True):
            lower = tokens[0]
            is_simple = (
                (char.isascii() or char.isalpha())  # A mark might combine with a letter that the probe lacks.
                and not re.match(RESPELLED, char)
                and tokens == _PROBE.format(lower)
                and len(lower.encode()) == len(char.encode())  # The pieces must keep their places.
            )
            # The kind is written last, because other threads may be reading.
            self._lowered[ord(char)] = ord(lower if is_simple else char)
            self._kinds[ord(char)] = _SIMPLE if is_simple else _NOT_SIMPLE


_characters = cache(_CharacterTable)  # This keeps one table for each set of rules.
