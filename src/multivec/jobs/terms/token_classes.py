"""Tag the tokens that can be part of a term, and those that can begin or end one.

There is no part-of-speech tagger. English function words and negations come from lists. Those of another language are
recognised by their links, or by where they stand if neither language is English.
"""

import re
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import regex

from multivec.base.text.patterns import HAN, UNSPACED
from multivec.jobs.terms import constants
from multivec.jobs.terms.japanese import continues_japanese_word
from multivec.jobs.terms.links import AlignedSide
from multivec.jobs.terms.sides import TokenizedSide

_ENGLISH = """
a about above across after again against all almost along already also although always am among an and another any
anything are aren around as at be because been before behind being below beside between both but by can cannot could
couldn d did didn do does doesn doing don down during e each either else enough etc even ever every few for from g
had hadn has hasn have haven having he her here hers herself him himself his how however i if in inside instead into is
isn it its itself just least less ll m many may me might more most much must my myself near neither never no nor not
nothing now of off often on once one only onto or other others otherwise our ours out outside over own per please
quite rather re s same shall she should shouldn since so some someone something still such t than that the their
theirs them themselves then there therefore these they this those though three through thus to too toward towards two
under unless until up upon us ve very via was wasn we were weren what when where whereas whether which while who whom
whose why will with within without won would wouldn yes yet you your yours yourself
"""
ENGLISH_FUNCTION_WORDS = frozenset(_ENGLISH.split())
_ENGLISH_NEGATION = "not|no|non|cannot|never|t"  # the last is the end of "can't"
# A word has a letter. It may also have digits, combining marks, zero-width joiners, apostrophes and Hebrew geresh
# marks. The tokenizer keeps the hyphen of COVID-19.
_WORD = regex.compile(r"\d*\p{L}[\p{L}\p{M}\d\u200c\u200d'\u05f3\u05f4-]*")
_CAMEL_CASE = regex.compile(r"\p{Ll}{2}\p{Lu}\p{Ll}")
# A word that directly follows one of these is code, such as an option or a variable.
_CODE_PREFIXES = ("-", "$", "@", "\\", "=", "%", "#", ".")
# A new sentence may start after one of these, so a capital there says nothing about the word.
_BEFORE_SENTENCE = (".", "!", "?", ":", "…", '"', "„", "“", "«", "»", "(", "[", "•", "-", "–", "—", ">", "¿", "¡", "'")


@dataclass(frozen=True, eq=False)
class TaggedSide(AlignedSide):
    """A side with a boolean array for each class of token."""

    is_english: bool
    is_alphanumeric: np.ndarray  # it starts with a letter or a digit
    is_usable: np.ndarray  # it may be part of a term
    is_content: np.ndarray  # it is a content word, so it may also begin or end a term
    continues_word: np.ndarray  # it forms a word with the token before, as by a hyphen; one more item is for the end
    is_suffix: np.ndarray  # it is a further piece of a Japanese word, as 化 is of 暗号化
    is_negation: np.ndarray
    starts_sentence: np.ndarray

    @cached_property
    def ends_phrase(self) -> np.ndarray:
        """Whether each token is the last of a run of content words. In English that is the head of a noun phrase."""
        return self.is_content & ~self.next_is(self.is_content) & ~self.continues_word[1:]


def is_word(token: str) -> bool:
    return bool(_WORD.fullmatch(token))


def is_english(side: TokenizedSide) -> bool:
    """Tell from its text whether a side is English, whatever its language is called."""
    listed = side.counts[[len(word) > 1 and word in ENGLISH_FUNCTION_WORDS for word in side.words]].sum()
    return bool(listed > constants.ENGLISH_FUNCTION_SHARE * side.counts[list(map(is_word, side.words))].sum())


class _WordClasses:
    """What one side alone shows about its words. The arrays have an item for each word of its vocabulary."""

    def __init__(self, side: AlignedSide) -> None:
        self.is_word = np.array(list(map(is_word, side.words)), bool)
        is_listed = np.array([word in ENGLISH_FUNCTION_WORDS for word in side.words], bool)
        self.is_english = is_english(side)
        self.seems_function = is_listed if self.is_english else _function_words_by_position(side, self.is_word)


