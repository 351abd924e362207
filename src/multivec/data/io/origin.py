"""Which files a source names."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.files import check_readable, display_name, is_pipe, known_size
from multivec.base.system.signatures import is_model_or_checkpoint

_SYSTEM_FILES = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini"
    r"|_SUCCESS|(_common)?_metadata|(state|dataset_info|dataset_dict)\.json"  # Spark's and Hugging Face's
)


class Origin:
    """Where lines come from: `paths`, or else the iterable `items`."""

    def __init__(self, source: Any) -> None:
        self.is_listing = False  # whether the order of the files is the system's, not the user's
        if is_path := isinstance(source, str | os.PathLike):
            self.is_listing = os.path.isdir(source)  # noqa: PTH112 (Path's fails on a long text)
        elif isinstance(source, bytes) or not (isinstance(source, Iterable) or hasattr(source, "__getitem__")):
            raise InputError(f"a corpus is a path or an iterable of lines, not {source!r:.80}")
        elif isinstance(source, Iterator):
            head = list(itertools.islice(source, 1))
            source = itertools.chain(head, source)
            if head and isinstance(head[0], os.PathLike):  # Path.glob gives its files in any order
                source, self.is_listing = sorted(source), True
        self.paths = _files([source]) if is_path else _files(source) if _lists_paths(source) else []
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


def _lists_paths(items: Any) -> bool:
    if not (isinstance(items, list | tuple) and items and all(isinstance(item, str | os.PathLike) for item in items)):
        return False
    return not all(isinstance(item, str) for item in items)


def _files(items: Iterable[Any]) -> list[str]:
    files = []
    for path in map(os.fspath, items):  # as the user spelt them: ./- is not standard input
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
    for entry in itertools.filterfalse(is_model_or_checkpoint, entries):
        if not entry.is_dir():
            yield str(entry)
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)
