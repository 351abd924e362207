"""Reading languages from the names of files and folders, such as news.de, news.de-en.tsv or de/LC_MESSAGES/app.mo."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from multivec.base.errors import warn
from multivec.base.system.files import PathLike, extension, unpacked_name
from multivec.base.text.languages import PLACEHOLDERS, is_unmistakable, language_named, match_language, short_tags
from multivec.data.io.formats import subtitles

# Extensions that name a format or a stage of processing. They are never languages.
_FORMAT_EXTENSIONS = {
    *("txt", "text", "tok", "raw", "dat", "out", "dev", "val", "lc", "bpe"),
    *("csv", "tsv", "json", "jsonl", "xls", "xlsx", "ods", "parquet", "arrow", "feather"),
    *("html", "htm", "xhtml", "md", "markdown", "mdx", "rst", "po", "mo"),
    *subtitles.EXTENSIONS,
}
# The BCP 47 subtag for each modifier of a POSIX locale, as in sr@latin.
_MODIFIER_SUBTAGS = {
    "latin": "Latn",
    "latn": "Latn",
    "iqtelif": "Latn",
    "cyrillic": "Cyrl",
    "devanagari": "Deva",
    "shaw": "Shaw",
    "valencia": "valencia",
}
# Codes that are usually words in a file's name, as in strings_no_id or de_mt. They count only with a hyphen: de-it.
_AMBIGUOUS_CODE = re.compile("(?i)id|no|it|hr|mt|ml|pl|uk")
# One word of a file's name, or a dot. A tag with a region or script, such as pt-BR or zh_Hant, stays whole.
_NAME_PART = re.compile(
    r"(?:[a-z]{2,3}[-_](?:[A-Z]{2}|Latn|Cyrl|Han[st]|Arab|Deva)"
    # A region in lower case counts only in these common tags, since it could be a second language, as in de-fr.
    r"|(?i:pt[-_]br|zh[-_](?:cn|tw)|en[-_](?:us|gb|ca)|fr[-_](?:ca|be|ch)|nl[-_]be|de[-_]ch|es[-_]ar))(?![^\W_])"
    r"|[^\W_]+|\."
)
# Two characters that are the whole text, or are followed by a region or modifier, as in de, de_DE and sr@latin.
_TWO_LETTER_CODE = re.compile(r"..(?![^-_@])")
# An extension that has the form of a language tag, whether or not the language is known.
_TAG_SHAPE = re.compile(r"[a-z]{2,3}([-_]\w+)*")


def locale_tag(name: str) -> str | None:
    """Convert a locale such as de, de_DE.UTF-8 or sr_RS@latin to a language tag."""
    locale, _, modifier = name.partition("@")
    code, *details = re.split("[-_]", locale.partition(".")[0])
    subtag = _MODIFIER_SUBTAGS.get(modifier.lower(), "")
    is_script = len(subtag) == 4  # A script comes before the region, and a variant after it.
    parts = [code, subtag, *details] if is_script else [code, *details, subtag]
    return language_named("-".join(filter(None, parts))) if code else None


def stated_locale(name: str) -> str | None:
    """Convert a name that is known to be a locale to a tag. Here even rare codes such as ang and gez are accepted."""
    if tag := locale_tag(name):
        return tag
    code = re.fullmatch(r"([a-z]{2,3})([-_.@].+)?", name)
    return code[1] if code and code[1] not in PLACEHOLDERS else None


def part_language(part: str) -> str | None:
    """Return the language that one part of a path names. Codes such as bak, bin and new are taken for words."""
    if "." not in part and (_TWO_LETTER_CODE.match(part) or is_unmistakable(part)):
        return locale_tag(part)
    return None


def file_language(path: PathLike) -> str | None:
    """Return the language in a file's extensions. news.de, news.de.gz and news.de.txt are German."""
    extensions = [part for part in unpacked_name(path).split(".")[1:] if part not in _FORMAT_EXTENSIONS]
    return part_language(extensions[-1]) if extensions and not table_languages(extensions[-1]) else None


