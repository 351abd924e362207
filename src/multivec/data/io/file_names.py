"""The languages that the names of files and folders tell."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from multivec.base.errors import warn
from multivec.base.system.files import PathLike, extension, unpacked_name
from multivec.base.text.languages import PLACEHOLDERS, is_unmistakable, language_named, match_language, short_tags
from multivec.data.io.formats import subtitles

_FORMATS = {"txt", "text", "tok", "raw", "csv", "tsv", "json", "jsonl", "dat", "out", "dev", "val", "md", "lc", "bpe"}
_FORMATS |= {*subtitles.EXTENSIONS, "po", "mo", "xls", "xlsx", "ods", "parquet", "arrow", "feather"}
_FORMATS |= {"html", "htm", "xhtml", "markdown", "mdx", "rst"}
_MODIFIERS = {"latin": "Latn", "latn": "Latn", "iqtelif": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
_MODIFIERS |= {"shaw": "Shaw", "valencia": "valencia"}
_TERM = re.compile("(?i)id|no|it|hr|mt|ml|pl|uk")  # as in strings_no_id or de_mt; they are languages only as in de-it
# The words of a name. A tag stays whole, as do those in lower case whose regions are spelt like languages.
_NAME_PART = re.compile(
    r"(?:[a-z]{2,3}[-_](?:[A-Z]{2}|Latn|Cyrl|Han[st]|Arab|Deva)"
    r"|(?i:pt[-_]br|zh[-_](?:cn|tw)|en[-_](?:us|gb|ca)|fr[-_](?:ca|be|ch)|nl[-_]be|de[-_]ch|es[-_]ar))(?![^\W_])"
    r"|[^\W_]+|\."
)


def locale_tag(name: str) -> str | None:
    """The tag of de, de_DE.UTF-8 or sr_RS@latin."""
    base, _, modifier = name.partition("@")
    code, *details = re.split("[-_]", base.partition(".")[0])
    added = _MODIFIERS.get(modifier.lower(), "")
    parts = [code, added, *details] if len(added) == 4 else [code, *details, added]
    return language_named("-".join(filter(None, parts))) if code else None


def stated_locale(name: str) -> str | None:
    """Where only a locale can stand, any code is one: ang and gez too, which elsewhere would pass for words."""
    code = re.fullmatch(r"([a-z]{2,3})([-_.@].+)?", name)
    return locale_tag(name) or (code[1] if code and code[1] not in PLACEHOLDERS else None)


def part_language(part: str) -> str | None:
    """Of any part of a path. Of three letters only the unmistakable count, since bak, bin and new are languages too."""
    return locale_tag(part) if "." not in part and (re.match(r"..(?![^-_@])", part) or is_unmistakable(part)) else None


def file_language(path: PathLike) -> str | None:
    """news.de, news.de.gz and news.de.txt are German."""
    extensions = [part for part in unpacked_name(path).split(".")[1:] if part not in _FORMATS]
    return part_language(extensions[-1]) if extensions and not table_languages(extensions[-1]) else None


def table_languages(path: PathLike) -> tuple[str, str] | None:
    """The two in a row, as in news.de-en.tsv, en_pt-BR.csv and English to German.xlsx."""
    parts = [part for part in _NAME_PART.findall(Path(path).name) if part.lower() != "to"]
    neighbours = [two for two in pairwise(parts) if all(map(part_language, two)) and any(map(is_unmistakable, two))]
    neighbours = [two for two in neighbours if "-".join(two) in Path(path).name or not any(map(_TERM.fullmatch, two))]
    found = _two_languages(neighbours)
    return short_tags(*found) if found and not match_language(found[0], found[1:]) else None


def catalogue_language(path: PathLike, header: str) -> str | None:
    """From de/LC_MESSAGES/app.mo, else from the header, else from de.po, app.de.po, app-pt_BR.po or de/app.po."""
    folder, stem = Path(path).absolute().parent, Path(unpacked_name(path)).stem
    if folder.name == "LC_MESSAGES":  # gettext goes by the folder, so a wrong header there is never noticed
        return stated_locale(folder.parent.name) or stated_locale(header)
    endings = [stem[start.end() :] for start in re.finditer(r"^|[-_.]", stem)]
    named = next(filter(None, map(part_language, [*endings, folder.name])), None)
    # A catalogue in sr@latin often has the header of the one that it was transliterated from.
    return named if named and "@" in folder.name + stem else stated_locale(header) or named


def language_in_name(path: PathLike, available: Collection[str]) -> str | None:
    """The one available language that a file's name mentions, as news.de, de.tsv and test_de.tsv do."""
    label = file_language(path)
    parts = [label] if label else filter(part_language, re.split(r"[\W_]", unpacked_name(path)))
    found = {match_language(part, available) for part in parts} - {None}
    return found.pop() if len(found) == 1 else None


def pair_languages(firsts: Sequence[str], seconds: Sequence[str]) -> tuple[str, str] | None:
    """Those that the names of each two files agree on."""
    found = set(map(_of_two_files, firsts, seconds))
    return found.pop() if len(found) == 1 else None


def folder_languages(firsts: Sequence[str], seconds: Sequence[str]) -> tuple[str, str] | None:
    """From the innermost folders that differ, as in en/index.html and de/index.html."""
    folders = [reversed(Path(paths[0]).parent.parts) if paths else () for paths in (firsts, seconds)]
    return _two_languages(_differences(*folders)[:1])


def _of_two_files(first: str, second: str) -> tuple[str, str] | None:
    """From two extensions, known languages or not, or from the one part in which two names differ."""
    ends = [file_language(path) or extension(path) for path in (first, second)]
    if ends[0] != ends[1] and all(re.fullmatch(r"[a-z]{2,3}([-_]\w+)*", end) and end not in _FORMATS for end in ends):
        return ends[0], ends[1]
    return _two_languages(_differences(*(re.split(r"[\W_]", unpacked_name(path)) for path in (first, second))))


def _differences(firsts: Iterable[str], seconds: Iterable[str]) -> list[tuple[str, str]]:
    return [(a, b) for a, b in zip(firsts, seconds, strict=False) if a != b]


def _two_languages(differences: list[tuple[str, str]]) -> tuple[str, str] | None:
    match [(part_language(a), part_language(b)) for a, b in differences]:
        case [(str(a), str(b))] if a != b:
            return a, b
    return None


def warn_of_other_marks(
    marks: Sequence[tuple[str, str | None]], chosen: Sequence[str], available: Collection[str]
) -> bool:
    """One warning for all inputs, each a name and its language, that are read as another of the available ones."""
    clashes = [
        f"{name} is marked as {marked} but is read as {lang}"
        for (name, label), lang in zip(marks, chosen, strict=False)
        if label and (marked := match_language(label, available)) not in (None, lang)
    ]
    if clashes:
        warn(f"{', and '.join(clashes)}; check lang and to (in training, langs), and the order of the inputs")
    return bool(clashes)
