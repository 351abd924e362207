"""Rows of cells from CSV, TSV, `a ||| b` and JSON Lines, however they were saved."""

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from multivec.errors import InputError, warn
from multivec.inputs.jsonl import read_records
from multivec.system.files import BLOCK_SIZE, PathLike, display_name, extension

MAX_CELL = 50_000_000  # characters in a row or a cell
MAX_COLUMNS = 10_000
JSON_EXTENSIONS = ("jsonl", "ndjson", "json")
BARS, SPACE, JSON, WHOLE = "|||", " ", "json", "\x1f"  # separators beside tab, comma, semicolon and bar

_SAMPLE = 200  # rows that decide a table's layout
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def stripped(self) -> list[str]:
        return [cell.strip() for cell in self.cells]

    @property
    def commented(self) -> bool:
        return bool(self.cells) and self.cells[0].lstrip().startswith("#")


class Table:
    """A file's rows, to be iterated once. `sample` holds the first of them; an empty line has no cells.

    A separator counts if it gives most lines `least` cells; failing that `fallback` is used. So it is if the first
    line is one of the `lone` headings: the commas below it then belong to the text.
    """

    def __init__(
        self, path: PathLike, blocks: Iterator[str], least: int, fallback: str, lone: Sequence[str] = ()
    ) -> None:
        self.name, self.header = display_name(path), list[str]()
        head, first_line = next(blocks, ""), 1
        if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', head, re.IGNORECASE):  # Excel's
            head, first_line = head[hint.end() :], 2
        lines = [line[:100_000] for line in head.split("\n", _SAMPLE)[:-1]]
        blocks = itertools.chain([head], blocks)
        if extension(path) in JSON_EXTENSIONS or re.match(r'\s*\{\s*"[^\n]*\}\s*\n', head):
            self.separator, self._rest = JSON, self._json_rows(blocks)
        else:
            is_lone = bool(lines) and lines[0].strip(' "').lower() in lone
            self.separator = (
                hint[1] if hint else (not is_lone and _separator(lines, least, extension(path))) or fallback
            )
            self._rest = self._rows(map(self._bounded, blocks), lines, first_line)
        self.sample = list(itertools.islice(self._rest, _SAMPLE))
        self.width = len(self.header) or _usual(len(row.cells) for row in self.sample if _telling(row)) or 1
        if self.width > MAX_COLUMNS:
            raise InputError(f"{self.name} has more than the limit of {MAX_COLUMNS:,} columns")

    def __iter__(self) -> Iterator[Row]:
        rows = itertools.chain(self.sample, self._rest)
        # Files joined with `cat` repeat their header.
        return (row for row in rows if row.cells != self.header) if self.header[1:] and self.separator != JSON else rows

    def column(self, index: int) -> list[str]:
        """The sample's filled cells in one column."""
        cells = (row.cells[index].strip() for row in self.sample if index < len(row.cells) and not row.commented)
        return [cell for cell in cells if cell]

    def take_header(self, named: Callable[[list[str]], bool], odd: Callable[["Table", Row], bool]) -> None:
        """Drop the titles and keep the header: a row at the top that is `named` like one, or an `odd` first row."""
        if self.header:
            return
        top = self.sample[:30]
        is_full = [len(row.cells) >= self.width and row.filled >= min(self.width, 2) and _telling(row) for row in top]
        first = is_full.index(True) if any(is_full) else len(top)
        is_odd = any(is_full) and odd(self, top[first])
        places = [
            index
            for index, row in enumerate(top[: first + 1 + is_odd])
            if _telling(row) or len(row.cells) == self.width
        ]
        places += [index for index in range(first + 1, min(len(top), 8)) if not top[index - 1].filled]
        place = next((index for index in places if named(top[index].stripped) and not self._recurs(top[index])), None)
        if place is None and is_odd:
            place = first
            warn(f"{self.name}, line {top[first].line} is taken for a header: {', '.join(top[first].stripped):.100}")
        if place is not None:
            self.header, self.width, self.sample = top[place].stripped, len(top[place].cells), self.sample[place + 1 :]

    def _recurs(self, row: Row) -> bool:
        """A label such as `en` or `review` can look like a heading, but it comes again."""
        others = [other.stripped for other in self.sample if other.cells != row.cells]
        return any(
            sum(cells[index : index + 1] == [cell] for cells in others) >= max(2, len(others) / 10)
            for index, cell in enumerate(row.stripped[:100])
            if cell
        )

    def cells(self, row: Row, columns: Iterable[int]) -> list[str]:
        """Some cells of a row that has them all, and nothing beyond the table's width."""
        if len(row.cells) <= self.width or not "".join(row.cells[self.width :]).strip():
            try:
                return [row.cells[column] for column in columns]
            except IndexError:
                pass
        between = {"\t": "a tab", SPACE: "a space", JSON: ","}.get(self.separator, self.separator)
        remedy = "in double quotes" if self.separator in ",;|" else "without it"
        raise self.error(
            row,
            f"expected {self.width} columns with {between} between them, but found {len(row.cells)}; "
            + (
                f"write a text that holds the separator {remedy}" if len(row.cells) > self.width else "complete the row"
            ),
        )

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.name}, line {row.line}: {problem}")

    def describe(self) -> str:
        """The columns, for an error message."""
        if self.header:
            return "its columns are " + ", ".join(f"{heading!r:.40}" for heading in self.header[:30])
        examples = (f"{index + 1}: {next(iter(self.column(index)), '')[:30]!r}" for index in range(min(self.width, 30)))
        return "its columns begin with " + ", ".join(examples)

    def _bounded(self, block: str) -> str:
        """Refuses a huge row before it is split. Only a block that holds one can be this large."""
        if len(block) > MAX_CELL + BLOCK_SIZE or block.count(self.separator) > 2 * BLOCK_SIZE:
            raise InputError(
                f"{self.name} has a row past the limits of a table, {MAX_COLUMNS:,} columns and {MAX_CELL:,} characters"
            )
        return block

    def _rows(self, blocks: Iterator[str], sample: list[str], first_line: int) -> Iterator[Row]:
        lines = enumerate((line for block in blocks for line in block.split("\n")[:-1]), first_line)
        if self.separator == "\t":
            return _tab_rows(lines, sample)
        if self.separator == SPACE:
            return (Row(number, line.split()) for number, line in lines)
        if self.separator == BARS:
            return (Row(number, _at_bars(line)) for number, line in lines)
        return self._csv_rows(blocks, first_line)

    def _csv_rows(self, blocks: Iterator[str], first_line: int) -> Iterator[Row]:
        lines = (line for block in blocks for line in io.StringIO(block, newline=""))
        reader, line = _csv_reader(lines, self.separator), first_line
        try:
            for cells in reader:
                yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {line}: a quoted cell does not end properly ({error}); "
                'put a text that has quotes between quotes, and double its own: "Say ""yes""."'
            ) from None

    def _json_rows(self, blocks: Iterator[str]) -> Iterator[Row]:
        records = read_records(blocks, self.name)
        sample = list(itertools.islice(records, _SAMPLE))
        self.header = list(dict.fromkeys(key for _, record in sample if isinstance(record, dict) for key in record))
        for line, record in itertools.chain(sample, records):
            if isinstance(record, dict) != bool(self.header):
                raise InputError(f"{self.name}, line {line}: this JSON value is of another kind than the others")
            yield Row(line, [record.get(key, "") for key in self.header] if isinstance(record, dict) else record)


