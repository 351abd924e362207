"""Where links go wrong, a term's other occurrences tell: by the words that are always beside it or its translation."""

import numpy as np

from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.spans import Spans
from multivec.jobs.terms.token_classes import Classes

_NEARLY_ALL, _MOST, _OFTEN = 0.75, 0.5, 0.3
_LEAST_TIED = 3  # occurrences
_OWED = 0.03  # of a neighbour's occurrences are beside this one translation; an article's or a particle's are not
_STEPS = (1, 2, 1)  # tokens: two reach past the function word in "pris en charge"
_NEGATED = 3  # tokens, at most, from a negation to its word


class Occurrences:
    """Of terms that have a translation there. Those of one term have the same number in `groups`."""

    def __init__(self, terms: Spans, groups: np.ndarray, sides: list[LinkedSide], classes: list[Classes]) -> None:
        self._terms, self._groups, self._sides, self._classes = terms, groups, sides, classes
        lines = sides[0].line_of(terms.starts)
        self._lines = [Spans(side.forms.starts[lines], side.forms.starts[lines + 1]) for side in sides]

    def trimmed(self, found: Spans) -> Spans:
        """Without a last word that leads on to the next, if the term is translated without it too: Fehler beim."""
        shorter = Spans(found.starts, found.ends - 1)
        keys = np.append(*(spans.keys(self._sides[1].tokens) for spans in (found, shorter)))
        as_found = np.arange(len(keys)) < len(self._groups)
        own, without = np.split(_count(_numbered(np.tile(self._groups, 2), keys), as_found), 2)
        return Spans(found.starts, found.ends - (self._classes[1].leaning[shorter.ends] & (without >= _OFTEN * own)))

    def completed(self, found: Spans) -> Spans:
        """With each neighbour that a translation nearly always has, and that nothing around the term explains."""
        target, kinds, groups = self._sides[1], self._classes[1], self._groups
        # A frame, such as "failed to", may be what the neighbour translates.
        may_negate = (self._negations_around(0, self._terms) == 0) & (self._framed(1) <= _MOST)
        is_unframed = self._framed(2) < _NEARLY_ALL
        for step in _STEPS:
            for direction in (-1, 1):
                at, free = self._beside(1, found, direction * step)
                is_negation = kinds.negations[at]
                free &= ~kinds.joined[at + (direction > 0)]  # not half a word
                free &= np.where(is_negation, may_negate, is_unframed)
                free &= self._is_unexplained(1, at, self._terms, self._classes[0].wordy)
                if step > 1:
                    between, is_usable = self._beside(1, found, direction)
                    free &= kinds.content[at] & is_usable & ~kinds.content[between]
                else:
                    free &= kinds.content[at] | is_negation | ~target.spaced[found.starts if direction < 0 else at]
                words = np.where(is_negation, -1, target.tokens[at])  # one negation is as good as another
                forms, with_term = self._forms(found), _count(_numbered(groups, words), free)
                tied = free & (_count(_numbered(forms, words), free) >= _NEARLY_ALL * _count(forms))
                tied &= with_term >= np.maximum(_LEAST_TIED, _OFTEN * _count(groups))
                tied &= is_negation | (with_term >= _OWED * target.counts[target.tokens[at]])
                found = Spans(*np.where(tied, (np.minimum(found.starts, at), np.maximum(found.ends, at + 1)), found))
        return found

    def are_opposites(self, found: Spans) -> np.ndarray:
        """Whether one of the two holds a negation that stands beside the other, as bulunamadı does of "not found"."""
        forms, both = self._forms(found), (self._terms, found)
        around = [self._negations_around(side, both[side]) for side in (0, 1)]
        opposite = np.zeros(len(forms), bool)
        for own, other in ((0, 1), (1, 0)):
            kinds, negated = self._classes[own], np.zeros(len(forms), bool)
            for direction in (-1,) if kinds.is_english else (-1, 1):
                reaches = around[other] == 0
                for step in range(1, _NEGATED + 1):
                    at, is_usable = self._beside(own, both[own], direction * step)
                    reaches &= is_usable
                    is_loose = self._is_unexplained(own, at, both[other], self._classes[other].content)
                    negated |= reaches & kinds.negations[at] & is_loose
                    reaches &= ~kinds.content[at]
            is_usual = _count(forms, around[own] > 0) >= _NEARLY_ALL * _count(forms)
            recurs = _count(self._groups, negated) > 1
            opposite |= is_usual & recurs & (_count(forms, negated) >= _OFTEN * _count(forms))
        return opposite

    def _forms(self, found: Spans) -> np.ndarray:
        return _numbered(self._groups, found.keys(self._sides[1].tokens))

    def _beside(self, side: int, spans: Spans, offset: int) -> tuple[np.ndarray, np.ndarray]:
        """The token so far after each span, or before it; and whether there is one that may be part of a term."""
        wanted, lines = (spans.starts if offset < 0 else spans.ends - 1) + offset, self._lines[side]
        at = wanted.clip(lines.starts, lines.ends - 1)
        return at, (at == wanted) & self._classes[side].usable[at]

    def _is_unexplained(self, side: int, tokens: np.ndarray, others: Spans, telling: np.ndarray) -> np.ndarray:
        """Whether each is linked to no `telling` token outside the other side's span."""
        positions = self._sides[side].partners[tokens]
        partners = self._lines[1 - side].starts + positions
        return (positions < 0) | ~telling[partners] | ((others.starts <= partners) & (partners < others.ends))

    def _negations_around(self, side: int, spans: Spans) -> np.ndarray:
        negations = self._classes[side].negations
        return self._lines[side].total(negations) - spans.total(negations)

    def _framed(self, length: int) -> np.ndarray:
        """The largest share of a term's occurrences that have the same words before them, or after them."""
        most = np.zeros(self._groups.max(initial=0) + 1)
        for offset in (-length, length):
            at, is_usable = self._beside(0, self._terms, offset)
            frames = Spans(np.minimum(at, self._terms.starts), np.maximum(at + 1, self._terms.ends))
            np.maximum.at(
                most, self._groups, _count(_numbered(self._groups, frames.keys(self._sides[0].tokens)), is_usable)
            )
        return np.where(most < _LEAST_TIED, 0, most)[self._groups] / _count(self._groups)


def _numbered(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Equal for equal values in one group."""
    return np.unique(groups << 32 | np.unique(values, return_inverse=True)[1], return_inverse=True)[1]


def _count(groups: np.ndarray, marks: np.ndarray | None = None) -> np.ndarray:
    """For each member, how many of its group are marked."""
    return np.bincount(groups, marks)[groups]
