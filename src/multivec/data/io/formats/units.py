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
    part: int = 0  # what `Place.last` holds for a pair that has this text as its translation


class TranslationUnit(NamedTuple):
    """A TMX unit, or one segment of an XLIFF unit."""

    id: str
    texts: list[UnitText]  # the source comes first
    number: int  # the unit's position in the file, from 1
    line: int
    context: str = ""  # where it is used, if that sets it apart from a unit with the same texts
    has_source: bool = True  # if not, the first text only happens to come first
    plural_group: int = 0


def stream_units(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[tuple[Any, int, int]]:
    """Yield each header and unit of a TMX or XLIFF file as (element, number, line). A header has the number 0."""
    number, outside_units = 0, None  # the second is an element that is known to lie in no unit
    for element, line in stream_elements(chunks, name, encoding, ("header", *UNIT_ELEMENTS), "TMX or XLIFF"):
        if local_name(element) == "header":
            yield element, 0, line
            continue
        parent = element.getparent()
        if parent is outside_units or not any(local_name(node) in UNIT_ELEMENTS for node in element.iterancestors()):
            number, outside_units = number + 1, parent
            yield element, number, line


def element_numbers(unit: Any) -> dict[Any, int]:
    """Number a unit's elements in document order. The unit itself has the number 0."""
    return {element: number for number, element in enumerate(unit.iter("{*}*"))}
