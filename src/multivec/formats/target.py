"""What the writers of other tools' files share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from multivec.errors import InputError
from multivec.formats.arrays import row_blocks
from multivec.system import files, progress
from multivec.system.writing import atomic_folder, atomic_write
from multivec.text.tokenizers import Tokenizer

_RECEIPT = ".multivec-export"  # lists the files that an export put in a folder
LINE_FAULTS = r"[\n\r]|^\ufeff|^$"  # what a list of one word a line would lose


@dataclass(frozen=True, eq=False)
class Vectors:
    words: list[str]
    matrix: np.ndarray  # float32 or float16
    lang: str
    tokenizer: Tokenizer


def check_words(words: Sequence[str], faults: str | None, format_name: str, remedy: str) -> None:
    pattern = re.compile(r"[\ud800-\udfff]" + (f"|{faults}" if faults else ""))  # UTF-8 has no lone surrogates
    if bad := list(filter(pattern.search, words)):
        others = f" and {len(bad) - 1:,} more" if len(bad) > 1 else ""
        raise InputError(f"the {format_name} format cannot hold {bad[0][:60]!r}{others}; {remedy}")


def beside(path: files.PathLike, ending: str) -> Path:
    """The path of a file's companion: de.words.txt for de.npy or de.npy.gz."""
    file = Path(path)
    if str(path) == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"this format is a pair of files, so it needs a file's name, not {files.display_name(path)}")
    last_extension = file.name.lower().rfind(f".{files.extension(file)}") if files.extension(file) else len(file.name)
    return file.with_name(file.name[:last_extension] + ending)


@contextmanager
def with_list(path: files.PathLike, ending: str, lines: Sequence[str] | None) -> Iterator[IO[bytes]]:
    """Write a file, and a list beside it if there is one. Neither appears until both are written."""
    if lines is None:
        with atomic_write(path, compress=True) as stream:
            yield stream
        return
    with atomic_write(beside(path, ending)) as listing, atomic_write(path, compress=True) as stream:
        listing.writelines(f"{line}\n".encode() for line in lines)
        listing.flush()
        yield stream


def blocks_with_progress(matrix: np.ndarray) -> Iterator[slice]:
    with progress.task("Writing", len(matrix), "vectors") as task:
        for rows in row_blocks(matrix, 1 << 20):
            yield rows
            task.advance(len(matrix[rows]))


def write_numbers(stream: IO[bytes], matrix: np.ndarray, separator: str, words: list[str] | None = None) -> None:
    """A line for each row, with enough digits to give the same numbers back."""
    layout = separator.join(["%.5g" if matrix.dtype == np.float16 else "%.9g"] * matrix.shape[1]) + "\n"
    for rows in blocks_with_progress(matrix):
        lines = [layout % tuple(row) for row in matrix[rows].tolist()]
        if words is not None:
            lines = [word + separator + line for word, line in zip(words[rows], lines, strict=True)]
        stream.write("".join(lines).encode())


@contextmanager
def export_folder(path: files.PathLike) -> Iterator[Path]:
    """A folder to fill. At the path, only files of an earlier export are ever replaced."""
    if str(path) == "-":
        raise InputError("this format is a folder, so it cannot go to standard output; give a folder's name")
    with atomic_folder(path) as draft:
        yield draft
        receipt = Path(path) / _RECEIPT
        ours = receipt.read_text("utf-8", "replace").splitlines() if receipt.is_file() else []
        names = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        if taken := [name for name in names if (Path(path) / name).exists() and name not in ours]:
            raise InputError(f"{path} already holds a {taken[0]} that is not from an export; give a new folder")
        (draft / _RECEIPT).write_text("\n".join(sorted({*names, *ours})) + "\n", "utf-8")