def table_languages(path: PathLike) -> tuple[str, str] | None:
    """Return the two languages that stand side by side in a name, as in news.de-en.tsv or English to German.xlsx."""
    name = Path(path).name

    def are_languages(parts: tuple[str, str]) -> bool:
        if not (all(map(part_language, parts)) and any(map(is_unmistakable, parts))):
            return False
        return "-".join(parts) in name or not any(map(_AMBIGUOUS_CODE.fullmatch, parts))

    words = [word for word in _NAME_PART.findall(name) if word.lower() != "to"]
    langs = _only_language_pair(list(filter(are_languages, pairwise(words))))
    return short_tags(*langs) if langs and not match_language(langs[0], langs[1:]) else None


def catalogue_language(path: PathLike, header: str) -> str | None:
    """Return the language of a gettext catalogue. `header` is the value of its Language field.

    The folder of de/LC_MESSAGES/app.mo comes first, then the header, and then a name such as de.po, app.de.po,
    app-pt_BR.po or de/app.po.
    """
    folder, stem = Path(path).absolute().parent, Path(unpacked_name(path)).stem
    if folder.name == "LC_MESSAGES":  # gettext goes by the folder, so a wrong header there is never noticed.
        return stated_locale(folder.parent.name) or stated_locale(header)
    # The endings of app-pt_BR are app-pt_BR, pt_BR and BR.
    endings = [stem[separator.end() :] for separator in re.finditer(r"^|[-_.]", stem)]
    from_name = next(filter(None, map(part_language, [*endings, folder.name])), None)
    # A catalogue in sr@latin often has the header of the one that it was transliterated from.
    if from_name and "@" in folder.name + stem:
        return from_name
    return stated_locale(header) or from_name


def language_in_name(path: PathLike, available: Collection[str]) -> str | None:
    """Return the one available language that a file's name mentions, as news.de, de.tsv and test_de.tsv do."""
    from_extension = file_language(path)
    parts = [from_extension] if from_extension else filter(part_language, _name_words(path))
    matches = {match_language(part, available) for part in parts} - {None}
    return matches.pop() if len(matches) == 1 else None


def pair_languages(firsts: Sequence[str], seconds: Sequence[str]) -> tuple[str, str] | None:
    """Return the languages of two sides' files, if the names of every two paired files give the same ones."""
    pairs = set(map(_languages_of_two_files, firsts, seconds))
    return pairs.pop() if len(pairs) == 1 else None


def folder_languages(firsts: Sequence[str], seconds: Sequence[str]) -> tuple[str, str] | None:
    """Return the languages of the innermost folders that differ, as in en/index.html and de/index.html."""
    folders = [reversed(Path(paths[0]).parent.parts) if paths else () for paths in (firsts, seconds)]
    return _only_language_pair(_differences(*folders)[:1])


def _languages_of_two_files(first: str, second: str) -> tuple[str, str] | None:
    """Return two files' extensions if they look like different tags, or else the one word in which the names differ."""
    tags = file_language(first) or extension(first), file_language(second) or extension(second)
    if tags[0] != tags[1] and all(_TAG_SHAPE.fullmatch(tag) and tag not in _FORMAT_EXTENSIONS for tag in tags):
        return tags
    return _only_language_pair(_differences(_name_words(first), _name_words(second)))


def _name_words(path: PathLike) -> list[str]:
    return re.split(r"[\W_]", unpacked_name(path))


def _differences(firsts: Iterable[str], seconds: Iterable[str]) -> list[tuple[str, str]]:
    return [(first, second) for first, second in zip(firsts, seconds, strict=False) if first != second]


def _only_language_pair(pairs: list[tuple[str, str]]) -> tuple[str, str] | None:
    """Return the languages if there is exactly one pair of name parts, and they name two different languages."""
    if len(pairs) != 1:
        return None
    first, second = map(part_language, pairs[0])
    return (first, second) if first and second and first != second else None


def warn_of_other_marks(
    marks: Sequence[tuple[str, str | None]], chosen: Sequence[str], available: Collection[str]
) -> bool:
    """Warn once if inputs are read in another language than their file names claim, and return whether any are.

    Args:
        marks: The name of each input, and the language that its file name claims.
        chosen: The language that each input is read in.
        available: The model's languages. A claim to any other is ignored.
    """
    conflicts = [
        f"{name} is marked as {claimed} but is read as {lang}"
        for (name, tag), lang in zip(marks, chosen, strict=False)
        if tag and (claimed := match_language(tag, available)) not in (None, lang)
    ]
    if conflicts:
        warn(f"{', and '.join(conflicts)}; check lang and to (in training, langs), and the order of the inputs")
    return bool(conflicts)
