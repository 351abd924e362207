"""Dictionaries and evaluation files, with any separator, and with or without a header, titles and comments."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import display_name, extension, with_head
from multivec.data.io.blocks import lines_of
from multivec.data.io.records import Joined
from multivec.data.io.tables.columns import Column, has_headings
from multivec.data.io.tables.files import open_table, table_lines
from multivec.data.io.tables.frames import frame_rows, frame_table, is_frame
from multivec.data.io.tables.headings import NUMBER, has_known_headings, role
from multivec.data.io.tables.layout import Layout, Request, labelled_layout, number, pair_layout, scored_layout
from multivec.data.io.tables.table import RECORDS, SPACE, Table, TableRow, table_of
from multivec.data.io.texts import refuse_translations

_MARK = "__label__"
MARKED = re.compile(rf"(?<!\S){_MARK}(\S+)[^\S\n]*")
_TELLING_ROWS = 2000


def read_dictionary(
    source: Any, langs: tuple[str, str] | None = None, encoding: str | None = None, header: bool | None = None
) -> list[tuple[str, str]]:
    """A word and one translation a row. If a header names the languages, `langs` picks and orders the columns."""
    layout = pair_layout(_open(source, encoding, 2), Request(header=header, langs=langs))
    return [(cells[0], cells[1]) for _, cells in _records(layout, words=True)]


def read_scored_pairs(
    source: Any, encoding: str | None = None, header: bool | None = None
) -> list[tuple[str, str, float]]:
    """Two words or sentences and their score, which may stand in any column."""
    layout, pairs = scored_layout(_open(source, encoding, 3), header), []
    for row, (first, second, value) in _records(layout):
        if not NUMBER.fullmatch(value) or not math.isfinite(number(value)):
            raise layout.table.error(row, f"the score {value[:40]!r} is not a number")
        pairs.append((first, second, number(value)))
    return pairs


def read_labelled(source: Any, encoding: str | None = None, header: bool | None = None) -> list[tuple[str, str]]:
    """One label and a text a row."""
    layout, rows = open_labelled(source, encoding, header)
    found = []
    for row, labels, text in rows:
        if len(labels) != 1:
            raise layout.table.error(row, "each text needs exactly one label")
        found.append((labels[0], text))
    return found


def open_labelled(
    source: Any,
    encoding: str | None,
    header: bool | None,
    label_column: Column | None = None,
    text_columns: Sequence[Column] = (),
    usual_columns: Sequence[str] = (),
) -> tuple[Layout, Iterator[tuple[TableRow, list[str], str]]]:
    """Labels and a text a row, in either order; or fastText's `__label__name text`, which has no columns.

    `usual_columns` are the headings of a label and a text, which count if the table has them.
    """
    table = _open(source, encoding, 2)
    if table.separator == SPACE:
        return Layout(table, []), _labelled_by_word(table, header)
    if label_column is None and usual_columns and has_headings(table, usual_columns[:1]):
        label_column = usual_columns[0]
    if not text_columns and has_headings(table, usual_columns[1:]):
        text_columns = usual_columns[1:]
    layout = labelled_layout(table, header, label_column, text_columns)
    return layout, _labelled_by_column(layout)


def _labelled_by_column(layout: Layout) -> Iterator[tuple[TableRow, list[str], str]]:
    for row, (label, *texts) in _records(layout, optional=len(layout.columns) - 1):
        if isinstance(cell := row.cells[layout.columns[0]], Joined):
            yield row, cell.items, " ".join(texts)
        else:
            yield row, MARKED.findall(label) if label.startswith(_MARK) else [label], " ".join(texts)


def _labelled_by_word(table: Table, header: bool | None) -> Iterator[tuple[TableRow, list[str], str]]:
    rows: Iterator[TableRow] = (row for row in table if row.cells and not row.commented)
    head = list(itertools.islice(rows, _TELLING_ROWS))
    if header or (header is None and head and len(head[0].cells) == 2 and has_known_headings(head[0].cells)):
        head = head[1:]
    rows = itertools.chain(head, rows)
    if any(word.startswith(_MARK) for row in head for word in row.cells):
        lines = ((row, " ".join(row.cells)) for row in rows)
        return ((row, MARKED.findall(line), MARKED.sub("", line).strip()) for row, line in lines)
    # A label is a word that comes again and again at one end of the lines.
    places = [place for place in (0, -1) if 2 * len({row.cells[place] for row in head}) <= len(head)]
    if not places or _is_prose(head, places[0]):
        raise InputError(f"{table.name} has no labels; each line needs a label, a tab and a text")
    return ((row, [row.cells.pop(places[0])], " ".join(row.cells)) for row in rows)


def _is_prose(rows: list[TableRow], place: int) -> bool:
    """The first words of sentences repeat too, but they are many, and the texts have them inside as well."""
    labels = {row.cells[place].lower() for row in rows}
    inside = sum(not labels.isdisjoint(map(str.lower, row.cells[1:-1])) for row in rows)
    return len(labels) > 5 and 3 * inside > len(rows)


def read_analogies(path: Any, encoding: str | None = None) -> list[tuple[str, str, str, str, str]]:
    """Four words a line, a is to b as c is to d, below the name of their `: section`."""
    if is_frame(path):
        return frame_rows(path)
    questions: list[tuple[str, str, str, str, str]] = []
    section, titles = "", 0
    for line_number, line in enumerate(table_lines(path, encoding), 1):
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
                f"{display_name(path)}, line {line_number}: expected four words or `: section`, not {line[:60]!r}"
            )
        if not words:
            titles += 1
        elif questions or not (words == list("abcd") or all(role(word) and word[-1].isdigit() for word in words)):
            questions.append((section, words[0], words[1], words[2], words[3]))
    if not questions:
        raise InputError(f"{display_name(path)} has no questions; each is a line of four words")
    return questions


def _open(source: Any, encoding: str | None, least: int) -> Table:
    if is_frame(source):
        table = frame_table(source)
    else:
        head, chunks = with_head(source)
        refuse_translations(source, head)
        if re.match(rb"(\xef\xbb\xbf)?\s*__label__[^\s,;]+ ", head) and extension(source) != "csv":
            lines = lines_of(whole_lines(chunks, display_name(source), encoding))
            rows = (TableRow(number, line.split()) for number, line in enumerate(lines, 1))
            return table_of(display_name(source), SPACE, [], rows)  # its texts' commas and tabs part no columns
        table = open_table(source, head, chunks, encoding, least, SPACE)
    if table.width < least and not any(len(row.cells) >= least for row in table.sample):
        raise InputError(f"{table.name} needs {least} columns, with tabs, commas, semicolons or spaces between them")
    return replace(table, width=max(table.width, least))


def _records(layout: Layout, optional: int = 0, words: bool = False) -> Iterator[tuple[TableRow, list[str]]]:
    """The wanted cells of each row of data. All but the last `optional` must be filled, or the row is left out."""
    table, columns = layout.table, layout.columns
    found, incomplete = 0, list[int]()
    for position, row in enumerate(table):
        if words and len(row.cells) == 1:  # typed with a space instead of the separator
            row = row._replace(cells=split) if len(split := row.cells[0].split()) == table.width else row
        fits = len(row.cells) > max(columns) and row.filled <= table.width
        is_title = not (found or table.header) and position < 8 and _is_title(row, layout, fits)
        is_comment = row.commented and table.separator != RECORDS and (not fits or _is_remark(row, table, bool(found)))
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


def _is_title(row: TableRow, layout: Layout, fits: bool) -> bool:
    """A row of one cell is none if that cell comes again below it, as the label of an empty text does."""
    if not fits:
        return row.filled < 2 or layout.table.separator == SPACE
    return row.filled < 2 and layout.table.column(layout.columns[0]).count(row.stripped[layout.columns[0]]) < 2


def _is_remark(row: TableRow, table: Table, within_data: bool) -> bool:
    """Whether a row that starts with # and has the table's shape is a comment all the same, unlike a hashtag."""
    if table.separator == SPACE:
        return bool(re.fullmatch("#+", row.cells[0])) and row.cells[1:] != ["#"]
    return row.filled < 2 or (not within_data and bool(re.match("#+ ", row.cells[0])))
