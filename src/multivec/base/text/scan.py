"""A block of lines as numbered tokens: the result of `tokenize`, at compiled speed.

Only the distinct pieces that are not plain ASCII go through the tokenizer, which is the one place that knows Unicode.
"""

import re
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.interning import PADDING, Words, WordTable
from multivec.base.text.lines import Lines
from multivec.base.text.pieces import INNER_SIGNS, cut
from multivec.base.text.tokenizers import UNICODE_RULES, Block, Rules, prepared, split_prepared, tokenize

_SHORT_BLOCK = 256  # characters; below this, setting up arrays costs more than tokenising in Python
_MEMO_PIECES, _MEMO_LENGTH = 1 << 18, 64

_SPECIAL = np.arange(256) >= 128
_SPECIAL_IN_UNICODE = _SPECIAL | np.isin(np.arange(256), list(INNER_SIGNS))
_u = np.uint64


class Scanned(NamedTuple):
    words: list[str]  # distinct
    lines: Lines  # int32 indices into words


def scan(block: Block, rules: Rules) -> Scanned:
    if (len(block) if isinstance(block, str) else sum(map(len, block))) >= _SHORT_BLOCK:
        words, tokens, starts = scan_packed(block, rules)
        return Scanned(words.strings(), Lines(tokens, starts))
    lines = [tokenize(line, rules) for line in block.split("\n")[:-1]] if isinstance(block, str) else block
    ids: dict[str, int] = {}
    tokens = np.array([ids.setdefault(token, len(ids)) for line in lines for token in line], np.int32)
    return Scanned(list(ids), Lines(tokens, _starts(lines)))


def scan_packed(block: Block, rules: Rules) -> tuple[Words, np.ndarray, np.ndarray]:
    """Like `scan`, but the words stay bytes."""
    table = WordTable()
    if not isinstance(block, str):
        tokens = table.add(Words.of(list(chain.from_iterable(block))))
        return table.words, tokens, _starts(block)
    pieces, starts = cut(prepared(block, rules), rules)
    ids = table.add(pieces)
    return _tokenized(table.words, ids, starts, rules)


def _starts(lines: list[list[str]]) -> np.ndarray:
    return np.fromiter(accumulate(map(len, lines), initial=0), np.int64, len(lines) + 1)


class _Memo(dict[str, str]):
    """A piece's tokens, joined by spaces."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def __missing__(self, piece: str) -> str:
        tokens = " ".join(split_prepared(piece, self._rules))
        if len(self) >= _MEMO_PIECES:
            self.clear()
        if len(piece) <= _MEMO_LENGTH:
            self[piece] = piece if tokens == piece else tokens
        return tokens


_memo = cache(_Memo)


def _tokenized(
    pieces: Words, ids: np.ndarray, starts: np.ndarray, rules: Rules
) -> tuple[Words, np.ndarray, np.ndarray]:
    """Replace each piece that is not plain with its tokens, which may be none or several."""
    special = _SPECIAL_IN_UNICODE if rules in UNICODE_RULES else _SPECIAL
    is_plain = pieces.ends - pieces.begins == 1
    if pieces.size:
        is_plain |= ~np.logical_or.reduceat(special[pieces.data[:-PADDING]], pieces.begins)
    if is_plain.all():
        return pieces, ids, starts
    others = WordTable.of(pieces.take(~is_plain)).words
    if rules != "spaces":
        spaced = "\n".join([*map(_memo(rules).__getitem__, others.strings()), ""])
    else:
        spaced = re.sub(r"[^\S\n]", " ", others.text())
    other_tokens, other_starts = cut(spaced, "spaces")

    table = WordTable(pieces.size)
    replacements = np.concatenate([table.add(other_tokens), table.add(pieces.take(is_plain))])
    firsts, sizes = np.ones((2, pieces.size), np.int64)
    firsts[~is_plain], sizes[~is_plain] = other_starts[:-1], np.diff(other_starts)
    firsts[is_plain] = np.arange(other_tokens.size, len(replacements))
    return table.words, *expanded(Lines(ids, starts), firsts, sizes, replacements)


def expanded(lines: Lines, firsts: np.ndarray, sizes: np.ndarray, replacements: np.ndarray) -> Lines:
    """With replacements[firsts[t] :][: sizes[t]] in place of each token t."""
    tokens, starts = np.empty(_total(sizes, lines.tokens), np.int32), lines.starts.copy()
    _expand(lines.tokens, starts, firsts, sizes, replacements, tokens)
    return Lines(tokens, starts)


@kernel
def _total(sizes: np.ndarray, ids: np.ndarray) -> int:
    total = 0
    for i in range(len(ids)):
        total += sizes[_u(ids[i])]
    return total


@kernel
def _expand(
    ids: np.ndarray,
    starts: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    replacements: np.ndarray,
    tokens: np.ndarray,
) -> None:
    """Fills `tokens`, and moves `starts` to match."""
    count = begin = 0
    for line in range(1, len(starts)):
        for i in range(begin, starts[line]):
            first, size = firsts[_u(ids[_u(i)])], sizes[_u(ids[_u(i)])]
            if size == 1:
                tokens[_u(count)] = replacements[_u(first)]
            else:
                for offset in range(size):
                    tokens[count + offset] = replacements[first + offset]
            count += size
        begin, starts[line] = starts[line], count
