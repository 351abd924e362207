"""A file as a table, whether it is text, a spreadsheet, Parquet or Arrow. Its content decides."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace

from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import COLUMNAR, OFFICE_DOCUMENT, PathLike, display_name, with_head
from multivec.data.io.blocks import lines_of
from multivec.data.io.formats.delimited import read_table
from multivec.data.io.formats.parquet import read_columnar
from multivec.data.io.formats.workbooks import read_workbook
from multivec.data.io.tables.table import FORMULA, JSON_EXTENSIONS, WHOLE, Table, TableRow

TABLE_EXTENSIONS = ("csv", "tsv", *JSON_EXTENSIONS, "xlsx", "xls", "ods", "parquet", "arrow", "feather")


def is_binary_table(head: bytes) -> bool:
    return bool(OFFICE_DOCUMENT.match(head) or COLUMNAR.match(head))


def open_table(
    path: PathLike,
    head: bytes,
    chunks: Iterator[bytes],
    encoding: str | None,
    least: int,
    fallback: str,
    lone: Sequence[str] = (),
) -> Table:
    """The arguments after `encoding` are `read_table`'s, for text."""
    if is_binary_table(head):
        return _binary_table(path, head, chunks)
    table = read_table(path, whole_lines(chunks, display_name(path), encoding), least, fallback, lone)
    if head.startswith(codecs.BOM_UTF8) and table.separator in (",", ";", WHOLE):  # CSV that is meant for spreadsheets
        return replace(table, sample=list(map(_unguarded, table.sample)), rest=map(_unguarded, table.rest))
    return table


def _unguarded(row: TableRow) -> TableRow:
    if "'" not in "".join(row.cells):
        return row
    return row._replace(cells=[cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in row.cells])


def table_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """A file's lines. Those of a binary table are its rows, with tabs between the cells."""
    head, chunks = with_head(path)
    if is_binary_table(head):
        return ("\t".join(row.cells) for row in _binary_table(path, head, chunks))
    return lines_of(whole_lines(chunks, display_name(path), encoding))


def _binary_table(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Table:
    if COLUMNAR.match(head):
        return read_columnar(path, head, chunks)
    return read_workbook(b"".join(chunks), display_name(path))
