"""The one place that decides a table's header, columns and languages, for files and data frames alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from multivec.base.errors import InputError, warn
from multivec.base.text.languages import CHOOSING_TWO, PLACEHOLDERS, UNNAMED, match_language, short_tags
from multivec.data.io.file_names import table_languages
from multivec.data.io.tables.columns import (
    NOT_PROSE,
    Column,
    column_languages,
    find_column,
    free_text_columns,
    holds_ids,
    is_heading,
    language_columns,
    other_columns,
    positions,
    with_role,
)
from multivec.data.io.tables.header import SAYING_SO, heads_data, heads_numbers, opening_label, with_header
from multivec.data.io.tables.headings import (
    NUMBER,
    has_known_headings,
    heading_words,
    heads_list,
    mostly,
    role,
    surely_names_language,
)
from multivec.data.io.tables.table import RECORDS, Table, TableRow


@dataclass(frozen=True)
class Request:
    """What the user has said about a file. The rest is found from its first rows."""

    encoding: str | None = None
    header: bool | None = None
    column: str | int | None = None
    id_column: str | int | None = None
    lang: str = UNNAMED
    langs: tuple[str, str] | None = None
    among: Sequence[str] = ()  # a model's languages, which choose the sides of a file that has more than two
    more_columns: Sequence[Column] = ()  # of a text, after `column`
    options: Sequence[str] = ("column", "header")  # those that the user can set, and so that a message may advise

    def with_columns(self, columns: Sequence[Column]) -> "Request":
        return replace(self, column=next(iter(columns), None), more_columns=columns[1:])

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | None):
            raise InputError(f"header is True, False, or None to go by the file, not {self.header!r}")


@dataclass(frozen=True)
class Layout:
    """A table below its header, and the columns to read, in order. An id column comes last."""

    table: Table
    columns: list[int]
    langs: tuple[str, str] | None = None  # if the header or the file's name gives them
    is_guess: bool = True  # whether the columns were found, not named by the user

    def lines(self) -> Iterator[list[str]]:
        return (cells for _, cells in self.rows())

    def rows(self) -> Iterator[tuple[TableRow, list[str]]]:
        """A corpus's rows and their cells. An empty line keeps its place, except at the end or below a wide header."""
        table, blanks = self.table, 0
        companions = {column: _companions(table, column) for column in self.columns if table.separator == RECORDS}
        for row in table:
            if not (row.cells and row.cells[0].strip()) and not row.filled and table.separator != RECORDS:
                if len(table.header) > 1:
                    continue
                if len(row.cells) < table.width:
                    blanks += 1
                    continue
            yield from ((TableRow(line, []), [""] * len(self.columns)) for line in range(row.line - blanks, row.line))
            blanks, cells = 0, table.cells(row, self.columns)
            if row.record and not all(cells) and (problem := _renamed_key(table, row, companions)):
                if self.is_guess:
                    raise table.error(row, f"{problem}; use one key throughout, or name the column to read")
                warn(f"{table.name}, line {row.line}: {problem}; this and any such line is read as empty")
                companions = {}
            yield row, cells


def own_id_column(layout: Layout) -> int | None:
    """One that is headed as such, and is not read."""
    table = layout.table
    unread = [index for index in with_role(table, "id") if index not in layout.columns and table.column(index)]
    candidates = [index for index in unread if index not in column_languages(table, unread)]
    plain = [index for index in candidates if table.header[index].lower() == "id"]
    return next(iter(plain + candidates), None)


def score_columns(layout: Layout) -> list[int]:
    return with_role(layout.table, "score")


def further_languages(layout: Layout) -> list[int]:
    """The columns of other languages than those that are read."""
    tags = column_languages(layout.table, range(layout.table.width))
    read = [tags.get(index) for index in layout.columns]
    return [index for index in tags if tags[index] not in read and not mostly(NOT_PROSE, layout.table.column(index))]


def translation_column(layout: Layout) -> int:
    """The second of a pair's, unless that is the table's source: headed so, or English and before the other."""
    (first, second), header = layout.columns[:2], layout.table.header
    is_english = second < first and language_columns(column_languages(layout.table, [second]), "en")
    return first if is_english or (header and "source" in map(role, heading_words(header[second]))) else second


def _companions(table: Table, column: int) -> set[str]:
    """The keys that stand beside a column's in the first JSON objects."""
    return {key for row in table.sample if row.record and table.header[column] in row.record for key in row.record}


