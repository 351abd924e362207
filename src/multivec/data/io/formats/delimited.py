"""Reading a text file as a `Table`: CSV, TSV, `a ||| b`, words between spaces, or JSON.

The separator is detected from the first lines. The header is detected later, except for JSON, whose keys are the
header.
"""

import csv
import io
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.decoding import each_line
from multivec.base.system.files import BLOCK_SIZE, PathLike, display_name, extension
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.tables.table import (
    BARS,
    JSON_EXTENSIONS,
    MAX_COLUMNS,
    RECORDS,
    SAMPLE_ROWS,
    SPACE,
    Table,
    TableRow,
    keys_of,
    table_of,
    usual_width,
)

# A first line that is one JSON object. It shows JSON Lines in a file without that extension.
JSON_LINE = re.compile(r'\ufeff?\s*\{\s*"[^\n]*\}\s*\n')
# The most characters in a row or a cell.
_MAX_CELL = 50_000_000
# The most lines that the quoted cells of one TSV row may span.
_MAX_QUOTED_LINES = 10_000
# Only so many characters of a line count in detecting the separator.
_SAMPLE_LINE_LENGTH = 100_000
# Up to this many lines of titles may lack the separator without counting against it.
_MAX_TITLE_LINES = 3
# Excel's first line `sep=;`, which states the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# A cell as spreadsheets quote it, with its own quotes doubled.
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')

_NumberedLine = tuple[int, str]


def read_table(
    path: PathLike,
    blocks: Iterator[str],
    min_columns: int,
    default_separator: str,
    single_headings: Sequence[str] = (),
) -> Table:
    """Read a delimited or JSON file as rows.

    Args:
        path: The file, for its name and extension.
        blocks: Its text, in blocks of whole lines.
        min_columns: A separator counts only if it cuts most lines into at least this many cells.
        default_separator: The separator to use if none counts.
        single_headings: Headings in lower case. If one is the whole first line, the table has a single column, and
            the commas below it belong to the text.
    """
    name, head, first_line = display_name(path), next(blocks, ""), 1
    if stated := _SEPARATOR_LINE.match(head):
        head, first_line = head[stated.end() :], 2
    blocks = itertools.chain([head], blocks)
    if extension(path) in JSON_EXTENSIONS or JSON_LINE.match(head):
        return table_of(name, RECORDS, *_json_rows(blocks, name))

    sample = [line[:_SAMPLE_LINE_LENGTH] for line in head.split("\n", SAMPLE_ROWS)[:-1]]
    if stated:
        separator = stated[1]
    elif sample and sample[0].strip(' "').lower() in single_headings:
        separator = default_separator
    else:
        separator = _detect_separator(sample, min_columns, extension(path) == "csv") or default_separator
    rows = _split_rows(_within_limits(blocks, separator, name), separator, sample, first_line, name)
    return table_of(name, separator, [], rows)


