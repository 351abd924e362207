"""Reading Parquet and Arrow files as a `Table`, a batch of rows at a time. Nested fields get dotted names, as in JSON.

pyarrow is an optional dependency, so the functions take the imported module as their argument `arrow`.
"""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from multivec.base.errors import InputError, import_extra
from multivec.base.system.files import PathLike, display_name, known_size
from multivec.data.io.tables.headings import heading_language, role
from multivec.data.io.tables.table import RECORDS, Table, TableRow, table_of

# The number of rows that are converted to Python objects at once.
_BATCH_ROWS = 2048


def read_columnar(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Table:
    """Read a Parquet or Arrow file. `head` is its first bytes, and `chunks` is all of them."""
    rows = _header_and_rows(path, head, chunks)
    return table_of(display_name(path), RECORDS, next(rows).cells, rows)


def _header_and_rows(path: PathLike, head: bytes, chunks: Iterator[bytes]) -> Iterator[TableRow]:
    arrow, row_numbers = import_extra("pyarrow", "parquet"), itertools.count(1)
    with _seekable(path, chunks) as file:
        try:
            schema, batches = read_batches(arrow, file, head)
            yield TableRow(0, [name for name, _ in _text_columns(arrow, schema.empty_table())])
            for batch in batches:
                batch.validate(full=True)  # A damaged file could otherwise crash the process.
                for start in range(0, len(batch), _BATCH_ROWS):
                    part = arrow.Table.from_batches([batch.slice(start, _BATCH_ROWS)])
                    columns = [column.to_pylist() for _, column in _text_columns(arrow, part)]
                    for values in zip(*columns, strict=True):
                        yield TableRow.of_values(next(row_numbers), values)
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"cannot read {display_name(path)} as Parquet or Arrow ({error}); copy or export it again"
            ) from None


@contextmanager
def _seekable(path: PathLike, chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    """Open the file. Its index is at its end, so a pipe or a compressed file is first copied to a temporary one."""
    if known_size(path) is not None:
        with Path(path).open("rb") as file:
            yield file
    else:
        with tempfile.TemporaryFile() as copy:
            copy.writelines(chunks)
            copy.seek(0)
            yield copy


def read_batches(arrow: Any, file: IO[bytes], head: bytes) -> tuple[Any, Iterator[Any]]:
    """Return the schema and the record batches of Parquet, of Arrow's file format, or of Arrow's stream format."""
    if head.startswith(b"PAR1"):
        reader = import_extra("pyarrow.parquet", "parquet").ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        return reader.schema_arrow, reader.iter_batches(_BATCH_ROWS, use_threads=False)
    if head.startswith(b"ARROW1"):
        reader = arrow.ipc.open_file(file)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    reader = arrow.ipc.open_stream(file)
    return reader.schema, iter(reader)


def _text_columns(arrow: Any, table: Any) -> list[tuple[str, Any]]:
    """Return the name and cells of each column that can be written as text. Images and vectors are left out."""
    while any(map(arrow.types.is_struct, table.schema.types)):
        table = table.flatten()
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if _can_be_text(arrow.types, column.type):
            columns.append((name, column))
        elif _is_encoded_text(arrow.types, name, column.type):
            columns.append((name, column.cast(arrow.large_string())))
    return columns


def _can_be_text(types: Any, column_type: Any) -> bool:
    is_list = hasattr(column_type, "value_type") and not types.is_dictionary(column_type)
    if is_list:  # A list of floats is a vector.
        return not types.is_floating(column_type.value_type) and _can_be_text(types, column_type.value_type)
    return not types.is_nested(column_type) and "binary" not in str(column_type)


def _is_encoded_text(types: Any, name: str, column_type: Any) -> bool:
    """Tell whether a column of bytes has a known heading. Hive and Impala write strings as bytes."""
    is_bytes = types.is_binary(column_type) or types.is_large_binary(column_type)
    return is_bytes and bool(role(name) or heading_language(name))
