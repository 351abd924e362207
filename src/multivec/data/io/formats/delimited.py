"""A table from CSV, TSV, `a ||| b` or JSON Lines, however it was saved."""

import csv
import io
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.files import BLOCK_SIZE, PathLike, display_name, extension
from multivec.data.io.blocks import lines_of
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.tables.table import (
    BARS,
    JSON_EXTENSIONS,
    MAX_COLUMNS,
    RECORDS,
    SAMPLE,
    SPACE,
    Table,
    TableRow,
    keys_of,
    table_of,
    usual_width,
)

MAX_CELL = 50_000_000  # characters in a row or a cell
JSON_LINE = re.compile(r'\ufeff?\s*\{\s*"[^\n]*\}\s*\n')
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def read_table(path: PathLike, blocks: Iterator[str], least: int, fallback: str, lone: Sequence[str] = ()) -> Table:
    """Only JSON has its header yet.

    A separator counts if it gives most lines `least` cells; failing that `fallback` is used. So it is if the first
    line is one of the `lone` headings: the commas below it then belong to the text.
    """
    name, head, first_line = display_name(path), next(blocks, ""), 1
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', head, re.IGNORECASE):  # Excel's
        head, first_line = head[hint.end() :], 2
    lines = [line[:100_000] for line in head.split("\n", SAMPLE)[:-1]]
    blocks = itertools.chain([head], blocks)
    if extension(path) in JSON_EXTENSIONS or JSON_LINE.match(head):
        separator, (header, rows) = RECORDS, _json_rows(blocks, name)
    else:
        is_lone = bool(lines) and lines[0].strip(' "').lower() in lone
        separator = hint[1] if hint else (not is_lone and _separator(lines, least, extension(path))) or fallback
        header, rows = [], _rows(_bounded(blocks, separator, name), separator, lines, first_line, name)
    return table_of(name, separator, header, rows)


def _bounded(blocks: Iterator[str], separator: str, name: str) -> Iterator[str]:
    """Refuses a huge row before it is split. Only a block that holds one can be this large."""
    for block in blocks:
        if len(block) > MAX_CELL + BLOCK_SIZE or block.count(separator) > 2 * BLOCK_SIZE:
            raise InputError(
                f"{name} has a row past the limits of a table, {MAX_COLUMNS:,} columns and {MAX_CELL:,} characters"
            )
        yield block


def _rows(blocks: Iterator[str], separator: str, sample: list[str], first_line: int, name: str) -> Iterator[TableRow]:
    lines = enumerate(lines_of(blocks), first_line)
    if separator == "\t":
        return _tab_rows(lines, sample)
    if separator == SPACE:
        return (TableRow(number, line.split()) for number, line in lines)
    if separator == BARS:
        return (TableRow(number, [cell.strip() for cell in line.split(BARS)] if line else []) for number, line in lines)
    return _csv_rows(blocks, separator, first_line, name)


def _csv_rows(blocks: Iterator[str], separator: str, first_line: int, name: str) -> Iterator[TableRow]:
    lines = (line for block in blocks for line in io.StringIO(block, newline=""))
    reader, line, read = _csv_reader(lines, separator), first_line, 0
    try:
        for cells in reader:
            breaks = sum(cell.count("\n") for cell in cells) if reader.line_num > read + 1 else 0
            yield TableRow(line, cells, more_lines=breaks)
            line, read = line + 1 + breaks, reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end properly ({error}); "
            'put a text that has quotes between quotes, and double its own: "Say ""yes""."'
        ) from None


def _json_rows(blocks: Iterator[str], name: str) -> tuple[list[str], Iterator[TableRow]]:
    records = read_records(blocks, name)
    sample = list(itertools.islice(records, SAMPLE))
    keys = keys_of(record for _, record in sample)

    def row(line: int, record: Any) -> TableRow:
        if isinstance(record, dict) != bool(keys):
            raise InputError(f"{name}, line {line}: this JSON value is of another kind than the others")
        return TableRow(line, [record.get(key, "") for key in keys], record) if keys else TableRow(line, record)

    return keys, itertools.starmap(row, itertools.chain(sample, records))


