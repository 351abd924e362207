"""Turns texts into the terms that an index holds. Queries go through the same steps.

A term is a token as it is spelt. There is no stemmer and no list of stop words, so no step depends on the language:
`spelling.py` relates the forms of a word when a query is answered.
"""

import re
from functools import lru_cache
from itertools import chain

import numpy as np

from multivec.base.text.block import Block
from multivec.base.text.lines import Lines
from multivec.base.text.patterns import HAN
from multivec.base.text.scan import Scanned, expanded, scan
from multivec.base.text.tokenizers import Rules, has_letter_or_digit, rules_for, tokenize
from multivec.data.space import Space

_HAN_CHARACTER = re.compile(f"[{HAN}]")
# These ASCII characters join the parts of a code or an identifier, as in NET-B204 and write_json_file.
_JOINING_SIGNS = re.compile(r"[ -/:-@\[-`{-~]+")
_RUNS = re.compile("[0-9]+|[^0-9]+")
# The signs that end a name such as C#, C++ or Disney+. Each comes before its look-behind, which is far faster.
_FINAL_SHARP = re.compile(r"#(?<=[^\W\d_].)(?![\w#+])")
_FINAL_PLUSES = re.compile(r"\+(?<=[^\W\d_].)\+?(?![\w#+])")
# The number of pieces of queries whose terms are remembered.
_CACHED_PIECES = 1 << 16


def term_rules(space: Space, lang: str) -> Rules:
    """Choose how to split raw text: with the model's own tokenizer, unless that is `spaces`.

    Splitting only at spaces would leave punctuation attached to the words, so such a model uses `unicode` here.
    """
    return rules_for("words" if space.tokenizer == "words" else "unicode", lang)


def scan_terms(block: Block, rules: Rules) -> Scanned:
    """Give the terms of each text of a block."""
    tokens, lines = scan(block.edited(_spell_out_signs), rules)
    terms, by_token = numbered([_terms_of_token(token) for token in tokens])
    return Scanned(terms, expanded(lines, by_token.starts, by_token.lengths, by_token.tokens))


def query_terms(query: str, rules: Rules) -> list[str]:
    """Give the terms of one short text. They are those of `scan_terms`."""
    return [term for piece in query.split(" ") for term in _terms_of_piece(piece, rules)]


def whole_and_parts(token: str) -> list[str]:
    """Give a token without its signs, then its parts, and then their runs of letters and of digits.

    For example, `net-b204` gives netb204, net, b204, b and 204. Punctuation gives nothing.
    """
    if token.isalpha():
        return [token]
    parts = list(filter(has_letter_or_digit, _JOINING_SIGNS.split(token)))
    terms = ["".join(parts), *parts] if len(parts) > 1 else parts.copy()
    for runs in map(_RUNS.findall, parts):
        terms += runs if len(runs) > 1 else []
    return terms


def numbered(term_lists: list[list[str]]) -> Scanned:
    """Give the distinct terms of some lists, and the lists as indices into those."""
    ids: dict[str, int] = {}
    terms = np.array([ids.setdefault(term, len(ids)) for term in chain.from_iterable(term_lists)], np.int32)
    return Scanned(list(ids), Lines.of_lengths(terms, list(map(len, term_lists))))


@lru_cache(_CACHED_PIECES)
def _terms_of_piece(piece: str, rules: Rules) -> list[str]:
    if piece.isascii() and piece.isalpha() and rules == "unicode":  # This is only a shortcut.
        return [piece.lower()]
    return [term for token in tokenize(_spell_out_signs(piece), rules) for term in _terms_of_token(token)]


def _terms_of_token(token: str) -> list[str]:
    """Follow a word by its Han characters as terms of their own, so that 茶 is found in 喝茶."""
    if token.isascii() or len(token) == 1:
        return whole_and_parts(token)
    return whole_and_parts(token) + _HAN_CHARACTER.findall(token)


def _spell_out_signs(text: str) -> str:
    """Write C# as C_sharp, because the tokenizer would take the sign for punctuation."""
    if "#" in text:
        text = _FINAL_SHARP.sub("_sharp", text)
    if "+" in text:
        text = _FINAL_PLUSES.sub(lambda signs: "_" + "plus" * len(signs[0]), text)
    return text
