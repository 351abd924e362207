"""A model's methods for words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np

from multivec.base.checks import check_count
from multivec.data.vectors.stored import Name
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language, choose_languages, open_text
from multivec.engines.neighbours import words as queries
from multivec.engines.neighbours.words import Among, Filter, Ranking, Scored
from multivec.model.facts import Facts, is_single

if TYPE_CHECKING:
    from multivec.jobs.differences import Difference
    from multivec.model.facts import Texts


class WordMethods(Facts):
    def vector(self, word: Name | Iterable[Name], lang: str | None = None, weights: WeightKind = "input") -> np.ndarray:
        """A word's vector, or a row for each of several words."""
        vectors = queries.find_all(
            self.space, choose_language(self.space, lang), self._listed(word, lang), weights
        ).vectors
        return vectors[0] if is_single(word) else vectors

    def __getitem__(self, word: Name | Iterable[Name]) -> np.ndarray:
        return self.vector(word)

    __iter__ = None  # or Python would iterate by model[0], model[1]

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
        return found[0] if is_single(word) or (are_vectors and np.asarray(word).ndim == 1) else found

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
        from multivec.jobs.differences import differences

        check_count("min_count", min_count)
        return differences(self.space, [open_text(self.space, texts, lang) for texts in (first, second)], min_count)
