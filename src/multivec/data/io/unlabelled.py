"""A file of texts to label, with whatever else its rows hold."""

import itertools
import re
from collections.abc import Iterator

from multivec.base.system.files import with_head
from multivec.data.io.blocks import lines_of
from multivec.data.io.labelled import Reading
from multivec.data.io.records import Joined, Typed
from multivec.data.io.tables.columns import has_headings
from multivec.data.io.tables.layout import Request, text_layout
from multivec.data.io.texts import is_table, open_texts, read_prose, refuse_translations

_NEGATIVE = re.compile(r"-\d+([.,]\d+)?")


def rows_to_label(path: str, reading: Reading) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """The headings, and each row's text and cells. A plain line is one cell."""
    request = Request(reading.encoding, reading.header, next(iter(reading.columns), None))
    head, chunks = with_head(path)
    refuse_translations(path, head)
    if not is_table(path, head, request):
        return ["text"], ((line, [line]) for line in lines_of(read_prose(path, head, chunks, reading.encoding)))
    if not (table := open_texts(path, head, chunks, request)):
        return ["text"], iter(())
    usual = reading.usual_columns[1:]
    layout = text_layout(table, request.with_columns(reading.columns or (usual if has_headings(table, usual) else ())))
    width = layout.table.width
    headings = layout.table.header or [f"column {number}" for number in range(1, width + 1)]
    padding = itertools.repeat("")
    return headings, (
        (" ".join(cells), list(itertools.islice(itertools.chain(map(_passed_on, row.cells), padding), width)))
        for row, cells in layout.rows()
    )


def _passed_on(cell: str) -> str:
    """CSV does not say what is a number, and a negative amount must not be guarded like a formula."""
    if isinstance(cell, Joined):
        return "|".join(cell.items)
    return Typed.of(cell, cell) if type(cell) is str and _NEGATIVE.fullmatch(cell) else cell
