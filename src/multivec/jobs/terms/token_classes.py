"""Which tokens can be part of a term, and which can stand at its ends."""

import re
from typing import NamedTuple

import numpy as np
import regex

from multivec.base.text.patterns import HAN, UNSPACED
from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.japanese import inside_a_word

_ENGLISH = """
a about above across after again against all almost along already also although always am among an and another any
anything are aren around as at be because been before behind being below beside between both but by can cannot could
couldn d did didn do does doesn doing don down during each either else enough etc even ever every few for from had
hadn has hasn have haven having he her here hers herself him himself his how however i if in inside instead into is
isn it its itself just least less ll m many may me might more most much must my myself near neither never no nor not
nothing now of off often on once one only onto or other others otherwise our ours out outside over own per please
quite rather re s same shall she should shouldn since so some someone something still such t than that the their
theirs them themselves then there therefore these they this those though three through thus to too toward towards two
under unless until up upon us ve very via was wasn we were weren what when where whereas whether which while who whom
whose why will with within without won would wouldn yes yet you your yours yourself
"""
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_NEGATIONS = "not|no|non|cannot|never|t"  # as in can't
_ENGLISH_SHARE = 0.12  # of the words of an English text are those, even in software
_COMMON, _SHORT, _AT_A_BREAK = 0.0005, 5, 0.06
_TOP, _LEAST_COUNT, _LINKED_TO_CONTENT = 500, 10, 0.4
_LINKED_TO_NEGATION, _LEAST_LINKS, _IN_NEGATED_PAIRS = 0.2, 3, 0.6
_TIED, _LEAST_TIED = 0.95, 8
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d'\u05f3\u05f4]*")
_IDENTIFIER = regex.compile(r"\p{Ll}{2}\p{Lu}\p{Ll}")
_JOINING = ("-", "'")
_CODE_SIGNS = ("-", "$", "@", "\\", "=", "%", "#", ".")
_SENTENCE_SIGNS = (".", "!", "?", ":", "…", '"', "„", "“", "«", "»", "(", "[", "•", "-", "–", "—", ">", "¿", "¡", "'")


class Classes(NamedTuple):
    """For each token."""

    wordy: np.ndarray  # it has letters or digits
    usable: np.ndarray  # it may be part of a term
    content: np.ndarray  # and may begin or end one
    joined: np.ndarray  # it is one word with the token before it, as by a hyphen; one more entry stands for the end
    endings: np.ndarray  # it ends the word before it, as 化 does 暗号
    negations: np.ndarray
    leaning: np.ndarray  # it hardly ever ends a phrase, like a preposition
    begins_sentence: np.ndarray
    is_english: bool


def classify(sides: list[LinkedSide]) -> list[Classes]:
    words = [np.array([bool(_WORD.fullmatch(word)) for word in side.words], bool) for side in sides]
    function = list(map(_listed_function_words, sides, words))
    english = [bool(listed.any()) for listed in function]
    seeds = [function[s] if english[s] else _likely_function_words(sides[s], words[s]) for s in (0, 1)]
    for own, other in ((0, 1), (1, 0)):
        if not english[own]:
            linked = _linked_to_no_content(sides[own], sides[other], words[other] & ~seeds[other])
            function[own] = linked if english[other] else linked | seeds[own]
    numerals = [_numerals_in_words(sides[s], sides[1 - s], words[1 - s] & ~function[1 - s]) for s in (0, 1)]
    negations = [_negations(sides[s], sides[1 - s], english[s], english[1 - s]) for s in (0, 1)]
    return list(map(_classes, sides, words, function, seeds, numerals, negations, english))


def _listed_function_words(side: LinkedSide, is_word: np.ndarray) -> np.ndarray:
    """If the side is English, whatever it is called."""
    listed = np.array([word in _ENGLISH_WORDS for word in side.words], bool)
    return listed & (side.counts[listed].sum() > _ENGLISH_SHARE * side.counts[is_word].sum())


def _likely_function_words(side: LinkedSide, is_word: np.ndarray) -> np.ndarray:
    """Common and short, and they hardly ever stand just before a break, or else just after one."""
    breaks = side.opens | ~np.append(is_word[side.tokens], False) | ~np.append(False, is_word[side.tokens])
    after, before = (np.bincount(side.tokens, at, len(side.words)) for at in (breaks[:-1], breaks[1:]))
    short = np.array([len(word) <= (1 if re.match(UNSPACED, word) else _SHORT) for word in side.words], bool)
    common = side.counts > max(_COMMON * len(side.tokens), _LEAST_COUNT)
    leaning = np.where([bool(re.match(UNSPACED, word)) for word in side.words], np.minimum(after, before), before)
    return is_word & short & common & (leaning < _AT_A_BREAK * side.counts)


