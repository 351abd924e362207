"""Checks the ids that users pass to an index, and looks them up."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.data.io.sources.ids import as_id
from multivec.data.vectors.stored import Name
from multivec.jobs.search.hits import Hit
from multivec.jobs.search.segments import LiveSegment


def distinct_ids(argument: str, ids: Any) -> set[Name]:
    """Check an argument that lists ids, and convert them as the index's own were."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InputError(f"{argument} must be a list of ids, not {ids!r:.60}; put a single id in a list")
    items = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    types = set(map(type, items))
    if bool in types:
        raise InputError(f"{argument} must list ids, not truth values; select the ids first, as in table.id[mask]")
    if any(issubclass(kind, Hit | list | set | np.ndarray) for kind in types):
        raise InputError(f"{argument} must be one flat list of ids, such as [hit.id for hit in hits]")
    return set(items if types <= {str, int} else map(as_id, items))


def known_ids(parts: Sequence[LiveSegment], ids: Iterable[Name]) -> set[Name]:
    """Return those of some distinct ids that the index has."""
    return {part.segment.ids[row] for part in parts for row in part.rows_of(ids).tolist()}


def refuse_mistyped_ids(parts: Sequence[LiveSegment], ids: set[Name]) -> None:
    """Refuse the id 7 if the index has only "7", and the reverse, since pandas reads a file's ids as numbers."""
    by_other_type = {_in_other_type(name): name for name in ids}
    meant = {by_other_type[name]: name for name in known_ids(parts, by_other_type.keys() - ids)}
    if mistyped := meant.keys() - known_ids(parts, meant):
        name = min(mistyped, key=str)
        raise InputError(
            f"the index has no text with the id {name!r}, but has one with {meant[name]!r}; "
            f"convert the ids with {type(meant[name]).__name__}(). Ids that were read from a file are always strings"
        )


def _in_other_type(name: Name) -> Name:
    """Convert an integer to a string, and the digits of an integer of up to 64 bits to that integer."""
    if isinstance(name, int):
        return str(name)
    return int(name) if name.isdecimal() and len(name) <= 20 and str(int(name)) == name else name
