"""Split paragraphs into sentences, and join lines that may be wrapped into paragraphs.

Sentence boundaries are those of Unicode's UAX #29, as ICU finds them. A boundary after an initial, an ordinal number or
a heading's number is ignored.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any
from unicodedata import east_asian_width

import regex

from multivec.base.text.languages import language_named
from multivec.base.text.patterns import UNSPACED

_MIN_CONTINUED_LINE = 25  # characters; a shorter line is more likely an item of a list than the start of a sentence
_MIN_WRAP_WIDTH = 30  # columns
_MAX_WRAP_WIDTH = 130
_FULL_LINE = 0.85  # a line that fills this share of the width was probably wrapped
_MAX_HEADING_NUMBER = 40  # characters
_ABBREVIATION_WINDOW = 6  # Only this many final characters are searched for an abbreviation.

# Final punctuation or a colon, and then any closing brackets and quotation marks.
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…:：][\p{Pe}\p{Pf}\p{Pi}\"'\s]*$")
_WORD = re.compile(r"\w+")
# A word that is hyphenated across two lines. The conjunctions rule out "pre- and post-war".
_HYPHENATED = re.compile(r"(\w+)-\n(?!(?:and|or|und|oder|en|of|og|och|eller|ja|és)\b)(\w+)")
# The mark of a list item: a bullet, a section number such as 2.1, or a label such as (a) or 1).
_LIST_ITEM = re.compile(r"\s*([-*•–—·]|\d{1,2}(\.\d{1,2})+\.?|\(?[a-z\d]\))\s")
_NUMBERED_ITEM = re.compile(r"\s*\d{1,3}\.\s")
_HEADING_NUMBER = regex.compile(r"(\p{L}+\s)?[\dA-Z][\d.]*\.\s*|[^\p{L}\p{N}]*")  # "2.1.", "Table 3.", or only symbols
_ABBREVIATION_END = regex.compile(r"(?:^|[\s(.])(?:[\p{Lu}\p{Ll}]|[1-3]?\d)\.\s*$")  # as in z.B., J. Smith or 3. Mai
_LAST_WORD = regex.compile(r"(?r)(\p{L}+)\.\s*")  # (?r) matches from the end
_TRAILING_OPENERS = regex.compile(r"(?<=[。！？])\p{Ps}+$")  # ICU leaves these brackets with the sentence before
# Two characters that each belong to a script without spaces, or are CJK punctuation or full-width forms.
_TWO_UNSPACED = re.compile(rf"(?:{UNSPACED}|[\u3000-\u303f\uff00-\uff65]){{2}}")


@cache
def _breaker(lang: str, knows_abbreviations: bool) -> Callable[[str], Any]:
    from icu4py.breakers import SentenceBreaker
    from icu4py.locale import Locale

    language = (language_named(lang) or "en").split("-")[0]
    extensions = {"ss": "standard"} if knows_abbreviations else {}
    return partial(SentenceBreaker, locale=Locale(language, "", extensions=extensions))


def _icu_sentences(paragraph: str, lang: str) -> Iterator[str]:
    """Split a paragraph with ICU, and restore the boundaries that it drops by mistake.

    ICU finds an abbreviation even at the end of a longer word, so the German "r." keeps it from ending a sentence with
    "Wasser."
    """
    for sentence in _breaker(lang, True)(paragraph):
        pending = ""
        for piece in _breaker(lang, False)(sentence):
            if pending and _merely_ends_like_abbreviation(pending, lang):
                yield pending
                pending = ""
            pending += piece
        yield pending


def _merely_ends_like_abbreviation(text: str, lang: str) -> bool:
    """Tell whether ICU would also take the last word for an abbreviation without its first two letters.

    One letter would not be enough, since the abbreviation "Dr." also ends in "r."
    """
    word = _LAST_WORD.match(text)
    return bool(word and word[1][2:]) and len(list(_breaker(lang, True)(f"{word[1][2:]}. Next"))) == 1


def sentences(paragraph: str, lang: str) -> Iterator[str]:
    """Yield the sentences, each with the spaces after it, so that they add up to the paragraph."""
    pending = ""
    for piece in _icu_sentences(paragraph, lang):
        pending += piece
        ends_in_abbreviation = _ABBREVIATION_END.search(pending, max(len(pending) - _ABBREVIATION_WINDOW, 0))
        is_heading_number = len(pending) < _MAX_HEADING_NUMBER and _HEADING_NUMBER.fullmatch(pending)
        if ends_in_abbreviation or is_heading_number:
            continue
        openers = _TRAILING_OPENERS.search(pending)
        end = openers.start() if openers else len(pending)
        yield pending[:end]
        pending = pending[end:]
    if pending:
        yield pending


def separator(before: str, after: str) -> str:
    """Return what replaces a line break within a paragraph: a space, or nothing in a script without spaces."""
    return "" if _TWO_UNSPACED.match(before[-1:] + after[:1]) else " "


def sentence_continues(line: str, following: str) -> bool:
    """Tell whether a sentence plainly runs on into the following line."""
    return not _ends_sentence(line) and (following.lstrip()[:1].islower() or line.endswith((",", "，", "、")))


def paragraphs(lines: Sequence[str]) -> Iterator[str]:
    """Yield the paragraphs. Each line is one, unless the text is wrapped at some width or the sentence continues.

    A word that is hyphenated across two lines loses the hyphen if the text has the whole word elsewhere.
    """
    lines = [line.rstrip() for line in lines]
    width = _wrap_width(lines)
    vocabulary = cache(lambda: set(_WORD.findall("\n".join(lines).lower())))  # most texts never need it
    parts: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if not line:
            continue
        parts.append(line.lstrip())
        if _ends_paragraph(line, following, width):
            yield "".join(parts)
            parts = []
        elif halves := _HYPHENATED.search(f"{line[-40:]}\n{following.lstrip()[:40]}"):
            if (halves[1] + halves[2]).lower() in vocabulary():
                parts[-1] = parts[-1].removesuffix("-")
        else:
            parts.append(separator(line, following.lstrip()))


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-10:]))


def _ends_paragraph(line: str, following: str, wrap_width: int | None) -> bool:
    if not following or _LIST_ITEM.match(following) or (_ends_sentence(line) and _NUMBERED_ITEM.match(following)):
        return True
    if sentence_continues(line, following) and (len(line) >= _MIN_CONTINUED_LINE or line.endswith(",")):
        return False
    return wrap_width is None or not _was_wrapped(line, following, wrap_width)


def _wrap_width(lines: Sequence[str]) -> int | None:
    """Find the width at which the lines are wrapped, if they are.

    In wrapped text, over a third of the lines stop near one width, and most of those stop within a sentence.
    """
    # These are the widths of the lines that have another line right after them, and whether each ends a sentence.
    inner = sorted((_columns(line), _ends_sentence(line)) for line, following in pairwise(lines) if line and following)
    if not inner:
        return None
    width, _ = inner[len(inner) * 9 // 10]  # the 90th percentile, since a long URL may stick out
    full_lines = [ends_sentence for columns, ends_sentence in inner if columns >= _FULL_LINE * width]
    many_are_full = len(full_lines) > len(inner) / 3
    most_stop_midway = sum(full_lines) < len(full_lines) / 2
    return width if _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and many_are_full and most_stop_midway else None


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
