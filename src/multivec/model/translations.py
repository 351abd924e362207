"""These methods of `Model` go from one language to another: they align, score, list and mine translations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, overload

from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_direction, open_pairs, open_unaligned
from multivec.model.facts import Facts
from multivec.model.results import Translation

if TYPE_CHECKING:
    from multivec.engines.bitext.align import WordLink
    from multivec.jobs.mine import Mined
    from multivec.model.types import Pairs, Texts


class TranslationMethods(Facts):
    """A bilingual model's queries about translations."""

    @overload
    def align(
        self, pairs: Pairs, lang: str | None = ..., to: str | None = ..., *, spans: Literal[False] = ...
    ) -> Iterator[list[tuple[int, int]]]: ...
    @overload
    def align(
        self, pairs: Pairs, lang: str | None = ..., to: str | None = ..., *, spans: Literal[True]
    ) -> Iterator[list[WordLink]]: ...
    @overload
    def align(
        self, pairs: Pairs, lang: str | None = ..., to: str | None = ..., *, spans: bool
    ) -> Iterator[list[tuple[int, int]]] | Iterator[list[WordLink]]: ...
    def align(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, spans: bool = False
    ) -> Iterator[list[tuple[int, int]]] | Iterator[list[WordLink]]:
        """Find which words translate each other in pairs of sentences.

        Args:
            pairs: A `Parallel`, or an iterable of (text, translation).
            lang: The language of the first side. By default the input's file names or headings say it, or else it is
                the model's first language.
            to: The language of the second side. Its default is found in the same way.
            spans: Whether to link tokens by their character offsets, in place of words by their positions.

        Returns:
            An iterator with a list of links for each pair. A link `(i, j)` joins word i of the first side to word j
            of the second, where words are separated by white space and counted from 0. With `spans`, a link has
            `first_start`, `first_end`, `second_start`, `second_end` and `confidence`.

        Example:
            >>> from multivec import sample
            >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
            >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
            >>> list(model.align([("The dog sleeps.", "Der Hund schläft.")]))
            [[(0, 0), (1, 1), (2, 2)]]
        """
        from multivec.engines.bitext.align import align, align_spans

        opened = open_pairs(self.space, pairs, lang, to)
        return align_spans(self.space, opened) if spans else align(self.space, opened)

    def score(
        self, pairs: Pairs, lang: str | None = None, to: str | None = None, *, noise: float | None = None
    ) -> Iterator[float]:
        """Estimate how likely each pair of texts is to be a translation.

        Args:
            pairs: A `Parallel`, or an iterable of (text, translation).
            lang: The language of the first side, as in `align`.
            to: The language of the second side, as in `align`.
            noise: The share of the pairs that you expect not to be translations. By default it is the share that
                was estimated for the training corpus, raised for a pair with words that this corpus lacks.

        Returns:
            An iterator with a probability for each pair.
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
    ) -> Iterator[Translation]:
        """List the translations of single words, ranked by CSLS and by how often the word aligner linked them.

        Args:
            lang: The language of the words. The default is the model's first language.
            to: The language of the translations. The default is the model's other language.
            words: The words to translate. Those that the vocabulary lacks are left out, with a warning. The default
                is every word that has a letter, the most frequent first.
            k: The most translations to list for each word.
            threshold: The lowest score of a translation that is listed.
            limit: Translate only this many of the words.

        Returns:
            An iterator of `Translation`, with each word's best translation first.

        Example:
            >>> from multivec import sample
            >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
            >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
            >>> list(model.lexicon("en", "de", ["horse"]))
            [Translation(word='horse', translation='pferd', score=...)]
        """
        from multivec.engines.bitext.lexicon import lexicon

        lang, to = choose_direction(self.space, lang, to)
        rows = lexicon(self.space, lang, to, None if words is None else self._as_list(words, lang), k, threshold, limit)
        source_type, target_type = (int if self._vocabulary(side).integers else str for side in (lang, to))
        return (Translation(source_type(word), target_type(translation), score) for word, translation, score in rows)

    def mine(
        self,
        first: Texts,
        second: Texts,
        lang: str | None = None,
        to: str | None = None,
        *,
        threshold: float | None = None,
    ) -> Mined:
        """Find the lines that translate each other in two corpora that are not aligned.

        Args:
            first: The sentences of one language, in any order: a list, a path or a `Text`.
            second: The sentences of the other language.
            lang: The language of `first`, as in `align`.
            to: The language of `second`, as in `align`.
            threshold: List every pair whose ratio margin is at least this. By default the best candidates are
                checked word by word, and the margin that they need is estimated from the corpora.

        Returns:
            A `Mined`: a list of `(score, first_line, second_line, first_text, second_text)`, best first, with lines
            counted from 1. Its `save` writes TMX, a table or two text files, and its `pairs()` is a `Parallel`.
        """
        from multivec.jobs.mine import mine

        first_opened, second_opened = open_unaligned(self.space, first, second, lang, to)
        return mine(self.space, first_opened, second_opened, threshold)
