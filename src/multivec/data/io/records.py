"""What a file says of a pair beside its texts."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Place(NamedTuple):
    """The first and last line. In XML: the unit's number from 1, and 0 or the number of an element within it."""

    first: int
    last: int
    sheet: str = ""
    segments: int = 0  # of an XLIFF unit that has several
    row_stays: bool = False  # or the unit, since it has a further language or segment
    cells: tuple[int, ...] = ()  # the columns that the pair leaves empty if its row does not go


class Record(NamedTuple):
    texts: Any
    id: str | int
    place: Place = Place(0, 0)
    context: str = ""  # what sets it apart from another unit with the same texts
    codes_differ: bool = False  # the inline codes of the two sides, which are no part of the texts
    is_plural: bool = False  # a form of a plural message, which may do without the number's placeholder
    third_source: str = ""  # the language or heading of a further text that both sides were translated from


class Joined(str):
    """A cell that was a list. As a text its items have spaces between them; as labels they stay apart."""

    items: list[str]

    @classmethod
    def of(cls, items: Iterable[str]) -> "Joined":
        cell = cls(" ".join(found := list(items)))
        cell.items = found
        return cell


class Typed(str):
    """A cell that was a number, a date or a truth value, and is one again in a spreadsheet that we write."""

    __slots__ = ("value",)
    value: Any

    @classmethod
    def of(cls, text: str, value: Any) -> "Typed":
        cell = cls(text)
        cell.value = value
        return cell
