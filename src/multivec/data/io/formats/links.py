"""Word alignments, a line of `i-j` links for each pair; and sentence alignments, a line for each link."""

import re
from collections.abc import Iterator

from multivec.base.errors import InputError
from multivec.base.system.decoding import read_lines
from multivec.base.system.files import PathLike, display_name
from multivec.data.io.tables.frames import frame_rows, is_frame

Link = tuple[int, int]

_SURE = re.compile(r"(?:[\s,;]*+\d{1,9}+-\d{1,9}+(?![^\s,;]))*+[\s,;]*+", re.ASCII)
_ANY = re.compile(r"(\d{1,9})([-sSpP?])(\d{1,9})(?:[-/]([sSpP]))?")
_SHARED_TASK = re.compile(r"\s*(\d{1,6})\s+(\d{1,9})\s+(\d{1,9})(?:\s+([sSpP]))?(?:\s+[\d.]+)?\s*")
_SENTENCES = re.compile(r"\s*\[([\d,\s]*)\]\s*[:\t]\s*\[([\d,\s]*)\]\s*(:.*)?")


def read_links(path: PathLike, encoding: str | None = None) -> Iterator[list[Link]]:
    """Each line's links as written; an empty line has none."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if _SURE.fullmatch(line):
            positions = map(int, line.replace("-", " ").replace(",", " ").replace(";", " ").split())
            yield list(zip(positions, positions, strict=True))
        else:
            yield [link for link, _ in _marked_links(line, path, number)]


def _marked_links(line: str, path: PathLike, number: int) -> Iterator[tuple[Link, bool]]:
    """Each link, and whether it is sure."""
    for word in re.findall(r"[^\s,;]+", line):
        if not (link := _ANY.fullmatch(word)):
            raise InputError(f"{display_name(path)}, line {number}: {word[:40]!r} is not a word link such as 0-1")
        yield (int(link[1]), int(link[3])), (link[4] or link[2]) in "-sS"


def read_gold_links(
    path: PathLike, first: int | None = None, encoding: str | None = None
) -> list[tuple[set[Link], set[Link]]]:
    """Each pair's sure and possible links, from 0. The possible ones, `ipj` or `i?j`, include the sure ones.

    `first` is the file's number for a line's first word; by default 0 if any link has a 0, and otherwise 1.
    The shared tasks' form, a link a line as `pair i j S`, is read too.
    """
    if first not in (None, 0, 1):
        raise InputError(f"the first word of a line is number 0 or 1, not {first!r}")
    if is_frame(path):
        return frame_rows(path)
    lines = list(read_lines(path, encoding))
    rows = [_SHARED_TASK.fullmatch(line) for line in lines if line.strip()]
    if rows and all(rows):
        pairs, first = _by_pair(list(filter(None, rows))), 1  # there a 0 means that a word has no link
    else:
        pairs = [list(_marked_links(line, path, number)) for number, line in enumerate(lines, 1)]
    with_zero = next((number for number, links in enumerate(pairs, 1) if any(0 in link for link, _ in links)), None)
    if first == 1 and with_zero:
        raise InputError(f"{display_name(path)}, line {with_zero}: a link has a 0, so words are not counted from 1")
    shift = int(not with_zero) if first is None else first
    return [
        ({(i - shift, j - shift) for (i, j), sure in links if sure}, {(i - shift, j - shift) for (i, j), _ in links})
        for links in pairs
    ]


def _by_pair(rows: list[re.Match[str]]) -> list[list[tuple[Link, bool]]]:
    numbers = [int(row[1]) for row in rows]
    start = min(*numbers, 1)
    pairs: list[list[tuple[Link, bool]]] = [[] for _ in range(start, max(numbers) + 1)]
    for number, row in zip(numbers, rows, strict=True):
        if 0 not in (link := (int(row[2]), int(row[3]))):
            pairs[number - start].append((link, (row[4] or "S") in "sS"))
    return pairs


def read_sentence_links(path: PathLike) -> Iterator[tuple[list[int], list[int]]]:
    """Vecalign's `[0, 1]:[0]`, which counts from 0, as numbers from 1."""
    for number, line in enumerate(read_lines(path), 1):
        if found := _SENTENCES.fullmatch(line):
            first, second = ([int(n) + 1 for n in re.findall(r"\d{1,9}", side)] for side in found.groups()[:2])
            yield first, second
        elif line.strip():
            raise InputError(f"{display_name(path)}, line {number}: {line[:40]!r} is not a link such as [0, 1]:[0]")
