"""The arguments of the commands that read tables."""

from typing import Annotated

from cyclopts import Parameter

Header = Annotated[
    bool | None,
    Parameter(negative="--no-header", help="Whether a table's first row is a header; by default its content decides."),
]
