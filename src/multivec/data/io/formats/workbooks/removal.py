"""Copying an xlsx file without its rejected pairs. Only what must change is edited, so charts and the like stay.

The rejected rows are deleted if nothing in the workbook refers to a row by its number. Otherwise they stay in place,
and their cells are emptied. `traces` then removes the copies that Excel keeps of those cells' texts.
"""

import re
from collections.abc import Collection, Mapping
from typing import IO, Any

from lxml import etree

from multivec.base.errors import InputError
from multivec.base.system.files import read_chunks
from multivec.data.io.formats.workbooks import traces
from multivec.data.io.formats.workbooks.archive import (
    DAMAGE_ERRORS,
    WORKBOOK,
    XlsxArchive,
    numbered_rows,
    relationships_part,
    sheet_cells,
)
from multivec.data.io.formats.workbooks.reading import Sheet, read_sheets
from multivec.data.io.formats.workbooks.references import CellRange, Position, move_formula
from multivec.data.io.formats.xml_parsing import local_name
from multivec.data.io.records import Place

# The elements of a sheet that stay right when rows move.
_INDEPENDENT_OF_ROWS = re.compile(
    "sheet(Pr|Views|FormatPr|Data|Protection)|dimension|cols|phoneticPr|printOptions|page(Margins|Setup)|headerFooter"
    "|ignoredErrors"
)
# This part lists the cells that have formulas. Excel makes it anew if it is missing, but refuses a stale one.
_CALCULATION_CHAIN = "calcChain.xml"
# The types of a cell whose text is a shared string or stands in the cell.
_TEXT_TYPES = ("s", "inlineStr")


def remove_rejected(path: str, _encoding: str | None, out: IO[bytes], rejected: Collection[Place]) -> None:
    content = b"".join(read_chunks(path))
    sheets = read_sheets(content, path)
    try:
        archive = XlsxArchive(content)
        _remove(archive, sheets, rejected, path)
        _request_recalculation(archive)
        saved = archive.save()
    except InputError:
        raise
    except DAMAGE_ERRORS as error:
        raise InputError(f"cannot write {path} again ({error}); open it in Excel and save it as .xlsx") from None
    out.write(saved)


def _remove(archive: XlsxArchive, sheets: list[Sheet], rejected: Collection[Place], path: str) -> None:
    parts = archive.sheet_parts()
    rows_can_move = not _depends_on_row_numbers(archive)
    shared_strings = traces.read_shared_strings(archive)
    emptied: dict[str, set[Position]] = {}
    removed_texts: set[str] = set()
    for sheet in sheets:
        if not (places := [place for place in rejected if place.sheet == sheet.label]):
            continue
        root = archive.edit(parts[sheet.name])
        cells = sheet_cells(root)
        removed_rows = {place.first for place in places if not place.row_stays}
        # These are the positions of the cells to empty.
        positions = {(place.first, sheet.first_column + index) for place in places for index in place.cells}
        positions |= _other_cells(cells, removed_rows, {column for _, column in positions}, rows_can_move)
        positions -= _shared_with_kept_rows(root, sheet, positions, removed_rows)
        removed_texts.update(traces.cell_text(cells[position], shared_strings) for position in positions & cells.keys())
        _detach_formulas(cells, positions, path)
        for position in positions & cells.keys():
            del cells[position][:]
            etree.strip_attributes(cells[position], "t", "cm", "vm")  # its type and metadata go; its style stays
        if rows_can_move:
            _delete_rows(root, removed_rows)
        emptied[sheet.name] = positions
    traces.remove_traces(archive, emptied, removed_texts, shared_strings)


def _depends_on_row_numbers(archive: XlsxArchive) -> bool:
    """Tell whether the workbook has macros, pivot tables, names, formulas or anything else that is tied to a cell."""
    if any(re.search("vbaProject|pivotCache", name) for name in archive.names):
        return True
    if archive.part(WORKBOOK).find(".//{*}definedName") is not None:
        return True
    for sheet in map(archive.part, archive.sheet_parts().values()):
        if sheet.find(".//{*}f") is not None:
            return True
        if not all(_INDEPENDENT_OF_ROWS.fullmatch(local_name(child)) for child in sheet.iterchildren("{*}*")):
            return True
    return False


