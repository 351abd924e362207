"""Join the lines of plain text into paragraphs, across wrapped lines, hyphenated words and page breaks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import east_asian_width

import numpy as np
import regex

from multivec.base.text.hyphenation import Hyphenation, broken_word, tidy_soft_hyphens
from multivec.base.text.pagination import page_bodies
from multivec.base.text.sentences import ends_sentence, sentence_continues, separator

# These were set by comparing the sentences of Debian's manuals as text from PDF with those of their HTML.
_MIN_CONTINUED_LINE = 25  # characters; a shorter line is more likely an item of a list than the start of a sentence
_MIN_WRAP_WIDTH = 30  # columns
_MAX_WRAP_WIDTH = 160
_FULL_LINE = 0.85  # a line that fills this share of the width was probably wrapped
_MIN_FULL_SHARE = 0.2  # of the lines in wrapped text; tables and code make up the rest
_MIN_FULL_PER_OVERLONG = 1.5  # wrapped text has this many full lines for each that sticks out a little
_NARROWEST_BLOCK = 0.65  # the smallest share of the width at which a block may be wrapped
_MAX_TITLES = 3  # a page's text is looked for among this many blocks at its top
_MAX_FOOTNOTE_LINES = 12  # footnotes are looked for among this many lines at the foot of a page

# The mark of a list item: a bullet, a section number such as 2.1, or a label such as (a) or 1).
_LIST_ITEM = regex.compile(r"\s*([-*•–—·]|\d{1,2}(\.\d{1,2})+\.?|\(?[a-z\d]\))\s")
_FOOTNOTE = regex.compile(r"\s*\p{N}{1,3} ?[\p{Lu}\p{Lo}]")
_NUMBERED_ITEM = regex.compile(r"\s*\d{1,3}\.\s")


def paragraphs(text: str) -> Iterator[str]:
    """Yield the paragraphs. Each line is one, unless the text is wrapped at some width or the sentence continues."""
    pages = page_bodies(tidy_soft_hyphens(text))
    width = _wrap_width([line for page in pages for line in [*page, ""]])
    lines, continued = _joined_pages(pages, width)
    hyphenation = Hyphenation(lines)
    parts: list[str] = []
    for index, (line, following) in enumerate(pairwise([*lines, ""])):
        if not line:
            continue
        parts.append(line.lstrip())
        if halves := broken_word(line, following):
            parts[-1] = parts[-1][:-1] + hyphenation.joint(*halves)
        elif index not in continued and _ends_paragraph(line, following, _local_width(lines, index, width)):
            yield "".join(parts)
            parts = []
        else:
            parts.append(separator(line, following.lstrip()))


def _joined_pages(pages: Sequence[list[str]], wrap_width: int | None) -> tuple[list[str], set[int]]:
    """Put the pages' lines in one list, with an empty line between two pages unless a sentence runs on.

    Footnotes and titles that interrupt a sentence are moved to the end of its paragraph. The set has the indices of
    the lines that run on to the next page.
    """
    lines: list[str] = []
    continued = set()
    for page in filter(None, pages):
        while lines and not lines[-1]:
            lines.pop()
        last, first = _last_body_line(lines), _first_body_line(page)
        if lines and _runs_over_page_break(lines[last], page[first], wrap_width):
            end = [*page, ""].index("", first)
            lines[last + 1 :] = [*page[first:end], "", *lines[last + 1 :], "", *page[:first], *page[end:]]
            continued.add(last)
        else:
            lines += ["", *page]
    return lines, continued


def _last_body_line(lines: list[str]) -> int:
    """Find the unfinished line above a page's footnotes, or else the last line."""
    foot = [index for index in range(len(lines))[-_MAX_FOOTNOTE_LINES:] if lines[index]]
    for index, following in pairwise(foot):
        is_unfinished = len(lines[index]) >= _MIN_CONTINUED_LINE and not ends_sentence(lines[index])
        # Without an empty line before it, a plain number may belong to the sentence.
        is_set_apart = following > index + 1 or not lines[following].lstrip()[0].isdecimal()
        if is_unfinished and is_set_apart and _FOOTNOTE.match(lines[following]) and ends_sentence(lines[-1]):
            return index
    return len(lines) - 1