def _renamed_key(table: Table, row: TableRow, companions: dict[int, set[str]]) -> str | None:
    record = row.record or {}
    texts = [key for key, cell in record.items() if cell not in ("", "true", "false") and not NUMBER.fullmatch(cell)]
    for column, known in companions.items():
        if table.header[column] not in record and (strange := [key for key in texts if key not in known]):
            return f"the key {table.header[column]!r} is missing, and {strange[0]!r} is new"
    return None


def text_layout(table: Table, request: Request) -> Layout:
    """The text."""
    column = request.column
    by_heading = column is not None and not str(column).isdecimal()

    def known(cells: list[str]) -> bool:
        full = len(cells) == table.width and not any(len(cell) > 60 or cell.endswith((".", "!", "?")) for cell in cells)
        if full and table.width == 1 and not by_heading and heads_list(cells[0], table.column(0)):
            return True
        return has_known_headings(cells) or (not by_heading and full and "text" in map(role, cells[:100]))

    def asked(cells: list[str]) -> bool:
        return is_heading(column if by_heading else request.id_column, cells)

    table = with_header(table, request.header, heads_data, asked, known)
    if request.header is None and not by_heading and (label := opening_label(table)):
        warn(
            f"{table.name}, line {label.line} is read as text: {label.stripped[0]}; if it is a header, "
            f"write text in its place, or see {SAYING_SO}"
        )
    ids = _id_columns(table, request)
    if column is not None:
        named = [find_column(table, name) for name in (column, *request.more_columns)]
        return Layout(table, named + ids, is_guess=False)
    others = other_columns(table, ids)
    free = free_text_columns(table, others)
    lengths = {index: sum(map(len, table.column(index))) for index in free}
    found = _first_of(
        1,
        others if table.width == 1 or not any(mostly(NUMBER, table.column(index)) for index in others) else [],
        language_columns(column_languages(table, others), request.lang),
        [index for index in others if table.header and table.header[index].lower() == "text"],
        [index for index in with_role(table, "text") if index in others],
        free,
        [index for index in free if lengths[index] >= 0.75 * sum(lengths.values())],
    )
    if not found:
        option = ", or name it with --column (in Python, Text(..., column=))" if "column" in request.options else ""
        raise InputError(
            f"cannot tell which column of {table.name} holds the text; {table.describe()}. "
            f'Give that column the heading "text"{option}'
        )
    return Layout(table, found + ids)


def pair_layout(table: Table, request: Request) -> Layout:
    """The source and the target."""
    wanted = () if request.langs is None or {*request.langs} & PLACEHOLDERS else request.langs

    def asked(cells: list[str]) -> bool:
        has_both = bool(wanted) and all(is_heading(lang, cells) for lang in wanted)
        return has_both or is_heading(request.id_column, cells)

    def known(cells: list[str]) -> bool:
        return has_known_headings(cells) or sum(lang in cells for lang in request.among) > 1

    table = with_header(table, request.header, heads_numbers, asked, known)
    ids = _id_columns(table, request)
    others = other_columns(table, ids)
    tags = column_languages(table, others)
    named = [_first_of(1, language_columns(tags, lang), positions(lang, table.header)[:1]) for lang in wanted]
    if named and all(named) and named[0] != named[1]:
        return Layout(table, named[0] + named[1] + ids, is_guess=False)
    sure = [index for index in tags if len(table.header[index]) == 2 or surely_names_language(table.header[index])]
    if wanted and len(sure) > 1:
        raise InputError(
            f"{table.name} lacks one column each for {' and '.join(wanted)}; {table.describe()}; "
            f"if those are not headings, see {SAYING_SO}"
        )
    of_model = [index for lang in request.among for index in language_columns(tags, lang)]
    if not wanted and (columns := _first_of(2, sorted({*of_model}), list(tags), sure)):
        columns.sort(key=lambda index: "target" in map(role, heading_words(table.header[index])))
        return Layout(table, columns + ids, short_tags(tags[columns[0]], tags[columns[1]]))
    sides = [with_role(table, "source"), with_role(table, "target")]
    texts = with_role(table, "text")
    beside_a_name = [index for index in texts if table.header[index].lower() != "document"]
    columns = _first_of(2, sides[0] + sides[1] if all(sides) else [], texts, beside_a_name, others)
    if sum(holds_ids(table, index) for index in columns) == 1:
        raise InputError(
            f"{table.name} has only one column of text, beside numbers or ids, but pairs need two; {table.describe()}"
        )
    if not (columns := _first_of(2, columns, free_text_columns(table, others) if len(sure) < 2 else [])):
        raise InputError(
            f"cannot tell which two columns of {table.name} translate each other; {table.describe()}. "
            f"Give two headings with {CHOOSING_TWO}" + ("" if table.header else ", after adding a header row")
        )
    # One heading is enough to turn the sides round.
    if columns[0] in (named[1] if named else []) + sides[1] or columns[1] in (named[0] if named else []):
        columns.reverse()
    if not (sure or any(named)) and (langs := table_languages(table.name)):
        return _as_named(table, columns, ids, langs, wanted)
    return Layout(table, columns + ids)


