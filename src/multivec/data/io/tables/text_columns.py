"""Choosing the columns of a table of texts, or of pairs of texts with a score."""

import re
from functools import partial

from multivec.base.errors import InputError, warn
from multivec.data.io.tables.cells import NUMBER, mostly, parse_number
from multivec.data.io.tables.columns import (
    column_languages,
    find_column,
    first_choice,
    free_text_columns,
    is_heading,
    language_columns,
    other_columns,
    with_role,
)
from multivec.data.io.tables.header import is_text_header, with_header
from multivec.data.io.tables.layout import Layout, Request, requested_id_columns
from multivec.data.io.tables.table import Table

# One of several columns of free text is taken for the text if it has this share of their characters.
_MAIN_COLUMN_SHARE = 0.75


def text_layout(table: Table, request: Request) -> Layout:
    """Find the header, and the columns of the text."""

    def is_requested(cells: list[str]) -> bool:
        # If the user gave headings for the text, then those decide. Otherwise that of the ids does.
        headings = [name for name in request.columns if not str(name).isdecimal()]
        return is_heading(headings[0] if headings else request.id_column, cells)

    table = with_header(table, request, is_requested, partial(is_text_header, table), may_head_sentences=True)
    ids = requested_id_columns(table, request)
    if request.columns:
        return Layout(table, [find_column(table, name) for name in request.columns] + ids, is_guess=False)
    return Layout(table, [_text_column(table, other_columns(table, ids), request), *ids])


def _text_column(table: Table, candidates: list[int], request: Request) -> int:
    """Choose the column of the text. The first rule that gives exactly one column wins."""
    has_numbers = table.width > 1 and any(mostly(NUMBER, table.column(index)) for index in candidates)
    headed = [index for index in with_role(table, "text") if index in candidates]
    free_text = free_text_columns(table, candidates)
    columns = first_choice(
        1,
        [] if has_numbers else candidates,  # the only column there is
        language_columns(column_languages(table, candidates), request.lang),
        [index for index in headed if table.header[index].lower() == "text"],
        headed,
        free_text,
    )
    if columns:
        return columns[0]

    option = ", or name it with --column (in Python, Text(..., column=))" if "column" in request.options else ""
    remedy = f'the heading "text"{option}'
    lengths = {index: character_count(table, index) for index in free_text}
    for index, length in lengths.items():
        if length >= _MAIN_COLUMN_SHARE * sum(lengths.values()):
            name = repr(table.header[index]) if table.header else index + 1
            warn(
                f"{table.name}: only column {name} is read, as it has the most text. To read another, give it {remedy}"
            )
            return index
    raise InputError(
        f"cannot tell which column of {table.name} holds the text; {table.describe()}. Give that column {remedy}"
    )


def character_count(table: Table, index: int) -> int:
    return sum(map(len, table.column(index)))


def scored_layout(table: Table, header: bool | None) -> Layout:
    """Find the header, the columns of two texts, and then the column of their score."""
    table = with_header(table, Request(header=header))
    score = _score_column(table)
    others, headed = other_columns(table, [score]), with_role(table, "text")
    if not (texts := first_choice(2, others, headed, free_text_columns(table, others))):
        raise InputError(f"cannot tell the two texts of {table.name}; head them text1 and text2: {table.describe()}")
    if len(headed) == 2:
        texts.sort(key=lambda index: re.sub(r"\D", "", table.header[index]))  # word1 comes before word2.
    return Layout(table, [*texts, score])


def _score_column(table: Table) -> int:
    """Choose the score among the columns of numbers.

    It is the one headed like a score or a label. Otherwise it is the only one, or the only one that does not count up
    as row numbers do, or the only one with fractions.
    """
    numeric = [index for index in range(table.width) if mostly(NUMBER, table.column(index), share=0.5)]
    headed = [index for index in with_role(table, "score") + with_role(table, "label") if index in numeric]
    not_row_numbers, fractional = [], []
    for index in numeric:
        values = [parse_number(cell) for cell in table.column(index) if NUMBER.fullmatch(cell)]
        if values != [values[0] + step for step in range(len(values))]:
            not_row_numbers.append(index)
        if not all(value.is_integer() for value in values):
            fractional.append(index)
    if columns := first_choice(1, headed[:1], numeric, not_row_numbers, fractional):
        return columns[0]
    remedy = "head it score, and in CSV write 7.5, not 7,5" if numeric else "each row needs two texts and a number"
    raise InputError(f"cannot tell which column of {table.name} is the score ({remedy}); {table.describe()}")
