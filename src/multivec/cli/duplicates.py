"""`multivec duplicates`: group the texts that are nearly the same."""

from dataclasses import replace
from typing import Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import is_pipe
from multivec.cli.options import Encoding, File, Header, IdColumn, LanguageCode, TextColumns
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.sources import Text
from multivec.model import Model


def duplicates(
    model: Annotated[
        File, Parameter(help="A model or a vector file. A saved index can stand in for both the model and the texts.")
    ],
    texts: Annotated[File | None, Parameter(help="The texts, one on each line or in a table.")] = None,
    /,
    *,
    threshold: Annotated[
        float, Parameter(metavar="SHARE", help="The minimum Jaccard similarity of two texts' word sets, from 0.3 to 1.")
    ] = 0.7,
    lang: Annotated[LanguageCode, Parameter(help="The language of the texts. By default it is detected.")] = None,
    column: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Group the texts that are nearly the same.

    Each row has the group's number, a text's id and the text. Texts without ids go by their line number, counted from
    1. A text that has no near duplicate is not listed.

    Example:
      multivec duplicates news.multivec articles.txt -o groups.xlsx
    """
    from multivec.jobs.duplicates import find_duplicates
    from multivec.jobs.search.index import Index

    with results.working_on(model, texts):
        loaded = api.load(model)
        lines: list[str] = []
        groups: Any  # lists of row numbers
        if isinstance(loaded, Index):
            if texts:
                raise InputError(f"{model} is a saved index, which has read its texts already; leave out {texts}")
            ids, groups = loaded.ids, replace(loaded, ids=range(len(loaded))).duplicates(threshold)
            heading = "line" if loaded.ids_are_lines else "row" if isinstance(ids, range) else "id"
        elif isinstance(loaded, Model) and texts:
            text = Text(texts, lang, encoding, column, id_column, header=header)
            text.name_rows_by_line()
            groups, text_count, lang = find_duplicates(loaded.space, text, lang, threshold)
            ids = range(1, text_count + 1) if text.ids is None else text.ids
            heading = "id" if text.has_own_ids else "line"
            if not is_pipe(texts):
                lines = [line for (line,) in text.open("spaces", lang).texts()]
        else:
            raise InputError(f"{model} is not a saved index; give a model and the file of texts")
        rows = ([number, ids[row], *lines[row : row + 1]] for number, group in enumerate(groups, 1) for row in group)
        results.print(["group", heading, *(["text"] if lines else [])], rows)
        progress.note(f"Groups among {len(ids):,} texts: {len(groups):,}.")
