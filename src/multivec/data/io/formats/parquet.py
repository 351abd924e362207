"""Parquet and Arrow, a batch of rows at a time. Nested fields get dotted names, as in JSON."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from multivec.base.errors import InputError, import_extra
from multivec.base.system.files import PathLike, display_name, known_size
from multivec.data.io.tables.headings import heading_language, role
from multivec.data.io.tables.table import RECORDS, Table, TableRow, cell_text, table_of

_BATCH = 2048  # rows


def read_columnar(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Table:
    rows = _rows(path, head, chunks)
    return table_of(display_name(path), RECORDS, next(rows).cells, rows)


def _rows(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Iterator[TableRow]:
    """The header comes first."""
    arrow, lines = import_extra("pyarrow", "parquet"), itertools.count(1)
    is_plain = known_size(path) is not None
    with Path(path).open("rb") if is_plain else tempfile.TemporaryFile() as file:
        if not is_plain:  # the index of these files is at their end
            file.writelines(chunks)
            file.seek(0)
        try:
            schema, batches = read_batches(arrow, file, head)
            yield TableRow(0, [name for name, _ in _columns(arrow, schema.empty_table())])
            for batch in batches:
                batch.validate(full=True)
                for start in range(0, len(batch), _BATCH):
                    columns = _columns(arrow, arrow.Table.from_batches([batch.slice(start, _BATCH)]))
                    for cells in zip(*(map(cell_text, column.to_pylist()) for _, column in columns), strict=True):
                        yield TableRow(next(lines), list(cells))
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"cannot read {display_name(path)} as Parquet or Arrow ({error}); copy or export it again"
            ) from None


def read_batches(arrow: Any, file: IO[bytes], head: bytes) -> tuple[Any, Iterator[Any]]:
    if head.startswith(b"PAR1"):
        reader = import_extra("pyarrow.parquet", "parquet").ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        return reader.schema_arrow, reader.iter_batches(_BATCH, use_threads=False)
    if head.startswith(b"ARROW1"):
        reader = arrow.ipc.open_file(file)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    reader = arrow.ipc.open_stream(file)
    return reader.schema, iter(reader)


def _columns(arrow: Any, table: Any) -> list[tuple[str, Any]]:
    """Without those that cannot be text or name it, such as images and vectors."""
    while any(map(arrow.types.is_struct, table.schema.types)):
        table = table.flatten()
    columns = zip(table.column_names, table.columns, strict=True)
    return [
        (name, column if _can_be_text(arrow.types, column.type) else column.cast(arrow.large_string()))
        for name, column in columns
        if _can_be_text(arrow.types, column.type) or _is_encoded_text(arrow.types, name, column.type)
    ]


def _is_encoded_text(types: Any, name: str, kind: Any) -> bool:
    """Hive and Impala write strings as bytes."""
    return (types.is_binary(kind) or types.is_large_binary(kind)) and bool(role(name) or heading_language(name))


def _can_be_text(types: Any, kind: Any) -> bool:
    if hasattr(kind, "value_type") and not types.is_dictionary(kind):  # a list
        return not types.is_floating(kind.value_type) and _can_be_text(types, kind.value_type)
    return not types.is_nested(kind) and "binary" not in str(kind)
