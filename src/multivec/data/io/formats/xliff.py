"""XLIFF 1.2 (`trans-unit`) and 2.x (`unit`): reading a pair for each segment, and marking the rejected segments.

A tool merges every unit back into its document, so none is ever removed. A rejected segment gets a state that asks for
review, and a note that gives the reason. While it has both, it is left out of reading, as a fuzzy message is in PO.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape

from multivec.base.system.files import read_chunks
from multivec.data.io.formats.inline_codes import (
    MEMOQ,
    NO_CODES,
    PHRASE,
    InlineCode,
    SegmentCodes,
    header_originals,
    inline_codes,
    plain_text,
    unit_originals,
)
from multivec.data.io.formats.units import TranslationUnit, UnitText, element_numbers, stream_units
from multivec.data.io.formats.xml_editing import ElementEdit, copy_with_edits
from multivec.data.io.formats.xml_parsing import XML_LANG, local_name
from multivec.data.io.formats.xml_text import xml_text
from multivec.data.io.records import Place

# The states in which a target that equals its source is only a copy that waits for translation.
_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
# Our notes have this as their `from` in version 1.2, and as their `category` in version 2.
_NOTE_AUTHOR = "MultiVec"
# How our note begins in a unit of several segments.
_NOTE_SEGMENT = re.compile(r"Segment (\d{1,9}): ")


class _Segment(NamedTuple):
    """The elements of one segment."""

    holder: Any  # the element around the translation: a `segment`, a `trans-unit`, or a `target` of several segments
    source: Any
    target: Any  # None if there is no translation


class _Attribute(NamedTuple):
    """A value for one attribute of an element."""

    element: Any
    name: str  # as lxml writes it, with its namespace in braces
    value: str | None  # None means that the element lacks the attribute


class XliffReader:
    """Reads the units of one file in order, and remembers what they share."""

    def __init__(self) -> None:
        self._header_originals: Mapping[str, str] = {}
        # The element around the latest unit, the attributes that its units inherit, and their plural group or 0.
        self._parent: Any = None
        self._inherited: dict[str, str] = {}
        self._plural_group = 0

    def read_header(self, header: Any) -> None:
        self._header_originals = header_originals(header)

    def read_unit(self, unit: Any, number: int, line: int) -> Iterator[TranslationUnit]:
        """Yield each segment. One without a usable translation has only its source. Suggestions are not read."""
        if unit.getparent() is not self._parent:
            self._enter_parent(unit, number)
        settings = self._inherited | dict(unit.items())
        if settings.get("translate") == "no" or settings.get("restype") == "x-gettext-domain-header":
            return
        # Version 1.2 names the languages on `file`, and version 2 on the root.
        source_lang = settings.get("source-language") or settings.get("srcLang")
        target_lang = settings.get("target-language") or settings.get("trgLang") or ""
        children = _children(unit)
        has_originals = "originalData" in children or "tunit-metadata" in children
        originals = (has_originals and unit_originals(unit)) or self._header_originals
        segments = _segments(unit, children)
        codes = _codes_by_segment(unit, segments, originals)
        under_review = _segments_under_review(unit, segments) if "note" in children or "notes" in children else ()
        for segment_number, (holder, source, target) in enumerate(segments, 1):
            source_codes, target_codes = codes[segment_number - 1]
            source_text = plain_text(source, originals)
            texts = [UnitText(source_lang or source.get(XML_LANG, ""), source_text, source_codes)]
            if target is not None and segment_number not in under_review:
                attributes, translation = dict(holder.items() + target.items()), plain_text(target, originals)
                if _is_translation(source_text, translation, attributes):
                    lang = attributes.get(XML_LANG) or target_lang
                    texts.append(UnitText(lang, translation, target_codes, segment_number))
            unit_id = unit.get("id", "") + (f"/{segment_number}" if len(segments) > 1 else "")
            context = f"{number}/{segment_number}"  # each has its own place in a document, so none is a duplicate
            yield TranslationUnit(unit_id, texts, number, line, context, plural_group=self._plural_group)

    def _enter_parent(self, unit: Any, number: int) -> None:
        """Collect what a unit inherits; the nearest ancestor wins. A plural group gets its first unit's number."""
        self._parent = unit.getparent()
        self._inherited = {name: value for node in reversed([*unit.iterancestors()]) for name, value in node.items()}
        self._plural_group = number if self._inherited.get("restype") == "x-gettext-plurals" else 0


