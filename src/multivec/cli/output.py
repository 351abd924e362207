"""Results on their way out: tab-separated lines, JSON, or a spreadsheet."""

import codecs
import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from multivec.errors import InputError
from multivec.system import progress
from multivec.system.files import extension, is_pipe, open_bytes
from multivec.system.writing import atomic_write, check_writable

_SEPARATORS = str.maketrans("\t\n\r", "   ")


def check_paths(output: str | None, *inputs: str | None) -> None:
    """Before the work: the output can be written and is none of the inputs, and only one input is `-`."""
    if inputs.count("-") > 1:
        raise InputError("standard input (-) can be read only once; give a file for the other")
    if output is not None:
        if extension(output) in ("xls", "xlsb", "xlsm", "ods"):
            raise InputError(f"cannot write {output} in that format; for a spreadsheet, name it .xlsx or .csv")
        check_not_input(output, *inputs)
        check_writable(output)


def check_model_output(output: str | None, *inputs: str | None) -> None:
    """Like `check_paths`, for a command that writes our model file."""
    from multivec.formats.exporting import WRITERS

    check_paths(output, *inputs)
    check_not_text(output)
    if output is not None and extension(output) in (*WRITERS["text"].extensions, *WRITERS["npy"].extensions):
        raise InputError(
            f"{output} is named like a vector file, but this writes a whole model; "
            f"use -o model.multivec, and then `multivec export model.multivec {output}`"
        )


def check_not_text(output: str | None) -> None:
    """A model never replaces a text, as it would after a slip such as `--parallel a.en -o a.de`."""
    if output is None or is_pipe(output) or not Path(output).is_file():
        return
    head = b""
    with suppress(InputError), open_bytes(output) as stream:
        head = stream.read(1024)
    # Every kind of model has zero bytes in its header; of texts, only UTF-16 and UTF-32 have any.
    if head and (b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))):
        raise InputError(f"{output} holds text, not a model, and would be lost; delete it or choose another name")


def check_distinct(*outputs: str | None) -> None:
    paths = [Path(output).resolve() for output in outputs if output and not is_pipe(output)]
    if twice := [path.name for path in paths if paths.count(path) > 1]:
        raise InputError(f"{twice[0]} is given for two outputs, so one would be lost; give each its own name")


def check_not_input(output: str, *inputs: str | None) -> None:
    if output != "-" and any(_overwrites(Path(output), source) for source in inputs if source):
        raise InputError(f"{output} is also an input, and would be overwritten; choose another name for the output")


def _overwrites(output: Path, source: str) -> bool:
    if not output.is_file():
        return not output.exists() and output.resolve() == Path(source).resolve()  # a checkpoint yet to be written
    if source == "-":
        return os.path.samestat(os.fstat(0), output.stat())
    if Path(source).is_dir():
        return output.suffix != ".multivec" and output.resolve().is_relative_to(Path(source).resolve())
    return Path(source).exists() and output.samefile(source)


def showing_progress(quiet: bool, output: str | None) -> AbstractContextManager[None]:
    """A bar would garble results that stream to the same terminal."""
    return progress.shown(not quiet and not (output in (None, "-") and sys.stdout.isatty()))


def is_spreadsheet(output: str | None) -> bool:
    return output is not None and extension(output) in ("csv", "xlsx")


def print_json(value: Any, output: str | None = None) -> None:
    write_lines([_json(value, indent=2)], output)


def print_rows(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    as_json: bool = False,
    output: str | None = None,
    decimals: int = 4,
) -> None:
    """Stream rows as TSV with no header, or as one JSON array: of objects, or of bare values for a single column."""
    if as_json:
        write_lines(
            _json_array(row[0] if len(header) == 1 else dict(zip(header, row, strict=True)) for row in rows), output
        )
    elif output is not None and is_spreadsheet(output):
        from multivec.formats import write_table

        write_table(output, header, ([_rounded(cell, decimals) for cell in row] for row in rows))
    else:
        write_lines(("\t".join(_cell(cell, decimals) for cell in row) for row in rows), output)


def write_lines(lines: Iterable[str], output: str | None = None) -> None:
    if output is None or output == "-":
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        with atomic_write(output, compress=True) as stream:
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
