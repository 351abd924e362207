"""Hold one side of some sentence pairs, as the aligner and the pair scorer read it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter, has_letter_or_digit
from multivec.data.vectors.subwords import is_code
from multivec.engines.alignment.keys import LONGEST_STEM, word_keys


@dataclass(frozen=True, eq=False)
class BatchVocabulary:
    """The vocabulary of one batch. Each property is an array with an item for each word."""

    words: list[str]

    @cached_property
    def keys(self) -> np.ndarray:
        """The hashes of each word and of its stem, from `word_keys`. A last row is for unknown tokens, which are -1."""
        return word_keys(self.words)

    def keys_for(self, stem_length: int) -> np.ndarray:
        """Return the keys for stems of this many letters."""
        return self.keys if stem_length == LONGEST_STEM else word_keys(self.words, stem_length)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of characters."""
        return np.fromiter(map(len, self.words), np.int64, len(self.words))

    @cached_property
    def has_letter(self) -> np.ndarray:
        """Whether the word has a letter."""
        return np.array([has_letter(word) for word in self.words], bool)

    @cached_property
    def is_code_word(self) -> np.ndarray:
        """Whether the word is a code, such as SKU-3, which belongs to no language."""
        return np.fromiter(map(is_code, self.words), bool, len(self.words))

    @cached_property
    def is_alphanumeric(self) -> np.ndarray:
        """Whether the word has a letter or a digit, unlike punctuation and symbols."""
        return np.array([has_letter_or_digit(word) for word in self.words], bool)


@dataclass(frozen=True, eq=False)
class Batch:
    """One side of some pairs, with a line for each pair."""

    vocabulary: BatchVocabulary
    lines: Lines  # their tokens are indices into `vocabulary.words`
