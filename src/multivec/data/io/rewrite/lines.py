"""Copying a text file without its rejected pairs: plain lines, a delimited table, JSON Lines or a JSON array.

A rejected row is left out. If the row has a further language, it stays, and only the translation's cell is emptied.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from typing import IO

from multivec.base.errors import InputError
from multivec.base.system.files import with_head
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.formats.verbatim import VerbatimCopy, open_copy
from multivec.data.io.parallel_files import open_pair_table
from multivec.data.io.records import Place
from multivec.data.io.tables.table import RECORDS, cell_text

# A JSON string. The group matches if the string is a key.
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:\s*)?')
# A line of a JSON array that has one object a line: a bracket, an object, or nothing.
_ARRAY_LINE = re.compile(r"\s*(\[|]|\{.*},?)?\s*")
# A line of CSV. CR CR LF is one line end, because decoding turns it into CR LF before the CSV reader sees it.
_CSV_LINE = re.compile(r"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]++")


def remove_rejected(path: str, encoding: str | None, out: IO[bytes], rejected: Collection[Place]) -> None:
    with open_copy(path, encoding, out) as copy:
        for _, text in _remaining_rows(copy, rejected, _cell_edits(path, encoding, rejected)):
            copy.write(text)


def remove_rejected_from_array(path: str, encoding: str | None, out: IO[bytes], rejected: Collection[Place]) -> None:
    """Copy a JSON array that has a line for each object. The last object that stays loses its comma."""
    previous = ""
    with open_copy(path, encoding, out) as copy:
        for number, line in _remaining_rows(copy, rejected, _cell_edits(path, encoding, rejected)):
            if not _ARRAY_LINE.fullmatch(line):
                raise InputError(f"{path}, line {number}: a JSON value lacks a line of its own; write it as JSON Lines")
            if line.strip():
                copy.write(re.sub(r",(?=\s*$)", "", previous) if line.strip() == "]" else previous)
                previous = line
        copy.write(previous)


def _remaining_rows(
    copy: VerbatimCopy, rejected: Collection[Place], cell_edits: dict[int, Callable[[str], str]]
) -> Iterator[tuple[int, str]]:
    """Yield each line that stays, with its number. A row that loses a cell is one item, even if it spans lines."""
    places = {place.first: place for place in rejected}
    lines = enumerate(_csv_lines(copy) if any(place.is_csv for place in rejected) else copy.source, 1)
    for number, text in lines:
        if place := places.get(number):
            text += "".join(line for _, line in islice(lines, place.last - number))
            if not place.row_stays:
                continue
            if number in cell_edits:
                # The row is decoded first, because a byte of a multibyte character can look like a separator.
                text = copy.encode(cell_edits[number](copy.decode(text)))
        yield number, text


def _csv_lines(copy: VerbatimCopy) -> Iterator[str]:
    """Yield the lines as the CSV reader counts them, whichever line ends the file mixes."""
    copy.source.reconfigure(newline="\n")
    for text in copy.source:
        yield from _CSV_LINE.findall(text)


def _cell_edits(path: str, encoding: str | None, rejected: Collection[Place]) -> dict[int, Callable[[str], str]]:
    """For each row that loses only a cell, map its first line to a function that edits the row's text."""
    columns = {place.first: column for place in rejected if place.row_stays for column in place.cells}
    if not columns:
        return {}
    table = open_pair_table(path, *with_head(path), encoding)
    if table.separator == RECORDS:
        keys = table.header or range(table.width)
        return {line: partial(_without_value, keys[column]) for line, column in columns.items()}
    rows = (row for row in table if row.line in columns)
    return {row.line: partial(_without_cell, table.separator, len(row.cells), columns[row.line]) for row in rows}


def _without_cell(separator: str, width: int, column: int, row: str) -> str:
    """Empty one cell of a delimited row that has `width` cells. The other cells keep their quotes and spaces."""
    text = row.rstrip("\r\n")
    cells = text.split(separator)
    if len(cells) != width:  # some of the separators are within quotes
        cells = re.findall(rf'(?s)( *"(?:[^"]|"")*+"|.*?){re.escape(separator)}', text + separator)
    cells[column] = " " if len(separator) > 1 else ""  # two ||| must not run together
    return separator.join(cells) + row[len(text) :]


def _without_value(key: str | int, row: str) -> str:
    """Empty one value of a JSON row. Writing the row anew would respell the other values.

    A nested key such as translation.de cannot be searched for in the text. So each value is emptied on trial, and the
    row is parsed again, until this key turns out empty.
    """
    for string in _JSON_STRING.finditer(row):
        start = string.end() if string[1] else string.start()
        value, end = json.JSONDecoder(strict=False).raw_decode(row, start)
        edited = row[:start] + ("[]" if isinstance(value, list) else '""') + row[end:]
        _, record = next(read_records(iter([f"[{edited}]"]), ""))
        cell = record.get(key) if isinstance(record, dict) else record[key]
        if cell is not None and not cell_text(cell):
            return edited
    return row
