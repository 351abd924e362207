"""Hash words and their stems. A translation table knows them by these keys, so it needs no vocabulary."""

import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np
import regex

SHORTEST_STEM = 3  # letters
LONGEST_STEM = 5
WORD = 0  # the columns of `word_keys`'s result
STEM = 1
_ACCENTS_AND_PUNCTUATION = regex.compile(r"[\u0300-\u036f\p{P}]+")


def choose_stem_length(tokens: float) -> int:
    """Choose the stems' length for a corpus. The less text there is, the more words must share their counts."""
    if tokens < 50_000:
        return SHORTEST_STEM
    return 4 if tokens < 500_000 else LONGEST_STEM


def word_keys(words: Sequence[str], stem_length: int = LONGEST_STEM) -> np.ndarray:
    """Return a row of (the word's key, its stem's key) for each word, and a last row for unknown tokens, which are -1.

    Stored tables depend on these keys, so they must never change.
    """
    folded = [word.casefold() for word in (*words, "")]
    keys = np.empty((len(folded), 2), np.uint32)
    # The two CRCs start from different values, so that a short word's key differs from its stem's.
    keys[:, WORD] = [zlib.crc32(word.encode(errors="surrogatepass"), 1) for word in folded]
    keys[:, STEM] = [zlib.crc32(_stem(word, stem_length).encode(errors="surrogatepass"), 2) for word in folded]
    return keys


def _stem(word: str, letters: int) -> str:
    """Take the first letters, without accents and without the punctuation that the `spaces` tokenizer leaves on."""
    if not (word.isascii() and word.isalnum()):
        bare = _ACCENTS_AND_PUNCTUATION.sub("", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", bare) or word
    return word if word.isdigit() else word[:letters]
