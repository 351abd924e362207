"""The three tokenizers, `unicode`, `words` and `spaces`, which docs/reference/tokenizers.md describes.

A model stores only its tokenizer's name, so what each one does must never change. They therefore take their
character classes, lower-casing and normalisation from `characters`, and not from the installed Unicode tables.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, compress, pairwise
from typing import Literal, NamedTuple

import numpy as np

from multivec.base.text import patterns
from multivec.base.text.characters import STAND_IN_CLASSES, lower_case, nfc, nfkc, with_stand_ins
from multivec.base.text.segmenter import segment

Tokenizer = Literal["unicode", "words", "spaces"]
Rules = Tokenizer | Literal["turkic", "glottal"]  # a tokenizer, or a variant of `unicode` for certain languages

DEFAULT_TOKENIZER: Tokenizer = "unicode"
UNICODE_RULES = ("unicode", "turkic", "glottal")

# The languages of each variant are listed here, because a library's tables of language tags may change.
_VARIANT_LANGUAGES: dict[Rules, str] = {
    # In these languages, I is the capital of ı.
    "turkic": "tr|tur|turkish|türkçe|az|az[bej]|azeri|azerbaijani",
    # In these languages, the apostrophe is a letter.
    "glottal": "ay|aym|br|bre|breton|gn|grn|guarani|ha|hau|hausa|haw|hawaiian|om|orm|oromo|qu|que|quechua"
    "|sm|smo|samoan|so|som|somali|sw|sw[ah]|swahili|uz|uz[bn]|uzbek",
}
# Unicode's categories of punctuation, of currency, modifier and maths symbols, of control characters, and of spaces.
_PUNCTUATION_CATEGORIES = ("P", "Sc", "Sk", "Sm", "Cc", "Cf", "Z")
_COMPOSABLE = r"(?s).[^\x00-\u02ff\s]+"  # This matches a character and all that might combine with it.
_UNSPACED_RUN = f"{patterns.UNSPACED}."  # A token that begins like this is a run for the segmenter.

_Span = tuple[int, int]
_Substitution = tuple[str, str | Callable[[re.Match[str]], str]]  # the first two arguments of `re.sub`
_SPELLING_STEPS: list[_Substitution] = [
    (patterns.COMPATIBLE, lambda match: nfkc(match[0])),
    *patterns.REPLACEMENTS.items(),
]
_compile = cache(re.compile)


class Token(NamedTuple):
    """One token of a text, as `Model.tokenize` returns it.

    Attributes:
        word: The token as the model knows it, for example in lower case.
        spelling: The token as it was written, which is `text[start:end]`.
        start: The index of its first character in the text.
        end: The index after its last character.
    """

    word: str
    spelling: str
    start: int
    end: int


@lru_cache(1000)
def rules_for(tokenizer: Tokenizer, lang: str) -> Rules:
    """Choose the variant of a tokenizer that suits a language."""
    for rules, names in _VARIANT_LANGUAGES.items():
        if tokenizer == "unicode" and re.match(f"(?i)({names})($|[-_])", lang):
            return rules
    return tokenizer


def tokenize(text: str, rules: Rules = DEFAULT_TOKENIZER) -> list[str]:
    """Split a text into tokens. `scan` gives the same tokens for many lines, and is much faster."""
    return text.split() if rules == "spaces" else split_preprocessed(preprocess(text, rules), rules)


def preprocess(text: str, rules: Rules) -> str:
    """Do the first half of `tokenize`: decode escapes, and apply the rule for the language.

    These steps must see ASCII letters before they are lower-cased. They never add or remove a line end.
    """
    if rules in UNICODE_RULES and "&" in text:
        text = _compile(patterns.ESCAPE).sub(_decode_escape, text)
    if rules in patterns.FOR_LANGUAGES:
        text = re.sub(*patterns.FOR_LANGUAGES[rules], text)
    return text


def split_preprocessed(text: str, rules: Rules) -> list[str]:
    """Do the second half of `tokenize`: normalise the text, split it, and lower-case the tokens."""
    if text.isascii():
        return _token_regex(rules).findall(text.lower())
    return _spaced_tokens(_normalize(text, rules), rules).split()


def split_all_preprocessed(texts: Sequence[str], rules: Rules) -> list[str]:
    """Do `split_preprocessed` for many texts without line feeds, and join each one's tokens with spaces.

    The texts go through each step together, which is several times faster than one by one.
    """
    lines = "".join([_normalize(text, rules) + "\n" for text in texts])
    return [line.strip(" ") for line in _spaced_tokens(lines, rules).split("\n")[:-1]]


def normalize_spelling(text: str) -> str:
    """Give one form to the characters that the `unicode` tokenizer treats as equal, such as ﬁ and fi."""
    if not text.isascii() and _compile(patterns.RESPELLED).search(text):
        for pattern, replacement in _SPELLING_STEPS:
            text = _compile(pattern).sub(replacement, text)
    return text


def locate(text: str, rules: Rules = DEFAULT_TOKENIZER) -> list[Token]:
    """Return the tokens of `tokenize`, each with its place in the text."""
    normalized, origins = text, [(index, index + 1) for index in range(len(text))]
    for substitution in _substitutions(rules):
        normalized, origins = _substitute_with_origins(normalized, origins, substitution)
    tokens = []
    for first, last in _token_spans(normalized, rules):
        word = normalized[first:last] if rules == "spaces" else lower_case(normalized[first:last])
        start, end = origins[first][0], origins[last - 1][1]
        tokens.append(Token(word, text[start:end], start, end))
    return tokens


def has_letter(token: str) -> bool:
    return token.isalpha() or any(map(str.isalpha, token))  # The first test is only a shortcut.


def has_letter_or_digit(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token))


def is_punctuation(token: str) -> bool:
    """Tell whether a token is only punctuation. Symbols such as + and $ count as punctuation, but emoji do not."""
    return not token.isalnum() and all(unicodedata.category(char).startswith(_PUNCTUATION_CATEGORIES) for char in token)


def not_punctuation(tokens: Sequence[str]) -> np.ndarray:
    """Return a mask that is true for each token that is not punctuation."""
    mask = np.fromiter(map(str.isalnum, tokens), bool, len(tokens))  # This settles most without a Python call.
    unsettled = np.flatnonzero(~mask)
    mask[unsettled] = [not is_punctuation(tokens[index]) for index in unsettled.tolist()]
    return mask


def _decode_escape(match: re.Match[str]) -> str:
    """Decode an escape such as &amp; or &#233;. One for a line end or an invalid code point becomes a space."""
    name = match[1]
    if not name.startswith("#"):
        return patterns.NAMED_ESCAPES[name]
    code_point = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
    return chr(code_point) if ord(" ") < code_point <= sys.maxunicode else " "


