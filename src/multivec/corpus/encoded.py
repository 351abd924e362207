"""A corpus as ids on disk, ready to train from."""

from dataclasses import dataclass

import numpy as np

from multivec.text.tokenizers import Tokenizer
from multivec.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Side:
    """The lines of one language. The arrays are read-only maps of scratch files."""

    lang: str
    tokens: np.ndarray  # int32 rows of the language's vocabulary; -1 holds the place of a word past its cap
    starts: np.ndarray  # int64: line i is tokens[starts[i] : starts[i + 1]]
    links: np.ndarray | None = None  # int32, for each token: its position in the other side's line, or -1

    @property
    def lines(self) -> int:
        return len(self.starts) - 1


@dataclass(frozen=True, eq=False)
class Part:
    """One source: a side for a text, or two of equal length for a parallel corpus."""

    sides: tuple[Side, ...]
    ids: list[str] | None = None  # one for each line, if the source names its documents


@dataclass(frozen=True, eq=False)
class Corpus:
    parts: list[Part]
    vocabularies: dict[str, Vocabulary]  # by falling count, the words below min_count included
    tokenizer: Tokenizer

    @property
    def words(self) -> int:
        """Tokens on all sides of all parts."""
        return sum(len(side.tokens) for part in self.parts for side in part.sides)
