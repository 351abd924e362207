"""A model's methods for two languages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_direction, open_pairs, open_unaligned
from multivec.model.facts import Facts

if TYPE_CHECKING:
    from multivec.data.io.sources import Parallel
    from multivec.jobs.mine import Mined
    from multivec.model.facts import Texts

    Pairs = Parallel | Iterable[tuple[str, str]]


class TranslationMethods(Facts):
    def align(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, spans: bool = False
    ) -> Iterator[list[Any]]:
        """For each pair, links (i, j) between its white-space-separated words, counted from 0.

        With `spans`, a link joins two tokens, and has their character offsets and its confidence.
        """
        from multivec.engines.bitext.align import align, align_spans

        return (align_spans if spans else align)(self.space, open_pairs(self.space, pairs, lang, to))

    def score(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, noise: float | None = None
    ) -> Iterator[float]:
        """For each pair, the probability that it is a translation, if the share `noise` of the pairs are not.

        By default that is the share that training found in its own pairs.
        """
        from multivec.engines.bitext.score import score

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
        from multivec.engines.bitext.lexicon import lexicon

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
    ) -> Mined:
        """The lines of two unaligned texts that translate each other."""
        from multivec.jobs.mine import mine

        one, other = open_unaligned(self.space, first, second, lang, to)
        return mine(self.space, one, other, threshold)
