"""A model's methods for whole texts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from multivec.base.checks import is_integer
from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.data.io.sources import Text, as_text
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import check_languages, choose_language, choose_languages, open_text
from multivec.engines.neighbours import words as queries
from multivec.engines.neighbours.documents import near_documents, near_texts, near_vectors
from multivec.model.facts import Facts, is_single

if TYPE_CHECKING:
    from multivec.jobs.search.index import Index
    from multivec.model.types import Column, Texts

Method = Literal["mean", "idf", "sif", "infer"]
Measure = Literal["mean", "idf", "sif", "infer", "ngram", "wer"]


class TextMethods(Facts):
    def embed(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> np.ndarray:
        """A float32 row for each text of a list, or for each line of a file."""
        from multivec.engines.embedding.short import embed_short, is_one_short_text

        if threads is None and is_one_short_text(texts):
            lang = choose_language(self.space, lang)
            check_languages(self.space, [], texts, [lang])
            return embed_short(self.space, texts[0], lang, method)
        from multivec.engines.embedding.texts import embed

        text = open_text(self.space, texts, lang)
        return embed(self.space, text, text.langs[0], method, threads)

    def embed_blocks(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> Iterator[np.ndarray]:
        """The rows of `embed`, a block at a time."""
        from multivec.engines.embedding.texts import embed_blocks

        text = open_text(self.space, texts, lang)
        return embed_blocks(self.space, text, text.langs[0], method, threads)

    @overload
    def similarity(
        self, first: Name, second: Name, lang: str | None = ..., to: str | None = ..., method: Measure | None = ...
    ) -> float: ...
    @overload
    def similarity(
        self,
        first: Name | list,
        second: list,
        lang: str | None = ...,
        to: str | None = ...,
        method: Measure | None = ...,
    ) -> np.ndarray: ...
    def similarity(
        self, first: Any, second: Any, lang: str | None = None, to: str | None = None, method: Measure | None = None
    ) -> Any:
        """Of two words or texts, two lists pair by pair, or one against a list. `second` is in `to`."""
        return self._compare(first, second, lang, to, method)

    @overload
    def distance(
        self, first: Name, second: Name, lang: str | None = ..., to: str | None = ..., method: Measure | None = ...
    ) -> float: ...
    @overload
    def distance(
        self,
        first: Name | list,
        second: list,
        lang: str | None = ...,
        to: str | None = ...,
        method: Measure | None = ...,
    ) -> np.ndarray: ...
    def distance(
        self, first: Any, second: Any, lang: str | None = None, to: str | None = None, method: Measure | None = None
    ) -> Any:
        """Like `similarity`, but 0 for the same text."""
        return 1 - self._compare(first, second, lang, to, method)

    def index(
        self,
        texts: Texts,
        lang: str | None = None,
        ids: Iterable[object] | None = None,
        *,
        column: Column | Sequence[Column] | None = None,
        id_column: Column | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        progress: bool = True,
    ) -> Index:
        """Build a search index over texts.

        Args:
            texts: The texts: a list, a file with a text on each line, a table, or a `Text`.
            lang: The language of the texts. By default it is taken from the file's name or from the first words.
            ids: A list with an id for each text. A text that has no id goes by its row, from 0.
            column: The table's column of texts, by its heading or its number from 1. The cells of a list of columns
                are joined. By default the headings decide.
            id_column: The table's column of ids. Give either this or `ids`.
            encoding: The encoding of the file. The default is UTF-8.
            header: Whether the table's first row is a header. By default its content decides.
            progress: Whether to show a progress bar on standard error.

        Returns:
            An `Index`, which can be searched and saved.

        Example:
            >>> from multivec import sample
            >>> model = multivec.train(sample.ENGLISH, dim=16, seed=1, threads=1, progress=False)
            >>> table = {"key": ["a", "b"], "text": ["The dog sleeps.", "I drink water."]}
            >>> index = model.index(table, column="text", id_column="key")
            >>> [id for id, score in index.search("water", k=1)]
            ['b']
        """
        from multivec.jobs.search.index import Index

        if isinstance(texts, str):
            texts = as_text(texts, lang)  # refuses a single text that was meant as a list
        if any(option is not None for option in (ids, column, id_column, encoding, header)):
            texts = Text(texts, lang, encoding, column, id_column, ids, header)
        with reporting.shown(progress):
            return Index.of(self.space, texts, lang)

    def nearest_documents(
        self, text: Any = None, lang: str | None = None, k: int = 10, *, document: Any = None
    ) -> list[Any]:
        """The training texts nearest to a text, a vector or one of them, as (id, cosine), or (row, cosine) without ids.

        A list of texts or documents, or a matrix, gives a list of such lists. Single words in a list are one text.
        """
        if (text is None) == (document is None):
            raise InputError("give either a text or a document")
        documents = self.space.paragraph_vectors()
        if is_integer(text):
            raise InputError(f"to start from a training text, write document={text}")
        if isinstance(text, list) and text and isinstance(text[0], float | np.floating | np.ndarray):
            text = np.array(text) if np.asarray(text[0]).dtype.kind == "f" else text
        if document is not None:
            is_one = is_single(document)
            found = near_documents(documents, [document] if is_one else document, k)
        elif isinstance(text, np.ndarray) and text.dtype.kind == "f":
            is_one, found = text.ndim == 1, near_vectors(documents, np.atleast_2d(text), k)
        else:
            text = text if isinstance(text, str) else list(text)
            is_one = isinstance(text, str) or all(is_single(item) and len(str(item).split()) < 2 for item in text)
            vectors = self.embed([text] if is_one else text, lang, None if documents.means else "infer")
            found = near_texts(documents, vectors, k)
        return found[0] if is_one else found

    def _compare(
        self, first: Any, second: Any, lang: str | None, to: str | None, method: Measure | None
    ) -> float | np.ndarray:
        lang, to = choose_languages(self.space, lang, to)
        firsts, seconds, single = self._listed(first, lang), self._listed(second, to), is_single(first)
        if single and not is_single(second):
            firsts, single = firsts * len(seconds), False
        if single != is_single(second) or len(firsts) != len(seconds):
            raise InputError(f"give two texts or two lists of the same length, not {len(firsts)} and {len(seconds)}")
        values = np.full(len(firsts), np.nan, np.float32)
        if method is None or (single and method == "mean"):
            values = queries.word_cosines(self.space, firsts, seconds, lang, to, strict=single)
        if len(texts := np.flatnonzero(np.isnan(values))):
            from multivec.engines.embedding.similarity import similarities

            sides = [firsts[index] for index in texts], [seconds[index] for index in texts]
            values[texts] = similarities(self.space, *sides, lang, to, method)
        return float(values[0]) if single else values
