"""Classify characters by what a tokenizer does with them, so that most text can be split without regular expressions.

Most characters are *simple*: each is a space, a letter, or a sign that is a token by itself, and it has one lower case,
whatever simple characters stand around it. The exception is that some signs join some letters, as in SKU-3. The
tokenizer itself decides all this, by the tokens that it gives a few examples. Texts must be preprocessed.
"""

import re
import unicodedata
from functools import cache

import numpy as np

from multivec.base.text.patterns import UNSPACED
from multivec.base.text.tokenizers import Rules, is_punctuation, split_all_preprocessed

# The kinds of characters. The last three are simple.
UNCLASSIFIED, COMPLEX, SPACE, LETTER, SIGN = range(5)
# A character's entry has a byte for each of these, at these bits, and then the `SIZE` bytes of its lower case in UTF-8.
KIND, TRAITS, JOINS, SIZE, UTF8 = range(0, 40, 8)
# The traits of a character or a word are bits that say what all its characters are.
ALPHABETIC, ALPHANUMERIC, ASCII, PUNCTUATION = 1, 2, 4, 8
# This follows the Hangul syllables. It is complex, and stands for all later characters, such as the full-width ones.
LAST_CODE_POINT = 0xD7A4
# In `CharacterTable.plain`, this marks a character that is not plain.
NOT_PLAIN = 0xFFFF

# A character is tried where its neighbours could matter: at the start of a word, and at its end for the final sigma.
_PROBE = "{0}{0}a{0}{0}"
# The ways in which a sign can join two letters, each with an example: in a code, as an apostrophe, and as a geresh.
# A sign joins a letter if their `JOINS` share a bit.
_JOINING_EXAMPLES = (("1", "-"), ("ж", "'"), ("a", "\u05f3"))
# These Hangul letters combine into syllables.
_JAMO = range(0x1100, 0x1200)


class CharacterTable:
    """Two arrays by code point, which are filled as characters appear. Threads that race write the same values.

    Attributes:
        entries: Each character's entry.
        plain: The lower case of each *plain* character, which is a letter whose lower case has as many bytes as itself.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.entries = np.zeros(LAST_CODE_POINT + 1, np.int64)
        self.plain = np.zeros(LAST_CODE_POINT + 1, np.uint16)
        self.entries[LAST_CODE_POINT], self.plain[LAST_CODE_POINT] = COMPLEX, NOT_PLAIN

    def classify(self, characters: list[str]) -> None:
        """Fill in some characters. Trying many together is faster than one by one."""
        entries = {char: SPACE if char.isspace() else COMPLEX for char in characters}
        plain = dict.fromkeys(characters, NOT_PLAIN)
        simple = self._letters_and_signs([char for char in characters if not _acts_on_neighbours(char)])
        examples = [example for char, kind, _ in simple for example in _joining_examples(char, kind)]
        is_joined = (" " not in tokens for tokens in split_all_preprocessed(examples, self._rules))
        for char, kind, lower in simple:
            joins, utf8 = sum(next(is_joined) << bit for bit in range(len(_JOINING_EXAMPLES))), lower.encode()
            entries[char] = int.from_bytes(bytes([kind, traits_of(lower), joins, len(utf8)]) + utf8, "little")
            if kind == LETTER and len(utf8) == len(char.encode()):
                plain[char] = ord(lower)
        code_points = list(map(ord, entries))
        self.entries[code_points], self.plain[code_points] = list(entries.values()), list(plain.values())

    def _letters_and_signs(self, characters: list[str]) -> list[tuple[str, int, str]]:
        """Give each letter and sign among some characters, with its kind and its lower case."""
        simple = []
        probes = split_all_preprocessed(list(map(_PROBE.format, characters)), self._rules)
        for char, tokens in zip(characters, probes, strict=True):
            lower = tokens[:1]
            if lower and tokens == _PROBE.format(lower):
                simple.append((char, LETTER, lower))
            # Where a dictionary splits a script, the example says nothing about other texts.
            elif tokens == " ".join(_PROBE.format(lower)) and lower and not re.match(UNSPACED, lower):
                simple.append((char, SIGN, lower))
        return simple


table_for = cache(CharacterTable)  # This keeps one table for each set of rules.


def traits_of(word: str) -> int:
    kind = ALPHANUMERIC | ALPHABETIC * word.isalpha() if word.isalnum() else PUNCTUATION * is_punctuation(word)
    return kind | ASCII * word.isascii()


def _acts_on_neighbours(char: str) -> bool:
    """Tell spaces, marks, modifier letters, control characters and jamo, whose effect no example could show."""
    return unicodedata.category(char).startswith(("Z", "M", "Lm", "C")) or ord(char) in _JAMO


def _joining_examples(char: str, kind: int) -> list[str]:
    return [char + sign + char if kind == LETTER else letter + char + letter for letter, sign in _JOINING_EXAMPLES]
