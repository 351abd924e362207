"""Answers the queries to one version of an index: it checks them, chooses their language, and makes the hits."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from multivec.base.checks import check_count
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.language_guesser import SearchedTexts
from multivec.base.text.lines import read_only
from multivec.base.text.scan import scan
from multivec.data.io.sources import as_text
from multivec.data.io.sources.not_texts import refuse_vector
from multivec.data.space import Space
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_language, guesser_for, open_any_text
from multivec.jobs.search.constants import MEMORY_CANDIDATES
from multivec.jobs.search.hits import Hit, stored_hit
from multivec.jobs.search.ids import distinct_ids, refuse_mistyped_ids
from multivec.jobs.search.ranking import Query, Ranker
from multivec.jobs.search.segments import LiveSegment, first_rows
from multivec.jobs.search.terms import term_rules


class Searcher:
    """Searches texts in `lang`. It keeps a `Ranker` for each language of queries."""

    def __init__(self, space: Space, lang: str, parts: Sequence[LiveSegment]) -> None:
        self._space, self._lang, self._parts = space, lang, parts
        self._first_rows = first_rows(parts)
        self._has_translations = any("translations" in part.segment.stored for part in parts)
        self._rankers: dict[str | None, Ranker] = {}  # by the language as the user named it

    def search(self, queries: Any, k: int, lang: str | None, among: Iterable[Any] | None) -> Any:
        """Do what `Index.search` describes."""
        check_count("k", k)
        allowed = None if among is None else self._mask(distinct_ids("among", among))
        is_lang_known = bool(lang) or len(self._space.languages) == 1
        if isinstance(queries, str):
            text = queries.replace("\n", " ")
            ranker = self._ranker(lang if is_lang_known else self._languages(TextBlock.of([text]))[0])
            return self._hits(ranker, ranker.read_one(text), text, k, allowed)

        refuse_vector(queries, "search matches words too, so give the query itself as a string")
        corpus = as_text(queries, lang)
        opened = open_any_text(self._space, corpus, lang) if is_lang_known else corpus.open(self._space.tokenizer)
        results = []
        for (block,) in opened.blocks:
            langs = [opened.langs[0]] * len(block) if is_lang_known else self._languages(block)
            for (ranker, query), text in zip(self._read(block, langs), block.lines(), strict=True):
                results.append(self._hits(ranker, query, text, k, allowed))
        if not (corpus.ids and corpus.has_own_ids):
            return {} if isinstance(queries, dict) and not results else results
        if repeated := [name for name, count in Counter(corpus.ids).items() if count > 1]:
            raise InputError(f"several queries have the id {repeated[0]!r:.60}; give each its own, or give a list")
        return dict(zip(corpus.ids, results, strict=True))

    def _ranker(self, lang: str | None) -> Ranker:
        if isinstance(lang, str | None) and (ranker := self._rankers.get(lang)):
            return ranker
        name = choose_language(self._space, lang or None)
        ranker = self._rankers.get(name) or Ranker(self._space, self._lang, name, self._parts)
        self._rankers[lang] = self._rankers[name] = ranker
        return ranker

    def _read(self, block: Block, langs: list[str]) -> Iterator[tuple[Ranker, Query]]:
        """Read the queries of each language together, and yield them in their order."""
        lines_by_lang: dict[str, list[int]] = defaultdict(list)
        for line, lang in enumerate(langs):
            lines_by_lang[lang].append(line)
        blocks = zip(lines_by_lang, block.select(lines_by_lang.values()), strict=True)
        queries = {lang: self._ranker(lang).read_many(own_block) for lang, own_block in blocks}
        return ((self._ranker(lang), next(queries[lang])) for lang in langs)

    def _languages(self, block: Block) -> list[str]:
        """Guess each query's language. The guesser prefers the indexed texts' language, and ignores their jargon."""
        words, lines = scan(block, term_rules(self._space, self._lang))
        frequencies = np.array([sum(part.document_frequency(word) for part in self._parts) for word in words], int)
        searched = SearchedTexts(self._lang, frequencies, total=sum(part.posting_count for part in self._parts) or 1)
        guesser = guesser_for(self._space)
        langs = [guesser.languages[index] for index in guesser.of_lines(words, lines, searched).tolist()]
        for lang, count in Counter(langs).items():
            if lang != self._lang:
                progress.note(f"Queries read as {lang}, among texts in {self._lang}: {count:,}.")
        return langs

    def _mask(self, ids: set[Name]) -> np.ndarray:
        mask = np.zeros(self._first_rows[-1], bool)
        for part, first_row in zip(self._parts, self._first_rows, strict=False):
            mask[first_row + part.rows_of(ids)] = True
        if np.count_nonzero(mask) < len(ids):
            refuse_mistyped_ids(self._parts, ids)
        return read_only(mask)

    def _hits(self, ranker: Ranker, query: Query, text: str, k: int, allowed: np.ndarray | None) -> list[Hit]:
        is_matched = self._has_translations and not ranker.is_cross_lingual
        ranked = ranker.rank(query, max(k, MEMORY_CANDIDATES) if is_matched else k, allowed)
        if len(self._parts) == 1 and not (segment := self._parts[0].segment).stored:  # This is only a shortcut.
            ids = segment.ids
            return [tuple.__new__(Hit, (ids[row], score)) for row, score in ranked]
        hits = []
        for row, score in ranked:
            number = bisect_right(self._first_rows, row) - 1
            segment, own_row = self._parts[number].segment, row - self._first_rows[number]
            if segment.stored:
                hits.append(stored_hit(segment, own_row, score, text, is_matched=is_matched))
            else:
                hits.append(Hit(segment.ids[own_row], score))
        if is_matched:
            hits.sort(key=lambda hit: (hit.match == 100, hit.score), reverse=True)
        return hits[:k]
