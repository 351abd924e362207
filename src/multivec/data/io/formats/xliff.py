"""XLIFF 1.2 (`trans-unit`) and 2.x (`unit`): a pair for each segment. Suggestions and notes are not read."""

from collections.abc import Iterator, Mapping
from typing import Any

from multivec.data.io.formats.inline_codes import code_signature, plain_text, unit_codes
from multivec.data.io.formats.xml_parsing import XML_LANG, Segment, Unit, element_numbers, local_name

_UNTRANSLATED = ("new", "needs-translation", "initial")


def units(element: Any, place: int, file_codes: Mapping[str, str]) -> Iterator[Unit]:
    # The nearest setting wins. Version 1.2 names the languages on `file`, version 2 on the root.
    settings = {key: value for node in reversed([element, *element.iterancestors()]) for key, value in node.items()}
    if settings.get("translate") == "no" or settings.get("restype") == "x-gettext-domain-header":
        return
    found = [segment for holder in element.findall("{*}segment") or [element] for segment in _segments(holder)]
    originals = unit_codes(element) or file_codes
    parts = element_numbers(element) if len(found) > 1 else {}
    for number, (holder, source, target) in enumerate(found, 1):
        first = settings.get("source-language") or settings.get("srcLang") or source.get(XML_LANG, "")
        second = settings.get("target-language") or settings.get("trgLang") or ""
        texts = [Segment(first, plain_text(source, originals), code_signature(source), 0)]
        if target is not None and (translation := plain_text(target, originals)):
            marks = {**holder.attrib, **target.attrib}
            # Version 2 defaults to "initial", but many tools write no state even when they are done.
            is_copy = translation == texts[0].text and marks.get("state") in _UNTRANSLATED
            if not is_copy and marks.get("equiv-trans") != "no":  # which is a share of a merged translation
                lang = marks.get(XML_LANG) or second
                texts.append(
                    Segment(
                        lang,
                        translation,
                        code_signature(target),
                        parts.get(holder if local_name(holder) == "segment" else target, 0),
                    )
                )
        name = element.get("id", "") + (f"/{number}" if parts else "")
        # Each segment is merged back into its own place in a document, so none can stand in for another.
        yield Unit(name, texts, place, len(found) if parts else 0, f"{place}/{number}")


def _segments(holder: Any) -> list[tuple[Any, Any, Any]]:
    """Version 1.2 marks the sentences of a paragraph in `seg-source` and `target`."""
    source, target = holder.find("{*}source"), holder.find("{*}target")
    sources, targets = _marks(holder.find("{*}seg-source")), _marks(target)
    if sources and targets:
        return [(target, mark, targets.get(key)) for key, mark in sources.items()]
    return [] if source is None else [(holder, source, target)]


def _marks(element: Any) -> dict[str, Any]:
    marks = [] if element is None else [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]
    return {mark.get("mid", str(number)): mark for number, mark in enumerate(marks)}
