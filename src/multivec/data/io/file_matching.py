"""Which files of two sides belong together, by their names."""

import functools
import operator
import os
import re
from collections import Counter
from itertools import chain
from pathlib import Path

from multivec.base.errors import InputError
from multivec.base.system.files import unpacked_name
from multivec.data.io.file_names import part_language


def matched_by_name(firsts: list[str], seconds: list[str]) -> tuple[dict[str, str], list[str]]:
    """For each first file, the second of the same name, but for the words that mark a whole side, as en and de do.

    Then the files that have no twin.
    """
    words = [_words(paths) for paths in (firsts, seconds)]
    shared = [functools.reduce(operator.and_, map(Counter, side)) for side in words]
    tags = [Counter(filter(part_language, chain(*map(set, side)))) for side in words]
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
