"""Columns and rows of a data frame, pandas' or another's."""

from collections.abc import Sequence
from typing import Any

from multivec.errors import InputError
from multivec.inputs.headings import heading_language, role
from multivec.text.languages import match_language, short_tags


def is_frame(source: Any) -> bool:
    """Iterating over a data frame would give its headings."""
    return hasattr(source, "columns")


def series(frame: Any, column: Any) -> Any:
    headings = list(frame.columns)
    if column is None and len(headings) == 1:
        return frame[headings[0]]
    if column not in headings:
        raise InputError(f"give the columns of the data frame to read, as in frame[name]; it has {headings}")
    return frame[column]


def frame_sides(
    frame: Any, langs: tuple[str, str] | None, id_column: str | int | None
) -> tuple[Sequence[Any], tuple[str, str] | None]:
    """The source's and the target's heading, with their languages if they name them and `langs` does not."""
    headings = [heading for heading in frame.columns if heading != id_column]
    if len(headings) != 2 or (langs and {*langs} == {*headings}):
        return langs or (None, None), None
    first, second = (heading_language(str(heading)) or "" for heading in headings)
    swapped = langs and (match_language(langs[0], [second]) or match_language(langs[1], [first]))
    if swapped or role(str(headings[0])) == "target":
        headings, first, second = headings[::-1], second, first
    if not (first and second) or first == second:
        return headings, None
    if langs and not (match_language(langs[0], [first]) and match_language(langs[1], [second])):
        raise InputError(f"the data frame lacks one column each for {' and '.join(langs)}; it has {headings}")
    return headings, short_tags(first, second)


def frame_rows(frame: Any, fields: Sequence[str]) -> list[tuple[Any, ...]]:
    """A column that is headed like one of the fields, as label or score, goes to its place; others keep their order."""
    headings = list(frame.columns)
    for place, field in enumerate(fields):
        found = [heading for heading in headings if role(str(heading)) == field]
        if len(found) == 1:
            headings.insert(place, headings.pop(headings.index(found[0])))
    return list(zip(*(frame[heading] for heading in headings), strict=True))
