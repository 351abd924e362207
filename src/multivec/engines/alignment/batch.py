"""One side of some pairs, as the aligner and the scorer read it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter, has_letter_or_digit
from multivec.data.vectors.subwords import is_code
from multivec.engines.alignment.keys import LONGEST_STEM, spell


@dataclass(frozen=True, eq=False)
class Wording:
    """The distinct tokens of a batch."""

    words: list[str]

    @cached_property
    def keys(self) -> np.ndarray:
        return spell(self.words)

    def keys_for(self, stem: int) -> np.ndarray:
        return self.keys if stem == LONGEST_STEM else spell(self.words, stem)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.fromiter(map(len, self.words), np.int64, len(self.words))

    @cached_property
    def lettered(self) -> np.ndarray:
        return np.array([has_letter(word) for word in self.words], bool)

    @cached_property
    def codes(self) -> np.ndarray:
        return np.fromiter(map(is_code, self.words), bool, len(self.words))

    @cached_property
    def meaningful(self) -> np.ndarray:
        """All but punctuation and symbols."""
        return np.array([has_letter_or_digit(word) for word in self.words], bool)


@dataclass(frozen=True, eq=False)
class Batch:
    """One side of some pairs."""

    wording: Wording
    lines: Lines
