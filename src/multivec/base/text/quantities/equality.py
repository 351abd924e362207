"""Tell whether two quantities are the same, in each of the ways in which a translation may write one."""

import re
from decimal import Decimal
from itertools import product

from multivec.base.text.quantities.reading import Quantity
from multivec.base.text.quantities.units import dimension_of, is_conversion

_YEARS = range(1000, 2200)  # Numbers in this range may be years.
HALF = Decimal("0.5")


def are_equal(a: Quantity, b: Quantity) -> bool:
    if not (a.readings and b.readings):  # A date or a code has no amount, so its digits are compared.
        return re.sub(r"\D", ".", a.digits) == re.sub(r"\D", ".", b.digits)
    return have_same_amount(a, b) and any(
        x.amount == y.amount and _have_compatible_units(x.units, y.units) for x, y in product(a.readings, b.readings)
    )


def _have_compatible_units(units: frozenset[str], other_units: frozenset[str]) -> bool:
    return not units or not other_units or bool(units & other_units)


def have_same_amount(a: Quantity, b: Quantity) -> bool:
    return not a.amounts.isdisjoint(b.amounts) and not _are_versions(a, b)


def _are_versions(a: Quantity, b: Quantity) -> bool:
    """Tell whether two equal amounts are really different versions, such as 2.1 and 2.10.

    A unit, a scale word or a decimal comma shows that they are amounts.
    """
    short, long = sorted((a.digits, b.digits), key=len)
    is_amount = a.units or b.units or a.has_scale or b.has_scale
    return long == f"{short}0" and bool(re.fullmatch(r"\d+\.[1-9]", short)) and not is_amount


def are_converted(a: Quantity, b: Quantity) -> bool:
    sign, other_sign = (-1 if quantity.is_negative else 1 for quantity in (a, b))
    return any(
        is_conversion(sign * float(x.amount), unit, other_sign * float(y.amount), other_unit)
        for x, y in product(a.readings, b.readings)
        for unit, other_unit in product(x.units, y.units)
    )


def are_equal_with_foreign_separators(a: Quantity, b: Quantity) -> bool:
    amounts, other_amounts = ({each.amount for each in (*q.readings, *q.foreign_readings)} for q in (a, b))
    return bool(amounts & other_amounts) and bool(a.foreign_readings or b.foreign_readings)


def are_same_hour(a: Quantity, b: Quantity) -> bool:
    """Tell whether two hours differ by 12, as 5 pm and 17:00 do."""
    if any(each.day_periods == {"am"} and 12 not in each.amounts for each in (a, b)):  # 12 am is 0:00 or 24:00.
        return False
    return (a.is_hour or b.is_hour) and any(abs(x - y) == 12 and max(x, y) <= 24 for x in a.amounts for y in b.amounts)


def differ_only_in_zeros(a: Quantity, b: Quantity) -> bool:
    return re.sub(r"\D", "", a.digits).strip("0") == re.sub(r"\D", "", b.digits).strip("0")


def year_of(quantity: Quantity) -> int | None:
    is_year = len(quantity.digits) == 4 and quantity.digits.isdigit() and int(quantity.digits) in _YEARS
    return int(quantity.digits) if is_year and not quantity.has_scale else None


def are_same_year(a: Quantity, b: Quantity) -> bool:
    """Tell whether one number is a year and the other its last two digits, as 1999 and 99 are."""
    short, long = sorted((a, b), key=lambda quantity: len(quantity.digits))
    are_amounts = any(dimension_of(unit) != "duration" for unit in a.units & b.units)  # 1250 mg is not 50 mg.
    return bool(year_of(long)) and long.digits[2:] == short.digits and not are_amounts


def may_be_equal(a: Quantity, b: Quantity) -> bool:
    """Tell whether two different numbers may mean the same in a way that is unknown here."""
    if a.value is not None and b.value is not None:
        smaller, larger = sorted((a.value, b.value))
        if larger - smaller == HALF and larger % 1 == HALF:
            return True  # 2.5 million may be "2 millions et demi".
    has_other_scale_word = a.has_scale and b.has_scale and a.value == b.value
    if a.units & b.units or (a.is_hour and b.is_hour) or has_other_scale_word:
        return False
    # It may be converted by an exchange rate, or into a unit whose name CLDR lacks: 50 km is "5 mil" in Swedish.
    return bool(a.units or b.units or a.is_hour or b.is_hour)
