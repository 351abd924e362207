"""A file's text, in whole lines."""

import codecs
import itertools
from collections.abc import Iterator

from multivec.base.errors import InputError
from multivec.base.system.files import OFFICE_DOCUMENT, PathLike, display_name, read_chunks

MAX_LINE = 250_000_000  # characters
_ENCODING_HINT = "name its encoding with --encoding (in Python, encoding=)"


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
