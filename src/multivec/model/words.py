"""These methods of `Model` are about words: their vectors, neighbours, analogies and counts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

import numpy as np

from multivec.base.checks import check_count
from multivec.data.vectors.stored import Name
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language, choose_languages, open_text
from multivec.engines.neighbours import words as queries
from multivec.engines.neighbours.one_word import nearest_to_key
from multivec.engines.neighbours.words import Among, Filter, Ranking
from multivec.model.facts import Facts, is_single
from multivec.model.results import Neighbour, as_named

if TYPE_CHECKING:
    from multivec.jobs.differences import Difference
    from multivec.model.types import Texts, Vectors

AnyName = TypeVar("AnyName", bound=Name)


class WordMethods(Facts):
    """A model's queries about words."""

    def vector(self, word: Name | Iterable[Name], lang: str | None = None, weights: WeightKind = "input") -> Vectors:
        """Get the vector of a word, or of several. In a model of one language, `model[word]` does the same.

        In a model with subwords, an out-of-vocabulary word gets the vector of its character n-grams.

        Args:
            word: A word, or a list of words.
            lang: Its language. It may be left out if the model has only one.
            weights: Which weights to take, as in `matrix`.

        Returns:
            A float32 vector, or for a list a matrix with a row for each word.

        Raises:
            UnknownWordError: A word has no vector. The message suggests other spellings.
        """
        if type(word) is str and weights == "input":  # a short path for one word
            language = self.space.languages[choose_language(self.space, lang)]
            if (row := language.vocabulary.rows.get(word)) is not None:
                return language.vectors[row].copy()
        words = self._as_list(word, lang)
        vectors = queries.find_all(self.space, choose_language(self.space, lang), words, weights).vectors
        return vectors[0] if is_single(word) else vectors

    def __getitem__(self, word: Name | Iterable[Name]) -> Vectors:
        return self.vector(word)

    __iter__ = None  # Without this, Python would iterate by asking for model[0], model[1] and so on.

    @overload
    def nearest(  # type: ignore[overload-overlap]
        self, word: Name, lang: str | None = ..., to: str | None = ..., k: int = ..., **among: Unpack[Among]
    ) -> list[Neighbour]: ...
    @overload
    def nearest(  # An array's type does not say whether it is one vector or several.
        self, word: np.ndarray, lang: str | None = ..., to: str | None = ..., k: int = ..., **among: Unpack[Among]
    ) -> list[Any]: ...
    @overload
    def nearest(
        self, word: Iterable[Name], lang: str | None = ..., to: str | None = ..., k: int = ..., **among: Unpack[Among]
    ) -> list[list[Neighbour]]: ...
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
    ) -> list[Neighbour] | list[list[Neighbour]]:
        """Find the words that are nearest to a word or a vector.

        Args:
            word: A word or a vector. A list of words or a matrix is far faster than a loop.
            lang: The language of `word`. It may be left out if the model has only one.
            to: The language of the neighbours. The default is `lang`.
            k: The most neighbours to return for each query.
            among: The words that may be returned, or a function that says whether a word may.
            limit: Search only this many of the most frequent words.
            rank: `cosine` or `csls`. The default is CSLS across two languages. Within one it is the cosine, which
                is lowered for rare words if the model was trained with `discount_rare`.

        Returns:
            A list of `Neighbour`, best first. For a list or a matrix, one such list for each query.

        Example:
            >>> from multivec import sample
            >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
            >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
            >>> model.nearest("dog", lang="en", to="de", k=1)
            [Neighbour(word='hund', score=...)]
        """
        if type(word) is str and to is None and among is None and limit is None and rank is None:  # a short path
            scored = nearest_to_key(self.space, word, choose_language(self.space, lang), k)
            if scored is not None:
                return as_named(Neighbour, scored)
        batch: list[str] | np.ndarray
        if isinstance(word, np.ndarray) and self._holds_vectors(word, lang):
            batch, is_one_query = np.atleast_2d(np.asarray(word)), word.ndim == 1
        else:
            batch, is_one_query = self._as_list(word, lang), is_single(word)
        lang, to = choose_languages(self.space, lang, to)
        results = queries.nearest(self.space, batch, lang, to, k, among, limit, rank)
        neighbours = [as_named(Neighbour, pairs) for pairs in results]
        return neighbours[0] if is_one_query else neighbours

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
    ) -> list[Neighbour]:
        """Complete the analogy "a is to b as c is to what?" with the words nearest to `b - a + c`.

        Args:
            a: The first word of the known pair, such as "man".
            b: The second word of the known pair, such as "king".
            c: The word whose partner is wanted, such as "woman".
            lang: The language of the three words. It may be left out if the model has only one.
            to: The language of the answers. The default is `lang`.
            k: The most answers to return.
            among: The words that may be returned, or a function that says whether a word may.
            limit: Search only this many of the most frequent words.

        Returns:
            A list of `Neighbour` with their cosines, best first. The three words themselves are left out.
        """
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
    ) -> list[Neighbour]:
        """Find the words that are near some words and far from others.

        Args:
            positive: The word or words whose unit vectors are added.
            negative: The word or words whose unit vectors are subtracted.
            lang: The language of those words. It may be left out if the model has only one.
            to: The language of the answers. The default is `lang`.
            k: The most answers to return.
            among: The words that may be returned, or a function that says whether a word may.
            limit: Search only this many of the most frequent words.

        Returns:
            A list of `Neighbour` with their cosines to the sum, best first. The query's own words are left out.
        """
        added, subtracted = self._as_list(positive, lang), self._as_list(negative, lang)
        lang, to = choose_languages(self.space, lang, to)
        return as_named(Neighbour, queries.nearest_to(self.space, added, subtracted, lang, to, k, among, limit))

    def odd_one_out(self, words: Iterable[AnyName], lang: str | None = None) -> AnyName:
        """Find the word that fits least among several.

        Args:
            words: Three words or more.
            lang: Their language. It may be left out if the model has only one.

        Returns:
            The word that is farthest from the mean of all their unit vectors.
        """
        candidates: list[Any] = [words] if isinstance(words, str) else list(words)
        position = queries.odd_one_out(self.space, self._as_list(candidates, lang), choose_language(self.space, lang))
        return candidates[position]

    def count(self, word: Name, lang: str | None = None) -> int:
        """Tell how often a word occurred in the training text. A vector file has no counts, and raises an error.

        Args:
            word: The word.
            lang: Its language. It may be left out if the model has only one.

        Returns:
            The number of occurrences, or 0 if the word is not in the vocabulary.
        """
        return queries.count(self.space, self._vocabulary(lang).as_stored(word), choose_language(self.space, lang))

    def differences(
        self, first: Texts, second: Texts, lang: str | None = None, *, min_count: int = 20
    ) -> list[Difference]:
        """Find the words that two corpora use differently, by comparing the words around them.

        The model should know both corpora, for example from being trained on both.

        Args:
            first: One corpus: a list of texts, a path or a `Text`.
            second: The other corpus, in the same language.
            lang: Their language. It may be left out if the model has only one, or if the file names say it.
            min_count: How often a word must occur in each corpus to be compared.

        Returns:
            A `Difference` for each word whose contexts differ by more than chance, the clearest first.
        """
        from multivec.jobs.differences import differences

        check_count("min_count", min_count)
        return differences(self.space, [open_text(self.space, texts, lang) for texts in (first, second)], min_count)

    def _holds_vectors(self, array: np.ndarray, lang: str | None) -> bool:
        """Tell an array of vectors from one of words. Integers make a vector, unless the model's words are integers."""
        if array.dtype.kind in "iu":
            return not self._vocabulary(lang).integers
        return array.dtype.kind == "f"
