"""Find the quantities of one text.

A *quantity* is a number with its unit and its *scale word*, such as "million". Where a text is ambiguous, a quantity
has several *readings*: "5m" may be 5 metres, 5 minutes or 5 million.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import regex

from multivec.base.text.quantities.affixes import UNSPACED, Affix, folded
from multivec.base.text.quantities.notation import Notation

_FRACTION = regex.compile(r"(?:(?P<whole>\d\d?) )?(?P<numerator>[1-7])/(?P<denominator>[2348])")
_NUMBER_FORMS = [
    rf"(?<![\d/.,]){_FRACTION.pattern}(?![\d/]|[.,]\d)",  # 1 1/2, but no part of the date 1/2/2024
    r"(?<!\d[.,])\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?",  # 1 250,5
    r"\d+(?:[.,٫٬]\d+)*",  # 1,250.5 or 10.3.2016
    r"(?<![^\s(])\.\d+",  # .5
]
_NUMBER = regex.compile(rf"(?=[\d.])(?:{'|'.join(_NUMBER_FORMS)})")  # The lookahead makes a search ten times as fast.

_LONGEST_NUMBER = 30  # characters; a longer one is a code, and is compared as it is written
_LARGEST_SPELT = 10**15  # A larger number is not looked for in words.
_LONGEST_SYMBOL = 2  # characters; a scale word this short, such as the m of 5m, may well be something else
_LONGEST_RANGE_WORD = 8  # characters between the two numbers of a range, as in "5 to 10"
# The next three patterns match backwards (?r) from the start of a number.
_NAME_BEFORE = regex.compile(r"(?r)([a-z]+)[-_]?")
# A minus sign starts a word, and may have a currency symbol after it. After another number, as in 5 -10, it is a dash.
_SIGN_BEFORE = regex.compile(r"(?r)(?<![^\s(\[=:\"“„«\p{Hiragana}\p{Han}])(?<![\d%].)[-−–]\p{Sc}?")
# Any dash may be meant as a minus sign, and so may the triangles of Japanese accounts.
_DASH_BEFORE = regex.compile(r"(?r)[\p{Pd}−▲△] ?\p{Sc}? ?")
_SEPARATOR = regex.compile(r"\D")
_ROUND_THOUSANDS = regex.compile(r"\D000$")
_HAN = regex.compile(r"\p{Han}")
_DECADE = regex.compile(r"(?:\d\d)?\d0s\b")  # The 1990s are not seconds.
_MINUTES_AFTER = regex.compile(r" ?[:h] ?[0-5]\d(?!\d)")  # as in 17:30 or 17 h 30


class Reading(NamedTuple):
    """One possible meaning of a quantity."""

    amount: Decimal  # the number times its scale
    units: frozenset[str] = frozenset()  # what the word or symbol beside the number may mean


@dataclass(eq=False, slots=True)
class Quantity:
    """A number in a text, with what the words around it say."""

    text: str  # the number with its scale word and unit, for messages
    digits: str  # the number alone, as it is written
    readings: list[Reading]
    value: Decimal | None = None  # the number without its scale, read with the separators of the text's language
    foreign_readings: tuple[Reading, ...] = ()  # if the number kept another language's separators: 1,250 in German
    has_scale: bool = False  # whether every reading has a scale word
    is_negative: bool = False
    has_dash: bool = False  # A dash before it may be a minus sign.
    is_hour: bool = False  # whether it is a time of day
    day_periods: frozenset[str] = frozenset()  # what the word beside an hour may mean, such as "pm"
    name: str = ""  # the letters that it is joined to, as in X200 or COVID-19
    units: frozenset[str] = field(init=False)  # those of all readings
    amounts: set[Decimal] = field(init=False)  # those of all readings

    def __post_init__(self) -> None:
        self.units = frozenset().union(*[reading.units for reading in self.readings])
        self.amounts = {reading.amount for reading in self.readings}

    def parts(self) -> list["Quantity"]:
        """Read the number as a date, a time or a list: 10.3.2016 is 10, 3 and 2016."""
        groups = _SEPARATOR.split(self.digits)
        is_amount = self.has_scale or (bool(self.units) and not self.is_hour and "duration-hour" not in self.units)
        if len(groups) == 1 or is_amount or len(self.digits) > _LONGEST_NUMBER:
            return [self]
        return [Quantity(group, group, [Reading(Decimal(group))], is_hour=self.is_hour) for group in groups]


class CalendarWord(NamedTuple):
    """The name of a month or a weekday in a text."""

    text: str
    field: str  # "month" or "weekday"
    number: int  # which month or weekday it is
    is_sure: bool  # An abbreviation such as "mar" may be another word, unless it stands beside a number.


class _NumberSpan(NamedTuple):
    """Where a number and its words stand, and the powers of ten and the units that those words may mean."""

    number: regex.Match
    start: int
    end: int
    meanings: list[tuple[int, frozenset[str]]]  # (power of ten, units) for each reading


def read_quantities(text: str, notation: Notation) -> list[Quantity]:
    text = folded(text)
    number_spans: list[_NumberSpan] = []
    for number in _NUMBER.finditer(text):
        number_spans.append(_span_of(number, text, notation, number_spans[-1].end if number_spans else 0))
    number_spans = _with_shared_words(number_spans, text)
    quantities = [_quantity_at(span, text, notation) for span in number_spans]
    return _with_sums_joined(quantities, number_spans, text)


def read_calendar_words(text: str, notation: Notation) -> list[CalendarWord]:
    words, lowered = [], folded(text)
    for match in notation.calendar_pattern.finditer(lowered):
        name = notation.calendar_names[match[1]]
        surroundings = lowered[max(match.start() - 3, 0) : match.end() + 3]
        is_beside_number = any(map(str.isdecimal, surroundings))
        lacks_capital = name.is_capitalised and match[1].capitalize() not in text and match[1].upper() not in text
        if lacks_capital and not is_beside_number:  # "may" in lower case is not the month.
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
        words, is_unspaced = spelling.replace("-", " ").split(), UNSPACED.search(spelling)
        if len(words) > 1 and words[0] in notation.spellings(1):  # "One million" is usually "a million".
            words = words[1:]
        # Inflection may change the last two letters.
        stems = words if is_unspaced else [word[: max(len(word) - 2, 3)] for word in words]
        if not all(stem in text for stem in stems):  # This spares most patterns, which are slow to compile.
            continue
        if is_unspaced:
            pattern = " ?".join(map(regex.escape, stems))
        else:
            pattern = r"\b" + r"\W*".join(regex.escape(stem) + r"\w*" for stem in stems)
        for match in regex.finditer(pattern, text):
            unit = notation.units.after(text, match.end())
            reading = Reading(amount, unit.meanings if unit else frozenset())
            yield Quantity(text[match.start() : unit.end if unit else match.end()], str(amount), [reading])


def _span_of(number: regex.Match, text: str, notation: Notation, taken_until: int) -> _NumberSpan:
    """Read the words around a number. Those before `taken_until` belong to the number before it."""

    def unless_taken(affix: Affix | None) -> Affix | None:
        return affix if affix and affix.start >= taken_until else None

    unit_before = unless_taken(notation.units.before(text, number.start()))
    scale = notation.scales.after(text, number.end()) or unless_taken(notation.scales.before(text, number.start()))
    if not scale and _HAN.match(text, number.end()):  # Chinese may put a word such as "more than" between: 500多万.
        scale = notation.scales.after(text, number.end() + 1)
        scale = scale and scale._replace(is_inflected=True)  # This marks it as doubtful.
    plain_unit = None if _DECADE.match(text, number.start()) else notation.units.after(text, number.end())
    affixes, meanings = [unit_before, scale, plain_unit], []

    def units_of(unit_after: Affix | None) -> frozenset[str]:
        unit = unit_before or unit_after
        return unit.meanings if unit else frozenset()

    if scale:
        powers, end = set(scale.meanings), max(scale.end, number.end())
        if (second := notation.scales.after(text, end)) and not _is_doubtful(second, text):  # as in 5千万
            powers, end = {power + more for power in powers for more in second.meanings}, second.end
        scaled_unit = notation.units.after(text, end)
        affixes += [second, scaled_unit]
        meanings += [(power, units_of(scaled_unit)) for power in powers]
    # The number also gets a reading without a scale if the scale word may be another word or the start of a unit.
    if not scale or _is_doubtful(scale, text) or (plain_unit and plain_unit.end >= scale.end):
        meanings.append((0, units_of(plain_unit)))
    spans = [number.span(), *((affix.start, affix.end) for affix in affixes if affix)]
    return _NumberSpan(number, min(start for start, _ in spans), max(end for _, end in spans), meanings)


def _is_doubtful(scale: Affix, text: str) -> bool:
    """Tell whether a scale word may be something else, because it is very short or only its stem was recognised."""
    word = text[scale.start : scale.end]
    return scale.is_inflected or (len(word) <= _LONGEST_SYMBOL and not UNSPACED.search(word))


def _with_shared_words(number_spans: list[_NumberSpan], text: str) -> list[_NumberSpan]:
    """Let the first number of "5 to 10 million" or "5 to 10,000" share the scale and the unit of the second."""
    shared = list(number_spans)
    for index, (span, following) in enumerate(pairwise(number_spans)):
        is_bare = span.end == span.number.end()
        if is_bare and following.start - span.end <= _LONGEST_RANGE_WORD:
            meanings = span.meanings + following.meanings
            if _ROUND_THOUSANDS.search(following.number[0]):  # The 5 of "5 to 10,000" may mean 5,000.
                meanings += [(power + 3, units) for power, units in following.meanings]
            shared[index] = span._replace(meanings=meanings)
    return shared


def _quantity_at(span: _NumberSpan, text: str, notation: Notation) -> Quantity:
    start, end = span.number.span()
    # The digits of other scripts become ASCII.
    if not (digits := span.number[0]).isascii():
        digits = "".join(str(int(char)) if char.isdecimal() else char for char in digits)
    digits = f"0{digits}" if digits.startswith(".") else digits
    values, foreign_values = _values_of(digits, notation.decimal_sign)

    def readings(numbers: list[Decimal]) -> list[Reading]:
        return [Reading(number.scaleb(power), units) for number in numbers for power, units in span.meanings]

    # Most numbers follow a word and a space, and so have neither a sign nor a name.
    stands_apart = start > 1 and text[start - 1] == " " and text[start - 2].isalpha()
    name = _NAME_BEFORE.match(text, 0, start) if span.start == start and not stands_apart else None
    day_period = notation.day_periods.before(text, start) or notation.day_periods.after(text, end)
    return Quantity(
        text[span.start : span.end],
        digits,
        readings(values),
        value=values[0] if values else None,
        foreign_readings=tuple(readings(foreign_values)),
        has_scale=all(power for power, _ in span.meanings),
        is_negative=not stands_apart and bool(_SIGN_BEFORE.match(text, 0, start)),
        has_dash=not stands_apart and bool(_DASH_BEFORE.match(text, 0, start)),
        is_hour=bool(day_period or _MINUTES_AFTER.match(text, end)),
        day_periods=day_period.meanings if day_period else frozenset(),
        name=name[1] if name else "",
    )


def _values_of(digits: str, decimal_sign: str | None) -> tuple[list[Decimal], list[Decimal]]:
    """Return a number's possible values in its own language, and those in one with the other decimal separator.

    In English, 1,250 gives ([1250], []), and 1,255 gives ([1255], [1.255]). A date such as 10.3.2016 has no value.
    """
    if len(digits) > _LONGEST_NUMBER:
        return [], []
    if digits.isdecimal():
        return [Decimal(digits)], []
    if fraction_parts := _FRACTION.fullmatch(digits):
        whole_part, numerator, denominator = (Decimal(part or 0) for part in fraction_parts.groups())
        return [whole_part + numerator / denominator], []
    groups, separators = _SEPARATOR.split(digits), _SEPARATOR.findall(digits.replace("٬", ",").replace("٫", "."))
    whole, fraction = Decimal("".join(groups)), Decimal(f"{''.join(groups[:-1])}.{groups[-1]}")
    can_be_whole = _are_thousands(groups) and len(set(separators)) == 1
    can_be_fraction = separators[-1] in ".," and (
        len(groups) == 2 or (_are_thousands(groups[:-1]) and separators[-1] not in separators[:-1])
    )
    if not (can_be_whole and can_be_fraction):
        if can_be_whole:
            return [whole], []
        return ([fraction] if can_be_fraction else []), []
    # Nobody writes 5 as 5.000 in a language where that is five thousand.
    fractions = [] if digits.endswith("0") else [fraction]
    if decimal_sign is None:
        return [whole, *fractions], []
    return ([fraction], [whole]) if separators[-1] == decimal_sign else ([whole], fractions)


def _are_thousands(groups: list[str]) -> bool:
    """Tell whether digit groups can be thousands. Middle groups may have two digits, as in India's 12,34,567."""
    first, *middle, last = groups
    return len(first) <= 3 and first[0] != "0" and len(last) == 3 and all(len(group) in (2, 3) for group in middle)


def _with_sums_joined(quantities: list[Quantity], number_spans: list[_NumberSpan], text: str) -> list[Quantity]:
    """Join numbers such as 1億2000万 or 1 लाख 20 हज़ार, in which each part fills the zeros of the one before."""
    joined = quantities[:1]
    for quantity, (before, span) in zip(quantities[1:], pairwise(number_spans), strict=True):
        head = joined[-1]  # the sum so far
        power = min(power for power, _ in before.meanings)
        is_adjacent = not text[before.end : span.start].strip() and not any(units for _, units in before.meanings)
        if power and is_adjacent and quantity.readings and min(quantity.amounts) < 10**power:
            sums = [Reading(amount + rest, units) for amount in head.amounts for rest, units in quantity.readings]
            joined[-1] = replace(head, text=f"{head.text} {quantity.text}", readings=sums, value=None)
        else:
            joined.append(quantity)
    return joined
