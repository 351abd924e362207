"""Reading a workbook as one table: its largest sheet, together with the sheets that continue it."""

import bisect
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from multivec.base.errors import InputError, warn
from multivec.data.io.tables.headings import has_known_headings, heading_language, surely_names_language
from multivec.data.io.tables.table import SHEET, Table, TableRow, cell_text, table_of

if TYPE_CHECKING:
    from multivec.data.io.formats.workbooks.cell_values import SheetValues

# A sheet's header is looked for among this many filled rows.
_HEADER_ROWS = 30
_ONE_SHEET = "to read one sheet alone, save it as a file of its own"


class Sheet(NamedTuple):
    """The texts of a sheet, up to the last row and the last column that hold more than white space."""

    name: str
    label: str  # what `TableRow.sheet` holds: the name, or "" in a workbook of one sheet
    first_column: int  # the column of each row's first cell, from 1
    width: int
    filled_rows: dict[int, list[str]]  # by row number, in order; a row may be shorter than `width`
    row_values: dict[int, list[Any]]  # the same rows as typed values, such as numbers and dates

    def row(self, number: int) -> TableRow:
        cells = self.filled_rows.get(number, [])
        if len(cells) != self.width:
            cells = cells[: self.width] + [""] * (self.width - len(cells))
        return TableRow(number, cells, sheet=self.label, values=self.row_values.get(number, ()))

    def rows(self, start: int = 1) -> Iterator[TableRow]:
        """Yield the rows from `start` on. An empty row keeps its place."""
        return map(self.row, range(start, max(self.filled_rows) + 1))

    def header_row(self) -> TableRow:
        """Find the likely header: the first row with known headings, or else the first with two filled cells."""
        rows = [self.row(number) for number in itertools.islice(self.filled_rows, _HEADER_ROWS)]
        with_headings = (row for row in rows if has_known_headings(row.stripped))
        full = (row for row in rows if row.filled >= min(self.width, 2))
        return next(itertools.chain(with_headings, full, rows))

    def count_filled_cells(self) -> int:
        return sum(1 for cells in self.filled_rows.values() for cell in cells if cell.strip())


def read_workbook(content: bytes, name: str) -> Table:
    """Read the sheet that has the most filled cells, and those with its header or, if none has headings, its width."""
    sheets = read_sheets(content, name)
    if len(sheets) < 2:
        return table_of(name, SHEET, [], sheets[0].rows() if sheets else iter(()))
    if len({heading_language(sheet.name) for sheet in sheets if surely_names_language(sheet.name)}) > 1:
        names = ", ".join(sheet.name for sheet in sheets)
        raise InputError(f"{name} has a sheet for each language ({names:.200}); save each as a file of its own")
    main = max(sheets, key=Sheet.count_filled_cells)
    main_header = main.header_row().stripped
    parts: list[Iterator[TableRow]] = []
    for sheet in sheets:
        header = sheet.header_row()
        has_headings = has_known_headings(header.stripped) or has_known_headings(main_header)
        if header.stripped == main_header:
            parts.append(sheet.rows(start=header.line + 1 if parts else 1))
        elif sheet.width == main.width > 1 and not has_headings:
            warn(f"{name}: the sheet {sheet.name} is read as one table with {main.name}; {_ONE_SHEET}")
            parts.append(sheet.rows())
        else:
            warn(f"{name}: the sheet {sheet.name} is left out, as it has other columns than {main.name}; {_ONE_SHEET}")
    return table_of(name, SHEET, [], itertools.chain(*parts))


def read_sheets(content: bytes, name: str) -> list[Sheet]:
    """Read the visible sheets that hold something."""
    from multivec.data.io.formats.workbooks.cell_values import check_size, read_values  # calamine and lxml load slowly

    sheets, cells = [], 0
    for values in read_values(content, name):
        sheet = _sheet(values)
        if sheet.filled_rows:
            cells += max(sheet.filled_rows) * sheet.width
            check_size(cells, name)
            _fill_merged_cells(sheet, values)
            sheets.append(sheet)
    return sheets


def _sheet(values: "SheetValues") -> Sheet:
    filled_rows, filled_values, width = {}, {}, 0
    for number, row_values in values.rows:
        cells = list(map(cell_text, row_values))
        if "".join(cells).strip():
            filled_rows[number], filled_values[number] = cells, row_values
            if "".join(cells[width:]).strip():
                width = max(index for index, cell in enumerate(cells) if cell.strip()) + 1
    label = "" if values.is_only_sheet else values.name
    return Sheet(values.name, label, values.first_column, width, filled_rows, filled_values)


def _fill_merged_cells(sheet: Sheet, values: "SheetValues") -> None:
    """Give a cell that is merged down several rows to each of those rows, unless the row is otherwise empty."""
    numbers = list(sheet.filled_rows)
    for rows, columns in values.merged_ranges:
        index = columns.start - sheet.first_column
        top_row = sheet.filled_rows.get(rows.start, [])
        if 0 <= index < len(top_row):
            below_top, end = bisect.bisect_right(numbers, rows.start), bisect.bisect_left(numbers, rows.stop)
            for number in numbers[below_top:end]:
                _set_cell(sheet.filled_rows[number], index, top_row[index])
                _set_cell(sheet.row_values[number], index, sheet.row_values[rows.start][index])


def _set_cell(row: list[Any], index: int, cell: Any) -> None:
    row += [""] * (index + 1 - len(row))
    row[index] = cell
