"""Finding a table's header.

A title is a row above the header that is no part of the table, such as free text, a comment or an empty row. Known
headings are those that `headings` recognises. `with_header` tries these steps in order:

1. The user has said that there is no header, or the format has one of its own.
2. A row near the top has a heading that the user asked for, or known headings, and only titles stand above it.
3. The user has said that there is a header. It is the first row that is not a title.
4. That first row has names where the rows below have numbers or sentences.
5. There is no header.

A header that is only guessed gets a warning that names its line. So does a row that is read as data although it
could be a header.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from multivec.base.errors import warn
from multivec.data.io.tables.cells import NUMBER, SENTENCE, mostly
from multivec.data.io.tables.headings import (
    MAX_COMPARED_CELLS,
    could_be_heading,
    has_known_headings,
    is_list_heading,
    role,
)
from multivec.data.io.tables.layout import Request
from multivec.data.io.tables.table import HEADER_ROWS, RECORDS, Table, TableRow

HEADER_OPTIONS = "--header or --no-header (in Python, header=)"

# The most rows of titles that may stand above a header.
_MAX_TITLE_ROWS = 30
# Up to three words without punctuation, which is how most headings look.
_SHORT_NAME = re.compile(r"\w[\w()/-]{0,40}( [\w()/-]{1,20}){0,2}:?")
_ONE_WORD = re.compile(r"[^\W\d][\w-]{0,40}")
# What programs write for a number that is missing.
_MISSING_NUMBER = re.compile(r"(?i)nan|n/a|-?inf")
# A caption is a name and its value, such as "Project:" and "Website", or "Exported" and "2024-05-01".
_CAPTION_NAME = re.compile(r"[\w ]{1,30}[:：]")
_YEAR = re.compile(r"\b(19|20)\d\d\b")

# A test of a row's cells.
RowTest = Callable[[list[str]], bool]


def with_header(
    table: Table,
    request: Request,
    is_requested: RowTest = lambda _cells: False,
    is_known: RowTest = has_known_headings,
    may_head_sentences: bool = False,
) -> Table:
    """Return the table with its `header` set, and without the rows down to the header.

    Args:
        table: A table whose rows start at the top of the file.
        request: What the user has said.
        is_requested: Tests whether a row's cells include the headings that the user asked for.
        is_known: Tests whether a row's cells are known headings.
        may_head_sentences: Whether words above sentences make a header. In a corpus of pairs they do not, because
            "Hello" and "Hallo" would be lost.
    """
    if table.header or request.header is False:
        return table
    first = _first_full_row(table)
    if header := _requested_header(table, request, is_requested) or _known_header(table, request, is_known):
        return _below_header(table, header, request)
    if first is None:
        return table
    if request.header:
        return _below_header(table, first, request, drops_repeats=False)
    if _heads_numbers(table, first) or (may_head_sentences and _heads_sentences(table, first)):
        _report(table, first, "is taken for a header", request)
        return _below_header(table, first, request)
    if _could_be_header(table, first):
        _report(table, first, "is read as text", request)
    return table


def _requested_header(table: Table, request: Request, is_requested: RowTest) -> TableRow | None:
    """Find the row with the headings that the user asked for. One row of any shape may stand above it as a title."""
    header = _find_row(table, request, is_requested)
    if header and len(data_above := _data_above(table, header)) > 1:
        raise table.error(
            header,
            f"this is the header, but line {data_above[0].line} above it looks like data; "
            "delete the rows above the header, or move them below it",
        )
    return header


def _known_header(table: Table, request: Request, is_known: RowTest) -> TableRow | None:
    """Find a row of known headings that has only titles above it."""
    if not (header := _find_row(table, request, is_known)):
        return None
    data_above = _data_above(table, header)
    if request.header:
        return header if len(data_above) <= 1 else None
    if data_above:
        _report(table, header, "is read as data, since the rows above it could be", request)
        return None
    if table.is_single_column and header.stripped[0].lower() != "text":  # `comment` could be one of the texts.
        _report(table, header, "is taken for a header", request)
    return header


def is_text_header(table: Table, cells: list[str]) -> bool:
    """Tell whether a row has known headings, for a table of texts. There, one heading such as `text` is enough."""
    if table.is_single_column and len(cells) == table.width:
        # `English` heads a list of words, but not a list of languages.
        other_cells = [cell for cell in table.column(0) if cell != cells[0]][:10]
        others_look_like_headings = sum(map(is_list_heading, other_cells)) >= len(other_cells) / 2
        return cells[0].lower() == "text" or (is_list_heading(cells[0]) and not others_look_like_headings)
    is_row_of_names = len(cells) == table.width and all(map(could_be_heading, cells))
    return has_known_headings(cells) or (is_row_of_names and "text" in map(role, cells[:MAX_COMPARED_CELLS]))


def _first_full_row(table: Table) -> TableRow | None:
    return next((row for row in table.sample[:_MAX_TITLE_ROWS] if not _is_title(table, row)), None)


def _find_row(table: Table, request: Request, test: RowTest) -> TableRow | None:
    """Return the first row near the top whose cells pass a test for headings."""
    first = _first_full_row(table)
    # The search includes the row after the first full one, since a title can be as wide as the table.
    row_count = max(HEADER_ROWS, table.sample.index(first) + 2) if first else _MAX_TITLE_ROWS
    for row in table.sample[:row_count]:
        is_complete = row.has_content or len(row.cells) == table.width  # A header may be written as a comment.
        if is_complete and test(row.stripped) and (request.header or not _has_recurring_cell(table, row)):
            return row
    return None


def _has_recurring_cell(table: Table, row: TableRow) -> bool:
    """Tell whether a cell comes again and again in its column, as a label such as `en` or `review` does."""
    other_rows = [other for other in table.sample if other.cells != row.cells]
    min_count = max(2, len(other_rows) / 10)
    return any(
        cell and sum(other.cell(index).strip() == cell for other in other_rows) >= min_count
        for index, cell in enumerate(row.stripped[:MAX_COMPARED_CELLS])
    )


def _is_title(table: Table, row: TableRow) -> bool:
    """Tell whether a row is empty, a comment, a caption, or too short to be one of the table's rows."""
    if _is_pandas_header(table, row):
        return False
    is_short = len(row.cells) < table.width or row.filled < (1 if table.is_single_column else 2)
    return is_short or row.is_comment or _is_caption(row)


