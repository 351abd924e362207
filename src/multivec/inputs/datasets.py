"""Dictionaries and evaluation files, with any separator, and with or without a header, titles and comments."""

import math
import re
from collections.abc import Iterator, Sequence

from multivec.errors import InputError, warn
from multivec.inputs.columns import free_text_columns, pair_columns, with_role
from multivec.inputs.headings import NUMBER, has_known_headings, heads_data, heads_numbers, is_numeric, role
from multivec.inputs.tables import JSON, SPACE, Row, Table
from multivec.system.files import PathLike, display_name, read_lines, read_text


def read_dictionary(
    path: PathLike, langs: Sequence[str] | None = None, encoding: str | None = None
) -> list[tuple[str, str]]:
    """A word and one translation a row. If a header names the languages, `langs` picks and orders the columns."""
    table = _open(path, encoding, 2)
    columns, _ = pair_columns(table, langs)
    return [(cells[0], cells[1]) for _, cells in _records(table, columns, words=True)]


def read_scored_pairs(path: PathLike, encoding: str | None = None) -> list[tuple[str, str, float]]:
    """Two words or sentences and their score, which may stand in any column."""
    table = _open(path, encoding, 3)
    table.take_header(has_known_headings, heads_numbers)
    score = _score_column(table)
    others = [index for index in range(table.width) if index != score]
    choices = (others, with_role(table, "text"), free_text_columns(table, others))
    if not (texts := next((columns for columns in choices if len(columns) == 2), None)):
        raise InputError(f"cannot tell the two texts of {table.name}; head them text1 and text2: {table.describe()}")
    if len(texts) == len(with_role(table, "text")):
        texts.sort(key=lambda index: re.sub(r"\D", "", table.header[index]))  # word1 before word2
    pairs = []
    for row, (first, second, value) in _records(table, [*texts, score]):
        if not NUMBER.fullmatch(value) or not math.isfinite(number := _number(value)):
            raise table.error(row, f"the score {value[:40]!r} is not a number")
        pairs.append((first, second, number))
    return pairs


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("−", "-"))


def _score_column(table: Table) -> int:
    numeric = [index for index in range(table.width) if is_numeric(table.column(index), 0.5)]
    values = {index: [_number(cell) for cell in table.column(index) if NUMBER.fullmatch(cell)] for index in numeric}
    counters = [
        index for index in numeric if values[index] == [values[index][0] + n for n in range(len(values[index]))]
    ]
    for choices in (
        [index for name in ("score", "label") for index in with_role(table, name) if index in numeric][:1],
        numeric,
        [index for index in numeric if index not in counters],
        [index for index in numeric if not all(value.is_integer() for value in values[index])],
    ):
        if len(choices) == 1:
            return choices[0]
    remedy = "head it score, and in CSV write 7.5, not 7,5" if numeric else "each row needs two texts and a number"
    raise InputError(f"cannot tell which column of {table.name} is the score ({remedy}); {table.describe()}")


def read_labelled(path: PathLike, encoding: str | None = None) -> list[tuple[str, str]]:
    """A label and a text a row, in either order; or fastText's `__label__name text`."""
    table = _open(path, encoding, 2)
    if table.separator == SPACE:
        return _labelled_by_word(table)
    table.take_header(has_known_headings, heads_data)
    columns = [index for index in range(table.width) if table.column(index) and index not in with_role(table, "id")]
    if len(columns) < 2:
        raise InputError(f"{table.name} needs rows with a label and a text; {table.describe()}")
    lengths = {index: sum(map(len, table.column(index))) for index in columns}
    text = max([index for index in with_role(table, "text") if index in columns] or columns, key=lengths.__getitem__)
    others = [index for index in columns if index != text]
    repeating = [index for index in others if len(set(table.column(index))) < len(table.column(index))]
    label = next((found for found in (with_role(table, "label")[:1], others, repeating) if len(found) == 1), None)
    if not label:
        raise InputError(f"cannot tell the labels of {table.name}; head the columns label and text: {table.describe()}")
    rows = _records(table, [label[0], text], optional=1)
    return [(cells[0].removeprefix("__label__"), cells[1]) for _, cells in rows]


