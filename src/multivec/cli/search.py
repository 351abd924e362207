"""`multivec search` and `multivec duplicates`: look through a collection of texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import display_name, is_pipe
from multivec.base.system.outputs import check_inputs_survive, check_output
from multivec.base.system.writing import replaced_together
from multivec.cli.failures import UsageError
from multivec.cli.options import Count, Encoding, File, Header, IdColumn, LanguageCode, OptionalFile, TextColumns
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.sources import Text, secondary_text
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.search.index import Index

ModelOrIndex = Annotated[
    File, Parameter(help="A model or a vector file. A saved index can stand in for both the model and the texts.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class TextFlags:
    """The flags that say how to read the file of texts."""

    column: TextColumns = None
    id_column: IdColumn = None
    encoding: Encoding = None
    header: Header = None

    def open(self, path: str, lang: str | None) -> Text:
        return Text(path, lang, self.encoding, self.column, self.id_column, header=self.header)


_NO_FLAGS = TextFlags()


def search(
    model: ModelOrIndex,
    /,
    *texts_and_queries: Annotated[
        str,
        Parameter(
            help="The file of texts, one on each line or in a table, and then the queries. After a saved index, give "
            "only the queries."
        ),
    ],
    queries: Annotated[OptionalFile, Parameter(help="Read queries from this file, one on each line.")] = None,
    k: Annotated[Count, Parameter(help="The number of texts to list for each query.")] = 10,
    lang: Annotated[
        LanguageCode, Parameter(help="The language of the queries. By default it is detected for each query.")
    ] = None,
    to: Annotated[LanguageCode, Parameter(help="The language of the texts. By default it is detected.")] = None,
    save: Annotated[
        OptionalFile, Parameter(help="Save the index to this file, so that later searches need not read the texts.")
    ] = None,
    flags: TextFlags = _NO_FLAGS,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Find the texts that match a query, by words and by meaning.

    Each row has a text's id, its score and the text. Texts without ids go by their line number, counted from 1. If
    there are several queries, the row starts with the query.

    Examples:
      multivec search news.multivec articles.txt "a query" --lang de --to en
      multivec search news.multivec articles.csv --save articles.index
      multivec search articles.index "a query"
    """
    with results.working_on(model, queries):
        check_output(save, "index", model, queries, results.output, force=results.force)
        loaded = _load_model_or_index(model)
        path, query_texts = None, list(texts_and_queries)
        if isinstance(loaded, Model) and texts_and_queries:
            path = query_texts.pop(0)
            for output in (results.output, save):
                check_inputs_survive(output, model, queries, path)
        if queries:
            query_texts += secondary_text(queries, encoding=flags.encoding).texts()
        if not query_texts and not save:
            if queries:
                raise InputError(f"{display_name(queries)} has no queries; give one on each line")
            raise UsageError("there is nothing to search for; give a query, --queries FILE or --save FILE")
        if not isinstance(loaded, Model) and (to or flags.column or flags.id_column):
            raise UsageError(f"{model} has read its texts already; give only queries, and --lang for their language")
        collection = _Collection.of(loaded, model, flags.open(path, to) if path else None, to, likely_lang=lang)
        hits = collection.by_row.search(iter(query_texts), k, lang) if query_texts else []
        with replaced_together():
            if save:
                collection.index.save(save, force=results.force)
            if query_texts:
                _print_hits(collection, query_texts, hits, len(query_texts) > 1 or bool(queries), results)
        if save:
            progress.note(f"Saved {save}: {len(collection.index):,} texts.")
        if without_hits := hits.count([]):
            progress.note(f"Nothing was found for {without_hits:,} of {len(hits):,} queries.")


