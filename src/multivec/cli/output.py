"""Results on their way out: tab-separated lines, JSON, or a spreadsheet."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter

from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import save_lines
from multivec.cli.options import Force, Json, Output, Quiet
from multivec.data.io.formats.json_text import json_lines, to_json
from multivec.data.io.results import results_format, tab_separated, write_table


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Results:
    """The flags of a command that lists results."""

    output: Output = None
    json: Json = False
    force: Force = False
    quiet: Quiet = False

    @property
    def format(self) -> str:
        return results_format(self.output, self.json)

    @property
    def is_json(self) -> bool:
        return self.format in ("json", "jsonl")

    @property
    def is_spreadsheet(self) -> bool:
        return self.format in ("csv", "xlsx")

    def working_on(self, *inputs: str | None, format: str | None = None) -> AbstractContextManager[None]:
        """Check the output, and show progress, unless it would garble results that stream to the same terminal."""
        check_output(self.output, format or self.format, *inputs, force=self.force)
        return progress.shown(not self.quiet and not (self.output in (None, "-") and sys.stdout.isatty()))

    def print(self, header: Sequence[str], rows: Iterable[Sequence[Any]], decimals: int = 4) -> None:
        """Stream rows as TSV with no header, or as one JSON array: of objects, or of bare values for one column."""
        if self.is_json:
            values = (row[0] if len(header) == 1 else dict(zip(header, row, strict=True)) for row in rows)
            write_lines(json_lines(values, self.format), self.output)
        elif self.output and self.is_spreadsheet:
            write_table(self.output, header, ([_rounded(cell, decimals) for cell in row] for row in rows))
        else:
            write_lines((tab_separated(row, decimals) for row in rows), self.output)


TO_THE_SCREEN = Results()


def print_json(value: Any, output: str | None = None) -> None:
    write_lines([to_json(value, indent=None if results_format(output) == "jsonl" else 2)], output)


def write_lines(lines: Iterable[str], output: str | None = None) -> None:
    if output is None or output == "-":
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        save_lines(output, lines)


def _rounded(value: Any, decimals: int) -> Any:
    return round(value, decimals) if isinstance(value, float) else value
