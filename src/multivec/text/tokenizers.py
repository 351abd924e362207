"""The tokenizers. A model stores its tokenizer's name, so what each one does must never change."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import regex

Tokenizer = Literal["words", "spaces"]
Block = str | list[list[str]]  # whole lines, each ending in LF, to be tokenised; or token lists, taken as they are


@cache
def _token_pattern() -> "regex.Pattern[str]":
    import regex

    letter = r"[[\p{L}\p{M}\p{N}_]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
    return regex.compile(rf"{letter}+(?:[\u200c\u200d]+{letter}+)*|[^\s\x1c-\x1f]", regex.VERSION1)


def tokenize(text: str, tokenizer: Tokenizer = "words") -> list[str]:
    """`spaces` splits at white space. `words` also splits off punctuation, lower-cases and composes (NFC)."""
    if tokenizer == "spaces":
        return text.split()
    # Each token is lower-cased alone, so that its form (Greek final sigma) never depends on its neighbours.
    tokens = _token_pattern().findall(unicodedata.normalize("NFC", text))
    lowered = [unicodedata.normalize("NFC", token.lower()) for token in tokens]
    return [_without_second_dot(token) if "\u0307" in token else token for token in lowered]


def _without_second_dot(token: str) -> str:
    """Unicode lower-cases the Turkish İ to an i with a combining dot."""
    return unicodedata.normalize("NFC", re.sub("i\u0307+", "i", token))
