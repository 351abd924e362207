"""Choosing the two columns of a table of related texts, such as questions and their answers."""

from multivec.base.errors import InputError
from multivec.data.io.tables.columns import (
    find_column,
    first_choice,
    free_text_columns,
    holds_ids,
    is_heading,
    with_role,
)
from multivec.data.io.tables.header import with_header
from multivec.data.io.tables.headings import could_be_heading, has_known_headings, heading_words, is_list_heading
from multivec.data.io.tables.layout import Layout, Request
from multivec.data.io.tables.table import Table

_NAMING_COLUMNS = "with --related-columns A,B (in Python, Related(..., columns=))"
# A column of only these values says whether each row's texts are related.
_VERDICTS = {"0", "1", "0.0", "1.0", "-1", "true", "false", "yes", "no"}


def related_layout(table: Table, request: Request) -> Layout:
    """Find the header, and the two columns: those that the user named, or else the only two of running text."""

    def is_requested(cells: list[str]) -> bool:
        headings = [name for name in request.columns if not str(name).isdecimal()]
        return bool(headings) and all(is_heading(name, cells) for name in headings)

    table = with_header(table, request, is_requested, _are_headings)
    if request.columns:
        columns = [find_column(table, name) for name in request.columns]
        if columns[0] == columns[1]:
            raise InputError(f"related pairs need two different columns of {table.name}; {table.describe()}")
        return Layout(table, columns, is_guess=False)

    candidates = [index for index in range(table.width) if not holds_ids(table, index)]
    columns = first_choice(2, candidates, free_text_columns(table, candidates))
    if not columns:
        raise InputError(
            f"cannot tell which two columns of {table.name} hold the related texts; {table.describe()}. "
            f"Name them {_NAMING_COLUMNS}"
        )
    _refuse_verdicts(table, columns)
    return Layout(table, columns)


def _are_headings(cells: list[str]) -> bool:
    """Tell whether a row has headings such as `question` and `answer`, or `query` and `clicked_title`."""
    if has_known_headings(cells):
        return True
    if not all(map(could_be_heading, cells)):
        return False
    words_by_cell = [heading_words(cell.rstrip("0123456789")) for cell in cells]
    return sum(0 < len(words) <= 2 and is_list_heading(words[-1]) for words in words_by_cell) >= 2


def _refuse_verdicts(table: Table, columns: list[int]) -> None:
    """Refuse a table that rates its rows, since it probably lists unrelated pairs too."""
    for index in range(table.width):
        values = {cell.lower() for cell in table.column(index)}
        rates_rows = values <= _VERDICTS or index in with_role(table, "score")
        if index not in columns and len(values) > 1 and rates_rows:
            name = repr(table.header[index]) if table.header else index + 1
            raise InputError(
                f"column {name} of {table.name} seems to say whether each row's texts are related, but training takes "
                f"every row for a related pair. Keep only the related rows, and name the two columns {_NAMING_COLUMNS}"
            )
