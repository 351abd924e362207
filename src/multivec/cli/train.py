"""`multivec train`. The settings' flags come from the dataclass."""

import dataclasses
import inspect
from collections.abc import Sequence
from itertools import cycle
from typing import Annotated, Any

from cyclopts import Group, Parameter, Token

from multivec import api
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    WHOLE,
    Column,
    Encoding,
    File,
    Force,
    Header,
    Quiet,
    encoding_pair,
    whole_number,
)
from multivec.data.io.sources import Parallel, Text
from multivec.data.settings import Settings

_SETTINGS = Group("Settings (where no default is shown, one is chosen to suit the corpus)", sort_key=1)


def train(
    *files: Annotated[
        File, Parameter(help="Text, tables or subtitles in one language: files, folders, or - for standard input.")
    ],
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The model file to write.")],
    parallel: Annotated[
        list[tuple[File, File]] | None,
        Parameter(metavar="FIRST SECOND", help="Two files that translate each other line by line. May be repeated."),
    ] = None,
    pairs: Annotated[
        list[File] | None,
        Parameter(
            metavar="FILE",
            help="Both sides in one file: TMX, XLIFF, PO, MO, TSV, CSV, Excel, Parquet or a ||| b. May be repeated.",
        ),
    ] = None,
    text: Annotated[
        list[tuple[str, str]] | None, Parameter(metavar="LANG FILE", help="Text in a named language. May be repeated.")
    ] = None,
    lang: Annotated[str | None, Parameter(metavar="LANG", help="The language of FILES.")] = None,
    langs: Annotated[
        list[str] | None,
        Parameter(
            metavar="A,B",
            help="The two sides' languages, if the files do not tell. Once for all, or once for each --parallel "
            "and then each --pairs.",
        ),
    ] = None,
    encoding: Encoding = None,
    header: Header = None,
    column: Column = None,
    id_column: Annotated[str | None, Parameter(metavar="NAME", help="The column that holds documents' ids.")] = None,
    force: Force = False,
    quiet: Quiet = False,
    **settings: Any,
) -> None:
    """Train a model on text, on translations, or on both.

    Examples:
      multivec train corpus.txt -o en.multivec
      multivec train --parallel news.en news.de --text de wiki.txt -o news.multivec
      multivec train --pairs memory.tmx --langs en,de -o memory.multivec
      multivec train reviews.csv --column text --documents dbow -o reviews.multivec
    """
    texts = [*((lang, file) for file in files), *(text or [])]
    bitexts: list[tuple[str, str | None]] = [*(parallel or []), *((file, None) for file in pairs or [])]
    if not texts and not bitexts:
        raise UsageError("name something to train on: text files, --parallel FIRST SECOND, or --pairs FILE")
    if langs and (not bitexts or len(langs) not in (1, len(bitexts))):
        raise UsageError("give --langs once, or once for each --parallel and --pairs; for plain text, use --lang")
    if lang and not files:
        raise UsageError("--lang names the language of plain text files; for pairs, use --langs, such as en,de")
    if column and not texts:
        raise UsageError("--column is for plain text; in a table of pairs, name the two columns with --langs")
    paths = [file for _, file in texts] + [file for sides in bitexts for file in sides]
    check_output(output, "model", *paths, *map(settings.get, ("links", "init", "checkpoint")), force=force)

    names = cycle(langs or [None])
    table: dict[str, Any] = {"id_column": id_column, "header": header}
    sources: list[Text | Parallel] = [
        Parallel(*sides, next(names), encoding_pair(encoding), **table) for sides in bitexts
    ]
    sources += [Text(file, name, encoding, column, **table) for name, file in texts]
    with progress.shown(not quiet):
        model = api.train(*sources, **settings)
        model.save(output, force=force)
        sizes = " and ".join(f"{facts['words']:,}" for facts in model.info()["languages"].values())
        progress.note(f"Saved {output}: {sizes} words, dim {model.dim}.")


def _window(kind: Any, tokens: Sequence[Token]) -> int | str:
    return tokens[0].value if tokens[0].value.isalpha() else whole_number(kind, tokens)


def _flag(setting: dataclasses.Field[Any]) -> inspect.Parameter:
    """Cyclopts passes on only the flags that are given, so the library still chooses the rest."""
    fixed = not setting.metadata["chosen"] and setting.default not in (None, False)
    negative = None if setting.type is bool else ()
    options = [Parameter(help=setting.metadata["help"], show_default=fixed, negative=negative, group=_SETTINGS)]
    if setting.type in (int, int | None):
        options.append(WHOLE)
    if setting.name == "window":
        options.append(Parameter(converter=_window, metavar="N|line"))
    kind = File | None if setting.name in ("init", "checkpoint", "scratch") else setting.type
    if setting.name == "device":  # or Cyclopts would suggest cpu for gpu
        kind, options = str, [*options, Parameter(metavar="cpu|cuda")]
    annotation = Annotated[(kind, *options)]  # type: ignore[valid-type]
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=setting.default, annotation=annotation
    )


_parameters = [*list(inspect.signature(train).parameters.values())[:-1], *map(_flag, dataclasses.fields(Settings))]
train.__signature__ = inspect.Signature(_parameters)  # type: ignore[attr-defined]
train.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