def tag(sides: list[AlignedSide]) -> list[TaggedSide]:
    """Tag the source side and the target side, each with the help of the other."""
    words = [_WordClasses(side) for side in sides]
    is_function = [_function_words(sides[this], sides[1 - this], words[this], words[1 - this]) for this in (0, 1)]
    tagged = []
    for this, other in ((0, 1), (1, 0)):
        numerals = _numerals_in_words(sides[this], sides[other], words[other].is_word & ~is_function[other])
        negations = _negations(sides[this], sides[other], words[this].is_english, words[other].is_english)
        tagged.append(_tagged(sides[this], words[this], is_function[this], numerals, negations))
    return tagged


def _function_words(
    side: AlignedSide, other: AlignedSide, words: _WordClasses, other_words: _WordClasses
) -> np.ndarray:
    """Mark the function words. Outside English, they are frequent words that are seldom linked to a content word."""
    if words.is_english:
        return words.seems_function
    other_is_content = other_words.is_word & ~other_words.seems_function
    linked, partner_words = _best_links(side, other)
    links_to_content = np.bincount(side.tokens[linked], other_is_content[partner_words], len(side.words))
    is_frequent = side.counts >= constants.SURE_COUNT
    by_links = is_frequent & (links_to_content < constants.MAX_FUNCTION_LINKED_TO_CONTENT * side.counts)
    # A small memory has rare ones too. Those are recognised by their links to function words.
    links_to_function = np.bincount(side.tokens[linked], other_words.seems_function[partner_words], len(side.words))
    by_links |= links_to_function > constants.MOSTLY * side.counts
    return by_links if other_words.is_english else by_links | words.seems_function


def _function_words_by_position(side: AlignedSide, is_word: np.ndarray) -> np.ndarray:
    """Mark the frequent short words that hardly ever end a phrase.

    In a script without spaces, a word also counts if it hardly ever starts one, like a Japanese particle.
    """
    # There is a break between two tokens if a line ends there or either is not a word. `is_break[i]` is about the
    # place before token i, and a last item is about the end of the side.
    is_word_token = is_word[side.tokens]
    is_break = side.starts_line | ~np.append(is_word_token, False) | ~np.append(False, is_word_token)
    phrase_starts, phrase_ends = side.sum_by_word(is_break[:-1]), side.sum_by_word(is_break[1:])
    is_unspaced = np.array([bool(re.match(UNSPACED, word)) for word in side.words], bool)
    at_breaks = np.where(is_unspaced, np.minimum(phrase_starts, phrase_ends), phrase_ends)
    is_short = np.array([len(word) for word in side.words]) <= np.where(is_unspaced, 1, constants.MAX_FUNCTION_LENGTH)
    is_frequent = side.counts > max(constants.MIN_FUNCTION_FREQUENCY * len(side.tokens), constants.SURE_COUNT)
    return is_word & is_short & is_frequent & (at_breaks < constants.MAX_FUNCTION_AT_BREAK * side.counts)


def _negations(side: AlignedSide, other: AlignedSide, is_english: bool, other_is_english: bool) -> np.ndarray:
    """Mark the tokens of English negations, or of words that are often linked to one."""
    if is_english:
        return side.matching(_ENGLISH_NEGATION)
    if not other_is_english:
        return np.zeros(len(side.tokens), bool)
    english_negations = other.matching(_ENGLISH_NEGATION)
    linked, partner_words = _best_links(side, other)
    links = np.bincount(side.tokens[linked], np.isin(partner_words, other.tokens[english_negations]), len(side.words))
    is_negation = links >= np.maximum(constants.SOMETIMES * side.counts, constants.MIN_RECURRENCES)
    return is_negation[side.tokens]


def _numerals_in_words(side: AlignedSide, other: AlignedSide, other_is_content: np.ndarray) -> np.ndarray:
    """Mark the digits before a Chinese character that are no number in the other language, as in 16 進, hexadecimal."""
    numerals = side.matching(r"\d+") & side.next_is(side.matching(f"[{HAN}].*"))
    linked, partner_words = _best_links(side, other)
    numerals[linked] &= other_is_content[partner_words]
    return numerals