def _telling(row: Row) -> bool:
    return bool(row.filled) and not row.commented


def _usual(widths: Iterable[int]) -> int:
    """The commonest width; of two, the one met first, unless that is a title's."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width > 1), default=0)


def _at_bars(line: str) -> list[str]:
    return [cell.strip() for cell in line.split(BARS)] if line else []


def _csv_reader(lines: Iterable[str], separator: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _widths(lines: list[str], separator: str) -> list[int]:
    """Cells in each row, with quotes honoured if they can be. The sample may end inside a quoted cell."""
    plain = [line.count(separator) + 1 for line in lines]
    for ending in ("", '"'):
        with suppress(csv.Error):
            widths = list(map(len, _csv_reader(io.StringIO("\n".join(lines) + ending, newline=""), separator)))
            is_even = _usual(plain) > 1 and plain.count(_usual(plain)) >= 0.8 * len(plain)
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
            share = (len(wide) if is_rare else wide.count(_usual(wide))) / len(widths)
            scores[separator] = share + (is_rare and extension != "csv")
    return max(scores, key=scores.__getitem__, default=None)


def _tab_rows(lines: Iterator[tuple[int, str]], sample: list[str]) -> Iterator[Row]:
    """In TSV a quote is ordinary text, unless only a spreadsheet's quoting explains the row."""
    sample = [line for line in sample if line.strip() and not line.startswith("#")]
    width = _usual(_widths(sample, "\t"))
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
        yield Row(number, cells)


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
