"""TMX 1.1 to 1.4: each `tu` has a `tuv` for each language, in any order."""

import re
from typing import Any

from multivec.base.text.languages import matching_tags
from multivec.data.io.formats.inline_codes import code_signature, plain_text
from multivec.data.io.formats.xml_parsing import XML_LANG, Segment, Unit, element_numbers

# Trados, memoQ and Phrase say context, prev or next; OmegaT also has file, id and path.
_CONTEXT = re.compile(r"(?i).*context.*|(x-)?(prev|next|(.*[-_])?key)|file|id|path")


def unit(element: Any, number: int, header_source: str) -> Unit:
    source, variants = element.get("srclang", header_source), list(element.iterchildren("{*}tuv"))
    parts = element_numbers(element) if len(variants) > 2 else {}
    texts = [
        Segment(tuv.get(XML_LANG) or tuv.get("lang", ""), plain_text(seg, {}), code_signature(seg), parts.get(tuv, 0))
        for tuv in variants
        for seg in tuv.iterchildren("{*}seg")
    ]
    langs = [text.lang for text in texts]
    # Where none is named, English that comes first is the source, as in a table.
    first = [source] if source in langs else matching_tags(source, langs)[:1] or matching_tags("en", langs[:1])
    texts.sort(key=lambda text: text.lang not in first)
    return Unit(element.get("tuid", ""), texts, number, context=_context(element), has_source=bool(first))


def _context(element: Any) -> str:
    """The properties by which a tool finds an in-context match, of the unit or of one of its texts."""
    props = [(prop.get("type", ""), "".join(prop.itertext()).strip()) for prop in element.iter("{*}prop")]
    return "".join(sorted(f"{kind}={value}\0" for kind, value in props if value and _CONTEXT.fullmatch(kind)))
