"""Results on their way out: tab-separated lines, JSON, or a spreadsheet."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from multivec.system import progress
from multivec.system.files import extension
from multivec.system.outputs import FORMATS, check_output
from multivec.system.writing import atomic_write

_SEPARATORS = str.maketrans("\t\n\r", "   ")


def results_format(output: str | None, as_json: bool) -> str:
    """The one that the output's name asks for, unless --json contradicts it."""
    named = extension(output or "")
    if named in FORMATS["jsonl"].extensions:
        return "jsonl"
    return "json" if as_json else named if named in ("json", "csv", "xlsx") else "tsv"


def check_paths(output: str | None, *inputs: str | None, json: bool = False, force: bool = False) -> None:
    """`check_output` for what `print_rows` writes."""
    check_output(output, results_format(output, json), *inputs, force=force)


def showing_progress(quiet: bool, output: str | None) -> AbstractContextManager[None]:
    """A bar would garble results that stream to the same terminal."""
    return progress.shown(not quiet and not (output in (None, "-") and sys.stdout.isatty()))


def is_json(output: str | None, as_json: bool) -> bool:
    return results_format(output, as_json) in ("json", "jsonl")


def is_spreadsheet(output: str | None) -> bool:
    return results_format(output, False) in ("csv", "xlsx")


def print_json(value: Any, output: str | None = None) -> None:
    write_lines([_json(value, indent=2 if results_format(output, True) == "json" else None)], output)


def print_rows(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    as_json: bool = False,
    output: str | None = None,
    decimals: int = 4,
) -> None:
    """Stream rows as TSV with no header, or as one JSON array: of objects, or of bare values for a single column."""
    format = results_format(output, as_json)
    if format in ("json", "jsonl"):
        values = (row[0] if len(header) == 1 else dict(zip(header, row, strict=True)) for row in rows)
        write_lines(_json_array(values) if format == "json" else map(_json, values), output)
    elif output and format != "tsv":
        from multivec.formats import write_table

        write_table(output, header, ([_rounded(cell, decimals) for cell in row] for row in rows))
    else:
        write_lines(("\t".join(_cell(cell, decimals) for cell in row) for row in rows), output)


def write_lines(lines: Iterable[str], output: str | None = None) -> None:
    if output is None or output == "-":
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        with atomic_write(output) as stream:
            for line in lines:
                stream.write(line.encode(errors="backslashreplace") + b"\n")


def _cell(value: Any, decimals: int) -> str:
    return f"{value:.{decimals}f}" if isinstance(value, float) else str(value).translate(_SEPARATORS)


def _rounded(value: Any, decimals: int) -> Any:
    return round(value, decimals) if isinstance(value, float) else value


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, indent=indent)


def _plain(value: Any) -> Any:
    """JSON has no NaN, and knows nothing of NumPy."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json_array(values: Iterable[Any]) -> Iterator[str]:
    held = None
    for value in values:
        yield "[" if held is None else f"{held},"
        held = _json(value)
    yield "[]" if held is None else f"{held}\n]"
