"""Match language tags (BCP 47) as users mean them: en, EN, en-US, en_US, eng and English are all English.

A *label* is whatever a user or a file wrote for a language. It may be a tag or a name, or mean no language at all.

langcodes takes 50 ms to import, so it is imported only when a label differs from the tag that it is compared with.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from multivec.base.errors import InputError

UNNAMED = "und"  # This is BCP 47's tag for an undetermined language.
UNNAMED_PAIR = ("src", "tgt")  # These name the sides of a parallel corpus whose languages were not given.
PLACEHOLDERS = frozenset({UNNAMED, *UNNAMED_PAIR})
# Error messages end with this advice on how to choose two languages.
CHOOSING_TWO = "--langs, or with --lang and --to, whichever the command has (in Python, langs=)"

# These are codes of major languages, but in a file they are more often ordinary words.
_EVERYDAY_WORDS = re.compile(
    "am|be|eu|is|km|lo|m[lrsy]|ne|or|pa|s[io]|t[eio]|zu"
    "|arm|bel|bos|bur|cat|chi|geo|ice|ka[nt]|lao|lit|ma[clry]|mon|ori|pan|per|rum|sin|som|tel|tir|ton"
)
# People often write these country codes for the language. No language has one of them as its code.
_COUNTRY_CODES = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "ua": "uk", "vn": "vi"}
_WELL_FORMED_TAG = re.compile(
    r"[a-z]{2,3}"  # language
    r"(-[a-z]{4})?"  # script
    r"(-[a-z]{2}|-\d{3})?"  # region
    r"(-[a-z\d]{5,8}|-\d[a-z\d]{3})*"  # variants
    r"(-x(-[a-z\d]{1,8})+)?"  # private use
)


class _Meaning(NamedTuple):
    """What a label says, however it is spelt."""

    language: str
    script: str  # the stated script, or else the language's likeliest one
    details: frozenset[str]  # the stated script, region and variants


def matching_tags(wanted: str, available: Iterable[str]) -> list[str]:
    """List the available tags that can stand for the wanted one, best first.

    The tags must be of the same language and script. A tag without details, such as zh, also matches another script.
    If any tags are more general or more specific than the wanted one, only those are returned. Otherwise those of
    other regions are.
    """
    wanted_meaning = _meaning(wanted)
    same_language = [tag for tag in dict.fromkeys(available) if _meaning(tag).language == wanted_meaning.language]
    candidates = [tag for tag in same_language if _meaning(tag).script == wanted_meaning.script]
    if not candidates:
        candidates = [tag for tag in same_language if not (_meaning(tag).details and wanted_meaning.details)]
    # Two tags are nested if one only adds details to the other, as en-US does to en.
    nested = [
        tag
        for tag in candidates
        if _meaning(tag).details <= wanted_meaning.details or wanted_meaning.details <= _meaning(tag).details
    ]
    # The wanted tag itself comes first, and then its other spellings.
    return sorted(nested, key=lambda tag: (tag != wanted, _meaning(tag) != wanted_meaning)) or candidates


def match_language(wanted: str, available: Collection[str]) -> str | None:
    """Return the available tag that the user means, or None if none matches or several match equally well."""
    if wanted in available:
        return wanted
    tags = matching_tags(wanted, available)
    return tags[0] if len(tags) == 1 or (tags and _meaning(tags[0]) == _meaning(wanted)) else None


def common_names(tags: Iterable[str], apart: Iterable[Collection[str]] = ()) -> dict[str, str]:
    """Map each tag to the first tag that means the same language, so that their corpora are merged.

    pt merges with pt-BR, unless there is also a pt-PT. The tags within each group of `apart`, such as the two sides of
    a parallel corpus, are never merged.
    """
    tags, apart = list(dict.fromkeys(tags)), list(apart)
    names: dict[str, str] = {}
    for tag in tags:
        family = [other for other in tags if other == tag or are_one_language(other, tag)]
        must_stay_apart = any(len({*group} & {*family}) > 1 for group in apart)
        if must_stay_apart or not _are_nested(family):
            family = [other for other in family if _meaning(other) == _meaning(tag)]
        # A tag must not get the name of one that it has to stay apart from.
        taken = {names.get(other) for group in apart if tag in group for other in group}
        names[tag] = tag if family[0] in taken else family[0]
    return names


@lru_cache(1000)
def language_named(label: str) -> str | None:
    """Return the tag that a label in a file may stand for, in its usual spelling, or None if it names no language."""
    from langcodes import Language, standardize_tag, tag_is_valid

    from multivec.base.text.language_names import has_speakers

    code, *details = _subtags(label)
    tag = "-".join([code, *details])
    if code in PLACEHOLDERS or not (_WELL_FORMED_TAG.fullmatch(tag) and tag_is_valid(tag)):
        return None
    if len(code) == 2:  # Withdrawn codes such as in, mo and sh are refused. tl is still widely used.
        is_plausible = standardize_tag(code)[:2] == code or code == "tl"
    else:  # Nearly any three letters are the code of some language, even "the", "and" and "for".
        is_plausible = _has_script(tag) or has_speakers(standardize_tag(_meaning(code).language).partition("-")[0])
    return str(Language.get(tag, normalize=False)) if is_plausible else None


def is_unmistakable(label: str) -> bool:
    """Tell whether a label names a language and cannot be an ordinary word, as "to", "my" and "cat" can."""
    from langcodes.language_lists import CLDR_LANGUAGES

    if not (tag := language_named(label)):
        return False
    first_part = re.split("[-_]", label.lower())[0]
    is_major = _meaning(label).language in CLDR_LANGUAGES | {"no"} and not _EVERYDAY_WORDS.fullmatch(first_part)
    is_a_name = len(first_part) > 3  # A code has at most three letters.
    return is_major or is_a_name or _has_script(tag)


def short_tag(tag: str) -> str:
    """Shorten en-US to en. In a language with several scripts the region implies the script, so zh-TW stays."""
    from langcodes import Language

    if not (standard := language_named(tag)):
        return _subtags(tag)[0]
    meaning = _meaning(standard)
    has_one_script = Language.get(meaning.language).assume_script().script == meaning.script
    return standard.split("-")[0] if has_one_script else standard


def short_tags(first: str, second: str) -> tuple[str, str]:
    """Shorten the tags of a parallel corpus. en-US and de-DE become en and de, but en-US and en-GB stay."""
    if not are_one_language(first, second):
        return short_tag(first), short_tag(second)
    return language_named(first) or first, language_named(second) or second


def are_one_language(first: str, second: str) -> bool:
    """Tell whether two labels differ at most in script, region or variant, as en-US and en-GB do."""
    return _meaning(first).language == _meaning(second).language


def checked_tag(lang: object) -> str:
    """Check a user's `lang` argument, and return it without surrounding spaces."""
    if not isinstance(lang, str) or not lang.strip():
        raise InputError(f'a language is a tag such as "en" or "pt-BR", not {lang!r:.80}')
    return lang.strip()


