"""Ranks an index's texts for a query by `bm25 / max_bm25 + w * cosine`.

`max_bm25` is the highest BM25 score that the query could reach. The cosine is between the vectors of the query and of
the text. Its weight `w` is higher when the two are in different languages, since words then match less reliably.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from multivec.base.system import progress
from multivec.base.text.block import Block
from multivec.base.text.language_guesser import SearchedTexts
from multivec.base.text.scan import Scanned, scan
from multivec.data.space import Space
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.top_k import best_of
from multivec.engines.bag_of_words import word_rules, words_without_punctuation
from multivec.engines.embedding.texts import embedder
from multivec.engines.language_choice import guesser_for
from multivec.jobs.search import constants
from multivec.jobs.search.postings import Postings
from multivec.jobs.search.query_expansion import QueryExpander

RankedRows = tuple[list[int], list[float]]  # the rows of the best texts and their scores, best first


class SearchEncoder:
    """Gives the two things that search compares, for texts and queries alike: their words and their unit vectors."""

    def __init__(self, space: Space, lang: str) -> None:
        self._embed = embedder(space, lang, space.default_method)
        self._rules = word_rules(space, lang)

    def __call__(self, block: Block) -> tuple[Scanned, np.ndarray]:
        return words_without_punctuation(block, self._rules), unit(self._embed(block))


class Ranker:
    """Ranks texts in the language `lang`, which are given as their postings and their unit vectors."""

    def __init__(self, space: Space, lang: str, postings: Postings, vectors: Storage) -> None:
        self._space = space
        self._lang = lang
        self._postings = postings
        self._vectors = vectors
        self._expander = QueryExpander(space, lang, postings)

    def rank(self, queries: Block, k: int, query_lang: str) -> Iterator[RankedRows]:
        """Find up to `k` texts for each query of a block."""
        (words, lines), query_vectors = SearchEncoder(self._space, query_lang)(queries)
        terms = self._expander.expand(words, query_lang)
        is_cross_lingual = query_lang != self._lang
        cosine_weight = constants.CROSS_LINGUAL_COSINE_WEIGHT if is_cross_lingual else constants.COSINE_WEIGHT
        for line, query_vector in enumerate(query_vectors):
            distinct_words = np.unique(lines.tokens[lines.starts[line] : lines.starts[line + 1]]).tolist()
            bm25 = self._postings.bm25([terms[word] for word in distinct_words])
            yield self._best_rows(bm25, query_vector * cosine_weight, k)

    def rank_in_any_language(self, queries: Block, k: int) -> list[RankedRows]:
        """Detect each query's language, and rank the queries of each language together."""
        query_langs = self._query_languages(scan(queries, word_rules(self._space, self._lang)))
        indices_by_lang: dict[str, list[int]] = defaultdict(list)
        for index, lang in enumerate(query_langs):
            indices_by_lang[lang].append(index)
        results = {}
        for lang, block in zip(indices_by_lang, queries.select(indices_by_lang.values()), strict=True):
            if lang != self._lang:
                progress.note(f"Queries read as {lang}, among texts in {self._lang}: {len(block):,}.")
            results[lang] = self.rank(block, k, lang)
        return [next(results[lang]) for lang in query_langs]

    def _query_languages(self, queries: Scanned) -> list[str]:
        """Guess each query's language. The guesser prefers the indexed texts' language, and ignores their jargon."""
        postings = self._postings
        word_ids = np.array([postings.word_ids.get(word, -1) for word in queries.words], int)
        document_frequencies = np.where(word_ids < 0, 0, postings.document_frequencies[word_ids])
        searched = SearchedTexts(self._lang, document_frequencies, total=len(postings.term_frequencies))
        guesser = guesser_for(self._space)
        return [guesser.languages[index] for index in guesser.of_lines(*queries, searched).tolist()]

    def _best_rows(self, bm25: np.ndarray, weighted_query_vector: np.ndarray, k: int) -> RankedRows:
        """Add the weighted cosines to the BM25 scores, and give the `k` best texts whose score is positive."""
        rows = _candidates(bm25, k)
        if rows is None:
            rows = np.arange(len(bm25))
            scores = bm25 + self._vectors.products(weighted_query_vector)
        else:
            scores = bm25[rows] + self._vectors[rows] @ weighted_query_vector
        best = best_of(scores, k)
        best = best[scores[best] > 0]
        return rows[best].tolist(), scores[best].tolist()


def _candidates(bm25: np.ndarray, k: int) -> np.ndarray | None:
    """Choose the rows that are worth a cosine in a large index. None means that every text needs one."""
    if len(bm25) <= constants.MAX_TEXTS_FOR_ALL_COSINES:
        return None
    rows = np.flatnonzero(bm25 > bm25.max() * constants.MIN_CANDIDATE_SHARE)
    if len(rows) < k:
        return None
    return rows[best_of(bm25[rows], max(constants.CANDIDATES, k))]
