"""Which row of a table is its header, if any. A row that could be data is never dropped to make way for it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from multivec.base.errors import warn
from multivec.data.io.tables.headings import NUMBER, has_known_headings, mostly
from multivec.data.io.tables.table import RECORDS, Table, TableRow

SAYING_SO = "--header or --no-header (in Python, header=)"

_TITLES = 7  # rows of several cells that may stand above a header
_SENTENCE = re.compile(r"(?s).*[.!?。！？]\W*")
_STAMP = re.compile(r":$|\b(19|20)\d\d\b")  # as in "Exported:" or a date

HeadingTest = Callable[[list[str]], bool]
ShapeTest = Callable[[Table, TableRow], bool]


def with_header(
    table: Table,
    header: bool | None,
    odd: ShapeTest,
    asked: HeadingTest = lambda _: False,
    known: HeadingTest = has_known_headings,
) -> Table:
    """The table below its header: a row of `known` headings or those that the user `asked` for, or an `odd` row."""
    if table.header or header is False:
        return table
    top = table.sample[:30]
    full = (row for row in top if len(row.cells) >= table.width and row.filled >= min(table.width, 2) and row.telling)
    first = next(itertools.filterfalse(_is_caption, full) if header else full, None)
    is_odd = first is not None and odd(table, first)
    reach = top.index(first) + is_odd if first else len(top)
    for place, row in enumerate(top):
        if place > max(reach, _TITLES) or not (row.telling or len(row.cells) == table.width):
            continue
        if not (asked(row.stripped) or known(row.stripped)) or (header is None and _recurs(table, row)):
            continue
        below, is_said = _below(table, place), header or asked(row.stripped)
        data = [above for above in top[:place] if _could_be_data(above, below) and not (is_odd and above is first)]
        if not data or (is_said and data == [first] and not any(map(_SENTENCE.fullmatch, data[0].stripped))):
            if first and first.line < row.line:
                _report(table, first, "is taken for a title")
            return _without_repeats(below, row, odd)
        if asked(row.stripped):
            _report(table, data[0], "stands above the header, but is read as data")
            return _without_repeats(replace(below, sample=data + below.sample), row, odd)
        if header is None:
            _report(table, row, "is read as data, since the rows above it could be")
        break
    if first is None or not (header or is_odd):
        return table
    if not header:
        _report(table, first, "is taken for a header")
    return _without_repeats(_below(table, top.index(first)), first, odd)


def _report(table: Table, row: TableRow, decision: str) -> None:
    warn(f"{table.name}, line {row.line} {decision}: {', '.join(row.stripped):.100}; see {SAYING_SO}")


def _below(table: Table, place: int) -> Table:
    row = table.sample[place]
    return replace(table, header=row.stripped, width=len(row.cells), sample=table.sample[place + 1 :])


def _could_be_data(row: TableRow, table: Table) -> bool:
    """Whether a row has the shape of the table's: its cells, numbers where they have numbers, and no date stamp."""
    if not row.telling or len(row.cells) < table.width or not min(table.width, 2) <= row.filled <= table.width:
        return False
    if table.width == 1:
        text, others = row.stripped[0], table.column(0)
        is_alike = not mostly(_SENTENCE, others, 0.5) and any(len(cell.split()) >= len(text.split()) for cell in others)
        return is_alike or bool(_SENTENCE.fullmatch(text))
    cells = [(cell, mostly(NUMBER, table.column(index))) for index, cell in enumerate(row.stripped[:100])]
    stamps = {bool(_STAMP.search(cell)) for cell, _ in cells if cell}
    is_stamped = len(stamps) == 2 and not any(_SENTENCE.fullmatch(cell) for cell, _ in cells) and table.width == 2
    return all(NUMBER.fullmatch(cell) for cell, numeric in cells if numeric) and not (is_stamped or _is_caption(row))


def _is_caption(row: TableRow) -> bool:
    """As "Project:" beside a name is. The translation of a label would end in a colon too."""
    cells = list(filter(None, row.stripped))
    return len(cells) == 2 and bool(re.fullmatch(r"[\w ]{1,30}:", cells[0])) and not cells[1].endswith((":", "："))


def _recurs(table: Table, row: TableRow) -> bool:
    """A label such as `en` or `review` can look like a heading, but it comes again."""
    others = [other.stripped for other in table.sample if other.cells != row.cells]
    return any(
        sum(cells[index : index + 1] == [cell] for cells in others) >= max(2, len(others) / 10)
        for index, cell in enumerate(row.stripped[:100])
        if cell
    )


def _without_repeats(table: Table, header: TableRow, odd: ShapeTest) -> Table:
    """Files joined with `cat` repeat their header. One that looks like any other row stays."""
    others = replace(table, sample=[row for row in table.sample if row.cells != table.header])
    fits = _could_be_data(header, others)
    stands_out = has_known_headings(table.header) or odd(replace(others, sample=[header, *others.sample]), header)
    if table.width == 1 or (fits and not stands_out):
        return table

    def kept(rows: Iterable[TableRow]) -> Iterator[TableRow]:
        for row in rows:
            if row.cells != table.header:
                yield row
            elif fits:
                warn(f"{table.name}, line {row.line} repeats the header and is left out")

    return replace(table, sample=list(kept(table.sample)), rest=kept(table.rest))


def heads_numbers(table: Table, row: TableRow) -> bool:
    """Whether a row has only names, one of them above a column of numbers."""
    no_name = re.compile(rf"(?i){NUMBER.pattern}|.*[.!?]|nan|n/a|-?inf")
    if any(len(cell) > 60 or no_name.fullmatch(cell) for cell in row.stripped):
        return False
    below = [other.cells for other in table.sample if other.line > row.line and len(other.cells) >= table.width]
    return table.width > 2 and any(
        mostly(NUMBER, [cells[index].strip() for cells in below if cells[index]]) for index in range(table.width)
    )


def heads_data(table: Table, row: TableRow) -> bool:
    return _heads_lone_column(table, row) if table.width == 1 else heads_numbers(table, row) or _heads_prose(table, row)


def _heads_prose(table: Table, row: TableRow) -> bool:
    """Whether a row of several single words, none of which comes again, stands above a column of sentences."""
    if not all(re.fullmatch(r"[^\W\d][\w-]{0,40}|", cell) for cell in row.stripped):
        return False
    columns = [table.column(index) for index in range(table.width)]
    return all(cells.count(cell) < 2 for cell, cells in zip(row.stripped, columns, strict=False)) and any(
        sum(" " in cell for cell in cells) >= 0.9 * (len(cells) - 1) > 0 for cells in columns
    )


def opening_label(table: Table) -> TableRow | None:
    """The first row of a lone column, if it could be a heading: up to three words that do not end like a sentence."""
    row = next((row for row in table.sample if row.filled), None)
    if row is None or table.width > 1 or table.separator == RECORDS or table.header:
        return None
    return row if re.fullmatch(r"\w[\w()/-]{0,40}( [\w()/-]{1,20}){0,2}:?", row.stripped[0]) else None


def _heads_lone_column(table: Table, row: TableRow) -> bool:
    """Whether a label stands above sentences: hardly any row below it is about as short."""
    if row != opening_label(table):
        return False
    below, words = table.column(0)[1:], len(row.cells[0].split())
    alike = sum(len(cell.split()) < 2 * words and cell[-1] not in ".!?。！？" for cell in below)
    return bool(below) and alike <= len(below) / 10 and row.stripped[0] not in below
