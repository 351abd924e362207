"""Streaming XML safely: one element at a time, in constant memory, and without reading anything outside the file."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# The most bytes that the parser is fed at once.
_FEED_SIZE = 1 << 16
# The most tags that are held in memory at once.
_MAX_TAGS = 1_000_000
# The encoding that the XML declaration names. UTF-16 is ignored: if the declaration can be read as ASCII, the file has
# since been saved in another encoding.
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf-?16|unicode))([\w.-]+)""")
# XML forbids control characters, but translation tools write them, as references or as they are. They become spaces.
_CONTROL_REFERENCE = re.compile(r"&#(?:x0*(?:[1-8bBcCeEfF]|1[\da-fA-F])|0*(?:[1-8]|1[124-9]|2\d|3[01]));")
_CONTROLS_TO_SPACES = bytes(32 if byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))


def local_name(element: Any) -> str:
    """Return an element's name without its namespace."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def declared_encoding(head: bytes) -> str | None:
    declaration = _DECLARED_ENCODING.match(head)
    return declaration[1].decode() if declaration else None


def stream_elements(
    chunks: Iterator[bytes], name: str, encoding: str | None, names: tuple[str, ...], format: str
) -> Iterator[tuple[Any, int]]:
    """Yield each complete element that has one of the names, with the line on which it starts.

    An element is freed when the next one is asked for. Its ancestors keep their attributes. `format` names the expected
    format in an error message.
    """
    parser = etree.XMLPullParser(
        events=("start", "end"),
        tag=[f"{{*}}{tag}" for tag in names],
        encoding="utf-8",
        resolve_entities="internal",  # libxml2 refuses entities that multiply the size of the file
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    # libxml2's own line numbers are those of a tag's end, and are estimates after line 65,535. So the parser is fed
    # pieces that each begin with a wanted tag, and the lines are counted here.
    start_tag = re.compile(rf"<(?:[\w.-]+:)?(?:{'|'.join(names)})[\s/>]".encode())
    start_lines: list[int] = []  # the line of each wanted element that is still open
    line = tag_line = 1
    tags_held = 0
    try:
        for piece in _pieces(_utf8_blocks(chunks, name, encoding), start_tag):
            if start_tag.match(piece):
                tag_line = line
            line += piece.count(b"\n")
            tags_held += piece.count(b"<")
            if tags_held > _MAX_TAGS:
                raise InputError(f"{name} is not {format}: over {_MAX_TAGS:,} tags pass without a unit's end")
            parser.feed(piece)
            if b"&" in piece:  # an undefined entity is only logged
                for problem in parser.feed_error_log.filter_from_errors():
                    raise _syntax_error(name, problem.line, problem.message)
            for event, element in parser.read_events():
                if event == "start":
                    start_lines.append(tag_line)
                else:
                    yield element, start_lines.pop()
                    _free(element)
                    tags_held = 0
        parser.close()
    except etree.XMLSyntaxError as error:
        message = re.sub(r",( see xml\w+\.,)? line \d+.*", "", error.msg)  # Our own message gives the line.
        raise _syntax_error(name, error.lineno, message) from None


def _utf8_blocks(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """Yield the file as blocks of whole lines in UTF-8, with the common faults of translation tools mended."""
    head = next(chunks, b"")
    blocks = whole_lines(itertools.chain([head], chunks), name, encoding or declared_encoding(head))
    for number, block in enumerate(blocks):
        if number == 0:  # XML forbids space before the declaration, so it is moved behind it, keeping the line count
            block = re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", block)
        yield _CONTROL_REFERENCE.sub(" ", block).encode().translate(_CONTROLS_TO_SPACES)


def _pieces(blocks: Iterator[bytes], start_tag: re.Pattern[bytes]) -> Iterator[bytes]:
    """Cut the blocks before each wanted start tag, and wherever a piece would be too long."""
    for block in blocks:
        cuts = itertools.chain([0], (tag.start() for tag in start_tag.finditer(block)), [len(block)])
        for start, end in itertools.pairwise(cuts):
            for offset in range(start, end, _FEED_SIZE):
                yield block[offset : min(offset + _FEED_SIZE, end)]


def _syntax_error(name: str, line: int | None, problem: str) -> InputError:
    return InputError(f"{name}, line {line or 1}: cannot read this XML ({problem.strip()}); mend it or export it again")


def _free(element: Any) -> None:
    """Free an element's content, and everything that ended before it."""
    element.clear()
    for node in (element, *element.iterancestors()):
        while node.getprevious() is not None and node.getparent() is not None:
            del node.getparent()[0]
