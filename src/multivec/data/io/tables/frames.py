"""Reading a table that is in memory: a data frame, an Arrow table, a dict of columns, or a list of dicts.

No library is imported. A frame is anything that has `columns` and gives a column for each of those names.
"""

import copy
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.data.io.blocks import is_missing
from multivec.data.io.tables.headings import has_known_headings
from multivec.data.io.tables.layout import Layout, Request, own_id_column
from multivec.data.io.tables.table import RECORDS, SAMPLE_ROWS, Table, TableRow, cell_text, keys_of, table_of
from multivec.data.io.tables.text_columns import text_layout


class _DictFrame(dict[Any, Any]):
    """The simplest frame, which maps each heading to a column."""

    @property
    def columns(self) -> list[Any]:
        return list(self)


def is_frame(source: Any) -> bool:
    """Tell whether an object is a data frame. Iterating over one would give its headings, not its rows."""
    return hasattr(source, "columns")


def as_frame(source: Any, any_headings: bool = False) -> Any:
    """Convert any table in memory to a frame. Any other source comes back with the same items.

    A dict of lists is a table if its keys are known headings, or with `any_headings`.
    """
    if hasattr(source, "column_names"):  # Arrow's tables, and Hugging Face's data sets
        return _DictFrame({name: _from_arrow(source[name]) for name in source.column_names})
    if isinstance(source, Iterator):
        head = list(itertools.islice(source, 1))
        source = itertools.chain(head, source)
        if not (head and isinstance(head[0], Mapping)):
            return source
        source = [copy.copy(record) for record in source]  # A generator may reuse its dict.
    if isinstance(source, list | tuple) and source and all(isinstance(item, Mapping) for item in source):
        return _DictFrame({key: [record.get(key) for record in source] for key in keys_of(source[:SAMPLE_ROWS])})
    if _is_dict_of_columns(source, any_headings):
        if len(lengths := set(map(len, source.values()))) > 1:
            raise InputError(f"the dict's columns differ in length, from {min(lengths)} to {max(lengths)}")
        # `DataFrame.to_dict()` makes each column a dict from row labels to cells.
        return _DictFrame(
            {key: list(cells.values()) if isinstance(cells, Mapping) else cells for key, cells in source.items()}
        )
    return _from_arrow(source)


def _is_dict_of_columns(source: Any, any_headings: bool) -> bool:
    """Tell whether a dict maps headings to columns. The other kind of dict maps ids to texts."""
    if not isinstance(source, Mapping) or len(source) > SAMPLE_ROWS:
        return False
    if not (any_headings or has_known_headings(list(map(str, source)))):
        return False
    return all(isinstance(column, Sized) and not isinstance(column, str) for column in source.values())


def _from_arrow(column: Any) -> Any:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _flattened(frame: Any) -> _DictFrame:
    """Replace each column of dicts by a column for each key, with a dotted name as in JSON."""
    frame, columns = as_frame(frame), _DictFrame()
    if repeated := [heading for heading, count in Counter(frame.columns).items() if count > 1]:
        raise InputError(f"the data frame has several columns {repeated[0]!r:.40}; rename them, or drop all but one")
    for heading in frame.columns:
        cells = frame[heading]
        inner_columns = {
            f"{heading}.{key}": [cell.get(key) if isinstance(cell, Mapping) else None for cell in cells]
            for key in keys_of(itertools.islice(cells, SAMPLE_ROWS))
        }
        columns |= inner_columns or {heading: cells}
    return columns


def row_labels(column: Any) -> list[Any] | None:
    """Return the index of a pandas column or frame, or None for any other object."""
    return column.index.tolist() if hasattr(getattr(column, "index", None), "tolist") else None


def frame_rows(frame: Any) -> list[Any]:
    """Return each row as a tuple of the values that the frame holds."""
    return list(zip(*_flattened(frame).values(), strict=True))


def frame_records(frame: Any) -> list[dict[str, Any]]:
    """Return each row as a dict from the headings to the values that the frame holds."""
    headings = list(map(str, _flattened(frame)))
    return [dict(zip(headings, row, strict=True)) for row in frame_rows(frame)]


def frame_table(frame: Any) -> Table:
    """Return a frame as a `Table`, whose cells are strings."""
    frame = _flattened(frame)
    value_rows = zip(*frame.values(), strict=True)
    rows = (TableRow.of_values(number, list(map(_as_cell, values))) for number, values in enumerate(value_rows, 1))
    return table_of("the data frame", RECORDS, list(map(str, frame.columns)), rows)


def _as_cell(value: Any) -> str | list[str]:
    if isinstance(value, list | tuple | set | np.ndarray):
        return list(map(str, value))
    return "" if is_missing(value) else str(value)


def frame_columns(
    frame: Any, choose_layout: Callable[[Table, Request], Layout], request: Request
) -> tuple[Layout, list[Any]]:
    """Choose a frame's columns as a file's are chosen.

    Returns:
        The layout, and the frame's own columns for it. They are not converted to text, so token lists stay lists.
    """
    frame = _flattened(frame)
    headings = frame.columns

    def as_heading(name: Any) -> Any:
        """A frame's heading may be an integer, which must not be taken for a column's number."""
        return str(name) if name in headings else name

    request = request.with_columns(list(map(as_heading, request.columns)))
    layout = choose_layout(frame_table(frame), replace(request, id_column=as_heading(request.id_column)))
    return layout, [frame[headings[index]] for index in layout.columns]


def frame_texts(frame: Any, request: Request) -> tuple[Any, Any]:
    """Return a frame's texts, and its ids or None."""
    layout, columns = frame_columns(frame, text_layout, request)
    if request.id_column is not None:
        return joined_cells(columns[:-1]), columns[-1]
    id_column = own_id_column(layout)
    return joined_cells(columns), None if id_column is None else list(_flattened(frame).values())[id_column]


def joined_cells(columns: Sequence[Any]) -> Any:
    """Join the cells of each row with spaces. A single column comes back as it is."""
    if len(columns) == 1:
        return columns[0]
    return [cell_text(list(map(_as_cell, row))) for row in zip(*columns, strict=True)]