def _labelled_by_word(table: Table) -> list[tuple[str, str]]:
    rows = [row for row in table if row.cells and not row.commented]
    rows = rows[1:] if rows and len(rows[0].cells) == 2 and has_known_headings(rows[0].cells) else rows
    marked = [place for place in (0, -1) if any(row.cells[place].startswith("__label__") for row in rows)]
    # A label is a word that comes again and again at one end of the lines.
    places = marked or [place for place in (0, -1) if 2 * len({row.cells[place] for row in rows}) <= len(rows)]
    if not places:
        raise InputError(f"{table.name} has no labels; each line needs a label, a tab and a text")
    pairs = []
    for row in rows:
        if marked and [word for word in row.cells if word.startswith("__label__")] != [row.cells[places[0]]]:
            raise table.error(row, "each text needs exactly one __label__")
        pairs.append((row.cells.pop(places[0]).removeprefix("__label__"), " ".join(row.cells)))
    return pairs


def read_analogies(path: PathLike, encoding: str | None = None) -> list[tuple[str, str, str, str, str]]:
    """Four words a line, a is to b as c is to d, below the name of their `: section`."""
    questions: list[tuple[str, str, str, str, str]] = []
    section, titles = "", 0
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.strip(' \t\r,;"')
        if line.startswith(":"):
            section, titles = line[1:].strip(' \t,;"'), 0
            continue
        cuts = (
            [word for cell in line.split(separator) if (word := cell.strip(' "'))]
            for separator in ("\t", ";", ",", None)
        )
        words = next((words for words in cuts if len(words) == 4), None)
        if not line or (line.startswith("#") and (not words or words[0] == "#")):
            continue
        if not words and (questions or section or titles == 3):
            raise InputError(
                f"{display_name(path)}, line {number}: expected four words or `: section`, not {line[:60]!r}"
            )
        if not words:
            titles += 1
        elif questions or not (words == list("abcd") or all(map(role, words))):
            questions.append((section, words[0], words[1], words[2], words[3]))
    if not questions:
        raise InputError(f"{display_name(path)} has no questions; each is a line of four words")
    return questions


def _open(path: PathLike, encoding: str | None, least: int) -> Table:
    table = Table(path, read_text(path, encoding), least, SPACE)
    if table.width < least and not any(len(row.cells) >= least for row in table.sample):
        raise InputError(f"{table.name} needs {least} columns, with tabs, commas, semicolons or spaces between them")
    table.width = max(table.width, least)
    return table


def _records(
    table: Table, columns: list[int], optional: int = 0, words: bool = False
) -> Iterator[tuple[Row, list[str]]]:
    """The wanted cells of each row of data. All but the last `optional` must be filled, or the row is left out."""
    found, incomplete = 0, list[int]()
    for position, row in enumerate(table):
        if words and len(row.cells) == 1:  # typed with a space instead of the separator
            row = row._replace(cells=split) if len(split := row.cells[0].split()) == table.width else row
        fits = len(row.cells) > max(columns) and row.filled <= table.width
        is_title = (
            not found
            and not table.header
            and position < 8
            and (row.filled < 2 or (not fits and table.separator == SPACE))
        )
        is_comment = row.commented and table.separator != JSON and (not fits or _is_remark(row, table, bool(found)))
        if is_title and row.filled and not is_comment:
            warn(f"{table.name}, line {row.line} is taken for a title: {' '.join(row.cells).strip():.100}")
        if not row.filled or is_title or is_comment:
            continue
        cells = [cell.strip() for cell in table.cells(row, columns)]
        if all(cells[: len(cells) - optional]):
            found += 1
            yield row, cells
        else:
            incomplete.append(row.line)
    if not found:
        raise InputError(f"{table.name} has no complete rows")
    if incomplete:
        warn(f"{table.name}: {len(incomplete):,} rows with an empty cell were left out, first line {incomplete[0]}")


def _is_remark(row: Row, table: Table, within_data: bool) -> bool:
    """Whether a row that starts with # and has the table's shape is a comment all the same, unlike a hashtag."""
    if table.separator == SPACE:
        return bool(re.fullmatch("#+", row.cells[0])) and row.cells[1:] != ["#"]
    return row.filled < 2 or (not within_data and bool(re.match("#+ ", row.cells[0])))
