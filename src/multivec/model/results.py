"""Defines the rows that a model's queries return. They are named tuples, so a list of them makes a data frame."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

from multivec.base.printing import rounded_repr
from multivec.data.vectors.stored import Name

# A word is a string, except in a model that was trained on lists of integers. With this union, a type checker lets
# callers use a word as a string without testing it first.
Word = str | Any
NamedRow = TypeVar("NamedRow", bound=tuple[object, ...])


class Neighbour(NamedTuple):
    """A word that is near a query. It unpacks as `(word, score)`.

    Attributes:
        word: The word.
        score: Its cosine with the query, or its CSLS score if it is in another language.
    """

    word: Word
    score: float

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


class DocumentNeighbour(NamedTuple):
    """A training text that is near a query. It unpacks as `(id, score)`.

    Attributes:
        id: The text's id, or its row from 0 if the texts had no ids.
        score: Its cosine with the query.
    """

    id: Name
    score: float

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


class Translation(NamedTuple):
    """An entry of a model's bilingual lexicon. It unpacks as `(word, translation, score)`.

    Attributes:
        word: The word in the source language.
        translation: One of its translations.
        score: Their CSLS score, plus a bonus if the word aligner often linked them.
    """

    word: Word
    translation: Word
    score: float

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


def as_named(row_type: type[NamedRow], rows: Iterable[tuple[object, ...]]) -> list[NamedRow]:
    """Convert plain tuples to named ones. This is twice as fast as `_make`, which matters for large batches."""
    return list(map(tuple.__new__, repeat(row_type), rows))
