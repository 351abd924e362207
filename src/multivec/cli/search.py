"""`multivec search`: find the texts of a collection that match a query."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import display_name, extension, is_pipe
from multivec.base.system.outputs import check_inputs_survive, check_output
from multivec.base.system.signatures import FileKind, kind_of
from multivec.base.system.writing import replaced_together
from multivec.cli.failures import UsageError
from multivec.cli.options import Count, Encoding, File, Header, IdColumn, LanguageCode, OptionalFile, TextColumns
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.sources import Parallel, Text
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.search.hits import Hit
    from multivec.jobs.search.index import Index


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class TextFlags:
    """The flags that say how to read the file of texts."""

    column: TextColumns = None
    id_column: IdColumn = None
    encoding: Encoding = None
    header: Header = None

    def open(self, path: str, lang: str | None) -> Text | Parallel:
        from multivec.jobs.search.building import as_corpus

        Text(path)  # reports a missing file as a file
        return as_corpus(path, lang, None, store=True, **vars(self))


_NO_FLAGS = TextFlags()


def search(
    model: Annotated[
        File,
        Parameter(
            help="A model or a vector file. A saved index stands in for both the model and the texts. If you start "
            "with the texts, a model is trained on them."
        ),
    ],
    /,
    *texts_and_queries: Annotated[
        str,
        Parameter(
            help="The texts, one on each line or in a table or a translation memory, and then the queries. After a "
            "saved index, give only the queries."
        ),
    ],
    queries: Annotated[
        OptionalFile, Parameter(help="Read queries from this file, one on each line or in a table with their ids.")
    ] = None,
    k: Annotated[Count, Parameter(help="The number of texts to list for each query.")] = 10,
    lang: Annotated[
        LanguageCode, Parameter(help="The language of the queries. By default it is detected for each query.")
    ] = None,
    to: Annotated[LanguageCode, Parameter(help="The language of the texts. By default it is detected.")] = None,
    save: Annotated[
        OptionalFile, Parameter(help="Save the index to this file, so that later searches need not read the texts.")
    ] = None,
    store: Annotated[
        bool, Parameter(negative="", help="Keep the texts and their rows in the index, so that its hits show them.")
    ] = False,
    flags: TextFlags = _NO_FLAGS,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Find the texts that match a query, by words and by meaning.

    Each row has a text's id, its score and the text. Texts without ids go by their line number, counted from 1. If
    there are several queries, the row starts with the query. The screen shows a snippet of a long text, and a file gets
    all of it. A translation memory's hits also have the translation and a match percentage.

    Examples:
      multivec search articles.csv "a query"
      multivec search news.multivec articles.txt "a query" --lang de --to en
      multivec search news.multivec articles.csv --save articles.index --store
      multivec search articles.index "a query"
    """
    from multivec.jobs.search.index import Index

    with results.working_on(model, queries):
        check_output(save, "index", model, queries, results.output, force=results.force)
        arguments = list(texts_and_queries)
        loaded = None if _holds_texts(model, arguments) else _load_model_or_index(model)
        path = model if loaded is None else None
        if isinstance(loaded, Model) and arguments:
            path = arguments.pop(0)
            for output in (results.output, save):
                check_inputs_survive(output, model, queries, path)
        query_texts, query_ids = _read_queries(arguments, queries, flags.encoding)
        if not query_texts and not save:
            if queries:
                raise InputError(f"{display_name(queries)} has no queries; give one on each line")
            raise UsageError("there is nothing to search for; give a query, --queries FILE or --save FILE")

        if isinstance(loaded, Index):
            if to or flags.column or flags.id_column or store:
                raise UsageError(
                    f"{model} has read its texts already; give only queries, and --lang for their language"
                )
            index = saved = loaded
        elif path is None:
            raise InputError(f"{model} is a model, not a saved index; give the file of texts after it")
        else:
            space = (loaded or _train(path, to or lang, flags)).space
            keeps_texts = store or bool(query_texts)
            index = Index.of(space, flags.open(path, to), to, lang, store=keeps_texts, keep_rows=store, by_line=True)
            saved = index if store else index.without_stored()

        hits = index.search(iter(query_texts), k, lang) if query_texts else []
        with replaced_together():
            if save:
                saved.save(save, force=results.force)
            if query_texts:
                labels = {"query": query_texts} if len(query_texts) > 1 or queries else {}
                _print_hits(index, ({"query_id": query_ids} if query_ids else {}) | labels, hits, results)
        if save:
            progress.note(f"Saved {save}: {len(index):,} texts.")
        if without_hits := hits.count([]):
            progress.note(f"Nothing was found for {without_hits:,} of {len(hits):,} queries.")


