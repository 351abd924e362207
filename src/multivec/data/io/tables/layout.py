"""`Request` is what the user has said about a table, and `Layout` is the decision about which of its cells to read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.text.languages import UNNAMED
from multivec.data.io.tables.cells import NUMBER
from multivec.data.io.tables.columns import Column, column_languages, find_column, with_role
from multivec.data.io.tables.headings import mentions_role
from multivec.data.io.tables.table import RECORDS, Table, TableRow, cell_text


@dataclass(frozen=True)
class Request:
    """What the user has said about a file. Whatever is None is detected from its first rows."""

    encoding: str | None = None
    header: bool | None = None  # whether a table has a header
    column: Column | None = None  # the column of a text
    id_column: Column | None = None
    lang: str = UNNAMED  # the language of a text
    langs: tuple[str, str] | None = None  # the languages of a pair
    model_langs: Sequence[str] = ()  # a model's languages, which choose the sides of a file that has more than two
    more_columns: Sequence[Column] = ()  # further columns of a text, which are joined to `column`
    is_bilingual: bool = True  # whether a pair's sides are in two languages; if not, `columns` may name them
    options: Sequence[str] = ("column", "header")  # the options that the user can set, so that messages may advise them

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | None):
            raise InputError(f"header is True, False, or None to go by the file, not {self.header!r}")

    @property
    def columns(self) -> list[Column]:
        """All the columns of a text that the user named."""
        return [] if self.column is None else [self.column, *self.more_columns]

    def with_columns(self, columns: Sequence[Column]) -> "Request":
        return replace(self, column=next(iter(columns), None), more_columns=columns[1:])


@dataclass(frozen=True)
class Layout:
    """A table below its header, and the columns to read."""

    table: Table
    columns: list[int]  # in the order of reading; an id column that the user named comes last
    langs: tuple[str, str] | None = None  # a pair's languages, if the header or the file's name gives them
    is_guess: bool = True  # whether the columns were detected, as opposed to named by the user

    def rows(self) -> Iterator[tuple[TableRow, list[str]]]:
        """Yield each row of a corpus, with its cells in `columns`."""
        table = self.table
        if table.separator != RECORDS:
            return ((row, table.cells(row, self.columns)) for row in _with_empty_lines_in_place(table))
        return self._checked_records()

    def _checked_records(self) -> Iterator[tuple[TableRow, list[str]]]:
        """Yield the rows of JSON or a frame. Report an object that has its text under another key."""
        table = self.table
        usual_keys = {column: _keys_beside(table, table.header[column]) for column in self.columns if table.header}
        for row in table:
            cells = table.cells(row, self.columns)
            if row.record and not all(cells) and (problem := _renamed_key(table, row.record, usual_keys)):
                if self.is_guess:
                    raise table.error(row, f"{problem}; use one key throughout, or name the column to read")
                warn(f"{table.name}, line {row.line}: {problem}; this and any such line is read as empty")
                usual_keys = {}
            yield row, cells


def _with_empty_lines_in_place(table: Table) -> Iterator[TableRow]:
    """Yield the rows. An empty line becomes a row of empty cells, so that row n of a result belongs to line n.

    Empty lines at the end are dropped. So are all empty rows below a header of several columns.
    """
    empty_lines = 0
    for row in table:
        starts_with_text = row.cells and row.cells[0].strip()  # This spares most rows the slower test.
        if not starts_with_text and not row.filled:
            if len(table.header) > 1:
                continue
            if len(row.cells) < table.width:
                empty_lines += 1
                continue
        for line in range(row.line - empty_lines, row.line):
            yield TableRow(line, [""] * table.width)
        empty_lines = 0
        yield row


def _keys_beside(table: Table, key: str) -> set[str]:
    """Return every key that occurs together with `key` in one of the sample's JSON objects."""
    return {other for row in table.sample if row.record and key in row.record for other in row.record}


def _renamed_key(table: Table, record: Mapping[str, Any], usual_keys: dict[int, set[str]]) -> str | None:
    """Describe the problem if a record lacks a column's key, and has text under a key that is new."""
    cells = {key: cell_text(value) for key, value in record.items()}
    text_keys = [key for key, cell in cells.items() if cell not in ("", "true", "false") and not NUMBER.fullmatch(cell)]
    for column, known_keys in usual_keys.items():
        new_keys = [key for key in text_keys if key not in known_keys]
        if new_keys and table.header[column] not in record:
            return f"the key {table.header[column]!r} is missing, and {new_keys[0]!r} is new"
    return None


def requested_id_columns(table: Table, request: Request) -> list[int]:
    """Return the id column that the user named, as a list of one, or an empty list."""
    return [] if request.id_column is None else [find_column(table, request.id_column)]


def own_id_column(layout: Layout) -> int | None:
    """Return the table's own column of ids, if it has one that is not read as text.

    The heading `id` wins over others such as `key`, `index` or doc_id. label_id numbers the labels, not the rows.
    """
    table = layout.table
    unread = [index for index in with_role(table, "id") if index not in layout.columns and table.column(index)]
    indonesian = column_languages(table, unread)  # `id` is the only such heading that can also name a language.
    candidates = [n for n in unread if n not in indonesian and not mentions_role(table.header[n], "label")]
    headed_id = [index for index in candidates if table.header[index].lower() == "id"]
    return next(iter(headed_id + candidates), None)
