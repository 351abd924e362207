"""Spans with the same words as one entry, with its translations in the forms that a dictionary would list."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.boundaries import Occurrences
from multivec.jobs.terms.spans import Spans, spans_of_length, stand_alone, translations
from multivec.jobs.terms.token_classes import Classes

ENDING, LEAST_STEM = 2, 3  # letters
_SHORTER_LAST_WORD, _SHORTER_OTHER_WORD = 0.25, 0.05  # as often as the commonest form, for a form to be preferred
_MOST_FORMS = 20


class Choice(NamedTuple):
    """One translation of a term, in all its forms."""

    words: tuple[str, ...]  # of the form to list
    stems: tuple[str, ...]  # those, without the endings that are tokens of their own
    votes: int
    starts: np.ndarray  # of that form
    stands_alone: bool  # some pair is just the term and it
    is_bare: bool  # it occurs with no article or preposition before it


class Entry(NamedTuple):
    words: tuple[str, ...]
    starts: np.ndarray
    choices: list[Choice]


def looked_up(sides: list[LinkedSide], classes: list[Classes], wanted: list[tuple[str, ...]]) -> Iterator[Entry]:
    numbers = {word: number for number, word in enumerate(sides[0].words)}
    for length in {len(words) for words in wanted} - {0}:
        tokens = np.array(
            [numbers.get(word, len(numbers)) for words in wanted if len(words) == length for word in words]
        )
        starts, spans = np.arange(0, len(tokens), length), spans_of_length(sides[0], length)
        spans = spans.take(np.isin(spans.keys(sides[0].tokens), Spans(starts, starts + length).keys(tokens)))
        yield from (entry for _, entry in entries_of(*grouped(spans, sides[0], 1), sides, classes, 1))


def grouped(spans: Spans, side: LinkedSide, min_count: int) -> tuple[Spans, np.ndarray]:
    """The spans whose words recur so often, sorted by those, and for each the number of its group."""
    _, groups, counts = np.unique(spans.keys(side.tokens), return_inverse=True, return_counts=True)
    kept = np.flatnonzero(counts[groups] >= min_count)
    kept = kept[np.argsort(groups[kept], kind="stable")]
    return spans.take(kept), np.unique(groups[kept], return_inverse=True)[1]


def entries_of(
    spans: Spans, groups: np.ndarray, sides: list[LinkedSide], classes: list[Classes], min_count: int
) -> Iterator[tuple[int, Entry]]:
    """For each of the `grouped` spans' groups that is translated so often: its number and its entry."""
    source, target = sides
    chosen, found = translations(spans, sides, classes)
    occurrences = Occurrences(spans.take(chosen), groups[chosen], sides, classes)
    found = occurrences.completed(occurrences.trimmed(found))
    agreeing = ~occurrences.are_opposites(found)
    chosen, found = chosen[agreeing], found.take(agreeing)
    keys = found.keys(target.tokens)
    order = np.lexsort([keys, groups[chosen]])
    chosen, found, keys = chosen[order], found.take(order), keys[order]
    is_new = np.append(True, (np.diff(groups[chosen]) != 0) | (np.diff(keys) != 0))[: len(keys)]
    firsts = np.flatnonzero(is_new)  # of each form of each term's translations
    alone = stand_alone(spans.take(chosen), source, classes[0]) & stand_alone(found, target, classes[1])
    leans = np.append(classes[1].usable & ~classes[1].content, False)[found.starts - 1]
    bare = target.opens[found.starts] | ~leans | ~target.spaced[found.starts]
    sizes, owners = np.diff(firsts, append=len(keys)), groups[chosen[firsts]]
    most = np.zeros(groups.max(initial=0) + 1, np.int64)
    np.maximum.at(most, owners, sizes)
    totals = np.bincount(owners, sizes, len(most))
    wanted = (totals[owners] >= min_count) & (sizes >= _SHORTER_OTHER_WORD * most[owners])
    marks = (np.logical_or.reduceat(marks, firsts) if len(firsts) else marks for marks in (alone, bare))
    columns = (column[wanted].tolist() for column in (owners, firsts, sizes, *found.take(firsts), *marks))
    forms: dict[int, list[Choice]] = {}
    for group, first, size, start, end, is_alone, is_bare in zip(*columns, strict=True):
        starts = found.starts[first : first + size]
        words = _words(target, start, end)
        stems = tuple(compress(words, ~classes[1].endings[start:end]))
        forms.setdefault(group, []).append(Choice(words, stems, size, starts, is_alone, is_bare))
    edges = np.searchsorted(groups, np.arange(len(most) + 1)).tolist()
    for group, choices in forms.items():
        first, last = edges[group : group + 2]
        words = _words(source, spans.starts[first], spans.ends[first])
        yield group, Entry(words, spans.starts[first:last], _merged(choices))


def _words(side: LinkedSide, start: int, end: int) -> tuple[str, ...]:
    return tuple(map(side.words.__getitem__, side.tokens[start:end].tolist()))


def _merged(forms: list[Choice]) -> list[Choice]:
    """Forms that differ in their endings are one translation. The best comes first."""
    families: list[list[Choice]] = []
    for form in sorted(forms, key=lambda form: (-form.votes, form.words))[:_MOST_FORMS]:
        family = next((family for family in families if are_forms(family[0].stems, form.stems)), None)
        if family is None:
            families.append(family := [])
        family.append(form)
    merged = [_base_form(family)._replace(votes=sum(form.votes for form in family)) for family in families]
    return sorted(merged, key=lambda choice: (-choice.votes, len(choice.words)))


def are_forms(one: Sequence[str], other: Sequence[str], ending: int = ENDING) -> bool:
    return len(one) == len(other) and all(
        a == b or a[: (stem := max(len(a) - ending, len(b) - ending, LEAST_STEM))] == b[:stem]
        for a, b in zip(one, other, strict=True)
    )


def _base_form(family: list[Choice]) -> Choice:
    """One that stands alone is not inflected. Otherwise, endings make a word longer.

    The last word's ending may be the plural that the term has too, so to drop it takes more evidence.
    """
    usual = [form for form in family if form.votes >= _SHORTER_OTHER_WORD * family[0].votes]
    if alone := [form for form in usual if form.stands_alone]:
        return alone[0]
    usual = [form for form in usual if form.is_bare and len(form.stems) > 1] or usual  # no article has bent it
    last, least = usual[0].words[-1], _SHORTER_LAST_WORD * usual[0].votes
    fitting = (form for form in usual if form.words[-1] == last or form.votes >= least)
    return min(fitting, key=lambda form: sum(map(len, form.stems)))
