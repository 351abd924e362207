"""Hash words and their stems. A translation table knows them by these keys, so it needs no vocabulary."""

import unicodedata
import zlib
from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np
import regex

SHORTEST_STEM = 3  # letters
LONGEST_STEM = 5
STEM_LENGTHS = tuple(range(SHORTEST_STEM, LONGEST_STEM + 1))
WORD = 0  # the columns of `word_keys`'s result
STEM = 1
_ACCENTS_AND_PUNCTUATION = regex.compile(r"[\u0300-\u036f\p{P}]+")


def choose_stem_length(tokens: float) -> int:
    """Choose the stems' length for a corpus. The less text there is, the more words must share their counts."""
    if tokens < 50_000:
        return SHORTEST_STEM
    return 4 if tokens < 500_000 else LONGEST_STEM


def word_keys(words: Sequence[str], stem_length: int = LONGEST_STEM) -> np.ndarray:
    """Return a row of (the word's key, its stem's key) for each word, and a last row for unknown tokens (-1)."""
    keys = chain.from_iterable(map(keys_of, [*words, ""], repeat([stem_length])))
    return np.fromiter(keys, np.uint32, 2 * len(words) + 2).reshape(-1, 2)


def keys_of(word: str, stem_lengths: Sequence[int] = STEM_LENGTHS) -> list[int]:
    """Return a word's key, and then its stem's for each length. Stored tables depend on them, so they must not change.

    A stem is the first letters, without accents and without the punctuation that the `spaces` tokenizer leaves on.
    """
    word = bare = word.casefold()
    if not (word.isascii() and word.isalnum()):
        bare = (
            unicodedata.normalize("NFC", _ACCENTS_AND_PUNCTUATION.sub("", unicodedata.normalize("NFD", word))) or word
        )
    # The CRCs start from different values, so that a short word's key differs from its stem's.
    keys = [zlib.crc32(word.encode("utf-8", "surrogatepass"), 1)]
    for length in stem_lengths:
        stem = bare if bare.isdigit() else bare[:length]
        keys.append(zlib.crc32(stem.encode("utf-8", "surrogatepass"), 2))
    return keys
