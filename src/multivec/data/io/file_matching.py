"""Match the files of two sides by name, as en/ch01.en.html with de/ch1.de.html.

A name is read as a list of words and numbers. The words that mark a whole side, such as "en" and "de", are removed,
and two files match if the rest is equal.
"""

import functools
import operator
import os
import re
from collections import Counter
from pathlib import Path

from multivec.base.errors import InputError
from multivec.base.system.files import unpacked_name
from multivec.data.io.file_names import part_language

_NameKey = tuple[tuple[str, ...], int]  # a name's remaining words, and how many earlier names have the same ones
_MAX_NAMES_IN_ERROR = 5


def match_by_name(firsts: list[str], seconds: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the matching pairs in the order of `firsts`, and the files of either side that have no match."""
    first_names, second_names = _name_words(firsts), _name_words(seconds)
    # A side may be marked by no word, by the words that all its names share, or by one language code. The guess that
    # leaves the fewest files unmatched wins. A word that marks both sides does not tell them apart, so it is kept.
    guesses = [
        (Counter[str](), Counter[str]()),
        (_words_in_every_name(first_names), _words_in_every_name(second_names)),
        (_language_mark(first_names, second_names), _language_mark(second_names, first_names)),
    ]
    candidate_keys = [
        (
            _keys(firsts, first_names, first_marks - second_marks),
            _keys(seconds, second_names, second_marks - first_marks),
        )
        for first_marks, second_marks in guesses
    ]
    first_keys, second_keys = min(candidate_keys, key=lambda keys: len(set(keys[0]) ^ set(keys[1])))
    first_paths = dict(zip(first_keys, firsts, strict=True))
    second_paths = dict(zip(second_keys, seconds, strict=True))
    matched = [(path, second_paths[key]) for key, path in first_paths.items() if key in second_paths]
    unmatched = [path for key, path in first_paths.items() if key not in second_paths]
    unmatched += [path for key, path in second_paths.items() if key not in first_paths]
    return matched, unmatched


def in_matching_order(firsts: list[str], seconds: list[str]) -> list[str]:
    """Put `seconds` in the order of the files in `firsts` that they match. Every file must have a match."""
    matched, unmatched = match_by_name(firsts, seconds)
    if unmatched:
        names = ", ".join(unmatched[:_MAX_NAMES_IN_ERROR]) + (", ..." if len(unmatched) > _MAX_NAMES_IN_ERROR else "")
        raise InputError(
            f"the other side has no file named like {names}; give each file and its translation the same name, "
            "or in Python pass two lists of Paths, which are paired in their order"
        )
    return [second for _, second in matched]


def check_order(firsts: list[str], seconds: list[str]) -> None:
    """Refuse two lists whose names all match, but in another order, as lists from `glob` or `listdir` may."""
    if len(firsts) != len(seconds) or len(firsts) < 2:
        return
    matched, unmatched = match_by_name(firsts, seconds)
    if unmatched:
        return
    for (first, match), second in zip(matched, seconds, strict=True):
        if second != match:
            raise InputError(f"{first} would be paired with {second}, but is named like {match}; sort both lists")


def common_folder(paths: list[str]) -> str:
    """Return the innermost folder that holds all the files, as an absolute path."""
    return os.path.commonpath([Path(path).absolute().parent for path in paths])


def _name_words(paths: list[str]) -> list[list[str]]:
    """Split each path below the common folder into lower-case words, and numbers without leading zeros."""
    folder = common_folder(paths)
    names = (f"{Path(path).absolute().parent.relative_to(folder)}/{unpacked_name(path)}".lower() for path in paths)
    return [[word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", name)] for name in names]


def _words_in_every_name(names: list[list[str]]) -> Counter[str]:
    return functools.reduce(operator.and_, map(Counter, names))


def _language_mark(names: list[list[str]], other_names: list[list[str]]) -> Counter[str]:
    """Find the language code whose count in `names` most exceeds its count in `other_names`."""
    here, there = (
        Counter(word for name in side for word in set(name) if part_language(word)) for side in (names, other_names)
    )
    return Counter(word for word, _ in (here - there).most_common(1))


def _keys(paths: list[str], names: list[list[str]], marks: Counter[str]) -> list[_NameKey]:
    """Remove the marks from each name. Names that then coincide, as a-1 and a_1 do, are numbered in sorted order."""
    keys = {}
    seen = Counter[tuple[str, ...]]()
    for position in sorted(range(len(paths)), key=paths.__getitem__):
        words = names[position]
        remaining = words[::-1]  # reversed, so that a mark's last occurrence is the one to go
        for mark in (marks & Counter(words)).elements():
            remaining.remove(mark)
        keys[position] = (tuple(remaining), seen[tuple(remaining)])
        seen[tuple(remaining)] += 1
    return [keys[position] for position in range(len(paths))]
