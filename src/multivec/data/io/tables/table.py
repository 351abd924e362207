"""Rows of cells, whatever file or object they come from."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from multivec.base.errors import InputError
from multivec.data.io.records import Joined, Typed

MAX_COLUMNS = 10_000
JSON_EXTENSIONS = ("jsonl", "ndjson", "json")
BARS, SPACE, WHOLE = "|||", " ", "\x1f"  # separators beside tab, comma, semicolon and bar
RECORDS = "records"  # in place of a separator, for JSON, data frames, Parquet and Arrow
SHEET = "sheet"  # and for spreadsheets
SAMPLE = 200  # rows that decide a table's layout

# What a spreadsheet would run. In CSV it gets an apostrophe, one more if it has some, so that reading can undo it.
FORMULA = re.compile(r"'*+(\s*[=+\-@＝＋－＠]|[\t\r\n])")


class TableRow(NamedTuple):
    line: int
    cells: list[str]
    record: dict[str, str] | None = None  # a JSON object, with the keys that the header lacks too
    sheet: str = ""  # its name, in a workbook of several
    more_lines: int = 0  # that its quoted cells take

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def stripped(self) -> list[str]:
        return [cell.strip() for cell in self.cells]

    @property
    def commented(self) -> bool:
        return bool(self.cells) and self.cells[0].lstrip().startswith("#")

    @property
    def telling(self) -> bool:
        return bool(self.filled) and not self.commented


@dataclass(frozen=True)
class Table:
    """A file's rows, to be iterated once. `sample` holds the first of them; an empty line has no cells."""

    name: str
    separator: str
    width: int
    header: list[str]
    sample: list[TableRow]
    rest: Iterator[TableRow]

    def __iter__(self) -> Iterator[TableRow]:
        return itertools.chain(self.sample, self.rest)

    def column(self, index: int) -> list[str]:
        """The sample's filled cells in one column."""
        cells = (row.cells[index].strip() for row in self.sample if index < len(row.cells) and not row.commented)
        return [cell for cell in cells if cell]

    def cells(self, row: TableRow, columns: Iterable[int]) -> list[str]:
        """Some cells of a row that has them all, and nothing beyond the table's width."""
        if len(row.cells) <= self.width or not "".join(row.cells[self.width :]).strip():
            try:
                return [row.cells[column] for column in columns]
            except IndexError:
                pass
        between = {"\t": "a tab", SPACE: "a space", RECORDS: ","}.get(self.separator, self.separator)
        how = "in double quotes" if self.separator in ",;|" else "without it"
        remedy = f"write a text that holds the separator {how}" if len(row.cells) > self.width else "complete the row"
        raise self.error(
            row, f"expected {self.width} columns with {between} between them, but found {len(row.cells)}; {remedy}"
        )

    def error(self, row: TableRow, problem: str) -> InputError:
        return InputError(f"{self.name}{f', sheet {row.sheet}' if row.sheet else ''}, line {row.line}: {problem}")

    def describe(self) -> str:
        """The columns, for an error message."""
        if self.header:
            return "its columns are " + ", ".join(f"{heading!r:.40}" for heading in self.header[:30])
        examples = (f"{index + 1}: {next(iter(self.column(index)), '')[:30]!r}" for index in range(min(self.width, 30)))
        return "its columns begin with " + ", ".join(examples)


def table_of(name: str, separator: str, header: list[str], rows: Iterator[TableRow]) -> Table:
    sample = list(itertools.islice(rows, SAMPLE))
    width = len(header) or usual_width(len(row.cells) for row in sample if row.telling) or 1
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns")
    return Table(name, separator, width, header, sample, rows)


def cell_text(value: Any) -> str:
    """A typed cell as a spreadsheet shows it: 7, not 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return Joined.of(map(cell_text, value))
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return Typed.of(f"{value:.0f}" if value.is_integer() else f"{value:.15g}", value)
    return Typed.of(str(value).lower(), value)


def usual_width(widths: Iterable[int]) -> int:
    """The commonest width; of two, the one met first, unless that is a title's."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width > 1), default=0)


def keys_of(records: Iterable[Any]) -> list[Any]:
    """In the order of the fullest record: a gap in the first must not turn two languages round."""
    mappings = sorted((record for record in records if isinstance(record, Mapping)), key=len, reverse=True)
    return list(dict.fromkeys(itertools.chain(*mappings)))