def _is_caption(row: TableRow) -> bool:
    """Tell whether a row is a name and its value, such as "Project:" and "Website".

    The colon or the year must be in one cell only, because a text and its translation would both have it.
    """
    cells = [cell for cell in row.stripped if cell]
    if len(cells) != 2 or any(map(SENTENCE.fullmatch, cells)):
        return False
    name, value = cells
    has_colon = _CAPTION_NAME.fullmatch(name) and not value.endswith((":", "："))
    has_date = _ONE_WORD.fullmatch(name) and _YEAR.search(value) and not _YEAR.search(name)
    return bool(has_colon or has_date)


def _data_above(table: Table, header: TableRow) -> list[TableRow]:
    """Return the rows above a header that have the shape of the rows below it."""
    header_index = table.sample.index(header)
    body = replace(table, width=len(header.cells), sample=table.sample[header_index + 1 :])
    numeric_columns = (
        [index for index in range(body.width) if mostly(NUMBER, body.column(index))] if header_index else []
    )

    def looks_like_data(row: TableRow, next_row: TableRow) -> bool:
        if _is_title(body, row):
            return False
        if not table.is_single_column:
            return all(NUMBER.fullmatch(row.stripped[index]) for index in numeric_columns)
        # In a single column, a sentence is always data. Any other text is a title if it is a phrase with an empty row
        # below it, or if the data are mostly sentences.
        text = row.stripped[0]
        is_set_off = " " in text and not next_row.filled
        return bool(SENTENCE.fullmatch(text)) or not (is_set_off or mostly(SENTENCE, body.column(0), share=0.5))

    return [
        row
        for row, next_row in zip(table.sample[:header_index], table.sample[1:], strict=False)
        if looks_like_data(row, next_row)
    ]


