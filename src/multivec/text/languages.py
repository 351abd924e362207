"""Language tags, matched as users mean them: en, EN, en-US, en_US, eng and English are all English."""

import re
from collections.abc import Iterable

UNNAMED = "und"  # BCP 47 for a language that nobody has named
UNNAMED_PAIR = ("src", "tgt")  # the sides of a parallel corpus whose languages nobody has named
CHOOSING_TWO = "--langs in train, or --lang and --to in other commands (in Python, langs=)"

# ISO 639-1
_CODES = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en
    eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka
    kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng
    nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su
    sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()  # noqa: SIM905
)
_OTHER_NAMES = {
    "ar": "ara arabic",
    "bg": "bul bulgarian",
    "bn": "ben bengali",
    "ca": "catalan",
    "cs": "ces cze czech",
    "da": "dan danish",
    "de": "deu ger german deutsch allemand",
    "el": "ell gre greek",
    "en": "eng english englisch anglais",
    "es": "spa spanish español spanisch espagnol",
    "et": "est estonian",
    "fa": "fas persian",
    "fi": "fin finnish",
    "fr": "fra fre french français französisch",
    "he": "heb hebrew",
    "hi": "hin hindi",
    "hr": "hrv croatian",
    "hu": "hun hungarian",
    "id": "ind indonesian",
    "it": "ita italian italiano",
    "ja": "jpn japanese",
    "ko": "kor korean",
    "lt": "lithuanian",
    "lv": "lav latvian",
    "nl": "nld dut dutch nederlands",
    "no": "nor norwegian",
    "pl": "pol polish polski",
    "pt": "por portuguese português",
    "ro": "ron romanian",
    "ru": "rus russian русский",
    "sk": "slk slovak",
    "sl": "slv slovenian",
    "sr": "srp serbian",
    "sv": "swe swedish",
    "sw": "swa swh swahili",
    "ta": "tam tamil",
    "th": "tha thai",
    "tr": "tur turkish",
    "uk": "ukr ukrainian",
    "ur": "urd urdu",
    "vi": "vie vietnamese",
    "zh": "zho cmn chinese",
}
_CODE_OF = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}


def _subtags(tag: str) -> list[str]:
    language, *rest = re.split("[-_]", tag.strip().lower())
    return [_CODE_OF.get(language, language), *rest]


def matching_tags(wanted: str, available: Iterable[str]) -> list[str]:
    """The tags that can stand for the wanted one: itself, then more general or special ones; else its sisters."""
    want = _subtags(wanted)
    related = {tag: have for tag in available if (have := _subtags(tag))[0] == want[0]}
    nested = [tag for tag, have in related.items() if set(have) <= set(want) or set(want) <= set(have)]
    return sorted(nested, key=lambda tag: (tag != wanted, related[tag] != want)) or list(related)


def match_language(wanted: str, available: Iterable[str]) -> str | None:
    """The available tag that the user means, or None if there is none or the choice is open."""
    tags = matching_tags(wanted, available)
    return tags[0] if len(tags) == 1 or (tags and _subtags(tags[0]) == _subtags(wanted)) else None


def language_named(label: str) -> str | None:
    """The tag that an extension or a column's heading spells, in its usual form, if it spells one."""
    language, *rest = _subtags(label)
    if language not in _CODES or not re.fullmatch(r"(-[a-z]{4})?(-[a-z]{2}|-\d{3})?", "-".join(["", *rest])):
        return None
    typed = re.split("[-_]", label.strip().lower())[0]
    subtags = [part.title() if len(part) == 4 else part.upper() for part in rest]
    return "-".join([typed if len(typed) == 3 else language, *subtags])


def is_widespread(tag: str) -> bool:
    """Many rare languages' codes are everyday words: to, my, so, be."""
    return _subtags(tag)[0] in _OTHER_NAMES


def without_region(tag: str) -> str:
    return re.split("[-_]", tag.strip().lower())[0]


def short_tags(first: str, second: str) -> tuple[str, str]:
    """en-US and de-DE are en and de; en-US and en-GB need their regions."""
    short = without_region(first), without_region(second)
    return short if short[0] != short[1] else (language_named(first) or first, language_named(second) or second)
