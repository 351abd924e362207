"""Extract phrase pairs: spans of the source that could be terms, each with the span of the target that translates it.

As in phrase-based translation (Koehn, Och and Marcu, 2003), a pair must be consistent with the word links: no word in
either span may be linked to a word outside the other. Here only the links of content words count.
"""

from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, ranges
from multivec.jobs.terms.constants import MAX_TRANSLATION_TOKENS
from multivec.jobs.terms.links import NO_FIRST_LINK, AlignedSide
from multivec.jobs.terms.token_classes import TaggedSide

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Spans(NamedTuple):
    """Stretches of one side's tokens, each from its start up to its end."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of_lines(cls, side: AlignedSide, lines: np.ndarray) -> "Spans":
        return cls(side.lines.starts[lines], side.lines.starts[lines + 1])

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def take(self, which: np.ndarray) -> "Spans":
        """Take the spans that a mask or an array of indices names."""
        return Spans(self.starts[which], self.ends[which])

    def replaced(self, where: np.ndarray, others: "Spans") -> "Spans":
        """Take the span of `others` wherever `where` is true."""
        return Spans(np.where(where, others.starts, self.starts), np.where(where, others.ends, self.ends))

    def including(self, tokens: np.ndarray) -> "Spans":
        """Widen each span just enough to hold its token."""
        return Spans(np.minimum(self.starts, tokens), np.maximum(self.ends, tokens + 1))

    def contain(self, tokens: np.ndarray) -> np.ndarray:
        return (self.starts <= tokens) & (tokens < self.ends)

    def count_marked(self, marks: np.ndarray) -> np.ndarray:
        """Count the marked tokens in each span. `marks` has an item for each token of the side."""
        marked_before = np.append(0, np.cumsum(marks, dtype=np.int32))
        return marked_before[self.ends] - marked_before[self.starts]

    def hashes(self, tokens: np.ndarray) -> np.ndarray:
        """Hash each span's words to 64 bits, so that spans can be compared and grouped as integers."""
        hashes, lengths = np.zeros(len(self.starts), np.uint64), self.lengths
        for offset in range(lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > offset)
            words = tokens[self.starts[longer] + offset].astype(np.uint64)
            mixed = (hashes[longer] + words + np.uint64(1)) * _HASH_MULTIPLIER
            hashes[longer] = mixed ^ mixed >> np.uint64(29)
        return hashes


def ngrams(side: AlignedSide, length: int, may_start: np.ndarray) -> Spans:
    """List the spans of `length` tokens that lie within one line, and whose first token is marked in `may_start`."""
    starts = np.flatnonzero(may_start[: max(len(side.tokens) - length + 1, 0)])
    ends = starts + length
    crosses_lines = Spans(starts + 1, ends).count_marked(side.starts_line) > 0
    return Spans(starts, ends).take(~crosses_lines)


def are_well_formed(spans: Spans, side: TaggedSide, may_be_edge: np.ndarray) -> np.ndarray:
    """Tell which spans are whole, usable words that begin and end with a token marked in `may_be_edge`."""
    has_good_edges = may_be_edge[spans.starts] & may_be_edge[spans.ends - 1]
    cuts_a_word = side.continues_word[spans.starts] | side.continues_word[spans.ends]
    return has_good_edges & ~cuts_a_word & (spans.count_marked(~side.is_usable) == 0)


def stand_alone(spans: Spans, side: TaggedSide) -> np.ndarray:
    """Tell which spans hold all the words of their line, as a UI string that is just a term does."""
    lines = Spans.of_lines(side, side.line_of(spans.starts))
    return lines.count_marked(side.is_alphanumeric) == spans.count_marked(side.is_alphanumeric)


