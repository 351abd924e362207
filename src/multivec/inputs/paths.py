"""Which files a source names, and which languages their names give."""

import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from multivec.errors import InputError, warn
from multivec.system.files import check_readable, display_name, extension, is_pipe, known_size, unpacked_name
from multivec.text.languages import language_named, match_language

_SYSTEM_FILES = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")
_FORMATS = {"txt", "text", "tok", "raw", "csv", "tsv", "json", "jsonl", "dat", "out", "dev", "val", "md", "lc", "bpe"}


class Origin:
    """Where lines come from: `paths`, or else the iterable `items`."""

    def __init__(self, source: Any) -> None:
        if isinstance(source, str | os.PathLike):
            source = [_Named(os.fspath(source))]
        elif isinstance(source, bytes) or not (isinstance(source, Iterable) or hasattr(source, "__getitem__")):
            raise InputError(f"a corpus is a path or an iterable of lines, not {source!r:.80}")
        elif isinstance(source, Iterator):
            head = list(itertools.islice(source, 1))
            source = itertools.chain(head, source)
            if head and isinstance(head[0], os.PathLike):  # Path.glob gives its files in any order
                source = sorted(source)
        self.paths = _files(source) if isinstance(source, list | tuple) else []
        self.items: Iterable[Any] = () if self.paths else source
        self.once = isinstance(source, Iterator) or any(map(is_pipe, self.paths))
        self._used = False

    @property
    def name(self) -> str:
        if not self.paths:
            return "the given text"
        return display_name(self.paths[0]) + (f" and {len(self.paths) - 1} more" if self.paths[1:] else "")

    @property
    def size(self) -> int | None:
        sizes = [known_size(path) for path in self.paths]
        return sum(filter(None, sizes)) if sizes and None not in sizes else None

    def start_pass(self) -> None:
        if self.once and self._used:
            raise InputError(f"{self.name} can be read only once, and has been; give a list or a file")
        self._used = True


class _Named(os.PathLike[str]):
    """A string that is a path. Unlike Path, it keeps the user's spelling: ./- is not standard input."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __fspath__(self) -> str:
        return self._path


def _files(items: list[Any] | tuple[Any, ...]) -> list[str]:
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        return []
    if all(isinstance(item, str) for item in items):
        if all(map(os.path.isfile, items)):
            spelt = ", ".join(f"Path({item!r})" for item in items[:2]) + (", ..." if items[2:] else "")
            raise InputError(
                f"the strings in a list are text, but these are all names of files; to read the files write [{spelt}], "
                f"or give each one alone, as in train({', '.join(map(repr, items[:2]))}) or Parallel(first, second)"
            )
        return []
    files = []
    for path in map(os.fspath, items):
        if not path:
            raise InputError("the path of a corpus is empty")
        found = list(_walk(Path(path))) if path != "-" and os.path.isdir(path) else [path]  # noqa: PTH112
        if not found:
            raise InputError(f"the folder {path} has no files")
        files += found
    for file in files:
        check_readable(file)
    return files


def _walk(folder: Path) -> Iterator[str]:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _SYSTEM_FILES.fullmatch(entry.name))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None
    for entry in entries:
        if not entry.is_dir():
            yield str(entry)
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)


def file_language(path: str) -> str | None:
    """news.de, news.de.gz and news.de.txt are German."""
    extensions = [part for part in unpacked_name(path).split(".")[1:] if part not in _FORMATS]
    return language_named(extensions[-1]) if extensions else None


def language_in_name(source: Any, available: Collection[str]) -> str | None:
    """The one available language that a file's name mentions, as news.de, de.tsv and test_de.tsv do."""
    if not isinstance(source, str | os.PathLike):
        return None
    label = file_language(os.fspath(source))
    parts = [label] if label else re.split(r"[\W_]", unpacked_name(source))
    found = {match_language(part, available) for part in parts if language_named(part)} - {None}
    return found.pop() if len(found) == 1 else None


def warn_of_other_languages(inputs: Sequence[Any], chosen: Sequence[str], available: Collection[str]) -> bool:
    """One warning for all inputs, paths or `Text`s, whose names give another of a model's languages than the chosen."""
    clashes = []
    for source, lang in zip(inputs, chosen, strict=False):
        is_path = isinstance(source, str | os.PathLike)
        label = file_language(os.fspath(source)) if is_path else getattr(source, "named_lang", None)
        if isinstance(label, str) and (named := match_language(label, available)) not in (None, lang):
            clashes.append(f"{source if is_path else source.name} is marked as {named} but is read as {lang}")
    if clashes:
        warn(f"{', and '.join(clashes)}; check lang and to (in training, langs), and the order of the inputs")
    return bool(clashes)


def pair_languages(first: str, second: str) -> tuple[str, str] | None:
    """From two extensions, known languages or not, or from the one part in which two names differ."""
    ends = [file_language(path) or extension(path) for path in (first, second)]
    if ends[0] != ends[1] and all(re.fullmatch(r"[a-z]{2,3}([-_]\w+)*", end) and end not in _FORMATS for end in ends):
        return ends[0], ends[1]
    parts = [re.split(r"[\W_]", unpacked_name(path)) for path in (first, second)]
    differing = [(language_named(a), language_named(b)) for a, b in zip(*parts, strict=False) if a != b]
    match differing:
        case [(str(a), str(b))] if a != b:
            return a, b
    return None
