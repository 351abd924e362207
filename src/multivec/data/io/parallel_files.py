"""Reading a parallel corpus that has both sides in one file or data frame. A file's content decides its format."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name, extension, with_head
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.data.io.formats.gettext.catalogues import EXTENSIONS as CATALOGUE_EXTENSIONS
from multivec.data.io.formats.gettext.catalogues import Catalogue, catalogue_paths, is_catalogue, read_catalogues
from multivec.data.io.origin import Origin
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.columns import column_languages, free_text_columns, language_columns, with_role
from multivec.data.io.tables.files import TABLE_EXTENSIONS, open_table
from multivec.data.io.tables.frames import frame_columns
from multivec.data.io.tables.headings import mentions_role
from multivec.data.io.tables.layout import Layout, Request, own_id_column
from multivec.data.io.tables.pair_columns import further_languages, pair_layout, score_columns, translation_column
from multivec.data.io.tables.table import RECORDS, SHEET, Table

XML_EXTENSIONS = ("tmx", "xlf", "xliff", "sdlxliff", "mqxliff", "mxliff")

# The start of XML, and the root element of TMX or XLIFF. Both are matched against a file's first bytes without their
# zero bytes, which makes UTF-16 read as ASCII.
_XML_START = re.compile(rb"\W*?<(\?xml|!DOCTYPE|!--|(tmx|martif|tbx)\b|(\w+:)?xliff\b)")
_MEMORY_ROOT = re.compile(rb"<(tmx|(\w+:)?xliff)\b")


class PairFile(NamedTuple):
    """The pairs of an opened file."""

    langs: tuple[str, str] | None  # the languages that were asked for, or else those that the file names
    pairs: Iterator[Record]
    is_software: bool = False  # whether the format is one for UI strings, which mark keyboard shortcuts

    def ordered(self, langs: tuple[str, str] | None) -> "PairFile":
        """Exchange the sides if `langs` names them the other way round. A pipe cannot be opened again for that."""
        if not (langs and self.langs) or [match_language(lang, self.langs) for lang in langs[::-1]] != [*self.langs]:
            return self
        return self._replace(langs=langs, pairs=(pair._replace(texts=pair.texts[::-1]) for pair in self.pairs))


def is_xml(head: bytes) -> bool:
    return bool(_XML_START.match(head[:1000].replace(b"\0", b"")))


def holds_translations(path: PathLike, head: bytes) -> bool:
    """Tell whether a file is TMX, XLIFF, PO or MO, by its first bytes or its extension."""
    is_memory = is_xml(head) and _MEMORY_ROOT.search(head[:4000].replace(b"\0", b""))
    return bool(is_memory) or extension(path) in XML_EXTENSIONS + CATALOGUE_EXTENSIONS or is_catalogue(head)


def translation_files(folder: PathLike) -> list[str]:
    """List the PO, MO, XLIFF and TMX files in a folder and below it, but no MO file that lies beside its PO file."""
    paths = Origin(folder).paths
    return sorted([*catalogue_paths(paths), *(path for path in paths if extension(path) in XML_EXTENSIONS)])


def with_languages(request: Request, langs: tuple[str, str] | None) -> Request:
    """Set a request's `langs`. They become None if they are equal or both placeholders, such as src and tgt."""
    are_real = langs is not None and not {*langs} <= PLACEHOLDERS and langs[0] != langs[1]
    return replace(request, langs=langs if are_real else None)


def read_frame_pairs(frame: Any, request: Request) -> PairFile:
    """Read a data frame. A pair's id comes from the id column if one is asked for, or else is its row number from 1."""
    layout, columns = frame_columns(frame, pair_layout, request)
    rows = enumerate(zip(*columns, strict=True), 1)
    records = (Record(row[:2], row[2] if len(row) > 2 else number) for number, row in rows)
    return PairFile(request.langs or layout.langs, records)


def read_pair_files(paths: list[str], request: Request, is_listing: bool) -> PairFile:
    """Read files one after another, in the first one's languages. `is_listing` says that they are a folder's files."""
    if _are_catalogues(paths, is_listing):
        catalogues = [Catalogue.open(path, with_head(path)[1]) for path in catalogue_paths(paths)]
        return PairFile(*read_catalogues(catalogues, request), is_software=True)
    first = read_pairs(paths[0], *with_head(paths[0]), request)
    request = with_languages(request, first.langs)
    later = (read_pairs(path, *with_head(path), request) for path in paths[1:])
    return first._replace(pairs=_chained(itertools.chain([first], later)))


def _are_catalogues(paths: list[str], is_listing: bool) -> bool:
    extensions = set(map(extension, paths))
    if extensions.isdisjoint(("po", "mo")):
        return False
    if is_listing:  # a project's folder also holds templates and build files
        return extensions.isdisjoint(XML_EXTENSIONS + TABLE_EXTENSIONS)
    return extensions <= {"po", "mo"}


def _chained(files: Iterable[PairFile]) -> Iterator[Record]:
    """Yield the pairs of one file after another, renumbering `plural_group` so that no two files share one."""
    highest_group = 0
    for file in files:
        offset = highest_group
        for record in file.pairs:
            if record.plural_group:
                record = record._replace(plural_group=record.plural_group + offset)
                highest_group = max(highest_group, record.plural_group)
            yield record


