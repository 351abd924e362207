"""TMX 1.1 to 1.4: reading a unit, writing a new memory, and copying one without its rejected units.

A unit (`tu`) has a variant (`tuv`) for each language, in any order.
"""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from lxml import etree
from lxml.builder import E

from multivec.base.system.files import PathLike
from multivec.base.system.writing import atomic_write
from multivec.base.text.languages import matching_tags
from multivec.data.io.formats.inline_codes import NO_CODES, SegmentCodes, inline_codes, plain_text
from multivec.data.io.formats.units import TranslationUnit, UnitText, element_numbers
from multivec.data.io.formats.xml_editing import ElementEdit, copy_with_edits
from multivec.data.io.formats.xml_parsing import XML_LANG, local_name
from multivec.data.io.formats.xml_text import language_tags, xml_text
from multivec.data.io.records import Place

# Two units with equal texts are no duplicates if their context differs. Every tool has its own properties (`prop`) for
# the context, so all count as such, except those for the unit's history. Those have one of these words in their type.
_HISTORY_WORDS = re.compile(
    r"(?i)creat|chang|modif|updat|used|usage|date|time|author|(?<![a-z])user|score|quality|origin(?!al)|confirm|status"
)
# A type with one of these words is about the context even if it also has one of the words above.
_CONTEXT_WORDS = re.compile(r"(?i)context|prev|next|key")


def read_unit(element: Any, number: int, line: int, header_source_lang: str) -> TranslationUnit:
    """Read a `tu` element, with its source text first. `header_source_lang` applies if the unit names no source."""
    variants = list(element.iterchildren("{*}tuv"))
    # A unit of more than two languages loses only a variant when a pair is rejected.
    variant_numbers = element_numbers(element) if len(variants) > 2 else {}
    texts = []
    for variant in variants:
        lang = variant.get(XML_LANG) or variant.get("lang", "")
        for segment in variant:
            if local_name(segment) == "seg":
                codes = inline_codes(segment, {})
                side = SegmentCodes(codes, codes) if codes else NO_CODES  # In TMX the segment is the whole unit.
                texts.append(UnitText(lang, plain_text(segment, {}), side, variant_numbers.get(variant, 0)))
    source_tag = _source_tag(element.get("srclang", header_source_lang), [text.lang for text in texts])
    if texts and texts[0].lang != source_tag:
        texts.sort(key=lambda text: text.lang != source_tag)
    return TranslationUnit(element.get("tuid", ""), texts, number, line, _context(element), source_tag is not None)


def _source_tag(declared: str, tags: list[str]) -> str | None:
    """Find the source among a unit's languages. If none is declared, English that comes first is the source."""
    if declared in tags:
        return declared
    return next(iter(matching_tags(declared, tags) or matching_tags("en", tags[:1])), None)


def _context(element: Any) -> str:
    """Join the properties of a unit and its variants that may say where it is used."""
    properties = []
    for prop in element.iter("{*}prop"):
        kind, value = prop.get("type", ""), "".join(prop.itertext()).strip()
        if value and _is_context(kind):
            properties.append(f"{kind}={value}\0")
    return "".join(sorted(properties))


@functools.lru_cache(1000)
def _is_context(property_type: str) -> bool:
    return bool(_CONTEXT_WORDS.search(property_type)) or not _HISTORY_WORDS.search(property_type)


def remove_rejected(path: str, encoding: str | None, out: IO[bytes], rejected: Mapping[Place, str]) -> None:
    """Copy a memory without the rejected units. A unit that has a further language loses only the translation."""
    edits = {}
    for place in rejected:
        if place.row_stays:
            edits[place.first, place.last] = ElementEdit("tuv", remove=True)
        else:
            edits[place.first, 0] = ElementEdit("tu", remove=True)
    copy_with_edits(path, encoding, out, edits)


def write(path: PathLike, pairs: Iterable[tuple[str, str, float, str]], langs: Sequence[str]) -> None:
    """Write a TMX 1.4 memory. Each pair is (first text, second text, score, id), and `langs[0]` is the source."""
    from importlib.metadata import version

    tags = language_tags(langs, "TMX")
    header = {
        "creationtool": "MultiVec",
        "creationtoolversion": version("multivec-toolkit"),
        "o-tmf": "MultiVec",
        "segtype": "sentence",
        "adminlang": "en",
        "srclang": tags[0],
        "datatype": "plaintext",
    }
    with atomic_write(path) as stream:
        stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        stream.write(etree.tostring(E.header(header)) + b"\n<body>\n")
        for first, second, score, pair_id in pairs:
            unit = E.tu(E.prop(f"{score:.4f}", type="x-score"), tuid=xml_text("_".join(pair_id.split())))
            for tag, text in zip(tags, (first, second), strict=True):
                unit.append(E.tuv({XML_LANG: tag}, E.seg(xml_text(text))))
            stream.write(etree.tostring(unit, encoding="UTF-8", pretty_print=True))
        stream.write(b"</body>\n</tmx>\n")
