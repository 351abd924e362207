"""An Excel workbook without some of its pairs. Only their sheets are edited, so charts and the like stay as they are.

Rows close up only if nothing in the workbook goes by a row's number. Otherwise the pairs' cells are emptied.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Collection, Iterator
from typing import IO, Any

from lxml import etree

from multivec.base.errors import InputError
from multivec.base.system.files import read_chunks
from multivec.data.io.formats.xml_parsing import local_name
from multivec.data.io.records import Place

_BOOK, _PARTS, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
_PLAIN = re.compile(  # the parts of a sheet that stay right when rows move
    "sheet(Pr|Views|FormatPr|Data|Protection)|dimension|cols|phoneticPr|printOptions|page(Margins|Setup)|headerFooter"
    "|ignoredErrors"
)
_CHAIN = "calcChain.xml"  # lists the cells that have formulas; Excel makes it anew, but refuses a stale one


def cut_workbook(path: str, _encoding: str | None, out: IO[bytes], places: Collection[Place]) -> None:
    content = b"".join(read_chunks(path))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
            edited = _edited_parts(path, old, content, places)
            for name in (name for name in old.namelist() if not name.endswith(_CHAIN)):
                (entry := zipfile.ZipInfo(name)).compress_type = zipfile.ZIP_DEFLATED
                if name in edited:
                    new.writestr(entry, etree.tostring(edited[name], encoding="UTF-8", standalone=True))
                else:
                    entry.file_size = old.getinfo(name).file_size
                    with old.open(name) as source, new.open(entry, "w") as copy:
                        shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, etree.XMLSyntaxError, KeyError) as error:
        raise InputError(f"cannot write {path} again ({error}); open it in Excel and save it as .xlsx") from None
    out.write(saved.getbuffer())


def _edited_parts(path: str, archive: zipfile.ZipFile, content: bytes, places: Collection[Place]) -> dict[str, Any]:
    import python_calamine as calamine

    def parsed(name: str) -> Any:
        with archive.open(name) as stream:
            return etree.parse(stream, etree.XMLParser(resolve_entities=False)).getroot()

    edited = {name: parsed(name) for name in (_BOOK, _PARTS, _TYPES)}
    for entry in [*edited[_PARTS], *edited[_TYPES]]:
        if any(value.endswith(_CHAIN) for value in entry.values()):
            entry.getparent().remove(entry)
    for settings in edited[_BOOK].iterfind("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")  # the stored results are those of the old cells
    parts = _sheet_parts(edited[_BOOK], edited[_PARTS])
    sheets = {title: parsed(part) for title, part in parts.items()}
    may_move = not _goes_by_rows(archive, edited[_BOOK], sheets.values())
    values = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    for title, sheet in sheets.items():
        if own := {place.first: place for place in places if place.sheet in ("", title)}:
            margin = (values.get_sheet_by_name(title, load_merged_cells=False).start or (0, 0))[1]
            _empty(path, sheet, {(row, margin + cell + 1) for row, place in own.items() for cell in place.cells})
            if may_move:
                _close_up(sheet, {row for row, place in own.items() if not place.row_stays})
            edited[parts[title]] = sheet
    return edited


def _sheet_parts(book: Any, relations: Any) -> dict[str, str]:
    """Each sheet's file in the archive, by its title."""
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    found = {
        sheet.get("name"): targets[sheet.xpath("string(@*[local-name()='id'])")] for sheet in book.iter("{*}sheet")
    }
    return {title: target[1:] if target.startswith("/") else f"xl/{target}" for title, target in found.items()}


def _goes_by_rows(archive: zipfile.ZipFile, book: Any, sheets: Collection[Any]) -> bool:
    return (
        any(re.search("vbaProject|pivotCache", name) for name in archive.namelist())
        or book.find(".//{*}definedName") is not None
        or any(sheet.find(".//{*}f") is not None for sheet in sheets)
        or not all(_PLAIN.fullmatch(local_name(part)) for sheet in sheets for part in sheet.iterchildren("{*}*"))
    )


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    """A row that does not give its number is the next one."""
    number = 0
    for row in sheet.findall("{*}sheetData/{*}row"):
        yield (number := int(row.get("r", number + 1))), row


def _cells(sheet: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    """With its row and column, from 1."""
    from openpyxl.utils import coordinate_to_tuple

    for number, row in _rows(sheet):
        column = 0
        for cell in row.iterchildren("{*}c"):
            yield (number, column := coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1), cell


def _empty(path: str, sheet: Any, doomed: set[tuple[int, int]]) -> None:
    """The cells keep their formats. Those that only refer to an emptied cell's formula get copies of their own."""
    from openpyxl.formula.translate import Translator
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.cell_range import CellRange

    lost: dict[str, Any] = {}
    for place, cell in _cells(sheet):
        if (formula := cell.find("{*}f")) is not None:
            name, group = f"{get_column_letter(place[1])}{place[0]}", formula.get("si")
            if formula.get("t") == "array" and ":" in (span := formula.get("ref", "")):
                if not doomed.isdisjoint(CellRange(span).cells):
                    raise InputError(f"{path}: one formula gives all the texts in {span}; paste them as values")
            elif group and formula.text and place in doomed:
                lost[group] = Translator(f"={formula.text}", name)
            elif group in lost:
                formula.attrib.clear()
                formula.text = lost[group].translate_formula(name)[1:]
        if place in doomed:
            del cell[:]
            etree.strip_attributes(cell, "t", "cm", "vm")


def _close_up(sheet: Any, doomed: set[int]) -> None:
    gone = 0
    for number, row in _rows(sheet):
        if number in doomed:
            row.getparent().remove(row)
            gone += 1
        elif gone:
            row.set("r", str(number - gone))
            for cell in row.iterfind("{*}c[@r]"):
                cell.set("r", f"{cell.get('r').rstrip('0123456789')}{number - gone}")
    for size in sheet.iterfind("{*}dimension[@ref]"):
        size.set("ref", re.sub(r"(:\D+)(\d+)", lambda end: f"{end[1]}{max(int(end[2]) - gone, 1)}", size.get("ref")))
