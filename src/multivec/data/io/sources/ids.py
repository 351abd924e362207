"""The names that a user gives the lines of a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from multivec.base.checks import is_integer
from multivec.base.errors import InputError, warn
from multivec.base.text.tokenizers import Block
from multivec.data.io.blocks import count_lines, is_missing
from multivec.data.io.tables.layout import Request
from multivec.data.vectors.stored import Name

if TYPE_CHECKING:
    from multivec.data.io.sources import Parallel, Text


def listed_ids(ids: Iterable[Any] | None, id_column: str | int | None) -> list[Name] | None:
    if ids is None:
        return None if id_column is None else []
    if id_column is not None or isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InputError("give either ids, a list with a name for each line, or id_column, the heading of a column")
    return list(map(as_id, ids))


def as_id(name: Any) -> Name:
    return int(name) if is_integer(name) else "" if is_missing(name) else str(name)


def keeping_ids(rows: Iterable[tuple[Any, Any]], request: Request, ids: list[Name] | None) -> Iterator[Any]:
    for content, name in rows:
        if ids is not None and request.has_ids:
            ids.append(as_id(name))
        yield content


def counted(blocks: Iterable[Sequence[Block]], corpus: "Text | Parallel") -> Iterator[Sequence[Block]]:
    """Checks at the end that each line has an id."""
    lines = 0
    for sides in blocks:
        lines += 0 if corpus.ids is None else count_lines(sides[0])
        yield sides
    if corpus.ids is not None and len(corpus.ids) != lines:
        raise InputError(
            f"{corpus.name} has {lines} lines, but there are {len(corpus.ids)} ids; give one for each line"
        )


def warn_of_repeats(name: str, ids: list[Name]) -> None:
    """Passages may share their document's id, so it is the lookup of such an id that is refused."""
    if repeated := [own for own, count in Counter(ids).items() if count > 1 and own != ""]:
        second = ids.index(repeated[0], (first := ids.index(repeated[0])) + 1)
        warn(
            f"{name}: texts {first + 1:,} and {second + 1:,} have the id {repeated[0]!r:.60} (repeated ids: "
            f"{len(repeated):,}); they stay separate texts, so a result may list an id twice"
        )


def check_same_order(firsts: list[Any] | None, seconds: list[Any] | None) -> None:
    if firsts and seconds and firsts != seconds and Counter(firsts) == Counter(seconds):
        one, other = next(pair for pair in zip(firsts, seconds, strict=True) if pair[0] != pair[1])
        raise InputError(
            f"the two sides have the same ids, but {one!r} would be paired with {other!r}; sort both by id"
        )
