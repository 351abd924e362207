"""Language tags, matched as users mean them: en, EN, en-US, en_US, eng and English are all English.

langcodes takes 50 ms to import, so a tag that is spelt as the model spells it never reaches it.
"""

import itertools
import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from multivec.base.errors import InputError

UNNAMED = "und"  # BCP 47 for a language that nobody has named
UNNAMED_PAIR = ("src", "tgt")  # the sides of a parallel corpus whose languages nobody has named
PLACEHOLDERS = frozenset({UNNAMED, *UNNAMED_PAIR})
CHOOSING_TWO = "--langs in train, terms and clean, or --lang and --to in other commands (in Python, langs=)"

# Codes of major languages that a file more often holds as words.
_EVERYDAY = re.compile(
    "am|be|eu|is|km|lo|m[lrsy]|ne|or|pa|s[io]|t[eio]|zu"
    "|arm|bel|bos|bur|cat|chi|geo|ice|ka[nt]|lao|lit|ma[clry]|mon|ori|pan|per|rum|sin|som|tel|tir|ton"
)
# People often write these for the language. No language has them as its code.
_COUNTRIES = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "ua": "uk", "vn": "vi"}
_SUBTAGS = re.compile(r"(-[a-z]{4})?(-[a-z]{2}|-\d{3})?(-[a-z\d]{5,8}|-\d[a-z\d]{3})*(-x(-[a-z\d]{1,8})+)?")


class _Meaning(NamedTuple):
    """What a label says, however it is spelt."""

    language: str
    script: str  # as stated, or else the likeliest
    details: frozenset[str]  # the stated script, region and variants


@cache
def _names(kind: str) -> Any:
    """Searched directly, since `langcodes.find` goes by prefixes and takes Germany for German."""
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(str(data_filename(f"trie/{'und' if kind == 'language' else 'en'}/name_to_{kind}.marisa")))


def _subtags(label: str) -> list[str]:
    """In lower case, with codes in place of names."""
    words = re.split("[-_]", label.strip().lower())
    words[0] = _COUNTRIES.get(words[0], words[0])
    if re.fullmatch("[a-z]{0,3}", words[0]) or not (named := _leading_name(words, "language")):
        return words
    subtags, words = named
    while words:  # as in Serbian (Latin, Serbia)
        codes, words = _leading_name(words, "territory", "script") or (words[:1], words[1:])
        subtags += codes
    return subtags


def _leading_name(words: list[str], *kinds: str) -> tuple[list[str], list[str]] | None:
    """The subtags for the longest name that the words begin with, and the words after it."""
    from language_data.names import normalize_name

    for length, kind in itertools.product(range(min(len(words), 6), 0, -1), kinds):
        name = normalize_name(" ".join(words[:length]))
        codes = not re.fullmatch("[a-z]{0,2}", name) and _names(kind).get(name)
        if codes and not re.match(b"Z[a-z]", codes[0]):  # Zyyy, "common", is no script
            return codes[0].decode().lower().split("-"), words[length:]
    return None


@lru_cache(1000)
def _meaning(label: str) -> _Meaning:
    from langcodes import Language, tag_is_valid

    code, *details = _subtags(label)
    if code in PLACEHOLDERS or not (code.isascii() and tag_is_valid(code)):
        return _Meaning(code, "", frozenset(details))
    usual = str(Language.get(code).prefer_macrolanguage())
    code = code if "-" in usual else usual  # Dari is fa-AF, but whoever names it means more than Persian
    tag = "-".join([code, *details])
    stated = Language.get(tag if tag.isascii() and tag_is_valid(tag) else code)
    script = stated.maximize().script or ""
    if code == "pt" and stated.territory:  # translators keep its two standards apart, as they do scripts
        script += "-BR" if stated.territory == "BR" else "-PT"
    return _Meaning(code, script, frozenset(details))


def matching_tags(wanted: str, available: Iterable[str]) -> list[str]:
    """The tags that can stand for the wanted one, all in one script: itself, more general or special ones, sisters."""
    want = _meaning(wanted)
    related = {tag: have for tag in available if (have := _meaning(tag)).language == want.language}
    related = {tag: have for tag, have in related.items() if have.script == want.script} or {
        tag: have for tag, have in related.items() if not (have.details and want.details)
    }
    nested = [tag for tag, have in related.items() if have.details <= want.details or want.details <= have.details]
    return sorted(nested, key=lambda tag: (tag != wanted, related[tag] != want)) or list(related)