def checked_pair(langs: object) -> tuple[str, str]:
    """Check a user's `langs` argument, which is two tags or one string such as "en,de"."""
    parts = langs.split(",") if isinstance(langs, str) else langs
    tags = list(parts) if isinstance(parts, Iterable) else []
    if len(tags) != 2:
        raise InputError(f"langs must be two languages, such as en,de, not {langs!r}")
    return checked_tag(tags[0]), checked_tag(tags[1])


def _subtags(label: str) -> list[str]:
    """Split a label into lower-case subtags, with codes in place of names."""
    words = re.split("[-_]", label.strip().lower())
    words[0] = _COUNTRY_CODES.get(words[0], words[0])
    if re.fullmatch("[a-z]{0,3}", words[0]):
        return words
    from multivec.base.text.language_names import leading_language, leading_script_or_region

    if not (named := leading_language(words)):
        return words
    subtags, words = named
    while words:  # More names may follow, as in Serbian-Latin-Serbia.
        codes, words = leading_script_or_region(words) or (words[:1], words[1:])
        subtags += codes
    return subtags


@lru_cache(1000)
def _meaning(label: str) -> _Meaning:
    from langcodes import Language, tag_is_valid

    code, *details = _subtags(label)
    if code in PLACEHOLDERS or not (code.isascii() and tag_is_valid(code)):
        return _Meaning(code, "", frozenset(details))
    standard = str(Language.get(code).prefer_macrolanguage())
    if "-" not in standard:  # Dari (prs) becomes fa-AF, but whoever names it wants it kept apart from Persian.
        code = standard
    tag = "-".join([code, *details])
    stated = Language.get(tag if tag.isascii() and tag_is_valid(tag) else code)
    script = stated.maximize().script or ""
    if code == "pt" and stated.territory:  # Translators keep its two standards apart, as they do scripts.
        script += "-BR" if stated.territory == "BR" else "-PT"
    return _Meaning(code, script, frozenset(details))


def _are_nested(tags: list[str]) -> bool:
    """Tell whether, of any two tags, one covers the other."""
    return all(_covers(one, other) or _covers(other, one) for one in tags for other in tags if one != other)


def _covers(general: str, specific: str) -> bool:
    """Tell whether one tag includes another, as zh includes every Chinese and zh-Hant includes zh-TW."""
    wide, narrow = _meaning(general), _meaning(specific)
    return not wide.details or (wide.script == narrow.script and wide.details - {wide.script.lower()} <= narrow.details)


def _has_script(tag: str) -> bool:
    """Tell whether a tag states its script, which is a second subtag of four letters, as in zh-Hant."""
    return bool(re.match(r"(?i)[a-z]+-[a-z]{4}\b", tag))
