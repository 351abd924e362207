"""Reading the texts that a classifier is to label, together with the other cells of their rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from multivec.base.system.files import OFFICE_DOCUMENT, display_name, with_head
from multivec.data.io.blocks import lines_of
from multivec.data.io.labelled import LabelledTableOptions
from multivec.data.io.records import SheetCell
from multivec.data.io.tables.columns import has_headings
from multivec.data.io.tables.layout import Request, own_id_column
from multivec.data.io.tables.table import TableRow
from multivec.data.io.tables.text_columns import text_layout
from multivec.data.io.texts import is_table, open_text_table, read_prose, refuse_translations


class RowsToLabel(NamedTuple):
    """A file of texts. A line of plain text is a row of one cell."""

    headings: list[str]
    rows: Iterator[tuple[str, str, Sequence[str | SheetCell]]]  # each row's text, its id, and all its cells
    has_ids: bool = False  # whether the table has a column of ids. Otherwise every id is empty.


def rows_to_label(path: str, reading: LabelledTableOptions) -> RowsToLabel:
    from multivec.data.io.formats.workbooks.appearance import appearance_reader  # lxml loads slowly
    from multivec.data.io.formats.workbooks.archive import is_xlsx

    request = Request(reading.encoding, reading.header).with_columns(reading.columns)
    head, chunks = with_head(path)
    refuse_translations(path, head)
    if not is_table(path, head, request):
        lines = lines_of(read_prose(path, head, chunks, reading.encoding))
        return RowsToLabel(["text"], ((line, "", [line]) for line in lines))
    workbook = b"".join(chunks) if OFFICE_DOCUMENT.match(head) else b""  # it is read twice, which a pipe cannot be
    if not (table := open_text_table(path, head, iter([workbook]) if workbook else chunks, request)):
        return RowsToLabel(["text"], iter(()))
    text_headings = reading.training_columns[1:]  # The first heading is that of the label.
    if not reading.columns and has_headings(table, text_headings):
        request = request.with_columns(text_headings)
    layout = text_layout(table, request)
    columns = range(layout.table.width)
    headings = layout.table.header or [f"column {index + 1}" for index in columns]
    with_appearance = appearance_reader(workbook, display_name(path)) if is_xlsx(workbook) else None

    def output_cells(row: TableRow) -> Sequence[str | SheetCell]:
        if with_appearance:
            return with_appearance(row._replace(cells=[row.cell(index) for index in columns]))
        return [output_cell(row, index) for index in columns]

    id_column = own_id_column(layout)
    rows = (
        (" ".join(cells), "" if id_column is None else row.cell(id_column), output_cells(row))
        for row, cells in layout.rows()
    )
    return RowsToLabel(headings, rows, has_ids=id_column is not None)


def output_cell(row: TableRow, index: int) -> str | SheetCell:
    """Prepare a cell to be copied into the results."""
    text = row.cell(index)
    is_plain_text = index >= len(row.values) or isinstance(row.values[index], str)
    if is_plain_text:  # In CSV, a string that starts with - is escaped as a formula. A `SheetCell`'s number is not.
        return SheetCell(text) if text.startswith("-") else text
    if (items := row.list_items(index)) is not None:
        return "|".join(items)
    return SheetCell(text, row.typed_value(index))
