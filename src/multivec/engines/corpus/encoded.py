"""A corpus as ids on disk, ready to train from."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.vectors.stored import Name
from multivec.data.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Side:
    """The lines of one language. The arrays are maps of scratch files."""

    lang: str
    lines: Lines  # int32 rows of the language's vocabulary; -1 holds the place of a word past its cap
    links: np.ndarray | None = None  # int32, for each token: its position in the other side's line, or -1

    @property
    def size(self) -> int:
        """In tokens."""
        return len(self.lines.tokens)


@dataclass(frozen=True, eq=False)
class Part:
    """One source: a side for a text, or two of equal length for a parallel corpus."""

    sides: tuple[Side, ...]
    ids: list[Name] | None = None  # one for each line, if the source names its documents

    @property
    def line_count(self) -> int:
        return self.sides[0].lines.line_count

    @property
    def size(self) -> int:
        return sum(side.size for side in self.sides)


@dataclass(frozen=True, eq=False)
class Bitext:
    """All parallel parts of two languages, with their sides in one order."""

    parts: list[tuple[Side, ...]]
    words: list[list[str]]  # what each side's tokens stand for

    @property
    def tokens(self) -> float:
        """Of a side, on average."""
        return sum(side.size for sides in self.parts for side in sides) / 2


@dataclass(frozen=True, eq=False)
class Corpus:
    parts: list[Part]
    vocabularies: dict[str, Vocabulary]  # the words below min_count included, at the end
    tokenizer: Tokenizer

    @property
    def size(self) -> int:
        """Tokens on all sides of all parts."""
        return sum(part.size for part in self.parts)

    @property
    def line_count(self) -> int:
        return sum(part.line_count for part in self.parts)

    def texts(self, lang: str) -> list[Lines]:
        return [side.lines for part in self.parts for side in part.sides if side.lang == lang]

    def size_in(self, lang: str) -> int:
        return sum(len(text.tokens) for text in self.texts(lang))

    def bitexts(self, orders: Collection[tuple[str, str]] = ()) -> dict[tuple[str, str], Bitext]:
        """Two languages keep their order in `orders`, or else that of their first part."""
        found: dict[tuple[str, str], Bitext] = {}
        for first, second in (part.sides for part in self.parts if len(part.sides) == 2):
            if (second.lang, first.lang) in (*orders, *found):
                first, second = second, first
            words = [self.vocabularies[side.lang].words for side in (first, second)]
            found.setdefault((first.lang, second.lang), Bitext([], words)).parts.append((first, second))
        return found
