"""The types that carry a pair with its id and its place in the file, and a cell with its value and appearance."""

from typing import Any, NamedTuple


class Place(NamedTuple):
    """Where a pair is in its file, which is what `Rewriter` needs to remove or mark it.

    In a text file, a table or a PO file, `first` and `last` are lines or rows. In TMX and XLIFF, `first` is the unit's
    number in the file. In XLIFF, `last` is then the segment's number in the unit. In TMX it is 0 for the whole unit,
    or the number of the translation's `tuv` among the unit's elements if only that is to be removed.
    """

    first: int
    last: int
    sheet: str = ""  # the sheet's name, in a workbook of several
    row_stays: bool = False  # whether the row or unit has a third language, so only the translation is removed
    is_csv: bool = False  # whether the lines were counted as in CSV, where any CR or LF ends one
    cells: tuple[int, ...] = ()  # the columns to empty if the row is not removed


class Record(NamedTuple):
    """A pair of texts, with what its file says about it."""

    texts: Any  # the two sides, each a string or a list of tokens
    id: str | int
    place: Place = Place(0, 0)
    context: str = ""  # the rest of its row or unit; pairs are duplicates only if this is equal too
    codes_differ: bool = False  # whether the translation has lost or changed an inline code (see `inline_codes`)
    third_source: str = ""  # the language or heading of a third text, if both sides were translated from that
    line: int = 0  # where its unit starts: the msgid's line in PO, the row in a sheet, or 0 if there are no lines
    format_flag: str = ""  # a PO message's flag, such as "c-format" or "no-c-format"
    plural_group: int = 0  # a number that only the forms of one plural message share, or 0


# A format code such as "00000", or the number of one of Excel's built-in formats.
NumberFormat = str | int


class Appearance(NamedTuple):
    """How a workbook shows a cell."""

    number_format: NumberFormat | None = None
    column_width: float | None = None
    is_column_hidden: bool = False
    is_row_hidden: bool = False


class SheetCell(NamedTuple):
    """A cell of the input on its way to a table of results. CSV has its text, and a workbook has the rest too."""

    text: str
    value: Any = None  # the number, date or truth value that the text spells, if it is one
    appearance: Appearance | None = None  # None unless it comes from a workbook

    def __str__(self) -> str:
        return self.text
