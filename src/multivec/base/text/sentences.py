"""Split a paragraph into sentences.

Sentence boundaries are those of Unicode's UAX #29, as ICU finds them. Its rules expect plain punctuation, so ICU reads
a copy of the paragraph in which each unusual mark is replaced by a plain one with the same role. A boundary after an
initial, an ordinal number or a heading's number is ignored.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import regex

from multivec.base.text.languages import language_named
from multivec.base.text.patterns import UNSPACED

_MAX_HEADING_NUMBER = 40  # characters
_ABBREVIATION_WINDOW = 6  # Only this many final characters are searched for an abbreviation.
_ENDING_WINDOW = 40  # Only this many final characters are searched for the end of a sentence.

_TERMINAL = r"[\p{Sentence_Terminal}…]"
_CLOSER = r"[\p{Pe}\p{Pf}\p{Pi}\"']"  # Languages disagree on which quotation marks close.
_NOT_LOWER = r"[\p{Sentence_Break=Upper}\p{Sentence_Break=OLetter}]"  # a letter that may begin a sentence
_NUMBERED_NOTE = (
    r"(?:\^?\[\p{N}[\p{N},–\- ]*]|(?:,(?<=\p{N},))?[\p{Decomposition_Type=Super}†‡])"  # [1], [2, 3], ¹ or †
)
_TOUCHING_NOTE = r"\[[^][]{1,25}]|\(\d+\)|\*"  # [note 2], (1) or *, which after a space may begin a sentence

# The ASCII characters that people type for a script's own full stop or question mark, as (script, typed, meant).
_TYPED_TERMINALS = [
    (regex.compile(script), regex.compile(rf"({typed})(?={_CLOSER}*(?:[\s\[]|{_NOT_LOWER}|$))"), meant)
    for script, typed, meant in [
        (r"\p{Armenian}", ":", "։"),
        (r"\p{Ethiopic}", "::|፡፡", "።"),
        (r"\p{Greek}", "[;\u037e]", "?"),
        (r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}]", r"\|+", "।"),
    ]
]
# Each pattern finds marks that UAX #29 misreads. Its group is replaced by a character that has the right role.
_ROLES = [
    (regex.compile(pattern), stand_in)
    for pattern, stand_in in [
        # French sets a space before a closing quotation mark.
        (rf"{_TERMINAL}{_CLOSER}*((?:\s\p{{Pf}})+)(?![\w…])", "»"),
        # A footnote mark closes a sentence as a bracket does.
        (rf"{_TERMINAL}{_CLOSER}*((?:\s?{_NUMBERED_NOTE}|{_TOUCHING_NOTE})+)", ")"),
        # Text from a PDF has the footnote's number in plain digits. "Fig.3" and "python3.9" have no footnote.
        (rf"(?:\p{{Ll}}{{4}}|{_CLOSER})\.{_CLOSER}*(\d{{1,3}}(?:[,–-]\d{{1,3}})*)(?=\s{_NOT_LOWER}|\s*$)", ")"),
        # An opening mark belongs to the next sentence, even if no space comes before it.
        (rf"{_TERMINAL}[\p{{Pe}}\p{{Pf}}]*(\p{{Ps}}+|(?<=[。！？]\p{{Pf}}*)\p{{Pi}}+)", "#"),
        # A dash opens the next speaker's words, unless lower case follows.
        (rf"{_TERMINAL}{_CLOSER}*\s(\p{{Pd}})(?=\s?[¿¡\p{{Pi}}\"]?{_NOT_LOWER})", "#"),
        # A quoted question may go on in lower case, which UAX #29 allows only after a full stop: "Why?" he asked.
        (rf"([?!]{{1,3}})(?={_CLOSER}+\s\p{{Sentence_Break=Lower}})", "."),
    ]
]

_LETTER = regex.compile(r"[\p{L}\p{M}]")
_SENTENCE_END = regex.compile(rf"(?:{_TERMINAL}|[:：])(?:{_CLOSER}|\s)*$")
_HEADING_NUMBER = regex.compile(r"(\p{L}+\s)?[\dA-Z][\d.]*\.\s*|[^\p{L}\p{N}]*")  # "2.1.", "Table 3.", or only symbols
# An initial or an ordinal number, as in z.B., J. Smith or 3. Mai. "See Section 5.3." has neither.
_ABBREVIATION_END = regex.compile(r"(?:(?:^|[\s(.])[\p{Lu}\p{Ll}]|(?:^|[\s(])[1-3]?\d)\.\s*$")
_LAST_WORD = regex.compile(r"(?r)(\p{L}+)\.\s*")  # (?r) matches from the end
# Two characters that each belong to a script without spaces, or are CJK punctuation or full-width forms.
_TWO_UNSPACED = re.compile(rf"(?:{UNSPACED}|[\u3000-\u303f\uff00-\uff65]){{2}}")


def sentences(paragraph: str, lang: str) -> Iterator[str]:
    """Yield the sentences, each with the spaces after it, so that they add up to the paragraph."""
    plain = _with_plain_punctuation(paragraph)
    start = end = 0
    for piece in _icu_sentences(plain, lang):
        end += len(piece)
        ends_in_abbreviation = _ABBREVIATION_END.search(plain[start:end], max(end - start - _ABBREVIATION_WINDOW, 0))
        is_heading_number = end - start < _MAX_HEADING_NUMBER and _HEADING_NUMBER.fullmatch(plain[start:end])
        if not (ends_in_abbreviation or is_heading_number):
            yield paragraph[start:end]
            start = end
    if start < end:
        yield paragraph[start:]


def ends_sentence(line: str) -> bool:
    """Tell whether a line ends in final punctuation or a colon, perhaps with closing marks after it."""
    return not line[-1:].isalpha() and bool(_SENTENCE_END.search(plain_ending(line)))


def plain_ending(text: str) -> str:
    """Return the last few characters of a text, with a footnote mark or a typed full stop made plain."""
    ending = text[-_ENDING_WINDOW:].rstrip()
    return ending if ending.endswith(".") else _with_plain_punctuation(ending)


def sentence_continues(line: str, following: str) -> bool:
    """Tell whether a sentence plainly runs on into the following line."""
    return (following.lstrip()[:1].islower() or line.endswith((",", "，", "、"))) and not ends_sentence(line)


def separator(before: str, after: str) -> str:
    """Return what replaces a line break within a paragraph: a space, or nothing in a script without spaces."""
    return "" if _TWO_UNSPACED.match(before[-1:] + after[:1]) else " "


def _with_plain_punctuation(text: str) -> str:
    """Replace the marks that UAX #29 misreads. Every character keeps its position."""
    for script, typed, meant in _TYPED_TERMINALS:
        # A quoted word in the script does not change what the paragraph's punctuation means.
        if not text.isascii() and script.search(text) and 3 * len(script.findall(text)) >= len(_LETTER.findall(text)):
            text = typed.sub(partial(_with_group_replaced, stand_in=meant), text)
    for pattern, stand_in in _ROLES:
        text = pattern.sub(partial(_with_group_replaced, stand_in=stand_in), text)
    return text


def _with_group_replaced(match: regex.Match[str], stand_in: str) -> str:
    return match.string[match.start() : match.start(1)] + stand_in * len(match[1])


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