def read_pairs(path: PathLike, head: bytes, chunks: Iterator[bytes], request: Request) -> PairFile:
    """Read one file. `head` is its first bytes, and `chunks` is all of it."""
    name = display_name(path)
    if not head.strip() and extension(path) in XML_EXTENSIONS:
        raise InputError(f"{name} is empty; export it again")
    if is_catalogue(head) or extension(path) in CATALOGUE_EXTENSIONS:
        return PairFile(*read_catalogues([Catalogue.open(path, chunks)], request), is_software=True)
    if is_xml(head):
        from multivec.data.io.formats.translation_memory import read_memory  # lxml loads slowly

        return PairFile(*read_memory(chunks, name, request))
    return _read_table_pairs(open_pair_table(path, head, chunks, request.encoding), path, request)


def open_pair_table(path: PathLike, head: bytes, chunks: Iterator[bytes], encoding: str | None) -> Table:
    """Open a file as a table of at least two columns. If no separator is detected, it is the tab."""
    return open_table(path, head, chunks, encoding, 2, "\t")


def _read_table_pairs(table: Table, path: PathLike, request: Request) -> PairFile:
    name = display_name(path)
    if not table.header and not any(row.filled or len(row.cells) > 1 for row in table.sample):
        if any(row.filled for row in table):
            raise InputError(f"{name} begins with hundreds of empty lines; delete them")
        return PairFile(request.langs, iter(()))
    if table.width > 1:
        layout = pair_layout(table, request)
        # Prose has commas too. They separate the sides only in a file that is named or headed like a table.
        if table.separator not in ",;|" or layout.table.header or extension(path) in ("csv", "tsv"):
            return PairFile(request.langs or layout.langs, _table_records(layout))
    elif table.separator in (SHEET, RECORDS):
        raise InputError(f"{name} has one column, but pairs need two; {table.describe()}")
    line = next((row.line for row in table.sample if row.filled), 1)
    if not request.is_bilingual:
        raise InputError(f"{name}, line {line}: no tab or ||| between two related texts; give a table of two columns")
    raise InputError(
        f"{name}, line {line}: no tab or ||| between a text and its translation; "
        "give a file for each side, or TMX, XLIFF, or CSV under a name that ends in .csv"
    )


def _table_records(layout: Layout) -> Iterator[Record]:
    """Yield a record for each row. If the table has no ids, a row's id is its line.

    A record's `Place` says what to do if its pair is rejected. A row that also has text in a third language stays, and
    only its translation's cell is emptied.
    """
    id_column = layout.columns[2] if len(layout.columns) > 2 else own_id_column(layout)
    context_columns = _context_columns(layout, id_column)
    other_languages, translation = further_languages(layout), translation_column(layout)
    pair_columns, third_source = tuple(layout.columns[:2]), _third_source(layout)
    is_csv = layout.table.is_csv
    for row, cells in layout.rows():
        first, second = cells[:2]
        row_stays = any(row.cell(index).strip() for index in other_languages)
        if not row_stays:
            cells_to_empty = pair_columns
        elif first.strip() and second.strip():
            cells_to_empty = (translation,)
        else:  # it is no fault that one of a row's several languages is missing
            cells_to_empty = ()
        yield Record(
            (first, second),
            row.line if id_column is None else row.cell(id_column).strip(),
            Place(row.line, row.line + row.more_lines, row.sheet, row_stays, is_csv, cells_to_empty),
            "\0".join(map(row.cell, context_columns)),
            third_source=third_source,
            line=row.line,
        )


def _context_columns(layout: Layout, id_column: int | None) -> list[int]:
    """List the columns that make up `Record.context`: all but the pair, its scores and a serial id."""
    header = layout.table.header
    ignored = [*layout.columns[:2], *score_columns(layout)]
    # A key names the place where a program uses the string, so it is context, unlike a serial id.
    if id_column is not None and not (header and "key" in header[id_column].lower()):
        ignored.append(id_column)
    return [index for index in range(layout.table.width) if index not in ignored]


def _third_source(layout: Layout) -> str:
    """Return the language or heading of the table's source column, or "" if the pair includes the source.

    The source is a column that is headed as such, or else an English column to the left of the pair.
    """
    table, pair = layout.table, layout.columns[:2]
    headed_source = [index for index, heading in enumerate(table.header) if mentions_role(heading, "source")]
    if any(index in headed_source for index in pair):
        return ""
    tags = column_languages(table, range(table.width))
    english = language_columns(tags, "en")
    candidates = [
        index
        for index in further_languages(layout)
        if index in headed_source or (index in english and index < min(pair))
    ]
    if not english:
        # A column headed only "source" may also say where the row was found, so it must hold free text.
        candidates += free_text_columns(table, [index for index in with_role(table, "source") if index < min(pair)])
    if not candidates:
        return ""
    source = next((index for index in candidates if index in headed_source), candidates[0])
    return tags.get(source, table.header[source])