def _as_named(
    table: Table, columns: list[int], ids: list[int], langs: tuple[str, str], wanted: Sequence[str]
) -> Layout:
    """A file's name stands in for headings. It is less sure than they are, so what follows from it is reported."""
    found = [match_language(lang, wanted) for lang in langs] if wanted else []
    if found == [*wanted]:
        return Layout(table, columns + ids, langs)
    is_turned = found[0] == wanted[1] or found[1] == wanted[0]
    first, second = wanted[::-1] if is_turned else wanted
    warn(
        f"{table.name} is named for {' and '.join(langs)}: its first column is read as {first}, and its second as "
        f"{second}; if that is wrong, head each with its language"
    )
    return Layout(table, (columns[::-1] if is_turned else columns) + ids)


def scored_layout(table: Table, header: bool | None) -> Layout:
    """Two texts and their score."""
    table = with_header(table, header, heads_numbers)
    numeric = [index for index in range(table.width) if mostly(NUMBER, table.column(index), 0.5)]
    values = {index: [number(cell) for cell in table.column(index) if NUMBER.fullmatch(cell)] for index in numeric}
    score = _first_of(
        1,
        [index for name in ("score", "label") for index in with_role(table, name) if index in numeric][:1],
        numeric,
        [index for index, found in values.items() if found != [found[0] + n for n in range(len(found))]],
        [index for index, found in values.items() if not all(value.is_integer() for value in found)],
    )
    if not score:
        remedy = "head it score, and in CSV write 7.5, not 7,5" if numeric else "each row needs two texts and a number"
        raise InputError(f"cannot tell which column of {table.name} is the score ({remedy}); {table.describe()}")
    others = other_columns(table, score)
    if not (texts := _first_of(2, others, with_role(table, "text"), free_text_columns(table, others))):
        raise InputError(f"cannot tell the two texts of {table.name}; head them text1 and text2: {table.describe()}")
    if len(texts) == len(with_role(table, "text")):
        texts.sort(key=lambda index: re.sub(r"\D", "", table.header[index]))  # word1 before word2
    return Layout(table, texts + score)


def labelled_layout(
    table: Table, header: bool | None, label_column: Column | None = None, text_columns: Sequence[Column] = ()
) -> Layout:
    """A label, then the columns of a text."""

    def asked(cells: list[str]) -> bool:
        return any(is_heading(name, cells) for name in (label_column, *text_columns))

    table = with_header(table, header, heads_data, asked)
    label = [] if label_column is None else [find_column(table, label_column)]
    texts = [find_column(table, name) for name in text_columns]
    columns = [index for index in other_columns(table, with_role(table, "id")) if table.column(index)]
    if len({*columns, *label, *texts}) < 2:
        raise InputError(f"{table.name} needs rows with a label and a text; {table.describe()}")
    if not texts:
        unlabelled = [index for index in columns if index not in (label or with_role(table, "label"))] or columns
        headed = [index for index in with_role(table, "text") if index in unlabelled]
        texts = [max(headed or unlabelled, key=lambda index: sum(map(len, table.column(index))))]
    others = [index for index in columns if index not in texts]
    repeating = [index for index in others if len(set(table.column(index))) < len(table.column(index))]
    if not (label := _first_of(1, label, with_role(table, "label")[:1], others, repeating)):
        raise InputError(
            f"cannot tell the labels of {table.name}; head their column label, or for a classifier name it with "
            f"--label-column (in Python, label_column=): {table.describe()}"
        )
    return Layout(table, label + texts)


def number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("−", "-"))


def _first_of(count: int, *choices: list[int]) -> list[int]:
    """The first choice of just that many columns, or none."""
    return next((list(columns) for columns in choices if len(columns) == count), [])


def _id_columns(table: Table, request: Request) -> list[int]:
    return [] if request.id_column is None else [find_column(table, request.id_column)]
