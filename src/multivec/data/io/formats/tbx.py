"""A glossary as a table, or as TBX-Basic in the form of ISO 30042:2008, which translation tools import."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.builder import E

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, extension
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import atomic_write, save_lines
from multivec.data.io.formats.json_text import json_lines
from multivec.data.io.formats.xml_parsing import XML_LANG
from multivec.data.io.formats.xml_text import language_tags, xml_text
from multivec.data.io.results import results_format, write_table

_DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'


def is_tbx(path: PathLike) -> bool:
    return extension(path) in ("tbx", "xml")


def write_glossary(
    path: PathLike, header: Sequence[str], rows: Iterable[Any], langs: Sequence[str], force: bool
) -> None:
    format = "tbx" if is_tbx(path) else results_format(path)
    check_output(path, format, force=force)
    if format == "tbx":
        _write_tbx(path, rows, *language_tags(langs, "TBX"))
    elif format in ("json", "jsonl"):
        save_lines(path, json_lines((row._asdict() for row in rows), format))
    else:
        write_table(path, header, (row._replace(score=round(row.score, 4)) for row in rows))


def _write_tbx(path: PathLike, rows: Iterable[Any], source: str, target: str) -> None:
    terms = [list(translations) for _, translations in groupby(rows, lambda row: row.term)]
    if not terms:
        raise InputError(f"no terms were found, and TBX cannot be empty, so {path} is not written")
    description = E.fileDesc(E.sourceDesc(E.p("Extracted from a translation memory by MultiVec; not reviewed.")))
    head = E.martifHeader(description, E.encodingDesc(E.p("TBXBasicXCSV02.xcs", type="XCSURI")))
    body = E.body(*(_entry(number, rows, source, target) for number, rows in enumerate(terms, 1)))
    root = E.martif({"type": "TBX-Basic", XML_LANG: source}, head, E.text(body))
    with atomic_write(path) as stream:
        stream.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=_DOCTYPE))


def _entry(number: int, rows: list[Any], source: str, target: str) -> Any:
    def term(text: str, example: str, *more: Any) -> Any:
        return E.tig(E.term(xml_text(text)), E.descrip(xml_text(example), type="context"), *more)

    translations = (
        term(row.translation, row.example_translation, E.note(f"count {row.count}, score {row.score:.2f}"))
        for row in rows
    )
    return E.termEntry(
        {"id": f"c{number}"},
        E.langSet({XML_LANG: source}, term(rows[0].term, rows[0].example)),
        E.langSet({XML_LANG: target}, *translations),
    )
