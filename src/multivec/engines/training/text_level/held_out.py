"""Keep some related pairs out of training, and measure on them whether the others helped.

Each held-out first text, such as a query, ranks the distinct second texts of its source by cosine. The measure is the
mean reciprocal rank (MRR) of its best-ranked partner.
"""

from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.space import RelatedGain
from multivec.engines.training.text_level.batches import PairSource
from multivec.engines.training.text_level.rows import TextLayout, text_directions

# This share of the distinct first texts is held out,
_HELD_OUT_SHARE = 0.1
# but no more than this many.
_MAX_QUERIES = 300
# With fewer, the measure would be mostly noise, and nothing is held out.
_MIN_QUERIES = 10
# The second texts of this many random pairs are ranked, beside those of the held-out pairs.
_CANDIDATE_PAIRS = 5000
# A query keeps at most this many partners for the measure.
_MAX_PARTNERS = 20


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Queries that training does not see paired, and the texts that they rank."""

    lang: str
    queries: Lines
    candidates: Lines
    is_partner: np.ndarray  # a bool for each query and candidate

    def reciprocal_ranks(self, layout: TextLayout, weights: np.ndarray) -> np.ndarray:
        queries, candidates = (
            text_directions(layout, weights, self.lang, lines) for lines in (self.queries, self.candidates)
        )
        cosines = queries @ candidates.T
        best_partner = np.where(self.is_partner, cosines, -np.inf).max(axis=1, keepdims=True)
        ranks = 1 + ((cosines >= best_partner) & ~self.is_partner).sum(axis=1)
        return 1 / ranks

    def gain(self, before: np.ndarray, after: np.ndarray) -> RelatedGain:
        """Summarise two results of `reciprocal_ranks`."""
        standard_error = np.std(after - before, ddof=1) / np.sqrt(len(after))
        measures = (round(float(value), 4) for value in (before.mean(), after.mean(), standard_error))
        return RelatedGain(self.queries.line_count, self.candidates.line_count, *measures)


def hold_out(source: PairSource, random: np.random.Generator) -> tuple[PairSource, HeldOut | None]:
    """Return the pairs to train on, and the held-out ones. All pairs with the same first text go to the same side."""
    first, second = source.sides
    query_ids = _text_ids(first.lines, source.lines)
    distinct_queries = query_ids.max() + 1
    count = min(int(distinct_queries * _HELD_OUT_SHARE), _MAX_QUERIES)
    if count < _MIN_QUERIES:
        return source, None
    held_ids = random.choice(distinct_queries, count, replace=False)
    pairs_by_query = [np.flatnonzero(query_ids == query_id)[:_MAX_PARTNERS] for query_id in held_ids]

    other_pairs = random.choice(len(source), min(len(source), _CANDIDATE_PAIRS), replace=False)
    candidate_lines = source.lines[np.concatenate([*pairs_by_query, other_pairs])]
    candidate_ids = _text_ids(second.lines, candidate_lines)
    _, first_uses = np.unique(candidate_ids, return_index=True)
    partner_queries = np.repeat(np.arange(count), list(map(len, pairs_by_query)))
    is_partner = np.zeros((count, len(first_uses)), bool)
    is_partner[partner_queries, candidate_ids[: len(partner_queries)]] = True

    queries = first.lines.take(source.lines[[pairs[0] for pairs in pairs_by_query]])
    held_out = HeldOut(first.lang, queries, second.lines.take(candidate_lines[first_uses]), is_partner)
    return PairSource(source.sides, source.lines[~np.isin(query_ids, held_ids)]), held_out


def _text_ids(lines: Lines, numbers: np.ndarray) -> np.ndarray:
    """Number the distinct texts among some lines, from 0."""
    ids: dict[bytes, int] = {}
    tokens, starts = np.asarray(lines.tokens), np.asarray(lines.starts)
    return np.array([ids.setdefault(tokens[starts[n] : starts[n + 1]].tobytes(), len(ids)) for n in numbers.tolist()])
