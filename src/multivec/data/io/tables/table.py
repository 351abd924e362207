"""`Table` and `TableRow`: rows of cells, whatever file or object they come from."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from multivec.base.errors import InputError

# The number of rows at the top of a table that its separator, header and columns are detected from.
SAMPLE_ROWS = 200
# The header is looked for in this many rows, or further down if only titles come before it.
HEADER_ROWS = 8
# A wider table is refused.
MAX_COLUMNS = 10_000
JSON_EXTENSIONS = ("jsonl", "ndjson", "json")

# `Table.separator` is a tab, a comma, a semicolon, a bar, or one of the following.
BARS = "|||"  # as in fast_align's `source ||| target`
SPACE = " "  # any run of white space, as in dictionaries and evaluation files
NO_SEPARATOR = "\x1f"  # CSV of one column, whose commas are text; this control character occurs in no text
RECORDS = "records"  # JSON, data frames, Parquet and Arrow, whose keys or column names are the header
SHEET = "sheet"  # spreadsheets

# The start of a cell that a spreadsheet would run as a formula. When we write CSV, such a cell gets an apostrophe in
# front. It gets one even if it begins with apostrophes already, so that reading can always take one away.
FORMULA = re.compile(r"'*+(\s*[=+\-@＝＋－＠]|[\t\r\n])")


class TableRow(NamedTuple):
    """One row of a table. An empty line has no cells."""

    line: int  # where the row starts, counted from 1
    cells: list[str]
    record: Mapping[str, Any] | None = None  # the whole JSON object, including keys that the header lacks
    sheet: str = ""  # the name of its sheet, if the workbook has several
    more_lines: int = 0  # the number of line breaks inside its quoted cells
    values: Sequence[Any] = ()  # what each cell was made from, in a format that has more types than text

    @classmethod
    def of_values(cls, line: int, values: Sequence[Any], record: Mapping[str, Any] | None = None) -> "TableRow":
        return cls(line, list(map(cell_text, values)), record, "", 0, values)

    def cell(self, index: int) -> str:
        """Return a cell, or an empty string if the row is too short to have it."""
        return self.cells[index] if index < len(self.cells) else ""

    def typed_value(self, index: int) -> Any:
        """Return the number, date or truth value that a cell was, or None for any other cell."""
        if index >= len(self.values) or isinstance(self.values[index], str | list) or not self.cell(index):
            return None
        return self.values[index]

    def list_items(self, index: int) -> list[str] | None:
        """Return the items of a cell that was a list, or None for any other cell."""
        if index < len(self.values) and isinstance(self.values[index], list):
            return list(map(cell_text, self.values[index]))
        return None

    @property
    def filled(self) -> int:
        """The number of cells that hold more than white space."""
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def stripped(self) -> list[str]:
        return [cell.strip() for cell in self.cells]

    @property
    def is_comment(self) -> bool:
        """Whether the row starts with #. Such a row may still be data, as a hashtag is."""
        return bool(self.cells) and self.cells[0].lstrip().startswith("#")

    @property
    def has_content(self) -> bool:
        """Whether the row is neither empty nor a comment."""
        return bool(self.filled) and not self.is_comment


@dataclass(frozen=True)
class Table:
    """The rows of a file or data frame. They can be iterated over once."""

    name: str  # what messages call it
    separator: str
    width: int  # the number of columns
    header: list[str]  # empty if there is none, or if it has not been looked for yet
    sample: list[TableRow]  # the first rows, which detection may look at again and again
    rest: Iterator[TableRow]  # the rows after the sample

    def __iter__(self) -> Iterator[TableRow]:
        return itertools.chain(self.sample, self.rest)

    @property
    def is_csv(self) -> bool:
        """Whether the rows were read by the rules of CSV, in which a lone CR ends a line even if the file has LF."""
        return self.separator not in ("\t", BARS, SPACE, RECORDS, SHEET)

    @cached_property
    def is_single_column(self) -> bool:
        """Whether there is one column, not counting the empty ones that a separator at the end of each line makes."""
        return self.width == 1 or not any("".join(row.cells[1:]).strip() for row in self.sample)

    def column(self, index: int) -> list[str]:
        """Return the filled cells that the sample has in one column, leaving out comments."""
        cells = (row.cell(index).strip() for row in self.sample if not row.is_comment)
        return [cell for cell in cells if cell]

    def cells(self, row: TableRow, columns: Iterable[int]) -> list[str]:
        """Return a row's cells in some columns. It is an error if it lacks one, or has text beyond the last column."""
        if len(row.cells) <= self.width or not "".join(row.cells[self.width :]).strip():
            try:
                return [row.cells[column] for column in columns]
            except IndexError:
                pass
        raise self._wrong_width(row)

    def _wrong_width(self, row: TableRow) -> InputError:
        separator = {"\t": "a tab", SPACE: "a space", RECORDS: ","}.get(self.separator, self.separator)
        if len(row.cells) <= self.width:
            remedy = "complete the row"
        elif self.separator in (",", ";", "|"):
            remedy = "write a text that holds the separator in double quotes"
        else:
            remedy = "write a text that holds the separator without it"
        problem = f"expected {self.width} columns with {separator} between them, but found {len(row.cells)}"
        return self.error(row, f"{problem}; {remedy}")

    def error(self, row: TableRow, problem: str) -> InputError:
        """Make an error that names the file, the sheet and the line of a row."""
        sheet = f", sheet {row.sheet}" if row.sheet else ""
        return InputError(f"{self.name}{sheet}, line {row.line}: {problem}")

    def describe(self) -> str:
        """List the first 30 columns for an error message, by their headings or else by their first cells."""
        if self.header:
            return "its columns are " + ", ".join(f"{heading!r:.40}" for heading in self.header[:30])
        first_cells = [next(iter(self.column(index)), "") for index in range(min(self.width, 30))]
        return "its columns begin with " + ", ".join(f"{n}: {cell[:30]!r}" for n, cell in enumerate(first_cells, 1))


def table_of(name: str, separator: str, header: list[str], rows: Iterator[TableRow]) -> Table:
    """Make a table by reading its first rows. Without a header, its width is that of most of those rows."""
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    width = len(header) or usual_width(len(row.cells) for row in sample if row.has_content) or 1
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns")
    return Table(name, separator, width, header, sample, rows)


def usual_width(widths: Iterable[int]) -> int:
    """Return the most common width. In a tie the one met first wins, but 1 loses, since a title has that width."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width > 1), default=0)


def cell_text(value: Any) -> str:
    """Write a typed cell as a spreadsheet shows it, such as 7 for 7.0. A list's items are joined with spaces."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    if value is None or value != value:  # NaN differs from itself.
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    return str(value).lower()


def keys_of(records: Iterable[Any]) -> list[Any]:
    """Return the keys of those records that are mappings, in the order of the record that has the most keys.

    The first record's order will not do: if it lacks a key, the columns of two languages could be swapped.
    """
    mappings = sorted((record for record in records if isinstance(record, Mapping)), key=len, reverse=True)
    return list(dict.fromkeys(itertools.chain(*mappings)))
