"""Opening and saving an xlsx file as a zip archive (ECMA-376, Office Open XML).

The archive's files are called parts, and most are XML. One part refers to another through a relationship, which has an
id and a type, and is listed in a `.rels` part.
"""

import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from lxml import etree

from multivec.data.io.formats.workbooks.references import Position, parse_cell

WORKBOOK = "xl/workbook.xml"
# What reading a damaged archive or part can raise.
DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, IndexError, ValueError)


def is_xlsx(content: bytes) -> bool:
    """Tell xlsx from the other spreadsheet formats. An archive lists its parts' names uncompressed."""
    return content.startswith(b"PK") and WORKBOOK.encode() in content


class XlsxArchive:
    """The parts of an xlsx file. `save` writes the edited parts anew, and copies the others as they are."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self.names = self._zip.namelist()
        self._parsed: dict[str, Any] = {}
        self._edited: set[str] = set()
        self._replaced: dict[str, bytes] = {}

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(name)

    def part(self, name: str) -> Any:
        """Return a part's root element. It is parsed once."""
        if name not in self._parsed:
            with self.open(name) as stream:
                self._parsed[name] = etree.parse(stream, etree.XMLParser(resolve_entities=False)).getroot()
        return self._parsed[name]

    def edit(self, name: str) -> Any:
        """Return a part's root element, and have `save` write it with any changes."""
        self._edited.add(name)
        return self.part(name)

    def replace(self, name: str, content: bytes) -> None:
        self._replaced[name] = content

    def related_parts(self, name: str, kind: str = "") -> dict[str, str]:
        """Map the id of each of a part's relationships to the part that it refers to.

        Only the relationships whose type ends in `kind`, such as "/styles", are included.
        """
        if relationships_part(name) not in self.names:
            return {}
        folder = posixpath.dirname(name)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in self.part(relationships_part(name)).iterchildren("{*}Relationship")
            if link.get("Type", "").endswith(kind)
        }

    def sheet_parts(self) -> dict[str, str]:
        """Map each sheet's name to its part."""
        parts = self.related_parts(WORKBOOK)
        sheets = self.part(WORKBOOK).iter("{*}sheet")
        return {sheet.get("name"): parts[key] for sheet in sheets if (key := relationship_id(sheet)) in parts}

    def stream(self, name: str, *tags: str) -> Iterator[Any]:
        """Yield a part's elements that have one of the names, in constant memory."""
        with self.open(name) as stream:
            for _, element in etree.iterparse(stream, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def save(self, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w") as archive:
            for name in self.names:
                entry = zipfile.ZipInfo(name)
                entry.compress_type = compression
                if name in self._replaced:
                    archive.writestr(entry, self._replaced[name])
                elif name in self._edited:
                    archive.writestr(entry, etree.tostring(self._parsed[name], encoding="UTF-8", standalone=True))
                else:
                    entry.file_size = self._zip.getinfo(name).file_size  # so that a large part gets ZIP64's header
                    with self.open(name) as source, archive.open(entry, "w") as copy:
                        shutil.copyfileobj(source, copy)
        return saved.getvalue()


def relationships_part(name: str) -> str:
    folder, file_name = posixpath.split(name)
    return f"{folder}/_rels/{file_name}.rels"


def relationship_id(element: Any) -> str:
    """Return an element's `r:id`, whose namespace differs between the transitional and the strict format."""
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def numbered_rows(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Yield each `row` element with its number. A row that gives no number follows the previous one."""
    number = 0
    for row in rows:
        number = int(row.get("r", number + 1))
        yield number, row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    """Yield each cell of a row with its column. A cell that gives no reference follows the previous one."""
    column = 0
    for cell in row.iterchildren("{*}c"):
        reference = cell.get("r")
        column = parse_cell(reference)[1] if reference else column + 1
        yield column, cell


def sheet_cells(sheet: Any) -> dict[Position, Any]:
    """Map the position of each cell that has a value or a formula to its element."""
    rows = numbered_rows(sheet.iterfind("{*}sheetData/{*}row"))
    return {(number, column): cell for number, row in rows for column, cell in numbered_cells(row) if len(cell)}
