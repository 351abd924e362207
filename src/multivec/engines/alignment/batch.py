"""Hold one side of some sentence pairs, as the aligner and the pair scorer read it."""

import struct
import unicodedata
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter, has_letter_or_digit
from multivec.data.vectors.noise_model import profile_hash
from multivec.data.vectors.subwords import is_code
from multivec.engines.alignment.keys import LONGEST_STEM, STEM, STEM_LENGTHS, WORD, keys_of

Sides = tuple[np.ndarray, np.ndarray]  # an array for each side of some pairs

_CACHED_WORDS = 1 << 17  # The traits of this many recent words are kept, in about 35 MB.
_CACHED_LENGTH = 64  # A word with more characters is not kept.

# A word's traits are all that the aligner and the scorer need to know of its spelling.
TRAITS = np.dtype(
    [
        ("key", np.uint32),  # its key in a translation table
        *((f"stem_key_{length}", np.uint32) for length in STEM_LENGTHS),
        ("hash", np.uint32),  # its `profile_hash`
        ("script", np.uint32),  # a hash of the name of its first character's script
        ("size", np.int32),  # the number of characters
        ("has_letter", bool),
        ("is_alphanumeric", bool),  # whether it has a letter or a digit, unlike punctuation and symbols
        ("is_code", bool),  # whether it is a code, such as SKU-3, which belongs to no language
    ],
    align=True,
)
_pack_traits = struct.Struct(f"={1 + len(STEM_LENGTHS)}IIIi???x").pack  # The x is the byte that aligns a record.


@lru_cache(_CACHED_WORDS)
def _traits_of(word: str) -> bytes:
    """Return one record of `TRAITS`. Joining bytes is the fastest way to make an array of such records."""
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    flags = has_letter(word), has_letter_or_digit(word), is_code(word)
    return _pack_traits(*keys_of(word), profile_hash(word), zlib.crc32(script.encode()), len(word), *flags)


def _traits_of_any_length(word: str) -> bytes:
    return _traits_of(word) if len(word) <= _CACHED_LENGTH else _traits_of.__wrapped__(word)


class BatchVocabulary:
    """The vocabulary of one batch. Each array has an item for each word."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        has_long_word = max(map(len, words), default=0) > _CACHED_LENGTH
        traits_of = _traits_of_any_length if has_long_word else _traits_of
        self._with_unknown = np.frombuffer(b"".join(map(traits_of, [*words, ""])), TRAITS)
        self.traits = self._with_unknown[:-1]
        self.sizes, self.has_letter = self.traits["size"], self.traits["has_letter"]

    def keys(self, stem_length: int = LONGEST_STEM) -> np.ndarray:
        """Return what `word_keys` does for these words."""
        keys = np.empty((len(self._with_unknown), 2), np.uint32)
        keys[:, WORD], keys[:, STEM] = self._with_unknown["key"], self._with_unknown[f"stem_key_{stem_length}"]
        return keys


@dataclass(frozen=True, eq=False)
class Batch:
    """One side of some pairs, with a line for each pair."""

    vocabulary: BatchVocabulary
    lines: Lines  # their tokens are indices into `vocabulary.words`

    @cached_property
    def traits(self) -> np.ndarray:
        """A record of `TRAITS` for each token."""
        return self.vocabulary.traits.take(self.lines.tokens)
