"""Reading files: their bytes, unpacked if they are compressed, and their text in whole lines."""

import codecs
import io
import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from multivec.errors import InputError

PathLike = str | os.PathLike[str]

MAX_LINE = 250_000_000  # characters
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
_ENCODING_HINT = "name its encoding with --encoding (in Python, encoding=)"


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


def read_text(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Large blocks of whole lines, each ending in LF. CRLF ends a line too, and CR does in a file with no LF."""
    return whole_lines(read_chunks(path), display_name(path), encoding)


def whole_lines(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """`read_text` for a file that is open already."""
    lines = 0
    open_line: list[str] = []
    open_length = 0
    try:
        for text in _decoded(chunks, name, encoding or "utf-8"):
            end = text.rfind("\n") + 1
            if open_length + (text.find("\n") if end else len(text)) > MAX_LINE:
                raise InputError(
                    f"{name}, line {lines + 1}: longer than the limit of {MAX_LINE:,} characters; "
                    "break it into lines, for example with `fold -s -w 100000`"
                )
            if end:
                block = "".join([*open_line, text[:end]])
                open_line, open_length = [], 0
                lines += text.count("\n")
                yield _tidy(block)
            open_line.append(text[end:])
            open_length += len(text) - end
    except UnicodeError as error:
        raise InputError(
            f"{name}, line {lines + _lines_before(error) + 1}: not valid {encoding or 'UTF-8'} text; "
            f"{_ENCODING_HINT}, for example cp1252, or save it as UTF-8"
        ) from None
    if open_length:
        block = "".join([*open_line, "\n"])
        del open_line
        yield _tidy(block) if lines else _tidy(block).replace("\r", "\n")


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Every line, without its end."""
    for block in read_text(path, encoding):
        yield from block.split("\n")[:-1]


def _tidy(block: str) -> str:
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    if "\ufeff" in block:  # `cat` leaves each file's byte order mark at the start of a line
        block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return block


def find_codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)  # refuses codecs such as hex, which lookup accepts
    except (LookupError, TypeError, ValueError):
        raise InputError(f"there is no encoding {encoding!r}; examples are utf-8, utf-16 and cp1252") from None
    return codecs.lookup(encoding)


def _decoded(chunks: Iterator[bytes], name: str, encoding: str) -> Iterator[str]:
    from webencodings import Encoding, iter_decode

    codec, head = find_codec(encoding), next(chunks, b"")
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):  # webencodings would take the first for UTF-16's
        return codecs.iterdecode(itertools.chain([head], chunks), "utf-32")
    _refuse_other_kinds(head[:512], name, codec.name)
    return iter_decode(itertools.chain([head], chunks), Encoding(encoding, codec), errors="strict")[0]


def _refuse_other_kinds(head: bytes, name: str, codec: str) -> None:
    if head.startswith(b"version https://git-lfs."):
        raise InputError(f"{name} is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`")
    if head.startswith(b"%PDF-"):
        raise InputError(f"{name} is a PDF file; save its text as plain text first")
    if OFFICE_DOCUMENT.match(head):
        raise InputError(f"{name} is a spreadsheet or office document; save it as CSV or plain text in UTF-8")
    if head[257:262] == b"ustar" and b"\0" in head:
        raise InputError(f"{name} is a tar archive; unpack it first")
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or codec.startswith(("utf-16", "utf-32"))
    if head.count(0) > 2 and not is_wide:
        raise InputError(
            f"{name}, line 1: this is binary data, such as a model, not text. If it is UTF-16 without a byte "
            f"order mark, {_ENCODING_HINT}: utf-16-le or utf-16-be"
        )


def _lines_before(error: UnicodeError) -> int:
    """How many lines end between the start of the failed chunk and its bad byte."""
    if not isinstance(error, UnicodeDecodeError):
        return 0
    wide = error.encoding.startswith(("utf-16", "utf-32"))
    good = error.object[: error.start].decode(error.encoding if wide else "latin-1", "replace")
    return good.count("\n" if b"\n" in error.object else "\r")
