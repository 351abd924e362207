"""Remove page numbers, running headers and footers from text whose pages end in form feeds, as pdftotext writes them.

As in Lin (2003), "Header and footer extraction by page association", a line at the edge of a page is a header or footer
if a nearby page has the same line at the same edge. A number in it may count the pages.
"""

import re
from collections.abc import Iterator

_EDGE_LINES = 3  # A header or footer is among this many lines from the edge, not counting empty ones.
_MAX_HEADER_LENGTH = 200  # Only this many characters are searched for a page number.
_NEARBY_PAGES = (-2, -1, 1, 2)  # Left and right pages often have different headers.

_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(\d{1,4}( ?/ ?\d{1,4})?|[ivx]{1,6})[-–—\]) ]*")  # 7, - 7 -, 7 / 58 or vii
_NAMED_PAGE_NUMBER = re.compile(r"[^\W\d]+\.? \d{1,4}(( [^\W\d]+ | ?/ ?)\d{1,4})?")  # Page 7, or Seite 7 von 58
# In a table of contents, a row of dots leads to the page number.
_LEADER = re.compile(r"(?m)(?<!\.)(?<!\. )(?:(?: ?\.){5,}+ *(?:\d+|[ivx]+)|\.?(?: \.){5,}+)[ \r]*$")
_COLUMN_GAP = re.compile(r"\s{3,}")


def page_bodies(text: str) -> list[list[str]]:
    """Return each page's lines, without its header and footer, and without empty lines at either end."""
    pages = [[line.rstrip() for line in page.splitlines()] for page in _LEADER.sub("\n", text).split("\f")]
    if len(pages) == 1:
        return [_trimmed(pages[0])]
    _detach_footers(pages)
    margins: list[set[int]] = [set() for _ in pages]
    for is_foot in (False, True):
        for margin, indices in zip(margins, _margin_lines(pages, is_foot), strict=True):
            margin.update(indices)
    return [
        _trimmed([line for index, line in enumerate(page) if index not in margin])
        for page, margin in zip(pages, margins, strict=True)
    ]


def _detach_footers(pages: list[list[str]]) -> None:
    """Put each numbered footer on a line of its own, and give the line before it back its hyphen.

    Without -layout, pdftotext joins a hyphenated line to the next one, even if that is the footer: "regulaPage 7".
    """
    last_lines = [next(iter(_edge(page, is_foot=True).items()), (0, "")) for page in pages]
    for number, (index, line) in enumerate(last_lines):
        footers = {
            f"{other[: found.start()]}{int(found[0]) + step}{other[found.end() :]}"
            for step in _NEARBY_PAGES
            if 0 <= number - step < len(pages) and len(other := last_lines[number - step][1]) <= _MAX_HEADER_LENGTH
            for found in _NUMBER.finditer(other)
        }
        footer = max(filter(line.endswith, footers), key=len, default="")
        if footer and line[: -len(footer)][-1:].islower():
            pages[number][index : index + 1] = [f"{line[: -len(footer)]}-", footer]


def _margin_lines(pages: list[list[str]], is_foot: bool) -> Iterator[list[int]]:
    """Yield the indices of each page's header lines, or of its footer lines."""
    edges = [_edge(page, is_foot) for page in pages]
    signatures = [
        {signature for depth, line in enumerate(edge.values()) for signature in _signatures(line, number, depth)}
        for number, edge in enumerate(edges)
    ]
    for number, edge in enumerate(edges):
        nearby = [signatures[number + step] for step in _NEARBY_PAGES if 0 <= number + step < len(pages)]
        margin = []
        for depth, (index, line) in enumerate(edge.items()):
            recurs = any(_signatures(line, number, depth) & other for other in nearby)
            # At the top of a page, a word with a number is more likely "Chapter 2".
            is_number = _PAGE_NUMBER.fullmatch(line) or (is_foot and _NAMED_PAGE_NUMBER.fullmatch(line))
            if recurs or (is_number and depth == 0):
                margin.append(index)
        yield margin


def _edge(page: list[str], is_foot: bool) -> dict[int, str]:
    """Map the indices of the outermost lines to their text, from the edge inwards."""
    filled = [index for index, line in enumerate(page) if line]
    return {index: page[index].strip() for index in (filled[::-1] if is_foot else filled)[:_EDGE_LINES]}


def _signatures(line: str, page_number: int, depth: int) -> set[str]:
    """Return the forms in which a line may recur: as it is, or with one of its numbers counted from this page.

    The outermost line may have a title on the left and another on the right, and only one of them needs to recur.
    """
    parts = _COLUMN_GAP.split(line) if depth == 0 else [" ".join(line.split())]
    return set(parts) | {
        f"{part[: number.start()]}\f{int(number[0]) - page_number}\f{part[number.end() :]}"
        for part in parts
        for number in _NUMBER.finditer(part[:_MAX_HEADER_LENGTH])
    }


def _trimmed(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []
