"""Conversions between English and metric units that a translation may have made."""

import re
from typing import NamedTuple

_METRE = r"m\b|m[eèé]t(?:er|re|r[oi])|м\b|метр|米|メートル|미터"
_KILOMETRE = r"km|(?:k|ch|qu)il[oóô]m|км|километр|公里|千米|キロ|킬로"
_CENTIMETRE = r"cm|[cz]ent[ií]m|см|сантиметр|厘米|公分|センチ|센티"
_MILLIMETRE = r"mm|mill?[ií]m|мм|миллиметр|毫米|ミリ|밀리"
_KILOGRAM = r"kg|(?:k|ch|qu)il[oi]|кг|килограмм|公斤|千克|キロ|킬로"
_GRAM = r"g\b|gram|г\b|грамм|克|グラム|그램"
_LITRE = r"l\b|lit[er]|л\b|литр|升|リットル|리터"
_MILLILITRE = r"ml|mill?il|мл|毫升|ミリ|밀리"
_DEGREE = r"[°º℃]|degr|grad|градус|度|摄氏|도"
_FEET, _INCHES, _OUNCES = r"(?:feet|foot|ft)\b", r"inch|in\.|[\"″]", r"ounce|(?:fl\.? ?)?oz\b"
_CLOSE, _ROUNDED = 0.05, 0.25  # how far apart two amounts may be; if one was rounded to a whole number


def _after_number(unit: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\d[\s-]?(?:{unit})")


class Conversion(NamedTuple):
    factor: float
    zero: float = 0  # in the English unit

    def holds(self, english: float, metric: float) -> bool:
        """Signs are not known here, and matter only to a temperature."""
        signs = (1, -1) if self.zero else (1,)
        return any(
            _is_near((a * english - self.zero) * self.factor, b * metric)
            or _is_near(b * metric / self.factor + self.zero, a * english)
            for a in signs
            for b in signs
        )


def _is_near(exact: float, written: float) -> bool:
    rounding = min(0.5, _ROUNDED * max(abs(written), 1)) if written.is_integer() else 0
    return abs(exact - written) <= max(_CLOSE * abs(written), rounding)


_CONVERSIONS = [
    (_after_number(english), _after_number(metric), Conversion(factor))
    for english, metric, factor in [
        (r"miles?\b|mi\b|mph", _KILOMETRE, 1.609),
        (r"miles?\b|mi\b", _METRE, 1609),
        (r"yards?\b|yds?\b", _METRE, 0.9144),
        (_FEET, _METRE, 0.3048),
        (_FEET, _CENTIMETRE, 30.48),
        (_INCHES, _CENTIMETRE, 2.54),
        (_INCHES, _MILLIMETRE, 25.4),
        (r"square f|sq\.? ?ft", rf"{_METRE}|m²|qm|quadratm|平方", 0.0929),
        (r"acres?\b", r"ha\b|he[ck]t|га\b|гектар|公顷|ヘクタール", 0.4047),
        (r"pounds?\b|lbs?\b", _KILOGRAM, 0.4536),
        (r"pounds?\b|lbs?\b", _GRAM, 453.6),
        (_OUNCES, _GRAM, 28.35),
        (_OUNCES, _MILLILITRE, 29.57),
        (r"gal(?:lons?)?\b", _LITRE, 3.785),
        (r"gal(?:lons?)?\b", _LITRE, 4.546),
    ]
] + [(_after_number(r"℉|(?:[°º] ?|degrees? )?F(?:ahrenheit)?\b"), _after_number(_DEGREE), Conversion(5 / 9, 32))]


def conversions(english: str, metric: str) -> list[Conversion]:
    """From the units of one text to those of the other. They go for all its numbers, as in "5 to 10 miles"."""
    return [way for one, other, way in _CONVERSIONS if one.search(english) and other.search(metric)]


def has_unit(text: str) -> bool:
    return any(unit.search(text) for *units, _ in _CONVERSIONS for unit in units)
