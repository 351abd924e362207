"""Opening a file as a `Table`. Its first bytes tell whether it is text, a spreadsheet, Parquet or Arrow.

Here and elsewhere, `head` is a file's first bytes and `chunks` is all of its bytes, as `with_head` returns them.
"""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace

from multivec.base.system.decoding import each_line, whole_lines
from multivec.base.system.files import COLUMNAR, OFFICE_DOCUMENT, PathLike, display_name, with_head
from multivec.data.io.formats.delimited import read_table
from multivec.data.io.formats.parquet import read_columnar
from multivec.data.io.formats.workbooks import read_workbook
from multivec.data.io.tables.table import FORMULA, JSON_EXTENSIONS, NO_SEPARATOR, Table, TableRow

TABLE_EXTENSIONS = ("csv", "tsv", *JSON_EXTENSIONS, "xlsx", "xls", "ods", "parquet", "arrow", "feather")


def is_binary_table(head: bytes) -> bool:
    return bool(OFFICE_DOCUMENT.match(head) or COLUMNAR.match(head))


def open_table(
    path: PathLike,
    head: bytes,
    chunks: Iterator[bytes],
    encoding: str | None,
    min_columns: int,
    default_separator: str,
    single_headings: Sequence[str] = (),
) -> Table:
    """Open a table of any format. The arguments after `encoding` matter only for text; `read_table` explains them."""
    if is_binary_table(head):
        return _open_binary_table(path, head, chunks)
    blocks = whole_lines(chunks, display_name(path), encoding)
    table = read_table(path, blocks, min_columns, default_separator, single_headings)
    # CSV with a byte order mark was written for spreadsheets, as ours is, so its formulas may be escaped.
    if head.startswith(codecs.BOM_UTF8) and table.separator in (",", ";", NO_SEPARATOR):
        return replace(
            table, sample=list(map(_unescape_formulas, table.sample)), rest=map(_unescape_formulas, table.rest)
        )
    return table


def _unescape_formulas(row: TableRow) -> TableRow:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    if "'" not in "".join(row.cells):
        return row
    return row._replace(cells=[cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in row.cells])


def table_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Read a file's lines. The lines of a binary table are its rows, with tabs between the cells."""
    head, chunks = with_head(path)
    if is_binary_table(head):
        return ("\t".join(row.cells) for row in _open_binary_table(path, head, chunks))
    return each_line(whole_lines(chunks, display_name(path), encoding))


def _open_binary_table(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Table:
    if COLUMNAR.match(head):
        return read_columnar(path, head, chunks)
    return read_workbook(b"".join(chunks), display_name(path))
