"""Holds an index's texts in segments, so that a change costs time in proportion to its own size.

This is the design of Lucene. A segment never changes, so all versions of an index share it. Added texts become a new
segment, and removed texts are only masked. A segment is merged with the later ones once they have grown to a fair share
of its size, and it is rewritten once half of it is masked. A text is therefore copied only O(log n) times.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress
from typing import Any

import numpy as np

from multivec.base.text.lines import read_only
from multivec.data.vectors.storage import Quantised
from multivec.data.vectors.stored import Name, under
from multivec.jobs.search.constants import MERGE_FACTOR
from multivec.jobs.search.postings import Postings
from multivec.jobs.search.spelling import TrigramIndex
from multivec.jobs.search.stored_texts import StoredTexts

ALL_TEXTS = read_only(np.empty(0, bool))  # Kernels take an empty mask for one that is true everywhere.


@dataclass(frozen=True, eq=False)
class IndexSegment:
    """Some consecutive texts of an index."""

    ids: Sequence[Name]  # a range if the ids count up
    postings: Postings
    vectors: Quantised  # a unit vector for each text, in 8 bits
    stored: dict[str, StoredTexts]  # by name: "texts", "rows" and "translations", as far as they are kept
    cache: dict[str, Any] = field(default_factory=dict)  # for tables that depend on the model too

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached tables out of a pickle."""
        return IndexSegment, (self.ids, self.postings, self.vectors, self.stored)

    @cached_property
    def trigrams(self) -> TrigramIndex:
        return TrigramIndex(self.postings.terms)

    @cached_property
    def codes_and_steps(self) -> tuple[np.ndarray, np.ndarray]:
        """The two arrays of `vectors`, as kernels take them."""
        codes, steps = under("", self.vectors.arrays("vectors")).values()
        return read_only(codes), read_only(steps)

    @cached_property
    def total_length(self) -> int:
        return int(self.postings.text_lengths.sum(dtype=np.int64))

    def rows_of(self, ids: Iterable[Name]) -> list[int]:
        """Find the rows of all the texts that have one of these ids."""
        if isinstance(self.ids, range):
            start, stop = self.ids.start, self.ids.stop
            return [name - start for name in ids if isinstance(name, int) and start <= name < stop]
        last_rows, earlier_rows = self._rows_by_id
        rows = [row for row in map(last_rows.get, ids) if row is not None]
        return [*rows, *(row for last in rows for row in earlier_rows.get(last, ()))] if earlier_rows else rows

    @cached_property
    def _rows_by_id(self) -> tuple[dict[Name, int], dict[int, list[int]]]:
        """The last row of each id, and for such a row the earlier ones that have the same id."""
        last_rows = dict(zip(self.ids, range(len(self)), strict=True))
        earlier_rows: dict[int, list[int]] = {}
        if len(last_rows) < len(self):
            for row, name in enumerate(self.ids):
                if row != last_rows[name]:
                    earlier_rows.setdefault(last_rows[name], []).append(row)
        return last_rows, earlier_rows


@dataclass(frozen=True, eq=False)
class LiveSegment:
    """A segment, and which of its texts are still in one version of the index."""

    segment: IndexSegment
    is_kept: np.ndarray  # a mask, or `ALL_TEXTS`
    text_count: int  # the number of kept texts
    total_length: int  # the sum of their lengths

    @classmethod
    def whole(cls, segment: IndexSegment) -> "LiveSegment":
        return cls(segment, ALL_TEXTS, len(segment), segment.total_length)

    @property
    def is_whole(self) -> bool:
        return self.text_count == len(self.segment)

    @property
    def ids(self) -> Sequence[Name]:
        return self.segment.ids if self.is_whole else list(compress(self.segment.ids, self.is_kept.tolist()))

    @cached_property
    def posting_count(self) -> int:
        postings = self.segment.postings
        return len(postings.texts.tokens) if self.is_whole else int(postings.distinct_term_counts[self.is_kept].sum())

    def mask(self) -> np.ndarray:
        """Give a new array that is true for the kept texts."""
        return np.ones(len(self.segment), bool) if self.is_whole else self.is_kept.copy()

    def rows_of(self, ids: Iterable[Name]) -> np.ndarray:
        """Find the rows of the kept texts that have one of these distinct ids."""
        rows = np.array(self.segment.rows_of(ids), np.int64)
        return rows if self.is_whole else rows[self.is_kept[rows]]

    def document_frequency(self, term: str) -> int:
        """Count the kept texts that have a term."""
        postings = self.segment.postings
        if (term_id := postings.term_ids.get(term)) is None:
            return 0
        rows = postings.texts.tokens[postings.texts.starts[term_id] : postings.texts.starts[term_id + 1]]
        return len(rows) if self.is_whole else int(np.count_nonzero(self.is_kept[rows]))

    def without(self, rows: np.ndarray) -> "LiveSegment":
        """Mask some of the kept texts."""
        if not len(rows):
            return self
        is_kept = self.mask()
        is_kept[rows] = False
        total_length = self.total_length - int(self.segment.postings.text_lengths[rows].sum(dtype=np.int64))
        return LiveSegment(self.segment, read_only(is_kept), self.text_count - len(rows), total_length)


def first_rows(parts: Sequence[LiveSegment]) -> list[int]:
    """Give the row at which each segment starts, and then the total. Masked texts keep their rows."""
    return list(accumulate((len(part.segment) for part in parts), initial=0))


def tidied(parts: Iterable[LiveSegment]) -> tuple[LiveSegment, ...]:
    """Merge and rewrite segments where that is due."""
    result: list[LiveSegment] = []
    for part in parts:
        group = [part]
        while result and result[-1].text_count <= MERGE_FACTOR * sum(member.text_count for member in group):
            group.insert(0, result.pop())
        is_due = len(group) > 1 or 2 * part.text_count < len(part.segment)
        result.append(LiveSegment.whole(merged(group)) if is_due else part)
    return tuple(part for part in result if part.text_count) or tuple(result[:1])


def merged(parts: Sequence[LiveSegment]) -> IndexSegment:
    """Copy the kept texts into one segment. Nothing remains in it of the removed ones."""
    if len(parts) == 1 and parts[0].is_whole:
        return parts[0].segment
    masked = [(part.segment, part.mask()) for part in parts]
    postings = Postings.joined([(segment.postings, mask) for segment, mask in masked])
    vectors: list[Any] = [segment.vectors.take(mask) for segment, mask in masked]
    stored = {
        name: StoredTexts.joined(
            [(segment.stored.get(name) or StoredTexts.empty(len(segment)), mask) for segment, mask in masked]
        )
        for name in dict.fromkeys(name for part in parts for name in part.segment.stored)
    }
    return IndexSegment(joined_ids(parts), postings, Quantised.joined(vectors), stored)


def joined_ids(parts: Sequence[LiveSegment]) -> Sequence[Name]:
    """List the ids of the kept texts, as a range if the segments' ranges follow each other."""
    first, *others = (part.ids for part in parts)
    while others and isinstance(first, range) and isinstance(others[0], range) and first.stop == others[0].start:
        first = range(first.start, others.pop(0).stop)  # type: ignore[attr-defined]
    return list(chain(first, *others)) if others else first
