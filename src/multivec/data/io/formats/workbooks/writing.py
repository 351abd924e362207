"""Writing a table as a new xlsx file. Text stays text, and never becomes a formula, a link or a number."""

import datetime
import numbers
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

import xlsxwriter

from multivec.base.errors import InputError
from multivec.data.io.records import Appearance, NumberFormat, SheetCell

# Excel's limits.
_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767
# Excel would round a number of this size, such as a long id, so it is written as text.
_MAX_EXACT_NUMBER = 1e15
_DATE_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


def write_workbook(stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write the rows in constant memory. When a sheet is full, they continue on a new one below the same header."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "table.xlsx")
        try:
            with xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                sheet = _SheetWriter(book, header)
                for row in rows:
                    if sheet.row_count == _MAX_ROWS:
                        sheet = _SheetWriter(book, header)
                    sheet.write_row(row)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the system's own error, such as a full disk
        with draft.open("rb") as written:
            copyfileobj(written, stream)


class _SheetWriter:
    """Adds a sheet to a workbook, and fills it row by row."""

    def __init__(self, book: Any, header: Sequence[str]) -> None:
        self._book, self._sheet = book, book.add_worksheet()
        self._styles: dict[NumberFormat, Any] = {}
        self._columns: dict[int, tuple[float | None, bool]] = {}  # each column's width, and whether it is hidden
        self.row_count = 0
        self.write_row(header)

    def write_row(self, row: Sequence[Any]) -> None:
        for column, cell in enumerate(row):
            if not isinstance(cell, SheetCell):
                self._write_cell(column, "" if cell is None else str(cell), cell, None)
                continue
            if appearance := cell.appearance:
                self._set_column(column, appearance.column_width, appearance.is_column_hidden)
                if appearance.is_row_hidden:
                    self._sheet.set_row(self.row_count, options={"hidden": True})
            self._write_cell(column, cell.text, cell.value, appearance)
        self.row_count += 1

    def _write_cell(self, column: int, text: str, value: Any, appearance: Appearance | None) -> None:
        """Write the value if Excel has its type, or else the text."""
        position = self.row_count, column
        number_format = appearance.number_format if appearance else None
        if isinstance(value, bool):
            self._sheet.write_boolean(*position, value)
        elif isinstance(value, numbers.Real) and appearance:  # It comes from a workbook, so Excel can hold it exactly.
            self._sheet.write_number(*position, value, self._style(number_format))
        elif isinstance(value, numbers.Real) and abs(float(value)) < _MAX_EXACT_NUMBER:
            self._sheet.write_number(*position, float(text))  # by its text, so that a float32 gains no digits
        elif _is_excel_date(value) or (isinstance(value, datetime.timedelta) and number_format):
            self._sheet.write_datetime(*position, value, self._style(number_format or _DATE_FORMATS[type(value)]))
            self._set_column(column, len(text) + 1)  # a date that does not fit is shown as ####
        elif len(text) > _MAX_CELL_CHARACTERS:
            raise InputError(
                f"a cell holds {_MAX_CELL_CHARACTERS:,} characters, too few for {text[:40]!r}...; write .tsv"
            )
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
            self._sheet.write_rich_string(*position, text[0], text[1], text[2:])  # This needs three or more pieces.
        else:
            self._sheet.write_string(*position, text)

    def _style(self, number_format: NumberFormat | None) -> Any:
        if number_format and number_format not in self._styles:
            self._styles[number_format] = self._book.add_format({"num_format": number_format})
        return self._styles[number_format] if number_format else None

    def _set_column(self, column: int, min_width: float | None, hide: bool = False) -> None:
        """Widen or hide a column. It never gets narrower, or visible again."""
        old_width, was_hidden = self._columns.get(column, (None, False))
        width, is_hidden = max(old_width or 0, min_width or 0) or None, was_hidden or hide
        if (width, is_hidden) != (old_width, was_hidden):
            self._columns[column] = width, is_hidden
            self._sheet.set_column(column, column, width, options={"hidden": is_hidden})


def _is_excel_date(value: Any) -> bool:
    """Tell whether Excel can hold a date or time. It has no time zones, and its dates are wrong before March 1900."""
    return type(value) in _DATE_FORMATS and not getattr(value, "tzinfo", None) and getattr(value, "year", 1901) > 1900
