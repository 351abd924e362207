"""Removing what an xlsx file still holds of a cell's text after the cell has been emptied.

Excel keeps texts in a table of shared strings. It keeps copies in formulas' stored results, in the caches of charts and
pivot tables, and in filters. A cell's comments and hyperlink are stored apart from the cell too.

In a sheet's XML, a cell's `f` is its formula, `v` its value and `is` an inline string. Its attribute `t` is "s" if the
value is the index of a shared string, and "str" if the value is a formula's text result.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from multivec.data.io.formats.workbooks.archive import (
    WORKBOOK,
    XlsxArchive,
    relationship_id,
    relationships_part,
    sheet_cells,
)
from multivec.data.io.formats.workbooks.references import Position, move_formula, parse_cell, referenced_cells

# A removed text of at least this many characters is looked for within a formula's result. A shorter one must equal it.
_MIN_QUOTE_LENGTH = 12
_PARTS_WITH_COPIES = re.compile(r"xl/(charts|pivotCache|tables|worksheets)/[^/]*\.xml")
# The box of a comment. VML is not always well-formed XML, so it is edited as text. Its rows and columns start at 0.
_VML_SHAPE = re.compile(rb"(?s)<(\w+):shape\s.*?</\1:shape>")
_VML_CELL = re.compile(rb'(?s)ObjectType="Note".*?:Row>(\d+)<.*?:Column>(\d+)<')

# A sheet's name and a position on it.
_Address = tuple[str, Position]


def read_shared_strings(archive: XlsxArchive) -> list[str]:
    parts = archive.related_parts(WORKBOOK, "/sharedStrings").values()
    return [_string_text(item) for part in parts for item in archive.part(part).iterchildren("{*}si")]


def cell_text(cell: Any, shared_strings: list[str]) -> str:
    """Return the text that a cell holds or that its formula gave. A number has none."""
    if (inline := cell.find("{*}is")) is not None:
        return _string_text(inline)
    value = cell.findtext("{*}v", "")
    if cell.get("t") == "s" and value:
        return shared_strings[int(value)]
    return value if cell.get("t") == "str" else ""


def _string_text(string: Any) -> str:
    """Join a string's formatted runs, without its phonetic guide."""
    return "".join(part.text or "" for part in [*string.iterchildren("{*}t"), *string.iterfind("{*}r/{*}t")])


def remove_traces(
    archive: XlsxArchive, emptied: Mapping[str, set[Position]], removed_texts: set[str], shared_strings: list[str]
) -> None:
    """Remove the copies of the `removed_texts`. `emptied` has the cells that held them, by the name of their sheet."""
    if not emptied:
        return
    parts = archive.sheet_parts()
    cells = {
        (sheet, position): cell
        for sheet, part in parts.items()
        for position, cell in sheet_cells(archive.part(part)).items()
    }
    # A text that a remaining cell holds too is not looked for.
    constants = (cell for cell in cells.values() if cell.find("{*}f") is None)
    kept_texts = {"", *(cell_text(cell, shared_strings) for cell in constants)}
    vanished_texts = removed_texts - kept_texts
    for address in _stale_results(cells, emptied, vanished_texts, shared_strings):
        archive.edit(parts[address[0]])  # This marks the cell's sheet as changed.
        vanished_texts.add(cell_text(cells[address], shared_strings))
        cells[address][:] = cells[address].findall("{*}f")  # The formula stays, and its stored result goes.
        cells[address].attrib.pop("t", None)
    _blank_unused_strings(archive, [cell for cell in cells.values() if cell.get("t") == "s"])
    _replace_copies(archive, vanished_texts - kept_texts)
    for sheet, positions in emptied.items():
        _remove_comments(archive, parts[sheet], positions)
        _remove_hyperlinks(archive, parts[sheet], positions)


def _stale_results(
    cells: Mapping[_Address, Any],
    emptied: Mapping[str, set[Position]],
    vanished_texts: set[str],
    shared_strings: list[str],
) -> list[_Address]:
    """Find the formulas whose stored text quotes a removed text, or that depend on an emptied cell.

    Only references to single cells are followed, and not ranges. Other results stay, because programs that do not
    compute formulas would read those cells as empty.
    """
    texts_by_prefix = defaultdict[str, list[str]](list)
    for text in map(str.casefold, vanished_texts):
        texts_by_prefix[text[:_MIN_QUOTE_LENGTH]].append(text)

    def quotes_removed_text(result: str) -> bool:
        starts = range(max(len(result) - _MIN_QUOTE_LENGTH, 0) + 1)
        candidates = ((start, texts_by_prefix.get(result[start : start + _MIN_QUOTE_LENGTH], ())) for start in starts)
        return any(result.startswith(text, start) for start, texts in candidates for text in texts)

    dependents = defaultdict[_Address, list[_Address]](list)
    stale = set()
    for address, formula in _formulas(cells):
        if result := cell_text(cells[address], shared_strings):
            for precedent in referenced_cells(formula, address[0]):
                dependents[precedent].append(address)
            if quotes_removed_text(result.casefold()):
                stale.add(address)
    # A formula is also stale if it depends, directly or through others, on a stale or an emptied cell.
    waiting = [*stale, *((sheet, position) for sheet, positions in emptied.items() for position in positions)]
    while waiting:
        for dependent in dependents.pop(waiting.pop(), []):
            stale.add(dependent)
            waiting.append(dependent)
    return sorted(stale)


