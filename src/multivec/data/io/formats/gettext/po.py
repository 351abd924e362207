"""Reading a PO file, and copying one with its rejected messages marked as fuzzy.

The syntax is that of "The Format of PO Files" in the GNU gettext manual. Any line that begins with # is a comment.
"""

import re
from collections.abc import Iterator, Mapping
from typing import IO

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import with_head
from multivec.data.io.formats.gettext.message import Message, declared_charset, header_fields
from multivec.data.io.formats.verbatim import open_copy
from multivec.data.io.records import Place

# How a PO file begins: comments, then a message.
_START = re.compile(rb'\W{0,3}?(?:#.*\s++)*+\s*+(?:msgctxt ".*"\s++)?msgid ".*"\s++(?:".*"\s++)*+msg(str|id_plural)')
# The message with an empty msgid. The group is the quoted strings of its msgstr.
_HEADER = re.compile(r'msgid\s+""\s*msgstr((?:\s*"(?:[^"\\]|\\.)*+")++)')
_STRING = re.compile(r'"((?:[^"\\\n]++|\\[\s\S])*+)"')
# A comment, a keyword with its strings, or the first character of something that is neither.
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr|domain)(?:\s*\[\s*(?P<form>\d{1,3})\s*])?"
    rf"(?P<strings>(?:\s*{_STRING.pattern})++)"
    r"|\S"
)
_MESSAGE_STARTS = ("msgctxt", "msgid", "domain")
# The keywords that may come next after each keyword. The empty string stands for the start of the file.
_SUCCESSORS = {
    "": _MESSAGE_STARTS,
    "domain": _MESSAGE_STARTS,
    "msgctxt": ("msgid",),
    "msgid": ("msgid_plural", "msgstr"),
    "msgid_plural": ("msgstr",),
    "msgstr": ("msgstr", *_MESSAGE_STARTS),
}
# A backslash with an octal byte, a hexadecimal byte, or one character.
_ESCAPE = re.compile(r"\\(?:([0-3]?[0-7]{1,2})|x([\da-fA-F]{1,2})|([\s\S]))")
_ESCAPED_CHARACTERS = dict(zip('ntrabfv\\"', '\n\t\r\a\b\f\v\\"', strict=True)) | {"\n": ""}
# Several escaped bytes may spell one character. Until a whole run is known, byte b is held as the surrogate 0xDC00 + b.
_BYTE_OFFSET = 0xDC00
_ESCAPED_BYTES = re.compile("[\udc00-\udcff]+")

# How each kind of comment begins.
_FLAG_LINES = ("#,", "#=", "#!")
_OBSOLETE = "#~"
_PREVIOUS_MSGID = "#|"
# The comments that programs write. They come after the translator's comments.
_AUTOMATIC_COMMENTS = ("#.", "#:", *_FLAG_LINES, _PREVIOUS_MSGID)
# How the comment on a rejected message begins.
_NOTE = "# MultiVec: "


def is_po(head: bytes) -> bool:
    return bool(_START.match(head[:20_000].replace(b"\0", b"")))  # without its zeros, UTF-16 reads as ASCII


def read_header(content: bytes) -> dict[str, str]:
    """Read the header's fields from the undecoded file. They are ASCII, and they name the file's charset."""
    header = _HEADER.search(content[:100_000].replace(b"\0", b"").decode("latin-1"))
    if not header:
        return {}
    return header_fields("".join(_STRING.findall(header[1])).replace("\\n", "\n"))