def _linked_to_no_content(side: LinkedSide, other: LinkedSide, is_content: np.ndarray) -> np.ndarray:
    """Common words that are mostly linked to a function word, or to nothing."""
    linked, partners = _links(side, other)
    to_content = np.bincount(side.tokens[linked], is_content[partners], len(side.words))
    least = max(np.sort(side.counts)[-_TOP:][0], _LEAST_COUNT)
    return (side.counts >= least) & (to_content < _LINKED_TO_CONTENT * side.counts)


def _negations(side: LinkedSide, other: LinkedSide, is_english: bool, is_other_english: bool) -> np.ndarray:
    """The English ones, or words that are often linked to those and mostly occur with one."""
    if is_english or not is_other_english:
        return side.matching(_NEGATIONS) & is_english
    linked, partners = _links(side, other)
    english = other.matching(_NEGATIONS)
    links = np.bincount(side.tokens[linked], np.isin(partners, other.tokens[english]), len(side.words))
    beside = np.bincount(side.tokens, np.repeat(other.forms.any(english), side.forms.lengths), len(side.words))
    is_linked = links >= np.maximum(_LINKED_TO_NEGATION * side.counts, _LEAST_LINKS)
    return (is_linked & (beside > _IN_NEGATED_PAIRS * side.counts))[side.tokens]


def _numerals_in_words(side: LinkedSide, other: LinkedSide, is_content: np.ndarray) -> np.ndarray:
    """Digits before a Chinese character that count nothing on the other side, as in 16 進 for hexadecimal."""
    numerals = side.matching(r"\d+") & np.roll(side.matching(f"[{HAN}].*"), -1) & ~side.opens[1:]
    linked, partners = _links(side, other)
    numerals[linked] &= is_content[partners]
    return numerals


def _links(side: LinkedSide, other: LinkedSide) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that have a partner, and its word."""
    linked = np.flatnonzero(side.partners >= 0)
    return linked, other.tokens[other.forms.starts[side.line_of(linked)] + side.partners[linked]]


def _classes(
    side: LinkedSide,
    is_word: np.ndarray,
    is_function: np.ndarray,
    is_leaning: np.ndarray,
    numerals: np.ndarray,
    negations: np.ndarray,
    is_english: bool,
) -> Classes:
    def among(signs: tuple[str, ...]) -> np.ndarray:
        return np.array([word in signs for word in side.words], bool)[side.tokens]

    def before(marks: np.ndarray) -> np.ndarray:
        return np.append(False, marks)[:-1] & ~side.opens[:-1]

    def after(marks: np.ndarray) -> np.ndarray:
        return np.append(marks, False)[1:] & ~side.opens[1:]

    is_name = np.array([bool(_IDENTIFIER.search(spelling)) for spelling in side.spellings], bool)[side.forms.tokens]
    alphanumeric = np.array([word[:1].isalnum() for word in side.words], bool)[side.tokens]
    joins = among(_JOINING) & ~side.spaced & before(alphanumeric) & after(alphanumeric & ~side.spaced)
    # --force, $HOME and file.name are code, and "Kopf-" in "Kopf- und Fußzeile" is half a word.
    in_code = (before(among(_CODE_SIGNS) & ~joins) & ~side.spaced) | after(among(("-", "=")) & ~joins & ~side.spaced)
    usable = (is_word[side.tokens] | numerals) & ~is_name & ~in_code
    hyphens = joins & among(("-",))  # l'image and user's are two words
    touching = usable & before(usable) & ~side.spaced
    endings = inside_a_word(side, touching, ~is_function[side.tokens])
    cut = _cut_apart(side, touching) | endings
    ordinals = side.matching(r"\d+") & before(among(("第",)))
    joined = np.append(hyphens | before(hyphens) | cut | before(numerals & usable) | ordinals, False)
    is_letter = np.array([len(word) == 1 and not re.match(UNSPACED, word) for word in side.words], bool)
    content = usable & (~(is_function | is_letter)[side.tokens] | joined[:-1] | joined[1:])
    begins_sentence = side.opens[:-1] | before(among(_SENTENCE_SIGNS) & ~joins)
    leaning = is_leaning[side.tokens] & side.spaced & ~joined[:-1] & ~side.matching(f"{UNSPACED}.*")
    return Classes(
        alphanumeric, usable | joins, content, joined, endings, negations, leaning, begins_sentence, is_english
    )


def _cut_apart(side: LinkedSide, touching: np.ndarray) -> np.ndarray:
    """In a script without spaces: two tokens of which one hardly occurs without the other are one word, as 特 朗普."""
    at = np.flatnonzero(touching)
    first, second = side.tokens[at - 1], side.tokens[at]
    _, pairs, counts = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True, return_counts=True)
    tied = np.zeros(len(touching), bool)
    tied[at] = counts[pairs] >= np.maximum(_TIED * np.minimum(side.counts[first], side.counts[second]), _LEAST_TIED)
    return tied
