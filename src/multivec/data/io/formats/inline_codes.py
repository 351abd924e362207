"""Inline codes: the elements within a segment that stand for formatting, variables and special characters.

This module gives a segment's text without them, and tells whether a translation has lost or changed one. It knows the
codes of TMX, XLIFF 1.2 and XLIFF 2, and how Trados, memoQ and Phrase write theirs.

A code's native code is the markup that it replaces in the original document, such as `<b>` or `%s`. Some files list the
native codes apart from the segments. The argument `originals` then maps each code's id to its native code.
"""

import functools
import html
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from multivec.base.text.inline import placeholders
from multivec.data.io.formats.xml_parsing import local_name

# The elements whose content is native code or nothing, and so no part of the text.
_CODE_ELEMENTS = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec", "cp", "ch"}
# The standards allow several spellings of one code: <pc> is the same as <sc/> with <ec/>, and <x/> the same as <ph>.
_KINDS = {
    **dict.fromkeys(("ph", "x", "it", "ut"), ("standalone",)),
    **dict.fromkeys(("bpt", "bx", "sc"), ("start",)),
    **dict.fromkeys(("ept", "ex", "ec"), ("end",)),
    **dict.fromkeys(("g", "pc"), ("start", "end")),
}
# A file uses the same few codes again and again, so what this many of them mean is remembered.
_CACHE_SIZE = 1000

# Native code or an attribute that shows a code to be a break between words.
_BREAK = re.compile(
    r"(?i)\b(br|cr|[lpc]b|tab|li|td|(line|soft|page|column)[-_ ]?break)\b|\\(n|t|par|line)\b|</?p>|nbsp"
)
# A tag's name or its end, in native code. What is left may hold a variable, as in <a href="%s">.
_NATIVE_TAG = re.compile(r"</?[\w:.-]+|/?>")
_NON_BREAKING_HYPHEN = re.compile(r"(?i)non?[-_ ]?break(ing)?[-_ ]?hyphen")
# The soft hyphen and the zero-width joiners are not printable, but are part of a word.
_INVISIBLE_IN_WORDS = "\u00ad\u200c\u200d"

# The XML namespaces of memoQ and Phrase.
MEMOQ = "MQXliff"
PHRASE = "http://www.memsource.com/mxlf/2.0"
# memoQ's native code for a character or a protected text, which is in the attribute `val`.
_MEMOQ_VALUE = re.compile(r'<mq:(?:ch|rxt)\b[^>]*?\bval="([^"]*)"')
# Phrase writes its codes as text: {1} stands alone, {1> and <1} are a pair, and {j} joins two segments.
_PHRASE_CODE = re.compile(r"\{([1-9]\d*|j)\}|\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}")

# An element's attributes as (name, value) pairs, which can be a cache's key.
_Attributes = tuple[tuple[str, str], ...]


class InlineCode(NamedTuple):
    """An inline code, reduced to what must be equal in a source and its translation."""

    kind: str  # "standalone", "start" or "end"
    id: str
    variables: tuple[str, ...] = ()  # the placeholders in its native code, such as %s
    is_character: bool = False  # whether it is a character or a break, which a translator may add or leave out
    is_defined: bool = False  # whether it says what it stands for, and so needs no counterpart in the source

    @property
    def identity(self) -> tuple[str, str, tuple[str, ...]]:
        return self.kind, self.id, self.variables


class SegmentCodes(NamedTuple):
    """The codes on one side of a segment, and on that side of its whole unit."""

    in_segment: tuple[InlineCode, ...]
    in_unit: Sequence[InlineCode]


NO_CODES = SegmentCodes((), ())


def header_originals(header: Any) -> dict[str, str]:
    """Map each code's id to its native code, which Trados lists in the file's header."""
    return {
        code.getparent().get("id", ""): code.text or code.get("name", "")
        for code in header.iterfind(".//{*}tag/*")
        if local_name(code) in ("ph", "st")
    }


def unit_originals(unit: Any) -> dict[str, str]:
    """Map each code's id to its native code, which XLIFF 2 and Phrase list in the unit."""
    originals = {data.get("id", ""): data.text or "" for data in unit.iterfind("{*}originalData/{*}data")}
    for mark in unit.iterfind("{*}tunit-metadata/{*}mark"):
        originals[mark.get("id", "")] = mark.findtext("{*}content", "")
    return originals


def plain_text(segment: Any, originals: Mapping[str, str]) -> str:
    """Return a segment's text on one line. A code becomes the character that it stands for, or nothing."""
    text = _inner_text(segment, originals) if len(segment) else segment.text or ""
    if ("{" in text or "}" in text) and PHRASE in segment.nsmap.values():
        text = _PHRASE_CODE.sub(lambda code: " " if code[1] == "j" else _as_text(originals.get(code[1], "")), text)
    return text.replace("\n", " ").strip()


def inline_codes(segment: Any, originals: Mapping[str, str]) -> tuple[InlineCode, ...]:
    """List a segment's codes. They are sorted, because a translation may reorder them."""
    if len(segment):
        codes, text = list(_element_codes(segment, originals)), "".join(segment.itertext())
    else:
        codes, text = [], segment.text or ""
    if ("{" in text or "}" in text) and PHRASE in segment.nsmap.values():
        codes += _phrase_codes(text, originals)
    return tuple(sorted(codes)) if codes else ()