def read_messages(content: bytes, name: str, encoding: str) -> Iterator[Message]:
    """Yield every message but the obsolete ones. A syntax error raises `InputError` with its line."""
    text = "".join(whole_lines(iter([content]), name, encoding))
    message, previous_keyword = Message(), ""
    flags: list[str] = []
    line, counted_to = 1, 0  # `line` is the line at the offset `counted_to`
    for token in _TOKEN.finditer(text):
        if comment := token["comment"]:
            if comment.startswith(_FLAG_LINES):
                flags += comment[2:].replace(",", " ").split()
            elif comment.startswith(_OBSOLETE):
                flags = []  # they belonged to the obsolete message
            continue
        line_ends = text.count("\n", counted_to, token.start())
        line, counted_to = line + line_ends, token.start()
        keyword = token["keyword"]
        if keyword not in _SUCCESSORS[previous_keyword]:
            raise _syntax_error(name, line)
        if keyword in ("msgctxt", "msgid") and previous_keyword != "msgctxt":
            line_start = text.rfind("\n", 0, token.start()) + 1
            if text[line_start : token.start()].strip():
                raise InputError(f"{name}, line {line}: a message must begin on a line of its own; run `msgcat` on it")
            if message.translations:
                yield message
            message, flags = Message(flags=flags, first_line=line), []
        value = _unescape(token["strings"], encoding)
        if keyword == "msgctxt":
            message.context = value
        elif keyword == "msgid":
            message.msgid, message.msgid_line = value, line
        elif keyword == "msgid_plural":
            message.msgid_plural = value
        elif keyword == "msgstr":
            form = int(token["form"] or 0)
            if form in message.translations:
                raise _syntax_error(name, line)
            message.translations[form] = value
        previous_keyword = keyword
    if message.translations:
        yield message
    elif message.first_line:  # The last message has begun, but has no msgstr.
        raise _syntax_error(name, line)


def _syntax_error(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: this is not gettext's PO syntax; `msgfmt --check` tells more")


def _unescape(strings: str, encoding: str) -> str:
    """Join a keyword's quoted strings. Octal and hex escapes are bytes in the file's charset, and may span strings."""
    parts = _STRING.findall(strings)
    if "\\" not in strings:
        return "".join(parts)

    def decode(run: re.Match[str]) -> str:
        return bytes(ord(byte) - _BYTE_OFFSET for byte in run[0]).decode(encoding, "replace")

    return _ESCAPED_BYTES.sub(decode, "".join(_ESCAPE.sub(_unescape_one, part) for part in parts))


def _unescape_one(escape: re.Match[str]) -> str:
    octal, hexadecimal, character = escape.groups()
    if character:
        return _ESCAPED_CHARACTERS.get(character, escape[0])
    return chr(_BYTE_OFFSET + (int(octal, 8) if octal else int(hexadecimal, 16)))


def mark_rejected(path: str, encoding: str | None, out: IO[bytes], rejected: Mapping[Place, str]) -> None:
    """Copy a PO file. Each rejected message gets the fuzzy flag, and a translator comment that gives the reason."""
    reasons = {place.first: reason for place, reason in rejected.items()}
    encoding = encoding or declared_charset(read_header(with_head(path)[0]))
    with open_copy(path, encoding, out) as copy:
        comments: list[str] = []  # the comments and blank lines since the previous message
        for number, line in enumerate(copy.source, 1):
            start = line.lstrip()[:2]
            if not start or (start.startswith("#") and start != _OBSOLETE):
                comments.append(line)
                continue
            if number in reasons:
                note = copy.encode(_note(reasons[number]), "backslashreplace")
                comments = _with_note(_with_fuzzy_flag(comments, copy.line_end), note + copy.line_end)
            copy.write("".join(comments) + line)
            comments = []
        copy.write("".join(comments))


def _note(reason: str) -> str:
    note = _NOTE + " ".join(reason.replace("\0", " ").split())
    return f"{note}." if note.endswith("\\") else note  # gettext joins a line that ends in a backslash to the next


def _with_fuzzy_flag(comments: list[str], line_end: str) -> list[str]:
    """Add the flag to the last line of flags, because gettext 0.21 forgets the earlier lines."""
    comments = comments.copy()
    if flag_lines := [index for index, line in enumerate(comments) if line.lstrip().startswith(("#,", "#!"))]:
        line = comments[flag_lines[-1]]
        after_mark = line.index("#") + len("#,")
        separator = "," if line[after_mark:].strip() else ""
        comments[flag_lines[-1]] = f"{line[:after_mark]} fuzzy{separator}{line[after_mark:]}"
    else:
        comments.insert(_first_index(comments, (_PREVIOUS_MSGID,)), f"#, fuzzy{line_end}")
    return comments


def _with_note(comments: list[str], note: str) -> list[str]:
    """Put the note after the translator's comments, in place of any note from an earlier cleaning."""
    comments = [line for line in comments if not line.startswith(_NOTE)]
    comments.insert(_first_index(comments, _AUTOMATIC_COMMENTS), note)
    return comments


def _first_index(comments: list[str], marks: tuple[str, ...]) -> int:
    """Find the first comment that begins with one of the marks, or else the end of the list."""
    return next((index for index, line in enumerate(comments) if line.lstrip().startswith(marks)), len(comments))
