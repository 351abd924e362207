"""Describe how a language writes quantities, according to the Unicode CLDR.

Babel supplies the decimal separators, scale words (thousand, million), units, currencies and calendar names. ICU
supplies what Babel lacks: numbers in words, and the years of other calendars.
"""

import datetime
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

import regex

from multivec.base.text.languages import language_named
from multivec.base.text.quantities.affixes import UNSPACED, Affixes, folded
from multivec.base.text.quantities.units import CURRENCY, SIZES

# Texts in any language borrow English symbols and words: mg, k, bn, million.
_ENGLISH = ("en", "en_GB")
# A text whose language is unknown may use the scale words of any of these.
_WIDESPREAD = (*_ENGLISH, "ar", "de", "es", "fr", "hi", "it", "ja", "ko", "pt", "ru", "tr", "zh", "zh_Hant")
# These are ICU's rule sets for numbers in words. If a language lacks one, ICU uses "numbering" in its place.
_RULE_SETS = ("numbering", "numbering-year", "cardinal-feminine", "cardinal-native", "ordinal", "ordinal-masculine")
# The names of these units are ambiguous in real text. For example, "ton" may mean a tonne.
_AMBIGUOUS_UNITS = {
    "mass-ton": ["mass-ton", "mass-tonne"],
    "temperature-generic": ["temperature-celsius", "temperature-fahrenheit"],
    "volume-gallon": ["volume-gallon", "volume-gallon-imperial"],
}
# Prescriptions use these names, which CLDR lacks.
_MEDICAL_UNITS = {
    "dose-unit": ["iu", "i.u", "ui", "u.i", "units"],
    "mass-microgram": ["mcg", "ug"],
    "volume-milliliter": ["cc"],
}
_SHORTEST_CURRENCY_WORD = 3  # characters
_SHORTEST_INFLECTED = 4  # letters of a month's name; "mai" with an ending would be "main" or "maison"


class CalendarName(NamedTuple):
    field: str  # "month" or "weekday"
    number: int
    is_abbreviation: bool
    is_capitalised: bool


@cache
def notation_of(lang: str) -> "Notation":
    from babel import Locale, UnknownLocaleError

    subtags = (language_named(lang) or "").split("-")
    for length in range(len(subtags), 0, -1):
        try:
            return Notation(Locale.parse("_".join(subtags[:length])))
        except (ValueError, UnknownLocaleError):
            continue
    return Notation(None)


class Notation:
    """The way in which one locale writes numbers, units and dates. Each table is built on first use.

    Without a locale, a text is read as English, but with either decimal separator.
    """

    def __init__(self, locale: Any) -> None:
        from babel import Locale

        self.is_known = locale is not None
        self._locale = locale or Locale("en")
        self.decimal_sign: str | None = locale.number_symbols["latn"]["decimal"] if locale else None
        # Turkish writes five percent as %5.
        self.may_lead_with_percent: bool = not locale or locale.percent_formats[None].pattern.startswith("%")

    @cached_property
    def scales(self) -> Affixes[int]:
        """The scale words, each with its power of ten."""
        scales = _scale_words([str(self._locale)] if self.is_known else list(_WIDESPREAD))
        scales.fall_back_on(_scale_words(list(_ENGLISH)))
        return scales

    @cached_property
    def units(self) -> Affixes[str]:
        """The names and symbols of units and currencies."""
        units = Affixes[str]()
        for pattern, unit in [*_unit_patterns(self._locale), *_currency_patterns(self._locale)]:
            units.add(pattern, unit)
        if str(self._locale) != "en":
            units.fall_back_on(notation_of("en").units)
        return units

    @cached_property
    def day_periods(self) -> Affixes[str]:
        """The words that make a number a time of day, such as "pm" or "下午"."""
        periods = Affixes[str]()
        for width in ("abbreviated", "wide"):
            for period, name in self._locale.day_periods["format"][width].items():
                for spelling in (name, ".".join(name) if period in ("am", "pm") else name):  # pm is also p.m.
                    periods.add("{0}" + spelling, period)
                    periods.add(spelling + "{0}", period)
        return periods

    @cached_property
    def calendar_names(self) -> dict[str, CalendarName]:
        """The months and weekdays, by their folded names."""
        names = {}
        for field, table in (("weekday", self._locale.days), ("month", self._locale.months)):
            for context in ("format", "stand-alone"):
                for width in ("abbreviated", "wide"):
                    for number, name in table[context][width].items():
                        is_capitalised = name[:1].isupper()
                        names[folded(name).strip(".")] = CalendarName(field, number, width != "wide", is_capitalised)
        # CLDR lists at most two grammatical cases of a name. Without its last letter, it matches the others too.
        stems = {name[:-1]: meaning for name, meaning in names.items() if len(name[:-1]) > _SHORTEST_INFLECTED}
        return {name: meaning for name, meaning in (stems | names).items() if not name.isdigit()}

    @cached_property
    def calendar_pattern(self) -> regex.Pattern:
        """Matches a calendar name as group 1. A full name may have an ending, but an abbreviation may not."""
        alternatives = []
        for name in sorted(self.calendar_names, key=len, reverse=True):
            if UNSPACED.search(name):
                alternatives.append(rf"(?<!\d)({regex.escape(name)})")
            else:
                may_be_inflected = len(name) >= _SHORTEST_INFLECTED and not self.calendar_names[name].is_abbreviation
                ending = r"\p{L}{0,3}" if may_be_inflected else ""
                alternatives.append(rf"\b({regex.escape(name)}){ending}\b")
        return regex.compile(f"(?|{'|'.join(alternatives)})")  # The branch reset (?| makes every name group 1.

    @cached_property
    def minus_word(self) -> str:
        return _spelt(str(self._locale), -1).removesuffix(_spelt(str(self._locale), 1)).strip()

    def spellings(self, number: int) -> set[str]:
        """Give a number in words, as a cardinal and as an ordinal."""
        return {_spelt(str(self._locale), number, rules) for rules in _RULE_SETS}

    def local_years(self, year: int) -> set[int]:
        """Give the years of the language's usual calendar that overlap a Gregorian year: 2012 is 2555 in Thai."""
        days = (datetime.datetime(year, month, 15) for month in (1, 12))
        written = (_format(str(self._locale), "{value,date,y}").format({"value": day}) for day in days)
        return {int(regex.search(r"\d+", text)[0]) for text in written}


