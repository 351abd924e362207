"""The tokenizers. A model stores its tokenizer's name, so what each one does must never change."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from multivec.base.text import patterns
from multivec.base.text.segmenter import word_spans

Tokenizer = Literal["unicode", "words", "spaces"]
Rules = Tokenizer | Literal["turkic", "glottal"]  # a tokenizer as it treats one language
Block = str | list[list[str]]  # whole lines, each ending in LF, to be tokenised; or token lists, taken as they are
DEFAULT_TOKENIZER: Tokenizer = "unicode"

UNICODE_RULES = ("unicode", "turkic", "glottal")

# Not matched through a library, whose tables may change.
_LANGUAGES: dict[Rules, str] = {
    "turkic": "tr|tur|turkish|türkçe|az|az[bej]|azeri|azerbaijani",  # I is the capital of ı
    "glottal": "ay|aym|br|bre|breton|gn|grn|guarani|ha|hau|hausa|haw|hawaiian|om|orm|oromo|qu|que|quechua"
    "|sm|smo|samoan|so|som|somali|sw|sw[ah]|swahili|uz|uz[bn]|uzbek",  # the apostrophe is a letter
}
_Step = tuple[str, str | Callable[[Any], str]]  # a pattern, and what becomes of a match


class Token(NamedTuple):
    word: str  # as the model knows it
    spelling: str  # as it was written, which is text[start:end]
    start: int
    end: int


@lru_cache(1000)
def rules_for(tokenizer: Tokenizer, lang: str) -> Rules:
    special = (rules for rules, names in _LANGUAGES.items() if re.match(f"(?i)({names})($|[-_])", lang))
    return next(special, tokenizer) if tokenizer == "unicode" else tokenizer


def token_pattern(rules: Rules) -> str:
    return patterns.TOKEN.get(rules, patterns.TOKEN["unicode"])


def tokenize(text: str, rules: Rules = DEFAULT_TOKENIZER) -> list[str]:
    """docs/tokenizers.md says what each does."""
    return text.split() if rules == "spaces" else split_prepared(prepared(text, rules), rules)


def prepared(text: str, rules: Rules) -> str:
    """After the steps that need ASCII as it was written. Lines stay in their places."""
    if rules in UNICODE_RULES and "&" in text:
        text = _compiled(patterns.ESCAPE).sub(_unescaped, text)
    return re.sub(*patterns.FOR_LANGUAGES[rules], text) if rules in patterns.FOR_LANGUAGES else text


def split_prepared(text: str, rules: Rules) -> list[str]:
    if rules == "words":
        return list(map(_lowered, _token_regex(rules).findall(unicodedata.normalize("NFC", text))))
    if text.isascii():
        return _token_regex(rules).findall(text.lower())
    text = respelt(text)
    return [_lowered(text[start:end]) for start, end in _spans(text, rules)]


def respelt(text: str) -> str:
    """With one form for the characters that the `unicode` tokenizer takes for the same."""
    for pattern, replace in _RESPELLINGS if not text.isascii() else ():
        text = _compiled(pattern).sub(replace, text)
    return text


def locate(text: str, rules: Rules = DEFAULT_TOKENIZER) -> list[Token]:
    """The tokens of `tokenize`, each with its place in the text."""
    steps: list[_Step] = []
    if rules == "words":
        steps = [(r"(?s).[^\x00-\u02ff\s]+", _composed)]
    elif rules != "spaces":
        steps = [(patterns.ESCAPE, _unescaped), *filter(None, [patterns.FOR_LANGUAGES.get(rules)]), *_RESPELLINGS]
    changed, places = text, [(at, at + 1) for at in range(len(text))]
    for step in steps:
        changed, places = _traced(changed, places, *step)
    tokens = []
    for first, last in _spans(changed, rules):
        word, start, end = changed[first:last], places[first][0], places[last - 1][1]
        tokens.append(Token(word if rules == "spaces" else _lowered(word), text[start:end], start, end))
    return tokens


def has_letter(token: str) -> bool:
    return token.isalpha() or any(map(str.isalpha, token))  # the first test is only faster


def has_letter_or_digit(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token))


def is_punctuation(token: str) -> bool:
    """Signs such as + and $ count as punctuation too, but emoji do not."""
    return not token.isalnum() and all(unicodedata.category(char).startswith(_SIGNS) for char in token)


def not_punctuation(tokens: Sequence[str]) -> np.ndarray:
    marks = np.fromiter(map(str.isalnum, tokens), bool, len(tokens))  # settles most without a Python call
    others = np.flatnonzero(~marks)
    marks[others] = [not is_punctuation(tokens[number]) for number in others.tolist()]
    return marks


def _unescaped(match: Any) -> str:
    if not (name := match[1]).startswith("#"):
        return patterns.NAMED_ESCAPES[name]
    point = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
    return chr(point) if 32 < point <= sys.maxunicode else " "


def _composed(match: Any) -> str:
    return unicodedata.normalize("NFC", match[0])


_SIGNS = ("P", "Sc", "Sk", "Sm", "Cc", "Cf", "Z")
_RESPELLINGS: list[_Step] = [
    (patterns.COMPATIBLE, lambda match: unicodedata.normalize("NFKC", match[0])),
    *patterns.REPLACEMENTS.items(),
]
_compiled = cache(re.compile)


@cache
def _token_regex(rules: Rules) -> Any:
    import regex

    return regex.compile(token_pattern(rules))


def _spans(text: str, rules: Rules) -> Iterator[tuple[int, int]]:
    unspaced = _compiled(patterns.UNSPACED).match if rules in UNICODE_RULES else lambda _: None
    for match in _token_regex(rules).finditer(text):
        start, end = match.span()
        if end - start > 1 and unspaced(match[0]):
            yield from ((start + first, start + last) for first, last in word_spans(match[0]))
        else:
            yield start, end


def _lowered(token: str) -> str:
    """Each token is lower-cased alone, so that its form (Greek final sigma) never depends on its neighbours."""
    token = unicodedata.normalize("NFC", token.lower())
    # Unicode lower-cases the Turkish İ to an i with a combining dot.
    return unicodedata.normalize("NFC", re.sub("i\u0307+", "i", token)) if "\u0307" in token else token


def _traced(
    text: str, places: list[tuple[int, int]], pattern: str, replace: str | Callable[[Any], str]
) -> tuple[str, list[tuple[int, int]]]:
    """A substitution that keeps, for each character, the stretch of the original that it came from."""
    moved, done = [], 0

    def note(match: Any) -> str:
        nonlocal done
        new, old = replace if isinstance(replace, str) else replace(match), places[match.start() : match.end()]
        moved.extend(
            places[done : match.start()] + (old if len(new) == len(old) else [(old[0][0], old[-1][1])] * len(new))
        )
        done = match.end()
        return new

    return _compiled(pattern).sub(note, text), moved + places[done:]
