"""Reading and writing a glossary, as TBX or as a table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from multivec.base.errors import InputError, NoPairsError
from multivec.base.system.decoding import each_line, whole_lines
from multivec.base.system.files import PathLike, display_name, extension, with_head
from multivec.base.system.outputs import check_output
from multivec.data.io.formats import tbx
from multivec.data.io.parallel_files import is_xml, open_pair_table, with_languages
from multivec.data.io.results import results_format, write_results
from multivec.data.io.sources.text import secondary_text
from multivec.data.io.tables.files import TABLE_EXTENSIONS, is_binary_table
from multivec.data.io.tables.layout import Request
from multivec.data.io.tables.pair_columns import pair_layout
from multivec.data.io.tables.table import Table

# The first columns of the table that `multivec terms` writes. Two columns of example sentences follow them.
_TERMS_HEADER = ["term", "translation", "count", "score"]
_TERMS_WIDTH = 6


def read_glossary(path: PathLike, langs: Sequence[str], encoding: str | None = None) -> list[tuple[str, list[str]]]:
    """List each source term with its approved translations, in the file's order.

    The file is TBX, a table of two columns, a table whose columns are headed by language, or the table that `multivec
    terms` writes. `langs` is the source and the target language. If the file names no languages, its first column is
    the source.
    """
    name, (head, chunks) = display_name(path), with_head(path)
    if not head.strip():
        raise InputError(f"{name} is empty; give a glossary as TBX, or as a table of terms and their translations")
    if is_xml(head):
        pairs = tbx.read_term_pairs(chunks, name, langs, encoding)
    else:
        pairs = _table_pairs(open_pair_table(path, head, chunks, encoding), (langs[0], langs[1]))
    glossary: dict[str, list[str]] = {}
    for pair in pairs:
        term, translation = (" ".join(text.split()) for text in pair)
        if term and translation and translation not in glossary.setdefault(term, []):
            glossary[term].append(translation)
    if not glossary:
        raise NoPairsError(f"{name} has no term with an approved translation from {langs[0]} to {langs[1]}")
    return list(glossary.items())


def read_terms(path: PathLike, langs: Sequence[str], encoding: str | None = None) -> list[str]:
    """List the source terms of a glossary, translated or not, or the terms of a file that has one on each line."""
    name, (head, chunks) = display_name(path), with_head(path)
    terms: Iterable[str]
    if is_xml(head):
        terms = tbx.read_source_terms(chunks, name, langs, encoding)
    elif is_binary_table(head) or extension(path) in TABLE_EXTENSIONS:
        table = open_pair_table(path, head, chunks, encoding)
        if table.width > 1:
            terms = (term for term, _ in _table_pairs(table, (langs[0], langs[1])))
        else:
            terms = secondary_text(path, encoding=encoding).texts()
    else:  # In plain text a comma belongs to the term, and only a tab starts another column.
        terms = (line.strip().partition("\t")[0] for line in each_line(whole_lines(chunks, name, encoding)))
    return [" ".join(term.split()) for term in terms if term.strip()]


def _table_pairs(table: Table, langs: tuple[str, str]) -> Iterator[tuple[str, str]]:
    if table.width < 2:
        raise InputError(f"{table.name} needs two columns, a term and its translation, with a tab or a comma between")
    if _is_terms_table(table):
        rows = (row.stripped for row in table if len(row.cells) > 1 and row.stripped[:4] != _TERMS_HEADER)
    else:
        rows = (cells for _, cells in pair_layout(table, with_languages(Request(), langs)).rows())
    return ((cells[0], cells[1]) for cells in rows)


def _is_terms_table(table: Table) -> bool:
    """Recognise the output of `multivec terms`. As TSV it has no header, so its count and score give it away."""
    first_row = table.header or next((row.stripped for row in table.sample if row.filled), [])
    if first_row[:4] == _TERMS_HEADER:
        return True
    if len(first_row) != _TERMS_WIDTH:
        return False
    count, score = first_row[2:4]
    return count.isdecimal() and score.startswith(("0.", "1."))


def write_glossary(
    path: PathLike, header: Sequence[str], rows: Iterable[Any], langs: Sequence[str], force: bool
) -> None:
    """Write a glossary's `Term`s in the format that the extension asks for."""
    format = "tbx" if tbx.is_tbx(path) else results_format(path)
    check_output(path, format, force=force)
    if format == "tbx":
        tbx.write(path, rows, langs)
    else:
        write_results(path, header, rows)