def _is_translation(source_text: str, translation: str, attributes: Mapping[str, str]) -> bool:
    # The state defaults to "initial" in version 2, but many tools write none even when they are done.
    is_copy = translation == source_text and attributes.get("state") in _UNTRANSLATED_STATES
    is_part_of_merged_translation = attributes.get("equiv-trans") == "no"
    return bool(translation) and not is_copy and not is_part_of_merged_translation


def _segments(unit: Any, children: Mapping[str, Any]) -> list[_Segment]:
    """List a unit's segments.

    Version 2 has `segment` elements. In version 1.2 the unit is one segment, unless `mrk` elements mark its sentences
    in `seg-source` and `target`.
    """
    if "segment" in children:
        holders = ((holder, _children(holder)) for holder in unit.iterchildren("{*}segment"))
        return [
            _Segment(holder, parts["source"], parts.get("target")) for holder, parts in holders if "source" in parts
        ]
    target = children.get("target")
    source_marks = _sentence_marks(children.get("seg-source"))
    if source_marks and (target_marks := _sentence_marks(target)):
        return [_Segment(target, mark, target_marks.get(key)) for key, mark in source_marks.items()]
    return [_Segment(unit, children["source"], target)] if "source" in children else []


def _children(element: Any) -> dict[str, Any]:
    """Map each name to the first child that has it."""
    return {local_name(child): child for child in reversed(element)}  # A later entry replaces an earlier one.


def _child(element: Any, name: str) -> Any:
    return next(element.iterchildren(f"{{*}}{name}"), None)


def _sentence_marks(element: Any) -> dict[str, Any]:
    """Map the id of each sentence within an element to its `mrk`."""
    if element is None:
        return {}
    marks = [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]
    return {mark.get("mid", str(number)): mark for number, mark in enumerate(marks)}


def _codes_by_segment(
    unit: Any, segments: list[_Segment], originals: Mapping[str, str]
) -> list[tuple[SegmentCodes, SegmentCodes]]:
    """Return the inline codes of each segment's source and target."""

    def codes(element: Any) -> tuple[InlineCode, ...]:
        return () if element is None else inline_codes(element, originals)

    pairs = [(codes(segment.source), codes(segment.target)) for segment in segments]
    if pairs == [((), ())]:  # The usual unit has one segment and no codes.
        return [(NO_CODES, NO_CODES)]
    all_sources = [code for source, _ in pairs for code in source]
    all_targets = [code for _, target in pairs for code in target]
    if all_sources != all_targets:  # a code may have moved to the space between two segments
        for ignorable in unit.iterchildren("{*}ignorable"):
            all_sources += codes(_child(ignorable, "source"))
            all_targets += codes(_child(ignorable, "target"))
        if (segmented_source := _child(unit, "seg-source")) is not None:
            all_sources, all_targets = list(codes(segmented_source)), list(codes(_child(unit, "target")))
    return [(SegmentCodes(source, all_sources), SegmentCodes(target, all_targets)) for source, target in pairs]


def _review_state(unit: Any, segment: _Segment) -> list[_Attribute]:
    """List the attribute values that send a translated segment back for review."""
    if local_name(segment.holder) == "segment":
        # The standard requires that `subState` be updated or deleted when `state` changes.
        return [_Attribute(segment.holder, "state", "initial"), _Attribute(segment.holder, "subState", None)]
    attributes = [_Attribute(_child(unit, "target"), "state", "needs-review-translation")]
    if unit.get("approved") is not None:  # it defaults to "no"
        attributes.append(_Attribute(unit, "approved", "no"))
    # memoQ, Phrase and Trados ignore the standard's state, and keep their own.
    for name, value in ((f"{{{MEMOQ}}}status", "PartiallyEdited"), (f"{{{PHRASE}}}confirmed", "0")):
        if unit.get(name) is not None:
            attributes.append(_Attribute(unit, name, value))
    for definition in unit.iterfind("{*}seg-defs/{*}seg"):
        # Trados escapes the space in the id of a split segment, such as "3 a".
        if definition.get("id") == segment.target.get("mid", "").replace("_x0020_", " "):
            attributes.append(_Attribute(definition, "conf", "RejectedTranslation"))
    return attributes


