"""Whether two texts have the same numbers, however their languages write them."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from multivec.base.text.measures import Conversion, conversions, has_unit

_NUMBER = re.compile(r"\d{1,3}(?:[ \xa0\u2009\u202f'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,，．٫٬]\d+)*")
_STEM = re.compile(r"(?<![A-Za-z])[A-Za-z]+(?=\d)")
_IN_WORD = re.compile(rf"({_STEM.pattern})(\d+)")
_MYRIADS = re.compile("[十百千万萬億亿兆만억조]")
_TWELVE_HOURS = re.compile(r"(?i)\d ?[ap]\.? ?m\b|o'clock|午[前後]|[下上]午")
_NEGATIVE = re.compile(  # but not a hyphen, or the dash of a range
    rf"(?<![^\s(\[=:\"“„«（\u3040-\u309f\u4e00-\u9fff])(?<![\d%].)[-−–－][$€£¥]?({_NUMBER.pattern})"
)
_DASHED = re.compile(rf"[-−–—‐‑－▲△] ?[$€£¥]? ?({_NUMBER.pattern})")
_MINUS = re.compile(r"(?i)\b(?:minus|moins|menos?|negativ\w*|below|минус)\b|マイナス|[零地]下|[负負]|영하")
_AMOUNT = re.compile(
    r"(?i)[$€£¥₹元円]|\b(?:usd|eur|gbp|chf|euros?|dollars?)\b|\d ?(?:%|per ?cent|[mb]illion|sec|hour|[kmgt](?:b|hz)\b)"
)
_MOST_COMPARED = 10_000
_LONGEST = 30  # digits; more are a code, to be compared as it is


class _Number(NamedTuple):
    written: str
    values: set[Decimal]  # 1,250 is either of two
    parts: list[str]  # and may be a date, a version or a list


class Unmatched(NamedTuple):
    """How many numbers of each side the other lacks."""

    first: int
    second: int


def unmatched_numbers(first: str, second: str) -> Unmatched:
    one, other = _NUMBER.findall(first), _NUMBER.findall(second)
    if one and other and (lost := _lost_signs(first, second) + _lost_signs(second, first)):
        return Unmatched(lost, lost)
    if sorted(one) == sorted(other):
        return Unmatched(0, 0)
    both, firsts, seconds = f"{first}\n{second}", Counter(one) - Counter(other), Counter(other) - Counter(one)
    stems = {*_STEM.findall(first)} & {*_STEM.findall(second)}
    for numbers, text in ((firsts, first), (seconds, second)):  # ARG1 has a number if ARG2 is on the other side
        numbers -= Counter(found[2] for found in _IN_WORD.finditer(text) if found[1] not in stems)
    if firsts.total() * seconds.total() > _MOST_COMPARED:
        return Unmatched(firsts.total(), seconds.total())
    powers = range(13) if _MYRIADS.search(both) else (0, 3, 6, 9)  # 2.5 million is 2,500,000

    def same_value(a: _Number, b: _Number) -> bool:
        if _are_versions(a.written, b.written) and not (_AMOUNT.search(both) or has_unit(both)):
            return False
        return any(max(x, y) == min(x, y).scaleb(power) for x in a.values for y in b.values for power in powers)

    def same_part(a: str, b: str) -> bool:
        short, long = sorted((a, b), key=len)
        is_hour = is_clock and len(long) < 3 and abs(int(a) - int(b)) == 12
        return a == b or is_hour or (_is_year(long) and long[2:] == short.zfill(2))

    is_clock = bool(_TWELVE_HOURS.search(both))
    left = _without_pairs(list(map(_read, firsts.elements())), list(map(_read, seconds.elements())), same_value)
    if all(left):
        left = _without_converted(*left, conversions(first, second))
        left = _without_converted(*left[::-1], conversions(second, first))[::-1]
    parts = [[part for number in side for part in number.parts if part != "0" or not is_clock] for side in left]
    return Unmatched(*map(len, _without_pairs(parts[0], parts[1], same_part)))


def _lost_signs(text: str, other: str) -> int:
    """How many of a text's negative numbers the other has with no sign, and no word for one."""
    if not (negative := _NEGATIVE.findall(text)) or _MINUS.search(other):
        return 0
    signed, dashed, every = (
        {re.sub(r"\D", "", number) for number in found}
        for found in (negative, _DASHED.findall(other), _NUMBER.findall(other))
    )
    return len(signed & every - dashed)


def _are_versions(one: str, other: str) -> bool:
    """2.10 and 2.1 are two, unless they are amounts. A decimal comma shows that they are."""
    short, long = sorted((one, other), key=len)
    return long == f"{short}0" and bool(re.fullmatch(r"\d+\.[1-9]", short))


def _without_converted(
    english: list[_Number], metric: list[_Number], ways: list[Conversion]
) -> tuple[list[_Number], list[_Number]]:
    def same(a: _Number, b: _Number) -> bool:
        return any(way.holds(float(x), float(y)) for way in ways for x in a.values for y in b.values)

    return _without_pairs(english, metric, same)


def _without_pairs(one: list[Any], other: list[Any], same: Callable[[Any, Any], bool]) -> tuple[list[Any], list[Any]]:
    left, other = [], list(other)
    for item in one:
        if (twin := next((twin for twin in other if same(item, twin)), None)) is None:
            left.append(item)
        else:
            other.remove(twin)
    return left, other


def _is_year(part: str) -> bool:
    return len(part) == 4 and part.startswith(("19", "20"))


def _read(number: str) -> _Number:
    number = "".join(str(int(char)) if char.isdecimal() else char for char in number)
    groups = re.split(r"\D", number)
    if len(number) > _LONGEST:
        return _Number(number, set(), ["".join(groups)])
    parts = [group.lstrip("0") or "0" for group in groups]
    values = {Decimal("".join(groups))} if len(groups) == 1 or _is_grouped(groups) else set()
    if len(groups) == 2 or (len(groups) > 2 and _is_grouped(groups[:-1])):
        values.add(Decimal(f"{''.join(groups[:-1])}.{groups[-1]}"))
    return _Number(number, values, parts)


def _is_grouped(groups: list[str]) -> bool:
    """In thousands, or as in India."""
    return len(groups[0]) <= 3 and len(groups[-1]) == 3 and all(len(group) in (2, 3) for group in groups[1:])