def _formulas(cells: Mapping[_Address, Any]) -> Iterator[tuple[_Address, str]]:
    """Yield each formula. One that was filled down is stored only in its first cell, and is adjusted for the others."""
    shared: dict[tuple[str, str], tuple[str, Position]] = {}
    for (sheet, position), cell in cells.items():
        if (formula := cell.find("{*}f")) is None:
            continue
        group = sheet, formula.get("si")
        if formula.text:
            shared[group] = formula.text, position
            yield (sheet, position), formula.text
        elif group[1] and group in shared:
            yield (sheet, position), move_formula(*shared[group], position)


def _blank_unused_strings(archive: XlsxArchive, string_cells: list[Any]) -> None:
    """Blank the shared strings that no cell uses. They keep their places, so that no other sheet has to change."""
    used = {int(index) for cell in string_cells if (index := cell.findtext("{*}v"))}
    for part in archive.related_parts(WORKBOOK, "/sharedStrings").values():
        table = archive.edit(part)
        table.set("count", str(len(string_cells)))
        for index, item in enumerate(table.iterchildren("{*}si")):
            if index not in used:  # Its content becomes one empty `t`, in the same namespace.
                item[:] = [item.makeelement(item.tag.removesuffix("si") + "t")]


def _replace_copies(archive: XlsxArchive, vanished_texts: set[str]) -> None:
    """Replace the removed texts in charts, pivot tables and filters. A pivot table's items must stay distinct."""
    stand_ins = {text: f"(removed {number})" for number, text in enumerate(sorted(vanished_texts), 1)}
    for name in filter(_PARTS_WITH_COPIES.fullmatch, archive.names):
        root = archive.part(name)
        # A chart caches its texts below `strCache` or `lvl`. A pivot table's item is an `s`.
        for point in [*root.iterfind(".//{*}strCache//{*}v"), *root.iterfind(".//{*}lvl//{*}*")]:
            if point.text in vanished_texts:
                point.text = ""
                archive.edit(name)
        for item in root.iter("{*}s", "{*}filter", "{*}customFilter"):
            for attribute in ("v", "val"):
                if item.get(attribute) in vanished_texts:
                    item.set(attribute, stand_ins[item.get(attribute)])
                    archive.edit(name)


def _remove_comments(archive: XlsxArchive, sheet_part: str, positions: set[Position]) -> None:
    for kind in ("/comments", "/threadedComment"):
        for part in archive.related_parts(sheet_part, kind).values():
            for comment in list(archive.part(part).iter("{*}comment", "{*}threadedComment")):
                if parse_cell(comment.get("ref", "")) in positions:
                    comment.getparent().remove(comment)
                    archive.edit(part)

    def unless_emptied(shape: re.Match[bytes]) -> bytes:
        cell = _VML_CELL.search(shape[0])
        return b"" if cell and (int(cell[1]) + 1, int(cell[2]) + 1) in positions else shape[0]

    for part in archive.related_parts(sheet_part, "/vmlDrawing").values():
        with archive.open(part) as stream:
            archive.replace(part, _VML_SHAPE.sub(unless_emptied, stream.read()))


def _remove_hyperlinks(archive: XlsxArchive, sheet_part: str, positions: set[Position]) -> None:
    sheet = archive.part(sheet_part)
    if (links := sheet.find("{*}hyperlinks")) is None:
        return
    old_ids = set(map(relationship_id, links))
    # A link that covers a range of cells, such as A1:B5, stays.
    links[:] = [link for link in links if ":" in link.get("ref", ":") or parse_cell(link.get("ref")) not in positions]
    if unused_ids := old_ids - set(map(relationship_id, links)) - {""}:
        relationships = archive.edit(relationships_part(sheet_part))
        relationships[:] = [target for target in relationships if target.get("Id") not in unused_ids]
    if not len(links):  # the schema forbids an empty list
        sheet.remove(links)
