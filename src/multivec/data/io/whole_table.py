"""Reads every column of a table into memory. Any other source of texts becomes a table of one column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.files import OFFICE_DOCUMENT, display_name, extension, is_pipe, with_head
from multivec.base.text.languages import UNNAMED
from multivec.data.io.blocks import lines_of
from multivec.data.io.formats import pages
from multivec.data.io.parallel_files import holds_translations
from multivec.data.io.records import Appearance, Place, SheetCell
from multivec.data.io.sources import Text, as_text
from multivec.data.io.sources.ids import as_id
from multivec.data.io.tables.cells import NUMBER
from multivec.data.io.tables.columns import Column, find_column, is_heading
from multivec.data.io.tables.frames import as_frame, frame_rows, frame_table, is_frame
from multivec.data.io.tables.header import is_text_header, with_header
from multivec.data.io.tables.headings import could_be_heading
from multivec.data.io.tables.layout import Layout, Request, own_id_column
from multivec.data.io.tables.table import Table, TableRow
from multivec.data.io.texts import is_table, open_text_table, read_prose, refuse_translations
from multivec.data.io.unlabelled import output_cell
from multivec.data.vectors.stored import Name


@dataclass(frozen=True)
class WholeTable:
    """A table's cells, and what is needed to write its rows again."""

    table: Table  # its name, header and first rows
    columns: list[list[str]]
    ids: Sequence[Name]
    # The heading of the ids. It is "line" or "row" if the rows were only numbered, so that a user who joins the results
    # to a table never mistakes the numbers for its ids.
    id_heading: str
    id_column: int | None = None  # None if the ids are not one of the columns
    rows: list[TableRow] | None = None  # None for plain text
    frame_rows: list[Sequence[Any]] | None = None  # a frame's own values, which need not be strings
    paths: Sequence[str] = ()  # the files that were read
    encoding: str | None = None
    can_be_copied: bool = False  # whether the source is one file, in which each row has its `place`
    formatted_cells: Callable[[TableRow], list[SheetCell]] | None = None  # None unless the source is an xlsx file

    @property
    def is_plain_text(self) -> bool:
        return self.rows is None

    @property
    def header(self) -> list[str]:
        return self.table.header

    @property
    def headings(self) -> list[str]:
        """A different heading for each column."""
        header = self.header or [""] * len(self.columns)
        return [
            heading if heading and heading not in header[:index] else f"column {index + 1}"
            for index, heading in enumerate(header)
        ]

    def cells(self, row: int) -> list[str | SheetCell]:
        """Give a row's cells for CSV, TSV or a workbook."""
        if self.rows is None:
            return [self.columns[0][row]]
        table_row = self.rows[row]
        if self.formatted_cells:  # A row that stayed hidden would escape review.
            cells = self.formatted_cells(table_row._replace(cells=[column[row] for column in self.columns]))
            return [cell._replace(appearance=_unhidden(cell)) for cell in cells]
        if self.frame_rows is not None:  # A number stays a number.
            own_values = zip(self.frame_rows[row], table_row.values, strict=True)
            table_row = table_row._replace(values=[own if _is_number(own) else value for own, value in own_values])
        return [output_cell(table_row, index) for index in range(len(self.columns))]

    def values(self, row: int) -> list[Any]:
        """Give a row's cells for JSON. A number stays a number, and all else is text."""
        return list(map(_json_value, self.cells(row)))

    def with_id_column(self, index: int) -> "WholeTable":
        ids: list[Name] = [cell.strip() for cell in self.columns[index]]
        if self.frame_rows is not None:
            ids = [as_id(row[index]) for row in self.frame_rows]
        return replace(self, ids=ids, id_heading=self.headings[index], id_column=index)

    def place(self, row: int) -> Place:
        if self.rows is None:
            return Place(row + 1, row + 1)
        table_row, cells = self.rows[row], tuple(range(len(self.columns)))
        last_line = table_row.line + table_row.more_lines
        return Place(table_row.line, last_line, table_row.sheet, cells=cells, is_csv=self.table.is_csv)


def read_whole_table(source: Any, request: Request) -> WholeTable:
    """Read a file, a data frame, or anything else that `Text` takes. A `Text` gives only the columns that it reads."""
    if isinstance(source, list) and set(map(type, source)) == {str} and request == Request():  # `Text` is slower.
        return _of_lines("the given text", list(source), range(len(source)), "row")
    if isinstance(source, Mapping) and source and all(isinstance(cells, list) for cells in source.values()):
        source = _records(source)
    source = source if isinstance(source, Text) else as_frame(source)
    if is_frame(source):
        return _of_frame(source, request)
    text = as_text(source)
    paths = text.origin.paths
    whole = _of_file(paths[0], request) if len(paths) == 1 and not isinstance(source, Text) else None
    return replace(whole or _of_text(text, request), paths=paths, encoding=request.encoding)


