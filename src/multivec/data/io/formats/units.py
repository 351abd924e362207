"""Translation units, as the TMX reader and the XLIFF reader both return them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from multivec.data.io.formats.inline_codes import SegmentCodes
from multivec.data.io.formats.xml_parsing import local_name, stream_elements

# The names of a unit's element in TMX, XLIFF 1.2 and XLIFF 2.
UNIT_ELEMENTS = ("tu", "trans-unit", "unit")


class UnitText(NamedTuple):
    """A unit's text in one language."""

    lang: str  # a language tag, or "" if the file gives none
    text: str  # without its inline codes
    codes: SegmentCodes
    part: int = 0  # locates the text for rewriting: the segment's number in XLIFF, or the element's number in TMX


class TranslationUnit(NamedTuple):
    """A TMX unit, or one segment of an XLIFF unit."""

    id: str
    texts: list[UnitText]  # the source comes first
    number: int  # the unit's position in the file, from 1
    line: int
    context: str = ""  # what distinguishes this unit from others with the same texts
    has_source: bool = True  # False if the file names no source language; the order of `texts` then means nothing
    plural_group: int = 0  # a number that only the forms of one plural message share, or 0


def stream_units(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[tuple[Any, int, int]]:
    """Yield each header and unit of a TMX or XLIFF file as (element, number, line). A header has the number 0."""
    # Nested units are skipped. The last unit's parent is remembered, so its siblings need not check their ancestors.
    number, last_parent = 0, None
    for element, line in stream_elements(chunks, name, encoding, ("header", *UNIT_ELEMENTS), "TMX or XLIFF"):
        if local_name(element) == "header":
            yield element, 0, line
            continue
        parent = element.getparent()
        if parent is last_parent or not any(local_name(node) in UNIT_ELEMENTS for node in element.iterancestors()):
            number, last_parent = number + 1, parent
            yield element, number, line


def element_numbers(unit: Any) -> dict[Any, int]:
    """Number a unit's elements in document order. The unit itself has the number 0."""
    return {element: number for number, element in enumerate(unit.iter("{*}*"))}
