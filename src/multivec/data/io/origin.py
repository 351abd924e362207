"""Telling whether a source names files or holds its lines in memory, and listing the files."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.files import check_readable, display_name, is_pipe, known_size
from multivec.base.system.signatures import is_model_or_checkpoint

# Entries of a folder that are no part of a corpus.
_SYSTEM_FILES = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini"  # hidden files, and those of Office, macOS and Windows
    r"|_SUCCESS|(_common)?_metadata|(state|dataset_info|dataset_dict)\.json"  # those of Spark and Hugging Face
)


class Origin:
    """Where the lines of a corpus come from.

    A string or `Path` is a file or folder, and so is each item of a list that has `Path` objects. A list of only
    strings holds texts, whatever files exist.

    Attributes:
        paths: The files, with folders replaced by their contents. It is empty if the lines are in memory.
        items: The lines, if they are in memory.
        is_listing: Whether the files come from a folder or `Path.glob`, so that the user did not choose their order.
        is_single_pass: Whether the source can be read only once, as a generator or a pipe can.
    """

    def __init__(self, source: Any) -> None:
        self.is_listing = False
        if isinstance(source, str | os.PathLike):
            self.is_listing = os.path.isdir(source)  # noqa: PTH112 (Path.is_dir raises on a long string)
            self.paths = _expanded([source])
        else:
            if isinstance(source, bytes) or not (isinstance(source, Iterable) or hasattr(source, "__getitem__")):
                raise InputError(f"a corpus is a path or an iterable of lines, not {source!r:.80}")
            if isinstance(source, Iterator):
                head = list(itertools.islice(source, 1))
                source = itertools.chain(head, source)
                if head and isinstance(head[0], os.PathLike):  # Path.glob gives its files in any order.
                    source, self.is_listing = sorted(source), True
            self.paths = _expanded(source) if _is_list_of_paths(source) else []
        self.items: Iterable[Any] = () if self.paths else source
        self.is_single_pass = isinstance(source, Iterator) or any(map(is_pipe, self.paths))
        self._was_read = False

    @property
    def name(self) -> str:
        """What messages call the source."""
        if not self.paths:
            return "the given text"
        first, others = display_name(self.paths[0]), len(self.paths) - 1
        return f"{first} and {others} more" if others else first

    @property
    def size(self) -> int | None:
        """The number of bytes to read, if that is known for every file."""
        sizes = [known_size(path) for path in self.paths]
        return sum(filter(None, sizes)) if sizes and None not in sizes else None

    def start_pass(self) -> None:
        """Refuse a second pass over a source that allows only one, since it would seem empty."""
        if self.is_single_pass and self._was_read:
            raise InputError(f"{self.name} can be read only once, and has been; give a list or a file")
        self._was_read = True


def _is_list_of_paths(items: Any) -> bool:
    if not isinstance(items, list | tuple) or not all(isinstance(item, str | os.PathLike) for item in items):
        return False
    return any(isinstance(item, os.PathLike) for item in items)


def _expanded(paths: Iterable[Any]) -> list[str]:
    """Replace each folder by its files, and check that every file can be read."""
    files = []
    for path in map(os.fspath, paths):  # The user's spelling is kept, because ./- is not standard input.
        if not path:
            raise InputError("the path of a corpus is empty")
        if path == "-" or not os.path.isdir(path):  # noqa: PTH112
            files.append(path)
        elif folder_files := list(_walk(Path(path))):
            files += folder_files
        else:
            raise InputError(f"the folder {path} has no files")
    for file in files:
        check_readable(file)
    return files


def _walk(folder: Path) -> Iterator[str]:
    """Yield the files of a folder and its subfolders in order of name, without system files and saved models."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _SYSTEM_FILES.fullmatch(entry.name))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None
    for entry in itertools.filterfalse(is_model_or_checkpoint, entries):
        if not entry.is_dir():
            yield str(entry)
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):  # A link may make a loop.
            yield from _walk(entry)
