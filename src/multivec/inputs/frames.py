"""A data frame, pandas' or another's, as a table whose header is known."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from multivec.inputs.blocks import is_missing
from multivec.inputs.layout import Layout, Request
from multivec.inputs.tables import RECORDS, SAMPLE, Table, TableRow


def is_frame(source: Any) -> bool:
    """Iterating over a data frame would give its headings."""
    return hasattr(source, "columns")


def frame_rows(frame: Any) -> list[Any]:
    return list(zip(*(frame[heading] for heading in frame.columns), strict=True))


def frame_table(frame: Any) -> Table:
    values = zip(*(frame[heading] for heading in frame.columns), strict=True)
    rows = (TableRow(n, ["" if is_missing(cell) else str(cell) for cell in row]) for n, row in enumerate(values, 1))
    header = list(map(str, frame.columns))
    return Table("the data frame", RECORDS, len(header), header, list(itertools.islice(rows, SAMPLE)), rows)


def frame_columns(
    frame: Any, lay_out: Callable[[Table, Request], Layout], request: Request
) -> tuple[Layout, list[Any]]:
    """The layout, and its columns as the frame holds them, so that token lists stay lists."""
    headings = list(frame.columns)
    column, id_column = (str(name) if name in headings else name for name in (request.column, request.id_column))
    layout = lay_out(frame_table(frame), replace(request, column=column, id_column=id_column))
    return layout, [frame[headings[index]] for index in layout.columns]
