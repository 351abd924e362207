"""A data frame, pandas' or another's, as a table whose header is known."""

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.data.io.blocks import is_missing
from multivec.data.io.records import Joined
from multivec.data.io.tables.headings import has_known_headings
from multivec.data.io.tables.layout import Layout, Request, own_id_column, text_layout
from multivec.data.io.tables.table import RECORDS, SAMPLE, Table, TableRow, keys_of, table_of


def is_frame(source: Any) -> bool:
    """Iterating over a data frame would give its headings."""
    return hasattr(source, "columns")


class _Columns(dict[Any, Any]):
    @property
    def columns(self) -> list[Any]:
        return list(self)


def as_frame(source: Any) -> Any:
    """Arrow's table, a dict of headed columns or records, as a data frame. Other things keep their items."""
    if hasattr(source, "column_names"):
        return _Columns({name: _cells(source[name]) for name in source.column_names})
    if isinstance(source, Iterator):
        head = list(itertools.islice(source, 1))
        if not (head and isinstance(head[0], Mapping)):
            return itertools.chain(head, source)
        source = [copy.copy(item) for item in itertools.chain(head, source)]  # a generator may reuse its dict
    if isinstance(source, list | tuple) and source and all(isinstance(item, Mapping) for item in source):
        return _Columns({key: [item.get(key) for item in source] for key in keys_of(source[:SAMPLE])})
    if not isinstance(source, Mapping) or len(source) > SAMPLE or not has_known_headings(list(map(str, source))):
        return _cells(source)
    if not all(isinstance(column, Sized) and not isinstance(column, str) for column in source.values()):
        return source
    if len(lengths := set(map(len, source.values()))) > 1:
        raise InputError(f"the dict's columns differ in length, from {min(lengths)} to {max(lengths)}")
    return _Columns(
        {key: list(cells.values()) if isinstance(cells, Mapping) else cells for key, cells in source.items()}
    )


def _cells(column: Any) -> Any:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _flat(frame: Any) -> _Columns:
    """A column of dicts becomes a column for each key, with a dotted name as in JSON."""
    frame, columns = as_frame(frame), _Columns()
    for heading in frame.columns:
        cells = frame[heading]
        inner = {
            f"{heading}.{key}": [cell.get(key) if isinstance(cell, Mapping) else None for cell in cells]
            for key in keys_of(itertools.islice(cells, SAMPLE))
        }
        columns |= inner or {heading: cells}
    return columns


def row_labels(column: Any) -> list[Any] | None:
    """The index of a pandas column or frame."""
    return column.index.tolist() if hasattr(getattr(column, "index", None), "tolist") else None


def frame_rows(frame: Any) -> list[Any]:
    return list(zip(*_flat(frame).values(), strict=True))


def frame_table(frame: Any) -> Table:
    frame = _flat(frame)
    values = zip(*frame.values(), strict=True)
    rows = (TableRow(n, list(map(_cell, row))) for n, row in enumerate(values, 1))
    return table_of("the data frame", RECORDS, list(map(str, frame.columns)), rows)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return Joined.of(map(str, value))
    return "" if is_missing(value) else str(value)


def frame_columns(
    frame: Any, lay_out: Callable[[Table, Request], Layout], request: Request
) -> tuple[Layout, list[Any]]:
    """The layout, and its columns as the frame holds them, so that token lists stay lists."""
    headings = list(frame := _flat(frame))
    names = request.column, request.id_column, *request.more_columns
    column, id_column, *more = (str(name) if name in headings else name for name in names)
    layout = lay_out(
        frame_table(frame), replace(request, column=column, id_column=id_column, more_columns=[*filter(None, more)])
    )
    return layout, [frame[headings[index]] for index in layout.columns]


def frame_texts(frame: Any, request: Request) -> tuple[Any, Any]:
    """Return a frame's texts, and its ids or None."""
    layout, columns = frame_columns(frame, text_layout, request)
    if request.id_column is not None:
        return joined_cells(columns[:-1]), columns[-1]
    id_column = own_id_column(layout)
    return joined_cells(columns), None if id_column is None else list(_flat(frame).values())[id_column]


def joined_cells(columns: Sequence[Any]) -> Any:
    """The texts that stand in one column of a frame, or in several."""
    if len(columns) == 1:
        return columns[0]
    return [" ".join(map(_cell, row)) for row in zip(*columns, strict=True)]
