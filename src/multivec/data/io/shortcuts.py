"""Removing the marks of keyboard shortcuts from software strings: _Open, Ö&ffnen and 開く(~O) are read as plain words.

The same characters occur in names such as R&D and user_name, which must stay. So marks are removed only from a corpus
that is known or seen to be software, and each candidate is ranked by how much it looks like a shortcut.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum

from multivec.base.text.block import Block, TextBlock, split_lines

# GTK uses _, Qt and Windows use &, and LibreOffice uses ~.
_MARKS = "_&~"
# This many characters of the first side show whether a corpus is software.
_SAMPLE_SIZE = 1 << 21
# It is software if at least this share of those pairs has a mark on both sides.
_MIN_MARKED_SHARE = 0.005
# A longer text is no UI string, and has no shortcut.
_MAX_LENGTH = 200

# A quick test for a mark before a letter or digit.
_ANY_MARK = re.compile(r"[_&~][^\W_]")
# A match of either of the next two patterns is replaced by its groups `before` and `after`.
# Chinese and Japanese append the shortcut in brackets, as in 開く(~O). It is removed whole, so both groups are empty.
_APPENDED_MARK = re.compile(r"(?P<before>)[(（](?P<mark>[_&~])[^\W_][)）](?P<after>)")
# A word with one mark, unless it is part of a variable, a URL, an entity, a call or a file name.
_MARKED_WORD = re.compile(
    r"(?<![\w%$@\\=&~?{])(?P<before>[^\W_]*+)(?P<mark>[_&~])(?P<after>[^\W_]++)(?![_&~=;(]|\.[a-z])"
)
# The end of Markdown's _emphasis_ or ~strikethrough~.
_EMPHASIS_END = re.compile(r"[^\s_~][_~](?![\w~])")
_SENTENCE_END = re.compile(r"\w[.!]$")


class _Confidence(IntEnum):
    """How much a candidate looks like a shortcut."""

    NONE = 0
    LIKELY = 1
    SURE = 2


def without_shortcuts(blocks: Iterator[Sequence[Block]], is_software: bool = False) -> Iterator[Sequence[Block]]:
    """Remove the marks from both sides' blocks.

    With `is_software`, every kind of mark is removed. Otherwise only those are that the first blocks show to be in use.
    """
    sample, size = [], 0
    while not is_software and size < _SAMPLE_SIZE and (sides := next(blocks, None)):
        sample.append(sides)
        size += sides[0].size if _are_text(sides) else _SAMPLE_SIZE  # Token lists end the sample.
    marks = _MARKS if is_software else _marks_in_use([sides for sides in sample if _are_text(sides)])
    sampled_blocks = (sample.pop(0) for _ in range(len(sample)))  # each is freed once it is passed on
    for sides in itertools.chain(sampled_blocks, blocks):
        yield _unmarked_blocks(sides, marks) if marks and _are_text(sides) else sides


def _are_text(sides: Sequence[Block]) -> bool:
    return not any(side.is_tokenized for side in sides)


def _marks_in_use(sample: list[Sequence[Block]]) -> str:
    """Return the characters that mark shortcuts in these pairs, or "" if too few pairs have one."""
    firsts, seconds = ("".join(sides[side].text() for sides in sample) for side in (0, 1))
    if not any(mark in firsts for mark in _MARKS):
        return ""
    pairs = list(zip(split_lines(firsts[:_SAMPLE_SIZE]), split_lines(seconds), strict=False))
    counts = Counter[str]()
    for first, second in pairs:
        if _ANY_MARK.search(first) and not _SENTENCE_END.search(first):
            first_match, second_match = _find_shortcuts(first, second, _MARKS)
            # A name such as AT&T or fts_read is the same on both sides, but a marked word is translated.
            if (
                first_match
                and second_match
                and first_match[0] != second_match[0]
                and first_match["mark"] in second_match[0]
            ):
                counts[first_match["mark"]] += 1
    return "".join(counts) if counts.total() >= _MIN_MARKED_SHARE * len(pairs) else ""


def _unmarked_blocks(blocks: Sequence[Block], marks: str) -> Sequence[Block]:
    sides = [block.lines() for block in blocks]
    for number, pair in enumerate(zip(*sides, strict=True)):
        if _ANY_MARK.search(pair[0]) or _ANY_MARK.search(pair[1]):
            for lines, text, shortcut in zip(sides, pair, _find_shortcuts(pair[0], pair[1], marks), strict=True):
                if shortcut:
                    word = shortcut["before"] + shortcut["after"]
                    lines[number] = text[: shortcut.start()] + word + text[shortcut.end() :]
    return [replace(TextBlock.of(lines), written=block.text()) for lines, block in zip(sides, blocks, strict=True)]


def _find_shortcuts(first: str, second: str, marks: str) -> list[re.Match[str] | None]:
    """Find each side's shortcut, of which it has at most one.

    A candidate that could also be snake_case counts only if both sides have a candidate, and the first text does not
    start with a lower-case letter.
    """
    candidates = [_best_candidate(first, second, marks), _best_candidate(second, first, marks)]
    is_ui_string = all(confidence for confidence, _ in candidates) and not first[0].islower()
    return [match if confidence == _Confidence.SURE or is_ui_string else None for confidence, match in candidates]


def _best_candidate(text: str, translation: str, marks: str) -> tuple[_Confidence, re.Match[str] | None]:
    if len(text) > _MAX_LENGTH or _EMPHASIS_END.search(text):
        return _Confidence.NONE, None
    if (appended := _APPENDED_MARK.search(text)) and appended["mark"] in marks:
        return _Confidence.SURE, appended
    ranked = [(_confidence(word, translation), word) for word in _MARKED_WORD.finditer(text) if word["mark"] in marks]
    return max(ranked, key=lambda candidate: candidate[0], default=(_Confidence.NONE, None))


def _confidence(word: re.Match[str], translation: str) -> _Confidence:
    before, mark, after = word.groups()
    if after[0].isdigit():  # _3D may be a shortcut, but ~5 and x86_64 are not
        return _Confidence.LIKELY if not before and mark != "~" else _Confidence.NONE
    if after[0].isupper():  # _Open is one, but R&D, Date&Time and MAX_SIZE are not
        return _Confidence.NONE if before else _Confidence.SURE
    if before.istitle() and after.islower():  # Cl_ose, unless it is a name within a sentence, as Content_type may be
        is_name = word[0] in translation and word.start() > 0 and word.string != translation
        return _Confidence.NONE if is_name else _Confidence.SURE
    if word[0] in translation:  # a name that the translation repeats
        return _Confidence.NONE
    return _Confidence.LIKELY if before else _Confidence.SURE
