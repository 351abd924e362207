"""TMX 1.1 to 1.4: each `tu` has a `tuv` for each language, in any order."""

from typing import Any

from multivec.inputs.codes import code_signature, plain_text
from multivec.inputs.markup import XML_LANG, Segment, Unit, element_numbers
from multivec.text.languages import matching_tags


def unit(element: Any, number: int, header_source: str) -> Unit:
    source, variants = element.get("srclang", header_source), list(element.iterchildren("{*}tuv"))
    parts = element_numbers(element) if len(variants) > 2 else {}
    texts = [
        Segment(tuv.get(XML_LANG) or tuv.get("lang", ""), plain_text(seg, {}), code_signature(seg), parts.get(tuv, 0))
        for tuv in variants
        for seg in tuv.iterchildren("{*}seg")
    ]
    if texts and texts[0].lang != source:
        first = matching_tags(source, [text.lang for text in texts])[:1]
        texts.sort(key=lambda text: text.lang not in first)
    return Unit(element.get("tuid", ""), texts, number)
