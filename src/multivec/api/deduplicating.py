"""`multivec.duplicates` finds the rows of a table that are nearly the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from multivec.base.system import progress as reporting
from multivec.base.text.languages import UNNAMED, checked_tag
from multivec.data.io.tables.columns import listed
from multivec.data.io.tables.layout import Request

if TYPE_CHECKING:
    from multivec.jobs.duplicates import Duplicates


def duplicates(
    texts: Any,
    against: Any = None,
    threshold: float = 0.7,
    *,
    column: str | int | Sequence[str | int] | None = None,
    id_column: str | int | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    progress: bool = True,
) -> Duplicates:
    """Find the rows of a table, or the texts of a list, that are nearly the same. It needs no model.

    Rows are compared column by column, and rare words weigh most. Letter case, accents, punctuation and word order do
    not count. A row is a duplicate if it is similar to an earlier row that is not a duplicate itself.

    Args:
        texts: A data frame, a list of dicts, the path of a table or a text file, a list of strings, or a `Text`.
        against: Another such table. A row of `texts` is then a duplicate only if it is similar to a row of this one.
            Columns are paired by their headings.
        threshold: The least similarity of duplicates, from 0.1 to 1. For one column it is the weighted Jaccard
            similarity of the two texts.
        column: The column or columns to compare, as headings or as numbers from 1. By default all are compared, except
            those that hold ids.
        id_column: The column that holds the ids. By default it is the column headed `id`, if there is one.
        lang: The language whose column or side to compare, in a table of translations or a translation memory.
        encoding: The encoding of the files, if it is not UTF-8.
        header: Whether the file `texts` has a header. By default it is detected.
        progress: Whether to show progress.

    Returns:
        A `Duplicates`, which lists the groups, tells which rows to keep, and can write both.

    Example:
        >>> papers = [
        ...     {"id": "a", "title": "Annual Report of the Society", "year": 2019},
        ...     {"id": "b", "title": "Annual Report of the Society", "year": 2020},
        ...     {"id": "c", "title": "Annual report of the society.", "year": 2019},
        ... ]
        >>> multivec.duplicates(papers, progress=False).groups
        [['a', 'c']]
        >>> multivec.duplicates(["I drink water.", "The dog sleeps."], against=["the dog sleeps"]).kept.tolist()
        [True, False]
    """
    from multivec.jobs.duplicates import find_duplicates

    request = Request(encoding, header, id_column=id_column, lang=UNNAMED if lang is None else checked_tag(lang))
    with reporting.shown(progress):
        return find_duplicates(texts, against, threshold, request.with_columns(listed(column)))