def _notes(unit: Any) -> list[Any]:
    container = _child(unit, "notes")
    return list((unit if container is None else container).iterchildren("{*}note"))


def _our_notes(unit: Any) -> Iterator[tuple[Any, int]]:
    """Yield each note that cleaning left on a unit, with the number of the segment that it is about."""
    for note in _notes(unit):
        if _NOTE_AUTHOR in (note.get("from"), note.get("category")):
            about = _NOTE_SEGMENT.match(note.text or "")
            yield note, int(about[1]) if about else 1


def _segments_under_review(unit: Any, segments: list[_Segment]) -> set[int]:
    """Find the segments that cleaning has rejected, and whose state nobody has changed since."""
    numbers = set()
    for _, number in _our_notes(unit):
        if 1 <= number <= len(segments) and segments[number - 1].target is not None:
            state = _review_state(unit, segments[number - 1])
            if all(element.get(name) == value for element, name, value in state):
                numbers.add(number)
    return numbers


def mark_rejected(path: str, encoding: str | None, out: IO[bytes], rejected: Mapping[Place, str]) -> None:
    """Copy an XLIFF file, with a review state and a note for each rejected segment."""
    reasons_by_unit = defaultdict[int, dict[int, str]](dict)
    for place, reason in rejected.items():
        reasons_by_unit[place.first][place.last] = reason
    edits = {}
    for unit, number, _ in stream_units(read_chunks(path), path, encoding):
        if number in reasons_by_unit:
            numbers = element_numbers(unit)
            for element, edit in _marking_edits(unit, reasons_by_unit[number]).items():
                edits[number, numbers[element]] = edit
    copy_with_edits(path, encoding, out, edits)


def _marking_edits(unit: Any, reasons: Mapping[int, str]) -> dict[Any, ElementEdit]:
    """Work out the edits to a unit's elements. `reasons` has a reason for the number of each rejected segment."""
    edits: dict[Any, ElementEdit] = {}

    def edit(element: Any) -> ElementEdit:
        return edits.setdefault(element, ElementEdit(local_name(element)))

    segments = _segments(unit, _children(unit))
    for number in reasons:
        for element, name, value in _review_state(unit, segments[number - 1]):
            edit(element).attributes[_prefixed_name(element, name)] = value

    under_review = _segments_under_review(unit, segments)
    for note, number in _our_notes(unit):
        if number not in under_review:  # that rejection has been dealt with
            edit(note).remove = True

    is_version_2 = local_name(unit) == "unit" and local_name(segments[0].holder) == "segment"
    attributes = f'category="{_NOTE_AUTHOR}" appliesTo="target"' if is_version_2 else f'from="{_NOTE_AUTHOR}"'
    prefix = f"{unit.prefix}:" if unit.prefix else ""
    new_notes = []
    for number, reason in sorted(reasons.items()):
        text = f"Segment {number}: {reason}" if len(segments) > 1 else reason
        new_notes.append(f"<{prefix}note {attributes}>{escape(' '.join(xml_text(text).split()))}</{prefix}note>")

    # The schemas fix the order. In version 1.2, notes come after the target and before any element of another
    # namespace. In version 2, `notes` comes after such elements and before the unit's other content.
    if old_notes := _notes(unit):
        edit(old_notes[-1]).insert_after = new_notes
    elif not is_version_2:
        edit(_child(unit, "target")).insert_after = new_notes
    else:
        if (empty_container := _child(unit, "notes")) is not None:
            edit(empty_container).remove = True
        content = next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable"))
        edit(content).insert_before = [f"<{prefix}notes>{''.join(new_notes)}</{prefix}notes>"]
    return edits


def _prefixed_name(element: Any, name: str) -> str:
    """Spell an attribute's name as the file does: `{MQXliff}status` becomes `mq:status`."""
    namespace, _, local = name.removeprefix("{").rpartition("}")
    if not namespace:
        return local
    return next(f"{prefix}:{local}" for prefix, uri in element.nsmap.items() if prefix and uri == namespace)
