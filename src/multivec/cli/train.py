"""`multivec train`. Besides the flags written here, it gets one flag for each field of `Settings`."""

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
    WHOLE,
    File,
    Force,
    Header,
    IdColumn,
    LanguageCode,
    ModelOutput,
    PairEncoding,
    Quiet,
    TextColumns,
    encoding_pair,
    whole_number,
)
from multivec.data.io.sources import Parallel, Related, Text
from multivec.data.settings import Settings

_SETTINGS_GROUP = Group("Settings (where no default is shown, one is chosen to suit the corpus)", sort_key=1)
# The settings that can name a file which training reads, and which the output must therefore not replace.
_INPUT_SETTINGS = ("links", "init", "checkpoint")
# The settings whose values a shell should complete as paths.
_PATH_SETTINGS = ("init", "checkpoint", "scratch")


def train(
    *files: Annotated[
        File,
        Parameter(help="Files or folders of text, tables or subtitles, all in one language. Use - for standard input."),
    ],
    output: ModelOutput,
    parallel: Annotated[
        list[tuple[File, File]] | None,
        Parameter(
            metavar="FIRST SECOND",
            help="Train on two files that translate each other line by line. The flag can be repeated.",
        ),
    ] = None,
    pairs: Annotated[
        list[File] | None,
        Parameter(
            metavar="FILE",
            help="Train on a file that holds both sides: TMX, XLIFF, PO, MO, a table, or lines of the form "
            "`source ||| target`. The flag can be repeated.",
        ),
    ] = None,
    text: Annotated[
        list[tuple[str, str]] | None,
        Parameter(metavar="LANG FILE", help="Train on a file of text in this language. The flag can be repeated."),
    ] = None,
    related: Annotated[
        list[File] | None,
        Parameter(
            metavar="FILE",
            help="Train on a table of texts in one language that belong together, such as queries and their answers. "
            "The flag can be repeated.",
        ),
    ] = None,
    related_columns: Annotated[
        str | None,
        Parameter(metavar="A,B", help="The two columns of --related, as headings or as numbers counted from 1."),
    ] = None,
    lang: Annotated[LanguageCode, Parameter(help="The language of FILES and of --related.")] = None,
    langs: Annotated[
        list[str] | None,
        Parameter(
            metavar="A,B",
            help="The source and target languages, such as en,de, if the files do not say. Give it once for all the "
            "parallel corpora, or once for each: first those of --parallel, then those of --pairs.",
        ),
    ] = None,
    encoding: PairEncoding = None,
    header: Header = None,
    column: TextColumns = None,
    id_column: Annotated[IdColumn, Parameter(help="The table column that holds the ids of the documents.")] = None,
    force: Force = False,
    quiet: Quiet = False,
    **settings: Any,
) -> None:
    """Train a model on text, on translations, or on both.

    Examples:
      multivec train corpus.txt -o en.multivec
      multivec train answers.txt --related logged.tsv -o faq.multivec
      multivec train --parallel news.en news.de --text de wiki.txt -o news.multivec
      multivec train --pairs memory.tmx --langs en,de -o memory.multivec
      multivec train reviews.csv --column text --documents dbow -o reviews.multivec
    """
    texts = [(lang, path) for path in files] + [*(text or ())]
    bitexts: list[tuple[str, str | None]] = [*(parallel or ()), *((path, None) for path in pairs or ())]
    if not (texts or bitexts or related):
        raise UsageError("there is nothing to train on; give text files, --parallel FIRST SECOND, or --pairs FILE")
    if langs and (not bitexts or len(langs) not in (1, len(bitexts))):
        raise UsageError("give --langs once, or once for each --parallel and --pairs; for plain text, use --lang")
    if lang and not (files or related):
        raise UsageError("--lang names the language of plain text files; for pairs, use --langs, such as en,de")
    if column and not texts:
        raise UsageError("--column is for plain text; in a table of pairs, name the two columns with --langs")
    if related_columns and (not related or related_columns.count(",") != 1):
        raise UsageError("--related-columns names two columns of --related, such as query,answer")

    inputs = [path for _, path in texts] + [path for sides in bitexts for path in sides] + [*(related or ())]
    inputs += [settings.get(name) for name in _INPUT_SETTINGS]
    check_output(output, "model", *inputs, force=force)

    sources: list[Text | Parallel | Related] = []
    for (first, second), languages in zip(bitexts, cycle(langs or [None])):
        sources.append(Parallel(first, second, languages, encoding_pair(encoding), id_column=id_column, header=header))
    for language, path in texts:
        sources.append(Text(path, language, encoding, column, id_column, header=header))
    columns = [name.strip() for name in related_columns.split(",")] if related_columns else None
    sources += [Related(path, None, lang, encoding, columns, header) for path in related or ()]
    with progress.shown(not quiet):
        model = api.train(*sources, **settings)
        model.save(output, force=force)
        sizes = " and ".join(f"{facts['words']:,}" for facts in model.info()["languages"].values())
        progress.note(f"Saved {output}: {sizes} words, dim {model.dim}.")


def _parse_window(kind: Any, tokens: Sequence[Token]) -> int | str:
    """Parse a number of words, or pass a name such as `line` on for `Settings` to check."""
    return tokens[0].value if tokens[0].value.isalpha() else whole_number(kind, tokens)


def _flag_for(setting: dataclasses.Field[Any]) -> inspect.Parameter:
    """Describe a setting as a keyword parameter that Cyclopts turns into a flag."""
    # The metadata say "chosen" if the default depends on the corpus.
    has_fixed_default = not setting.metadata["chosen"] and setting.default not in (None, False)
    negative = None if setting.type is bool else ()  # None lets Cyclopts add --no-NAME
    kind: Any = File | None if setting.name in _PATH_SETTINGS else setting.type
    options = [
        Parameter(
            help=setting.metadata["help"], show_default=has_fixed_default, negative=negative, group=_SETTINGS_GROUP
        )
    ]
    if setting.type in (int, int | None):
        options.append(WHOLE)
    if setting.name in _PATH_SETTINGS:
        options.append(Parameter(metavar="PATH"))
    if setting.name == "window":
        options.append(Parameter(converter=_parse_window, metavar="N|line", show_choices=False))
    if setting.name == "device":
        kind = str  # `Settings` checks it, because Cyclopts would suggest cpu to someone who types gpu
        options.append(Parameter(metavar="cpu|cuda"))
    annotation = Annotated[(kind, *options)]
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=setting.default, annotation=annotation
    )


def _declare_setting_flags() -> None:
    """Replace `**settings` in the signature that Cyclopts sees by a parameter for each setting.

    Cyclopts passes on only the flags that the user gave, so the library still chooses the other settings.
    """
    *explicit, _settings = inspect.signature(train).parameters.values()
    parameters = [*explicit, *map(_flag_for, dataclasses.fields(Settings))]
    train.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    train.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}


_declare_setting_flags()
