"""Tables that lose one cell of a row, and Parquet and Arrow files without some of their pairs."""

import io
import json
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import IO, Any

from multivec.base.errors import import_extra
from multivec.base.system.files import read_chunks, with_head
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.formats.parquet import read_batches
from multivec.data.io.records import Place
from multivec.data.io.tables.files import open_table
from multivec.data.io.tables.table import RECORDS, Table

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:\s*)?')


def row_edits(path: str, encoding: str | None, places: Collection[Place]) -> dict[int, Callable[[str], str]]:
    """By its first line, for each row that loses only a cell: what makes its new text of the old."""
    if not (cells := _lone_cells(places)):
        return {}
    table = _table(path, encoding)
    if table.separator == RECORDS:
        return {line: partial(_without_value, table.header[n] if table.header else n) for line, n in cells.items()}
    rows = (row for row in table if row.line in cells)
    return {row.line: partial(_without_cell, table.separator, len(row.cells), cells[row.line]) for row in rows}


def _lone_cells(places: Collection[Place]) -> dict[int, int]:
    return {place.first: cell for place in places if place.row_stays for cell in place.cells}


def _table(path: str, encoding: str | None) -> Table:
    return open_table(path, *with_head(path), encoding, 2, "\t")


def _without_cell(separator: str, width: int, column: int, row: str) -> str:
    text, between = row.rstrip("\r\n"), re.escape(separator)
    if len(cells := text.split(separator)) != width:  # quotes hold some of the separators
        cells = re.findall(rf'(?s)( *"(?:[^"]|"")*+"|.*?){between}', text + separator)
    cells[column] = " " * (len(separator) > 1)  # bars must stay apart
    return separator.join(cells) + row[len(text) :]


def _without_value(key: str | int, row: str) -> str:
    """Writing the object anew would respell the others, so each value is tried until the reader misses this one."""
    for found in _JSON_STRING.finditer(row):
        start = found.end() if found[1] else found.start()
        value, end = json.JSONDecoder(strict=False).raw_decode(row, start)
        edited = row[:start] + ("[]" if isinstance(value, list) else '""') + row[end:]
        _, record = next(read_records(iter([f"[{edited}]"]), ""))
        if (record.get(key) if isinstance(record, dict) else record[key]) == "":
            return edited
    return row


def cut_columnar(path: str, _encoding: str | None, out: IO[bytes], places: Collection[Place]) -> None:
    arrow, content = import_extra("pyarrow", "parquet"), b"".join(read_chunks(path))
    doomed, cells = {place.first for place in places if not place.row_stays}, _lone_cells(places)
    names = {_table(path, None).header[column] for column in set(cells.values())}
    schema, batches = read_batches(arrow, io.BytesIO(content), content)
    if content.startswith(b"PAR1"):
        new_writer = import_extra("pyarrow.parquet", "parquet").ParquetWriter
    else:
        new_writer = arrow.ipc.new_file if content.startswith(b"ARROW1") else arrow.ipc.new_stream
    with new_writer(saved := io.BytesIO(), schema) as writer:
        done = 0
        for batch in batches:
            rows, done = range(done + 1, done + len(batch) + 1), done + len(batch)
            taken = arrow.array([None if row in cells else n for n, row in enumerate(rows)], arrow.int64())
            columns = [_emptied(arrow, *column, names, taken) for column in zip(schema, batch.columns, strict=True)]
            kept = arrow.array([row not in doomed for row in rows], arrow.bool_())
            writer.write_batch(arrow.RecordBatch.from_arrays(columns, schema=schema).filter(kept))
    out.write(saved.getbuffer())


def _emptied(arrow: Any, field: Any, column: Any, names: set[str], taken: Any) -> Any:
    """Empty where `taken` is, if the column or a field within it has one of the dotted names."""
    if field.name in names:
        column, nothing = column.take(taken), [] if arrow.types.is_nested(field.type) else ""
        return column if field.nullable else column.fill_null(arrow.scalar(nothing, field.type))
    inner = {name.removeprefix(f"{field.name}.") for name in names if name.startswith(f"{field.name}.")}
    if not (inner and arrow.types.is_struct(field.type)):
        return column
    parts = [_emptied(arrow, part, column.field(n), inner, taken) for n, part in enumerate(field.type)]
    return arrow.StructArray.from_arrays(parts, fields=list(field.type), mask=column.is_null())
