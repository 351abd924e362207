"""Turn the names of languages, scripts and countries into BCP 47 subtags, with the data of CLDR.

A language may be named in any language: German, Deutsch, allemand. Babel keeps each language's names in a file of its
own, and reading them all takes about a second. So they are collected beforehand in `language_names.txt.gz`. Run this
module (`python -m multivec.base.text.language_names`) to make that file again from the installed Babel.
"""

import gzip
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

_TABLE = Path(__file__).with_name("language_names.txt.gz")  # Each line has a normalised name, a tab and a tag.
_LONGEST_NAME = 6  # No name has more words.
_NORMALISED = str.maketrans({"’": "'", "-": " ", "(": None, ")": None, ",": None})
# Babel lacks these everyday names.
_OTHER_LANGUAGE_NAMES = {
    "azeri": "az",
    "bahasa indonesia": "id",
    "bengali": "bn",
    "cambodian": "km",
    "castilian": "es",
    "chichewa": "ny",
    "english uk": "en-gb",
    "farsi": "fa",
    "hokkien": "nan",
    "irish gaelic": "ga",
    "laotian": "lo",
    "mandarin": "cmn",
    "modern greek": "el",
    "pushto": "ps",
    "sepedi": "nso",
    "sinhalese": "si",
    "slovene": "sl",
    "sotho": "st",
    "uighur": "ug",
    "valencian": "ca",
}
_OTHER_REGION_NAMES = {"hong kong": "hk", "macao": "mo", "macau": "mo"}


def leading_language(words: list[str]) -> tuple[list[str], list[str]] | None:
    """Find the longest name of a language that the words begin with. Return its subtags and the remaining words."""
    for name, remaining in _leading_names(words):
        key = b"\n" + name.encode(errors="replace") + b"\t"
        if (start := _table().find(key)) >= 0:
            tag = _table()[start + len(key) : _table().index(b"\n", start + 1)]
            return tag.decode().split("-"), remaining
    return None


def leading_script_or_region(words: list[str]) -> tuple[list[str], list[str]] | None:
    """Do what `leading_language` does, for the English names of scripts and regions."""
    for name, remaining in _leading_names(words):
        if subtag := _scripts_and_regions().get(name):
            return [subtag], remaining
    return None


def has_speakers(language: str) -> bool:
    """Tell whether CLDR lists any country in which people speak the language."""
    return language in _spoken_languages()


def _leading_names(words: list[str]) -> list[tuple[str, list[str]]]:
    """List each (name, remaining words) that the words can be split into, with the longest name first.

    One or two ASCII letters are a code such as `de`, so they are not tried as a name.
    """
    lengths = range(min(len(words), _LONGEST_NAME), 0, -1)
    splits = [(_normalise(" ".join(words[:length])), words[length:]) for length in lengths]
    return [(name, remaining) for name, remaining in splits if not re.fullmatch("[a-z]{0,2}", name)]


def _normalise(name: str) -> str:
    return " ".join(name.casefold().translate(_NORMALISED).split())


@cache
def _table() -> bytes:
    """Read the table, with a line feed in front so that every name follows one."""
    return b"\n" + gzip.decompress(_TABLE.read_bytes())


@cache
def _scripts_and_regions() -> dict[str, str]:
    from babel import Locale

    english = Locale("en")
    scripts = {code: name for code, name in english.scripts.items() if not code.startswith("Z")}  # Zyyy is "Common".
    names = scripts | dict(english.territories)
    return {_normalise(name): code.lower() for code, name in names.items()} | _OTHER_REGION_NAMES


@cache
def _spoken_languages() -> set[str]:
    from babel.core import get_global

    return {
        tag.partition("_")[0]
        for languages in get_global("territory_languages").values()
        for tag, facts in languages.items()
        if facts["population_percent"] > 0
    }


def _collect_names() -> dict[str, str]:
    """Map each name of a language, in any of Babel's locales, to its tag.

    Where a name has several meanings, the English one wins, then a language's own name, then the most common.
    """
    from babel import localedata

    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    own_names, english_names = {}, {}
    for locale in sorted(localedata.locale_identifiers()):
        for code, name in sorted(localedata.load(locale, merge_inherited=False).get("languages", {}).items()):
            tag, name = code.lower().replace("_", "-"), _normalise(name)
            votes[name][tag] += 1
            if locale == "en":
                english_names[name] = tag
            elif locale.partition("_")[0] == code:
                own_names[name] = tag
    most_common = {name: tags.most_common(1)[0][0] for name, tags in votes.items()}
    return most_common | own_names | english_names | _OTHER_LANGUAGE_NAMES


def _write_table() -> None:
    lines = [f"{name}\t{tag}\n" for name, tag in sorted(_collect_names().items())]
    _TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    _write_table()