def match_language(wanted: str, available: Collection[str]) -> str | None:
    """The available tag that the user means, or None if there is none or the choice is open."""
    if wanted in available:
        return wanted
    tags = matching_tags(wanted, available)
    return tags[0] if len(tags) == 1 or (tags and _meaning(tags[0]) == _meaning(wanted)) else None


def common_names(tags: Iterable[str], apart: Iterable[Collection[str]] = ()) -> dict[str, str]:
    """For each tag, the first one that means the same. The tags of each group in `apart` never meet.

    pt meets pt-BR, but not if there is a pt-PT as well.
    """
    tags, apart = list(dict.fromkeys(tags)), list(apart)
    names: dict[str, str] = {}
    for tag in tags:
        family = [other for other in tags if other == tag or _meaning(other).language == _meaning(tag).language]
        if any(len({*group} & {*family}) > 1 for group in apart) or not all(
            _covers(one, other) or _covers(other, one) for one in family for other in family if one != other
        ):
            family = [other for other in family if _meaning(other) == _meaning(tag)]
        taken = {names.get(other) for group in apart if tag in group for other in group}
        names[tag] = tag if family[0] in taken else family[0]
    return names


def _covers(general: str, special: str) -> bool:
    """As zh covers every Chinese, and zh-Hant covers zh-TW."""
    one, other = _meaning(general), _meaning(special)
    return not one.details or (one.script == other.script and one.details - {one.script.lower()} <= other.details)


@lru_cache(1000)
def language_named(label: str) -> str | None:
    """The tag that a label found in a file may spell, in its usual form."""
    from langcodes import Language, standardize_tag, tag_is_valid

    code, *details = _subtags(label)
    tag = "-".join([code, *details])
    if code in PLACEHOLDERS or not (re.fullmatch(f"[a-z]{{2,3}}{_SUBTAGS.pattern}", tag) and tag_is_valid(tag)):
        return None
    if len(code) == 2:
        is_known = standardize_tag(code)[:2] == code or code == "tl"  # in, mo and sh are withdrawn
    else:  # nearly any three letters are the code of some language: the, and, for
        is_known = _has_script(tag) or Language.get(_meaning(code).language).speaking_population() > 0
    return str(Language.get(tag, normalize=False)) if is_known else None


def is_unmistakable(label: str) -> bool:
    """Whether a label names a language without being a word as well, as to, my and cat are."""
    from langcodes.language_lists import CLDR_LANGUAGES

    code = re.split("[-_]", label.lower())[0]
    is_major = _meaning(label).language in CLDR_LANGUAGES | {"no"} and not _EVERYDAY.fullmatch(code)
    return bool(tag := language_named(label)) and (is_major or len(code) > 3 or _has_script(tag or ""))


def _has_script(tag: str) -> bool:
    return bool(re.match(r"(?i)[a-z]+-[a-z]{4}\b", tag))


def short_tag(tag: str) -> str:
    """en-US is en. In a language of several scripts even the region tells which is meant, so zh-TW stays."""
    from langcodes import Language

    if not (usual := language_named(tag)):
        return _subtags(tag)[0]
    meaning = _meaning(usual)
    return usual.split("-")[0] if Language.get(meaning.language).assume_script().script == meaning.script else usual


def are_one_language(first: str, second: str) -> bool:
    """As en-US and en-GB are."""
    return _meaning(first).language == _meaning(second).language


def short_tags(first: str, second: str) -> tuple[str, str]:
    """en-US and de-DE are en and de; en-US and en-GB need their regions."""
    if not are_one_language(first, second):
        return short_tag(first), short_tag(second)
    return language_named(first) or first, language_named(second) or second


def checked_tag(lang: object) -> str:
    if not isinstance(lang, str) or not lang.strip():
        raise InputError(f'a language is a tag such as "en" or "pt-BR", not {lang!r:.80}')
    return lang.strip()


def checked_pair(langs: object) -> tuple[str, str]:
    tags = langs.split(",") if isinstance(langs, str) else list(langs) if isinstance(langs, Iterable) else []
    if len(tags) != 2:
        raise InputError(f"langs must be two languages, such as en,de, not {langs!r}")
    return checked_tag(tags[0]), checked_tag(tags[1])
