"""Tables of results: as TSV, or as CSV or XLSX in which text never becomes a formula."""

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
from multivec.base.system.writing import atomic_write
from multivec.data.io.records import Typed
from multivec.data.io.tables.table import FORMULA

_SEPARATORS = str.maketrans("\t\n\r", "   ")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_EXACT = 1e15  # a spreadsheet would round a longer number, such as an id
_MOMENTS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


def results_format(path: files.PathLike | None, json: bool = False) -> str:
    """The one that the output's name asks for, unless `json` contradicts it."""
    named = files.extension(path or "")
    if named in FORMATS["jsonl"].extensions:
        return "jsonl"
    return "json" if json else named if named in ("json", "csv", "xlsx") else "tsv"


def write_table(path: files.PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """XLSX or CSV if the extension says so, and otherwise TSV with no header."""
    write = {"xlsx": _write_xlsx, "csv": _write_csv}.get(files.extension(path), _write_tsv)
    try:
        with atomic_write(path) as stream:
            write(stream, header, rows)
    except UnicodeEncodeError as error:
        raise InputError(f"cannot write {path}: {error.object[:60]!r} is not valid Unicode text") from None


def _write_tsv(stream: IO[bytes], _header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    stream.writelines(f"{tab_separated(row)}\n".encode(errors="backslashreplace") for row in rows)


def tab_separated(row: Sequence[Any], decimals: int = 4) -> str:
    return "\t".join(
        f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell).translate(_SEPARATORS) for cell in row
    )


def _write_csv(stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))  # without the mark, Excel assumes a legacy encoding
    for row in itertools.chain([header], rows):
        writer.writerow(f"'{cell}" if _is_formula(cell) else cell for cell in row)


def _is_formula(cell: Any) -> bool:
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
