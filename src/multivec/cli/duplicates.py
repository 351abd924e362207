"""`multivec duplicates`: find the rows or texts that are nearly the same."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import is_pipe
from multivec.base.system.signatures import FileKind, kind_of
from multivec.base.system.writing import replaced_together
from multivec.cli.failures import UsageError
from multivec.cli.options import Encoding, File, Header, IdColumn, LanguageCode, OptionalFile, TextColumns
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.model import Model


def duplicates(
    texts: Annotated[File, Parameter(help="A table, a file with a text on each line, or a saved index.")],
    texts_after_model: Annotated[File | None, Parameter(show=False)] = None,
    /,
    *,
    against: Annotated[
        OptionalFile, Parameter(help="List only the rows that this other file has too, each with its match.")
    ] = None,
    unique: Annotated[OptionalFile, Parameter(help="Write the input without its duplicates to this file.")] = None,
    threshold: Annotated[
        float, Parameter(metavar="SHARE", help="The least similarity of duplicates, from 0.1 to 1.")
    ] = 0.7,
    column: Annotated[
        TextColumns,
        Parameter(
            help="The heading or number of a column to compare. Repeat the flag for several. By default all columns "
            "are compared, except those that hold ids."
        ),
    ] = None,
    id_column: IdColumn = None,
    lang: Annotated[
        LanguageCode, Parameter(help="The language to compare, in a table of translations or a translation memory.")
    ] = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Find the rows of a table, or the lines of a file, that are nearly the same.

    Each row of the results has a group's number, the row's id, its other columns, and its similarity to the group's
    first row. Rows without ids go by their line number, counted from 1. A row that has no duplicate is not listed. With
    --unique, the groups are listed only if --output is given too.

    Examples:
      multivec duplicates customers.csv -o groups.xlsx
      multivec duplicates customers.csv --unique unique.csv
      multivec duplicates train.txt --against test.txt --unique clean.txt
    """
    from multivec.data.io.rewrite.rows import check_rows_output

    inputs = [texts, texts_after_model, against]
    with results.working_on(*inputs):
        if Path(texts).is_file() and kind_of(texts) == FileKind.INDEX:
            if unused := texts_after_model or against or unique or column or id_column:
                raise UsageError(f"{texts} is a saved index, which has read its texts already; leave out {unused}")
            _print_groups_of_index(texts, threshold, results)
            return
        if texts_after_model:
            _check_is_model(texts)
            texts = texts_after_model
        if unique:
            if unique == "-" == results.output:
                raise UsageError("only one of --unique and --output can be standard output")
            check_rows_output(unique, None if is_pipe(texts) else texts, [*inputs, results.output], results.force)

        found = api.duplicates(
            texts, against, threshold, column=column, id_column=id_column, lang=lang, encoding=encoding, header=header
        )
        with replaced_together():
            if unique:
                found.save_unique(unique, force=results.force)
            if results.output or not unique:
                found.save(results.output or "-", json=results.json, force=results.force)
        row_count, kept_count = len(found.kept), int(found.kept.sum())
        progress.note(f"Duplicates among {row_count:,} rows: {row_count - kept_count:,}.")
        if unique:
            progress.note(f"Saved {unique}: {kept_count:,} rows.")


def _check_is_model(path: str) -> None:
    """Accept a model before the texts, as `search` does. Any other file there was meant to be compared."""
    try:
        Model.load(path)
    except InputError as error:
        raise InputError(
            f"to match two files, give the second with --against; the first is no model: {error}"
        ) from None


def _print_groups_of_index(path: str, threshold: float, results: Results) -> None:
    from multivec.jobs.search.index import Index

    index = Index.load(path)
    groups = index.duplicates(threshold)
    id_heading = "line" if index.ids_are_lines else "id" if index.next_id is None else "row"
    results.print(["group", id_heading], ([number, id] for number, group in enumerate(groups, 1) for id in group))
    progress.note(f"Groups among {len(index):,} texts: {len(groups):,}.")