def _other_cells(
    cells: Mapping[Position, Any], removed_rows: set[int], pair_columns: set[int], rows_can_move: bool
) -> set[Position]:
    """Find the other cells of the removed rows that are to be emptied along with the pair's.

    A row that stays in place loses only its texts, because formulas and charts may need its numbers. What stands beyond
    an empty column is not part of the table, and stays too.
    """
    in_rows = {position for position in cells if position[0] in removed_rows}
    if rows_can_move or not in_rows:
        return in_rows
    used_columns = {column for _, column in cells}
    left, right = min(pair_columns), max(pair_columns)
    while left - 1 in used_columns:
        left -= 1
    while right + 1 in used_columns:
        right += 1
    return {
        position for position in in_rows if left <= position[1] <= right and cells[position].get("t") in _TEXT_TYPES
    }


def _shared_with_kept_rows(root: Any, sheet: Sheet, positions: set[Position], removed_rows: set[int]) -> set[Position]:
    """Find the merged cells among the positions that a kept row still needs. Their value is in their top left cell."""
    needed = set()
    for merged in root.iterfind("{*}mergeCells/{*}mergeCell"):
        rows, columns = CellRange.parse(merged.get("ref", ""))
        top_left = rows.start, columns.start
        kept_rows = (row for row in rows if row in sheet.filled_rows and row not in removed_rows)
        if top_left in positions and any((row, columns.start) not in positions for row in kept_rows):
            needed.add(top_left)
    return needed


def _detach_formulas(cells: Mapping[Position, Any], positions: set[Position], path: str) -> None:
    """Give a formula of its own to each cell that shares the formula of a cell that is about to be emptied."""
    # Cells that share a formula have the same attribute `si`, and only the first of them stores the formula's text.
    lost_formulas: dict[str, tuple[str, Position]] = {}
    for position, cell in cells.items():
        if (formula := cell.find("{*}f")) is None:
            continue
        group, span = formula.get("si"), formula.get("ref", "")
        if formula.get("t") == "array" and ":" in span:
            if any(map(CellRange.parse(span).holds, positions)):
                raise InputError(f"{path}: one formula gives all the texts in {span}; paste them as values")
        elif group and formula.text and position in positions:
            lost_formulas[group] = formula.text, position
        elif group in lost_formulas:
            formula.attrib.clear()
            formula.text = move_formula(*lost_formulas[group], position)


def _delete_rows(sheet: Any, numbers: set[int]) -> None:
    """Delete rows, and move the later ones up."""
    deleted = 0
    for number, row in numbered_rows(sheet.findall("{*}sheetData/{*}row")):
        if number in numbers:
            row.getparent().remove(row)
            deleted += 1
        elif deleted:
            row.set("r", str(number - deleted))
            for cell in row.iterfind("{*}c[@r]"):
                cell.set("r", f"{cell.get('r').rstrip('0123456789')}{number - deleted}")
    for dimension in sheet.iterfind("{*}dimension[@ref]"):  # The used range, such as A1:C9, ends earlier too.
        if corners := re.fullmatch(r"(.*:\D+)(\d+)", dimension.get("ref")):
            dimension.set("ref", f"{corners[1]}{max(int(corners[2]) - deleted, 1)}")


def _request_recalculation(archive: XlsxArchive) -> None:
    """Have Excel compute all formulas when it opens the file, since the stored results are those of the old cells."""
    for settings in archive.edit(WORKBOOK).iterfind("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
    archive.names = [name for name in archive.names if not name.endswith(_CALCULATION_CHAIN)]
    for index in archive.edit(relationships_part(WORKBOOK)), archive.edit("[Content_Types].xml"):
        index[:] = [entry for entry in index if not any(value.endswith(_CALCULATION_CHAIN) for value in entry.values())]
