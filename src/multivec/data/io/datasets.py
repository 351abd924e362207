"""Reading dictionaries and evaluation files.

People write these by hand, so they may have any separator, a header, `#` comments, and titles, which are lines of free
text above the table. Empty and incomplete rows are left out. A corpus must keep such rows, so that line n of a result
belongs to line n of the input, but these files need not.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.decoding import each_line, whole_lines
from multivec.base.system.files import display_name, extension, with_head
from multivec.data.io.tables.cells import NUMBER, parse_number
from multivec.data.io.tables.columns import Column, has_headings
from multivec.data.io.tables.files import open_table, table_lines
from multivec.data.io.tables.frames import frame_rows, frame_table, is_frame
from multivec.data.io.tables.headings import has_known_headings, role
from multivec.data.io.tables.label_columns import LabelledLayout, labelled_layout
from multivec.data.io.tables.layout import Layout, Request
from multivec.data.io.tables.pair_columns import pair_layout
from multivec.data.io.tables.table import RECORDS, SPACE, Table, TableRow, table_of
from multivec.data.io.tables.text_columns import scored_layout
from multivec.data.io.texts import refuse_translations

_LABEL_PREFIX = "__label__"
# A label in fastText's format, with the space after it.
FASTTEXT_LABEL = re.compile(rf"(?<!\S){_LABEL_PREFIX}(\S+)[^\S\n]*")
# A file whose first word is such a label.
_FASTTEXT_FILE = re.compile(rb"(\xef\xbb\xbf)?\s*__label__[^\s,;]+([,;]__label__[^\s,;]+)*[,;]? ")
# A comma or semicolon after such a label is no part of it.
_AFTER_LABEL = re.compile(rf"[,;]+({_LABEL_PREFIX}|$)")
# A classifier remembers the headings of several columns of labels as one, with this between them.
HEADING_SEPARATOR = "|"
# The number of lines that show where the label is, in a file with only spaces for separators.
_LABEL_SAMPLE_ROWS = 2000
# The words at one end of the lines are ordinary words, not labels, if there are more than this many distinct ones,
# and more than this share of the lines also has one of them in its middle.
_FEW_LABELS = 5
_MAX_SHARE_WITH_LABEL_INSIDE = 1 / 3
# Titles are looked for in this many rows of a table without a header.
_TITLE_ROWS = 8
# The most lines of titles above the first analogy question.
_MAX_ANALOGY_TITLES = 3

# A row, its labels and its text. A blank cell gives one label that is empty.
LabelledRow = tuple[TableRow, list[str], str]


def read_dictionary(
    source: Any, langs: tuple[str, str] | None = None, encoding: str | None = None, header: bool | None = None
) -> list[tuple[str, str]]:
    """Read a word and one translation from each row. If a header names languages, `langs` picks the columns."""
    # With `options=()`, messages advise no flag such as --header, which most commands lack for their dictionary.
    request = Request(header=header, langs=langs, options=())
    layout = pair_layout(_open(source, encoding, min_columns=2), request)
    return [(cells[0], cells[1]) for _, cells in _data_rows(layout, allows_spaces=True)]


def read_scored_pairs(
    source: Any, encoding: str | None = None, header: bool | None = None
) -> list[tuple[str, str, float]]:
    """Read two words or sentences and their score from each row. The score may stand in any column."""
    layout = scored_layout(_open(source, encoding, min_columns=3), header)
    pairs = []
    for row, (first, second, score) in _data_rows(layout):
        if not NUMBER.fullmatch(score) or not math.isfinite(parse_number(score)):
            raise layout.table.error(row, f"the score {score[:40]!r} is not a number")
        pairs.append((first, second, parse_number(score)))
    return pairs


def read_labelled(source: Any, encoding: str | None = None, header: bool | None = None) -> list[tuple[str, str]]:
    """Read exactly one label and a text from each row."""
    layout, rows = open_labelled(source, encoding, header, keeps_blanks=False)
    examples = []
    for row, labels, text in rows:
        if len(labels) != 1 or not labels[0]:
            raise layout.table.error(row, "each text needs exactly one label")
        examples.append((labels[0], text))
    return examples


def open_labelled(
    source: Any,
    encoding: str | None,
    header: bool | None,
    label_columns: Sequence[Column] = (),
    text_columns: Sequence[Column] = (),
    training_columns: Sequence[str] = (),
    keeps_blanks: bool = True,
) -> tuple[LabelledLayout, Iterator[LabelledRow]]:
    """Open a table of labels and texts, or a file in fastText's format `__label__name text`.

    `training_columns` are the headings that a classifier was trained on: first the label's, and then the text's. They
    are used if the table has them and the user named no others. Without `keeps_blanks`, unlabelled rows are left out.

    Returns:
        The table's layout, and an iterator over each row with its labels and its text.
    """
    table = _open(source, encoding, min_columns=2)
    if table.separator == SPACE:
        return LabelledLayout(table, []), _labels_from_words(table, header)
    if not label_columns and training_columns:
        choices = (training_columns[:1], training_columns[0].split(HEADING_SEPARATOR))
        label_columns = next((headings for headings in choices if has_headings(table, headings)), ())
    if not text_columns and has_headings(table, training_columns[1:]):
        text_columns = training_columns[1:]
    layout = labelled_layout(table, header, label_columns, text_columns)
    rows = _data_rows(layout, required_cells=0 if keeps_blanks else 1)
    return layout, ((row, _labels_of(row, layout), " ".join(cells[layout.label_column_count :])) for row, cells in rows)


def _labels_of(row: TableRow, layout: LabelledLayout) -> list[str]:
    if layout.has_indicators:
        return layout.marked_labels(row)
    labels = []
    for index in layout.label_columns:
        if (items := row.list_items(index)) is None:
            cell = row.cell(index).strip()
            items = _fasttext_labels(cell) if cell.startswith(_LABEL_PREFIX) else [cell]
        labels += items
    return labels


def _fasttext_labels(text: str) -> list[str]:
    return [label for word in FASTTEXT_LABEL.findall(text) for label in _AFTER_LABEL.split(word)[::2] if label]


def _labels_from_words(table: Table, header: bool | None) -> Iterator[LabelledRow]:
    """Read lines without columns. The labels have fastText's prefix, or else are each line's first or last word."""
    rows: Iterator[TableRow] = (row for row in table if row.has_content)
    sample = list(itertools.islice(rows, _LABEL_SAMPLE_ROWS))
    if header is None:
        header = bool(sample) and len(sample[0].cells) == 2 and has_known_headings(sample[0].cells)
    if header:
        sample = sample[1:]
    rows = itertools.chain(sample, rows)
    if any(word.startswith(_LABEL_PREFIX) for row in sample for word in row.cells):
        lines = ((row, " ".join(row.cells)) for row in rows)
        return ((row, _fasttext_labels(line) or [""], FASTTEXT_LABEL.sub("", line).strip()) for row, line in lines)
    label_index = next((index for index in (0, -1) if _words_repeat(sample, index)), None)
    if label_index is None or _are_ordinary_words(sample, label_index):
        raise InputError(f"{table.name} has no labels; each line needs a label, a tab and a text")
    text_words = slice(1, None) if label_index == 0 else slice(None, -1)
    return ((row, [row.cells[label_index]], " ".join(row.cells[text_words])) for row in rows)


def _words_repeat(rows: list[TableRow], index: int) -> bool:
    """Tell whether the lines' words at `index` repeat as labels do, so that each occurs twice or more on average."""
    distinct_words = {row.cells[index] for row in rows}
    return len(distinct_words) <= len(rows) / 2


