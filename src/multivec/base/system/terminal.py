"""Keep control characters in users' texts from reaching a terminal.

A terminal obeys escape codes: they can clear the screen, rewrite earlier lines or set the clipboard. Labels, words and
file names come from other people's files, so their control characters are shown as visible escapes instead.
"""

import codecs
import io
import re
from typing import Any, BinaryIO

# Every control character except the tab and the line ends LF and CRLF.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def escape_controls(text: str) -> str:
    r"""Spell each control character as JSON does, such as `\u001b`, so that JSON stays valid."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class TerminalWriter(io.RawIOBase):
    """A binary stream that passes UTF-8 text on to a terminal at once, with its control characters escaped."""

    def __init__(self, terminal: BinaryIO) -> None:
        self._terminal = terminal
        # The decoder is incremental because a write can end in the middle of a character.
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        content = bytes(data)
        self._terminal.write(escape_controls(self._decoder.decode(content)).encode())
        self._terminal.flush()
        return len(content)
