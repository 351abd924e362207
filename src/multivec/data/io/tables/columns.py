"""Finding a table's columns by their headings, or by what their cells hold. A column is an index from 0."""

import re
from collections.abc import Iterable, Sequence

from multivec.base.errors import InputError
from multivec.base.text.languages import match_language
from multivec.data.io.tables.cells import CODE, NUMBER, mostly
from multivec.data.io.tables.headings import heading_language, role
from multivec.data.io.tables.table import HEADER_ROWS, Table

# How a user names a column: by its heading, or by its number from 1.
Column = str | int

# A cell of several words without digits, which can be no id.
_PHRASE = re.compile(r"\D+ \D+")


def listed(columns: Column | Sequence[Column] | None) -> Sequence[Column]:
    """Turn an argument that names no column, one or several into a sequence."""
    if columns is None:
        return ()
    return [columns] if isinstance(columns, str | int) else columns


def find_column(table: Table, name: Column) -> int:
    """Return the column that a user named. A heading wins over a number."""
    if matches := heading_positions(name, table.header):
        if len(matches) > 1:
            raise InputError(f"{table.name} has several columns {name!r}; give the number of one, counted from 1")
        return matches[0]
    if str(name).isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    raise InputError(f"{table.name} has no column {name!r} (give a heading, or a number from 1); {table.describe()}")


def heading_positions(name: Column | None, headings: list[str]) -> list[int]:
    """Return the positions of the headings that equal a name, or else of those that differ only in case and spacing."""
    if not isinstance(name, str):
        return []
    exact = [index for index, heading in enumerate(headings) if heading == name]
    return exact or [index for index, heading in enumerate(headings) if _folded(heading) == _folded(name)]


def _folded(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def is_heading(name: Column | None, cells: list[str]) -> bool:
    """Tell whether a column's name is among a row's cells. A number never is, since it could be data."""
    return not str(name).isdecimal() and bool(heading_positions(name, cells))


def has_headings(table: Table, names: Sequence[Column]) -> bool:
    """Tell, before the header is found, whether one of the first rows has all these headings."""
    rows = [table.header, *(row.stripped for row in table.sample[:HEADER_ROWS])]
    return any(all(is_heading(name, cells) for name in names) for cells in rows)


def first_choice(count: int, *choices: list[int]) -> list[int]:
    """Return the first of the choices that has exactly `count` columns, or an empty list."""
    return next((list(columns) for columns in choices if len(columns) == count), [])


def other_columns(table: Table, taken: list[int]) -> list[int]:
    return [index for index in range(table.width) if index not in taken]


def with_role(table: Table, name: str) -> list[int]:
    """Return the columns whose headings have a role, such as "text" or "id"."""
    return [index for index, heading in enumerate(table.header) if role(heading) == name]


def column_languages(table: Table, columns: Iterable[int]) -> dict[int, str]:
    """Return the language tag of each of these columns that is headed by a language."""

    def language(index: int) -> str | None:
        # The heading `id` is also the code of Indonesian, which it means above phrases.
        is_indonesian = table.header[index].lower() == "id" and mostly(_PHRASE, table.column(index), share=0.5)
        return "id" if is_indonesian else heading_language(table.header[index])

    return {index: tag for index in columns if table.header and (tag := language(index))}


def language_columns(tags: dict[int, str], lang: str) -> list[int]:
    """Return the columns whose tag is the best match for a language. `tags` comes from `column_languages`."""
    best_tag = match_language(lang, tags.values()) if tags else None
    return [index for index, tag in tags.items() if tag == best_tag]


def free_text_columns(table: Table, among: Sequence[int]) -> list[int]:
    """Return the columns that hold running text, as opposed to numbers, codes, or a few labels over and over."""

    def is_free_text(index: int) -> bool:
        cells = table.column(index)
        if not cells or (table.header and role(table.header[index]) in ("id", "label", "score")):
            return False
        # It has a single value, or each of its values occurs ten times or more on average.
        has_few_values = len(cells) > 2 and len(set(cells)) <= max(1, len(cells) // 10)
        return not (has_few_values or mostly(CODE, cells))

    return list(filter(is_free_text, among))


def holds_ids(table: Table, index: int) -> bool:
    """Tell whether a column holds ids or numbers. Phrases under the heading `id` are Indonesian."""
    cells = table.column(index)
    if table.header and role(table.header[index]) == "id":
        return not any(" " in cell for cell in cells)
    is_enough_to_tell = bool(table.header) or len(cells) > 2
    return is_enough_to_tell and mostly(NUMBER, cells, share=1)
