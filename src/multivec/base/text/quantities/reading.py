"""Finding the quantities of one text. Where a text is ambiguous, as "5m" is, a quantity has several readings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import regex

from multivec.base.text.quantities.affixes import UNSPACED, Affix, folded
from multivec.base.text.quantities.notation import Notation

_FRACTION = regex.compile(r"(?:(?P<whole>\d\d?) )?(?P<numerator>[1-7])/(?P<denominator>[2348])")
_NUMBER = regex.compile(
    "|".join(
        [
            rf"(?<![\d/.,]){_FRACTION.pattern}(?![\d/]|[.,]\d)",  # 1 1/2, but no part of the date 1/2/2024
            r"(?<!\d[.,])\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?",  # 1 250,5
            r"\d+(?:[.,٫٬]\d+)*",  # 1,250.5 or 10.3.2016
            r"(?<![^\s(])\.\d+",  # .5
        ]
    )
)

_LONGEST_NUMBER = 30  # characters; a longer one is a code, and is compared as it is written
_LARGEST_SPELT = 10**15
_LONGEST_SYMBOL = 2  # characters; a shorter scale word, such as the m of 5m, may well be something else
_LONGEST_RANGE_WORD = 8  # characters between the two numbers of a range, as in "5 to 10"
_NAME_BEFORE = regex.compile(r"(?r)([a-z]+)[-_]?")
_SIGN_BEFORE = regex.compile(r"(?r)(?<![^\s(\[=:\"“„«\p{Hiragana}\p{Han}])(?<![\d%].)[-−–]\p{Sc}?")
_DASH_BEFORE = regex.compile(r"(?r)[\p{Pd}−▲△] ?\p{Sc}? ?")
_HAN = regex.compile(r"\p{Han}")
_DECADE = regex.compile(r"(?:\d\d)?\d0s\b")  # The 1990s are not seconds.
_MINUTES_AFTER = regex.compile(r" ?[:h] ?[0-5]\d(?!\d)")


class Reading(NamedTuple):
    amount: Decimal
    units: frozenset[str] = frozenset()  # what the word or sign beside the number may mean


@dataclass(frozen=True, eq=False)
class Quantity:
    text: str  # the number with its scale word and unit, for messages
    digits: str  # the number alone, as it is written
    readings: list[Reading]
    value: Decimal | None = None  # of the digits alone, in the text's own language
    foreign_readings: tuple[Reading, ...] = ()  # if the number kept another language's separators: 1,250 in German
    has_scale: bool = False
    is_negative: bool = False
    has_dash: bool = False  # A dash before it may be a minus sign.
    is_hour: bool = False
    day_periods: frozenset[str] = frozenset()  # what the word beside an hour may mean, such as "pm"
    name: str = ""  # the letters that it is joined to, as in X200 or COVID-19

    @property
    def units(self) -> frozenset[str]:
        return frozenset().union(*(reading.units for reading in self.readings))

    @property
    def amounts(self) -> set[Decimal]:
        return {reading.amount for reading in self.readings}

    def parts(self) -> list["Quantity"]:
        """Read the number as a date, a time or a list: 10.3.2016 is 10, 3 and 2016."""
        groups = regex.split(r"\D", self.digits)
        is_amount = self.has_scale or (bool(self.units) and not self.is_hour and "duration-hour" not in self.units)
        if len(groups) == 1 or is_amount or len(self.digits) > _LONGEST_NUMBER:
            return [self]
        return [Quantity(group, group, [Reading(Decimal(group))], is_hour=self.is_hour) for group in groups]


class CalendarWord(NamedTuple):
    text: str
    field: str  # "month" or "weekday"
    number: int
    is_sure: bool  # An abbreviation such as "mar" may be another word, unless it stands beside a number.


class _NumberSpan(NamedTuple):
    """Where a number and its words stand, and the powers of ten and the units that those words may mean."""

    number: regex.Match
    start: int
    end: int
    meanings: list[tuple[int, frozenset[str]]]


def read_quantities(text: str, notation: Notation) -> list[Quantity]:
    text = folded(text)
    places: list[_NumberSpan] = []
    for number in _NUMBER.finditer(text):
        places.append(_place_of(number, text, notation, places[-1].end if places else 0))
    places = _with_shared_words(places, text)
    quantities = [_quantity_at(place, text, notation) for place in places]
    return _with_sums_joined(quantities, places, text)


def read_calendar_words(text: str, notation: Notation) -> list[CalendarWord]:
    words, lowered = [], folded(text)
    for match in notation.calendar_pattern.finditer(lowered):
        name = notation.calendar_names[match[1]]
        is_beside_number = bool(regex.search(r"\d", lowered[max(match.start() - 3, 0) : match.end() + 3]))
        lacks_capital = name.is_capitalised and match[1].capitalize() not in text and match[1].upper() not in text
        if lacks_capital and not is_beside_number:  # "may" is no month.
            continue
        is_sure = is_beside_number or not name.is_abbreviation or bool(UNSPACED.search(match[1]))
        words.append(CalendarWord(match[0], name.field, name.number, is_sure and not lacks_capital))
    return words


def read_spelt(amount: Decimal, text: str, notation: Notation) -> Iterator[Quantity]:
    """Find where a text has a certain amount in words, such as "three" or "third"."""
    if amount != amount.to_integral_value() or amount > _LARGEST_SPELT:
        return
    text = folded(text)
    for spelling in sorted(notation.spellings(int(amount))):
        words = spelling.replace("-", " ").split()
        if len(words) > 1 and words[0] in notation.spellings(1):  # "One million" is usually "a million".
            words = words[1:]
        if UNSPACED.search(spelling):
            pattern = " ?".join(map(regex.escape, words))
        else:
            pattern = r"\b" + r"\W*".join(regex.escape(word[: max(len(word) - 2, 3)]) + r"\w*" for word in words)
        for match in regex.finditer(pattern, text):
            unit = notation.units.after(text, match.end())
            reading = Reading(amount, unit.meanings if unit else frozenset())
            yield Quantity(text[match.start() : unit.end if unit else match.end()], str(amount), [reading])


def _place_of(number: regex.Match, text: str, notation: Notation, taken_until: int) -> _NumberSpan:
    """Read the words around a number. Those before `taken_until` belong to the number before it."""

    def before(affix: Affix | None) -> Affix | None:
        return affix if affix and affix.start >= taken_until else None

    unit_before = before(notation.units.before(text, number.start()))
    scale = notation.scales.after(text, number.end()) or before(notation.scales.before(text, number.start()))
    if not scale and _HAN.match(text, number.end()):  # Chinese may put a word such as "more than" between: 500多万.
        scale = notation.scales.after(text, number.end() + 1)
        scale = scale and scale._replace(is_inflected=True)
    plain_unit = None if _DECADE.match(text, number.start()) else notation.units.after(text, number.end())
    affixes, meanings = [unit_before, scale, plain_unit], []

    def units_of(unit_after: Affix | None) -> frozenset[str]:
        unit = unit_before or unit_after
        return unit.meanings if unit else frozenset()

    if scale:
        powers, end = set(scale.meanings), max(scale.end, number.end())
        if (second := notation.scales.after(text, end)) and not _is_doubtful(second, text):  # as in 5千万
            powers, end = {power + more for power in powers for more in second.meanings}, second.end
        affixes += [second, scaled_unit := notation.units.after(text, end)]
        meanings += [(power, units_of(scaled_unit)) for power in powers]
    if not scale or _is_doubtful(scale, text) or (plain_unit and plain_unit.end >= scale.end):
        meanings.append((0, units_of(plain_unit)))
    spans = [number.span(), *((affix.start, affix.end) for affix in affixes if affix)]
    return _NumberSpan(number, min(start for start, _ in spans), max(end for _, end in spans), meanings)


def _is_doubtful(scale: Affix, text: str) -> bool:
    word = text[scale.start : scale.end]
    return scale.is_inflected or (len(word) <= _LONGEST_SYMBOL and not UNSPACED.search(word))


def _with_shared_words(places: list[_NumberSpan], text: str) -> list[_NumberSpan]:
    """Let the first number of "5 to 10 million" or "5 to 10,000" share the scale and the unit of the second."""
    shared = list(places)
    for index, (place, following) in enumerate(pairwise(places)):
        is_bare = place.end == place.number.end()
        if is_bare and following.start - place.end <= _LONGEST_RANGE_WORD:
            meanings = place.meanings + following.meanings
            if regex.search(r"\D000$", following.number[0]):
                meanings += [(power + 3, units) for power, units in following.meanings]
            shared[index] = place._replace(meanings=meanings)
    return shared


def _quantity_at(place: _NumberSpan, text: str, notation: Notation) -> Quantity:
    start, end = place.number.span()
    digits = "".join(str(int(char)) if char.isdecimal() else char for char in place.number[0])
    digits = f"0{digits}" if digits.startswith(".") else digits
    values, foreign_values = _values_of(digits, notation.decimal_sign)

    def readings(numbers: list[Decimal]) -> list[Reading]:
        return [Reading(number.scaleb(power), units) for number in numbers for power, units in place.meanings]

    name = _NAME_BEFORE.match(text, 0, start) if place.start == start else None
    day_period = notation.day_periods.before(text, start) or notation.day_periods.after(text, end)
    return Quantity(
        text[place.start : place.end],
        digits,
        readings(values),
        value=values[0] if values else None,
        foreign_readings=tuple(readings(foreign_values)),
        has_scale=all(power for power, _ in place.meanings),
        is_negative=bool(_SIGN_BEFORE.match(text, 0, start)),
        has_dash=bool(_DASH_BEFORE.match(text, 0, start)),
        is_hour=bool(day_period or _MINUTES_AFTER.match(text, end)),
        day_periods=day_period.meanings if day_period else frozenset(),
        name=name[1] if name else "",
    )


def _values_of(digits: str, decimal_sign: str | None) -> tuple[list[Decimal], list[Decimal]]:
    """Give what the digits mean in their own language, and what they would mean in one with the other decimal sign."""
    if fraction_parts := _FRACTION.fullmatch(digits):
        whole_part, numerator, denominator = (Decimal(part or 0) for part in fraction_parts.groups())
        return [whole_part + numerator / denominator], []
    groups, separators = regex.split(r"\D", digits), regex.findall(r"\D", digits.replace("٬", ",").replace("٫", "."))
    if len(digits) > _LONGEST_NUMBER:
        return [], []
    if not separators:
        return [Decimal(digits)], []
    whole, fraction = Decimal("".join(groups)), Decimal(f"{''.join(groups[:-1])}.{groups[-1]}")
    can_be_whole = _are_thousands(groups) and len(set(separators)) == 1
    can_be_fraction = separators[-1] in ".," and (
        len(groups) == 2 or (_are_thousands(groups[:-1]) and separators[-1] not in separators[:-1])
    )
    if not (can_be_whole and can_be_fraction):
        return [whole] if can_be_whole else [fraction] if can_be_fraction else [], []
    # Nobody writes 5 as 5.000 in a language where that is five thousand.
    fractions = [] if digits.endswith("0") else [fraction]
    if decimal_sign is None:
        return [whole, *fractions], []
    return ([fraction], [whole]) if separators[-1] == decimal_sign else ([whole], fractions)


def _are_thousands(groups: list[str]) -> bool:
    """Groups of two digits are Indian, as in 12,34,567."""
    first, *middle, last = groups
    return len(first) <= 3 and first[0] != "0" and len(last) == 3 and all(len(group) in (2, 3) for group in middle)


def _with_sums_joined(quantities: list[Quantity], places: list[_NumberSpan], text: str) -> list[Quantity]:
    """Join numbers such as 1億2000万 or 1 लाख 20 हज़ार, in which each part fills the zeros of the one before."""
    joined = quantities[:1]
    for quantity, (before, place) in zip(quantities[1:], pairwise(places), strict=True):
        head = joined[-1]
        power = min(power for power, _ in before.meanings)
        is_next = not text[before.end : place.start].strip() and not any(units for _, units in before.meanings)
        if power and is_next and quantity.readings and min(quantity.amounts) < 10**power:
            sums = [Reading(amount + rest, units) for amount in head.amounts for rest, units in quantity.readings]
            joined[-1] = replace(head, text=f"{head.text} {quantity.text}", readings=sums, value=None)
        else:
            joined.append(quantity)
    return joined
