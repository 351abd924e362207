"""The sizes of units, so that 5 miles can equal 8 km. A unit goes by its CLDR identifier, such as `length-mile`.

Babel has the units' names but not their sizes, so the sizes are listed here. Other units are not compared.
"""

import math

_PREFIXES = {
    "nano": 1e-9,
    "micro": 1e-6,
    "milli": 1e-3,
    "centi": 1e-2,
    "deci": 1e-1,
    "": 1.0,
    "hecto": 1e2,
    "kilo": 1e3,
    "mega": 1e6,
    "giga": 1e9,
    "tera": 1e12,
    "peta": 1e15,
}
_PREFIXED_UNITS = [
    ("length", "meter"),
    ("mass", "gram"),
    ("volume", "liter"),
    ("duration", "second"),
    ("digital", "byte"),
    ("frequency", "hertz"),
    ("power", "watt"),
    ("electric", "ampere"),
]
_DAY = 86_400

# Each size is in the base unit of its dimension, which is the part of the identifier before the first hyphen.
_NON_METRIC_SIZES = {
    "area-acre": 4046.86,
    "area-square-foot": 0.0929,
    "area-square-mile": 2.59e6,
    "length-foot": 0.3048,
    "length-inch": 0.0254,
    "length-mile": 1609.34,
    "length-nautical-mile": 1852,
    "length-yard": 0.9144,
    "mass-ounce": 28.35,
    "mass-pound": 453.6,
    "mass-ton": 907_185,
    "speed-mile-per-hour": 0.447,
    "temperature-fahrenheit": 5 / 9,
    "volume-fluid-ounce": 0.02957,
    "volume-gallon": 3.785,
    "volume-gallon-imperial": 4.546,
}
SIZES: dict[str, float] = {
    f"{dimension}-{prefix}{unit}": size for dimension, unit in _PREFIXED_UNITS for prefix, size in _PREFIXES.items()
}
SIZES |= _NON_METRIC_SIZES | {
    "area-hectare": 1e4,
    "area-square-kilometer": 1e6,
    "area-square-meter": 1,
    "concentr-percent": 0.01,
    "concentr-permille": 0.001,
    "digital-bit": 1 / 8,
    "digital-gigabit": 1e9 / 8,
    "digital-kilobit": 1e3 / 8,
    "digital-megabit": 1e6 / 8,
    "dose-unit": 1,  # the international unit, which CLDR lacks
    "duration-day": _DAY,
    "duration-hour": 3600,
    "duration-minute": 60,
    "duration-month": 30.44 * _DAY,
    "duration-week": 7 * _DAY,
    "duration-year": 365.25 * _DAY,
    "mass-tonne": 1e6,
    "speed-kilometer-per-hour": 1 / 3.6,
    "speed-meter-per-second": 1,
    "temperature-celsius": 1,
}
CURRENCY = "currency"  # the dimension of a unit such as `currency-EUR`

_FAHRENHEIT_AT_FREEZING = 32
_TOLERANCE = 0.05  # A converted amount may be off by this share.
_ROUNDING_TOLERANCE = 0.25  # A whole number may be off by 0.5 through rounding, but by no more than this share.


def dimension_of(unit: str) -> str:
    return unit.partition("-")[0]


def is_conversion(amount: float, unit: str, other_amount: float, other_unit: str) -> bool:
    """Tell whether one amount is the other in another unit, as a translator would round it."""
    if unit == other_unit or dimension_of(unit) != dimension_of(other_unit) or dimension_of(unit) == CURRENCY:
        return False
    in_other_unit, other_in_unit = _converted(amount, unit, other_unit), _converted(other_amount, other_unit, unit)
    return _is_near(in_other_unit, other_amount) or _is_near(other_in_unit, amount)


def _converted(amount: float, unit: str, target: str) -> float:
    return (amount - _zero_of(unit)) * SIZES[unit] / SIZES[target] + _zero_of(target)


def _zero_of(unit: str) -> float:
    return _FAHRENHEIT_AT_FREEZING if unit == "temperature-fahrenheit" else 0


def _is_near(exact: float, written: float) -> bool:
    rounding = min(0.5, _ROUNDING_TOLERANCE * max(abs(written), 1)) if written.is_integer() else 0
    return math.isclose(exact, written, rel_tol=_TOLERANCE, abs_tol=rounding)
