"""The arguments that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, Token

from multivec.data.io.sources import Text

if TYPE_CHECKING:
    File = str
else:
    File = str | Path  # arrives as typed, a str; the Path makes shells complete file names


def whole_number(_type: Any, tokens: Sequence[Token]) -> int:
    """Cyclopts would round 1.5 and read 10.000 as 10."""
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError("give a whole number, in digits only") from None


WHOLE = Parameter(converter=whole_number, metavar="N")

ModelFile = Annotated[File, Parameter(help="A model, or any vector file.")]
Lang = Annotated[str | None, Parameter(metavar="LANG", help="The input's language, if the model has several.")]
To = Annotated[str | None, Parameter(metavar="LANG", help="The other side's language.")]
Count = Annotated[int, WHOLE, Parameter(name=["--k", "-k"], help="How many to list.")]
Limit = Annotated[int | None, WHOLE, Parameter(help="Use only this many words, the most frequent.")]
Json = Annotated[bool, Parameter(show_default=False, help="Print the results as JSON.")]
Quiet = Annotated[bool, Parameter(name=["--quiet", "-q"], show_default=False, help="Show no progress.")]
Force = Annotated[bool, Parameter(show_default=False, help="Let the output replace a file of another kind.")]
Encoding = Annotated[
    str | None, Parameter(metavar="NAME", help="The text's encoding, if not UTF-8; for two sides also FIRST,SECOND.")
]
VectorEncoding = Annotated[Encoding, Parameter(help="The encoding of a vector file's words, if not UTF-8.")]
Column = Annotated[
    str | None, Parameter(metavar="NAME", help="The text's column, in CSV, TSV, JSON Lines, Excel or Parquet.")
]
TextColumns = Annotated[
    list[str] | None,
    Parameter(metavar="NAME", help="The texts' column. Repeat it to join several, as a subject and a body."),
]
LabelColumn = Annotated[str | None, Parameter(metavar="NAME", help="The labels' column, if its heading does not tell.")]
Header = Annotated[
    bool | None,
    Parameter(negative="--no-header", help="Whether a table's first row is a header; by default its content decides."),
]
Output = Annotated[
    File | None,
    Parameter(name=["--output", "-o"], metavar="FILE", help="Write to this file: .tsv, .json, .csv or .xlsx."),
]
OUTPUT_FILE = Parameter(name=["--output", "-o"], metavar="FILE")


def word_list(path: str | None, encoding: str | None = None) -> list[str] | None:
    return None if path is None else list(filter(None, map(str.strip, Text(path, encoding=encoding).texts())))


def encoding_pair(value: str | None) -> tuple[str | None, str | None]:
    first, _, second = (value or "").partition(",")
    return first or None, second or first or None
