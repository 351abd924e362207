"""The ids of a corpus's texts: converting them, and checking that they fit the texts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from multivec.base.checks import is_integer
from multivec.base.errors import InputError, warn
from multivec.base.text.block import Block
from multivec.data.io.blocks import is_missing
from multivec.data.vectors.stored import Name

if TYPE_CHECKING:
    from multivec.data.io.sources import Parallel, Text


def initial_ids(ids: Iterable[Any] | None, id_column: str | int | None) -> list[Name] | None:
    """Check the `ids` and `id_column` arguments, and return the ids that are known before anything is read.

    With `id_column` that is an empty list, which reading fills. With neither argument it is None.
    """
    if ids is None:
        return None if id_column is None else []
    if id_column is not None:
        raise InputError("give either ids or id_column, not both")
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InputError(
            f"ids must be a list with an id for each text, not {ids!r:.60}; "
            "to take them from a table, pass Text(table, id_column=...) or Parallel(table, id_column=...)"
        )
    return list(map(as_id, ids))


def as_id(value: Any) -> Name:
    """Convert a value to an id. Integers stay integers, a missing value is empty, and the rest become strings."""
    if type(value) is str:  # This is the usual case, and the tests below are slow.
        return value
    if is_integer(value):
        return int(value)
    return "" if is_missing(value) else str(value)


def collect_ids(rows: Iterable[tuple[Any, Any]], ids: list[Name] | None) -> Iterator[Any]:
    """Yield the content of each `(content, id)` row, and append its id to `ids` unless that is None."""
    for content, row_id in rows:
        if ids is not None:
            ids.append(as_id(row_id))
        yield content


def check_id_count(blocks: Iterable[Sequence[Block]], corpus: "Text | Parallel") -> Iterator[Sequence[Block]]:
    """Pass the blocks on, and check at the end that the corpus has as many ids as lines."""
    line_count = 0
    for sides in blocks:
        if corpus.ids is not None:
            line_count += len(sides[0])
        yield sides
    if corpus.ids is not None and len(corpus.ids) != line_count:
        raise InputError(
            f"{corpus.name} has {line_count} lines, but there are {len(corpus.ids)} ids; give one for each line"
        )


def warn_of_repeated_ids(name: str, ids: list[Name]) -> None:
    """Warn if texts share an id. That is no error, since a document's passages may share its id."""
    repeated = [text_id for text_id, count in Counter(ids).items() if count > 1 and text_id != ""]
    if repeated:
        first = ids.index(repeated[0])
        second = ids.index(repeated[0], first + 1)
        warn(
            f"{name}: texts {first + 1:,} and {second + 1:,} have the id {repeated[0]!r:.60} (repeated ids: "
            f"{len(repeated):,}); they stay separate texts, so a result may list an id twice"
        )


def warn_of_empty_ids(name: str, ids: list[Name]) -> None:
    """Warn if texts lack an id. They get no number in its place, because that could be another text's id."""
    if count := ids.count(""):
        warn(
            f"{name}: text {ids.index('') + 1:,} has no id (texts without one: {count:,}), "
            "so results show an empty id for it; fill in the id column"
        )


def check_same_order(first_ids: list[Any] | None, second_ids: list[Any] | None) -> None:
    """Refuse two sides that have the same ids in a different order, since their texts are paired by position."""
    if first_ids and second_ids and first_ids != second_ids and Counter(first_ids) == Counter(second_ids):
        first, second = next(pair for pair in zip(first_ids, second_ids, strict=True) if pair[0] != pair[1])
        raise InputError(
            f"the two sides have the same ids, but {first!r} would be paired with {second!r}; sort both by id"
        )
