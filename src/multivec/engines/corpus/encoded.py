"""Hold a corpus that has been read, as word ids in memory-mapped scratch files, ready to train on."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.vectors.stored import Name
from multivec.data.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Side:
    """The lines of one source in one language."""

    lang: str
    lines: Lines  # int32 rows of the language's vocabulary; -1 stands for a word that `max_words` cut off
    links: np.ndarray | None = None  # int32: each token's linked position in the other side's line, or -1

    @property
    def size(self) -> int:
        """The number of tokens."""
        return len(self.lines.tokens)


@dataclass(frozen=True, eq=False)
class Part:
    """One source. A text has one side, and a parallel corpus has two with the same number of lines."""

    sides: tuple[Side, ...]
    ids: list[Name] | None = None  # one for each line, if the source names its documents
    # Related pairs are two parts, since each side is ordinary text to word training. This marks the first of them.
    is_related_to_next: bool = False

    @property
    def is_parallel(self) -> bool:
        return len(self.sides) == 2

    @property
    def line_count(self) -> int:
        return self.sides[0].lines.line_count

    @property
    def size(self) -> int:
        """The number of tokens on all sides."""
        return sum(side.size for side in self.sides)


@dataclass(frozen=True, eq=False)
class Bitext:
    """All parallel parts between two languages, with their sides in the same order."""

    parts: list[tuple[Side, ...]]
    words: list[list[str]]  # for each of the two languages, the word that each id stands for

    @property
    def tokens(self) -> float:
        """The mean of the two languages' numbers of tokens."""
        return sum(side.size for sides in self.parts for side in sides) / 2


@dataclass(frozen=True, eq=False)
class Corpus:
    """All sources of a run, and the words of each language."""

    parts: list[Part]
    vocabularies: dict[str, Vocabulary]  # They include the words below min_count, which come last.
    tokenizer: Tokenizer

    @property
    def sides(self) -> list[Side]:
        return [side for part in self.parts for side in part.sides]

    @property
    def size(self) -> int:
        """The number of tokens on all sides of all parts."""
        return sum(part.size for part in self.parts)

    @property
    def line_count(self) -> int:
        """The number of lines, where a pair counts as one."""
        return sum(part.line_count for part in self.parts)

    @property
    def related_sides(self) -> list[tuple[Side, ...]]:
        """The two sides of each source of related pairs."""
        return [part.sides + following.sides for part, following in pairwise(self.parts) if part.is_related_to_next]

    def texts(self, lang: str) -> list[Lines]:
        """Return the lines of each side that is in this language."""
        return [side.lines for side in self.sides if side.lang == lang]

    def size_in(self, lang: str) -> int:
        """Return the number of tokens in this language."""
        return sum(len(text.tokens) for text in self.texts(lang))

    def bitexts(self, orders: Collection[tuple[str, str]] = ()) -> dict[tuple[str, str], Bitext]:
        """Group the parallel parts by their two languages.

        Two languages are put in the order that they have in `orders`, or else in that of their first part.
        """
        bitexts: dict[tuple[str, str], Bitext] = {}
        for first, second in (part.sides for part in self.parts if part.is_parallel):
            reversed_langs = second.lang, first.lang
            if reversed_langs in orders or reversed_langs in bitexts:
                first, second = second, first
            words = [self.vocabularies[side.lang].words for side in (first, second)]
            bitexts.setdefault((first.lang, second.lang), Bitext([], words)).parts.append((first, second))
        return bitexts
