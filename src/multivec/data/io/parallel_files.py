"""Both sides of a parallel corpus in one file or data frame. A file's content decides its format."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name, extension, with_head
from multivec.base.text.languages import PLACEHOLDERS
from multivec.data.io.formats.gettext.catalogues import EXTENSIONS as CATALOGUE_EXTENSIONS
from multivec.data.io.formats.gettext.catalogues import Catalogue, catalogue_paths, is_catalogue, read_catalogues
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.columns import column_languages, free_text_columns, language_columns, with_role
from multivec.data.io.tables.files import TABLE_EXTENSIONS, open_table
from multivec.data.io.tables.frames import frame_columns
from multivec.data.io.tables.headings import heading_words, role
from multivec.data.io.tables.layout import Layout, Request, own_id_column
from multivec.data.io.tables.pair_columns import further_languages, pair_layout, score_columns, translation_column
from multivec.data.io.tables.table import RECORDS, SHEET, Table

XML_EXTENSIONS = ("tmx", "xlf", "xliff", "sdlxliff", "mqxliff", "mxliff")

_XML = re.compile(rb"\W*?<(\?xml|!DOCTYPE|!--|(tmx|martif|tbx)\b|(\w+:)?xliff\b)")


class PairFile(NamedTuple):
    langs: tuple[str, str] | None  # as they were asked for, or else as the file names them
    pairs: Iterator[Record]
    is_software: bool = False  # whether the format itself says so


def is_xml(head: bytes) -> bool:
    return bool(_XML.match(head[:1000].replace(b"\0", b"")))  # without its zeros, UTF-16 markup is ASCII


def holds_translations(path: PathLike, head: bytes) -> bool:
    is_memory = is_xml(head) and re.search(rb"<(tmx|(\w+:)?xliff)\b", head[:4000].replace(b"\0", b""))
    return bool(is_memory) or extension(path) in XML_EXTENSIONS + CATALOGUE_EXTENSIONS or is_catalogue(head)


def asking(request: Request, langs: tuple[str, str] | None) -> Request:
    """No file is searched for src and tgt."""
    return replace(request, langs=None if langs is None or {*langs} <= PLACEHOLDERS or langs[0] == langs[1] else langs)


def read_frame_pairs(frame: Any, request: Request) -> PairFile:
    layout, columns = frame_columns(frame, pair_layout, request)
    rows = enumerate(zip(*columns, strict=True), 1)
    return PairFile(request.langs or layout.langs, (Record(row[:2], row[2] if row[2:] else n) for n, row in rows))


def read_pair_files(paths: list[str], request: Request, is_listing: bool) -> PairFile:
    """Later files follow the first one's languages. A folder of catalogues also holds templates and build files."""
    kinds = set(map(extension, paths))
    if kinds & {"po", "mo"} and (
        kinds.isdisjoint(XML_EXTENSIONS + TABLE_EXTENSIONS) if is_listing else kinds <= {"po", "mo"}
    ):
        catalogues = [Catalogue.open(path, with_head(path)[1]) for path in catalogue_paths(paths)]
        return PairFile(*read_catalogues(catalogues, request), is_software=True)
    first = read_pairs(paths[0], *with_head(paths[0]), request)
    request = asking(request, first.langs)
    later = (read_pairs(path, *with_head(path), request) for path in paths[1:])
    return first._replace(pairs=_chained(itertools.chain([first], later)))


def _chained(files: Iterable[PairFile]) -> Iterator[Record]:
    """Yield the pairs of one file after another, with each file's plural groups numbered above the earlier ones."""
    highest_group = 0
    for file in files:
        offset = highest_group
        for record in file.pairs:
            if record.plural_group:
                record = record._replace(plural_group=record.plural_group + offset)
                highest_group = max(highest_group, record.plural_group)
            yield record


def read_pairs(path: PathLike, head: bytes, chunks: Iterator[bytes], request: Request) -> PairFile:
    name = display_name(path)
    if not head.strip() and extension(path) in XML_EXTENSIONS:
        raise InputError(f"{name} is empty; export it again")
    if is_catalogue(head) or extension(path) in CATALOGUE_EXTENSIONS:
        return PairFile(*read_catalogues([Catalogue.open(path, chunks)], request), is_software=True)
    if is_xml(head):
        from multivec.data.io.formats.translation_memory import read_memory

        return PairFile(*read_memory(chunks, name, request))
    table = open_table(path, head, chunks, request.encoding, 2, "\t")
    if not table.header and not any(row.filled or len(row.cells) > 1 for row in table.sample):
        if any(row.filled for row in table):
            raise InputError(f"{name} begins with hundreds of empty lines; delete them")
        return PairFile(request.langs, iter(()))
    layout = pair_layout(table, request) if table.width > 1 else None
    if not layout and table.separator in (SHEET, RECORDS):
        raise InputError(f"{name} has one column, but pairs need two; {table.describe()}")
    # Prose has commas too: they separate the sides only in a file that is named or headed like a table.
    if not layout or (table.separator in ",;|" and not layout.table.header and extension(path) not in ("csv", "tsv")):
        line = next((row.line for row in table.sample if row.filled), 1)
        raise InputError(
            f"{name}, line {line}: no tab or ||| between a text "
            "and its translation; give a file for each side, or TMX, XLIFF, or CSV under a name that ends in .csv"
        )
    return PairFile(request.langs or layout.langs, _table_records(layout))


def _table_records(layout: Layout) -> Iterator[Record]:
    """Without ids, a row goes by its line. A key, and other cells than a score, set it apart from a duplicate."""
    column = layout.columns[2] if layout.columns[2:] else own_id_column(layout)
    header = layout.table.header
    serial = [] if column is None or (header and "key" in header[column].lower()) else [column]
    taken = (*layout.columns[:2], *serial, *score_columns(layout))
    others = [index for index in range(layout.table.width) if index not in taken]
    further, translation = further_languages(layout), translation_column(layout)
    source = _third_source(layout)
    for row, cells in layout.rows():
        name = row.line if column is None else "".join(row.cells[column : column + 1]).strip()
        context = "\0".join(row.cells[index] for index in others if index < len(row.cells))
        stays = any(row.cells[index].strip() for index in further if index < len(row.cells))
        own = (translation,) * all(map(str.strip, cells[:2])) if stays else tuple(layout.columns[:2])
        place = Place(row.line, row.line + row.more_lines, row.sheet, row_stays=stays, cells=own)
        yield Record((cells[0], cells[1]), name, place, context, third_source=source, line=row.line)


def _third_source(layout: Layout) -> str:
    """What to ask for to read the table's source, if the pair lacks it: a column headed so, or English before both."""
    table, pair = layout.table, layout.columns[:2]
    tags = column_languages(table, range(table.width))
    headed = [index for index, heading in enumerate(table.header) if "source" in map(role, heading_words(heading))]
    english = language_columns(tags, "en")
    # Without a language, such a column may as well say where the row was found.
    bare = [] if english else free_text_columns(table, [n for n in with_role(table, "source") if n < min(pair)])
    found = [n for n in further_languages(layout) if n in headed or (n in english and n < min(pair))] + bare
    source = next((n for n in [*pair, *found] if n in headed), next(iter(found), pair[0]))
    return "" if source in pair else tags.get(source, table.header[source])


def open_pair_table(path: PathLike, encoding: str | None) -> Table:
    """Open a file as the table that `read_pairs` takes it for."""
    return open_table(path, *with_head(path), encoding, 2, "\t")
