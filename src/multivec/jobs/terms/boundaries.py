"""Correct the boundaries of extracted translations, by comparing all the occurrences of a term.

Word links miss a word that has no counterpart of its own, such as the "nicht" of "nicht erreichbar" for
"unreachable". One occurrence cannot show this, but many can: a word that belongs to the translation is nearly always
beside it.

Every array here has an item for each occurrence. Occurrences are compared in groups: those of one term, or those of
one term with one translation. A grouping is an array with each occurrence's group id.
"""

from typing import NamedTuple

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.spans import Spans
from multivec.jobs.terms.token_classes import TaggedSide

_LEFT = -1
_RIGHT = 1


class _SpansInLines(NamedTuple):
    """One side of the occurrences: a span for each, and the line around it."""

    side: TaggedSide
    spans: Spans
    lines: Spans

    def neighbours(self, offset: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the token that lies `offset` after each span, or before it if that is negative.

        The second array tells whether there is such a token in the line, and whether it may be part of a term.
        """
        edges = self.spans.starts if offset < 0 else self.spans.ends - 1
        tokens = (edges + offset).clip(self.lines.starts, self.lines.ends - 1)
        return tokens, (tokens == edges + offset) & self.side.is_usable[tokens]

    def has_negation_outside(self) -> np.ndarray:
        """Tell whether the rest of each line has a negation."""
        return self.lines.count_marked(self.side.is_negation) > self.spans.count_marked(self.side.is_negation)

    def are_explained(self, tokens: np.ndarray, other: "_SpansInLines", can_explain: np.ndarray) -> np.ndarray:
        """Tell whether each token is linked to a token outside the other side's span, which then accounts for it.

        Only the other side's tokens that are marked in `can_explain` count.
        """
        positions = self.side.best_link[tokens]
        partners = other.lines.starts + positions
        return (positions >= 0) & can_explain[partners] & ~other.spans.contain(partners)


class Occurrences:
    """The places where some terms have a translation. The occurrences of one term share an id in `term_ids`."""

    def __init__(self, terms: Spans, term_ids: np.ndarray, source: TaggedSide, target: TaggedSide) -> None:
        lines = source.line_of(terms.starts)
        self._terms = _SpansInLines(source, terms, Spans.of_lines(source, lines))
        self._term_ids = term_ids
        self._target = target
        self._target_lines = Spans.of_lines(target, lines)

    def extend(self, translations: Spans) -> Spans:
        """Take in each neighbour that a translation nearly always has, and that nothing around the term explains."""
        may_add_negation = ~self._terms.has_negation_outside()
        for direction in (_LEFT, _RIGHT):
            neighbours, is_eligible = self._eligible_neighbours(translations, direction)
            is_eligible &= may_add_negation | ~self._target.is_negation[neighbours]
            belongs = self._belong_to_translation(translations, neighbours, is_eligible)
            translations = translations.replaced(belongs, translations.including(neighbours))
        return translations

    def are_opposites(self, translations: Spans) -> np.ndarray:
        """Tell where one span includes a negation that stands outside the other, as with "found" and "bulunamadı".

        That Turkish word means "not found". Such a pair is recognised by the line of "found": it nearly always has a
        negation, which often stands right beside "found", and which nothing else in the Turkish line translates.
        """
        phrase_pair_ids = self._phrase_pair_ids(translations)
        pair_counts = _group_sizes(phrase_pair_ids)
        terms, translated = self._terms, self._in_lines(translations)
        are_opposites = np.zeros(len(phrase_pair_ids), bool)
        for this, other in ((terms, translated), (translated, terms)):
            lines_with_negation = _count_in_group(phrase_pair_ids, this.has_negation_outside())
            is_negated = _has_unexplained_negation(this, other)
            are_opposites |= (
                (lines_with_negation >= constants.NEARLY_ALWAYS * pair_counts)
                & (_count_in_group(phrase_pair_ids, is_negated) >= constants.OFTEN * pair_counts)
                & (_count_in_group(self._term_ids, is_negated) > 1)
            )
        return are_opposites

    def _in_lines(self, translations: Spans) -> _SpansInLines:
        return _SpansInLines(self._target, translations, self._target_lines)

    def _phrase_pair_ids(self, translations: Spans) -> np.ndarray:
        """Group the occurrences that have the same term and the same translation."""
        return _subgroups(self._term_ids, translations.hashes(self._target.lemmas))

    def _eligible_neighbours(self, translations: Spans, direction: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each translation's neighbour, and whether that one occurrence allows it to be taken in."""
        target, translated = self._target, self._in_lines(translations)
        neighbours, is_usable = translated.neighbours(direction)
        # A link to a function word does not explain a content word. The aligner often gives a spare word to "the".
        is_explained = np.where(
            target.is_content[neighbours] & ~target.is_negation[neighbours],
            translated.are_explained(neighbours, self._terms, self._terms.side.is_content),
            translated.are_explained(neighbours, self._terms, self._terms.side.is_alphanumeric),
        )
        touches_translation = ~target.follows_space[translations.starts if direction == _LEFT else neighbours]
        is_right_kind = target.is_content[neighbours] | target.is_negation[neighbours] | touches_translation
        return neighbours, is_usable & is_right_kind & ~is_explained

    def _belong_to_translation(
        self, translations: Spans, neighbours: np.ndarray, is_eligible: np.ndarray
    ) -> np.ndarray:
        """Tell which eligible neighbours recur so regularly that they are part of the translation."""
        target, term_ids = self._target, self._term_ids
        is_negation = target.is_negation[neighbours]
        words = np.where(is_negation, -1, target.lemmas[neighbours])  # all negations count as one word
        phrase_pair_ids = self._phrase_pair_ids(translations)
        times_beside_translation = _count_in_group(_subgroups(phrase_pair_ids, words), is_eligible)
        times_with_term = _count_in_group(_subgroups(term_ids, words), is_eligible)

        # The neighbour may be one of a few, as "instalační" is followed by "program" or "systém" for "installer".
        is_common = is_eligible & (times_beside_translation >= constants.OFTEN * _group_sizes(phrase_pair_ids))
        is_common &= times_beside_translation >= constants.MIN_RECURRENCES
        times_completed = np.maximum(_count_in_group(phrase_pair_ids, is_common) * is_common, times_beside_translation)
        is_nearly_always_there = times_completed >= constants.NEARLY_ALWAYS * _group_sizes(phrase_pair_ids)
        recurs = times_with_term >= constants.MIN_RECURRENCES
        # An article is nearly always beside its noun too, but it is beside many other words as well.
        is_spaced_content = target.is_content[neighbours] & target.follows_space[neighbours]
        neighbour_counts = np.bincount(target.lemmas)[target.lemmas[neighbours]]
        is_specific = times_with_term >= constants.MIN_NEIGHBOUR_SPECIFICITY * neighbour_counts
        return is_eligible & is_nearly_always_there & recurs & (is_specific | is_negation | is_spaced_content)


def _has_unexplained_negation(this: _SpansInLines, other: _SpansInLines) -> np.ndarray:
    """Tell whether a negation stands beside each span, with only function words between, and has no counterpart."""
    other_lacks_negation = ~other.has_negation_outside()
    is_negated = np.zeros(len(other_lacks_negation), bool)
    for direction in (_LEFT,) if this.side.is_english else (_LEFT, _RIGHT):  # English negates what follows
        is_in_reach = other_lacks_negation.copy()
        for distance in range(1, constants.MAX_NEGATION_DISTANCE + 1):
            tokens, is_usable = this.neighbours(direction * distance)
            is_in_reach &= is_usable
            is_explained = this.are_explained(tokens, other, other.side.is_content)
            is_negated |= is_in_reach & this.side.is_negation[tokens] & ~is_explained
            is_in_reach &= ~this.side.is_content[tokens]
    return is_negated


def _subgroups(group_ids: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Split the groups by a value. Two items get the same id if they have the same group and the same value."""
    _, value_ids = np.unique(values, return_inverse=True)
    _, subgroup_ids = np.unique(group_ids << 32 | value_ids, return_inverse=True)  # both ids in one integer
    return subgroup_ids


def _group_sizes(group_ids: np.ndarray) -> np.ndarray:
    """Give each item the size of its group."""
    return np.bincount(group_ids)[group_ids]


def _count_in_group(group_ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Give each item the number of marked items in its group."""
    return np.bincount(group_ids, marks)[group_ids]
