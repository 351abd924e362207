"""`multivec search`: look through a collection of texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
        text = flags.open(path, to) if path else None
        index = _index(loaded, model, text, to, likely_lang=lang)
        hits = _with_row_ids(index).search(iter(query_texts), k, lang) if query_texts else []
        with replaced_together():
            if save:
                index.save(save, force=results.force)
            if query_texts:
                with_query = len(query_texts) > 1 or bool(queries)
                _print_hits(_Collection.of_index(index, text), query_texts, hits, with_query, results)
        if save:
            progress.note(f"Saved {save}: {len(index):,} texts.")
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
                yield [query, collection.ids[row], score, *([texts[row]] if texts else [])]

    first_column = 0 if with_query else 1
    results.print(header[first_column:], (row[first_column:] for row in rows()))


@dataclass(frozen=True)
class _Collection:
    """What is needed to show the texts that a job found by their row numbers."""

    ids: Sequence[str | int]  # what the user calls each row
    # The heading of that column. It is "id" only if the file has ids, so that a user who joins the results to a table
    # never mistakes line numbers for ids.
    id_heading: Literal["id", "line", "row"]
    text: Text | None  # None for a saved index
    lang: str

    @classmethod
    def of_text(cls, text: Text, count: int, lang: str) -> "_Collection":
        """Describe a file that has been read after `name_rows_by_line`."""
        ids = range(1, count + 1) if text.ids is None else text.ids
        return cls(ids, "id" if text.has_own_ids else "line", text, lang)

    @classmethod
    def of_index(cls, index: "Index", text: Text | None) -> "_Collection":
        if index.ids_are_lines:
            return cls(index.ids, "line", text, index.lang)
        has_no_ids = isinstance(index.ids, range)  # an index that was made in Python then counts its rows from 0
        return cls(index.ids, "row" if has_no_ids else "id", text, index.lang)

    def read_texts(self, rows: set[int]) -> dict[int, str]:
        """Read the file again for the texts of these rows. A saved index or a pipe gives none."""
        if self.text is None or not rows or any(map(is_pipe, self.text.origin.paths)):
            return {}
        lines = self.text.open("spaces", self.lang).texts()
        return {row: line for row, (line,) in enumerate(lines) if row in rows}


def _index(
    loaded: "Model | Index", name: str, text: Text | None, lang: str | None, likely_lang: str | None = None
) -> "Index":
    """Take a saved index as it is, or index the texts with a model.

    `name` names the loaded file in messages. `likely_lang` is a hint for guessing the texts' language without `lang`.
    """
    from multivec.jobs.search.index import Index

    if isinstance(loaded, Index):
        if text is not None:
            raise InputError(f"{name} is a saved index, which has read its texts already; leave out {text.name}")
        return loaded
    if text is None:
        raise InputError(f"{name} is a model, not a saved index; give the file of texts after it")
    text.name_rows_by_line()
    index = Index.of(loaded.space, text, lang, likely=likely_lang)
    return replace(index, ids=_Collection.of_text(text, len(index), index.lang).ids, ids_are_lines=not text.has_own_ids)


def _with_row_ids(index: "Index") -> "Index":
    """Put row numbers in place of the ids. Rows identify the texts even if two of them share an id."""
    return replace(index, ids=range(len(index)))


def _load_model_or_index(path: str) -> "Model | Index":
    from multivec.jobs.search.index import Index

    loaded = api.load(path)
    if not isinstance(loaded, Model | Index):
        raise InputError(f"{path} is a classifier, which cannot search; give a model, or use `multivec classify`")
    return loaded
