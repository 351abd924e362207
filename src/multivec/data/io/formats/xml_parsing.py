"""What TMX and XLIFF share: safe streaming XML, and its units."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

UNITS = ("tu", "trans-unit", "unit")

_FEED = 1 << 16
_MAX_TAGS = 1_000_000  # that are held in memory at once
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf-?16|unicode))([\w.-]+)""")
_CONTROL = re.compile(r"&#(?:x0*(?:[1-8bBcCeEfF]|1[\da-fA-F])|0*(?:[1-8]|1[124-9]|2\d|3[01]));")
_WITHOUT_CONTROLS = bytes(32 if byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))


class Segment(NamedTuple):
    lang: str  # a tag, or empty
    text: str
    codes: str  # its inline codes, in a form that a right translation shares
    part: int  # the number of its element within the unit, if the unit holds more than one pair; else 0


class Unit(NamedTuple):
    id: str
    texts: list[Segment]  # the source comes first
    number: int  # in the file, from 1
    segments: int = 0  # in XLIFF, if there are several
    context: str = ""  # where it is used, if that gives it a purpose of its own
    has_source: bool = True  # or else the first text only happens to come first


def element_numbers(unit: Any) -> dict[Any, int]:
    return {element: number for number, element in enumerate(unit.iter("{*}*"))}


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def elements(chunks: Iterator[bytes], name: str, encoding: str | None, names: tuple[str, ...]) -> Iterator[Any]:
    """Each complete element of these names, freed once the next is asked for. Nothing outside the file is read."""
    head = next(chunks)
    declared = _DECLARED.match(head)  # a declaration that reads as ASCII and says UTF-16 was left by re-saving
    blocks = whole_lines(itertools.chain([head], chunks), name, encoding or (declared and declared[1].decode()) or None)
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in names],
        encoding="utf-8",
        resolve_entities="internal",  # libxml2 refuses entities that multiply the size of the file
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    held = 0
    try:
        for number, block in enumerate(blocks):
            # XML forbids control characters, but translation tools write them.
            data = _CONTROL.sub(" ", block if number else block.lstrip()).encode().translate(_WITHOUT_CONTROLS)
            for start in range(0, len(data), _FEED):
                held += data.count(b"<", start, start + _FEED)
                if held > _MAX_TAGS:
                    raise InputError(f"{name} is not TMX or XLIFF: over {_MAX_TAGS:,} tags pass without a unit's end")
                parser.feed(data[start : start + _FEED])
                for problem in parser.feed_error_log.filter_from_errors():  # feed lets undefined entities pass
                    raise _broken(name, problem.line, problem.message)
                for _, element in parser.read_events():
                    yield element
                    _forget(element)
                    held = 0
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _broken(name, error.lineno, re.sub(r",( see xml\w+\.,)? line \d+.*", "", error.msg)) from None


def _broken(name: str, line: int | None, problem: str) -> InputError:
    return InputError(f"{name}, line {line or 1}: cannot read this XML ({problem.strip()}); mend it or export it again")


def _forget(element: Any) -> None:
    element.clear()
    for node in (element, *element.iterancestors()):
        while node.getparent() is not None and node.getprevious() is not None:
            del node.getparent()[0]
