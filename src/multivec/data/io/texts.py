"""Reading one file of text in one language: plain lines, subtitles, a web page, or a table's column.

`head` is the file's first bytes and `chunks` is all of its bytes, as `with_head` returns them.
"""

import codecs
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import display_name, extension, is_pipe
from multivec.base.text.block import Block, TextBlock
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.formats.delimited import JSON_LINE
from multivec.data.io.parallel_files import holds_translations
from multivec.data.io.tables.files import TABLE_EXTENSIONS, is_binary_table, open_table
from multivec.data.io.tables.headings import has_known_headings, role
from multivec.data.io.tables.layout import Layout, Request, own_id_column
from multivec.data.io.tables.table import NO_SEPARATOR, SAMPLE_ROWS, Table, TableRow
from multivec.data.io.tables.text_columns import text_layout

# The start of an XML or HTML file.
_MARKUP = re.compile(r"(?i)\s*<(\?xml\s|!doctype html|html\b[^<>]*>\s*(<|$))")
# The lines that WikiExtractor puts around each article.
_WIKIEXTRACTOR_TAG = re.compile(r'(?m)^(<doc id="[^\n]*>|</doc>)$')


class TextRows(NamedTuple):
    """The texts of a table. Each row is a text and its id, or a text and its line if the table has no ids."""

    rows: Iterator[tuple[str, str | int]]
    has_ids: bool


def refuse_translations(path: str, head: bytes, otherwise: str = "") -> None:
    """Raise an error if the file is a translation memory or catalogue. `otherwise` adds a remedy to the message."""
    if holds_translations(path, head):
        raise InputError(
            f"{display_name(path)} holds translations; read it with `train --pairs`, `score` or `align` "
            f"(in Python, Parallel){otherwise}"
        )


def is_table(path: str, head: bytes, request: Request) -> bool:
    """Tell whether a file is a table. Plain text is never taken for one just because it has commas or tabs."""
    if request.header or request.columns or request.id_column is not None:
        return True
    if extension(path) in TABLE_EXTENSIONS or is_binary_table(head):
        return True
    if head.lstrip(codecs.BOM_UTF8 + b" \r\n").startswith(b"{") and JSON_LINE.match(head.decode(errors="replace")):
        return True
    return request.header is None and is_pipe(path) and _begins_with_headings(head)  # A pipe has no extension.


def _begins_with_headings(head: bytes) -> bool:
    """Tell whether the first line is a header such as `id,text`. In prose, a space would follow the comma."""
    line = head[:2000].decode("utf-8-sig", "replace").partition("\n")[0]
    cells = [cell.strip('"\r') for cell in re.split(r"\t|[,;](?! )", line)]
    return has_known_headings(cells) and "text" in map(role, cells)


def open_text_table(path: str, head: bytes, chunks: Iterator[bytes], request: Request) -> Table | None:
    """Open a table that may have a single column, or return None if it is empty."""
    single_headings = ["text", "sentence", str(request.column).lower()]
    default_separator = NO_SEPARATOR if extension(path) == "csv" else "\t"
    table = open_table(path, head, chunks, request.encoding, 2, default_separator, single_headings)
    may_have_more_rows = len(table.sample) == SAMPLE_ROWS
    return table if table.header or may_have_more_rows or any(row.filled for row in table.sample) else None


def read_column(
    path: str, head: bytes, chunks: Iterator[bytes], request: Request, kept_rows: list[dict[str, Any]] | None = None
) -> TextRows | None:
    """Read the texts of a table, or return None if it is empty. Each row is also added to `kept_rows`, if given."""
    if not (table := open_text_table(path, head, chunks, request)):
        return None
    layout = text_layout(table, request)
    rows = layout.rows() if kept_rows is None else _keeping_rows(layout, kept_rows)
    if request.id_column is not None:  # The id is then the last of the layout's columns.
        return TextRows(((" ".join(cells[:-1]), cells[-1].strip()) for _, cells in rows), has_ids=True)
    if (id_column := own_id_column(layout)) is not None:
        return TextRows(((" ".join(cells), row.cell(id_column).strip()) for row, cells in rows), has_ids=True)
    return TextRows(((" ".join(cells), row.line) for row, cells in rows), has_ids=False)


def _keeping_rows(layout: Layout, kept_rows: list[dict[str, Any]]) -> Iterator[tuple[TableRow, list[str]]]:
    """Yield a layout's rows, and keep each one as a dict. A column without a heading of its own goes by its number."""
    headings = layout.table.header or [""] * layout.table.width
    keys = [name if name and name not in headings[:index] else str(index + 1) for index, name in enumerate(headings)]
    for row, cells in layout.rows():
        kept_rows.append(dict(row.record or zip(keys, map(row.cell, range(len(keys))), strict=True)))
        yield row, cells


def read_prose(path: str, head: bytes, chunks: Iterator[bytes], encoding: str | None) -> Iterator[Block]:
    """Yield blocks of lines. A line is a web page's paragraph, a subtitle's cue, or a line of plain text."""
    name = display_name(path)
    if extension(path) in pages.HTML_EXTENSIONS:
        page = "".join(whole_lines(chunks, name, encoding or pages.declared_encoding(head)))
        if paragraphs := TextBlock.of(pages.html_paragraphs(page)):
            yield paragraphs
        return
    blocks = whole_lines(chunks, name, encoding)
    first = next(blocks, "")
    if _MARKUP.match(first):
        raise InputError(f"{name} is XML or HTML, whose tags are no words; save it as plain text, or name a page .html")
    if extension(path) in subtitles.EXTENSIONS or subtitles.are_subtitles(first):
        film = subtitles.read_subtitles("".join([first, *blocks]), name)
        if film.lines:
            yield replace(TextBlock.of(film.lines), subtitles=film)
        return
    for block in filter(None, itertools.chain([first], blocks)):
        may_have_tags = "<" in block and ("</doc>" in block or "<doc " in block)  # This is far faster than the pattern.
        yield TextBlock(_WIKIEXTRACTOR_TAG.sub("", block) if may_have_tags else block)
