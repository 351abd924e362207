"""Choosing the two columns of a table that translate each other."""

from collections.abc import Sequence

from multivec.base.errors import InputError, NoPairsError, warn
from multivec.base.text.languages import CHOOSING_TWO, PLACEHOLDERS, match_language, short_tags
from multivec.data.io.file_names import table_languages
from multivec.data.io.tables.cells import CODE, mostly
from multivec.data.io.tables.columns import (
    column_languages,
    first_choice,
    free_text_columns,
    heading_positions,
    holds_ids,
    is_heading,
    language_columns,
    other_columns,
    with_role,
)
from multivec.data.io.tables.header import HEADER_OPTIONS, with_header
from multivec.data.io.tables.headings import has_known_headings, mentions_role, surely_names_language
from multivec.data.io.tables.layout import Layout, Request, requested_id_columns
from multivec.data.io.tables.related_columns import related_layout
from multivec.data.io.tables.table import Table


def pair_layout(table: Table, request: Request) -> Layout:
    """Find the header, and the columns of the source and the target. The first step that gives two columns wins.

    1. They are headed by the two languages that the user asked for.
    2. They are headed by languages, if the user asked for none.
    3. They are headed `source` and `target`, or by words such as `text`, or they are the only columns of text.
    """
    if not request.is_bilingual:
        return related_layout(table, request)
    langs = () if request.langs is None or {*request.langs} & PLACEHOLDERS else request.langs
    table = _with_pair_header(table, request, langs)
    id_columns = requested_id_columns(table, request)
    candidates = other_columns(table, id_columns)
    tags = column_languages(table, candidates)
    # These columns are surely headed by languages. A heading such as `cat` or `per` could mean something else.
    sure_columns = [n for n in tags if len(table.header[n]) == 2 or surely_names_language(table.header[n])]

    source, target = (_column_of_language(table, tags, lang) for lang in langs) if langs else (None, None)
    if source is not None and target is not None and source != target:
        return Layout(table, [source, target, *id_columns], is_guess=False)
    if langs and len(sure_columns) > 1:
        option = f", or use {HEADER_OPTIONS}" if "header" in request.options else ""
        raise NoPairsError(
            f"{table.name} lacks one column each for {' and '.join(langs)}; {table.describe()}. "
            f"If those are not headings, add a header that names the two languages{option}"
        )

    model_columns = sorted({index for lang in request.model_langs for index in language_columns(tags, lang)})
    if not langs and (columns := first_choice(2, model_columns, list(tags), sure_columns)):
        columns.sort(key=lambda index: mentions_role(table.header[index], "target"))
        return Layout(table, columns + id_columns, short_tags(tags[columns[0]], tags[columns[1]]))

    columns = _two_text_columns(table, candidates, may_go_by_content=len(sure_columns) < 2)
    # A column that is headed by one of the requested languages gives the order. Failing that, a target goes second.
    if source in columns or target in columns:
        is_reversed = columns[0] == target or columns[1] == source
    else:
        is_reversed = columns[0] in with_role(table, "target")
    if is_reversed:
        columns.reverse()
    names_no_language = not sure_columns and source is None and target is None
    if names_no_language and (file_langs := table_languages(table.name)):
        return _ordered_by_file_name(table, columns, id_columns, file_langs, langs)
    return Layout(table, columns + id_columns)


def _with_pair_header(table: Table, request: Request, langs: Sequence[str]) -> Table:
    def is_requested(cells: list[str]) -> bool:
        has_both_languages = bool(langs) and all(is_heading(lang, cells) for lang in langs)
        return has_both_languages or is_heading(request.id_column, cells)

    def is_known(cells: list[str]) -> bool:
        return has_known_headings(cells) or len({*request.model_langs} & {*cells}) > 1

    return with_header(table, request, is_requested, is_known)


def _column_of_language(table: Table, tags: dict[int, str], lang: str) -> int | None:
    """Return the one column in a language. A user may also give any heading in place of a language."""
    columns = first_choice(1, language_columns(tags, lang), heading_positions(lang, table.header)[:1])
    return columns[0] if columns else None


def _two_text_columns(table: Table, candidates: list[int], may_go_by_content: bool) -> list[int]:
    """Choose two columns without the help of languages, or explain why that cannot be done."""
    sources, targets, texts = (with_role(table, name) for name in ("source", "target", "text"))
    sides = sources + targets if sources and targets else []
    # Beside two texts, a column headed `document` holds the name of their file.
    texts_but_document = [index for index in texts if table.header[index].lower() != "document"]
    columns = first_choice(2, sides, texts, texts_but_document, candidates)
    if sum(holds_ids(table, index) for index in columns) == 1:
        raise InputError(
            f"{table.name} has only one column of text, beside numbers or ids, but pairs need two; {table.describe()}"
        )
    if not columns and may_go_by_content:
        columns = first_choice(2, free_text_columns(table, candidates))
    if not columns:
        raise InputError(
            f"cannot tell which two columns of {table.name} translate each other; {table.describe()}. "
            f"Give two headings with {CHOOSING_TWO}" + ("" if table.header else ", after adding a header row")
        )
    return columns


def _ordered_by_file_name(
    table: Table, columns: list[int], id_columns: list[int], file_langs: tuple[str, str], langs: Sequence[str]
) -> Layout:
    """Take the columns' languages from a name such as news.de-en.tsv, and warn if the user asked for another order."""
    matches = [match_language(lang, langs) for lang in file_langs] if langs else []
    if matches == [*langs]:
        return Layout(table, columns + id_columns, file_langs)
    is_reversed = matches[0] == langs[1] or matches[1] == langs[0]
    first, second = langs[::-1] if is_reversed else langs
    warn(
        f"{table.name} is named for {' and '.join(file_langs)}: its first column is read as {first}, and its second "
        f"as {second}; if that is wrong, head each with its language"
    )
    return Layout(table, (columns[::-1] if is_reversed else columns) + id_columns)


def score_columns(layout: Layout) -> list[int]:
    return with_role(layout.table, "score")


def further_languages(layout: Layout) -> list[int]:
    """Return the columns of text in languages other than the pair's."""
    table = layout.table
    tags = column_languages(table, range(table.width))
    pair_tags = [tags.get(index) for index in layout.columns]
    return [index for index, tag in tags.items() if tag not in pair_tags and not mostly(CODE, table.column(index))]


def translation_column(layout: Layout) -> int:
    """Return the column of the pair that is the translation, whichever order the user reads the pair in.

    That is the second one, unless the second is the table's source. A source is headed as such, or is an English column
    to the left of the other.
    """
    table, (first, second) = layout.table, layout.columns[:2]
    is_leading_english = second < first and language_columns(column_languages(table, [second]), "en")
    is_headed_source = table.header and mentions_role(table.header[second], "source")
    return first if is_leading_english or is_headed_source else second
