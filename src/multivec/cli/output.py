"""Print a command's results, or write them to the file that `--output` names."""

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


@Parameter(name="*")  # each field becomes a flag of the command that takes this class
@dataclass(frozen=True, kw_only=True)
class Results:
    """The flags of a command that gives a table of results."""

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
        """Check that the output can be written and is none of the inputs, and return a context for the work.

        It hides progress under --quiet, and if results stream to the terminal, where a bar would garble them.
        """
        check_output(self.output, format or self.format, *inputs, force=self.force)
        streams_to_terminal = self.output in (None, "-") and sys.stdout.isatty()
        return progress.shown(not self.quiet and not streams_to_terminal)

    def print(self, header: Sequence[str], rows: Iterable[Sequence[Any]], decimals: int = 4) -> None:
        """Write each row as it arrives, in the format that the flags ask for."""
        write_results(self.output, header, rows, json=self.json, decimals=decimals)


TO_THE_SCREEN = Results()  # the default, when none of the flags is given


def print_json(value: Any, output: str | None = None) -> None:
    """Write a single JSON value. It is indented, unless the output is JSON Lines."""
    indent = None if results_format(output) == "jsonl" else 2
    save_lines(output or "-", [to_json(value, indent)])


def write_lines(lines: Iterable[str]) -> None:
    """Print a report that is meant for people. Control characters are escaped even in a pipe, as to a pager."""
    save_lines("-", map(escape_controls, lines))


def id_heading(pair_id: str | int) -> str:
    """Choose a column's heading: "id" for a file's own ids, which are strings, and "line" for line numbers."""
    return "line" if isinstance(pair_id, int) else "id"