def _are_ordinary_words(rows: list[TableRow], index: int) -> bool:
    """Tell whether the lines' first words (`index` 0) or last words (-1) are part of the sentences.

    The first words of sentences repeat as labels do, but there are many of them, and they also occur inside the texts.
    """
    end_words = {row.cells[index].lower() for row in rows}
    rows_with_one_inside = [row for row in rows if not end_words.isdisjoint(map(str.lower, row.cells[1:-1]))]
    return len(end_words) > _FEW_LABELS and len(rows_with_one_inside) > _MAX_SHARE_WITH_LABEL_INSIDE * len(rows)


def read_analogies(path: Any, encoding: str | None = None) -> list[tuple[str, str, str, str, str]]:
    """Read word2vec's analogy questions as `(section, a, b, c, d)`, where a is to b as c is to d.

    A line `: name` starts a section, and every other line has four words, except for a few titles at the top.
    """
    if is_frame(path):
        return frame_rows(path)
    questions: list[tuple[str, str, str, str, str]] = []
    section, title_count = "", 0
    lines = list(_analogy_lines(path, encoding))
    # A title may have four words too. It shows itself by being one of a few lines above the first section.
    top_lines = lines[: _MAX_ANALOGY_TITLES + 1]
    first_section_line = next((line_number for line_number, line in top_lines if line.startswith(":")), 0)
    for line_number, line in lines:
        if line.startswith(":"):
            section, title_count = line[1:].strip(' \t,;"'), 0
            continue
        if words := _four_words(line):
            if not questions and _is_analogy_header(words):
                continue
            if line_number < first_section_line:
                warn(f"{display_name(path)}, line {line_number} is taken for a title: {line:.100}")
            else:
                questions.append((section, words[0], words[1], words[2], words[3]))
        elif questions or section or title_count == _MAX_ANALOGY_TITLES:
            raise InputError(
                f"{display_name(path)}, line {line_number}: expected four words or `: section`, not {line[:60]!r}"
            )
        else:
            title_count += 1
    if not questions:
        raise InputError(f"{display_name(path)} has no questions; each is a line of four words")
    return questions


