"""Sentences, by ICU's rules, and paragraphs, from lines that may be wrapped."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any
from unicodedata import east_asian_width

import regex

from multivec.base.text.languages import language_named
from multivec.base.text.patterns import UNSPACED

_SHORTEST_WRAPPED, _WIDEST = 25, 130  # columns; a shorter line is rather an item of a list
_FULL = 0.85  # of the width
_ENDED = regex.compile(r"[\p{Sentence_Terminal}…:：][\p{Pe}\p{Pf}\p{Pi}\"'\s]*$")
_WORD = re.compile(r"\w+")
# Not as in "pre- and post-war".
_BROKEN = re.compile(r"(\w+)-\n(?!(?:and|or|und|oder|en|of|og|och|eller|ja|és)\b)(\w+)")
_ITEM = re.compile(r"\s*([-*•–—·]|\d{1,2}(\.\d{1,2})+\.?|\(?[a-z\d]\))\s")
_NUMBERED = re.compile(r"\s*\d{1,3}\.\s")
_LABEL = regex.compile(r"(\p{L}+\s)?[\dA-Z][\d.]*\.\s*|[^\p{L}\p{N}]*")  # 2.1. or Table 3., or no word at all
_SHORTENED = regex.compile(r"(?:^|[\s(.])(?:[\p{Lu}\p{Ll}]|[1-3]?\d)\.\s*$")  # as in z.B., J. Smith or 3. Mai
_OPENED = regex.compile(r"(?<=[。！？])\p{Ps}+$")  # ICU leaves these with the sentence before
_WITHOUT_SPACE = re.compile(rf"(?:{UNSPACED}|[\u3000-\u303f\uff00-\uff65]){{2}}")


@cache
def _breaker(lang: str) -> Callable[[str], Any]:
    from icu4py.breakers import SentenceBreaker
    from icu4py.locale import Locale

    language = (language_named(lang) or "en").split("-")[0]
    return partial(SentenceBreaker, locale=Locale(language, "", extensions={"ss": "standard"}))  # knows abbreviations


def sentences(paragraph: str, lang: str) -> Iterator[str]:
    """Each with the spaces after it, so that they add up to the paragraph. A heading keeps its number."""
    held = ""
    for piece in _breaker(lang)(paragraph):
        held += piece
        if not (_SHORTENED.search(held, max(len(held) - 6, 0)) or (len(held) < 40 and _LABEL.fullmatch(held))):
            end = opened.start() if (opened := _OPENED.search(held)) else len(held)
            yield held[:end]
            held = held[end:]
    if held:
        yield held


def joint(before: str, after: str) -> str:
    """What stands for the line end between two parts of a paragraph."""
    return "" if _WITHOUT_SPACE.match(before[-1:] + after[:1]) else " "


def goes_on(line: str, following: str) -> bool:
    """Whether a sentence plainly runs on into the following line."""
    return not is_ended(line) and (following.lstrip()[:1].islower() or line.endswith((",", "，", "、")))


def is_ended(line: str) -> bool:
    return bool(_ENDED.search(line[-10:]))


def paragraphs(lines: Sequence[str]) -> Iterator[str]:
    """A line is a paragraph, unless the text is wrapped at some width or the sentence goes on.

    A word that is broken at a hyphen loses it if the text has that word elsewhere.
    """
    lines = [line.rstrip() for line in lines]
    width, parts, words = _wrapping(lines), list[str](), cache(lambda: {*_WORD.findall("\n".join(lines).lower())})
    for line, following in pairwise([*lines, ""]):
        if not line:
            continue
        parts.append(line.lstrip())
        is_new = not following or _ITEM.match(following) or (is_ended(line) and _NUMBERED.match(following))
        runs_on = goes_on(line, following) and (len(line) >= _SHORTEST_WRAPPED or line.endswith(","))
        if is_new or not (runs_on or (width and _is_full(line, following, width))):
            yield "".join(parts)
            parts = []
        elif broken := _BROKEN.search(f"{line[-40:]}\n{following.lstrip()[:40]}"):
            parts[-1] = parts[-1][:-1] if (broken[1] + broken[2]).lower() in words() else parts[-1]
        else:
            parts.append(joint(line, following.lstrip()))


def _wrapping(lines: Sequence[str]) -> int:
    """The width at which the lines are wrapped, or 0. Then many stop near it, and mostly within a sentence."""
    inner = sorted((_columns(line), is_ended(line)) for line, following in pairwise(lines) if line and following)
    width = inner[len(inner) * 9 // 10][0] if inner else 0
    ended = [is_end for columns, is_end in inner if columns >= _FULL * width]
    return width if 30 <= width <= _WIDEST and 3 * len(ended) > len(inner) and 2 * sum(ended) < len(ended) else 0


def _is_full(line: str, following: str, width: int) -> bool:
    word = following.split(maxsplit=1)[0]
    return _columns(line) + (_columns(word) if joint(word, word) else 0) >= _FULL * width


def _columns(line: str) -> int:
    if line.isascii() or len(line) > _WIDEST:
        return len(line)
    return len(line) + sum(east_asian_width(char) in "WF" for char in line)
