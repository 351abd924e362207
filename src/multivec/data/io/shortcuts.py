"""The marks of keyboard shortcuts in a software memory, which are no part of its words: _Open, Ö&ffnen, 開く(~O)."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from multivec.base.text.tokenizers import Block

_MARKS = "_&~"
_SAMPLE = 1 << 21  # characters of the first side that show whether a corpus is a software memory
_LEAST_SHARE = 0.005  # of its pairs, marked on both sides
_LONGEST_LABEL = 200

_ANY_MARK = re.compile(r"[_&~][^\W_]")
# In both, groups 1 and 3 are what stays, and group 2 is the mark.
_APPENDED = re.compile(r"()[(（]([_&~])[^\W_][)）]()")
_MARKED_WORD = re.compile(r"(?<![\w%$@\\=&~?{])([^\W_]*+)([_&~])([^\W_]++)(?![_&~=;(]|\.[a-z])")
_EMPHASIS_END = re.compile(r"[^\s_~][_~](?![\w~])")
_SURE, _LIKELY = 2, 1


class Unmarked(str):
    """A block without its marks, which still knows how it was written."""

    written: str


def without_shortcuts(blocks: Iterator[Sequence[Block]], is_software: bool = False) -> Iterator[Sequence[Block]]:
    """Unless the format says that the pairs are software's, the first of them do."""
    head, size = [], 0
    while not is_software and size < _SAMPLE and (sides := next(blocks, None)):
        head.append(sides)
        size += len(sides[0]) if _are_text(sides) else _SAMPLE
    marks = _MARKS if is_software else _marks_in_use([sides for sides in head if _are_text(sides)])
    for sides in itertools.chain((head.pop(0) for _ in range(len(head))), blocks):
        yield _unmarked_blocks(str(sides[0]), str(sides[1]), marks) if marks and _are_text(sides) else sides


def _are_text(sides: Sequence[Block]) -> bool:
    return all(isinstance(side, str) for side in sides)


def _marks_in_use(head: list[Sequence[Block]]) -> str:
    """A name such as AT&T or fts_read is the same on both sides, but a marked word is translated."""
    firsts, seconds = ("".join(str(sides[side]) for sides in head) for side in (0, 1))
    pairs = list(zip(firsts[:_SAMPLE].split("\n")[:-1], seconds.split("\n"), strict=False))
    counts = Counter[str]()
    for first, second in pairs:
        if _ANY_MARK.search(first) and not re.search(r"\w[.!]$", first):
            one, other = _marks_of(first, second, _MARKS)
            if one and other and one[0] != other[0] and (mark := one[2]) in other[0]:
                counts[mark] += 1
    return "".join(counts) if counts.total() >= _LEAST_SHARE * len(pairs) else ""


def _unmarked_blocks(firsts: str, seconds: str, marks: str) -> Sequence[Block]:
    sides = firsts.split("\n"), seconds.split("\n")
    for number, pair in enumerate(zip(*sides, strict=True)):
        if _ANY_MARK.search(pair[0]) or _ANY_MARK.search(pair[1]):
            for lines, text, found in zip(sides, pair, _marks_of(*pair, marks), strict=True):
                if found:
                    lines[number] = text[: found.start()] + found[1] + found[3] + text[found.end() :]
    blocks = [Unmarked("\n".join(lines)) for lines in sides]
    blocks[0].written, blocks[1].written = firsts, seconds
    return blocks


def _marks_of(first: str, second: str, marks: str) -> list[re.Match[str] | None]:
    """A label has at most one. What could be snake_case counts only in a label whose translation has a mark too."""
    found = [_best_mark(first, second, marks), _best_mark(second, first, marks)]
    is_label = all(rank for rank, _ in found) and not first[0].islower()
    return [mark if rank == _SURE or is_label else None for rank, mark in found]


def _best_mark(text: str, other: str, marks: str) -> tuple[int, re.Match[str] | None]:
    if len(text) > _LONGEST_LABEL or _EMPHASIS_END.search(text):
        return 0, None
    if (appended := _APPENDED.search(text)) and appended[2] in marks:
        return _SURE, appended
    ranked = [(_rank(word, other), word) for word in _MARKED_WORD.finditer(text) if word[2] in marks]
    return max(ranked, key=lambda found: found[0], default=(0, None))


def _rank(word: re.Match[str], other: str) -> int:
    before, mark, after = word.groups()
    if after[0].isdigit():  # ~5 and x86_64, but _3D
        return _LIKELY if not before and mark != "~" else 0
    if after[0].isupper():  # R&D, Date&Time and MAX_SIZE
        return 0 if before else _SURE
    if before.istitle() and after.islower():
        return _SURE
    return 0 if word[0] in other else _LIKELY if before else _SURE
