"""Finding a table's columns, by their headings or by what they hold."""

import re
from collections.abc import Iterable, Sequence

from multivec.base.errors import InputError
from multivec.base.text.languages import match_language
from multivec.data.io.tables.headings import NUMBER, heading_language, mostly, role
from multivec.data.io.tables.table import Table

Column = str | int  # a heading, or a number from 1

_PHRASE = re.compile(r"\D+ \D+")
NOT_PROSE = re.compile(r"[-\w.,:/+]*?\d[-\d.,:/+ TZ]*|[-\da-f]{16,}|https?://\S+|CC-BY .*", re.ASCII)


def listed(columns: Column | Sequence[Column] | None) -> Sequence[Column]:
    return () if columns is None else [columns] if isinstance(columns, str | int) else columns


def other_columns(table: Table, taken: list[int]) -> list[int]:
    return [index for index in range(table.width) if index not in taken]


def with_role(table: Table, name: str) -> list[int]:
    return [index for index, heading in enumerate(table.header) if role(heading) == name]


def column_languages(table: Table, columns: Iterable[int]) -> dict[int, str]:
    def language(index: int) -> str | None:
        is_indonesian = table.header[index].lower() == "id" and mostly(_PHRASE, table.column(index), 0.5)
        return "id" if is_indonesian else heading_language(table.header[index])

    return {index: tag for index in columns if table.header and (tag := language(index))}


def language_columns(tags: dict[int, str], lang: str) -> list[int]:
    tag = match_language(lang, tags.values()) if tags else None
    return [index for index in tags if tags[index] == tag]


def free_text_columns(table: Table, among: Sequence[int]) -> list[int]:
    """Not numbers, codes, dates or addresses, nor a few values over and over."""
    columns = []
    for index in among:
        cells = table.column(index)
        repeats = len(cells) > 2 and len(set(cells)) <= max(1, len(cells) // 10)
        is_named = table.header and role(table.header[index]) in ("id", "label", "score")
        if cells and not (repeats or is_named or mostly(NOT_PROSE, cells)):
            columns.append(index)
    return columns


def holds_ids(table: Table, index: int) -> bool:
    """Under the heading id, phrases are Indonesian."""
    cells = table.column(index)
    if table.header and role(table.header[index]) == "id":
        return not any(" " in cell for cell in cells)
    return len(cells) > (0 if table.header else 2) and mostly(NUMBER, cells, 1)


def positions(name: str | int | None, headings: list[str]) -> list[int]:
    """Of the headings that are spelt like a name: exactly, or else but for letter case and spaces."""
    for spelling in (str, lambda heading: re.sub(r"[\s_-]+", "", heading).casefold()) if isinstance(name, str) else ():
        if found := [index for index, heading in enumerate(headings) if spelling(heading) == spelling(name)]:
            return found
    return []


def is_heading(name: str | int | None, cells: list[str]) -> bool:
    return not str(name).isdecimal() and bool(positions(name, cells))


def find_column(table: Table, name: str | int) -> int:
    """By heading, or by number from 1."""
    if found := positions(name, table.header):
        if table.header.count(table.header[found[0]]) > 1:
            raise InputError(f"{table.name} has several columns {name!r}; give the number of one, counted from 1")
        return found[0]
    if str(name).isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    raise InputError(f"{table.name} has no column {name!r} (give a heading, or a number from 1); {table.describe()}")


def has_headings(table: Table, names: Sequence[Column]) -> bool:
    return any(
        all(is_heading(n, cells) for n in names) for cells in (table.header, *(r.stripped for r in table.sample[:8]))
    )
