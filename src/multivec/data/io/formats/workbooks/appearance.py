"""Reading how an xlsx file shows its cells: their number formats, and which rows and columns are hidden.

A command that copies its input's cells to a new workbook needs these. Without its format, the postcode 01067 would
become 1067, and 25% would become 0.25.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from multivec.base.errors import InputError
from multivec.data.io.formats.workbooks.archive import (
    DAMAGE_ERRORS,
    WORKBOOK,
    XlsxArchive,
    numbered_cells,
    numbered_rows,
)
from multivec.data.io.formats.workbooks.reading import Sheet, read_sheets
from multivec.data.io.formats.workbooks.references import Position
from multivec.data.io.formats.xml_parsing import local_name
from multivec.data.io.records import Appearance, NumberFormat, SheetCell
from multivec.data.io.tables.table import TableRow

# The two ways in which XML Schema writes true.
_TRUE = ("1", "true")


class _SheetAppearance(NamedTuple):
    """How one sheet shows its cells. Rows and columns are the sheet's own, counted from 1."""

    first_column: int  # the column in which the table starts
    number_formats: dict[Position, NumberFormat]
    column_widths: dict[int, float]
    hidden_columns: set[int]
    hidden_rows: set[int]


def appearance_reader(content: bytes, name: str) -> Callable[[TableRow], list[SheetCell]]:
    """Return a function that takes a row of this workbook's table, and gives its cells as `SheetCell`s."""
    sheets = read_sheets(content, name)
    try:
        archive = XlsxArchive(content)
        parts, formats = archive.sheet_parts(), _number_formats(archive)
        appearances = {sheet.label: _read_appearance(archive, parts[sheet.name], formats, sheet) for sheet in sheets}
    except DAMAGE_ERRORS as error:
        raise InputError(f"cannot read the cell formats of {name} ({error}); save it again as .xlsx") from None
    return partial(_sheet_cells, appearances)


def _number_formats(archive: XlsxArchive) -> dict[str, NumberFormat]:
    """Map each cell style's index, as a cell's `s` gives it, to its number format. The general format is left out."""
    formats: dict[str, NumberFormat] = {}
    for part in archive.related_parts(WORKBOOK, "/styles").values():
        styles = archive.part(part)
        custom = {item.get("numFmtId"): item.get("formatCode") for item in styles.iterfind("{*}numFmts/{*}numFmt")}
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            format_id = style.get("numFmtId", "0")
            if number_format := custom.get(format_id) or int(format_id):
                formats[str(index)] = number_format
    return formats


def _read_appearance(
    archive: XlsxArchive, part: str, formats: dict[str, NumberFormat], sheet: Sheet
) -> _SheetAppearance:
    appearance = _SheetAppearance(sheet.first_column, {}, {}, set(), set())
    for element in archive.stream(part, "col", "row"):
        if local_name(element) == "row":  # the columns are described before the first row
            break
        _note_columns(element, appearance, last_column=sheet.first_column + sheet.width - 1)
    for number, row in numbered_rows(archive.stream(part, "row")):
        if row.get("hidden") in _TRUE:
            appearance.hidden_rows.add(number)
        if formats and number in sheet.filled_rows:
            for column, cell in numbered_cells(row):
                if number_format := formats.get(cell.get("s", "0")):
                    appearance.number_formats[number, column] = number_format
    return appearance


def _note_columns(columns: Any, sheet: _SheetAppearance, last_column: int) -> None:
    """Note what a `col` element says about a run of columns."""
    for column in range(int(columns.get("min", 1)), min(int(columns.get("max", 0)), last_column) + 1):
        if width := columns.get("width"):
            sheet.column_widths[column] = float(width)
        if columns.get("hidden") in _TRUE or sheet.column_widths.get(column) == 0:
            sheet.hidden_columns.add(column)


def _sheet_cells(appearances: dict[str, _SheetAppearance], row: TableRow) -> list[SheetCell]:
    sheet = appearances[row.sheet]
    cells = []
    for index, text in enumerate(row.cells):
        column, value = sheet.first_column + index, row.typed_value(index)
        appearance = Appearance(
            number_format=sheet.number_formats.get((row.line, column)),
            column_width=sheet.column_widths.get(column),
            is_column_hidden=column in sheet.hidden_columns,
            is_row_hidden=row.line in sheet.hidden_rows,
        )
        number_format = appearance.number_format
        if value is not None and text.isdecimal() and re.fullmatch("0+", str(number_format)):
            text = text.zfill(len(str(number_format)))  # CSV keeps the leading zeros too
        cells.append(SheetCell(text, value, appearance))
    return cells
