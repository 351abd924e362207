"""Read a file's bytes, and answer questions about its name.

A compressed file is recognised by its first bytes, whatever its name, and is unpacked as it is read. The path `-` is
standard input. Every failure becomes an `InputError` that names the file.
"""

import io
import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from multivec.base.errors import InputError

PathLike = str | os.PathLike[str]

# The number of bytes that are read at a time.
BLOCK_SIZE = 1 << 21

# Each compression's extension, and a pattern for the first bytes of its files.
COMPRESSIONS = {
    "gz": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\x00",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # pzstd begins with a skippable frame
    "zip": rb"PK(\x03\x04|\x05\x06)",
}
# The first bytes of an office document: a zip archive with one of these first members, or an older OLE compound file.
# Such an archive is not unpacked.
OFFICE_DOCUMENT = re.compile(
    rb"(?s)PK\x03\x04.{26}(\[Content_Types]\.xml|_rels/|docProps/|xl/|mimetype)|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)
# The first bytes of a Parquet file, an Arrow file or an Arrow stream.
COLUMNAR = re.compile(rb"(?s)PAR1\x15|ARROW1\0\0|\xff{4}.{3}\0")
# This many first bytes are enough to match `COMPRESSIONS` and `OFFICE_DOCUMENT`.
_SIGNATURE_BYTES = 50
# The members of a zip archive that do not count as its files: folders, hidden files and macOS's metadata.
_IGNORED_MEMBER = re.compile(r"/$|^__MACOSX/|(^|/)\.[^./]")


def display_name(path: PathLike) -> str:
    """Name an input in a message."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def compression_named(path: PathLike) -> str | None:
    """Return the path's last extension if it names a compression, such as `gz`."""
    suffix = Path(path).suffix[1:].lower()
    return suffix if suffix in COMPRESSIONS else None


def unpacked_name(path: PathLike) -> str:
    """Return the file's name in lower case and without a compression's extension: `table.csv` for Table.CSV.gz."""
    file = Path(os.fspath(path).lower())
    return file.stem if compression_named(file) else file.name


def extension(path: PathLike) -> str:
    """Return the extension that names the file's format, in lower case: `csv` for Table.CSV.gz."""
    return Path(unpacked_name(path)).suffix[1:]


def is_pipe(path: PathLike) -> bool:
    """Tell whether the path is `-`, a pipe or a device. Such a path can be read only once, and cannot be replaced."""
    with suppress(OSError):
        return os.fspath(path) in ("-", "/dev/stdout") or Path(path).is_fifo() or Path(path).is_char_device()
    return False


def check_readable(path: PathLike) -> None:
    """Raise `InputError` if the file cannot be opened. Call it before the work, to fail early."""
    if not is_pipe(path):  # opening a pipe would use it up
        _open(path).close()


def known_size(path: PathLike) -> int | None:
    """Return how many bytes `open_bytes` will give, or None for a pipe or a compressed file."""
    if os.fspath(path) == "-" or not Path(path).is_file():
        return None
    with _open(path) as stream:
        return None if _detect_compression(stream) else Path(path).stat().st_size


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a file's content as a stream, which is unpacked if need be. Only an uncompressed file's stream can seek."""
    name = display_name(path)
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if os.fspath(path) == "-" else stack.enter_context(_open_checking_size(path))
        if os.fspath(path) == "-" or not stream.seekable():
            stream = io.BufferedReader(_CheckedReader(stream, name))  # this makes `peek` wait for a slow pipe
        compression: Any = _detect_compression(stream)
        if compression == "zip":
            stream = io.BufferedReader(_CheckedReader(stack.enter_context(_only_member(stream, name)), name))
        elif compression:
            from xopen import xopen

            unpacked = stack.enter_context(xopen(stream, "rb", threads=0, format=compression))
            stream = io.BufferedReader(_CheckedReader(unpacked, name))
        yield stream


@contextmanager
def _open_checking_size(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a file, and check afterwards that it has not shrunk, which a reader cannot tell from its normal end."""
    with _open(path) as file:
        size = os.fstat(file.fileno()).st_size if file.seekable() else 0
        yield file
        if os.fstat(file.fileno()).st_size < size:
            raise InputError(f"{path} became shorter while it was read; let whatever writes it finish, and try again")


def _open(path: PathLike) -> io.BufferedReader:
    try:
        return Path(path).open("rb")
    except (OSError, ValueError) as error:
        cause = "it is a folder, not a file" if os.path.isdir(path) else cause_of(error)  # noqa: PTH112
        raise InputError(f"cannot read {os.fspath(path)[:300]}: {cause}") from None


def cause_of(error: Exception) -> str:
    """Describe a system error without its number and path, such as `permission denied`."""
    return (getattr(error, "strerror", None) or str(error)).lower()


def _detect_compression(stream: io.BufferedReader) -> str | None:
    head = stream.peek(_SIGNATURE_BYTES)[:_SIGNATURE_BYTES]
    if OFFICE_DOCUMENT.match(head):
        return None
    return next((name for name, magic in COMPRESSIONS.items() if re.match(magic, head)), None)


class _CheckedReader(io.RawIOBase):
    """A stream that reports any failed read as `InputError`, since each decompressor raises its own error types."""

    def __init__(self, stream: Any, name: str) -> None:
        self._stream, self._name = stream, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise _damaged(self._name, error) from None


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is truncated or damaged ({error}); copy or download it again")


def _only_member(stream: io.BufferedReader, name: str) -> IO[bytes]:
    """Open the only file in a zip archive."""
    import zipfile

    if not stream.seekable():
        raise InputError(f"{name} is a zip archive, which cannot be read from a pipe; give its path")
    try:
        archive = zipfile.ZipFile(stream)
        members = [file for file in archive.namelist() if not _IGNORED_MEMBER.search(file)]
        if len(members) == 1:
            return archive.open(members[0])
    except RuntimeError as error:  # it has a password or an unknown compression
        raise InputError(f"cannot read {name} ({error}); unpack it first") from None
    except (zipfile.BadZipFile, OSError, ValueError, EOFError) as error:
        raise _damaged(name, error) from None
    raise InputError(f"{name} is a zip archive of {len(members)} files, not one; unpack it first")


def read_chunks(path: PathLike) -> Iterator[bytes]:
    """Yield a file's unpacked content in chunks of `BLOCK_SIZE` bytes."""
    with open_bytes(path) as stream:
        yield from iter(lambda: stream.read(BLOCK_SIZE), b"")


def with_head(path: PathLike) -> tuple[bytes, Iterator[bytes]]:
    """Return a file's first chunk, to detect its format by, and all its chunks, including the first.

    The file is opened only once, so it may be a pipe.
    """
    chunks = read_chunks(path)
    head = next(chunks, b"")
    return head, itertools.chain([head], chunks)