def _scale_words(locales: list[str]) -> Affixes[int]:
    from babel import Locale

    scales = Affixes[int]()
    for name in locales:
        for by_plural in Locale.parse(name).compact_decimal_formats.values():
            for by_size in by_plural.values():
                for size, form in by_size.items():
                    # The pattern "00 million" for the size "10000000" shows two digits, so its word means 10 ** 6.
                    pattern = form.pattern.partition(";")[0].replace("'", "")
                    scales.add(regex.sub("0+", "{0}", pattern), len(size) - pattern.count("0"))
        for power in (2, 3):  # Most compact formats lack a word for a hundred, and some lack one for a thousand.
            two, many = _spelt(name, 2), _spelt(name, 2 * 10**power)
            if many.startswith(two):
                scales.add("{0}" + many.removeprefix(two), power)
    return scales


def _unit_patterns(locale: Any) -> Iterator[tuple[str, str]]:
    # Babel has no public way to list a locale's patterns. It only formats with one of them.
    known = locale._data["unit_patterns"]
    for name in (SIZES.keys() | _AMBIGUOUS_UNITS.keys()) & set(known):
        patterns = [pattern for by_plural in known[name].values() for pattern in by_plural.values()]
        if locale.language == "en":  # People give symbols a plural, as in lbs and hrs.
            patterns += [f"{pattern}s" for pattern in patterns if regex.search(r"[ }][a-z]{2}$", pattern)]
        yield from product(patterns, _AMBIGUOUS_UNITS.get(name, [name]))
    if locale.language == "en":
        yield from (("{0}" + name, unit) for unit, names in _MEDICAL_UNITS.items() for name in names)
    # "concentr-percent" is CLDR's name for the percent unit.
    yield regex.sub("[#,0]+", "{0}", locale.percent_formats[None].pattern), "concentr-percent"


def _currency_patterns(locale: Any) -> Iterator[tuple[str, str]]:
    from babel import Locale

    english = Locale("en")
    for code in _currencies_in_use():
        unit = f"{CURRENCY}-{code}"
        symbols = {code, *(each.currency_symbols.get(code, code) for each in (locale, english))}
        symbols |= {symbol.strip("ABCDEFGHIJKLMNOPQRSTUVWXYZ ") or symbol for symbol in symbols}  # $ may be CA$.
        yield from ((pattern, unit) for symbol in symbols for pattern in ("{0}" + symbol, symbol + "{0}"))
        for name in (locale.currencies.get(code, code), *locale._data["currency_names_plural"].get(code, {}).values()):
            # People write "dollars" for "US dollars".
            words = [word for word in regex.split(r"[ \-]", name) if len(word) >= _SHORTEST_CURRENCY_WORD]
            yield from (("{0}" + word, unit) for word in (name, *words))


@cache
def _currencies_in_use() -> set[str]:
    from babel.core import get_global

    periods = (period for history in get_global("territory_currencies").values() for period in history)
    return {code for code, _, end, is_tender in periods if is_tender and end is None}


@lru_cache(10_000)
def _spelt(locale: str, number: int, rules: str = "numbering") -> str:
    return folded(_format(locale, f"{{value,spellout,%spellout-{rules}}}").format({"value": number}))


@cache
def _format(locale: str, pattern: str) -> Any:
    from icu4py.messageformat import MessageFormat

    return MessageFormat(pattern, locale)
