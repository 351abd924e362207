"""Which columns of a table hold the text, the ids or the two languages."""

import re
from collections.abc import Iterator, Sequence

from multivec.errors import InputError, warn
from multivec.inputs.headings import (
    has_known_headings,
    heading_language,
    heading_words,
    heads_data,
    heads_lone_column,
    heads_numbers,
    is_numeric,
    mostly,
    opening_label,
    role,
)
from multivec.inputs.tables import JSON, JSON_EXTENSIONS, WHOLE, Table
from multivec.system.files import PathLike, extension, read_text
from multivec.text.languages import CHOOSING_TWO, UNNAMED, UNNAMED_PAIR, match_language, short_tags

TABLE_EXTENSIONS = ("csv", "tsv", *JSON_EXTENSIONS)

_NOT_PROSE = re.compile(r"[-\w.,:/+]*?\d[-\d.,:/+ TZ]*|[-\da-f]{16,}|https?://\S+|CC-BY .*", re.ASCII)


def free_text_columns(table: Table, among: Sequence[int]) -> list[int]:
    """Not numbers, codes, dates or addresses, nor a few values over and over."""
    columns = []
    for index in among:
        cells = table.column(index)
        repeats = len(cells) > 2 and len(set(cells)) <= max(1, len(cells) // 10)
        is_named = table.header and role(table.header[index]) in ("id", "label", "score")
        if cells and not (repeats or is_named or mostly(_NOT_PROSE, cells)):
            columns.append(index)
    return columns


def with_role(table: Table, name: str) -> list[int]:
    return [index for index, heading in enumerate(table.header) if role(heading) == name]


def _position(name: str | int | None, headings: list[str]) -> int | None:
    if isinstance(name, str):
        for spelling in (str, lambda heading: re.sub(r"[\s_-]+", "", heading).casefold()):
            if spelling(name) in (spelt := list(map(spelling, headings))):
                return spelt.index(spelling(name))
    return None


def is_heading(name: str | int | None, cells: list[str]) -> bool:
    return not str(name).isdecimal() and _position(name, cells) is not None


def find_column(table: Table, name: str | int) -> int:
    """By heading, in any letter case, or by number from 1."""
    if (index := _position(name, table.header)) is not None:
        if table.header.count(table.header[index]) > 1:
            raise InputError(f"{table.name} has several columns {name!r}; give the number of one, counted from 1")
        return index
    if str(name).isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    raise InputError(f"{table.name} has no column {name!r} (give a heading, or a number from 1); {table.describe()}")


def corpus_rows(table: Table, columns: list[int]) -> Iterator[list[str]]:
    """An empty line keeps its place, except at the end or between the records of a table with several headings."""
    blanks = 0
    for row in table:
        if not (row.cells and row.cells[0].strip()) and not row.filled and table.separator != JSON:
            if len(table.header) > 1:
                continue
            if len(row.cells) < table.width:
                blanks += 1
                continue
        yield from [[""] * len(columns)] * blanks
        blanks = 0
        yield table.cells(row, columns)


def read_column(
    path: PathLike, encoding: str | None, column: str | int | None, id_column: str | int | None, lang: str
) -> Iterator[tuple[str, str]]:
    """Each row's text and id."""
    lone = ["text", "sentence", str(column).lower()]
    table = Table(path, read_text(path, encoding), 2, WHOLE if extension(path) == "csv" else "\t", lone)
    if not any(row.filled for row in table.sample[:30]) and len(table.sample) < 30 and not table.header:
        return

    def named(cells: list[str]) -> bool:
        if column is not None and not str(column).isdecimal():
            return is_heading(column, cells) or has_known_headings(cells)
        full = len(cells) == table.width and not any(len(cell) > 60 or cell.endswith((".", "!", "?")) for cell in cells)
        return is_heading(id_column, cells) or has_known_headings(cells) or (full and "text" in map(role, cells[:100]))

    table.take_header(named, heads_data if table.width > 1 else heads_lone_column)
    if (label := opening_label(table)) and (column is None or str(column).isdecimal()):
        warn(
            f"{table.name}, line {label.line} is read as text: {label.stripped[0]}; "
            "if it is a header, give it as --column (in Python, column=)"
        )
    ids = [] if id_column is None else [find_column(table, id_column)]
    text = _text_column(table, ids, lang) if column is None else find_column(table, column)
    for cells in corpus_rows(table, [text, *ids]):
        yield cells[0], cells[-1].strip()


def _text_column(table: Table, taken: list[int], lang: str) -> int:
    others = [index for index in range(table.width) if index not in taken]
    free = free_text_columns(table, others)
    languages = [heading_language(heading) or "" for heading in table.header]
    tag = match_language(lang, languages)
    lengths = {index: sum(map(len, table.column(index))) for index in free}
    for choices in (
        others if table.width == 1 or not any(is_numeric(table.column(index)) for index in others) else [],
        [languages.index(tag)] if tag else [],
        [index for index in others if table.header and table.header[index].lower() == "text"],
        [index for index in with_role(table, "text") if index in others],
        free,
        [index for index in free if lengths[index] >= 0.75 * sum(lengths.values())],
    ):
        if len(choices) == 1:
            return choices[0]
    raise InputError(f"name the text column of {table.name} with --column (in Python, column=); {table.describe()}")


def pair_columns(
    table: Table, langs: Sequence[str] | None, id_column: str | int | None = None, among: Sequence[str] = ()
) -> tuple[list[int], tuple[str, str] | None]:
    """Take the header, and find the source's and the target's column, with their languages if it names them."""
    wanted = [] if langs is None or {*langs} & {UNNAMED, *UNNAMED_PAIR} else list(langs)

    def named(cells: list[str]) -> bool:
        asked = bool(wanted) and all(is_heading(lang, cells) for lang in wanted)
        return asked or is_heading(id_column, cells) or has_known_headings(cells)

    table.take_header(named, heads_numbers)
    others = [index for index in range(table.width) if id_column is None or index != find_column(table, id_column)]
    tags = {index: tag for index in others if table.header and (tag := heading_language(table.header[index]))}
    if wanted:
        found = [_language_column(table, tags, lang) for lang in wanted]
        if found[0] is not None and found[1] is not None and found[0] != found[1]:
            return [found[0], found[1]], None
        if len(tags) > 1:
            raise InputError(f"{table.name} lacks one column each for {' and '.join(wanted)}; {table.describe()}")
    sides = [with_role(table, "source"), with_role(table, "target")]
    if len(known := {index: tag for index, tag in tags.items() if match_language(tag, among)}) == 2:
        tags = known
    if len(tags) == 2:
        columns = sorted(tags, key=lambda index: "target" in map(role, heading_words(table.header[index])))
        return columns, short_tags(tags[columns[0]], tags[columns[1]])
    for columns in (sides[0] + sides[1] if all(sides) else [], with_role(table, "text"), others):
        if len(columns) == 2:
            if sum(_holds_ids(table, index) for index in columns) == 1:
                raise InputError(
                    f"{table.name} has only one column of text, beside numbers or ids, but pairs need two; "
                    f"{table.describe()}"
                )
            return columns, None
    if len(columns := free_text_columns(table, others)) == 2 and len(tags) < 2:
        return columns, None
    raise InputError(
        f"cannot tell which two columns of {table.name} translate each other; {table.describe()}. "
        f"Give two headings with {CHOOSING_TWO}" + ("" if table.header else ", after adding a header row")
    )


def _holds_ids(table: Table, index: int) -> bool:
    """Under the heading id, phrases are Indonesian."""
    cells = table.column(index)
    if table.header and role(table.header[index]) == "id":
        return not any(" " in cell for cell in cells)
    return len(cells) > (0 if table.header else 2) and is_numeric(cells, 1)


def _language_column(table: Table, tags: dict[int, str], lang: str) -> int | None:
    tag = match_language(lang, tags.values())
    matches = [index for index in tags if tags[index] == tag]
    return matches[0] if len(matches) == 1 else _position(lang, table.header)