def _print_hits(
    collection: "_Collection", queries: Sequence[str], hits: Sequence[Any], with_query: bool, results: Results
) -> None:
    texts = collection.read_texts({row for query_hits in hits for row, _ in query_hits})
    header = ["query", collection.id_heading, "score", *(["text"] if texts else [])]

    def rows() -> Iterator[list[Any]]:
        for query, query_hits in zip(queries, hits, strict=True):
            for row, score in query_hits:
                yield [query, collection.index.ids[row], score, *([texts[row]] if texts else [])]

    first_column = 0 if with_query else 1
    results.print(header[first_column:], (row[first_column:] for row in rows()))


def duplicates(
    model: ModelOrIndex,
    texts: Annotated[File | None, Parameter(help="The texts, one on each line or in a table.")] = None,
    /,
    *,
    threshold: Annotated[
        float, Parameter(metavar="SHARE", help="The minimum Jaccard similarity of two texts' word sets, from 0.3 to 1.")
    ] = 0.7,
    lang: Annotated[LanguageCode, Parameter(help="The language of the texts. By default it is detected.")] = None,
    flags: TextFlags = _NO_FLAGS,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Group the texts that are nearly the same.

    Each row has the group's number, a text's id and the text. Texts without ids go by their line number, counted from
    1. A text that has no near duplicate is not listed.

    Example:
      multivec duplicates news.multivec articles.txt -o groups.xlsx
    """
    with results.working_on(model, texts):
        text = flags.open(texts, lang) if texts else None
        collection = _Collection.of(_load_model_or_index(model), model, text, lang)
        groups: list[list[Any]] = collection.by_row.duplicates(threshold)
        shown = collection.read_texts({row for group in groups for row in group})
        rows = (
            [number, collection.index.ids[row], *([shown[row]] if shown else [])]
            for number, group in enumerate(groups, 1)
            for row in group
        )
        results.print(["group", collection.id_heading, *(["text"] if shown else [])], rows)
        progress.note(f"Groups among {len(collection.index):,} texts: {len(groups):,}.")


@dataclass(frozen=True)
class _Collection:
    """An index, together with the file that its texts came from if that was given."""

    index: "Index"
    text: Text | None

    @classmethod
    def of(
        cls, loaded: "Model | Index", name: str, text: Text | None, lang: str | None, likely_lang: str | None = None
    ) -> "_Collection":
        """Take a saved index as it is, or index the texts with a model. `name` is the loaded file's."""
        from multivec.jobs.search.index import Index

        if isinstance(loaded, Index):
            if text is not None:
                raise InputError(f"{name} is a saved index, which has read its texts already; leave out {text.name}")
            return cls(loaded, None)
        if text is None:
            raise InputError(f"{name} is a model, not a saved index; give the file of texts after it")
        text.name_rows_by_line()
        index = Index.of(loaded.space, text, lang, likely=likely_lang)
        ids = range(1, len(index) + 1) if text.ids is None else index.ids
        return cls(replace(index, ids=ids, ids_are_lines=not text.has_own_ids), text)

    @property
    def id_heading(self) -> str:
        """Only the texts' own ids are headed `id`, so that joining results to a table never hits the wrong row."""
        if self.index.ids_are_lines:
            return "line"
        return "row" if isinstance(self.index.ids, range) else "id"  # Python numbers texts without ids from 0

    @property
    def by_row(self) -> "Index":
        """The index with row numbers in place of ids. Rows identify the texts even if two of them share an id."""
        return replace(self.index, ids=range(len(self.index)))

    def read_texts(self, rows: set[int]) -> dict[int, str]:
        """Read the file again for the texts of these rows. A saved index or a pipe gives none."""
        if self.text is None or not rows or any(map(is_pipe, self.text.origin.paths)):
            return {}
        lines = self.text.open("spaces", self.index.lang).texts()
        return {row: line for row, (line,) in enumerate(lines) if row in rows}


def _load_model_or_index(path: str) -> "Model | Index":
    from multivec.jobs.search.index import Index

    loaded = api.load(path)
    if not isinstance(loaded, Model | Index):
        raise InputError(f"{path} is a classifier, which cannot search; give a model, or use `multivec classify`")
    return loaded
