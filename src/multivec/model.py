"""The model that users hold. It only delegates, and imports a layer when a method needs it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import numpy as np

from multivec.checks import check_count, is_integer
from multivec.direction import (
    choose_direction,
    choose_for_text,
    choose_language,
    choose_languages,
    open_pairs,
    open_text,
    open_unaligned,
)
from multivec.errors import InputError
from multivec.search import words as queries
from multivec.search.documents import near_documents, near_texts, near_vectors
from multivec.search.foreign_names import GENSIM
from multivec.search.words import Among, Filter, Ranking, Scored
from multivec.settings import Settings
from multivec.space import Space
from multivec.text.lines import read_only
from multivec.text.tokenizers import Token, locate
from multivec.vectors.stored import Name
from multivec.vectors.vocabulary import Vocabulary
from multivec.vectors.weights import WeightKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from multivec.bitext.mine import Match
    from multivec.explore import InlinePage
    from multivec.inputs.sources import Parallel, Text
    from multivec.search.differences import Difference
    from multivec.search.index import Index
    from multivec.system.files import PathLike

    Texts = Text | PathLike | Iterable[str | Sequence[Name]]
    Pairs = Parallel | Iterable[tuple[str, str]]

Method = Literal["mean", "idf", "sif", "infer"]
Measure = Literal["mean", "idf", "sif", "infer", "ngram", "wer"]


class Model:
    """Vectors of words, and perhaps of documents, in one space. It never changes, so threads may share it."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.space.languages)

    @property
    def dim(self) -> int:
        return self.space.dim

    @property
    def settings(self) -> Settings | None:
        """How it was trained. A vector file does not say."""
        return self.space.settings

    @property
    def losses(self) -> tuple[float, ...]:
        """One for each epoch."""
        return self.space.losses

    @property
    def documents(self) -> np.ndarray | None:
        """The paragraph vectors of the training texts, in input order, read-only; None if none were trained."""
        return read_only(self.space.documents.vectors[:]) if self.space.documents else None

    @property
    def document_ids(self) -> list[Any] | None:
        ids = self.space.documents.ids if self.space.documents else None
        return None if ids is None else list(ids)

    def info(self) -> dict[str, Any]:
        """The model's facts, as JSON can hold them."""
        return self.space.facts()

    def words(self, lang: str | None = None) -> list[Any]:
        """In row order. They are integers if the tokens were."""
        return list(self._vocabulary(lang).given)

    def tokenize(self, text: str, lang: str | None = None) -> list[Token]:
        """The text's tokens as training made them, each with its spelling and place in the text."""
        return locate(text, self.space.lookup(choose_language(self.space, lang)).rules)

    def matrix(self, lang: str | None = None, weights: WeightKind = "input") -> np.ndarray:
        """A read-only float32 row for each word."""
        return read_only(self.space.languages[choose_language(self.space, lang)].weights.matrix(weights))

    def vector(self, word: Name | Iterable[Name], lang: str | None = None, weights: WeightKind = "input") -> np.ndarray:
        """A word's vector, or a row for each of several words."""
        vectors = queries.find_all(
            self.space, choose_language(self.space, lang), self._listed(word, lang), weights
        ).vectors
        return vectors[0] if _is_one(word) else vectors

    @overload
    def nearest(
        self, word: Name, lang: str | None = ..., to: str | None = ..., k: int = ..., **among: Unpack[Among]
    ) -> Scored: ...
    @overload
    def nearest(
        self, word: Iterable, lang: str | None = ..., to: str | None = ..., k: int = ..., **among: Unpack[Among]
    ) -> list[Any]: ...
    def nearest(
        self,
        word: Name | Iterable[Name] | np.ndarray,
        lang: str | None = None,
        to: str | None = None,
        k: int = 10,
        *,
        among: Filter | None = None,
        limit: int | None = None,
        rank: Ranking | None = None,
    ) -> list[Any]:
        """The k nearest (word, score) to a word or vector; for a list of words or a matrix, a list of such lists.

        Only words that `among` holds or accepts are returned, and only from the `limit` most frequent.
        The score is the cosine within a language and CSLS across two, unless `rank` names the other.
        With the setting `discount_rare` and no `rank`, a word's rare neighbours are marked down.
        """
        are_vectors = isinstance(word, np.ndarray) and word.dtype.kind in (
            "f" if self._vocabulary(lang).integers else "fiu"
        )
        batch = np.atleast_2d(np.asarray(word)) if are_vectors else self._listed(word, lang)
        found = queries.nearest(self.space, batch, *choose_languages(self.space, lang, to), k, among, limit, rank)
        return found[0] if _is_one(word) or (are_vectors and np.asarray(word).ndim == 1) else found

    def analogy(
        self,
        a: Name,
        b: Name,
        c: Name,
        lang: str | None = None,
        to: str | None = None,
        k: int = 10,
        *,
        among: Filter | None = None,
        limit: int | None = None,
    ) -> Scored:
        """a is to b as c is to what? The best answers, with their cosines."""
        return self.nearest_to((b, c), (a,), lang, to, k, among=among, limit=limit)

    def nearest_to(
        self,
        positive: Name | Iterable[Name] = (),
        negative: Name | Iterable[Name] = (),
        lang: str | None = None,
        to: str | None = None,
        k: int = 10,
        *,
        among: Filter | None = None,
        limit: int | None = None,
    ) -> Scored:
        """The words nearest to the positive ones and farthest from the negative ones, with their cosines."""
        sides = self._listed(positive, lang), self._listed(negative, lang)
        return queries.nearest_to(self.space, *sides, *choose_languages(self.space, lang, to), k, among, limit)

    def odd_one_out(self, words: Iterable[Name], lang: str | None = None) -> Name:
        listed: list[Any] = [words] if isinstance(words, str) else list(words)
        return listed[queries.odd_one_out(self.space, self._listed(listed, lang), choose_language(self.space, lang))]

    def count(self, word: Name, lang: str | None = None) -> int:
        """How often the training text has the word; 0 if the vocabulary lacks it."""
        return queries.count(self.space, self._vocabulary(lang).spelt(word), choose_language(self.space, lang))

    def differences(
        self, first: Texts, second: Texts, lang: str | None = None, *, min_count: int = 20
    ) -> list[Difference]:
        """The words whose company differs between two corpora by more than chance, the clearest first."""
        from multivec.search.differences import differences

        check_count("min_count", min_count)
        return differences(self.space, [open_text(self.space, texts, lang) for texts in (first, second)], min_count)

    def index(self, texts: Texts, lang: str | None = None, ids: Iterable[Any] | None = None) -> Index:
        """Any texts, ready to search. Without `ids`, a text goes by its row, from 0."""
        from multivec.search.index import Index

        return Index.of(self.space, texts, lang, ids)

    def compacted(self) -> Model:
        """Nearly the same, in a fraction of the bytes. It cannot be trained further."""
        from multivec.compacting import compacted

        return Model(compacted(self.space))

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

    def embed(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> np.ndarray:
        """A float32 row for each text of a list, or for each line of a file."""
        from multivec.embedding.short import embed_short, is_one_short_text

        if threads is None and is_one_short_text(texts):
            return embed_short(self.space, texts[0], choose_for_text(self.space, texts[0], lang), method)
        from multivec.embedding.texts import embed

        text = open_text(self.space, texts, lang)
        return embed(self.space, text, text.langs[0], method, threads)

    def embed_blocks(
        self, texts: Texts, lang: str | None = None, method: Method | None = None, *, threads: int | None = None
    ) -> Iterator[np.ndarray]:
        """The rows of `embed`, a block at a time."""
        from multivec.embedding.texts import embed_blocks

        text = open_text(self.space, texts, lang)
        return embed_blocks(self.space, text, text.langs[0], method, threads)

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
            is_one = _is_one(document)
            found = near_documents(documents, [document] if is_one else document, k)
        elif isinstance(text, np.ndarray) and text.dtype.kind == "f":
            is_one, found = text.ndim == 1, near_vectors(documents, np.atleast_2d(text), k)
        else:
            text = text if isinstance(text, str) else list(text)
            is_one = isinstance(text, str) or all(_is_one(item) and len(str(item).split()) < 2 for item in text)
            vectors = self.embed([text] if is_one else text, lang, None if documents.means else "infer")
            found = near_texts(documents, vectors, k)
        return found[0] if is_one else found

    def align(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, spans: bool = False
    ) -> Iterator[list[Any]]:
        """For each pair, links (i, j) between its white-space-separated words, counted from 0.

        With `spans`, a link joins two tokens, and has their character offsets and its confidence.
        """
        from multivec.bitext.align import align, align_spans

        return (align_spans if spans else align)(self.space, open_pairs(self.space, pairs, lang, to))

    def score(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, noise: float | None = None
    ) -> Iterator[float]:
        """For each pair, the probability that it is a translation, if the share `noise` of the pairs are not.

        By default that is the share that training found in its own pairs.
        """
        from multivec.bitext.score import score

        return score(self.space, open_pairs(self.space, pairs, lang, to), noise)

    def lexicon(
        self,
        lang: str | None = None,
        to: str | None = None,
        words: Iterable[Name] | None = None,
        k: int = 1,
        *,
        threshold: float | None = None,
        limit: int | None = None,
    ) -> Iterator[tuple[Any, Any, float]]:
        """(word, translation, score) for the k best translations of `words`, or of the `limit` most frequent."""
        from multivec.bitext.lexicon import lexicon

        lang, to = choose_direction(self.space, lang, to)
        rows = lexicon(self.space, lang, to, None if words is None else self._listed(words, lang), k, threshold, limit)
        first, second = (int if self._vocabulary(side).integers else str for side in (lang, to))
        return ((first(word), second(translation), score) for word, translation, score in rows)

    def mine(
        self,
        first: Texts,
        second: Texts,
        lang: str | None = None,
        to: str | None = None,
        *,
        threshold: float | None = None,
    ) -> list[Match]:
        """The lines of two unaligned texts that translate each other."""
        from multivec.bitext.mine import mine

        one, other = open_unaligned(self.space, first, second, lang, to)
        return mine(self.space, one, other, threshold)

    def select(self, lang: str) -> Model:
        """A model of that language alone."""
        name = choose_language(self.space, lang)
        return Model(dataclasses.replace(self.space, languages={name: self.space.languages[name]}, pairs={}))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the whole model. Only with `force` does it replace a file that is not a model."""
        from multivec.formats import native

        native.write(self.space, path, force=force)

    def export(
        self,
        path: PathLike,
        lang: str | None = None,
        weights: WeightKind = "input",
        *,
        format: str | None = None,
        limit: int | None = None,
        float16: bool = False,
        documents: bool = False,
        force: bool = False,
    ) -> None:
        """Write one language's vectors, or the paragraph vectors, for another tool. The extension sets the format."""
        from multivec import formats

        if not documents:
            lang = choose_language(self.space, lang)
            formats.export(
                self.space, path, lang=lang, weights=weights, format=format, limit=limit, float16=float16, force=force
            )
        elif weights != "input" or limit is not None or float16:
            raise InputError("weights, limit and float16 are for words' vectors; leave them out with documents")
        else:
            formats.export_documents(self.space, path, format, force=force)

    def explore(self, path: PathLike | None = None, words: int = 20_000, *, force: bool = False) -> InlinePage | None:
        """Write a web page, one file that works offline, on which to browse that many frequent words.

        With no path, return the page for a notebook to show.
        """
        from multivec.explore import InlinePage, write_page

        if path is None:
            return InlinePage(self.space, words)
        write_page(self.space, path, words, force=force)
        return None

    def plot(self, words: Any, lang: str | None = None) -> Figure:
        """Draw a list of words, or a mapping from languages to such lists."""
        from multivec.explore.plots import plot_words

        return plot_words(self.space, words, lang)

    def plot_loss(self) -> Figure:
        from multivec.explore.plots import plot_loss

        return plot_loss(self.space)

    def plot_alignment(self, first: str, second: str, lang: str | None = None, to: str | None = None) -> Figure:
        from multivec.explore.plots import plot_alignment

        [links] = self.align([(first, second)], lang, to)
        return plot_alignment(first.split(), second.split(), links)

    def __getitem__(self, word: Name | Iterable[Name]) -> np.ndarray:
        return self.vector(word)

    __iter__ = None  # or Python would iterate by model[0], model[1]

    if not TYPE_CHECKING:  # which would take any name for valid

        def __getattr__(self, name: str) -> Any:
            hint = f"; that is gensim's name: use {GENSIM[name]}" if name in GENSIM else ""
            raise AttributeError(f"'Model' object has no attribute {name!r}{hint}", name=name, obj=self)

    def __contains__(self, word: object) -> bool:
        """Whether any language has a row for the word."""
        keys = {lang: self._vocabulary(lang).spelt(word) for lang in self.languages}
        return any(isinstance(key, str) and self.space.lookup(lang).rows([key])[0] >= 0 for lang, key in keys.items())

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(lang.vocabulary):,} words" for name, lang in self.space.languages.items())
        return f"<multivec.Model dim {self.dim}, {sizes}>"

    def _repr_html_(self) -> str:
        from multivec.explore import summary_html

        return summary_html(self.space)

    def _compare(
        self, first: Any, second: Any, lang: str | None, to: str | None, method: Measure | None
    ) -> float | np.ndarray:
        lang, to = choose_languages(self.space, lang, to)
        firsts, seconds, single = self._listed(first, lang), self._listed(second, to), _is_one(first)
        if single and not _is_one(second):
            firsts, single = firsts * len(seconds), False
        if single != _is_one(second) or len(firsts) != len(seconds):
            raise InputError(f"give two texts or two lists of the same length, not {len(firsts)} and {len(seconds)}")
        values = np.full(len(firsts), np.nan, np.float32)
        if method is None or (single and method == "mean"):
            values = queries.word_cosines(self.space, firsts, seconds, lang, to, strict=single)
        if len(texts := np.flatnonzero(np.isnan(values))):
            from multivec.embedding.similarity import similarities

            sides = [firsts[index] for index in texts], [seconds[index] for index in texts]
            values[texts] = similarities(self.space, *sides, lang, to, method)
        return float(values[0]) if single else values

    def _vocabulary(self, lang: str | None) -> Vocabulary:
        return self.space.languages[choose_language(self.space, lang)].vocabulary

    def _listed(self, items: Any, lang: str | None) -> list[Any]:
        return self._vocabulary(lang).spelt([items] if _is_one(items) else list(items))


def _is_one(item: Any) -> bool:
    return isinstance(item, str) or not isinstance(item, Iterable)
