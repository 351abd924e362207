"""Chooses the columns to compare, and pairs those of two tables.

A record that was entered twice has two ids, so columns of ids are left out. That joins more rows, so a column is left
out only if there is good evidence that it is not data.
"""

import re
from collections.abc import Sequence

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.data.io.tables.cells import CODE, mostly
from multivec.data.io.tables.columns import Column, column_languages, find_column, heading_positions, language_columns
from multivec.data.io.tables.headings import heading_words
from multivec.data.io.tables.layout import Request
from multivec.data.io.tables.table import SAMPLE_ROWS
from multivec.data.io.whole_table import WholeTable
from multivec.engines.near_duplicates.constants import MAX_WORDS_FOR_TRIGRAMS

# The words of a heading such as customer_id. pandas heads its index "Unnamed: 0", or not at all.
_ID_HEADING = re.compile(r"(.* )?(id|uid|uuid|guid)|unnamed 0|")
_PANDAS_INDEX_HEADINGS = ("unnamed 0", "", "index")
# "Ticket No" heads ids too, but only above the first column, since "Phone No" does not.
_FIRST_ID_HEADING = re.compile(r"(.* )?(no|nr|number|index|key)")
# A heading that says what its ids name, such as customer_id.
_NAMED_ID_HEADING = re.compile(r".+ (id|uid|uuid|guid)")
# An amount such as -1,200.50. More digits in a row make an id or a Unix time.
_AMOUNT = re.compile(r"[-+]?\d{1,8}([.,]\d{3})*([.,]\d+)?")
_SERIAL_NUMBER = re.compile(r"(\D*)(\d{1,18})")
# In a smaller table, any column may happen to have the same value in all rows, or a different one in each.
_MIN_ROWS_TO_TELL = 20


def with_own_ids(whole: WholeTable, request: Request) -> WholeTable:
    """Name the rows by the first column if it is headed like ids, and the table has no other."""
    is_compared = 0 in _named_columns(whole, request.columns) or len(whole.columns) == 1
    if whole.id_column is None and not is_compared and _is_headed_like_ids(whole, 0) and _is_key(whole, 0):
        return whole.with_id_column(0)
    return whole


def without_constant(columns: list[list[str]]) -> list[list[str]]:
    """Drop the columns that have one value throughout. Rows that have nothing else are then empty, and stay."""
    if len(columns) == 1 or len(columns[0]) < _MIN_ROWS_TO_TELL:
        return columns
    return [cells for cells in columns if len(set(cells)) > 1] or columns


def compared_columns(whole: WholeTable, request: Request) -> dict[str, list[str]]:
    """Return the cells of the columns that the user named, or else of all columns but the ids, by their headings."""
    indices = _named_columns(whole, request.columns) or _data_columns(whole, request.lang)
    if not any(cell.strip() for index in indices for cell in whole.columns[index]):
        raise InputError(f"{whole.table.name} has no words to compare")
    headings = whole.headings
    if len(headings) > 1 and not request.columns:
        progress.note(f"Comparing these columns of {whole.table.name}: {', '.join(headings[n] for n in indices)}.")
        keys = [headings[n] for n in indices if _holds_codes(whole.columns[n]) and _is_key(whole, n)]
        if keys and len(indices) > 1:
            progress.note(
                f"Each row has its own {keys[0]!r}, which keeps rows apart. If that should not count, name the columns "
                "to compare with --column (in Python, column=)."
            )
    return {headings[index]: whole.columns[index] for index in indices}


def stacked_columns(other: WholeTable, compared: dict[str, list[str]], request: Request) -> list[list[str]]:
    """Pair the other table's columns with the compared ones, and put its cells above theirs.

    Columns are paired by their headings. If both tables have further columns, each table's are joined into one.
    """
    has_all_named = bool(request.columns) and all(heading_positions(name, other.headings) for name in compared)
    other_compared = compared_columns(
        other, Request(lang=request.lang).with_columns([*compared] if has_all_named else [])
    )
    stacked, unpaired = [], {}
    for heading, cells in compared.items():
        other_headings = list(other_compared)
        if positions := heading_positions(heading, other_headings):
            stacked.append(other_compared.pop(other_headings[positions[0]]) + cells)
        else:
            unpaired[heading] = cells
    if unpaired and other_compared:
        stacked.append(_joined(list(other_compared.values())) + _joined(list(unpaired.values())))
    elif unpaired:
        headings = ", ".join(map(repr, unpaired))
        warn(f"rows are matched whatever they have in {headings}, as {other.table.name} has no such column")
    return stacked