def _first_body_line(page: list[str]) -> int:
    """Find the first line below any titles. A header that names the section changes too often to be removed."""
    filled = [index for index, line in enumerate(page) if line]
    for index in filled[:_MAX_TITLES]:
        stands_alone = page[index + 1 : index + 2] == [""]
        line = page[index].lstrip()
        is_prose = line[0].islower() or (ends_sentence(line) and not line.isupper())
        if is_prose or not stands_alone:
            return index
    return 0


def _runs_over_page_break(line: str, following: str, wrap_width: int | None) -> bool:
    if ends_sentence(line) or _LIST_ITEM.match(following):
        return False
    if broken_word(line, following) or following.lstrip()[0].islower():
        return True
    # A heading does not stand at the foot of a page, so a long line there is unfinished.
    return _was_wrapped(line, following, wrap_width) if wrap_width else _columns(line) >= _MIN_CONTINUED_LINE


def _ends_paragraph(line: str, following: str, wrap_width: int | None) -> bool:
    if not following or _LIST_ITEM.match(following) or (_NUMBERED_ITEM.match(following) and ends_sentence(line)):
        return True
    if sentence_continues(line, following) and (len(line) >= _MIN_CONTINUED_LINE or line.endswith(",")):
        return False
    return wrap_width is None or not _was_wrapped(line, following, wrap_width)


def _wrap_width(lines: Sequence[str]) -> int | None:
    """Find the width at which the lines are wrapped, if they are.

    In wrapped text, many lines stop near one width, most of those stop within a sentence, and few go a little beyond
    it. Much longer lines prove nothing, since pdftotext joins two lines wherever it removes a hyphen.
    """
    if not any(map(ends_sentence, lines)):  # This is a list, whose items may well be of one length.
        return None
    inner = [line for line, following in pairwise(lines) if line and following]
    columns = np.array([_columns(line) for line in inner], int)
    stops_midway = np.array([not ends_sentence(line) for line in inner], bool)
    widths = np.arange(_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH + 1)

    def count_full(line_widths: np.ndarray) -> np.ndarray:
        """Count the lines that are full at each of the widths."""
        in_order = np.sort(line_widths)
        return in_order.searchsorted(widths, "right") - in_order.searchsorted(_FULL_LINE * widths)

    wrapped_counts = count_full(columns[stops_midway])
    best = wrapped_counts.argmax()
    width, full_count = int(widths[best]), count_full(columns)[best]
    overlong_count = np.count_nonzero((columns > width) & (columns * _FULL_LINE**2 <= width))
    many_are_full = full_count > max(_MIN_FULL_SHARE * len(inner), _MIN_FULL_PER_OVERLONG * overlong_count)
    return width if many_are_full and wrapped_counts[best] > full_count / 2 else None


def _local_width(lines: Sequence[str], index: int, width: int | None) -> int | None:
    """Narrow the width to that of the neighbouring lines, since a box or a quotation may be narrower than the text."""
    if width is None:
        return None
    widest = max(_columns(line) for line in [*lines[index - 1 : index], *lines[index + 1 : index + 2], ""])
    return widest if _NARROWEST_BLOCK * width <= widest < width else width


def _was_wrapped(line: str, following: str, width: int) -> bool:
    """Tell whether the line would be nearly full with the next word. A script without spaces wraps anywhere."""
    next_word = following.split(maxsplit=1)[0]
    is_spaced_script = bool(separator(next_word, next_word))
    needed = _columns(next_word) if is_spaced_script else 0
    return _columns(line) + needed >= _FULL_LINE * width


def _columns(line: str) -> int:
    if line.isascii() or len(line) > _MAX_WRAP_WIDTH:
        return len(line)
    return len(line) + sum(east_asian_width(char) in "WF" for char in line)  # wide characters take two columns
