"""The inverted index, which lists for each term the texts that have it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from multivec.base.system.compiler import light_kernel
from multivec.base.text.lines import Lines, read_only
from multivec.base.text.scan import Scanned
from multivec.data.vectors.stored import Arrays, Stored, pack_names
from multivec.jobs.search.constants import LEAD_SHARE, MAX_LEAD_TERMS, MIN_LENGTH_FOR_LEAD
from multivec.jobs.search.terms import numbered, whole_and_parts

_MAX_TERM_FREQUENCY = 255  # It is stored in one byte.

# Some texts' distinct terms, and their document-term matrix, which has a column for each of those terms.
Counts = tuple[list[str], sparse.csr_array]


def count_terms(texts: Scanned) -> Counts:
    """Count each text's terms. The first ones of a long text count twice, since they tend to be its title or topic."""
    terms, lines = texts
    lead_lengths = np.where(lines.lengths < MIN_LENGTH_FOR_LEAD, 0, lines.lengths * LEAD_SHARE).astype(np.int64)
    columns, counts = np.empty((2, len(lines.tokens)), np.int32)
    starts, places = np.zeros(lines.line_count + 1, np.int64), np.full(len(terms), -1, np.int64)
    _count(lines.for_kernels(), lead_lengths.clip(max=MAX_LEAD_TERMS), places, columns, counts, starts)
    return terms, _sparse(counts[: starts[-1]], Lines(columns[: starts[-1]], starts), len(terms))


@light_kernel
def _count(
    texts: Lines,
    lead_lengths: np.ndarray,
    places: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Fill the three arrays of a CSR matrix, without sorting. `places` is where each term was last listed, or -1."""
    size = 0
    for text in range(len(lead_lengths)):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            term = texts.tokens[at]
            if places[term] < starts[text]:
                places[term], columns[size], counts[size] = size, term, 0
                size += 1
            counts[places[term]] += 2 if at - texts.starts[text] < lead_lengths[text] else 1
        starts[text + 1] = size


@dataclass(frozen=True, eq=False)
class Postings:
    """A document-term matrix, stored term by term. It never changes."""

    terms: list[str]  # sorted, since the order of their first appearance would reveal the texts
    texts: Lines  # for each term, the rows of the texts that have it, in ascending order
    term_frequencies: np.ndarray  # uint8: one for each entry of `texts`
    text_lengths: np.ndarray  # int32: the number of terms in each text, repeats included

    @classmethod
    def of(cls, blocks: Iterable[Counts], text_lengths: np.ndarray | None = None) -> "Postings":
        """Stack blocks of texts, each with terms of its own. By default a text's length is the sum of its counts."""
        term_ids: dict[str, int] = {}
        columns, frequencies, sums = [], [np.empty(0, np.uint8)], [np.empty(0, np.int32)]
        for terms, counts in blocks:
            joint_ids = np.array([term_ids.setdefault(term, len(term_ids)) for term in terms], np.int32)
            columns.append(Lines(joint_ids[counts.indices], counts.indptr))
            frequencies.append(counts.data.clip(max=_MAX_TERM_FREQUENCY).astype(np.uint8))
            sums.append(counts.sum(axis=1, dtype=np.int32))
        by_text = Lines.joined(columns)
        is_used = np.zeros(len(term_ids), bool)
        is_used[by_text.tokens] = True
        terms = sorted(term for term, used in zip(term_ids, is_used.tolist(), strict=True) if used)
        ranks = np.zeros(len(term_ids), np.int32)
        ranks[[term_ids[term] for term in terms]] = np.arange(len(terms))
        by_term = _sparse(np.concatenate(frequencies), by_text.renumbered(ranks), len(terms)).tocsc()
        lengths = np.concatenate(sums) if text_lengths is None else text_lengths
        return cls.for_kernels(terms, Lines(by_term.indices, by_term.indptr), by_term.data, lengths)

    @classmethod
    def for_kernels(cls, terms: list[str], texts: Lines, frequencies: np.ndarray, lengths: np.ndarray) -> "Postings":
        return cls(terms, texts.for_kernels(), read_only(frequencies), read_only(lengths, np.int32))

    @classmethod
    def joined(cls, parts: Sequence[tuple["Postings", np.ndarray | slice]]) -> "Postings":
        """Stack the chosen rows of several indexes. A term that none of those rows has is left out."""
        blocks = ((postings.terms, postings.by_text()[rows]) for postings, rows in parts)
        return cls.of(blocks, np.concatenate([postings.text_lengths[rows] for postings, rows in parts]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached tables out of a pickle."""
        return Postings.for_kernels, (self.terms, Lines(*self.texts), self.term_frequencies, self.text_lengths)

    @cached_property
    def term_ids(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def distinct_term_counts(self) -> np.ndarray:
        """The number of distinct terms in each text."""
        return np.bincount(self.texts.tokens, minlength=len(self.text_lengths))

    def by_text(self) -> sparse.csr_array:
        """Give the document-term matrix."""
        return _sparse(self.term_frequencies, self.texts, len(self.text_lengths)).T.tocsr()

    def with_parts_of_codes(self) -> "Postings":
        """Convert the postings of a file of format 4, whose terms are whole tokens such as `net-b204`."""
        terms, by_token = numbered(list(map(whole_and_parts, self.terms)))
        return Postings.of([(terms, self.by_text() @ by_token.matrix(len(terms), np.int32))])

    def arrays(self) -> Arrays:
        return {
            "words": pack_names(self.terms),
            "counts": self.term_frequencies,
            "lengths": self.text_lengths,
            "texts": self.texts.tokens,
            "starts": self.texts.starts,
        }

    @classmethod
    def restore(cls, stored: Stored) -> "Postings":
        terms = list(map(str, stored.names("words")))
        text_lengths = stored.take("lengths", np.int32, None)
        starts = stored.take("starts", np.int64, len(terms) + 1)
        rows = stored.take("texts", np.int32, int(starts[-1]))
        if starts[0] or (np.diff(starts) < 0).any() or not _are_ascending_rows(Lines(rows, starts), len(text_lengths)):
            raise ValueError("its words do not fit its texts")
        return cls.for_kernels(terms, Lines(rows, starts), stored.take("counts", np.uint8, len(rows)), text_lengths)


def _sparse(values: np.ndarray, lines: Lines, columns: int) -> sparse.csr_array:
    """Make a sparse matrix. With 64-bit starts, SciPy would copy the far longer indices to 64 bits too."""
    starts = lines.starts.astype(np.int32) if len(values) < 2**31 else lines.starts
    return sparse.csr_array((values, lines.tokens, starts), (lines.line_count, columns))


def _are_ascending_rows(texts: Lines, text_count: int) -> bool:
    """Check what the kernels rely on, since they check no index."""
    rows = texts.tokens.view(np.uint32)  # Viewed as unsigned, a negative row is too large as well.
    descents = np.flatnonzero(rows[1:] <= rows[:-1]) + 1
    return not len(rows) or (rows.max() < text_count and bool(np.isin(descents, texts.starts).all()))
