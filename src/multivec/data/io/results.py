"""Write any table of results as TSV, CSV, XLSX, JSON or JSON Lines. A user's text never becomes a formula."""

import codecs
import csv
import datetime
import itertools
import numbers
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.outputs import FORMATS
from multivec.base.system.writing import atomic_write, save_lines
from multivec.data.io.formats.json_text import json_lines
from multivec.data.io.records import Typed
from multivec.data.io.tables.table import FORMULA

# TSV has no quoting, so a tab or a line break within a cell becomes a space.
_SEPARATORS = str.maketrans("\t\n\r", "   ")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_EXACT = 1e15  # a spreadsheet would round a longer number, such as an id
_MOMENTS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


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
    decimals: int | None = 4,
    tsv_header: bool = False,
) -> None:
    """Write a table atomically, in the format that `results_format` chooses.

    The caller checks beforehand that the output may be replaced, with `check_output`.

    Args:
        path: The file to write. None and `-` mean standard output.
        header: The columns' names.
        rows: The rows, which are read only once and one at a time.
        json: Whether to write JSON whatever the extension is. A row becomes an object, or a bare value if the table
            has one column.
        decimals: The number of decimal places for floats. JSON keeps them all. With None, CSV and XLSX keep them all
            too, and TSV has 4.
        tsv_header: Whether TSV starts with the header, as CSV and XLSX always do.
    """
    path = path or "-"
    format = results_format(path, json)
    if format in ("json", "jsonl"):
        values = (row[0] if len(header) == 1 else dict(zip(header, row, strict=True)) for row in rows)
        save_lines(path, json_lines(values, format))
    elif format == "tsv":
        lines = itertools.chain([header], rows) if tsv_header else rows
        save_lines(path, (_tab_separated(row, 4 if decimals is None else decimals) for row in lines))
    else:
        if decimals is not None:
            rows = ([round(cell, decimals) if isinstance(cell, float) else cell for cell in row] for row in rows)
        write = _write_xlsx if format == "xlsx" else _write_csv
        try:
            with atomic_write(path) as stream:
                write(stream, header, rows)
        except UnicodeEncodeError as error:
            raise InputError(f"cannot write {path}: {error.object[:60]!r} is not valid Unicode text") from None


def write_table(path: files.PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write_results(path, header, rows, decimals=None)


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
    return isinstance(cell, str) and not isinstance(cell, Typed) and bool(FORMULA.match(cell))


def _write_xlsx(stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "table.xlsx")
        try:
            with xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                line, styles = (
                    _SHEET_ROWS,
                    {kind: book.add_format({"num_format": own}) for kind, own in _MOMENTS.items()},
                )
                for row in itertools.chain([None], rows):
                    if line == _SHEET_ROWS:  # a full sheet continues on the next
                        sheet, line = book.add_worksheet(), 1
                        _write_cells(sheet, 0, header, styles)
                    if row is not None:
                        _write_cells(sheet, line, row, styles)
                        line += 1
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        with draft.open("rb") as written:
            copyfileobj(written, stream)


def _write_cells(sheet: Any, line: int, row: Sequence[Any], styles: dict[type, Any]) -> None:
    for column, cell in enumerate(row):
        text, value = "" if cell is None else str(cell), cell.value if isinstance(cell, Typed) else cell
        if isinstance(value, bool):
            sheet.write_boolean(line, column, value)
        elif isinstance(value, numbers.Real) and abs(float(value)) < _EXACT:
            sheet.write_number(line, column, float(text))
        elif type(value) in styles and getattr(value, "tzinfo", None) is None and getattr(value, "year", 1901) > 1900:
            sheet.write_datetime(line, column, value, styles[type(value)])
            sheet.set_column(column, column, len(text) + 1)  # a date that does not fit shows as ####
        elif len(text) > _CELL_CHARACTERS:
            raise InputError(f"a cell holds {_CELL_CHARACTERS:,} characters, too few for {text[:40]!r}...; write .tsv")
        elif text.startswith("<r>") and text.endswith("</r>"):  # the library would take this for its own markup
            sheet.write_rich_string(line, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(line, column, text)
