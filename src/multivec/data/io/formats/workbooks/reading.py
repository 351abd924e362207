"""Excel and OpenDocument spreadsheets as one table: the largest sheet, and those that continue it."""

import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from multivec.base.errors import InputError, warn
from multivec.data.io.tables.headings import has_known_headings, heading_language, surely_names_language
from multivec.data.io.tables.table import SHEET, Table, TableRow, cell_text, table_of

_MAX_CELLS = 50_000_000
_ONE_SHEET = "to read one sheet alone, save it as a file of its own"


class _Sheet(NamedTuple):
    name: str
    rows: list[TableRow]

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    @property
    def top(self) -> TableRow:
        """The row that is its header, if it has one."""
        rows = self.rows[:30]
        full = (row for row in rows if row.filled >= min(self.width, 2))
        return next(itertools.chain((row for row in rows if has_known_headings(row.stripped)), full, rows))


def read_workbook(content: bytes, name: str) -> Table:
    sheets = list(_sheets(content, name))
    main = max(sheets, key=lambda sheet: sum(row.filled for row in sheet.rows), default=None)
    langs = {heading_language(sheet.name) for sheet in sheets if surely_names_language(sheet.name)}
    if len(langs) > 1:
        names = ", ".join(sheet.name for sheet in sheets)
        raise InputError(f"{name} has a sheet for each language ({names:.200}); save each as a file of its own")
    rows: list[TableRow] = []
    for sheet in sheets:
        assert main is not None
        if sheet.top.stripped == main.top.stripped:
            rows += sheet.rows[sheet.rows.index(sheet.top) + 1 :] if rows else sheet.rows
        elif sheet.width == main.width > 1 and not any(has_known_headings(one.top.stripped) for one in (sheet, main)):
            warn(f"{name}: the sheet {sheet.name} is read as one table with {main.name}; {_ONE_SHEET}")
            rows += sheet.rows
        else:
            warn(f"{name}: the sheet {sheet.name} is left out, for other columns than in {main.name}; {_ONE_SHEET}")
    return table_of(name, SHEET, [], iter(rows))


def _sheets(content: bytes, name: str) -> Iterator[_Sheet]:
    """Those that are visible and hold something."""
    import python_calamine as calamine

    cells_left = _MAX_CELLS
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if (about.typ, about.visible) != (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible):
                continue
            sheet, label = (
                book.get_sheet_by_name(about.name, load_merged_cells=False),
                about.name if book.sheet_names[1:] else "",
            )
            if sheet.start and (cells_left := cells_left - (sheet.start[0] + sheet.height) * sheet.width) < 0:
                raise InputError(
                    f"{name} spans more than the limit of {_MAX_CELLS:,} cells; delete stray cells, or save it as CSV"
                )
            if sheet.start:
                numbered = enumerate(sheet.to_python(), sheet.start[0] + 1)
                rows = [TableRow(line, list(map(cell_text, cells)), sheet=label) for line, cells in numbered]
                above = [TableRow(line + 1, [""] * sheet.width, sheet=label) for line in range(sheet.start[0])]
                yield _Sheet(about.name, above + rows)
    except calamine.CalamineError as error:
        raise InputError(
            f"cannot read {name} as a spreadsheet ({error}); save a spreadsheet again without a password, "
            "and any other office document as plain text in UTF-8"
        ) from None