def extract_translations(terms: Spans, source: TaggedSide, target: TaggedSide) -> tuple[np.ndarray, Spans]:
    """Return the indices of the source spans that have a translation, and those translations.

    All the source spans must have the same length.
    """
    lines = source.line_of(terms.starts)
    linked_positions, is_well_linked = _linked_positions(terms, source)
    # A span that is all of its line needs no links: the whole other line translates it, with its function words.
    is_alone = stand_alone(terms, source)
    kept = np.flatnonzero(is_well_linked | is_alone)
    lines, is_alone, positions = lines[kept], is_alone[kept], linked_positions.take(kept)
    target_lines, is_any_word = Spans.of_lines(target, lines), target.is_usable & target.is_alphanumeric
    linked = Spans(target_lines.starts + positions.starts, target_lines.starts + positions.ends)
    unsnapped = linked.replaced(is_alone, target_lines)
    translations = _snapped_to_words(unsnapped, target, target.is_content)
    translations = translations.replaced(is_alone, _snapped_to_words(unsnapped, target, is_any_word))

    fits = (translations.lengths > 0) & (translations.lengths <= MAX_TRANSLATION_TOKENS)
    kept, lines, is_alone, translations = kept[fits], lines[fits], is_alone[fits], translations.take(fits)

    is_consistent = _are_consistent(terms.take(kept), translations, lines, source, target)
    is_good = np.where(
        is_alone,
        are_well_formed(translations, target, is_any_word),
        are_well_formed(translations, target, target.is_content) & is_consistent,
    )
    return kept[is_good], translations.take(is_good)


def _linked_positions(terms: Spans, source: TaggedSide) -> tuple[Spans, np.ndarray]:
    """Find the positions in the target's line that each span's links cover, and whether the links can be trusted."""
    length = int(terms.lengths.max(initial=1))
    tokens = terms.starts[:, None] + np.arange(length)
    # The links of content words count. In a span that has none, as a user may ask for, all links do.
    is_content = source.is_content[tokens]
    is_counted = is_content | ~is_content.any(axis=1, keepdims=True)
    is_linked = is_counted & (source.last_link[tokens] >= 0)
    first = np.where(is_linked, source.first_link[tokens], NO_FIRST_LINK).min(axis=1)
    last = np.where(is_linked, source.last_link[tokens], -1).max(axis=1)

    is_well_linked = last >= 0
    if length == 1:
        # An unlinked content word beside a word may be the other half of the compound that it is linked to.
        is_unlinked_content = np.append(source.is_content & (source.last_link < 0), False)  # padded for the side's ends
        before = is_unlinked_content[terms.starts - 1] & ~source.starts_line[terms.starts]
        after = is_unlinked_content[terms.ends] & ~source.starts_line[terms.ends]
        is_well_linked &= ~before & ~after
    return Spans(first, last + 1), is_well_linked


def _are_consistent(
    terms: Spans, translations: Spans, lines: np.ndarray, source: TaggedSide, target: TaggedSide
) -> np.ndarray:
    """Tell which translations are consistent with the word links.

    No content word of a translation may be linked to a content word outside its term.
    """
    translation_tokens = Lines.of_lengths(ranges(translations.starts, translations.lengths), translations.lengths)
    # From here on, the arrays have an item for each token of each translation.
    tokens, its_term = translation_tokens.tokens, terms.take(translation_tokens.line_ids)
    source_line_starts = source.lines.starts[lines][translation_tokens.line_ids]
    is_linked, is_content = target.last_link[tokens] >= 0, target.is_content[tokens]
    links_outside = np.zeros(len(tokens), bool)
    for positions in (target.first_link, target.last_link):
        partners = np.where(is_linked, source_line_starts + positions[tokens], its_term.starts)
        links_outside |= ~its_term.contain(partners) & source.is_content[partners]
    return translation_tokens.sums(is_content & links_outside) == 0


def _snapped_to_words(spans: Spans, side: TaggedSide, may_be_edge: np.ndarray) -> Spans:
    """Shrink each span until its edges are marked in `may_be_edge`. Then grow it to hold the words that it cuts."""
    starts, ends = spans.starts.copy(), spans.ends.copy()
    # The masks get one more item, since a span's end may lie just past the side's last token.
    is_edge = np.append(may_be_edge, False)
    for _ in range(MAX_TRANSLATION_TOKENS):
        starts[(starts < ends) & ~is_edge[starts]] += 1
        ends[(starts < ends) & ~is_edge[ends - 1]] -= 1

    # In a script without spaces, an unlinked content token that touches the span is taken for a part of its word.
    touches_previous = np.append(~side.follows_space & may_be_edge & np.roll(may_be_edge, 1), False) & ~side.starts_line
    is_unlinked = np.append(side.last_link < 0, False)
    for _ in range(MAX_TRANSLATION_TOKENS):
        takes_previous = side.continues_word[starts] | (touches_previous[starts] & is_unlinked[starts - 1])
        starts[(starts < ends) & takes_previous] -= 1
        takes_next = side.continues_word[ends] | (touches_previous[ends] & is_unlinked[ends])
        ends[(starts < ends) & takes_next] += 1
    return Spans(starts, ends)
