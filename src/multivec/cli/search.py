"""Commands that look through a file of texts."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from multivec.api import load
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import is_pipe
from multivec.base.system.outputs import check_output
from multivec.cli.failures import UsageError
from multivec.cli.options import Count, Encoding, File, Header, TextColumns
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.sources import Text
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.search.index import Index

Source = Annotated[File, Parameter(help="A model or any vector file; or a saved index, which needs no texts.")]
IdColumn = Annotated[
    str | None, Parameter(metavar="NAME", help="The ids' column; else a text goes by its line, from 1.")
]


def search(
    model: Source,
    /,
    *given: Annotated[str, Parameter(help="A file with a text on each line, or a table; then the queries.")],
    queries: Annotated[File | None, Parameter(metavar="FILE", help="Read the queries from here, one a line.")] = None,
    k: Count = 10,
    lang: Annotated[str | None, Parameter(metavar="LANG", help="The queries' language; else their words tell.")] = None,
    to: Annotated[str | None, Parameter(metavar="LANG", help="The texts' language; else their words tell.")] = None,
    save: Annotated[File | None, Parameter(metavar="FILE", help="Keep the index, to search it again at once.")] = None,
    column: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Find the texts that fit a query, by their words and by their meaning.

    The columns are id, score and text. With several queries, the query comes first.

    Examples:
      multivec search news.multivec articles.txt "a query" --lang de --to en
      multivec search news.multivec articles.csv --id-column id --save articles.index
      multivec search articles.index "a query"
    """
    with results.working_on(model, queries, *given[:1]):
        check_output(save, "index", model, queries, results.output, *given[:1], force=results.force)
        loaded = _searchable(model)
        path, asked = (next(iter(given), None), given[1:]) if isinstance(loaded, Model) else (None, given)
        asked += tuple(Text(queries, encoding=encoding).texts()) if queries else ()
        if not (asked or save):
            raise UsageError("after the model, give a file of texts and a query; or --queries FILE, or --save FILE")
        text = Text(path, to, encoding, column, id_column, header=header) if path else None
        if not path and (to or column or id_column or any(map(os.path.isfile, given))):
            raise UsageError(f"{model} has its texts already; give only queries, and --lang for their language")
        index = _index(loaded, model, text, to, lang)
        if save:
            index.save(save, force=results.force)
            progress.note(f"Saved {save}: {len(index):,} texts.")
        found = _by_rows(index).search(iter(asked), k, lang) if asked else []
        if not all(found):
            progress.note(f"Nothing was found for {sum(not own for own in found):,} of {len(found):,} queries.")
        texts, several = _texts(index, text, {row for own in found for row, _ in own}), len(asked) > 1 or bool(queries)
        rows = (
            [*[query] * several, index.ids[row], score, *texts.get(row, ())]
            for query, own in zip(asked, found, strict=True)
            for row, score in own
        )
        if asked:
            results.print([*["query"] * several, "id", "score", *["text"] * bool(texts)], rows)


def duplicates(
    model: Source,
    texts: Annotated[File | None, Parameter(help="A text on each line, or a table.")] = None,
    /,
    *,
    threshold: Annotated[
        float, Parameter(metavar="SHARE", help="Of their words, that two texts have in common.")
    ] = 0.7,
    lang: Annotated[str | None, Parameter(metavar="LANG", help="The texts' language.")] = None,
    column: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Group the texts that are nearly the same.

    The columns are group, id and text.

    Example:
      multivec duplicates news.multivec articles.txt -o groups.xlsx
    """
    with results.working_on(model, texts):
        text = Text(texts, lang, encoding, column, id_column, header=header) if texts else None
        groups = _by_rows(index := _index(_searchable(model), model, text, lang)).duplicates(threshold)
        found = _texts(index, text, {row for group in groups for row in group})
        rows = ([n, index.ids[row], *found.get(row, ())] for n, group in enumerate(groups, 1) for row in group)
        results.print(["group", "id", *["text"] * bool(found)], rows)
        progress.note(f"Groups among {len(index):,} texts: {len(groups):,}.")


def _searchable(path: str) -> "Model | Index":
    from multivec.jobs.search.index import Index

    if not isinstance(loaded := load(path), Model | Index):
        raise InputError(f"{path} is a classifier, which has no word vectors; give a model, or use `multivec classify`")
    return loaded


def _index(
    loaded: "Model | Index", name: str, text: Text | None, lang: str | None, likely: str | None = None
) -> "Index":
    from multivec.jobs.search.index import Index

    if isinstance(loaded, Index) and text is None:
        return loaded
    if not isinstance(loaded, Model) or text is None:
        raise InputError(f"give a model and a file of texts, or a saved index alone; {name} is {loaded!r}")
    text.name_rows_by_line()
    index = Index.of(loaded.space, text, lang, likely=likely)
    return index if text.ids is not None else replace(index, ids=range(1, len(index) + 1))


def _by_rows(index: "Index") -> "Index":
    """Two texts may have one id."""
    return replace(index, ids=range(len(index)))


def _texts(index: "Index", text: Text | None, rows: set[int]) -> dict[int, list[str]]:
    """From a second reading, which a pipe does not allow."""
    if text is None or not rows or any(map(is_pipe, text.origin.paths)):
        return {}
    return {row: [line] for row, (line,) in enumerate(text.open("spaces", index.lang).texts()) if row in rows}
