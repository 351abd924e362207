"""Copying a text file so that whatever is not edited keeps its exact bytes.

Decoding and encoding again does not always give the same bytes, so the file is read as Latin-1, one character for each
byte. That form is called held text here. Line ends and markup are ASCII, so they can be found in it. Only UTF-16 and
UTF-32 are really decoded.
"""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from multivec.base.system.decoding import find_codec
from multivec.base.system.files import open_bytes, with_head

# UTF-32 comes first, because its little-endian byte order mark begins with that of UTF-16.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


@dataclass(frozen=True)
class VerbatimCopy:
    """A file that is being copied. The caller reads held text from `source`, and passes it to `write`."""

    source: io.TextIOWrapper  # its lines keep their own line ends
    out: IO[bytes]
    encoding: str  # the file's real encoding
    line_end: str  # the line end for new lines

    def write(self, held: str) -> None:
        self.out.write(held.encode(self.source.encoding))

    def decode(self, held: str) -> str:
        """Turn held text into the text that it stands for."""
        return held.encode(self.source.encoding).decode(self.encoding, "surrogateescape")

    def encode(self, text: str, errors: str = "surrogateescape") -> str:
        """Turn real text into held text. `errors` handles the characters that the file's encoding lacks."""
        return text.encode(self.encoding, errors).decode(self.source.encoding)


@contextmanager
def open_copy(path: str, encoding: str | None, out: IO[bytes]) -> Iterator[VerbatimCopy]:
    """Open a file for copying to `out`, and copy its byte order mark. That mark overrides `encoding`."""
    head = with_head(path)[0]
    encoding = _real_encoding(head, encoding)
    held_as = encoding if encoding in _WIDE_ENCODINGS else "latin-1"
    byte_order_mark = codecs.BOM_UTF8 if held_as == "latin-1" else "\ufeff".encode(held_as)
    first_line, has_line_feed, _ = head.decode(held_as, "replace").partition("\n")
    if has_line_feed:
        line_end = "\r\n" if first_line.endswith("\r") else "\n"
    else:
        line_end = "\r" if "\r" in first_line else "\n"
    with open_bytes(path) as stream:
        if head.startswith(byte_order_mark):
            out.write(stream.read(len(byte_order_mark)))
        yield VerbatimCopy(io.TextIOWrapper(stream, held_as, newline=line_end[-1]), out, encoding, line_end)


def preview(head: bytes) -> str:
    """Decode the start of a file well enough to recognise its format."""
    return head[:10_000].decode(_real_encoding(head, None), "replace").lstrip("\ufeff")


def _real_encoding(head: bytes, encoding: str | None) -> str:
    for marked in (*_WIDE_ENCODINGS, "utf-8"):
        if head.startswith("\ufeff".encode(marked)):
            return marked
    name = find_codec(encoding or "utf-8").name.removesuffix("-sig")
    return f"{name}-le" if name in ("utf-16", "utf-32") else name
