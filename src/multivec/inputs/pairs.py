"""Both sides of a parallel corpus in one file or data frame. A file's content decides its format."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from multivec.errors import InputError
from multivec.inputs.frames import frame_columns
from multivec.inputs.layout import Request, pair_layout
from multivec.inputs.tables import read_table
from multivec.system.files import PathLike, display_name, extension, read_chunks, whole_lines

XML_EXTENSIONS = ("tmx", "xlf", "xliff", "sdlxliff", "mqxliff", "mxliff")

_XML = re.compile(rb"\W*?<(\?xml|!DOCTYPE|!--|tmx\b|(\w+:)?xliff\b)")

PairsWithIds = Iterator[tuple[Any, str]]


class PairFile(NamedTuple):
    langs: tuple[str, str] | None  # as they were asked for, or else as the file names them
    pairs: PairsWithIds


def read_frame_pairs(frame: Any, request: Request) -> PairFile:
    layout, columns = frame_columns(frame, pair_layout, request)
    return PairFile(request.langs or layout.langs, ((row[:2], str(row[-1])) for row in zip(*columns, strict=True)))


def read_pairs(path: PathLike, request: Request) -> PairFile:
    name, chunks = display_name(path), read_chunks(path)
    head = next(chunks, b"")
    if not head.strip() and extension(path) in XML_EXTENSIONS:
        raise InputError(f"{name} is empty; export it again")
    chunks = itertools.chain([head], chunks)
    if _XML.match(head[:1000].replace(b"\0", b"")):  # without its zeros, UTF-16 markup is ASCII
        from multivec.inputs.translation_memory import read_memory

        return read_memory(chunks, name, request)
    table = read_table(path, whole_lines(chunks, name, request.encoding), 2, "\t")
    if not table.header and not any(row.filled or len(row.cells) > 1 for row in table.sample):
        if any(row.filled for row in table):
            raise InputError(f"{name} begins with hundreds of empty lines; delete them")
        return PairFile(request.langs, iter(()))
    layout = pair_layout(table, request) if table.width > 1 else None
    # Prose has commas too: they separate the sides only in a file that is named or headed like a table.
    if not layout or (table.separator in ",;|" and not layout.table.header and extension(path) not in ("csv", "tsv")):
        line = next((row.line for row in table.sample if row.filled), 1)
        raise InputError(
            f"{name}, line {line}: no tab or ||| between a text "
            "and its translation; give a file for each side, or TMX, XLIFF, or CSV under a name that ends in .csv"
        )
    pairs = (((cells[0], cells[1]), cells[-1].strip()) for cells in layout.lines())
    return PairFile(request.langs or layout.langs, pairs)
