"""A segment's text without its inline codes, as TMX, XLIFF, Trados, memoQ and Phrase write them."""

import html
import re
import sys
from collections.abc import Mapping
from typing import Any

from multivec.base.text.inline import placeholders
from multivec.data.io.formats.xml_parsing import local_name

_CODES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec", "cp", "ch"}
_PAIRED_CODES = _CODES - {"cp", "ch"} | {"g", "pc"}  # that a translation must have too
_BREAK = re.compile(
    r"(?i)\b(br|cr|[lpc]b|tab|li|td|(line|soft|page|column)[-_ ]?break)\b|\\(n|t|par|line)\b|</?p>|nbsp"
)
_HYPHEN = re.compile(r"(?i)non?[-_ ]?break(ing)?[-_ ]?hyphen")
_MEMOQ_VALUE = re.compile(r'<mq:(?:ch|rxt)\b[^>]*?\bval="([^"]*)"')
_MEMOQ_CHANGE = "{MQXliff}tctype"
_PHRASE = "http://www.memsource.com/mxlf/2.0"
_PHRASE_CODE = re.compile(r"\{([1-9]\d*|j)\}|\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}")


def trados_codes(header: Any) -> dict[str, str]:
    """What each code of a file stands for, by id."""
    return {
        code.getparent().get("id", ""): code.text or code.get("name", "")
        for code in header.iterfind(".//{*}tag/*")
        if local_name(code) in ("ph", "st")
    }


def unit_codes(unit: Any) -> dict[str, str]:
    """The same for XLIFF 2 and Phrase, which keep it in the unit."""
    codes = {data.get("id", ""): data.text or "" for data in unit.iterfind("{*}originalData/{*}data")}
    return codes | {
        mark.get("id", ""): mark.findtext("{*}content", "") for mark in unit.iterfind("{*}tunit-metadata/{*}mark")
    }


def plain_text(element: Any, originals: Mapping[str, str]) -> str:
    text = _inner_text(element, originals)
    if ("{" in text or "}" in text) and _PHRASE in element.nsmap.values():  # j joins two segments
        text = _PHRASE_CODE.sub(lambda code: " " if code[1] == "j" else _meaning(originals.get(code[1], "")), text)
    return text.replace("\n", " ").strip()


def code_signature(element: Any) -> str:
    """The kinds of its codes and, where they tell, their ids and what they stand for. Their order is free."""
    codes = []
    for code in element.iterdescendants(*(f"{{*}}{name}" for name in _PAIRED_CODES)) if len(element) else ():
        codes.append(" ".join([local_name(code), code.get("id", ""), *placeholders(code.text or "")]))
    if _PHRASE in element.nsmap.values():
        codes += [code[0] for code in _PHRASE_CODE.finditer("".join(element.itertext())) if code[1] != "j"]
    return "|".join(sorted(codes))


def _inner_text(element: Any, originals: Mapping[str, str]) -> str:
    parts = [element.text or ""]
    for child in element:
        if local_name(child) in _CODES:
            parts.append(_code_text(child, originals))
        elif child.get("mtype") != "x-sdl-deleted" and child.get(_MEMOQ_CHANGE) != "del":  # tracked changes
            parts.append(_inner_text(child, originals))
        parts.append(child.tail or "")
    return "".join(parts)


def _code_text(code: Any, originals: Mapping[str, str]) -> str:
    if re.fullmatch("[0-9a-fA-F]{1,6}", point := code.get("hex", "")):
        return _shown(chr(min(int(point, 16), sys.maxunicode)))
    if len(said := code.get("val") or code.get("equiv-text") or code.get("equiv") or "") == 1:
        return _shown(said)
    original = code.text or originals.get(code.get("dataRef") or code.get("id"), "")
    return _meaning(original, *code.keys(), *code.values())


def _meaning(original: str, *labels: str) -> str:
    """The character that a code stands for, a space for a break, and otherwise nothing."""
    value = _MEMOQ_VALUE.match(original)
    character = html.unescape(html.unescape(value[1] if value else original))  # it may be escaped within an attribute
    # A bare & or _ is a shortcut's mark.
    if len(character) == 1 and (value or character != original or not character.isascii()):
        return _shown(character)
    clues = " ".join([original, *labels])
    if any(map(str.isspace, [character, *labels])) or _BREAK.search(clues):
        return " "
    return "-" if _HYPHEN.search(clues) else ""


def _shown(character: str) -> str:
    return character if character.isprintable() or character in "\u00ad\u200c\u200d" else " "
