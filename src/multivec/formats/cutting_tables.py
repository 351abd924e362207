"""Excel, Parquet and Arrow files without some of their rows."""

import io
from collections.abc import Collection
from itertools import pairwise
from typing import IO, Any

from multivec.errors import import_extra
from multivec.inputs.columnar import read_batches
from multivec.inputs.records import Place
from multivec.system.files import read_chunks


def cut_workbook(path: str, out: IO[bytes], places: Collection[Place]) -> None:
    """Cells move up with their formats, comments and links."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(b"".join(read_chunks(path))), rich_text=True)
    for sheet in book.worksheets:
        if rows := sorted(place.first for place in places if place.sheet in ("", sheet.title)):
            _cut_sheet(sheet, rows)
    book.save(saved := io.BytesIO())
    out.write(saved.getbuffer())


def _cut_sheet(sheet: Any, rows: list[int]) -> None:
    from openpyxl.worksheet.cell_range import CellRange

    last, width = sheet.max_row, sheet.max_column
    for gone, (row, following) in enumerate(pairwise([*rows, last + 1]), 1):  # deleting one by one would be quadratic
        if row + 1 < following:
            sheet.move_range(CellRange(None, 1, row + 1, width, following - 1), rows=-gone, translate=True)
        for below in range(row + 1, following):
            new, old = sheet.row_dimensions[below - gone], sheet.row_dimensions[below]
            new.height, new.hidden, new.outlineLevel = old.height, old.hidden, old.outlineLevel
    for row in range(last - len(rows) + 1, last + 1):
        sheet.row_dimensions.pop(row, None)
    sheet.delete_rows(last - len(rows) + 1, len(rows))
    for cell in (cell for cells in sheet.iter_rows(rows[0]) for cell in cells if cell.hyperlink):
        cell.hyperlink.ref = cell.coordinate


def cut_columnar(path: str, out: IO[bytes], places: Collection[Place]) -> None:
    arrow, content, doomed = import_extra("pyarrow", "parquet"), b"".join(read_chunks(path)), {p.first for p in places}
    schema, batches = read_batches(arrow, io.BytesIO(content), content)
    if content.startswith(b"PAR1"):
        writer = import_extra("pyarrow.parquet", "parquet").ParquetWriter(saved := io.BytesIO(), schema)
    else:
        writer = (arrow.ipc.new_file if content.startswith(b"ARROW1") else arrow.ipc.new_stream)(
            saved := io.BytesIO(), schema
        )
    with writer:
        done = 0
        for batch in batches:
            kept = [done + row + 1 not in doomed for row in range(len(batch))]
            writer.write_batch(batch.filter(arrow.array(kept, arrow.bool_())))
            done += len(batch)
    out.write(saved.getbuffer())
