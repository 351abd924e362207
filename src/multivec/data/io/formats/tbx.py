"""Reading and writing TBX, the exchange format for termbases (ISO 30042).

A concept has a section for each language, and that section has the concept's terms. The editions of 2008 and 2019 name
these elements differently. Both are read. TBX-Basic of 2008 is written, because translation tools import it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.builder import E

from multivec.base.errors import InputError, NoPairsError
from multivec.base.system.files import PathLike, extension
from multivec.base.system.writing import atomic_write
from multivec.base.text.languages import PLACEHOLDERS, matching_tags
from multivec.data.io.formats.inline_codes import plain_text
from multivec.data.io.formats.xml_parsing import XML_LANG, local_name, stream_elements
from multivec.data.io.formats.xml_text import language_tags, xml_text

_DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
# The data categories that give a term's status, such as administrativeStatus and normativeAuthorization.
_STATUS_CATEGORY = re.compile(r"(?i)status|authorization")
# The values of those categories that forbid a term, such as deprecatedTerm-admn-sts.
_FORBIDDING_STATUS = re.compile(r"(?i)deprecated|superseded|not ?recommended|obsolete|forbidden")

# A concept's approved terms, by language tag.
_Concept = dict[str, list[str]]


def is_tbx(path: PathLike) -> bool:
    return extension(path) in ("tbx", "xml")


def read_term_pairs(
    chunks: Iterator[bytes], name: str, langs: Sequence[str], encoding: str | None
) -> Iterator[tuple[str, str]]:
    """Pair each approved term in the first language with each approved term of its concept in the second."""
    concepts, tags, main_lang = _read_concepts(chunks, name, encoding)
    source_tags, target_tags = _tags_of_sides(langs, tags, main_lang, name)
    for concept in concepts:
        sources = [term for tag in source_tags for term in concept.get(tag, [])]
        targets = [term for tag in target_tags for term in concept.get(tag, [])]
        yield from ((source, target) for source in sources for target in targets)


def read_source_terms(chunks: Iterator[bytes], name: str, langs: Sequence[str], encoding: str | None) -> list[str]:
    """List the approved terms in the first language, whether or not the termbase has the second."""
    concepts, tags, main_lang = _read_concepts(chunks, name, encoding)
    if langs[0] not in PLACEHOLDERS:
        source_tags = matching_tags(langs[0], tags)
    else:
        source_tags = tags if len(tags) == 1 else _tags_of_sides(langs, tags, main_lang, name)[0]
    if not source_tags:
        raise InputError(f"{name} has no terms in {langs[0]}; its languages are {', '.join(tags):.300}")
    return [term for concept in concepts for tag in source_tags for term in concept.get(tag, [])]


def _read_concepts(chunks: Iterator[bytes], name: str, encoding: str | None) -> tuple[list[_Concept], list[str], str]:
    """Return the concepts, the tags of their languages, and the language of the root element."""
    concepts, main_lang = [], ""
    for entry, _ in stream_elements(chunks, name, encoding, ("termEntry", "conceptEntry"), "TBX"):
        main_lang = entry.getroottree().getroot().get(XML_LANG, "")
        concepts.append(_approved_terms(entry))
    if not concepts:
        raise InputError(f"{name} is XML, but has no TBX entries; give a termbase as TBX, or a table of two columns")
    return concepts, list(dict.fromkeys(tag for concept in concepts for tag in concept)), main_lang


def _approved_terms(entry: Any) -> _Concept:
    concept: _Concept = {}
    for section in entry.iter("{*}langSet", "{*}langSec"):
        terms = concept.setdefault(section.get(XML_LANG) or section.get("lang", ""), [])
        for group in section.iter("{*}tig", "{*}ntig", "{*}termSec"):
            term = group.find(".//{*}term")
            if term is not None and not any(map(_forbids, group.iter("{*}*"))):
                terms.append(plain_text(term, {}))
    return concept


def _forbids(element: Any) -> bool:
    """Tell whether an element says that its term must not be used."""
    # A data category is the `type` of a general element, or in 2019's DCT style the name of an element.
    category, value = element.get("type") or local_name(element), (element.text or "").strip()
    if category.lower() == "forbidden":
        return value.lower() in ("true", "yes")
    return bool(_STATUS_CATEGORY.search(category) and _FORBIDDING_STATUS.match(value))


def _tags_of_sides(langs: Sequence[str], tags: list[str], main_lang: str, name: str) -> tuple[list[str], list[str]]:
    """Find the termbase's tags for each of the two languages.

    If the termbase has just two, a placeholder such as src gets the one that the other side has not taken. Of two
    placeholders, the first gets `main_lang`, which is the language of the root element.
    """
    sides = [[] if lang in PLACEHOLDERS else matching_tags(lang, tags) for lang in langs]
    if shared := {*sides[0]} & {*sides[1]}:  # as with en and en-GB, where each side takes its best match
        sides = [[tag for tag in side if tag not in shared or tag == side[0]] for side in sides]
        if sides[0][0] == sides[1][0]:  # With en and en-US, the side that names the tag exactly keeps it.
            less_exact = 1 if langs[0].lower() == sides[0][0].lower() else 0
            sides[less_exact].pop(0)
    if len(tags) == 2:
        unused = [tag for tag in sorted(tags, key=lambda tag: tag != main_lang) if tag not in sides[0] + sides[1]]
        for side, lang in enumerate(langs):
            if lang in PLACEHOLDERS and unused:
                sides[side] = [unused.pop(0)]
    if not all(sides) or sides[0] == sides[1]:
        raise NoPairsError(f"{name} is not in both {' and '.join(langs)}; its languages are {', '.join(tags):.300}")
    return sides[0], sides[1]


def write(path: PathLike, rows: Iterable[Any], langs: Sequence[str]) -> None:
    """Write a termbase. The rows are a glossary's `Term`s, and those of one term must be adjacent."""
    source_tag, target_tag = language_tags(langs, "TBX")
    concepts = [list(translations) for _, translations in groupby(rows, lambda row: row.term)]
    if not concepts:
        raise InputError(f"no terms were found, and TBX cannot be empty, so {path} is not written")
    description = E.fileDesc(E.sourceDesc(E.p("Extracted from a translation memory by MultiVec; not reviewed.")))
    header = E.martifHeader(description, E.encodingDesc(E.p("TBXBasicXCSV02.xcs", type="XCSURI")))
    body = E.body(*(_entry(number, concept, source_tag, target_tag) for number, concept in enumerate(concepts, 1)))
    root = E.martif({"type": "TBX-Basic", XML_LANG: source_tag}, header, E.text(body))
    with atomic_write(path) as stream:
        stream.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=_DOCTYPE))


def _entry(number: int, rows: list[Any], source_tag: str, target_tag: str) -> Any:
    def term(text: str, example: str, *notes: Any) -> Any:
        return E.tig(E.term(xml_text(text)), E.descrip(xml_text(example), type="context"), *notes)

    translations = (
        term(row.translation, row.example_translation, E.note(f"count {row.count}, score {row.score:.2f}"))
        for row in rows
    )
    return E.termEntry(
        {"id": f"c{number}"},
        E.langSet({XML_LANG: source_tag}, term(rows[0].term, rows[0].example)),
        E.langSet({XML_LANG: target_tag}, *translations),
    )
