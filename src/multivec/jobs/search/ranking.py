"""Ranks an index's texts for a query by `bm25 + w * cosine`.

`bm25.py` gives the first part. The cosine is between the vectors of the query and of the text. Its weight `w` is a
multiple of the best text's BM25, which keeps the two parts in balance for short and for long queries. Only the texts
with the best BM25 get a cosine, unless a text without any of the query's words stands a chance.

Nothing is fitted to the collection, and every count is of the texts that are in the index at that moment. The scores
therefore do not depend on the order in which texts were added and removed.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.text.block import Block
from multivec.base.text.lines import read_only
from multivec.data.space import Space
from multivec.engines.embedding.short import short_embedder
from multivec.engines.embedding.texts import embedder
from multivec.jobs.search import constants, kernels
from multivec.jobs.search.bm25 import Bm25
from multivec.jobs.search.query_expansion import QueryExpander
from multivec.jobs.search.segments import ALL_TEXTS, LiveSegment, first_rows
from multivec.jobs.search.terms import query_terms, scan_terms, term_rules

_KEY_HALVES = np.dtype([("complement_of_row", "<u4"), ("score", "<f4")])


class Query(NamedTuple):
    """The two things that search compares."""

    terms: list[str]
    vector: np.ndarray  # of any length


class Ranker:
    """Ranks the texts of one version of an index, which are in `lang`, for queries in `query_lang`."""

    def __init__(self, space: Space, lang: str, query_lang: str, parts: Sequence[LiveSegment]) -> None:
        self.is_cross_lingual = query_lang != lang
        self._relative_cosine_weight = (
            constants.RELATED_COSINE_WEIGHT if space.related_gain else constants.COSINE_WEIGHT
        )
        self._parts = parts
        self._rules = term_rules(space, query_lang)
        self._embed_one = short_embedder(space, query_lang, None).embed
        self._embed_many = embedder(space, query_lang, space.default_method)
        self._bm25 = Bm25(parts, QueryExpander(space, lang, query_lang, parts))
        self._text_count = sum(part.text_count for part in parts)
        self._vectors = [
            (*part.segment.codes_and_steps, row) for part, row in zip(parts, first_rows(parts), strict=False)
        ]
        # Few queries need this kernel. Calling it on no texts compiles it with the others, so that none of them stalls.
        codes, steps, _ = self._vectors[0]
        vector, scores, keys = np.zeros(0, np.int16), np.zeros(0, np.uint16), np.zeros(1, np.int64)
        kernels.keep_best_with_cosines(codes[:0], steps[:0], 0, vector, 0.0, scores, ALL_TEXTS, keys)

    def read_one(self, text: str) -> Query:
        return Query(query_terms(text, self._rules), self._embed_one(text)[0])

    def read_many(self, block: Block) -> Iterator[Query]:
        """Do what `read_one` does, for each line of a block."""
        terms, lines = scan_terms(block, self._rules)
        for ids, vector in zip(np.split(lines.tokens, lines.starts[1:-1]), self._embed_many(block), strict=False):
            yield Query([terms[term_id] for term_id in ids.tolist()], vector)

    def rank(self, query: Query, k: int, allowed: np.ndarray | None = None) -> list[tuple[int, float]]:
        """Give the rows and scores of the `k` best texts whose score is positive. `allowed` is a mask of rows."""
        text_count = self._text_count if allowed is None else int(np.count_nonzero(allowed))
        if not (k := min(k, text_count)):
            return []
        scores = self._bm25.scores(query.terms)
        candidate_count = constants.CROSS_LINGUAL_CANDIDATES if self.is_cross_lingual else constants.CANDIDATES
        keys = np.zeros(max(candidate_count, 2 * k), np.int64)
        best_bm25 = kernels.keep_best(scores, ALL_TEXTS if allowed is None else allowed, keys)

        vector = np.empty(len(query.vector), np.int16)
        cosine_weight = self._cosine_weight(best_bm25) if kernels.round_query_vector(query.vector, vector) else 0.0
        for codes, steps, first_row in self._vectors:
            kernels.add_cosines(codes, steps, first_row, vector, cosine_weight, keys)
        best = _best_of(keys, k)

        are_few = text_count * len(vector) <= constants.FEW_NUMBERS
        plausible_cosine = constants.PLAUSIBLE_COSINE_AMONG_FEW if are_few else constants.PLAUSIBLE_COSINE
        if best[-1][1] < cosine_weight * plausible_cosine:
            mask = self._is_kept if allowed is None else allowed
            keys = np.zeros(k, np.int64)
            for codes, steps, first_row in self._vectors:
                kernels.keep_best_with_cosines(codes, steps, first_row, vector, cosine_weight, scores, mask, keys)
            best = _best_of(keys, k)
        return best if best[-1][1] else [(row, score) for row, score in best if score]

    def _cosine_weight(self, best_bm25: float) -> float:
        if self.is_cross_lingual:
            return constants.CROSS_LINGUAL_COSINE_WEIGHT
        return self._relative_cosine_weight * max(best_bm25, constants.MIN_BEST_BM25)

    @cached_property
    def _is_kept(self) -> np.ndarray:
        if all(part.is_whole for part in self._parts):
            return ALL_TEXTS
        return read_only(np.concatenate([part.mask() for part in self._parts]))


def _best_of(keys: np.ndarray, k: int) -> list[tuple[int, float]]:
    """Give the row and the score of the `k` highest keys, the best first. An empty place has the score 0."""
    keys.sort()
    return [
        (kernels.LAST_ROW - complement, score) for complement, score in keys.view(_KEY_HALVES)[: -k - 1 : -1].tolist()
    ]
