"""One side of some pairs, as the aligner and the scorer read it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.alignment.keys import spell
from multivec.text.lines import Lines


@dataclass(frozen=True, eq=False)
class Wording:
    """The distinct tokens of a batch."""

    words: list[str]

    @cached_property
    def keys(self) -> np.ndarray:
        return spell(self.words)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.fromiter(map(len, self.words), np.int64, len(self.words))

    @cached_property
    def lettered(self) -> np.ndarray:
        return np.array([any(map(str.isalpha, word)) for word in self.words], bool)

    @cached_property
    def meaningful(self) -> np.ndarray:
        """All but punctuation and symbols."""
        return np.array([any(map(str.isalnum, word)) for word in self.words], bool)


@dataclass(frozen=True, eq=False)
class Batch:
    """One side of some pairs."""

    wording: Wording
    lines: Lines