def _analogy_lines(path: Any, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Yield each line that is neither empty nor a comment, with its number. Four hashtags are no comment."""
    for line_number, line in enumerate(table_lines(path, encoding), 1):
        line = line.strip(' \t\r,;"')
        is_comment = line.startswith("#") and (not (words := _four_words(line)) or words[0] == "#")
        if line and not is_comment:
            yield line_number, line


def _four_words(line: str) -> list[str] | None:
    """Split a line at whichever separator gives four words."""
    for separator in ("\t", ";", ",", None):
        words = [word for cell in line.split(separator) if (word := cell.strip(' "'))]
        if len(words) == 4:
            return words
    return None


def _is_analogy_header(words: list[str]) -> bool:
    """Tell whether a row is `a b c d`, or headings such as `word1 word2 word3 word4`."""
    return words == list("abcd") or all(role(word) and word[-1].isdigit() for word in words)


def _open(source: Any, encoding: str | None, min_columns: int) -> Table:
    """Open a file or data frame as a table. If a file has no other separator, spaces separate its columns."""
    if is_frame(source):
        table = frame_table(source)
    else:
        head, chunks = with_head(source)
        refuse_translations(source, head)
        if _FASTTEXT_FILE.match(head) and extension(source) != "csv":  # Its commas and tabs belong to the texts.
            lines = each_line(whole_lines(chunks, display_name(source), encoding))
            rows = (TableRow(number, line.split()) for number, line in enumerate(lines, 1))
            return table_of(display_name(source), SPACE, [], rows)
        table = open_table(source, head, chunks, encoding, min_columns, SPACE)
    if table.width < min_columns and not any(len(row.cells) >= min_columns for row in table.sample):
        raise InputError(
            f"{table.name} needs {min_columns} columns, with tabs, commas, semicolons or spaces between them"
        )
    return replace(table, width=max(table.width, min_columns))


def _data_rows(
    layout: Layout, required_cells: int | None = None, allows_spaces: bool = False
) -> Iterator[tuple[TableRow, list[str]]]:
    """Yield each row of data with its cells in the layout's columns. Empty rows, comments and titles are skipped.

    Args:
        layout: The table and its columns.
        required_cells: A row is left out unless this many of its first cells are filled. By default all must be.
        allows_spaces: Whether a row may have been typed with a space in place of the separator.
    """
    table = layout.table
    has_data, incomplete_lines = False, []
    for position, row in enumerate(table):
        if allows_spaces and len(row.cells) == 1 and len(words := row.cells[0].split()) == table.width:
            row = row._replace(cells=words, values=())
        fits = len(row.cells) > max(layout.columns) and row.filled <= table.width
        if not row.filled or _is_comment(row, table, fits, has_data):
            continue
        if not (has_data or table.header) and position < _TITLE_ROWS and _is_title(row, layout, fits):
            warn(f"{table.name}, line {row.line} is taken for a title: {' '.join(row.cells).strip():.100}")
            continue
        cells = [cell.strip() for cell in table.cells(row, layout.columns)]
        if all(cells[:required_cells]):
            has_data = True
            yield row, cells
        else:
            incomplete_lines.append(row.line)
    if not has_data:
        raise InputError(f"{table.name} has no complete rows")
    if incomplete_lines:
        count, first = len(incomplete_lines), incomplete_lines[0]
        warn(f"{table.name}: {count:,} rows with an empty cell were left out, first line {first}")


def _is_title(row: TableRow, layout: Layout, fits: bool) -> bool:
    """Tell whether a row above the data is a title. `fits` says whether it has the table's columns."""
    if not fits:
        return row.filled < 2 or layout.table.separator == SPACE
    # A row with one filled cell may also be a label whose text is empty. A label recurs in its column, and a title
    # does not.
    column = layout.columns[0]
    return row.filled < 2 and layout.table.column(column).count(row.stripped[column]) < 2


def _is_comment(row: TableRow, table: Table, fits: bool, is_below_data: bool) -> bool:
    """Tell a comment from a row of data that starts with #, such as a hashtag and its translation."""
    if not row.is_comment or table.separator == RECORDS:
        return False
    if not fits:
        return True
    if table.separator == SPACE:
        # "# a remark" is a comment, but "# #" is a dictionary's entry that translates the sign as itself.
        return bool(re.fullmatch("#+", row.cells[0])) and row.cells[1:] != ["#"]
    # "# word,translation" has the table's columns, but above the data it is a comment. "#tag,#Tag" is data.
    return row.filled < 2 or (not is_below_data and bool(re.match("#+ ", row.cells[0])))
