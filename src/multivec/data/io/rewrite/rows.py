"""Writing a table or a file of lines again, without some of its rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from multivec.base.system.files import PathLike, extension
from multivec.base.system.outputs import check_copy, check_output
from multivec.base.system.writing import atomic_write, save_lines
from multivec.data.io.results import results_format, write_results
from multivec.data.io.rewrite import lines
from multivec.data.io.rewrite.files import copier_for
from multivec.data.io.whole_table import WholeTable


def check_rows_output(path: PathLike, source: str | None, inputs: Sequence[PathLike | None], force: bool) -> None:
    """Raise `InputError` unless `save_kept_rows` may write the rows of the file `source` to the path."""
    if source and _keeps_format(path, source):
        check_copy(path, source, *inputs, force=force)
    else:
        check_output(path, results_format(path), *inputs, force=force)


def save_kept_rows(whole: WholeTable, kept: np.ndarray, path: PathLike, inputs: Sequence[str], force: bool) -> None:
    """Copy the table's file without the rows that are not kept, or write those that are kept in another format."""
    source = whole.paths[0] if whole.can_be_copied else None
    check_rows_output(path, source, inputs, force)
    if source and _keeps_format(path, source):
        copy = lines.remove_rejected if whole.is_plain_text else copier_for(source, whole.encoding)
        with atomic_write(path) as stream:
            copy(source, whole.encoding, stream, {whole.place(row): "" for row in np.flatnonzero(~kept).tolist()})
        return

    format, kept_rows = results_format(path), np.flatnonzero(kept).tolist()
    if whole.is_plain_text and format == "tsv":
        save_lines(path, (whole.columns[0][row] for row in kept_rows))
        return
    read_row = whole.values if format in ("json", "jsonl") else whole.cells
    rows: list[Sequence[Any]] = [whole.header] if whole.header and format == "tsv" else []
    write_results(path, whole.headings, [*rows, *map(read_row, kept_rows)])


def _keeps_format(path: PathLike, source: str) -> bool:
    """Tell whether the output is meant to be a copy, because its extension names no other format of table."""
    names_a_format = extension(path) == "tsv" or results_format(path) != "tsv"
    return extension(path) == extension(source) or not names_a_format
