"""Both sides of a parallel corpus in one file. The content decides the format."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from multivec.errors import InputError
from multivec.inputs.columns import corpus_rows, find_column, pair_columns
from multivec.inputs.tables import Table
from multivec.system.files import PathLike, display_name, extension, read_chunks, whole_lines

XML_EXTENSIONS = ("tmx", "xlf", "xliff", "sdlxliff", "mqxliff", "mxliff")

_XML = re.compile(rb"\W*?<(\?xml|!DOCTYPE|!--|tmx\b|(\w+:)?xliff\b)")


class PairFile(NamedTuple):
    langs: tuple[str, str] | None  # if the file names them and the caller did not
    pairs: Iterator[tuple[tuple[str, str], str]]  # each with its id


def open_pairs(
    path: PathLike,
    langs: tuple[str, str] | None,
    encoding: str | None,
    id_column: str | int | None,
    among: Sequence[str] = (),
) -> PairFile:
    chunks = read_chunks(path)
    head = next(chunks, b"")
    if not head.strip() and extension(path) in XML_EXTENSIONS:
        raise InputError(f"{display_name(path)} is empty; export it again")
    chunks = itertools.chain([head], chunks)
    if _XML.match(head[:1000].replace(b"\0", b"")):  # without its zeros, UTF-16 markup is ASCII
        from multivec.inputs.translation_memory import read_memory

        return PairFile(*read_memory(chunks, display_name(path), langs, encoding, among))
    table = Table(path, whole_lines(chunks, display_name(path), encoding), 2, "\t")
    if not table.header and not any(row.filled or len(row.cells) > 1 for row in table.sample):
        if any(row.filled for row in table):
            raise InputError(f"{table.name} begins with hundreds of empty lines; delete them")
        return PairFile(None, iter(()))
    if table.width > 1:
        columns, found = pair_columns(table, langs, id_column, among)
    # Prose has commas too: they separate the sides only in a file that is named or headed like a table.
    if table.width < 2 or (table.separator in ",;|" and not table.header and extension(path) not in ("csv", "tsv")):
        line = next((row.line for row in table.sample if row.filled), 1)
        raise InputError(
            f"{table.name}, line {line}: no tab or ||| between a text "
            "and its translation; give a file for each side, or TMX, XLIFF, or CSV under a name that ends in .csv"
        )
    ids = [] if id_column is None else [find_column(table, id_column)]
    return PairFile(found, (((cells[0], cells[1]), cells[-1].strip()) for cells in corpus_rows(table, columns + ids)))
