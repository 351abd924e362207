"""A block of lines as numbered tokens: the result of `text.tokenize`, at compiled speed.

Only the distinct pieces that are not ASCII go through the tokenizer, which remains the one place that knows Unicode.
"""

import re
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from multivec.system.compiler import kernel
from multivec.text.interning import PADDING, Words, WordTable
from multivec.text.lines import Lines
from multivec.text.pieces import cut
from multivec.text.tokenizers import Block, Tokenizer, tokenize

_SHORT_BLOCK = 256  # characters; below this, setting up arrays costs more than tokenising in Python
_MEMO_PIECES, _MEMO_LENGTH = 1 << 18, 64

_u = np.uint64


class Scanned(NamedTuple):
    words: list[str]  # distinct
    lines: Lines  # int32 indices into words


def scan(block: Block, tokenizer: Tokenizer) -> Scanned:
    if (len(block) if isinstance(block, str) else sum(map(len, block))) >= _SHORT_BLOCK:
        words, tokens, starts = scan_packed(block, tokenizer)
        return Scanned(words.strings(), Lines(tokens, starts))
    lines = [tokenize(line, tokenizer) for line in block.split("\n")[:-1]] if isinstance(block, str) else block
    ids: dict[str, int] = {}
    tokens = np.array([ids.setdefault(token, len(ids)) for line in lines for token in line], np.int32)
    return Scanned(list(ids), Lines(tokens, _starts(lines)))


def scan_packed(block: Block, tokenizer: Tokenizer) -> tuple[Words, np.ndarray, np.ndarray]:
    """Like `scan`, but the words stay bytes."""
    table = WordTable()
    if not isinstance(block, str):
        tokens = table.add(Words.of(list(chain.from_iterable(block))))
        return table.words, tokens, _starts(block)
    pieces, starts = cut(block, tokenizer)
    ids = table.add(pieces)
    if block.isascii():
        return table.words, ids, starts
    return _tokenized(table.words, ids, starts, tokenizer)


def _starts(lines: list[list[str]]) -> np.ndarray:
    return np.fromiter(accumulate(map(len, lines), initial=0), np.int64, len(lines) + 1)


class _Memo(dict[str, str]):
    """A piece's tokens, joined by spaces."""

    def __missing__(self, piece: str) -> str:
        tokens = " ".join(tokenize(piece))
        if len(self) >= _MEMO_PIECES:
            self.clear()
        if len(piece) <= _MEMO_LENGTH:
            self[piece] = piece if tokens == piece else tokens
        return tokens


_memo = _Memo()


def _tokenized(
    pieces: Words, ids: np.ndarray, starts: np.ndarray, tokenizer: Tokenizer
) -> tuple[Words, np.ndarray, np.ndarray]:
    """Replace each piece that is not ASCII with its tokens, which may be none or several."""
    is_plain = np.maximum.reduceat(pieces.data[:-PADDING], pieces.begins) < 128
    others = WordTable.of(pieces.take(~is_plain)).words
    if tokenizer == "words":
        spaced = "\n".join([*map(_memo.__getitem__, others.strings()), ""])
    else:
        spaced = re.sub(r"[^\S\n]", " ", others.text())
    other_tokens, other_starts = cut(spaced, "spaces")

    table = WordTable(pieces.size)
    replacements = np.concatenate([table.add(other_tokens), table.add(pieces.take(is_plain))])
    firsts, sizes = np.ones((2, pieces.size), np.int64)
    firsts[~is_plain], sizes[~is_plain] = other_starts[:-1], np.diff(other_starts)
    firsts[is_plain] = np.arange(other_tokens.size, len(replacements))
    tokens = np.empty(_total(sizes, ids), np.int32)
    _expand(ids, starts, firsts, sizes, replacements, tokens)
    return table.words, tokens, starts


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
