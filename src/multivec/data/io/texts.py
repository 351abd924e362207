"""One file of text in one language: plain lines, subtitles, a web page, or a table's column."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import display_name, extension, is_pipe
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.formats.delimited import JSON_LINE
from multivec.data.io.parallel_files import holds_translations
from multivec.data.io.tables.files import TABLE_EXTENSIONS, is_binary_table, open_table
from multivec.data.io.tables.headings import has_known_headings, role
from multivec.data.io.tables.layout import Request, own_id_column, text_layout
from multivec.data.io.tables.table import WHOLE, Table

_MARKUP = re.compile(r"(?i)\s*<(\?xml\s|!doctype html|html\b[^<>]*>\s*(<|$))")
_WIKIEXTRACTOR = re.compile(r'(?m)^(<doc id="[^\n]*>|</doc>)$')


def refuse_translations(path: str, head: bytes, otherwise: str = "") -> None:
    if holds_translations(path, head):
        raise InputError(
            f"{display_name(path)} holds translations; read it with `train --pairs`, `score` or `align` "
            f"(in Python, Parallel){otherwise}"
        )


def is_table(path: str, head: bytes, request: Request) -> bool:
    is_said = request.header or (request.column, request.id_column) != (None, None)
    is_json = head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and JSON_LINE.match(head.decode(errors="replace"))
    is_headed = request.header is None and is_pipe(path) and _begins_with_headings(head)
    return bool(is_said or is_json or is_headed) or extension(path) in TABLE_EXTENSIONS or is_binary_table(head)


def _begins_with_headings(head: bytes) -> bool:
    """As id,text does; a pipe has no extension to go by. In prose, a space follows a comma."""
    line = head[:2000].decode("utf-8-sig", "replace").partition("\n")[0]
    cells = [cell.strip('"\r') for cell in re.split(r"\t|[,;](?! )", line)]
    return has_known_headings(cells) and "text" in map(role, cells)


def open_texts(path: str, head: bytes, chunks: Iterator[bytes], request: Request) -> Table | None:
    """None if it is empty."""
    lone = ["text", "sentence", str(request.column).lower()]
    table = open_table(path, head, chunks, request.encoding, 2, WHOLE if extension(path) == "csv" else "\t", lone)
    return table if table.header or len(table.sample) >= 30 or any(row.filled for row in table.sample) else None


class TextColumn(NamedTuple):
    """The texts of a table. Each row is a text and its id, or its line if the table has no ids."""

    rows: Iterator[tuple[str, str | int]]
    has_ids: bool


def read_column(path: str, head: bytes, chunks: Iterator[bytes], request: Request) -> TextColumn | None:
    """Read the texts of a table, or return None if it is empty."""
    if not (table := open_texts(path, head, chunks, request)):
        return None
    layout = text_layout(table, request)
    id_column = own_id_column(layout) if request.id_column is None else layout.columns[-1]

    def rows() -> Iterator[tuple[str, str | int]]:
        for row, cells in layout.rows():
            text = " ".join(cells if request.id_column is None else cells[:-1])
            yield text, row.line if id_column is None else row.cell(id_column).strip()

    return TextColumn(rows(), has_ids=id_column is not None)


def read_prose(path: str, head: bytes, chunks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    if extension(path) in pages.HTML_EXTENSIONS:
        page = "".join(whole_lines(chunks, display_name(path), encoding or pages.declared_encoding(head)))
        yield from filter(None, ["".join(f"{text}\n" for text in pages.html_paragraphs(page))])
        return
    blocks = whole_lines(chunks, display_name(path), encoding)
    first = next(blocks, "")
    if _MARKUP.match(first):
        raise InputError(
            f"{display_name(path)} is XML or HTML, whose tags are no words; save it as plain text, or name a page .html"
        )
    if extension(path) in subtitles.EXTENSIONS or subtitles.are_subtitles(first):
        yield from filter(None, [subtitles.read_subtitles("".join([first, *blocks]), display_name(path))])
    else:
        for block in filter(None, itertools.chain([first], blocks)):
            yield _WIKIEXTRACTOR.sub("", block) if "<" in block and ("</doc>" in block or "<doc " in block) else block
