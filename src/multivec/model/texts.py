"""These methods of `Model` are about whole texts: they embed them, index them and find similar training texts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeGuard, overload

import numpy as np

from multivec.base.checks import is_integer, is_one_string
from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.data.io.sources import Parallel
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_language, open_text
from multivec.engines.neighbours.documents import near_documents, near_texts, near_vectors
from multivec.model.facts import Facts, is_single
from multivec.model.results import DocumentNeighbour, as_named

if TYPE_CHECKING:
    from multivec.jobs.search.index import Index
    from multivec.model.types import Column, OneText, Texts, Vectors

Method = Literal["learned", "mean", "idf", "sif", "infer"]  # the ways to make a text's vector
Measure = Literal["learned", "mean", "idf", "sif", "infer", "ngram", "wer"]  # the ways to compare two texts


class TextMethods(Facts):
    """A model's queries about texts."""

    def embed(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> Vectors:
        """Compute a vector for each text. A text's vector never depends on the texts that come with it.

        Args:
            texts: A list of strings or of token lists, a path, a data frame or a `Text`. A string on its own is a
                path, so put a single text in a list.
            lang: The language of the texts. It may be left out if the model has only one, or if the file's name
                says it.
            method: `learned` averages the words' text-level vectors. `mean` averages the word vectors, and `idf` and
                `sif` do so with more weight on rare words. `infer` learns a paragraph vector. The default is the first
                of `learned`, `idf` and `mean` that the model supports.
            threads: The number of threads. By default all cores are used.

        Returns:
            A float32 matrix with a row for each text. A text with no known word gets zeros, and a warning.

        Example:
            >>> from multivec import sample
            >>> model = multivec.train(sample.ENGLISH, dim=16, seed=1, threads=1, progress=False)
            >>> model.embed(["The dog sleeps.", "A red car"]).shape
            (2, 16)
        """
        if threads is None and is_one_string(texts):
            return _short_path()(self.space, texts[0], lang, method)
        if self.space.is_static and _are_strings(texts):
            from multivec.engines.embedding.texts import embed_strings

            return embed_strings(self.space, texts, choose_language(self.space, lang), method, threads)
        from multivec.engines.embedding.texts import embed

        opened = open_text(self.space, texts, lang)
        return embed(self.space, opened, opened.langs[0], method, threads)

    def embed_blocks(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> Iterator[Vectors]:
        """Compute the rows of `embed` a block at a time, for a result that does not fit in memory.

        Args:
            texts: The texts, as in `embed`.
            lang: Their language, as in `embed`.
            method: How a text gets its vector, as in `embed`.
            threads: The number of threads. By default all cores are used.

        Returns:
            An iterator over float32 matrices, which together have a row for each text, in order.
        """
        from multivec.engines.embedding.texts import embed_blocks

        opened = open_text(self.space, texts, lang)
        return embed_blocks(self.space, opened, opened.langs[0], method, threads)

    def index(
        self,
        texts: Texts | Parallel,
        lang: str | None = None,
        ids: Iterable[object] | None = None,
        *,
        store: bool = False,
        column: Column | Sequence[Column] | None = None,
        id_column: Column | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        progress: bool = True,
    ) -> Index:
        """Build a search index over texts.

        Args:
            texts: The texts: a list, a file with a text on each line, a table, or a `Text`. Of a translation memory
                or a `Parallel`, the side in `lang` is searched, or else the first side.
            lang: The language of the texts. By default it is taken from the file's name or from the first words.
            ids: A list with an id for each text. By default a table's column `id` is used, or else the rows, from 0.
            store: Whether to keep the texts, with their rows or translations, so that each `Hit` has them.
            column: The table's column of texts, by its heading or its number from 1. The cells of a list of columns
                are joined. By default the headings decide.
            id_column: The table's column of ids. Give either this or `ids`.
            encoding: The encoding of the file. The default is UTF-8.
            header: Whether the table's first row is a header. By default its content decides.
            progress: Whether to show a progress bar on standard error.

        Returns:
            An `Index`, which can be searched, changed and saved.

        Example:
            >>> from multivec import sample
            >>> model = multivec.train(sample.ENGLISH, dim=16, seed=1, threads=1, progress=False)
            >>> table = {"key": ["a", "b"], "text": ["The dog sleeps.", "I drink water."]}
            >>> index = model.index(table, column="text", id_column="key")
            >>> [id for id, score in index.search("water", k=1)]
            ['b']
        """
        from multivec.jobs.search.building import as_corpus
        from multivec.jobs.search.index import Index

        table_options = {"column": column, "id_column": id_column, "encoding": encoding, "header": header}
        corpus = as_corpus(texts, lang, ids, store=store, **table_options)
        with reporting.shown(progress):
            return Index.of(self.space, corpus, lang, store=store, keep_rows=store)

    @overload
    def nearest_documents(self, text: str, lang: str | None = ..., k: int = ...) -> list[DocumentNeighbour]: ...
    @overload
    def nearest_documents(  # type: ignore[overload-overlap]
        self, *, k: int = ..., document: Name
    ) -> list[DocumentNeighbour]: ...
    @overload
    def nearest_documents(self, *, k: int = ..., document: Iterable[Name]) -> list[list[DocumentNeighbour]]: ...
    @overload
    def nearest_documents(  # The types do not say whether a list or an array is one query or several.
        self,
        text: Iterable[OneText | float] | np.ndarray | None = ...,
        lang: str | None = ...,
        k: int = ...,
        *,
        document: Name | None = ...,
    ) -> list[Any]: ...
    def nearest_documents(
        self,
        text: Iterable[OneText | float] | np.ndarray | None = None,
        lang: str | None = None,
        k: int = 10,
        *,
        document: Name | Iterable[Name] | None = None,
    ) -> list[DocumentNeighbour] | list[list[DocumentNeighbour]]:
        """Find the training texts that are nearest to a query. The model must have been trained with `documents`.

        To search other texts than the training texts, use `index`.

        Args:
            text: A new text or a vector, or a list of texts or a matrix. A list of single words is one text.
            lang: The language of `text`. It may be left out if the model has only one.
            k: The most neighbours to return for each query.
            document: In place of `text`, the id of a training text, or a list of ids. If the training texts had no
                ids, their rows serve as ids, from 0.

        Returns:
            A list of `DocumentNeighbour`, best first. For several queries, one such list for each.
        """
        if (text is None) == (document is None):
            raise InputError("give either a text or a document")
        documents = self.space.paragraph_vectors()
        if is_integer(text):
            raise InputError(f"to start from a training text, write document={text}")
        if document is not None:
            is_one_query = is_single(document)
            ids: Any = [document] if is_one_query else document
            results = near_documents(documents, ids, k)
        elif (vectors := _as_vectors(text)) is not None:
            is_one_query = vectors.ndim == 1
            results = near_vectors(documents, np.atleast_2d(vectors), k)
        else:
            texts, is_one_query = _as_texts(text)
            # A query must be embedded in the same way as the stored vectors that it is compared with.
            results = near_texts(documents, self.embed(texts, lang, None if documents.means else "infer"), k)
        neighbours = [as_named(DocumentNeighbour, pairs) for pairs in results]
        return neighbours[0] if is_one_query else neighbours


@cache
def _short_path() -> Callable[..., Vectors]:
    """Import the short path, which needs Numba. An import statement would take a tenth of each call's time."""
    from multivec.engines.embedding.short import embed_short

    return embed_short


def _are_strings(texts: object) -> TypeGuard[Sequence[str]]:
    return isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)


def _as_vectors(query: object) -> np.ndarray | None:
    """Return a query as an array if it is an array of floats, or a list of floats or of such arrays."""
    if isinstance(query, np.ndarray):
        return query if query.dtype.kind == "f" else None
    if isinstance(query, list) and query and isinstance(query[0], float | np.floating | np.ndarray):
        return np.array(query) if np.asarray(query[0]).dtype.kind == "f" else None
    return None


def _as_texts(query: Any) -> tuple[list[Any], bool]:
    """Return a query as a list of texts, and whether it was a single text: a string, or a list of single words."""
    if isinstance(query, str):
        return [query], True
    items = list(query)
    if all(is_single(item) and len(str(item).split()) < 2 for item in items):
        return [items], True
    return items, False