def _detect_separator(lines: list[str], min_columns: int, is_named_csv: bool) -> str | None:
    """Return the best separator, or None if none cuts at least half of the lines into `min_columns` cells or more.

    A separator's score is the share of the lines that it cuts into the usual number of cells. Prose has no tabs or
    triple bars, so for those any line with enough cells counts, and they get a bonus unless the file is named .csv.
    """
    lines = [line for line in lines if line.strip(" \r")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if lines and re.match(r"__label__[^\t,;]* ", lines[0]):  # fastText's format has no columns.
        return None
    scores = {}
    for separator in ("\t", BARS, ";", ",", "|"):
        widths = [line.count(BARS) + 1 for line in lines] if separator == BARS else _row_widths(lines, separator)
        wide_rows = [width for width in widths if width >= min_columns]
        # The few narrow lines above the first wide one are titles, which do not count against the separator.
        first_wide = next((n for n, width in enumerate(widths[: _MAX_TITLE_LINES + 1]) if width >= min_columns), 0)
        title_count = first_wide if len(wide_rows) > 1 else 0
        if not wide_rows or 2 * len(wide_rows) < len(widths) - title_count:
            continue
        if separator in ("\t", BARS):
            bonus = 0 if is_named_csv else 1
            scores[separator] = len(wide_rows) / len(widths) + bonus
        else:
            scores[separator] = wide_rows.count(usual_width(wide_rows)) / len(widths)
    return max(scores, key=scores.__getitem__, default=None)


def _row_widths(lines: list[str], separator: str) -> list[int]:
    """Count the cells of each row, honouring quotes if they are well formed."""
    text = "\n".join(lines)
    with suppress(csv.Error):
        return _quoted_widths(text, separator)
    plain_widths = [line.count(separator) + 1 for line in lines]
    width = usual_width(plain_widths)
    if width <= 1 or plain_widths.count(width) < 0.8 * len(plain_widths):
        with suppress(csv.Error):  # The lines are uneven, so the sample may end inside a quoted cell.
            return _quoted_widths(text + '"', separator)
    return plain_widths


def _quoted_widths(text: str, separator: str) -> list[int]:
    return list(map(len, _csv_reader(io.StringIO(text, newline=""), separator)))


def _csv_reader(lines: Iterable[str], separator: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _within_limits(blocks: Iterator[str], separator: str, name: str) -> Iterator[str]:
    """Pass the blocks on, but refuse one with a huge row before splitting it exhausts the memory.

    A block has about `BLOCK_SIZE` characters, and is much longer only if one of its lines is.
    """
    for block in blocks:
        if len(block) > _MAX_CELL + BLOCK_SIZE or block.count(separator) > 2 * BLOCK_SIZE:
            raise InputError(
                f"{name} has a row past the limits of a table, {MAX_COLUMNS:,} columns and {_MAX_CELL:,} characters"
            )
        yield block


def _split_rows(
    blocks: Iterator[str], separator: str, sample: list[str], first_line: int, name: str
) -> Iterator[TableRow]:
    lines = enumerate(each_line(blocks), first_line)
    if separator == "\t":
        return _tsv_rows(lines, sample)
    if separator == SPACE:
        return (TableRow(number, line.split()) for number, line in lines)
    if separator == BARS:
        return (TableRow(number, [cell.strip() for cell in line.split(BARS)] if line else []) for number, line in lines)
    return _csv_rows(blocks, separator, first_line, name)


def _csv_rows(blocks: Iterator[str], separator: str, first_line: int, name: str) -> Iterator[TableRow]:
    """Read rows with the `csv` module. It ends a row at a lone CR too, so that counts as a line end here."""
    reader = _csv_reader((line for block in blocks for line in io.StringIO(block, newline="")), separator)
    line = first_line
    try:
        for cells in reader:
            next_line = first_line + reader.line_num
            yield TableRow(line, cells, more_lines=next_line - line - 1)
            line = next_line
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end properly ({error}); "
            'put a text that has quotes between quotes, and double its own: "Say ""yes""."'
        ) from None


def _json_rows(blocks: Iterator[str], name: str) -> tuple[list[str], Iterator[TableRow]]:
    """Return the keys of the first objects as the header, and the rows. Arrays give rows without a header."""
    records = read_records(blocks, name)
    sample = list(itertools.islice(records, SAMPLE_ROWS))
    keys = keys_of(record for _, record in sample)

    def as_row(line: int, record: Any) -> TableRow:
        if isinstance(record, dict) != bool(keys):
            raise InputError(f"{name}, line {line}: this JSON value is of another kind than the others")
        if not keys:
            return TableRow.of_values(line, record)
        return TableRow.of_values(line, [record.get(key, "") for key in keys], record)

    return keys, itertools.starmap(as_row, itertools.chain(sample, records))


def _tsv_rows(lines: Iterator[_NumberedLine], sample: list[str]) -> Iterator[TableRow]:
    """Split lines at tabs.

    Most TSV is written without quoting, so a quote is ordinary text. Spreadsheets do quote, however. The quotes
    around a cell are removed if they enclose tabs, line breaks or doubled quotes, or if every row has such quotes.
    """
    sample = [line for line in sample if line.strip() and not line.startswith("#")]
    width = usual_width(_row_widths(sample, "\t"))
    is_always_quoted = _is_always_quoted(sample, width)
    lookahead: deque[_NumberedLine] = deque()
    while numbered_line := lookahead.popleft() if lookahead else next(lines, None):
        number, line = numbered_line
        cells = line.split("\t") if line else []
        if line.startswith('"') or '\t"' in line:
            cells = _quoted_row(line, lookahead, lines, width) or [_unquoted(cell, is_always_quoted) for cell in cells]
        yield TableRow(number, cells, more_lines="".join(cells).count("\n"))


def _is_always_quoted(sample: list[str], width: int) -> bool:
    """Tell whether every row has quotes, and all of them surround whole cells."""
    without_quoted_cells = re.sub(rf"(?<![^\t\n]){_QUOTED.pattern}(?![^\t\n])", "", "\n".join(sample))
    rows = [line for line in sample if "\t" in line.strip() or width == 1]
    return '"' not in without_quoted_cells and all('"' in row for row in rows)


def _unquoted(cell: str, is_always_quoted: bool) -> str:
    if _QUOTED.fullmatch(cell) and (is_always_quoted or '""' in cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _quoted_row(line: str, lookahead: deque[_NumberedLine], lines: Iterator[_NumberedLine], width: int) -> list[str]:
    """Return the cells of a row whose quotes enclose tabs or line breaks, or an empty list if this is no such row.

    Lines that are read to find the closing quote go into `lookahead`, and stay there unless they are part of the row.
    """
    row_lines, quote_count, tab_count = [line], line.count('"'), line.count("\t")
    while quote_count % 2 and len(row_lines) < _MAX_QUOTED_LINES:
        if len(lookahead) < len(row_lines):
            lookahead.extend(itertools.islice(lines, 1))
        if len(lookahead) < len(row_lines):  # The file ends before the quote does.
            return []
        next_line = lookahead[len(row_lines) - 1][1]
        if next_line.count("\t") == tab_count == width - 1:  # Both are complete rows, so the quote is text.
            return []
        row_lines.append(next_line)
        quote_count += next_line.count('"')
        tab_count += next_line.count("\t")
    encloses_no_separator = len(row_lines) == 1 and tab_count < width
    if quote_count % 2 or encloses_no_separator:
        return []
    try:
        [cells] = _csv_reader(["\n".join(row_lines).replace("\r", " ")], "\t")
    except (csv.Error, ValueError):
        return []
    if len(cells) != width:
        return []
    for _ in row_lines[1:]:
        lookahead.popleft()
    return cells