def _joined(columns: list[list[str]]) -> list[str]:
    return [" ".join(cells) for cells in zip(*columns, strict=True)]


def _named_columns(whole: WholeTable, names: Sequence[Column]) -> list[int]:
    if whole.is_plain_text:  # Reading has already chosen the columns of a `Text`.
        return [0]
    # A frame's heading may be an integer, which must not be taken for a column's number.
    return [find_column(whole.table, str(name)) for name in names]


def _data_columns(whole: WholeTable, lang: str) -> list[int]:
    candidates = [index for index in range(len(whole.columns)) if index != whole.id_column]
    if in_language := language_columns(column_languages(whole.table, candidates), lang):
        return in_language
    has_running_text = any(_is_running_text(whole.columns[index]) for index in candidates)

    def holds_ids(index: int) -> bool:
        cells = whole.columns[index]
        if _counts_rows(cells) and (index == 0 or (has_running_text and len(cells) >= _MIN_ROWS_TO_TELL)):
            return True
        if _is_headed_like_ids(whole, index):
            return has_running_text or not _is_foreign_key(whole, index)
        # Beside a text, a code or a time only says which copy this is. Among short cells it may be a telephone number
        # or the date of a payment. An amount is data anywhere.
        is_code = _holds_codes(cells) and not mostly(_AMOUNT, cells[:SAMPLE_ROWS], share=1)
        return is_code and has_running_text and len(cells) >= _MIN_ROWS_TO_TELL

    return [index for index in candidates if not (holds_ids(index) and _is_key(whole, index))] or candidates


def _is_foreign_key(whole: WholeTable, index: int) -> bool:
    """Tell whether a column such as customer_id names something other than the row, which has its id elsewhere."""
    has_own_ids = whole.id_column is not None and _heading(whole, whole.id_column) not in _PANDAS_INDEX_HEADINGS
    return has_own_ids and bool(_NAMED_ID_HEADING.fullmatch(_heading(whole, index)))


def _heading(whole: WholeTable, index: int) -> str:
    return " ".join(heading_words(whole.header[index]))


def _is_headed_like_ids(whole: WholeTable, index: int) -> bool:
    if not whole.header:
        return False
    heading = _heading(whole, index)
    return bool(_ID_HEADING.fullmatch(heading) or (index == 0 and _FIRST_ID_HEADING.fullmatch(heading)))


def _is_key(whole: WholeTable, index: int) -> bool:
    """Tell whether rows have the same value in a column only if they are the same in all."""
    return len(set(whole.columns[index])) == len(set(zip(*whole.columns, strict=True)))


def _is_running_text(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:SAMPLE_ROWS] if cell]
    return sum(len(cell.split()) for cell in filled) > MAX_WORDS_FOR_TRIGRAMS * len(filled)


def _holds_codes(cells: list[str]) -> bool:
    return mostly(CODE, cells[:SAMPLE_ROWS], share=1)


def _counts_rows(cells: list[str]) -> bool:
    """Tell whether the cells are serial numbers such as 1, 2, 3 or C-17, C-19, C-20. Years are not."""
    serials = [serial for cell in cells if (serial := _SERIAL_NUMBER.fullmatch(cell.strip()))]
    if not serials or len(serials) < len(cells):
        return False
    numbers = [int(serial[2]) for serial in serials]
    could_be_years = not serials[0][1] and min(numbers) > 1 and max(numbers) < 2200
    return max(numbers) - min(numbers) < 2 * len(numbers) and not could_be_years
