"""Reading alignments: links between the words of sentence pairs, and links between the sentences of documents.

Word links are in the Pharaoh format, which has a line for each pair. There, `i-j` links word i of the source to word j
of the target.
"""

import re
from collections.abc import Iterator

from multivec.base.errors import InputError
from multivec.base.system.decoding import read_lines
from multivec.base.system.files import PathLike, display_name
from multivec.data.io.tables.frames import frame_rows, is_frame

Link = tuple[int, int]
# A link, and whether it is sure as opposed to only possible.
_GoldLink = tuple[Link, bool]

# A line that has only links of the form 0-1.
_PLAIN_LINE = re.compile(r"(?:[\s,;]*+\d{1,9}+-\d{1,9}+(?![^\s,;]))*+[\s,;]*+", re.ASCII)
# One link in any form. 0-1, 0s1 and 0-1-S are sure, and 0p1, 0?1 and 0-1-P are possible.
_LINK = re.compile(r"(?P<i>\d{1,9})(?P<between>[-sSpP?])(?P<j>\d{1,9})(?:[-/](?P<after>[sSpP]))?")
# A line of the word alignment shared tasks: the pair's number, i, j, and perhaps S or P and a confidence.
_SHARED_TASK_LINE = re.compile(
    r"\s*(?P<pair>\d{1,6})\s+(?P<i>\d{1,9})\s+(?P<j>\d{1,9})(?:\s+(?P<kind>[sSpP]))?(?:\s+[\d.]+)?\s*"
)
# A link between sentences as Vecalign writes it, such as [0, 1]:[0], perhaps with a score after it.
_SENTENCE_LINK = re.compile(r"\s*\[([\d,\s]*)\]\s*[:\t]\s*\[([\d,\s]*)\]\s*(:.*)?")


def read_links(path: PathLike, encoding: str | None = None) -> Iterator[list[Link]]:
    """Yield each line's word links, with the positions as they are written. An empty line has none."""
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if _PLAIN_LINE.fullmatch(line):  # This is the usual case, and much faster than parsing each link.
            positions = map(int, line.replace("-", " ").replace(",", " ").replace(";", " ").split())
            yield list(zip(positions, positions, strict=True))  # One iterator twice gives consecutive pairs.
        else:
            yield [link for link, _ in _parse_links(line, path, line_number)]


def _parse_links(line: str, path: PathLike, line_number: int) -> Iterator[_GoldLink]:
    for word in re.findall(r"[^\s,;]+", line):
        if not (link := _LINK.fullmatch(word)):
            raise InputError(f"{display_name(path)}, line {line_number}: {word[:40]!r} is not a word link such as 0-1")
        is_sure = (link["after"] or link["between"]) in "-sS"
        yield (int(link["i"]), int(link["j"])), is_sure


def read_gold_links(
    path: PathLike, first: int | None = None, encoding: str | None = None
) -> list[tuple[set[Link], set[Link]]]:
    """Read a hand-made word alignment, in the Pharaoh format or with one link a line as `pair i j S`.

    Args:
        path: The file, or a data frame that has the result's two columns.
        first: The file's number for the first word of a sentence. By default it is 1, or 0 if a Pharaoh link has a 0.
        encoding: The file's encoding, if it is not UTF-8.

    Returns:
        Each pair's sure links and possible links, with words counted from 0. The possible links include the sure ones.
    """
    if first not in (None, 0, 1):
        raise InputError(f"the first word of a line is number 0 or 1, not {first!r}")
    if is_frame(path):
        return frame_rows(path)
    lines = list(read_lines(path, encoding))
    task_lines = [_SHARED_TASK_LINE.fullmatch(line) for line in lines if line.strip()]
    if task_lines and all(task_lines):
        first = 1 if first is None else first
        pairs = _group_by_pair(list(filter(None, task_lines)), first)
    else:
        pairs = [list(_parse_links(line, path, line_number)) for line_number, line in enumerate(lines, 1)]

    line_with_zero = next((n for n, links in enumerate(pairs, 1) if any(0 in link for link, _ in links)), None)
    if first is None:
        first = 0 if line_with_zero else 1
    elif first == 1 and line_with_zero:
        raise InputError(
            f"{display_name(path)}, line {line_with_zero}: a link has a 0, so words are not counted from 1"
        )
    gold = []
    for links in pairs:
        sure = {(i - first, j - first) for (i, j), is_sure in links if is_sure}
        possible = {(i - first, j - first) for (i, j), _ in links}
        gold.append((sure, possible))
    return gold


def _group_by_pair(lines: list[re.Match[str]], first: int) -> list[list[_GoldLink]]:
    """Group the shared tasks' lines by pair. If words count from 1, a 0 means that a word has no link."""
    pair_numbers = [int(line["pair"]) for line in lines]
    first_pair = min(*pair_numbers, 1)  # Pairs count from 1, unless there is a pair 0.
    pairs: list[list[_GoldLink]] = [[] for _ in range(first_pair, max(pair_numbers) + 1)]
    for pair_number, line in zip(pair_numbers, lines, strict=True):
        link = int(line["i"]), int(line["j"])
        if min(link) >= first:
            pairs[pair_number - first_pair].append((link, (line["kind"] or "S") in "sS"))
    return pairs


def read_sentence_links(path: PathLike, encoding: str | None = None) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the sentences on the two sides of each link. The file counts them from 0, and the result from 1."""
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if link := _SENTENCE_LINK.fullmatch(line):
            first, second = ([int(n) + 1 for n in re.findall(r"\d{1,9}", side)] for side in link.group(1, 2))
            yield first, second
        elif line.strip():
            raise InputError(
                f"{display_name(path)}, line {line_number}: {line[:40]!r} is not a link such as [0, 1]:[0]"
            )
