"""A parallel corpus's own files, written again without some of their units. All else stays as it is."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO

from multivec.base.errors import InputError
from multivec.base.system.decoding import find_codec
from multivec.base.system.files import (
    BLOCK_SIZE,
    COLUMNAR,
    OFFICE_DOCUMENT,
    PathLike,
    extension,
    is_pipe,
    open_bytes,
    with_head,
)
from multivec.base.system.outputs import check_copy
from multivec.base.system.writing import atomic_write
from multivec.data.io.file_names import file_language
from multivec.data.io.formats import subtitles
from multivec.data.io.formats.gettext.catalogues import is_compiled
from multivec.data.io.formats.xml_parsing import UNITS
from multivec.data.io.parallel_files import is_xml
from multivec.data.io.records import Place
from multivec.data.io.rewrite.tables import cut_columnar, row_edits
from multivec.data.io.rewrite.workbooks import cut_workbook
from multivec.data.io.sources import Parallel
from multivec.data.io.tables.layout import Request
from multivec.data.io.tables.table import JSON_EXTENSIONS
from multivec.data.io.texts import is_table

_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_MARKUP = re.compile(
    r"""(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<\?.*?(?:\?>|\Z)"""
    r"""|<(/?)(?:[^\s<>/:!?]+:)?([^\s<>/:!?]+)(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>"""
)

_Cut = Callable[[str, str | None, IO[bytes], Collection[Place]], None]


class Rewriter:
    """Making one checks that the corpus can be written again, and to these paths."""

    def __init__(self, corpus: Parallel, outputs: Sequence[PathLike], force: bool = False) -> None:
        self._sources, self._outputs = corpus.files(), outputs
        if not self._sources or any(is_pipe(path) for path, _ in self._sources):
            raise InputError(
                f"{corpus.name} cannot be written again; give one file that holds the pairs, or one for each side. "
                "To clean many files alike, train a model on all of them and clean each with it"
            )
        if len(outputs) != len(self._sources):
            wanted = (
                "one output" if len(self._sources) == 1 else "an output for each side, as in -o clean.en -o clean.de"
            )
            raise InputError(f"cleaning {corpus.name} needs {wanted}")
        self._cuts = [_cut_for(path, is_side=len(outputs) > 1) for path, _ in self._sources]
        inputs = [path for path, _ in self._sources]
        marks = [[file_language(path) for path in paths] for paths in (inputs, outputs)]
        if marks[0] != marks[1] == marks[0][::-1]:
            raise InputError("the outputs' languages are in another order than the inputs'; swap them")
        for number, (output, source) in enumerate(zip(outputs, inputs, strict=True)):
            check_copy(output, source, *inputs, *outputs[:number], force=force)

    def write(self, places: Collection[Place]) -> None:
        """Neither of two files appears until both are written."""
        with ExitStack() as stack:
            for cut, source, output in zip(self._cuts, self._sources, self._outputs, strict=True):
                cut(*source, stream := stack.enter_context(atomic_write(output)), places)
                stream.flush()


def _cut_for(path: str, is_side: bool) -> _Cut:
    head = with_head(path)[0]
    text = head[:10_000].decode(_codec(head, None), "replace").lstrip("\ufeffï»¿")
    if is_side:
        if is_table(path, head, Request()) or extension(path) in subtitles.EXTENSIONS or subtitles.are_subtitles(text):
            raise InputError(f"{path} is a table or subtitles, but of two files each must be plain lines to be cleaned")
        return _cut_lines
    if OFFICE_DOCUMENT.match(head):
        if b"xl/" not in head or b"xl/workbook.bin" in head:
            raise InputError(f"{path} is a spreadsheet of a kind that cannot be written; save it as .xlsx")
        return cut_workbook
    if COLUMNAR.match(head):
        return cut_columnar
    if is_compiled(head):
        raise InputError(f"{path} is compiled; clean the PO file that it was made from")
    if extension(path) in JSON_EXTENSIONS and re.match(r"\s*\[\s*\n\s*\{[^\n]*},?\s*\n", text):
        return _cut_array
    if extension(path) in JSON_EXTENSIONS and re.match(r"\s*(\[\s*[\[{]|[\[{][^\n]*[^]}\s]\s*\n|[\[{]\s*\n)", text):
        raise InputError(f"{path} is JSON whose values do not each have a line; write it as JSON Lines")
    return _cut_markup if is_xml(head) else _cut_lines


def _codec(head: bytes, encoding: str | None) -> str:
    """One that gives the same bytes back. Line ends and markup are ASCII in all encodings but the wide ones."""
    named = find_codec(encoding or "utf-8").name
    marked = [name for name in _WIDE if head.startswith("\ufeff".encode(name))]
    return next(iter(marked + [name for name in _WIDE if name.startswith(named)]), "latin-1")


@contextmanager
def _text_of(
    path: str, encoding: str | None, out: IO[bytes]
) -> Iterator[tuple[io.TextIOWrapper, Callable[[str], object]]]:
    """The file as text with its own line ends, after its byte order mark, and a function that writes such text."""
    head = with_head(path)[0]
    codec = _codec(head, encoding)
    mark = codecs.BOM_UTF8 if codec == "latin-1" else "\ufeff".encode(codec)
    with open_bytes(path) as stream:
        out.write(stream.read(len(mark) * head.startswith(mark)))
        newline = "\n" if "\n" in head.decode(codec, "replace") else "\r"
        yield io.TextIOWrapper(stream, codec, newline=newline), lambda text: out.write(text.encode(codec))


def _rows_left(
    path: str, encoding: str | None, stream: io.TextIOWrapper, places: Collection[Place]
) -> Iterator[tuple[int, str]]:
    """Each line with its number. A row that loses a cell comes in one piece, and one that goes is empty."""
    starting, edits, lines = {p.first: p for p in places}, row_edits(path, encoding, places), enumerate(stream, 1)
    held_as = stream.encoding  # for most, a character a byte; but a byte of a wider one can look like a separator
    real = held_as if held_as in _WIDE else find_codec(encoding or "utf-8").name.removesuffix("-sig")
    for number, text in lines:
        if place := starting.get(number):
            text += "".join(line for _, line in islice(lines, place.last - number))
            if number in edits:
                edited = edits[number](text.encode(held_as).decode(real, "surrogateescape"))
                text = edited.encode(real, "surrogateescape").decode(held_as)
            text *= place.row_stays
        yield number, text


def _cut_lines(path: str, encoding: str | None, out: IO[bytes], places: Collection[Place]) -> None:
    with _text_of(path, encoding, out) as (stream, write):
        for _, text in _rows_left(path, encoding, stream, places):
            write(text)


def _cut_array(path: str, encoding: str | None, out: IO[bytes], places: Collection[Place]) -> None:
    """JSON with a line for each value. The last one that stays loses its comma."""
    held = ""
    with _text_of(path, encoding, out) as (stream, write):
        for number, line in _rows_left(path, encoding, stream, places):
            if not re.fullmatch(r"\s*(\[|]|\{.*},?)?\s*", line):
                raise InputError(f"{path}, line {number}: a JSON value lacks a line of its own; write it as JSON Lines")
            if line.strip():
                write(re.sub(r",(?=\s*$)", "", held) if line.strip() == "]" else held)
                held = line
        write(held)


def _cut_markup(path: str, encoding: str | None, out: IO[bytes], places: Collection[Place]) -> None:
    """A parser would not give the other units back byte for byte. The white space before an element goes with it."""
    counts = Counter(place.first for place in places)
    doomed = {(p.first, p.last if p.row_stays and counts[p.first] != p.segments else 0) for p in places}
    unit = element = depth = 0  # the last two within a unit
    cut_depth = None
    lost, kept = set[str](), set[str]()  # the kinds of element in the present file
    with _text_of(path, encoding, out) as (stream, write):
        for before, tag in _tags(iter(lambda: stream.read(BLOCK_SIZE), "")):
            if tag and tag[2] == "file" and not depth:
                if "unit" in lost and kept.isdisjoint(("unit", "group")):  # XLIFF 2 wants one, and a group may be empty
                    write(f'<{tag[0][2:].rpartition("file")[0]}group id="empty"/>')
                lost, kept = set(), set()
            if not tag or not tag[2] or not (depth or (tag[2] in UNITS and not tag[1])):
                if cut_depth is None:
                    write(before + (tag[0] if tag else ""))
                    kept.add(tag[2] if tag else "")
                continue
            if not tag[1]:
                unit, element = (unit, element + 1) if depth else (unit + 1, 0)
                if cut_depth is None and (unit, element) in doomed:
                    cut_depth = depth
                    write(before if before.strip(" \t\r\n") or (element and "\n" not in before) else "")
                (kept if cut_depth is None else lost).add(tag[2])
            if cut_depth is None:
                write(before + tag[0])
            depth += -1 if tag[1] else not tag[0].endswith("/>")
            cut_depth = None if depth == cut_depth else cut_depth


def _tags(chunks: Iterable[str]) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Each tag, comment or the like, with the text before it; and at last the text after all."""
    text = ""
    for chunk in chunks:
        text, done = text + chunk, 0
        for tag in _MARKUP.finditer(text):
            if tag.end() == len(text):  # it may go on
                break
            yield text[done : tag.start()], tag
            done = tag.end()
        text = text[done:]
    yield text, None
