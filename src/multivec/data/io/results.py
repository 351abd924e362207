"""Write any table of results as TSV, CSV, XLSX, JSON or JSON Lines. A user's text never becomes a formula."""

import codecs
import csv
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.outputs import FORMATS
from multivec.base.system.writing import atomic_write, save_lines
from multivec.data.io.formats.json_text import json_lines
from multivec.data.io.records import SheetCell
from multivec.data.io.tables.table import FORMULA

# TSV has no quoting, so a tab or a line break within a cell becomes a space.
_SEPARATORS = str.maketrans("\t\n\r", "   ")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?")


def results_format(path: files.PathLike | None, json: bool = False) -> str:
    """Choose `tsv`, `csv`, `xlsx`, `json` or `jsonl` by the output's extension. The default is `tsv`.

    `json=True` asks for JSON whatever the extension is, except that a .jsonl file still gets JSON Lines.
    """
    extension = files.extension(path or "")
    if extension in FORMATS["jsonl"].extensions:
        return "jsonl"
    if json:
        return "json"
    return extension if extension in ("json", "csv", "xlsx") else "tsv"


def write_results(
    path: files.PathLike | None,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    json: bool = False,
    decimals: int = 4,
) -> None:
    """Write a table atomically, in the format that `results_format` chooses.

    The caller checks beforehand that the output may be replaced, with `check_output`.

    Args:
        path: The file to write. None and `-` mean standard output.
        header: The columns' names. They are the first row of CSV and XLSX, and the keys in JSON. TSV has no header.
        rows: The rows, which are read only once and one at a time.
        json: Whether to write JSON whatever the extension is. A row becomes an object, or a bare value if the table
            has one column.
        decimals: The number of decimal places for floats. JSON keeps them all.
    """
    path = path or "-"
    format = results_format(path, json)
    if format in ("json", "jsonl"):
        values = (row[0] if len(header) == 1 else dict(zip(header, row, strict=True)) for row in rows)
        save_lines(path, json_lines(values, format))
    elif format == "tsv":
        save_lines(path, (_tab_separated(row, decimals) for row in rows))
    else:
        rows = ([round(cell, decimals) if isinstance(cell, float) else cell for cell in row] for row in rows)
        try:
            with atomic_write(path) as stream:
                if format == "xlsx":
                    from multivec.data.io.formats.workbooks.writing import write_workbook  # XlsxWriter loads slowly

                    write_workbook(stream, header, rows)
                else:
                    _write_csv(stream, header, rows)
        except UnicodeEncodeError as error:
            raise InputError(f"cannot write {path}: {error.object[:60]!r} is not valid Unicode text") from None


def renamed_inputs(input_header: Sequence[str], result_header: Sequence[str]) -> list[str]:
    """Add "(input)" to each of the input's headings that a result has too, as often as it takes to be unique."""
    taken = {name.lower() for name in [*input_header, *result_header]}
    names = []
    for name in input_header:
        if name.lower() in result_header:
            while name.lower() in taken:
                name += " (input)"
        names.append(name)
    return names


def _tab_separated(row: Sequence[Any], decimals: int) -> str:
    cells = (f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell).translate(_SEPARATORS) for cell in row)
    return "\t".join(cells)


def _write_csv(stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # Without the byte order mark, Excel would read the file in a legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    for row in itertools.chain([header], rows):
        writer.writerow(f"'{cell}" if _is_formula(cell) else cell for cell in row)


def _is_formula(cell: Any) -> bool:
    """Tell whether a spreadsheet program would run this text as a formula, unless an apostrophe goes before it."""
    if isinstance(cell, SheetCell):  # CSV does not say what is a number, and a negative amount must stay one.
        return cell.value is None and _is_formula(cell.text) and not _NEGATIVE_NUMBER.fullmatch(cell.text)
    return isinstance(cell, str) and bool(FORMULA.match(cell))
