"""Defines the search index that users hold, and its file. `ranking.py` gives the formula of its scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, overload

from multivec.base.checks import check_count
from multivec.base.errors import InputError
from multivec.base.printing import rounded_repr
from multivec.base.system import progress
from multivec.base.system.files import PathLike
from multivec.base.system.threads import in_order
from multivec.base.text.scan import Scanned
from multivec.data.io.sources import Text, as_text
from multivec.data.io.sources.not_texts import refuse_vector
from multivec.data.model_files import native
from multivec.data.model_files.job_files import read_index_file
from multivec.data.space import Space
from multivec.data.vectors.storage import Quantised, Storage
from multivec.data.vectors.stored import Name, pack_names, under
from multivec.engines.bag_of_words import BagsOfWords
from multivec.engines.language_choice import open_any_text, open_text
from multivec.engines.minhash import check_jaccard_threshold, near_duplicates
from multivec.jobs.search.postings import Postings
from multivec.jobs.search.ranking import RankedRows, Ranker, SearchEncoder


class Hit(NamedTuple):
    """A text that matches a query. It unpacks as `(id, score)`, and `pandas.DataFrame(hits)` has those two columns.

    Attributes:
        id: The text's id. If the texts have no ids, it is the text's row, from 0.
        score: How well the text matches. It is above 0 and may exceed 1. `Index.search` gives the formula.

    Example:
        >>> from multivec import sample
        >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
        >>> [hit] = model.index(["The dog sleeps.", "I drink water."], ids=["a", "b"]).search("water", k=1)
        >>> hit
        Hit(id='b', score=0...)
    """

    id: Name
    score: float

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """Texts that can be searched by their words and by their meaning.

    `Model.index` builds an index, and `Index.load` opens a saved one. An index never changes, so threads may share it.

    Attributes:
        lang: The language of the texts.
        ids: The id of each text. If the texts have no ids, these are their rows, from 0.
        ids_are_lines: Whether the ids are line numbers, which the `search` command gives to texts that have no ids.

    Example:
        >>> from multivec import sample
        >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
        >>> index = model.index(["The dog sleeps.", "I drink water.", "The dog sleeps!"], ids=["a", "b", "c"])
        >>> index
        <multivec.Index of 3 texts>
        >>> index.search("water")[0].id
        'b'
        >>> index.duplicates()
        [['a', 'c']]
        >>> index.save("three.index")
        >>> len(multivec.Index.load("three.index"))
        3
    """

    space: Space
    lang: str
    ids: Sequence[Name]
    postings: Postings
    vectors: Storage  # a unit vector for each text, quantised to 8 bits
    ids_are_lines: bool = False

    @classmethod
    def of(
        cls, space: Space, texts: Any, lang: str | None, ids: Iterable[Any] | None = None, likely: str | None = None
    ) -> "Index":
        """Build an index of texts. Users call `Model.index` instead.

        Without `lang`, the language is guessed from the first words. `likely` is assumed unless they contradict it.
        """
        refuse_vector(texts, "give the texts themselves, and the index computes their vectors")
        text = as_text(texts, lang) if ids is None else Text(as_text(texts, lang), ids=ids)
        opened = open_any_text(space, text, lang, likely)
        encode = SearchEncoder(space, opened.langs[0])
        vector_blocks: list[Quantised] = []

        def word_blocks() -> Iterator[Scanned]:
            """Yield each block's words. The texts are read only once, so this also fills `vector_blocks`."""
            with progress.task("Indexing", None, "texts") as task:
                for words, vectors in in_order(encode, (sides[0] for sides in opened.blocks), None):
                    vector_blocks.append(Storage(vectors).quantised())
                    task.advance(len(vectors))
                    yield words

        postings = Postings.of(BagsOfWords.of(word_blocks()))
        if not postings.text_lengths.any():
            raise InputError(f"{text.name} has no words to search among")
        text_ids = range(postings.text_count) if text.ids is None else text.ids  # a table's ids are known once read
        return cls(space, opened.langs[0], text_ids, postings, Quantised.joined(vector_blocks))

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

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<multivec.Index of {len(self):,} {'text' if len(self) == 1 else 'texts'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the ranker out of a pickle. It is large, and the first query builds it again."""
        return Index, (self.space, self.lang, self.ids, self.postings, self.vectors, self.ids_are_lines)

    def info(self) -> dict[str, Any]:
        """Describe the index.

        Returns:
            The number of `texts`, the number of distinct `words`, and the `languages` that queries may be in.
        """
        return {"texts": len(self), "words": len(self.postings.words), "languages": [*self.space.languages]}

    @overload
    def search(self, queries: str, k: int = ..., lang: str | None = ...) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Iterable[str], k: int = ..., lang: str | None = ...) -> list[list[Hit]]: ...
    def search(self, queries: Any, k: int = 10, lang: str | None = None) -> list[Any]:
        """Find the texts that best match a query.

        The score is `bm25 / max_bm25 + w * cosine`. `max_bm25` is the highest BM25 score that the query could reach.
        `w` is 0.5, or 1 when the query and the texts are in different languages. BM25 also counts the inflected forms
        and near synonyms of the query's words, or their translations.

        Args:
            queries: One query, or a list of queries. A query is a text, not a vector.
            k: The most hits to return for each query.
            lang: The language of the queries. By default it is detected for each query.

        Returns:
            A list of `Hit`, best first. For a list of queries, one such list for each.

        Example:
            >>> from multivec import sample
            >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
            >>> index = model.index(["The dog sleeps.", "I drink water."])
            >>> index.search(["cold water", "a dog"], k=1)
            [[Hit(id=1, score=...)], [Hit(id=0, score=...)]]
        """
        check_count("k", k)
        if isinstance(queries, str):
            return self.search([queries], k, lang)[0]
        refuse_vector(queries, "search matches words too, so give the query itself as a string")
        return [
            [Hit(self.ids[row], score) for row, score in zip(rows, scores, strict=True)]
            for rows, scores in self._rank(queries, k, lang)
        ]

    def _rank(self, queries: Any, k: int, lang: str | None) -> Iterator[RankedRows]:
        if lang or len(self.space.languages) == 1:
            opened = open_text(self.space, queries, lang)
            for (block,) in opened.blocks:
                yield from self._ranker.rank(block, k, opened.langs[0])
        else:
            for (block,) in as_text(queries).open(self.space.tokenizer).blocks:
                yield from self._ranker.rank_in_any_language(block, k)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.space, self.lang, self.postings, self.vectors)

    def duplicates(self, threshold: float = 0.7) -> list[list[Name]]:
        """Group the texts that have nearly the same words. Letter case, punctuation and word order do not count.

        MinHash chooses which pairs to compare. It misses about one in a hundred of the pairs just at the threshold.

        Args:
            threshold: The minimum Jaccard similarity between the word sets of a text and of its group's first text,
                from 0.3 to 1.

        Returns:
            The ids of each group of two or more texts, in the order of the texts.
        """
        check_jaccard_threshold(threshold)
        groups = near_duplicates(self.postings.word_sets(), threshold)
        return [[self.ids[row] for row in group] for group in groups]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the index to a file, with as much of the model as queries need.

        The file holds neither the texts nor the order of their words. It does reveal which words each text has and
        how often, along with the ids and the texts' vectors, so protect it as you protect the texts.

        Args:
            path: The file to write.
            force: Whether to replace an existing file that is not an index.
        """
        model_arrays, model_metadata = native.pack(replace(self.space, documents=None).without_training())
        arrays = under("model/", model_arrays)
        arrays |= under("", self.postings.sorted_by_spelling().arrays())
        arrays |= under("", self.vectors.arrays("vectors"))
        if isinstance(self.ids, range):
            first_id = self.ids.start
        else:
            first_id = None
            arrays["ids"] = pack_names(self.ids)
        metadata = {
            "lang": self.lang,
            "first_id": first_id,
            "ids_are_lines": self.ids_are_lines,
            "model": model_metadata,
        }
        native.write_job_file(path, "index", arrays, metadata, force=force)

    @classmethod
    def restore(cls, packed: native.JobFile) -> "Index":
        """Build the index from a file that has been read already; users call `load`."""
        with packed.restoring() as stored:
            metadata = packed.about
            space = native.restore(stored.under("model/"), metadata["model"])
            postings = Postings.restore(stored)
            first_id = metadata["first_id"]
            ids = stored.names("ids") if first_id is None else range(first_id, first_id + postings.text_count)
            if len(ids) != postings.text_count or metadata["lang"] not in space.languages:
                raise ValueError("its ids or its language do not fit it")
            vectors = Storage.restore(stored, "vectors", postings.text_count, space.dim)
            # Files of format 4 may lack the key. There, ids that count from 1 are line numbers.
            ids_are_lines = bool(metadata.get("ids_are_lines", first_id == 1))
            return cls(space, metadata["lang"], ids, postings, vectors, ids_are_lines)
