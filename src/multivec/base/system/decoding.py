"""Decode a text file into blocks of whole lines.

The encoding is UTF-8 unless the caller names another or the file starts with a byte order mark. It is never guessed:
bytes that do not fit it are an error that gives their line.
"""

import codecs
import itertools
from collections.abc import Iterable, Iterator

from multivec.base.errors import InputError
from multivec.base.system.files import OFFICE_DOCUMENT, PathLike, display_name, read_chunks

# The most characters that a line may have. A line is held in memory whole.
MAX_LINE = 250_000_000
_ENCODING_HINT = "name its encoding with --encoding (in Python, encoding=)"


def read_text(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield the file's text in large blocks of whole lines, each of which ends in LF.

    CRLF becomes LF. A lone CR ends a line only if the file has no LF at all.
    """
    return whole_lines(read_chunks(path), display_name(path), encoding)


def whole_lines(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Do what `read_text` does for the chunks of a file that is open already. `name` is for messages."""
    line_count = 0
    open_line: list[str] = []  # the parts of the line whose end has not been read yet
    open_length = 0
    try:
        for text in _decoded(chunks, name, encoding or "utf-8"):
            end = text.rfind("\n") + 1  # where the whole lines end, or 0 if no line ends here
            rest_of_open_line = text.find("\n") if end else len(text)
            if open_length + rest_of_open_line > MAX_LINE:
                raise InputError(
                    f"{name}, line {line_count + 1}: longer than the limit of {MAX_LINE:,} characters; "
                    "break it into lines, for example with `fold -s -w 100000`"
                )
            if end:
                block = "".join([*open_line, text[:end]])
                open_line, open_length = [], 0
                line_count += text.count("\n")
                yield _tidy(block)
            open_line.append(text[end:])
            open_length += len(text) - end
    except UnicodeError as error:
        raise InputError(
            f"{name}, line {line_count + _lines_before(error) + 1}: not valid {encoding or 'UTF-8'} text; "
            f"{_ENCODING_HINT}, for example cp1252, or save it as UTF-8"
        ) from None
    if open_length:
        block = "".join([*open_line, "\n"])
        del open_line  # the line may be huge
        yield _tidy(block) if line_count else _tidy(block).replace("\r", "\n")  # Without any LF, CR ends a line.


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield each line of the file without its line end."""
    yield from each_line(read_text(path, encoding))


def each_line(texts: Iterable[str]) -> Iterator[str]:
    """Split what `read_text` or `whole_lines` yields into lines, without their line ends."""
    return itertools.chain.from_iterable(text.split("\n")[:-1] for text in texts)


def _tidy(block: str) -> str:
    """Turn CRLF into LF, and remove byte order marks at the starts of lines."""
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    if "\ufeff" in block:  # `cat` leaves each file's byte order mark at the start of a line
        block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return block


def find_codec(encoding: str) -> codecs.CodecInfo:
    """Look a text encoding up by its name, and raise `InputError` if there is none."""
    try:
        "".encode(encoding)  # this refuses codecs such as hex, which `lookup` accepts
    except (LookupError, TypeError, ValueError):
        raise InputError(f"there is no encoding {encoding!r}; examples are utf-8, utf-16 and cp1252") from None
    return codecs.lookup(encoding)


def _decoded(chunks: Iterator[bytes], name: str, encoding: str) -> Iterator[str]:
    from webencodings import Encoding, iter_decode

    codec, head = find_codec(encoding), next(chunks, b"")
    # webencodings follows a byte order mark, but it would take that of UTF-32 for that of UTF-16.
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return codecs.iterdecode(itertools.chain([head], chunks), "utf-32")
    _refuse_if_not_text(head[:512], name, codec.name)
    texts, _ = iter_decode(itertools.chain([head], chunks), Encoding(encoding, codec), errors="strict")
    return texts


def _refuse_if_not_text(head: bytes, name: str, codec: str) -> None:
    """Raise an error that says what the file is, if its first bytes show that it is not text."""
    if head.startswith(b"version https://git-lfs."):
        raise InputError(f"{name} is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`")
    if head.startswith(b"%PDF-"):
        raise InputError(f"{name} is a PDF file; save its text as plain text first")
    if OFFICE_DOCUMENT.match(head):
        raise InputError(f"{name} is a spreadsheet or office document; save it as CSV or plain text in UTF-8")
    if head[257:262] == b"ustar" and b"\0" in head:  # A tar header has its signature at this offset.
        raise InputError(f"{name} is a tar archive; unpack it first")
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or codec.startswith(("utf-16", "utf-32"))
    if head.count(0) > 2 and not is_wide:  # Zero bytes are normal only in UTF-16 and UTF-32.
        raise InputError(
            f"{name}, line 1: this is binary data, such as a model, not text. If it is UTF-16 without a byte "
            f"order mark, {_ENCODING_HINT}: utf-16-le or utf-16-be"
        )


def _lines_before(error: UnicodeError) -> int:
    """Count the lines that end between the start of the failed chunk and its bad byte."""
    if not isinstance(error, UnicodeDecodeError):
        return 0
    is_wide = error.encoding.startswith(("utf-16", "utf-32"))
    valid_part = error.object[: error.start].decode(error.encoding if is_wide else "latin-1", "replace")
    return valid_part.count("\n" if b"\n" in error.object else "\r")
