"""Reading the values of a workbook's cells with the library calamine.

calamine allocates a sheet's whole rectangle, so one stray cell in the last row would take gigabytes. An xlsx sheet that
is mostly empty is therefore packed first: its cells are moved together, and their real positions are kept aside.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import python_calamine as calamine
from lxml import etree

from multivec.base.errors import InputError
from multivec.data.io.formats.workbooks.archive import (
    DAMAGE_ERRORS,
    XlsxArchive,
    is_xlsx,
    numbered_cells,
    numbered_rows,
)
from multivec.data.io.formats.workbooks.references import CellRange, column_number

# The largest rectangle of cells that is read from one sheet.
MAX_CELLS = 50_000_000
# A sheet is packed if its rectangle has more cells than this, and more cells than its XML has bytes.
_MAX_UNPACKED_CELLS = 1_000_000
# The number of bytes of a sheet's XML that are scanned at once.
_SCAN_SIZE = 1 << 22
_CELL_COLUMN = re.compile(rb""" r=["']([A-Z]{1,3})\d""")
_ROW_NUMBER = re.compile(rb""" r=["'](\d+)""")
_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")

# For each row of a packed sheet, its real number and the real column of each of its cells.
_Positions = list[tuple[int, list[int]]]


class SheetValues(NamedTuple):
    """The values of one sheet. Rows and columns are counted from 1."""

    name: str
    first_column: int  # the column of each row's first value
    rows: Iterator[tuple[int, list[Any]]]  # each row's number and values; empty rows and last cells may be missing
    merged_ranges: list[CellRange]  # known only for xlsx
    is_only_sheet: bool


def read_values(content: bytes, name: str) -> Iterator[SheetValues]:
    """Yield each visible worksheet that has a value."""
    try:
        merged_ranges: dict[str, list[CellRange]] = {}
        packed_sheets: dict[str, _Positions] = {}
        if is_xlsx(content):
            archive = XlsxArchive(content)
            for sheet_name, part in archive.sheet_parts().items():
                is_sparse, merged_ranges[sheet_name] = _scan(archive, part) if part in archive.names else (False, [])
                if is_sparse:
                    packed_sheets[sheet_name] = _pack(archive, part)
            if packed_sheets:
                content = archive.save(zipfile.ZIP_STORED)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for metadata in book.sheets_metadata:
            if (metadata.typ, metadata.visible) != (
                calamine.SheetTypeEnum.WorkSheet,
                calamine.SheetVisibleEnum.Visible,
            ):
                continue
            sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=False)
            if not sheet.start:
                continue
            check_size(sheet.height * sheet.width, name)
            if metadata.name in packed_sheets:
                first_column, rows = _unpack(sheet.to_python(skip_empty_area=False), packed_sheets[metadata.name], name)
            else:
                top, left = sheet.start  # calamine counts from 0.
                first_column, rows = left + 1, enumerate(sheet.to_python(), top + 1)
            is_only_sheet = len(book.sheet_names) == 1
            yield SheetValues(metadata.name, first_column, rows, merged_ranges.get(metadata.name, []), is_only_sheet)
    except InputError:
        raise
    except (calamine.CalamineError, *DAMAGE_ERRORS) as error:
        raise InputError(
            f"cannot read {name} as a spreadsheet ({error}); save a spreadsheet again without a password, "
            "and any other office document as plain text in UTF-8"
        ) from None


def check_size(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{name} spans more than the limit of {MAX_CELLS:,} cells; delete stray cells, or save it as CSV"
        )


def _scan(archive: XlsxArchive, part: str) -> tuple[bool, list[CellRange]]:
    """Tell whether a sheet is mostly empty, and list its merged ranges. This is far faster than parsing the sheet."""
    last_row = size = 0
    columns, merged_ranges = {b"A"}, set()
    with archive.open(part) as stream:
        block = b""
        while chunk := stream.read(_SCAN_SIZE):
            block = block[-100:] + chunk  # the blocks overlap, so that no match is cut in two
            size += len(chunk)
            last_row = max([last_row, *map(int, _ROW_NUMBER.findall(block))])
            columns.update(_CELL_COLUMN.findall(block))
            merged_ranges.update(_MERGED_RANGE.findall(block))
    rectangle = last_row * max(column_number(letters.decode()) for letters in columns)
    is_sparse = rectangle > max(_MAX_UNPACKED_CELLS, size)
    return is_sparse, [CellRange.parse(reference.decode()) for reference in sorted(merged_ranges)]


def _pack(archive: XlsxArchive, part: str) -> _Positions:
    """Replace a sheet by one that has only its filled cells, and return their real positions.

    A row or cell without its attribute `r` (such as r="B7") directly follows the previous one, so that is removed.
    """
    positions, packed = [], io.BytesIO()
    packed.write(b"<worksheet><sheetData>")
    for number, row in numbered_rows(archive.stream(part, "row")):
        if cells := {column: cell for column, cell in numbered_cells(row) if len(cell)}:
            positions.append((number, list(cells)))
            row[:] = cells.values()
            etree.strip_attributes(row, "r")
            packed.write(etree.tostring(row))
    packed.write(b"</sheetData></worksheet>")
    archive.replace(part, packed.getvalue())
    return positions


def _unpack(
    packed_rows: list[list[Any]], positions: _Positions, name: str
) -> tuple[int, Iterator[tuple[int, list[Any]]]]:
    """Put the values of a packed sheet back in their columns. Return the first column and the rows."""
    first_column = min(min(columns) for _, columns in positions)
    check_size(sum(max(columns) for _, columns in positions), name)

    def rows() -> Iterator[tuple[int, list[Any]]]:
        for (number, columns), packed_values in zip(positions, packed_rows, strict=False):
            values = [""] * (max(columns) - first_column + 1)
            for column, value in zip(columns, packed_values, strict=False):
                values[column - first_column] = value
            yield number, values

    return first_column, rows()
