"""The arguments and flags that several commands share, each declared once with its help text.

Cyclopts builds a command's parser from the annotations of its function. A command uses a shared flag by annotating a
parameter with one of these types, and can reword it with `Annotated[Lang, Parameter(help="...")]`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, Token

from multivec.data.io.sources import secondary_text

if TYPE_CHECKING:
    File = str
else:
    # The value is always the str that was typed. Path is in the union only so that shells complete file names.
    File = str | Path


def whole_number(_type: Any, tokens: Sequence[Token]) -> int:
    """Parse an integer strictly. Cyclopts would round 1.5, and would read 10.000 as 10."""
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError("give a whole number, in digits only") from None


WHOLE = Parameter(converter=whole_number, metavar="N")
OUTPUT_FILE = Parameter(name=["--output", "-o"], metavar="FILE")

# The kinds of value. A command adds the help text.
Switch = Annotated[bool, Parameter(show_default=False)]
OptionalFile = Annotated[File | None, Parameter(metavar="FILE")]
LanguageCode = Annotated[str | None, Parameter(metavar="LANG")]
Name = Annotated[str | None, Parameter(metavar="NAME")]

# Models
ModelFile = Annotated[
    File, Parameter(help="The model to use. A vector file or the folder of a static model works too.")
]
OptionalModel = Annotated[
    OptionalFile,
    Parameter(help="Use this bilingual model. By default, translations are learned from the input itself."),
]
Limit = Annotated[int | None, WHOLE, Parameter(help="Use only the N most frequent words of the model.")]

# Languages
Lang = Annotated[LanguageCode, Parameter(help="The language of the input. A model of one language does not need it.")]
FirstLang = Annotated[
    LanguageCode,
    Parameter(help="The language of the first side. By default it is taken from the file's name or its words."),
]
SecondLang = Annotated[LanguageCode, Parameter(help="The language of the second side.")]
Langs = Annotated[
    str | None,
    Parameter(
        metavar="A,B",
        help="The source and target languages, such as en,de. By default they are taken from the file or its name.",
    ),
]

# Parallel corpora
First = Annotated[
    File,
    Parameter(
        help="The source texts, one on each line. It can also be a file with both sides: TMX, XLIFF, PO, a table, "
        "or lines of the form `source ||| target`."
    ),
]
Second = Annotated[File | None, Parameter(help="The translations, line by line, if FIRST holds only one side.")]
Noise = Annotated[
    float | None,
    Parameter(metavar="SHARE", help="The share of bad pairs to expect, from 0 to 1. By default it is estimated."),
]

# How input files are read
Encoding = Annotated[Name, Parameter(help="The encoding of the input, such as cp1252, if it is not UTF-8.")]
PairEncoding = Annotated[
    Name,
    Parameter(help="The encoding of the input, if it is not UTF-8. If the sides differ, give both: utf-8,cp1252."),
]
VectorEncoding = Annotated[Name, Parameter(help="The encoding of the words in a vector file, if it is not UTF-8.")]
Column = Annotated[Name, Parameter(help="The heading or number of the table column that holds the texts.")]
TextColumns = Annotated[
    list[str] | None,
    Parameter(
        metavar="NAME",
        help="The heading or number of the table column that holds the texts. Repeat the flag to join several "
        "columns, such as a subject and a body.",
    ),
]
IdColumn = Annotated[
    Name, Parameter(help="The table column that holds the ids. By default it is the column headed `id`, if any.")
]
LabelColumn = Annotated[
    list[str] | None,
    Parameter(
        metavar="NAME",
        help="The table column that holds the labels. By default it is found by its heading. Repeat the flag if the "
        "labels are in several columns.",
    ),
]
Header = Annotated[
    bool | None,
    Parameter(negative="--no-header", help="Say whether a table's first row is a header. By default this is detected."),
]

# Results
Count = Annotated[int, WHOLE, Parameter(name=["--k", "-k"], help="The number of results to list.")]
Threshold = Annotated[float | None, Parameter(metavar="SCORE", help="Leave out the results that score below this.")]
Output = Annotated[
    File | None,
    OUTPUT_FILE,
    Parameter(
        help="Write the results to this file instead of printing them. Its extension chooses the format: .tsv, .csv, "
        ".xlsx, .json or .jsonl."
    ),
]
ModelOutput = Annotated[File, OUTPUT_FILE, Parameter(help="The model file to write.")]
Json = Annotated[Switch, Parameter(help="Give the results as JSON.")]
Force = Annotated[Switch, Parameter(help="Let the output replace an existing file of another kind.")]
Quiet = Annotated[Switch, Parameter(name=["--quiet", "-q"], help="Hide progress and notes. Warnings are still shown.")]


def word_list(path: str | None, encoding: str | None = None) -> list[str] | None:
    """Read the words or terms of a file that has one on each line. Empty lines are skipped."""
    if path is None:
        return None
    return [line.strip() for line in secondary_text(path, encoding=encoding).texts() if line.strip()]


def encoding_pair(value: str | None) -> tuple[str | None, str | None]:
    """Split `--encoding FIRST,SECOND` into an encoding for each side. A single name applies to both."""
    first, _, second = (value or "").partition(",")
    return first or None, second or first or None
