"""What the subcommands of `multivec evaluate` share: two flags, and the table in which they print their scores."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import Any

from cyclopts import Parameter

from multivec.base.system import progress
from multivec.base.system.outputs import check_inputs_survive
from multivec.cli.options import Json, Quiet
from multivec.cli.output import print_json, write_lines

METHOD = Parameter(help="How to make a text's vector. The default is that of `multivec embed`.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Report:
    """The flags that say how scores are shown."""

    json: Json = False
    quiet: Quiet = False

    def working_on(self, *inputs: str | None) -> AbstractContextManager[None]:
        """Check that at most one input is standard input, and return a context that hides progress under --quiet."""
        check_inputs_survive(None, *inputs)
        return progress.shown(not self.quiet)

    def print(self, result: Any, *rows: Mapping[str, object]) -> None:
        """Print the result's dataclass as JSON, or else the rows as a table. Each row maps headings to cells."""
        if self.json:
            print_json(asdict(result))
            return
        table = [list(rows[0]), *([_formatted(cell) for cell in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        write_lines("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table)


TABLE = Report()  # the default, when neither flag is given


def coverage(covered: int, total: int) -> str:
    return f"{covered:,} of {total:,} ({covered / total:.0%})"


def percentages(values: Sequence[float]) -> str:
    return " / ".join(f"{value:.1f}%" for value in values)


def _formatted(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