def _element_codes(parent: Any, originals: Mapping[str, str]) -> Iterator[InlineCode]:
    for element in parent:
        name, attributes = local_name(element), tuple(element.items())
        if name in _KINDS:
            own_code = (element.text or "") if name in _CODE_ELEMENTS else ""  # `g` and `pc` hold text instead
            yield from _describe_code(name, attributes, own_code, _native_code(element, originals))
        if len(element) and not _is_deleted(element):
            yield from _element_codes(element, originals)


@functools.lru_cache(_CACHE_SIZE)
def _describe_code(name: str, attributes: _Attributes, own_code: str, native_code: str) -> tuple[InlineCode, ...]:
    """Return the codes that an element amounts to: one, or a start and an end.

    `own_code` is the native code within the element. `native_code` is the same, or else was looked up by the id.
    """
    values = dict(attributes)
    code_id = values.get("copyOf") or values.get("id", "")
    variables = tuple(placeholders(_NATIVE_TAG.sub(" ", own_code)))
    is_character = _KINDS[name] == ("standalone",) and bool(_code_text(attributes, native_code))
    is_defined = bool(own_code) or any(key.startswith(("dataRef", "type", "ctype")) for key in values)
    # Tools disagree on whether an end has its start's id, so only starts are told apart.
    return tuple(
        InlineCode(kind, "" if kind == "end" else code_id, variables, is_character, is_defined) for kind in _KINDS[name]
    )


def _phrase_codes(text: str, originals: Mapping[str, str]) -> Iterator[InlineCode]:
    for code in _PHRASE_CODE.finditer(text):
        if not code[1]:  # The group matches only in {1} and {j}, so this is a start or an end.
            is_style = not code[0][1].isdigit()  # bold and the like, which a translator can add
            yield InlineCode("start" if code[0].startswith("{") else "end", code[0], is_defined=is_style)
        elif code[1] != "j":
            yield InlineCode("standalone", code[1], is_character=bool(_as_text(originals.get(code[1], ""))))


def codes_differ(source: SegmentCodes, target: SegmentCodes) -> bool:
    """Tell whether a translation has lost a code, or has one that cannot be merged back into the document.

    A translator may reorder and repeat codes, move them within the unit, add formatting, and add or leave out a break
    or a special character.
    """
    if source.in_segment == target.in_segment:
        return False
    if _unmatched(source.in_segment, target.in_unit):
        return True
    added = _unmatched(target.in_segment, source.in_unit)
    return any(code.variables or not (code.is_defined or code.kind == "end") for code in added)


def _unmatched(codes: Sequence[InlineCode], others: Sequence[InlineCode]) -> list[InlineCode]:
    """List the codes that have no counterpart among the others."""
    needed, present = (Counter(code.identity for code in side) for side in (codes, others))
    unmatched = []
    for code in codes:
        # TMX has no ids, so its standalone codes are counted. Two spans of the same formatting may become one.
        is_counted = code.kind == "standalone" and not code.id
        if not code.is_character and present[code.identity] < (needed[code.identity] if is_counted else 1):
            unmatched.append(code)
    return unmatched


def _is_deleted(element: Any) -> bool:
    """Tell whether an element marks a tracked deletion, in Trados or memoQ."""
    return bool(element.get("mtype") == "x-sdl-deleted" or element.get(f"{{{MEMOQ}}}tctype") == "del")


def _inner_text(element: Any, originals: Mapping[str, str]) -> str:
    parts = [element.text or ""]
    for child in element:
        if local_name(child) in _CODE_ELEMENTS:
            parts.append(_code_text(tuple(child.items()), _native_code(child, originals)))
        elif not _is_deleted(child):
            parts.append(_inner_text(child, originals))
        parts.append(child.tail or "")
    return "".join(parts)


def _native_code(code: Any, originals: Mapping[str, str]) -> str:
    """Return what a code was in the original document, such as an HTML tag."""
    return code.text or originals.get(code.get("dataRef") or code.get("id"), "")


@functools.lru_cache(_CACHE_SIZE)
def _code_text(attributes: _Attributes, native_code: str) -> str:
    """Return what stands in the plain text in place of a code."""
    values = dict(attributes)
    code_point = values.get("hex", "")
    if re.fullmatch("[0-9a-fA-F]{1,6}", code_point):
        return _printable(chr(min(int(code_point, 16), sys.maxunicode)))
    equivalent = values.get("val") or values.get("equiv-text") or values.get("equiv") or ""
    if len(equivalent) == 1:
        return _printable(equivalent)
    return _as_text(native_code, *values.keys(), *values.values())


def _as_text(native_code: str, *attributes: str) -> str:
    """Return the character that native code stands for, a space if it is a break, and otherwise nothing."""
    memoq_value = _MEMOQ_VALUE.match(native_code)
    # A value within an attribute is escaped twice.
    character = html.unescape(html.unescape(memoq_value[1] if memoq_value else native_code))
    # A bare ASCII character, such as & or _, is the mark of a keyboard shortcut and no text.
    if len(character) == 1 and (memoq_value or character != native_code or not character.isascii()):
        return _printable(character)
    clues = " ".join([native_code, *attributes])
    if any(map(str.isspace, [character, *attributes])) or _BREAK.search(clues):
        return " "
    return "-" if _NON_BREAKING_HYPHEN.search(clues) else ""


def _printable(character: str) -> str:
    return character if character.isprintable() or character in _INVISIBLE_IN_WORDS else " "
