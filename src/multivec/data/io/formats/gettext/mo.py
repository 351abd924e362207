"""Reading an MO file, as laid out in "The Format of GNU MO Files" in the GNU gettext manual and in its `gmo.h`.

The file has a table of original strings and a table of their translations. From minor revision 1 on, it has a second
pair of tables for the system-dependent messages, which are those with a placeholder such as `%<PRIu64>` or `%Id`.
"""

import struct
from collections.abc import Iterator

from multivec.base.errors import InputError
from multivec.data.io.formats.gettext.message import Message, header_fields

# The magic number, as each byte order writes it.
_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
# Ends the list of a system-dependent string's segments.
_SEGMENTS_END = 0xFFFFFFFF
# Ends the context that stands before a msgid.
_CONTEXT_END = "\x04"
# Each byte of an intact file is read about once. A damaged file can point at the same bytes again and again, so reading
# stops after this many times its size.
_MAX_READS_PER_BYTE = 4
# The offsets in the file's header: of its revision, and of the sizes and offsets of each kind of table.
_REVISION_OFFSET = 4
_STATIC_TABLES_OFFSET = 8
_SYSTEM_DEPENDENT_TABLES_OFFSET = 28
# A table's entry, or descriptor, is two 32-bit integers, such as a string's length and offset.
_DESCRIPTOR_SIZE = 8


def is_mo(head: bytes) -> bool:
    return head[:4] in _BYTE_ORDERS


def read_header(content: bytes, name: str) -> dict[str, str]:
    """Read the header's fields. The strings are sorted, so the header with its empty msgid comes first."""
    original, translation = next(_Tables(content, name).static_strings(), (b"", b""))
    return {} if original else header_fields(translation.decode("latin-1"))


def read_messages(content: bytes, name: str, encoding: str) -> Iterator[Message]:
    tables = _Tables(content, name)
    for original, translation in tables.static_strings():
        yield _message(original.decode(encoding), translation.decode(encoding), [])
    for original, translation in tables.system_dependent_strings():
        yield _message(original.decode(encoding), translation.decode(encoding), ["c-format"])


def _message(original: str, translation: str, flags: list[str]) -> Message:
    """Split the strings of one message. A zero byte separates its plural forms."""
    context, has_context, msgids = original.rpartition(_CONTEXT_END)
    msgid, has_plural, msgid_plural = msgids.partition("\0")
    return Message(
        context=context if has_context else None,
        msgid=msgid,
        msgid_plural=msgid_plural if has_plural else None,
        translations=dict(enumerate(translation.split("\0"))),
        flags=flags,
    )


class _Tables:
    """The string tables of an MO file. Every offset is checked against the size of the file."""

    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        self._byte_order = _BYTE_ORDERS[content[:4]]
        self._bytes_left = _MAX_READS_PER_BYTE * len(content)

    def static_strings(self) -> Iterator[tuple[bytes, bytes]]:
        """Yield each original string with its translation."""
        count, originals, translations = self._integers(_STATIC_TABLES_OFFSET, 3)
        for offset in range(0, _DESCRIPTOR_SIZE * count, _DESCRIPTOR_SIZE):
            yield self._string(originals + offset), self._string(translations + offset)

    def system_dependent_strings(self) -> Iterator[tuple[bytes, bytes]]:
        """Yield each original string with its translation, spelt as they were in the PO file."""
        (revision,) = self._integers(_REVISION_OFFSET, 1)
        minor_revision = revision & 0xFFFF
        if not minor_revision:
            return
        macro_count, macro_table, count, originals, translations = self._integers(_SYSTEM_DEPENDENT_TABLES_OFFSET, 5)
        macros = [self._macro(macro_table + _DESCRIPTOR_SIZE * index) for index in range(macro_count)]
        for original, translation in zip(
            self._integers(originals, count), self._integers(translations, count), strict=True
        ):
            yield self._segmented_string(original, macros), self._segmented_string(translation, macros)

    def _macro(self, descriptor: int) -> bytes:
        """Read the name of a system-dependent segment: the flag I, or a macro such as PRIu64."""
        length, offset = self._integers(descriptor, 2)
        name = self._bytes(offset, min(length, 32)).rstrip(b"\0")
        return name if name == b"I" else b"<%s>" % name

    def _segmented_string(self, descriptor: int, macros: list[bytes]) -> bytes:
        """Join a string's literal segments with the macros that stand between them.

        Its descriptor is the offset of its literal text, and then a length and a macro's index for each segment.
        """
        (offset,) = self._integers(descriptor, 1)
        parts, position = [], descriptor + 4
        while True:
            length, macro = self._integers(position, 2)
            parts.append(self._bytes(offset, length))
            if macro == _SEGMENTS_END:
                return b"".join(parts).removesuffix(b"\0")
            if macro >= len(macros):
                raise self._damaged()
            parts.append(macros[macro])
            offset, position = offset + length, position + _DESCRIPTOR_SIZE

    def _string(self, descriptor: int) -> bytes:
        length, offset = self._integers(descriptor, 2)
        return self._bytes(offset, length + 1)[:-1]  # the length leaves out the final zero byte

    def _integers(self, offset: int, count: int) -> tuple[int, ...]:
        """Read `count` unsigned 32-bit integers."""
        data = self._bytes(offset, 4 * count)
        return struct.unpack(f"{self._byte_order}{count}I", data)

    def _bytes(self, offset: int, length: int) -> bytes:
        self._bytes_left -= length
        if offset + length > len(self._content) or self._bytes_left < 0:
            raise self._damaged()
        return self._content[offset : offset + length]

    def _damaged(self) -> InputError:
        return InputError(f"{self._name} is a truncated or damaged MO file; compile or copy it again")
