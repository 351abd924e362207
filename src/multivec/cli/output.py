"""Results on their way out: tab-separated lines, JSON, or a spreadsheet."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter

from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.system.terminal import escape_controls
from multivec.base.system.writing import save_lines
from multivec.cli.options import Force, Json, Output, Quiet
from multivec.data.io.formats.json_text import to_json
from multivec.data.io.results import results_format, write_results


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
        write_results(self.output, header, rows, json=self.json, decimals=decimals)


TO_THE_SCREEN = Results()


def print_json(value: Any, output: str | None = None) -> None:
    save_lines(output or "-", [to_json(value, indent=None if results_format(output) == "jsonl" else 2)])


def write_lines(lines: Iterable[str]) -> None:
    """Print a report that is meant for people. Control characters are escaped even in a pipe, as to a pager."""
    save_lines("-", map(escape_controls, lines))