@cache
def _token_regex(rules: Rules) -> re.Pattern[str]:
    return re.compile(patterns.token_pattern(rules, STAND_IN_CLASSES))


@cache
def _token_or_line_feed_regex(rules: Rules) -> re.Pattern[str]:
    return re.compile("\n|" + patterns.token_pattern(rules, STAND_IN_CLASSES))


def _normalize(text: str, rules: Rules) -> str:
    if rules in UNICODE_RULES:
        return normalize_spelling(text)
    return nfc(text) if rules == "words" else text


def _spaced_tokens(text: str, rules: Rules) -> str:
    """Return a normalised text's tokens and its line feeds, with spaces between them all.

    Lower-casing them as one string gives the same as one by one: Σ before a space is word-final, and NFC never joins
    a space with a following mark.
    """
    matches = _token_or_line_feed_regex(rules).finditer(with_stand_ins(text, rules))
    tokens = [text[match.start() : match.end()] for match in matches]
    if rules in UNICODE_RULES and _compile(patterns.UNSPACED).search(text):
        runs = list(compress(range(len(tokens)), map(_compile(_UNSPACED_RUN).match, tokens)))
        for index, words in zip(runs, segment([tokens[index] for index in runs]), strict=True):
            tokens[index] = words
    return " ".join(tokens) if rules == "spaces" else lower_case(" ".join(tokens))


def _token_spans(text: str, rules: Rules) -> Iterator[_Span]:
    for match in _token_regex(rules).finditer(with_stand_ins(text, rules)):
        start, end = match.span()
        if rules in UNICODE_RULES and _compile(_UNSPACED_RUN).match(text, start, end):
            words = segment([text[start:end]])[0].split(" ")
            yield from pairwise(accumulate(map(len, words), initial=start))
        else:
            yield start, end


def _substitutions(rules: Rules) -> list[_Substitution]:
    """List every change that a tokenizer makes to a text before it splits it."""
    if rules == "spaces":
        return []
    if rules == "words":
        return [(_COMPOSABLE, lambda match: nfc(match[0]))]
    for_language = [patterns.FOR_LANGUAGES[rules]] if rules in patterns.FOR_LANGUAGES else []
    return [(patterns.ESCAPE, _decode_escape), *for_language, *_SPELLING_STEPS]


def _substitute_with_origins(text: str, origins: list[_Span], substitution: _Substitution) -> tuple[str, list[_Span]]:
    """Apply a substitution. `origins` holds, for each character, the span of the original text that it came from."""
    pattern, replacement = substitution
    new_origins: list[_Span] = []
    done = 0  # where the previous match ended

    def replace(match: re.Match[str]) -> str:
        nonlocal done
        new_text = replacement if isinstance(replacement, str) else replacement(match)
        spans = origins[match.start() : match.end()]
        if len(new_text) != len(spans):  # Each new character then stands for the whole match.
            spans = [(spans[0][0], spans[-1][1])] * len(new_text)
        new_origins.extend(origins[done : match.start()] + spans)
        done = match.end()
        return new_text

    return _compile(pattern).sub(replace, text), new_origins + origins[done:]