def _holds_texts(path: str, later_arguments: Sequence[str]) -> bool:
    """Tell whether the first argument is the texts, as opposed to a model or an index."""
    from multivec.data.io.tables.files import TABLE_EXTENSIONS

    if Path(path).is_dir():
        return not any(Path(path).rglob("*.safetensors"))  # A pretrained model's folder has such a file.
    if not is_pipe(path) and not Path(path).is_file():
        return False
    kind = FileKind.DATA if is_pipe(path) else kind_of(path)
    if kind == FileKind.WORKBOOK or (kind == FileKind.TEXT and extension(path) in TABLE_EXTENSIONS):
        return True
    # A model that is damaged, or in a pipe, looks like any file. But the name of a file follows it, and not a query.
    is_followed_by_file = any(name == "-" or os.path.exists(name) for name in later_arguments[:1])  # noqa: PTH110
    return kind in (FileKind.TEXT, FileKind.DATA) and not is_followed_by_file


def _train(path: str, lang: str | None, flags: TextFlags) -> Model:
    if is_pipe(path):
        raise InputError(f"{display_name(path)} can be read only once; give a model before it, or save it as a file")
    progress.note(f"Training a model on {display_name(path)}. To train only once, keep the index with --save.")
    return api.train(flags.open(path, lang))


def _read_queries(arguments: list[str], path: str | None, encoding: str | None) -> tuple[list[str], list[Any] | None]:
    """Give the queries of the command line and then those of the file, and their ids if the file has some."""
    if not path:
        return arguments, None
    file = Text(path, encoding=encoding)
    file.offer_options(())  # The flags for tables are those of the texts.
    texts = [*arguments, *file.texts()]
    return texts, [*[""] * len(arguments), *file.ids] if file.ids else None


def _print_hits(
    index: "Index", query_labels: dict[str, list[Any]], hits: Sequence[Sequence["Hit"]], results: Results
) -> None:
    """Write a row for each hit. `query_labels` has the first columns, with a value for each query."""
    # The heading is "id" only if the texts have ids, so that nobody joins line numbers to a table's ids.
    id_heading = "line" if index.ids_are_lines else "id" if index.next_id is None else "row"
    stored = index.info()["stored"]
    fields = ["text"] if stored else []
    fields += ["translation", "match"] if "translations" in stored else []
    header = [*query_labels, id_heading, "score", *fields]
    is_for_reading = results.output in (None, "-") and not results.is_json
    if is_for_reading and fields == ["text"]:
        fields = ["snippet"]
    cells = [(hit, hit.row) for query_hits in hits for hit in query_hits if hit.row and not is_for_reading]
    # A column of the table is left out if it only repeats the ids or the texts.
    columns = dict.fromkeys(name for hit, row in cells for name, cell in row.items() if cell not in (hit.id, hit.text))
    header += [f"{name} (table)" if name in header else name for name in columns]

    def rows() -> Iterator[list[Any]]:
        for number, query_hits in enumerate(hits):
            labels = [column[number] for column in query_labels.values()]
            for hit in query_hits:
                others = [(hit.row or {}).get(name) for name in columns]
                yield [*labels, *hit, *(getattr(hit, name) for name in fields), *others]

    results.print(header, rows())


def _load_model_or_index(path: str) -> "Model | Index":
    from multivec.jobs.search.index import Index

    loaded = api.load(path)
    if not isinstance(loaded, Model | Index):
        raise InputError(f"{path} is a classifier, which cannot search; give a model, or use `multivec classify`")
    return loaded
