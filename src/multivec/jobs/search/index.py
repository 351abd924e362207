"""Defines the search index that users hold. `ranking.py` gives the formula of its scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, overload

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.text.languages import PLACEHOLDERS
from multivec.base.text.lines import Lines
from multivec.data.io.sources import Parallel, Text
from multivec.data.model_files import native
from multivec.data.model_files.job_files import read_index_file
from multivec.data.space import Space
from multivec.data.vectors.stored import Name
from multivec.engines.near_duplicates.word_sets import group_indexed_texts
from multivec.jobs.search.building import as_corpus, build_segment, open_source
from multivec.jobs.search.hits import Hit
from multivec.jobs.search.ids import distinct_ids, known_ids, refuse_mistyped_ids
from multivec.jobs.search.index_file import IndexContent, pack_index, restore_index
from multivec.jobs.search.searcher import Searcher
from multivec.jobs.search.segments import IndexSegment, LiveSegment, joined_ids, merged, tidied


@dataclass(frozen=True, eq=False, repr=False)
class Index(IndexContent):
    """Texts that can be searched by their words and by their meaning.

    `Model.index` builds an index, and `Index.load` opens a saved one. An index never changes, so threads may share it.
    `add` and `remove` return a new index, which shares most of its memory with the old one.

    Attributes:
        lang: The language of the texts.
        ids_are_lines: Whether the ids are line numbers, which the `search` command gives to texts that have no ids.

    Example:
        >>> from multivec import sample
        >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
        >>> index = model.index(["The dog sleeps.", "I drink water."], ids=["a", "b"])
        >>> index.search("water")[0].id
        'b'
        >>> index = index.add(["The cat sleeps.", "It rains."], ids=["c", "d"]).remove(["a"])
        >>> index, index.search("sleeping")[0].id
        (<multivec.Index of 3 texts>, 'c')
        >>> index.save("three.index")
        >>> multivec.Index.load("three.index").ids
        ['b', 'c', 'd']
    """

    @classmethod
    def of(
        cls,
        space: Space,
        corpus: Text | Parallel,
        lang: str | None,
        likely: str | None = None,
        *,
        store: bool = False,
        keep_rows: bool = False,
        by_line: bool = False,
    ) -> "Index":
        """Build an index of texts. Users call `Model.index` instead.

        Without `lang`, the language is guessed from the first words. `likely` is assumed unless they contradict it.
        `store` keeps the texts, and `keep_rows` a table's rows too. With `by_line`, ids default to line numbers.
        """
        if by_line and isinstance(corpus, Text):
            corpus.name_rows_by_line()
        source = open_source(space, corpus, lang, likely, keep_rows)
        segment = build_segment(space, source, first_id=int(by_line), store=store)
        if not segment.total_length:
            raise InputError(f"{corpus.name} has no words to search among")
        next_id = None if source.has_own_ids else int(segment.ids[-1]) + 1
        ids_are_lines = by_line and not source.has_own_ids
        named_lang = source.named_lang if source.lang in PLACEHOLDERS else None
        return cls(space, source.lang, (LiveSegment.whole(segment),), next_id, ids_are_lines, named_lang)

    @classmethod
    def load(cls, path: PathLike, *, verify: bool = True) -> "Index":
        """Open an index that `save` wrote.

        Args:
            path: The index's file.
            verify: Whether to check the file against its checksum. Skipping the check opens a large file faster.

        Returns:
            The index.

        Raises:
            InputError: The file is damaged, or it holds something else, such as a model or a classifier.
        """
        return cls.restore(read_index_file(path, verify))

    @classmethod
    def restore(cls, packed: native.JobFile) -> "Index":
        """Build the index from a file that has been read already; users call `load`."""
        return cls(**vars(restore_index(packed)))

    def __len__(self) -> int:
        return sum(part.text_count for part in self.parts)

    def __repr__(self) -> str:
        return f"<multivec.Index of {len(self):,} {'text' if len(self) == 1 else 'texts'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the removed texts out of a pickle, and the tables that the first query builds again."""
        return _of_segment, (
            self.space,
            self.lang,
            merged(self.parts),
            self.next_id,
            self.ids_are_lines,
            self.named_lang,
        )

    @cached_property
    def ids(self) -> Sequence[Name]:
        """The id of each text. If the texts have no ids, these are their rows, from 0."""
        return joined_ids(self.parts)

    def info(self) -> dict[str, Any]:
        """Describe the index.

        Returns:
            The number of `texts`, the number of distinct `words`, the `languages` that queries may be in, and the names
            of what is `stored`: texts, rows and translations.
        """
        segment, languages = merged(self.parts), [*self.space.languages]
        words = len(segment.postings.terms)
        return {"texts": len(self), "words": words, "languages": languages, "stored": [*segment.stored]}

    @overload
    def search(  # type: ignore[overload-overlap]
        self, queries: str, k: int = ..., lang: str | None = ..., *, among: Iterable[object] | None = ...
    ) -> list[Hit]: ...
    @overload
    def search(
        self, queries: Mapping[Any, str], k: int = ..., lang: str | None = ..., *, among: Iterable[object] | None = ...
    ) -> dict[Name, list[Hit]]: ...
    @overload
    def search(
        self, queries: Iterable[str], k: int = ..., lang: str | None = ..., *, among: Iterable[object] | None = ...
    ) -> list[list[Hit]]: ...
    def search(self, queries: Any, k: int = 10, lang: str | None = None, *, among: Any = None) -> Any:
        """Find the texts that best match a query.

        The score is `bm25 + w * cosine`. BM25 is scaled to lie between 0 and 1. It also counts the words that are
        spelt like the query's, or their translations. The cosine compares the vectors of the query and of the text.

        Args:
            queries: One query, or several: a list, a dict from ids to queries, or a table. A query is not a vector.
            k: The most hits to return for each query.
            lang: The language of the queries. By default it is detected for each query.
            among: The ids of the only texts that may be found. Ids that the index lacks are ignored.

        Returns:
            A list of `Hit`, best first. For several queries, a list of such lists, or a dict if the queries have ids.

        Example:
            >>> from multivec import sample
            >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
            >>> index = model.index(["The dog sleeps.", "I drink water.", "The water is cold."])
            >>> index.search({"q1": "cold water", "q2": "a dog"}, k=1, among=[0, 1])
            {'q1': [Hit(id=1, score=...)], 'q2': [Hit(id=0, score=...)]}
        """
        return self._searcher.search(queries, k, lang, among)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.space, self.lang, self.parts)

    def add(self, texts: Any, ids: Iterable[object] | None = None, **table_options: Any) -> "Index":
        """Add texts. The result ranks as an index that was built from all the texts with the same model.

        Args:
            texts: The new texts, in any form that `Model.index` takes. They are stored if the earlier ones were.
                A stored translation memory also takes a list of `(text, translation)` pairs.
            ids: An id for each new text. If the index has no ids, the numbering goes on by default.
            table_options: The `column`, `id_column`, `encoding` or `header` of a table, as for `Model.index`. The
                index does not remember those that it was built with.

        Returns:
            A new index. This one stays as it is.
        """
        if unknown := table_options.keys() - {"column", "id_column", "encoding", "header"}:
            raise TypeError(f"add() got an unexpected keyword argument {min(unknown)!r}")
        store = bool(self.parts[0].segment.stored)
        lang = self.named_lang if self.lang in PLACEHOLDERS and len(self.space.languages) == 1 else self.lang
        if any("translations" in part.segment.stored for part in self.parts) and _are_pairs(texts):
            texts, ids = Parallel(texts, ids=ids), None
        corpus = as_corpus(texts, lang, ids, store=store, **table_options)
        source = open_source(self.space, corpus, lang, None, keep_rows=store)
        segment = build_segment(self.space, source, self.next_id or 0, store=store)
        if not len(segment):
            return self
        if not source.has_own_ids and self.next_id is None:
            raise InputError("the index's texts have ids, so give the new ones ids too, as in add(texts, ids=[...])")
        if source.has_own_ids and (repeated := known_ids(self.parts, distinct_ids("ids", segment.ids))):
            warn(f"the index has the id {min(repeated, key=str)!r:.60} already; to replace a text, remove it first")
        next_id = None if source.has_own_ids else int(segment.ids[-1]) + 1
        parts = tidied([*self.parts, LiveSegment.whole(segment)])
        return replace(self, parts=parts, next_id=next_id, ids_are_lines=self.ids_are_lines and next_id is not None)

    def remove(self, ids: Iterable[object]) -> "Index":
        """Remove texts. The result ranks as an index that was built without them, and the other texts keep their ids.

        Args:
            ids: The ids of the texts to remove. All the texts that share such an id are removed.

        Returns:
            A new index. This one stays as it is.

        Raises:
            InputError: The index lacks one of the ids.
        """
        names = distinct_ids("ids", ids)
        if missing := names - known_ids(self.parts, names):
            refuse_mistyped_ids(self.parts, missing)
            raise InputError(f"the index has no text with the id {min(missing, key=str)!r:.60}")
        return replace(self, parts=tidied(part.without(part.rows_of(names)) for part in self.parts))

    def word_sets(self) -> tuple[list[str], Lines]:
        """Give the terms, and the ids of each text's distinct terms."""
        postings = merged(self.parts).postings
        by_text = postings.by_text()
        return postings.terms, Lines(by_text.indices, by_text.indptr)

    def without_stored(self) -> "Index":
        """Give an index of the same texts that stores none of them."""
        return replace(self, parts=(LiveSegment.whole(replace(merged(self.parts), stored={})),))

    def duplicates(self, threshold: float = 0.7) -> list[list[Name]]:
        """Group the texts that have nearly the same words. Letter case, punctuation and word order do not count.

        Rare words weigh most. If you have the texts, `multivec.duplicates` is better, because it sees their word order.

        Args:
            threshold: The least similarity of a text to its group's first text, from 0.1 to 1. It is the Jaccard
                similarity of their sets of words, weighted by idf.

        Returns:
            The ids of each group of two or more texts, in the order of the texts.
        """
        groups = group_indexed_texts(*self.word_sets(), threshold)
        return [[self.ids[row] for row in group] for group in groups]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the index to a file, with as much of the model as queries need.

        Without `store=True`, the file holds neither the texts nor the order of their words. It does reveal which words
        each text has and how often, along with the ids and the texts' vectors, so protect it as you protect the texts.

        Args:
            path: The file to write.
            force: Whether to replace an existing file that is not an index.
        """
        native.write_job_file(path, "index", *pack_index(self), force=force)


def _of_segment(space: Space, lang: str, segment: IndexSegment, *later_fields: Any) -> Index:
    return Index(space, lang, (LiveSegment.whole(segment),), *later_fields)


def _are_pairs(texts: Any) -> bool:
    """Tell whether the texts are a list of pairs, which would otherwise be read as token lists of two tokens."""
    return isinstance(texts, list | tuple) and all(isinstance(item, list | tuple) and len(item) == 2 for item in texts)
