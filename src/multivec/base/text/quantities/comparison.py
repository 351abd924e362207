"""Match the quantities of a text with those of its translation.

Each step takes away the quantities that it can account for. What is left on both sides is a changed number, and what
is left on one side is a missing one.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from itertools import product
from typing import NamedTuple

from multivec.base.text.quantities.affixes import folded
from multivec.base.text.quantities.equality import (
    HALF,
    are_converted,
    are_equal,
    are_equal_with_foreign_separators,
    are_same_hour,
    are_same_year,
    differ_only_in_zeros,
    have_same_amount,
    may_be_equal,
    year_of,
)
from multivec.base.text.quantities.notation import notation_of
from multivec.base.text.quantities.reading import (
    CalendarWord,
    Quantity,
    read_calendar_words,
    read_quantities,
    read_spelt,
)
from multivec.base.text.quantities.units import CURRENCY, dimension_of

_DIGIT = re.compile(r"[\d¼-¾⅐-⅞]")
_MOST_NUMBERS = 100  # Matching takes quadratic time, so a text with more numbers only has its digits compared.
_LARGEST_IMPLIED = 2  # Numbers up to this one may be translated as words such as "no", "a", "once" or "both".
_LAST_DAY = 31  # of a month
# A translator may confuse the dimensions within each group: doses are in mg, ml or IU, and fees in percent or money.
_CONFUSABLE = ({"mass", "volume", "dose"}, {"concentr", CURRENCY})


class MismatchKind(Enum):
    NUMBER = auto()  # Each side has a number that the other lacks.
    MISSING = auto()  # One side has a number that the other lacks.
    UNIT = auto()  # The same number has another unit or currency.
    DATE = auto()  # Each side names a month or a weekday that the other lacks.


class Mismatch(NamedTuple):
    kind: MismatchKind
    is_certain: bool  # No usual way of translating explains it.
    first: str  # the quantity as the first text writes it, or empty if that text lacks it
    second: str  # the same for the second text


class _TextQuantities:
    """One text, and those of its quantities that are not yet accounted for."""

    def __init__(self, text: str, lang: str) -> None:
        self.text, self.notation = text, notation_of(lang)
        self.quantities = read_quantities(text, self.notation) if _DIGIT.search(text) else []
        self.unmatched = list(self.quantities)

    def calendar_words(self) -> list[CalendarWord]:
        return read_calendar_words(self.text, self.notation)

    def drop(self, is_explained: Callable[[Quantity], bool]) -> None:
        self.unmatched = [quantity for quantity in self.unmatched if not is_explained(quantity)]


def compare_quantities(first: str, second: str, langs: Sequence[str]) -> list[Mismatch]:
    """List the ways in which the quantities of two texts differ. Each text is read in its own language."""
    one, other = _TextQuantities(first, langs[0]), _TextQuantities(second, langs[1])
    if max(len(one.quantities), len(other.quantities)) > _MOST_NUMBERS:
        return _compare_digits(one, other)
    mismatches = list(_changed_dates(one, other))
    if one.quantities or other.quantities:
        mismatches += _match_amounts(one, other)
    if one.unmatched or other.unmatched:
        _match_parts(one, other)
        for side, opposite in ((one, other), (other, one)):
            _match_years(side, opposite)
            _drop_parts_of_names(side, opposite)
        # Each pair has the first text's quantity first, whichever of the two is in words.
        spelt = [*_match_words(one, other), *((a, b) for b, a in _match_words(other, one))]
        # A number in words is found by its stem, so its unit is not certain evidence.
        changed = [mismatch for a, b in spelt if not are_equal(a, b) for mismatch in _changed_unit(a, b)]
        mismatches += [mismatch._replace(is_certain=False) for mismatch in changed]
        mismatches += _leftovers(one, other)
    return mismatches


def _compare_digits(one: _TextQuantities, other: _TextQuantities) -> list[Mismatch]:
    firsts, seconds = ({re.sub(r"\D", "", each.digits) for each in side.quantities} for side in (one, other))
    if firsts <= seconds or seconds <= firsts:
        return []
    return [Mismatch(MismatchKind.NUMBER, False, min(firsts - seconds), min(seconds - firsts))]


def _take_pairs(
    one: _TextQuantities, other: _TextQuantities, fit: Callable[[Quantity, Quantity], bool]
) -> list[tuple[Quantity, Quantity]]:
    """Take away the pairs of quantities that fit each other, in the order of the texts."""
    pairs = []
    for quantity in list(one.unmatched):
        if partner := next((candidate for candidate in other.unmatched if fit(quantity, candidate)), None):
            pairs.append((quantity, partner))
            one.unmatched.remove(quantity)
            other.unmatched.remove(partner)
    return pairs


def _match_amounts(one: _TextQuantities, other: _TextQuantities) -> Iterator[Mismatch]:
    """Pair up the quantities by ever looser tests, and yield a mismatch for each pair that still differs."""
    # Quantities with the same unit pair up first, so that one without a unit cannot take their partners.
    pairs = _take_pairs(one, other, lambda a, b: are_equal(a, b) and bool(a.units & b.units))
    pairs_with_a_bare_number = _take_pairs(one, other, are_equal)
    yield from _swapped_numbers(pairs_with_a_bare_number)
    for a, b in pairs + pairs_with_a_bare_number:
        if {a.day_periods, b.day_periods} == {frozenset({"am"}), frozenset({"pm"})}:
            yield Mismatch(MismatchKind.UNIT, False, f"{a.text} {min(a.day_periods)}", f"{b.text} {min(b.day_periods)}")
        if _has_lost_sign(a, b, other) or _has_lost_sign(b, a, one):
            yield Mismatch(MismatchKind.NUMBER, False, "-" * a.is_negative + a.text, "-" * b.is_negative + b.text)
    if not (one.unmatched and other.unmatched):
        return
    _take_pairs(one, other, are_converted)
    for a, b in _take_pairs(one, other, have_same_amount):
        yield from _changed_unit(a, b)
    for a, b in _take_pairs(one, other, are_equal_with_foreign_separators):
        if a.units and b.units:  # A reader may well take 1,250 mg for 1.25 mg.
            yield Mismatch(MismatchKind.NUMBER, False, a.text, b.text)
    _take_pairs(one, other, are_same_hour)
    for a, b in _take_pairs(one, other, lambda a, b: a.has_scale != b.has_scale and differ_only_in_zeros(a, b)):
        unscaled, its_side = (b, other) if a.has_scale else (a, one)
        if its_side.notation.is_known:
            # A scale word that CLDR lacks may follow the number, unless the same unit stands there.
            is_certain = bool(a.units & b.units) and not unscaled.text[-1].isdigit()
            yield Mismatch(MismatchKind.NUMBER, is_certain, a.text, b.text)


def _swapped_numbers(pairs: list[tuple[Quantity, Quantity]]) -> Iterator[Mismatch]:
    """Find a unit that moved to another number, as from "2 tablets every 8 hours" to "8 tablets every 2 hours"."""
    for (a, _), (_, b) in product(pairs, pairs):
        if a.units & b.units and not a.amounts & b.amounts:
            yield Mismatch(MismatchKind.NUMBER, False, a.text, b.text)
            return


def _changed_unit(a: Quantity, b: Quantity) -> Iterator[Mismatch]:
    """Yield a mismatch for one amount in two units, if the units have the same dimension or confusable ones.

    It is uncertain for currencies, since a price may have been localised on purpose. A unit of an unrelated dimension
    is not reported, since that is usually an ordinary word that was taken for a unit.
    """
    dimensions, other_dimensions = ({dimension_of(unit) for unit in quantity.units} for quantity in (a, b))
    shared = dimensions & other_dimensions
    if shared or any(dimensions & group and other_dimensions & group for group in _CONFUSABLE):
        yield Mismatch(MismatchKind.UNIT, bool(shared - {CURRENCY}), a.text, b.text)


def _has_lost_sign(quantity: Quantity, partner: Quantity, partners_side: _TextQuantities) -> bool:
    if not quantity.is_negative or partner.has_dash:
        return False
    return partners_side.notation.minus_word not in folded(partners_side.text)


def _match_parts(one: _TextQuantities, other: _TextQuantities) -> None:
    """Match dates, times and lists part by part, as in 03/10/2016 and 10.3.2016.

    A number counts as matched only if all its parts are, so 0.5 is not 5. Taking away one that fails may leave
    another without its partner, so the test is repeated until all that remain pass.
    """
    sides = (one, other)
    months = [{word.number for word in side.calendar_words() if word.field == "month"} for side in sides]
    candidates = [list(side.unmatched) for side in sides]
    while True:
        parts = [[part for quantity in side for part in quantity.parts()] for side in candidates]
        passing = [_with_all_parts(candidates[index], parts[1 - index], months[1 - index]) for index in (0, 1)]
        if passing == candidates:
            break
        candidates = passing
    for side, matched in zip(sides, candidates, strict=True):
        side.drop(matched.__contains__)


def _with_all_parts(quantities: list[Quantity], other_parts: list[Quantity], months: set[int]) -> list[Quantity]:
    """Keep the quantities whose every part has a partner of its own, or is a month that the other side names."""
    unused = list(other_parts)

    def finds_partner(part: Quantity) -> bool:
        for other in unused:
            if are_equal(part, other) or are_same_hour(part, other) or are_same_year(part, other):
                unused.remove(other)
                return True
        is_named_month = not part.has_scale and bool(part.amounts & months)
        return is_named_month or part.digits == "00"  # The minutes of 17:00 need no partner.

    return [quantity for quantity in quantities if all(map(finds_partner, quantity.parts()))]


def _match_years(side: _TextQuantities, opposite: _TextQuantities) -> None:
    """Account for one side's years in the other's calendar, and for the century that Chinese adds to a decade."""
    for quantity in side.quantities:
        if not (year := year_of(quantity)):
            continue
        is_shortened = all(other.digits != quantity.digits for other in opposite.quantities)
        if year % 10 == 0 and is_shortened:  # The 1890s are 19世纪90年代.
            opposite.drop(lambda other, century=year // 100 + 1: other.digits == str(century))  # type: ignore[misc]
        if quantity not in side.unmatched:
            continue
        local_years = opposite.notation.local_years(year) - {year}
        if partner := next((other for other in opposite.unmatched if other.amounts & local_years), None):
            side.unmatched.remove(quantity)
            opposite.unmatched.remove(partner)
            # If two local years overlap this one, that calendar starts on another day, so its dates differ too.
            if len(local_years) > 1:
                for each in (side, opposite):
                    each.drop(lambda other: not other.units and max(other.amounts, default=0) <= _LAST_DAY)


def _drop_parts_of_names(side: _TextQuantities, opposite: _TextQuantities) -> None:
    """A name such as COVID-19 may be translated as a whole. Its number counts only if the other side has the name."""
    other_names = {quantity.name for quantity in opposite.unmatched}
    side.drop(lambda quantity: bool(quantity.name) and quantity.name not in other_names)


def _match_words(side: _TextQuantities, opposite: _TextQuantities) -> Iterator[tuple[Quantity, Quantity]]:
    """Take away the numbers that the other side spells out, and give each with its partner."""
    for quantity in list(side.unmatched):
        spelt = [each for amount in quantity.amounts for each in read_spelt(amount, opposite.text, opposite.notation)]
        if spelt:
            side.unmatched.remove(quantity)
            yield quantity, max(spelt, key=partial(are_equal, quantity))


def _leftovers(one: _TextQuantities, other: _TextQuantities) -> Iterator[Mismatch]:
    """Report the unmatched quantities: as changed if both sides have some, and otherwise as missing."""
    if one.unmatched and other.unmatched:
        is_certain = len(one.unmatched) == len(other.unmatched) and any(
            not may_be_equal(a, b) for a, b in zip(one.unmatched, other.unmatched, strict=True)
        )
        yield Mismatch(MismatchKind.NUMBER, is_certain, _listed(one.unmatched), _listed(other.unmatched))
        return
    for side, opposite in ((one, other), (other, one)):
        side.drop(lambda quantity, opposite=opposite: _is_implied(quantity, opposite))  # type: ignore[misc]
    if one.unmatched or other.unmatched:
        yield Mismatch(MismatchKind.MISSING, False, _listed(one.unmatched), _listed(other.unmatched))


def _is_implied(quantity: Quantity, opposite: _TextQuantities) -> bool:
    """Tell whether a number needs no partner, because it is small, or repeats or converts one on the other side."""
    is_small = bool(quantity.readings) and min(quantity.amounts) <= _LARGEST_IMPLIED and not quantity.has_scale
    # "A day", "both days" and "half a mile" need no number, but 2 mg does.
    is_measured = any(dimension_of(unit) != "duration" for unit in quantity.units) and not quantity.amounts & {HALF, 1}
    if is_small and not is_measured:
        return True
    return any(are_equal(quantity, other) or are_converted(quantity, other) for other in opposite.quantities)


def _listed(quantities: list[Quantity]) -> str:
    return ", ".join(quantity.text for quantity in quantities)


def _changed_dates(one: _TextQuantities, other: _TextQuantities) -> Iterator[Mismatch]:
    first_words = one.calendar_words()
    if not (any(word.is_sure for word in first_words) and (second_words := other.calendar_words())):
        return
    for field in ("month", "weekday"):
        firsts, seconds = ([word for word in words if word.field == field] for words in (first_words, second_words))
        lost, added = _lacking(firsts, seconds), _lacking(seconds, firsts)
        if lost and added:
            # A changed weekday is uncertain, since "Friday night" is rightly "die Nacht zum Samstag".
            yield Mismatch(MismatchKind.DATE, field == "month", lost[0].text, added[0].text)


def _lacking(words: list[CalendarWord], others: list[CalendarWord]) -> list[CalendarWord]:
    """List the months or weekdays that have no partner among `others`, except those that may be other words."""
    numbers = [other.number for other in others]
    lacking = []
    for word in words:
        if word.number in numbers:
            numbers.remove(word.number)
        elif word.is_sure:
            lacking.append(word)
    return lacking
