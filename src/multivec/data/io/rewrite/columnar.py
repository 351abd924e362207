"""Copying a Parquet or Arrow file without its rejected pairs. The columns keep their types.

A rejected row is left out. If the row has a further language, it stays, and only the translation's cell is emptied.
"""

import io
from collections.abc import Collection
from typing import IO, Any

from multivec.base.errors import import_extra
from multivec.base.system.files import read_chunks, with_head
from multivec.data.io.formats.parquet import read_batches
from multivec.data.io.parallel_files import open_pair_table
from multivec.data.io.records import Place


def remove_rejected(path: str, _encoding: str | None, out: IO[bytes], rejected: Collection[Place]) -> None:
    arrow, content = import_extra("pyarrow", "parquet"), b"".join(read_chunks(path))
    removed_rows = {place.first for place in rejected if not place.row_stays}
    emptied_cells = {place.first: column for place in rejected if place.row_stays for column in place.cells}
    emptied_names = {
        open_pair_table(path, *with_head(path), None).header[column] for column in set(emptied_cells.values())
    }
    schema, batches = read_batches(arrow, io.BytesIO(content), content)
    saved = io.BytesIO()
    with _writer_like(content, arrow)(saved, schema) as writer:
        next_row = 1
        for batch in batches:
            rows = range(next_row, next_row + len(batch))
            next_row = rows.stop
            # Arrow's `take` gives a null for the index None.
            indices = [None if row in emptied_cells else index for index, row in enumerate(rows)]
            columns = [
                _emptied(arrow, field, column, emptied_names, indices)
                for field, column in zip(schema, batch.columns, strict=True)
            ]
            is_kept = arrow.array([row not in removed_rows for row in rows], arrow.bool_())
            writer.write_batch(arrow.RecordBatch.from_arrays(columns, schema=schema).filter(is_kept))
    out.write(saved.getbuffer())


def _writer_like(content: bytes, arrow: Any) -> Any:
    """Return the writer's class for the format that the content has."""
    if content.startswith(b"PAR1"):
        return import_extra("pyarrow.parquet", "parquet").ParquetWriter
    return arrow.ipc.new_file if content.startswith(b"ARROW1") else arrow.ipc.new_stream


def _emptied(arrow: Any, field: Any, column: Any, names: set[str], indices: list[int | None]) -> Any:
    """Return a column with the cells emptied whose entry in `indices` is None.

    Only the columns in `names` change. A dotted name such as translation.de means a field within a struct column.
    """
    if field.name in names:
        column = column.take(arrow.array(indices, arrow.int64()))
        if field.nullable:
            return column
        return column.fill_null(arrow.scalar([] if arrow.types.is_nested(field.type) else "", field.type))
    inner_names = {name.removeprefix(f"{field.name}.") for name in names if name.startswith(f"{field.name}.")}
    if not (inner_names and arrow.types.is_struct(field.type)):
        return column
    parts = [_emptied(arrow, part, column.field(n), inner_names, indices) for n, part in enumerate(field.type)]
    return arrow.StructArray.from_arrays(parts, fields=list(field.type), mask=column.is_null())
