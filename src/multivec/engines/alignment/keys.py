"""Words as a translation table knows them: by a hash, so that it needs no vocabulary."""

import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np
import regex

LONGEST_STEM = 5  # letters
_ORNAMENTS = regex.compile(r"[\u0300-\u036f\p{P}]+")


def stem_for(tokens: float) -> int:
    """The less text, the more words must share their counts."""
    return 3 if tokens < 50_000 else 4 if tokens < 500_000 else LONGEST_STEM


def _stem(word: str, letters: int) -> str:
    """The first letters, without accents, and without the punctuation that `spaces` leaves on a word."""
    if not (word.isascii() and word.isalnum()):
        word = unicodedata.normalize("NFC", _ORNAMENTS.sub("", unicodedata.normalize("NFD", word))) or word
    return word if word.isdigit() else word[:letters]


def spell(words: Sequence[str], stem: int = LONGEST_STEM) -> np.ndarray:
    """A row of (word's key, stem's key) for each word, then a row for token -1. Stored tables depend on these."""
    folded = [word.casefold() for word in (*words, "")]
    keys = np.empty((len(folded), 2), np.uint32)
    for column, forms in enumerate((folded, (_stem(word, stem) for word in folded))):
        keys[:, column] = [zlib.crc32(form.encode(errors="surrogatepass"), column + 1) for form in forms]
    return keys
