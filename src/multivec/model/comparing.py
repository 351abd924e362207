"""These methods of `Model` compare words or texts: `similarity` and `distance`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

import numpy as np

from multivec.base.errors import InputError
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_languages
from multivec.engines.neighbours.one_word import key_cosine
from multivec.engines.neighbours.words import word_cosines
from multivec.model.facts import Facts, is_single
from multivec.model.texts import Measure

if TYPE_CHECKING:
    from multivec.model.types import OneText, Vectors

    WordsOrTexts = Iterable[OneText | int]  # words or texts


class ComparisonMethods(Facts):
    """A model's comparisons of words and texts."""

    @overload
    def similarity(  # type: ignore[overload-overlap]
        self, first: Name, second: Name, lang: str | None = ..., to: str | None = ..., method: Measure | None = ...
    ) -> float: ...
    @overload
    def similarity(
        self,
        first: Name | WordsOrTexts,
        second: WordsOrTexts,
        lang: str | None = ...,
        to: str | None = ...,
        method: Measure | None = ...,
    ) -> Vectors: ...
    def similarity(
        self,
        first: Name | WordsOrTexts,
        second: Name | WordsOrTexts,
        lang: str | None = None,
        to: str | None = None,
        method: Measure | None = None,
    ) -> float | Vectors:
        """Measure how similar two words or texts are, in one language or across two.

        Args:
            first: A word or a text, or a list of them.
            second: Another word or text, or a list of them. Two lists are compared pair by pair. A single `first`
                is compared with each item of a list.
            lang: The language of `first`. It may be left out if the model has only one.
            to: The language of `second`. The default is `lang`.
            method: A method of `embed` takes the cosine of the texts' vectors. `ngram` takes the mean of the words'
                cosines, position by position. `wer` takes 1 minus the soft word error rate, in which substituting a
                word costs less the more similar the two words are. By default two single words get their plain
                cosine, and texts get the default method of `embed`.

        Returns:
            A number that is 1 for identical texts. For a list, a float32 array of them.

        Example:
            >>> from multivec import sample
            >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
            >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
            >>> scores = model.similarity("a red car", ["ein rotes Auto", "ein alter Mann"], lang="en", to="de")
            >>> bool(scores[0] > scores[1])
            True
        """
        return self._compare(first, second, lang, to, method)

    @overload
    def distance(  # type: ignore[overload-overlap]
        self, first: Name, second: Name, lang: str | None = ..., to: str | None = ..., method: Measure | None = ...
    ) -> float: ...
    @overload
    def distance(
        self,
        first: Name | WordsOrTexts,
        second: WordsOrTexts,
        lang: str | None = ...,
        to: str | None = ...,
        method: Measure | None = ...,
    ) -> Vectors: ...
    def distance(
        self,
        first: Name | WordsOrTexts,
        second: Name | WordsOrTexts,
        lang: str | None = None,
        to: str | None = None,
        method: Measure | None = None,
    ) -> float | Vectors:
        """Measure how different two words or texts are, as 1 minus their `similarity`.

        Args:
            first: A word or a text, or a list of them. With `wer`, it is the reference.
            second: Another word or text, or a list of them, as in `similarity`.
            lang: The language of `first`. It may be left out if the model has only one.
            to: The language of `second`. The default is `lang`.
            method: How to compare texts, as in `similarity`.

        Returns:
            A number that is 0 for identical texts. For a list, a float32 array of them.
        """
        return 1 - self._compare(first, second, lang, to, method)

    def _compare(
        self,
        first: Name | WordsOrTexts,
        second: Name | WordsOrTexts,
        lang: str | None,
        to: str | None,
        method: Measure | None,
    ) -> float | Vectors:
        lang, to = choose_languages(self.space, lang, to)
        if type(first) is str and type(second) is str and method is None:  # a short path for two words
            cosine = key_cosine(self.space, first, second, lang, to)
            if cosine is not None:
                return cosine
        firsts, seconds = self._as_list(first, lang), self._as_list(second, to)
        is_one_pair = is_single(first) and is_single(second)
        if is_single(first):
            firsts *= len(seconds)
        is_list_against_one = is_single(second) and not is_single(first)
        if is_list_against_one or len(firsts) != len(seconds):
            raise InputError(f"give two texts or two lists of the same length, not {len(firsts)} and {len(seconds)}")

        # Pairs of single words need no embedding, and so no Numba. NaN marks the other pairs.
        if method is None or (is_one_pair and method == "mean"):
            scores = word_cosines(self.space, firsts, seconds, lang, to, strict=is_one_pair)
        else:
            scores = np.full(len(firsts), np.nan, np.float32)
        text_pairs = np.flatnonzero(np.isnan(scores))
        if len(text_pairs):
            from multivec.engines.embedding.similarity import similarities

            first_texts, second_texts = ([side[index] for index in text_pairs] for side in (firsts, seconds))
            scores[text_pairs] = similarities(self.space, first_texts, second_texts, lang, to, method)
        return float(scores[0]) if is_one_pair else scores