def _records(columns: Mapping[Any, list[Any]]) -> list[dict[Any, Any]]:
    """Turn a dict of columns into rows. `as_frame` takes it for a table only if it knows the headings."""
    try:
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    except ValueError:
        raise InputError("a dict of lists is read as a table, but its columns differ in length") from None


def _of_file(path: str, request: Request) -> WholeTable | None:
    """Read a file, or return None if it is a translation memory, which `Text` reads."""
    head, chunks = with_head(path)
    if holds_translations(path, head) and not is_pipe(path):
        return None
    refuse_translations(path, head)
    workbook = b""
    if OFFICE_DOCUMENT.match(head):  # It is read twice, which a pipe cannot be.
        workbook = b"".join(chunks)
        chunks = iter([workbook])
    if is_table(path, head, request) and (table := open_text_table(path, head, chunks, request)):
        whole = _of_table(_below_header(table, request), request.id_column)
        formatted_cells = _format_reader(workbook, table.name) if workbook else None
        return replace(whole, can_be_copied=not is_pipe(path), formatted_cells=formatted_cells)
    blocks = list(read_prose(path, head, chunks, request.encoding))
    lines = list(lines_of(blocks))
    whole = _of_lines(display_name(path), lines, range(1, len(lines) + 1), "line")
    has_markup = extension(path) in pages.HTML_EXTENSIONS or any(block.subtitles for block in blocks)
    return replace(whole, can_be_copied=not (has_markup or is_pipe(path)))


def _format_reader(workbook: bytes, name: str) -> Callable[[TableRow], list[SheetCell]] | None:
    from multivec.data.io.formats.workbooks.appearance import appearance_reader  # lxml loads slowly
    from multivec.data.io.formats.workbooks.archive import is_xlsx

    return appearance_reader(workbook, name) if is_xlsx(workbook) else None


def _unhidden(cell: SheetCell) -> Appearance | None:
    return cell.appearance and cell.appearance._replace(is_row_hidden=False, is_column_hidden=False)


def _json_value(cell: str | SheetCell) -> Any:
    if not (isinstance(cell, SheetCell) and _is_number(cell.value)):
        return str(cell)
    return int(cell.value) if cell.text.lstrip("-").isdecimal() else cell.value  # A workbook has only floats.


def _of_lines(name: str, lines: list[str], ids: Sequence[Name], id_heading: str) -> WholeTable:
    return WholeTable(Table(name, "\t", 1, ["text"], [], iter(())), [lines], ids, id_heading)


def _of_text(text: Text, request: Request) -> WholeTable:
    lang = None if request.lang == UNNAMED else request.lang
    text = Text(text, lang, request.encoding, request.columns or None, request.id_column, header=request.header)
    lines = list(text.texts())
    if text.ids is None:
        return _of_lines(text.name, lines, range(len(lines)), "row")
    return _of_lines(text.name, lines, text.ids, "id")


def _of_frame(frame: Any, request: Request) -> WholeTable:
    rows = frame_rows(frame)
    whole = replace(_of_table(frame_table(frame), request.id_column), frame_rows=rows)
    if whole.id_column is None:
        return replace(whole, ids=range(len(rows)), id_heading="row")
    return whole.with_id_column(whole.id_column)


def _of_table(table: Table, id_name: Column | None) -> WholeTable:
    rows = [row for row, _ in Layout(table, []).rows()]  # No column is demanded, so a row may lack its last cells.
    columns = [[row.cell(index) for row in rows] for index in range(table.width)]
    whole = WholeTable(replace(table, rest=iter(())), columns, [row.line for row in rows], "line", rows=rows)
    own_ids = own_id_column(Layout(table, [])) if table.width > 1 else None
    id_column = own_ids if id_name is None else find_column(table, str(id_name))
    return whole if id_column is None else whole.with_id_column(id_column)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _below_header(table: Table, request: Request) -> Table:
    """Find the header. A table of records has headings of any kind, so a first row of names is taken for one."""
    first_row = next((row.stripped for row in table.sample if row.filled == table.width), None)

    def is_requested(cells: list[str]) -> bool:
        return any(is_heading(name, cells) for name in (*request.columns, request.id_column))

    def is_known(cells: list[str]) -> bool:
        are_names = all(could_be_heading(cell) and not NUMBER.match(cell) and "@" not in cell for cell in cells)
        return is_text_header(table, cells) or (table.width > 1 and cells == first_row and are_names)

    return with_header(table, request, is_requested, is_known, may_head_sentences=True)