def _best_links(side: AlignedSide, other: AlignedSide) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens that have a link, and the word at the other end of each one's most probable link."""
    linked, partners = side.best_links(other)
    return linked, other.tokens[partners]


def _tagged(
    side: AlignedSide, words: _WordClasses, is_function: np.ndarray, numerals: np.ndarray, negations: np.ndarray
) -> TaggedSide:
    """Tag one side. `is_function` has an item for each word, and `numerals` and `negations` for each token."""
    touches_previous = ~side.follows_space
    is_alphanumeric = np.array([word[:1].isalnum() for word in side.words], bool)[side.tokens]
    # A joiner is a hyphen or an apostrophe with letters or digits directly on both sides.
    is_joiner = _among(side, "-", "'") & touches_previous & side.previous_is(is_alphanumeric)
    is_joiner &= side.next_is(is_alphanumeric & touches_previous)
    is_plain_word = (words.is_word[side.tokens] | numerals) & ~_is_code(side, is_joiner)

    touches_word = is_plain_word & side.previous_is(is_plain_word) & touches_previous
    is_suffix = continues_japanese_word(side, touches_word, ~is_function[side.tokens])
    is_hyphen = is_joiner & _among(side, "-")  # an apostrophe leaves two words, as in "l'image" and "user's"
    continues_word = is_hyphen | side.previous_is(is_hyphen) | is_suffix | _continues_split_word(side, touches_word)
    continues_word |= side.previous_is(numerals & is_plain_word)
    continues_word = np.append(continues_word, False)  # so that the end of any span can index it

    is_part_of_longer_word = continues_word[:-1] | continues_word[1:]
    return TaggedSide(
        **{field.name: getattr(side, field.name) for field in fields(side)},
        is_english=words.is_english,
        is_alphanumeric=is_alphanumeric,
        is_usable=is_plain_word | is_joiner,
        is_content=is_plain_word & (~is_function[side.tokens] | is_part_of_longer_word),
        continues_word=continues_word,
        is_suffix=is_suffix,
        is_negation=negations,
        starts_sentence=side.starts_line[:-1] | side.previous_is(_among(side, *_BEFORE_SENTENCE) & ~is_joiner),
    )


def _is_code(side: AlignedSide, is_joiner: np.ndarray) -> np.ndarray:
    """Mark the words of fileName, --force, $HOME and /proc."""
    is_identifier = np.array([bool(_CAMEL_CASE.search(spelling)) for spelling in side.spellings], bool)
    follows_symbol = side.previous_is(_among(side, *_CODE_PREFIXES) & ~is_joiner) & ~side.follows_space
    starts_path = side.previous_is(_among(side, "/") & side.follows_space) & ~side.follows_space
    return is_identifier[side.lines.tokens] | starts_path | follows_symbol


def _continues_split_word(side: AlignedSide, touches_word: np.ndarray) -> np.ndarray:
    """Mark the tokens that continue a word which the tokenizer has split, as in 特 朗普.

    In a script without spaces, two tokens are one word if one hardly occurs without the other.
    """
    seconds = np.flatnonzero(touches_word)
    first_words, second_words = side.tokens[seconds - 1], side.tokens[seconds]
    bigrams = first_words.astype(np.int64) << 32 | second_words
    _, bigram_ids, bigram_counts = np.unique(bigrams, return_inverse=True, return_counts=True)
    rarer_counts = np.minimum(side.counts[first_words], side.counts[second_words])
    min_counts = np.maximum(constants.ALL_BUT_ALWAYS * rarer_counts, constants.SURE_COUNT)
    continues = np.zeros(len(touches_word), bool)
    continues[seconds] = bigram_counts[bigram_ids] >= min_counts
    return continues


def _among(side: AlignedSide, *words: str) -> np.ndarray:
    return np.array([word in words for word in side.words], bool)[side.tokens]
