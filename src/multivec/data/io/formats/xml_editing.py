"""Copying a TMX or XLIFF file with a few of its elements edited.

An XML library would respell the whole file: its quotes, entities, line ends and encoding. So the file is scanned for
tags and edited as text, and every other byte stays as it is.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO

from multivec.base.errors import InputError
from multivec.base.system.files import BLOCK_SIZE, with_head
from multivec.data.io.formats.units import UNIT_ELEMENTS
from multivec.data.io.formats.verbatim import VerbatimCopy, open_copy
from multivec.data.io.formats.xml_parsing import declared_encoding

# A tag, or a comment, CDATA section or processing instruction, whose content may look like tags.
_MARKUP = re.compile(
    r"""(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<\?.*?(?:\?>|\Z)"""
    r"""|<(?P<closing>/?)(?:[^\s<>/:!?]+:)?(?P<name>[^\s<>/:!?]+)(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>"""
)
_ATTRIBUTE = re.compile(r"""(?s)\s++(?P<name>[^\s=]++)\s*=\s*(?P<quote>["'])(?P<value>.*?)(?P=quote)""")
_WHITE_SPACE = " \t\r\n"


@dataclass
class ElementEdit:
    """What to do to one element. Markup that is inserted gets the element's own indentation."""

    name: str  # the element's local name
    remove: bool = False
    attributes: dict[str, str | None] = field(default_factory=dict)  # new values by prefixed name; None deletes
    insert_before: list[str] = field(default_factory=list)
    insert_after: list[str] = field(default_factory=list)


# The key is a unit's number in the file and an element's number in that unit, as `units.element_numbers` gives it.
Edits = Mapping[tuple[int, int], ElementEdit]


def copy_with_edits(path: str, encoding: str | None, out: IO[bytes], edits: Edits) -> None:
    """Copy a file to `out` tag by tag, counting its units and their elements to find those that `edits` names."""
    with open_copy(path, encoding or declared_encoding(with_head(path)[0]), out) as copy:
        unit_number = element_number = 0
        open_elements: list[tuple[ElementEdit | None, str]] = []  # within a unit: each one's edit and indentation
        removed_depth: int | None = None  # the depth of the element that is being removed
        for text, tag in _scan(iter(lambda: copy.source.read(BLOCK_SIZE), "")):
            markup = tag[0] if tag else ""
            if not tag or not tag["name"] or not (open_elements or tag["name"] in UNIT_ELEMENTS):
                # This is the file's end, a comment or the like, or a tag outside every unit.
                if removed_depth is None:
                    copy.write(text + markup)
                continue
            if not tag["closing"]:
                if open_elements:
                    element_number += 1
                else:  # A new unit starts, and is its own element 0.
                    unit_number, element_number = unit_number + 1, 0
                edit, indentation = edits.get((unit_number, element_number)), ""
                if edit and removed_depth is None:
                    if edit.name != tag["name"]:  # The parser counted elements that this scan cannot see.
                        raise InputError(f"{path} has entities that hold elements; expand them with `xmllint --noent`")
                    indentation = _indentation(text)
                    if edit.remove:
                        removed_depth = len(open_elements)
                        copy.write(text.removesuffix(indentation) if element_number else text.rstrip(_WHITE_SPACE))
                    else:
                        text += "".join(_encoded(copy, new) + indentation for new in edit.insert_before)
                        markup = _with_attributes(markup, edit.attributes)
                open_elements.append((edit, indentation))
            if removed_depth is None:
                copy.write(text + markup)
            if open_elements and (tag["closing"] or markup.endswith("/>")):
                edit, indentation = open_elements.pop()
                if removed_depth == len(open_elements):
                    removed_depth = None
                if edit and removed_depth is None:
                    copy.write("".join(indentation + _encoded(copy, new) for new in edit.insert_after))


def _scan(chunks: Iterable[str]) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Yield each piece of markup with the text before it. The last item is the rest of the file, with None."""
    text = ""
    for chunk in chunks:
        text, position = text + chunk, 0
        for markup in _MARKUP.finditer(text):
            if markup.end() == len(text):  # it may go on in the next chunk
                break
            yield text[position : markup.start()], markup
            position = markup.end()
        text = text[position:]
    yield text, None


def _indentation(text_before: str) -> str:
    """Return the line end and the spaces before an element that begins its line, or else ""."""
    indentation = re.search(r"(\r\n|\r|\n)[ \t]*+\Z", text_before)
    return indentation[0] if indentation else ""


def _encoded(copy: VerbatimCopy, markup: str) -> str:
    return copy.encode(markup, "xmlcharrefreplace")


def _with_attributes(start_tag: str, new_values: Mapping[str, str | None]) -> str:
    """Change attributes where they stand, and add the missing ones at the end. The values must need no escaping."""
    missing = dict(new_values)

    def changed(attribute: re.Match[str]) -> str:
        value = missing.pop(attribute["name"], attribute["value"])
        if value is None:
            return ""
        return start_tag[attribute.start() : attribute.start("value")] + value + attribute["quote"]

    start_tag = _ATTRIBUTE.sub(changed, start_tag)
    end = len(start_tag.rstrip(f"/>{_WHITE_SPACE}"))
    added = "".join(f' {name}="{value}"' for name, value in missing.items() if value is not None)
    return start_tag[:end] + added + start_tag[end:]