def _csv_reader(lines: Iterable[str], separator: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _widths(lines: list[str], separator: str) -> list[int]:
    """Cells in each row, with quotes honoured if they can be. The sample may end inside a quoted cell."""
    plain = [line.count(separator) + 1 for line in lines]
    for ending in ("", '"'):
        with suppress(csv.Error):
            widths = list(map(len, _csv_reader(io.StringIO("\n".join(lines) + ending, newline=""), separator)))
            is_even = usual_width(plain) > 1 and plain.count(usual_width(plain)) >= 0.8 * len(plain)
            return plain if ending and is_even else widths
    return plain


def _separator(lines: list[str], least: int, extension: str) -> str | None:
    """Prose has no tabs or triple bars, so those decide; commas and semicolons compete by how evenly they cut."""
    lines = [line for line in lines if line.strip(" \r")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if lines and re.match(r"__label__[^\t,;]* ", lines[0]):  # fastText's labels
        return None
    scores = {}
    for separator in ("\t", BARS, ";", ",", "|"):
        widths = [line.count(BARS) + 1 for line in lines] if separator == BARS else _widths(lines, separator)
        wide = [width for width in widths if width >= least]
        titles = next((count for count, width in enumerate(widths[:4]) if width >= least), 0)
        if wide and 2 * len(wide) >= len(widths) - titles * (len(wide) > 1):
            is_rare = separator in ("\t", BARS)
            share = (len(wide) if is_rare else wide.count(usual_width(wide))) / len(widths)
            scores[separator] = share + (is_rare and extension != "csv")
    return max(scores, key=scores.__getitem__, default=None)


def _tab_rows(lines: Iterator[tuple[int, str]], sample: list[str]) -> Iterator[TableRow]:
    """In TSV a quote is ordinary text, unless only a spreadsheet's quoting explains the row."""
    sample = [line for line in sample if line.strip() and not line.startswith("#")]
    width = usual_width(_widths(sample, "\t"))
    bare = re.sub(rf"(?<![^\t\n]){_QUOTED.pattern}(?![^\t\n])", "", "\n".join(sample))
    always_quoted = '"' not in bare and all('"' in line for line in sample if "\t" in line.strip() or width == 1)
    ahead: deque[tuple[int, str]] = deque()
    while numbered := ahead.popleft() if ahead else next(lines, None):
        number, line = numbered
        cells = line.split("\t") if line else []
        if line.startswith('"') or '\t"' in line:
            cells = _quoted_row(line, ahead, lines, width) or [
                _unquoted(cell) if _QUOTED.fullmatch(cell) and (always_quoted or '""' in cell) else cell
                for cell in cells
            ]
        yield TableRow(number, cells, more_lines="".join(cells).count("\n"))


def _quoted_row(line: str, ahead: deque[tuple[int, str]], lines: Iterator[tuple[int, str]], width: int) -> list[str]:
    """The cells of a row whose quotes hold tabs or line breaks, if it is one. Unused lines are left in `ahead`."""
    parts, quotes, tabs = [line], line.count('"'), line.count("\t")
    while quotes % 2 and len(parts) < 10_000:
        if len(ahead) < len(parts):
            ahead.extend(itertools.islice(lines, 1))
        if len(ahead) < len(parts) or (more := ahead[len(parts) - 1][1]).count("\t") == tabs == width - 1:
            return []
        parts.append(more)
        quotes, tabs = quotes + more.count('"'), tabs + more.count("\t")
    if quotes % 2 or (len(parts) == 1 and tabs < width):
        return []
    try:
        [cells] = _csv_reader(["\n".join(parts).replace("\r", " ")], "\t")
    except (csv.Error, ValueError):
        return []
    if len(cells) != width:
        return []
    for _ in parts[1:]:
        ahead.popleft()
    return cells


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"')
