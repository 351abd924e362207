"""TMX 1.1 to 1.4: each `tu` has a `tuv` for each language, in any order."""

from typing import Any

from multivec.inputs.codes import plain_text
from multivec.inputs.markup import XML_LANG, Unit
from multivec.text.languages import matching_tags


def unit(element: Any, header_source: str) -> Unit:
    source = element.get("srclang", header_source)
    texts = [
        (variant.get(XML_LANG) or variant.get("lang", ""), plain_text(segment, {}))
        for variant in element.iterchildren("{*}tuv")
        for segment in variant.iterchildren("{*}seg")
    ]
    if texts and texts[0][0] != source:
        first = matching_tags(source, [tag for tag, _ in texts])[:1]
        texts.sort(key=lambda text: text[0] not in first)
    return Unit(element.get("tuid", ""), texts)
