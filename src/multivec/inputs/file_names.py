"""What the names of files say: their languages, and which of two folders' files belong together."""

import functools
import operator
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

from multivec.errors import InputError, warn
from multivec.inputs import subtitles
from multivec.system.files import PathLike, extension, unpacked_name
from multivec.text.languages import is_unmistakable, language_named, match_language

_FORMATS = {"txt", "text", "tok", "raw", "csv", "tsv", "json", "jsonl", "dat", "out", "dev", "val", "md", "lc", "bpe"}
_FORMATS |= {*subtitles.EXTENSIONS, "po", "mo", "xls", "xlsx", "ods", "parquet", "arrow", "feather"}
_FORMATS |= {"html", "htm", "xhtml", "markdown", "mdx", "rst"}


def _language(part: str) -> str | None:
    """Of three letters only the unmistakable count, since bak, bin and new are languages too."""
    return language_named(part) if re.match(r"..(?![^-_])", part) or is_unmistakable(part) else None


def file_language(path: PathLike) -> str | None:
    """news.de, news.de.gz and news.de.txt are German."""
    extensions = [part for part in unpacked_name(path).split(".")[1:] if part not in _FORMATS]
    return _language(extensions[-1]) if extensions else None


def language_in_name(path: PathLike, available: Collection[str]) -> str | None:
    """The one available language that a file's name mentions, as news.de, de.tsv and test_de.tsv do."""
    label = file_language(path)
    parts = [label] if label else filter(_language, re.split(r"[\W_]", unpacked_name(path)))
    found = {match_language(part, available) for part in parts} - {None}
    return found.pop() if len(found) == 1 else None


def pair_languages(first: str, second: str) -> tuple[str, str] | None:
    """From two extensions, known languages or not, or from the one part in which two names differ."""
    ends = [file_language(path) or extension(path) for path in (first, second)]
    if ends[0] != ends[1] and all(re.fullmatch(r"[a-z]{2,3}([-_]\w+)*", end) and end not in _FORMATS for end in ends):
        return ends[0], ends[1]
    parts = [re.split(r"[\W_]", unpacked_name(path)) for path in (first, second)]
    match [(_language(a), _language(b)) for a, b in zip(*parts, strict=False) if a != b]:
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


def matched_by_name(firsts: list[str], seconds: list[str]) -> tuple[dict[str, str], list[str]]:
    """For each first file, the second of the same name, but for the words that mark a whole side, as en and de do.

    Then the files that have no twin.
    """
    words = [_words(paths) for paths in (firsts, seconds)]
    shared = [functools.reduce(operator.and_, map(Counter, side)) for side in words]
    tags = [Counter(filter(_language, chain(*map(set, side)))) for side in words]
    marks = [Counter(word for word, _ in (own - other).most_common(1)) for own, other in (tags, tags[::-1])]
    readings = [
        [_keys(words[0], left[0] - left[1]), _keys(words[1], left[1] - left[0])]
        for left in ([Counter[str]()] * 2, shared, marks)
    ]
    keys = min(readings, key=lambda keys: len({*keys[0]} ^ {*keys[1]}))
    one, other = dict(zip(keys[0], firsts, strict=True)), dict(zip(keys[1], seconds, strict=True))
    alone = [path for key, path in (one | other).items() if key not in one or key not in other]
    return {path: other[key] for key, path in one.items() if key in other}, alone


def twins(firsts: list[str], seconds: list[str]) -> list[str]:
    found, alone = matched_by_name(firsts, seconds)
    if alone:
        raise InputError(
            f"the other side has no file named like {', '.join(alone[:5])}{', ...' if alone[5:] else ''}; "
            "give each file a twin of its name, or in Python two lists of Paths, which are paired in their order"
        )
    return list(found.values())


def check_order(firsts: list[str], seconds: list[str]) -> None:
    """Two lists are paired in order. But `glob` and `listdir` give any order, which shows if each file has a twin."""
    if not len(firsts) == len(seconds) > 1:
        return
    try:
        by_name = twins(firsts, seconds)
    except InputError:
        return
    for first, second, twin in zip(firsts, seconds, by_name, strict=True):
        if second != twin:
            raise InputError(f"{first} would be paired with {second}, but is named like {twin}; sort both lists")


def _words(paths: list[str]) -> list[list[str]]:
    folder = os.path.commonpath([Path(path).absolute().parent for path in paths])
    names = (f"{Path(path).absolute().parent.relative_to(folder)}/{unpacked_name(path)}".lower() for path in paths)
    return [[word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", name)] for name in names]


def _keys(names: list[list[str]], marks: Counter[str]) -> list[tuple[tuple[str, ...], int]]:
    """Each name without the marks. Names that fall together, as a-1 and a_1 do, are numbered."""
    keys, seen = [], Counter[tuple[str, ...]]()
    for words in names:
        kept = words[::-1]
        for mark in (marks & Counter(words)).elements():
            kept.remove(mark)
        keys.append((tuple(kept), seen[tuple(kept)]))
        seen[tuple(kept)] += 1
    return keys
