"""Scores texts by BM25 (Robertson and Zaragoza, 2009), scaled to lie between 0 and 1.

The score is the weighted mean, over the query's terms, of the term's *impact* on the text:

    impact = tf / (tf + K1 * (1 - B + B * length / mean_length))
    weight = idf ** IDF_EXPONENT,  where  idf = log(1 + (N - df + 0.5) / (df + 0.5))

A term's `tf` is the weighted sum of its variants' (`query_expansion.py`). Its `df` is such a sum with squared weights.
Impacts change with every added text, so the index does not store them. They are computed when a query first has the
term, and then remembered.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multivec.jobs.search import constants, kernels
from multivec.jobs.search.query_expansion import QueryExpander
from multivec.jobs.search.segments import LiveSegment, first_rows

_BYTES_PER_TERM = 800  # about what Python needs for a `_QueryTerm` and its arrays when they are empty


@dataclass(slots=True)
class _QueryTerm:
    weight: float
    posting_count: int  # the number of its variants' postings, which is about what scoring it costs
    variants: list[np.ndarray]  # for each segment
    lowest_weight: int  # Variants that weigh less are left out.
    impacts: tuple[np.ndarray, np.ndarray] | None = None  # the rows of its texts, and its impact on each


class Bm25:
    """Scores the texts of one version of an index. Threads may share it, as a lost cache entry is just made again."""

    def __init__(self, parts: Sequence[LiveSegment], expander: QueryExpander) -> None:
        self._parts, self._expander = parts, expander
        self._first_rows = first_rows(parts)
        self._text_count = sum(part.text_count for part in parts)
        mean_length = sum(part.total_length for part in parts) / (self._text_count or 1)
        self._length_norm = constants.K1 * (1 - constants.B), constants.K1 * constants.B / (mean_length or 1)
        self._terms: dict[str, _QueryTerm] = {}
        self._cached_bytes = 0

    def scores(self, words: list[str]) -> np.ndarray:
        """Give each row's score times `kernels.ONE`. A term that is in many texts and weighs little is skipped."""
        if self._cached_bytes > constants.CACHE_BYTES:
            self._terms, self._cached_bytes = {}, 0
        terms = [self._terms.get(word) or self._new_term(word) for word in dict.fromkeys(words)]
        weights = [term.weight for term in terms]
        if len(terms) < len(words):
            counts = Counter(words).values()
            weights = [w * n**constants.QUERY_COUNT_EXPONENT for w, n in zip(weights, counts, strict=True)]
        total = sum(weights)
        never_skipped, per_posting = constants.MAX_SKIPPED_SHARE * total, constants.MIN_SHARE_PER_POSTING * total
        present = [(weight, term) for weight, term in zip(weights, terms, strict=True) if term.posting_count]
        worthwhile = [(w, term) for w, term in present if w >= never_skipped or w >= per_posting * term.posting_count]

        scores = np.zeros(self._first_rows[-1], np.uint16)
        # All impacts are listed first, because that uses `scores` as scratch space.
        scored = [(term.impacts or self._new_impacts(term, scores), w / total) for w, term in worthwhile or present]
        for (rows, impacts), share in scored:
            kernels.add_impacts(rows, impacts, share, scores)
        return scores

    def _new_term(self, word: str) -> _QueryTerm:
        variants = self._expander.variants(word)
        counts = np.zeros(constants.WEIGHT_STEPS + 1, np.int64)
        for part, own_variants in zip(self._parts, variants, strict=True):
            kernels.count_postings(own_variants, *part.segment.postings.texts, part.is_kept, counts)
            self._cached_bytes += _BYTES_PER_TERM + own_variants.nbytes
        strong_weight = int(constants.STRONG_VARIANT_WEIGHT * constants.WEIGHT_STEPS)
        lowest, posting_count, weighted_count = kernels.choose_variants(counts, strong_weight, constants.WEAK_POSTINGS)
        document_frequency = min(weighted_count, self._text_count)
        idf = math.log(1 + (self._text_count - document_frequency + 0.5) / (document_frequency + 0.5))
        # A word that no text has lowers all scores, so that the cosine decides if only a common word matches. But a
        # word of another language may only lack a translation.
        weight = idf**constants.IDF_EXPONENT if posting_count or not self._expander.translates else 0
        self._terms[word] = term = _QueryTerm(weight, posting_count, variants, lowest)
        return term

    def _new_impacts(self, term: _QueryTerm, scratch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, impacts, count = np.empty(term.posting_count, np.int32), np.empty(term.posting_count, np.uint16), 0
        for part, variants, first_row in zip(self._parts, term.variants, self._first_rows, strict=False):
            postings = part.segment.postings
            arrays = *postings.texts, postings.term_frequencies, postings.text_lengths, part.is_kept
            count = kernels.list_impacts(
                variants, term.lowest_weight, *arrays, first_row, *self._length_norm, scratch, rows, impacts, count
            )
        self._cached_bytes += rows.nbytes + impacts.nbytes
        term.impacts = rows[:count], impacts[:count]
        return term.impacts
