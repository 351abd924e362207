"""The spans of the first side that could be terms, each with the span of the second that translates it."""

from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, ranges
from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.token_classes import Classes

LONGEST = 5  # tokens
_LONGEST_TRANSLATION = 7
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Spans(NamedTuple):
    """Tokens from `starts` up to `ends`, counted through a side."""

    starts: np.ndarray
    ends: np.ndarray

    def take(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen])

    def total(self, marks: np.ndarray) -> np.ndarray:
        so_far = np.append(0, np.cumsum(marks, dtype=np.int32))
        return so_far[self.ends] - so_far[self.starts]

    def keys(self, tokens: np.ndarray) -> np.ndarray:
        """Equal for equal words."""
        keys, lengths = np.zeros(len(self.starts), np.uint64), self.ends - self.starts
        for offset in range(lengths.max(initial=0)):
            going = np.flatnonzero(lengths > offset)
            mixed = (keys[going] + tokens[self.starts[going] + offset].astype(np.uint64) + np.uint64(1)) * _MIX
            keys[going] = mixed ^ mixed >> np.uint64(29)
        return keys


def spans_of_length(side: LinkedSide, length: int) -> Spans:
    starts = np.arange(max(len(side.tokens) - length + 1, 0))
    spans = Spans(starts, starts + length)
    return spans.take(Spans(starts + 1, spans.ends).total(side.opens) == 0)


def are_wellformed(spans: Spans, classes: Classes) -> np.ndarray:
    """Whole words, with content at both ends."""
    at_ends = classes.content[spans.starts] & classes.content[spans.ends - 1]
    return at_ends & ~classes.joined[spans.starts] & ~classes.joined[spans.ends] & (spans.total(~classes.usable) == 0)


def stand_alone(spans: Spans, side: LinkedSide, classes: Classes) -> np.ndarray:
    """Whether each has all the words of its line."""
    lines = side.line_of(spans.starts)
    whole = Spans(side.forms.starts[lines], side.forms.starts[lines + 1])
    return whole.total(classes.wordy) == spans.total(classes.wordy)


def translations(spans: Spans, sides: list[LinkedSide], classes: list[Classes]) -> tuple[np.ndarray, Spans]:
    """Those of the spans, all of one length, that have a translation which is linked to nothing else; and that."""
    source, target = sides
    lines, length = source.line_of(spans.starts), int((spans.ends - spans.starts).max(initial=1))
    inside = spans.starts[:, None] + np.arange(length)
    counting = classes[0].content[inside] | ~classes[0].content[inside].any(axis=1, keepdims=True)
    linked = counting & (source.reach[1, inside] >= 0)
    first = np.where(linked, source.reach[0, inside], np.iinfo(np.int32).max).min(axis=1)
    last = np.where(linked, source.reach[1, inside], -1).max(axis=1)
    is_near = last - first < 2 * _LONGEST_TRANSLATION
    # An unlinked word beside the span may be the other half of a compound.
    adrift = np.append(classes[0].content & (source.reach[1] < 0), False)
    is_near &= ~(
        adrift[spans.starts - 1] & ~source.opens[spans.starts] | adrift[spans.ends] & ~source.opens[spans.ends]
    ) | (length > 1)
    is_near &= (last >= 0) & ((counting & ~linked).sum(axis=1) <= 1)
    # A span that is all of its line needs no links: the other line translates it.
    alone = stand_alone(spans, source, classes[0])
    first, last = np.where(alone, 0, first), np.where(alone, target.forms.lengths[lines] - 1, last)
    chosen = np.flatnonzero(is_near | alone)
    origins = target.forms.starts[lines[chosen]]
    found = Spans(origins + first[chosen], origins + last[chosen] + 1)
    loose = classes[1]._replace(content=classes[1].usable & classes[1].wordy)  # every word of such a line belongs
    found = Spans(*np.where(alone[chosen], *(_whole_words(found, target, kinds) for kinds in (loose, classes[1]))))
    fits = (found.starts < found.ends) & (found.ends - found.starts <= _LONGEST_TRANSLATION)
    chosen, found = chosen[fits], found.take(fits)

    within = Lines.of_lengths(ranges(found.starts, found.ends - found.starts), found.ends - found.starts)
    origins, own = source.forms.starts[lines[chosen]][within.owners], spans.take(chosen[within.owners])
    is_linked, is_content = target.reach[1, within.tokens] >= 0, classes[1].content[within.tokens]
    ends = [np.where(is_linked, origins + target.reach[end, within.tokens], own.starts) for end in (0, 1)]
    strays = np.any([((end < own.starts) | (end >= own.ends)) & classes[0].content[end] for end in ends], axis=0)
    fits = (within.sums(is_content & strays) == 0) & (within.sums(is_content & ~is_linked) <= 1)
    fits = np.where(alone[chosen], are_wellformed(found, loose), fits & are_wellformed(found, classes[1]))
    return chosen[fits], found.take(fits)


def _whole_words(spans: Spans, side: LinkedSide, classes: Classes) -> Spans:
    """Without function words at the ends, and with the rest of a word that has hyphens or that the tokenizer cut up."""
    starts, ends = spans.starts.copy(), spans.ends.copy()
    content = np.append(classes.content, False)
    for _ in range(_LONGEST_TRANSLATION):
        starts += (starts < ends) & ~content[starts]
        ends -= (starts < ends) & ~content[ends - 1]
    touches = np.append(~side.spaced & content[:-1] & np.roll(content[:-1], 1), False) & ~side.opens
    unlinked = np.append(side.reach[1] < 0, False)
    for _ in range(_LONGEST_TRANSLATION):
        starts -= (starts < ends) & (classes.joined[starts] | (touches[starts] & unlinked[starts - 1]))
        ends += (starts < ends) & (classes.joined[ends] | (touches[ends] & unlinked[ends]))
    return Spans(starts, ends)
