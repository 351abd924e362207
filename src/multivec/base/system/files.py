"""Reading a file's bytes, unpacked if they are compressed."""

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

BLOCK_SIZE = 1 << 21

COMPRESSIONS = {
    "gz": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\x00",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # pzstd begins with a skippable frame
    "zip": rb"PK(\x03\x04|\x05\x06)",
}
# An office document is a zip archive, told by its first member, or an older compound file. It is never unpacked.
OFFICE_DOCUMENT = re.compile(
    rb"(?s)PK\x03\x04.{26}(\[Content_Types]\.xml|_rels/|docProps/|xl/|mimetype)|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)
COLUMNAR = re.compile(rb"(?s)PAR1\x15|ARROW1\0\0|\xff{4}.{3}\0")  # Parquet, Arrow's file, and its stream


def display_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def compression_named(path: PathLike) -> str | None:
    named = Path(path).suffix[1:].lower()
    return named if named in COMPRESSIONS else None


def unpacked_name(path: PathLike) -> str:
    """The file's name in lower case, without a compression's extension."""
    file = Path(os.fspath(path).lower())
    return file.stem if compression_named(file) else file.name


def extension(path: PathLike) -> str:
    """`csv` for Table.CSV.gz."""
    return Path(unpacked_name(path)).suffix[1:]


def is_pipe(path: PathLike) -> bool:
    """Standard input or output, a pipe or a device: it is read once, and written to but never replaced."""
    with suppress(OSError):
        return os.fspath(path) in ("-", "/dev/stdout") or Path(path).is_fifo() or Path(path).is_char_device()
    return False


def check_readable(path: PathLike) -> None:
    if not is_pipe(path):  # opening a pipe would use it up
        _open(path).close()


def known_size(path: PathLike) -> int | None:
    """How many bytes `open_bytes` will give, where that is known without reading them."""
    if os.fspath(path) == "-" or not Path(path).is_file():
        return None
    with _open(path) as stream:
        return None if _compression(stream) else Path(path).stat().st_size


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """A file's content, unpacked if it is compressed. `-` is standard input. Only a plain file can seek."""
    name = display_name(path)
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if os.fspath(path) == "-" else stack.enter_context(_open_whole(path))
        if os.fspath(path) == "-" or not stream.seekable():
            stream = io.BufferedReader(_Checked(stream, name))  # so that peek waits for a slow pipe
        compression: Any = _compression(stream)
        if compression == "zip":
            stream = io.BufferedReader(_Checked(stack.enter_context(_only_member(stream, name)), name))
        elif compression:
            from xopen import xopen

            unpacked = stack.enter_context(xopen(stream, "rb", threads=0, format=compression))
            stream = io.BufferedReader(_Checked(unpacked, name))
        yield stream


@contextmanager
def _open_whole(path: PathLike) -> Iterator[io.BufferedReader]:
    """To its reader, a file that shrinks would only seem to end."""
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
    return (getattr(error, "strerror", None) or str(error)).lower()


def _compression(stream: io.BufferedReader) -> str | None:
    if OFFICE_DOCUMENT.match(head := stream.peek(50)[:50]):
        return None
    return next((name for name, magic in COMPRESSIONS.items() if re.match(magic, head)), None)


class _Checked(io.RawIOBase):
    """Reports a failed read as bad input: every decompressor has error types of its own."""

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
    import zipfile

    if not stream.seekable():
        raise InputError(f"{name} is a zip archive, which cannot be read from a pipe; give its path")
    try:
        archive = zipfile.ZipFile(stream)
        members = [file for file in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.[^./]", file)]
        if len(members) == 1:
            return archive.open(members[0])
    except RuntimeError as error:  # a password, or an unknown compression
        raise InputError(f"cannot read {name} ({error}); unpack it first") from None
    except (zipfile.BadZipFile, OSError, ValueError, EOFError) as error:
        raise _damaged(name, error) from None
    raise InputError(f"{name} is a zip archive of {len(members)} files, not one; unpack it first")


def read_chunks(path: PathLike) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        yield from iter(lambda: stream.read(BLOCK_SIZE), b"")


def with_head(path: PathLike) -> tuple[bytes, Iterator[bytes]]:
    """The first chunk, to tell the format by, and all chunks: a pipe cannot be opened again."""
    chunks = read_chunks(path)
    head = next(chunks, b"")
    return head, itertools.chain([head], chunks)