def _columns_below(table: Table, row: TableRow) -> list[tuple[str, list[str]]]:
    """Return each cell of a row, with the filled cells below it.

    A row that is not in the table's sample is taken to stand above all of it.
    """
    start = table.sample.index(row) + 1 if row in table.sample else 0
    body = replace(table, sample=table.sample[start:])
    return [(cell, body.column(index)) for index, cell in enumerate(row.stripped[: table.width])]


def _is_pandas_header(table: Table, row: TableRow) -> bool:
    """Tell whether a row has an empty corner above a column of row numbers, as `DataFrame.to_csv` writes it."""
    if len(row.cells) != table.width or row.stripped[0] or not 0 < row.filled == table.width - 1:
        return False
    if not all(map(could_be_heading, row.stripped)):
        return False
    _, first_column = _columns_below(table, row)[0]
    return mostly(NUMBER, first_column, share=1)


def _heads_numbers(table: Table, row: TableRow) -> bool:
    """Tell whether a row has only names, and one of them stands above a column of numbers."""
    has_only_names = all(
        could_be_heading(cell) and not (NUMBER.fullmatch(cell) or _MISSING_NUMBER.fullmatch(cell))
        for cell in row.stripped
    )
    is_above_numbers = any(name and mostly(NUMBER, cells) for name, cells in _columns_below(table, row))
    return (has_only_names and is_above_numbers) or _is_pandas_header(table, row)


def _heads_sentences(table: Table, row: TableRow) -> bool:
    """Tell whether a row of single words, or a single column's short name, stands above much longer texts."""

    def is_above_longer_texts(name: str, cells: list[str]) -> bool:
        longer = [cell for cell in cells if len(cell.split()) >= 2 * len(name.split()) or SENTENCE.fullmatch(cell)]
        return bool(name and cells) and len(longer) >= 0.9 * len(cells)

    has_names = _has_only_names(table, row, _SHORT_NAME if table.is_single_column else _ONE_WORD)
    return has_names and any(is_above_longer_texts(name, cells) for name, cells in _columns_below(table, row))


def _could_be_header(table: Table, row: TableRow) -> bool:
    """Tell whether a first row that is read as data deserves a warning, as `animal` above `dog` does."""
    if table.separator == RECORDS or not _has_only_names(table, row, _SHORT_NAME):
        return False
    return table.is_single_column or any(mostly(SENTENCE, cells) for _, cells in _columns_below(table, row))


def _has_only_names(table: Table, row: TableRow, pattern: re.Pattern[str]) -> bool:
    """Tell whether each filled cell of a row matches a pattern, and does not come again below."""
    return all(pattern.fullmatch(name) and name not in cells for name, cells in _columns_below(table, row) if name)


def _below_header(table: Table, header: TableRow, request: Request, drops_repeats: bool = True) -> Table:
    """Return the part of the table below its header. `drops_repeats` also removes later copies of the header."""
    header_index = table.sample.index(header)
    for row in table.sample[:header_index]:
        if not _is_title(table, row):
            _report(table, row, "is taken for a title", request)
    is_single_column = table.is_single_column
    table = replace(table, header=header.stripped, width=len(header.cells), sample=table.sample[header_index + 1 :])
    return _without_repeated_header(table, header) if drops_repeats and not is_single_column else table


def _without_repeated_header(table: Table, header: TableRow) -> Table:
    """Leave out the copies of the header that files joined with `cat` have. Only the first is reported."""
    has_warned = False

    def other_rows(rows: Iterable[TableRow]) -> Iterator[TableRow]:
        nonlocal has_warned
        for row in rows:
            if row.cells != header.cells:
                yield row
            elif not has_warned:
                warn(f"{table.name}, line {row.line} repeats the header; this and any such line is left out")
                has_warned = True

    return replace(table, sample=list(other_rows(table.sample)), rest=other_rows(table.rest))


def _report(table: Table, row: TableRow, decision: str, request: Request) -> None:
    """Warn of a decision that may be wrong, with the ways to overrule it that the user has."""
    example = '"text"' if table.is_single_column else '"id", "text", "label" or "en"'
    remedy = f"start the file with a header that has known headings, such as {example}"
    if "header" in request.options:
        remedy += f", or use {HEADER_OPTIONS}"
    warn(f"{table.name}, line {row.line} {decision}: {', '.join(row.stripped):.100}. If that is wrong, {remedy}")
