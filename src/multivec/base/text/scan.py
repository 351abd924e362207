"""Tokenise a block of lines at compiled speed, and give the tokens ids. The tokens are those of `tokenize`.

1. `pieces.cut` cuts the block's bytes at the places that are certain to be token boundaries.
2. A hash table gives each distinct piece an id.
3. Most pieces are exactly one token (`plain_pieces`). Only the other distinct pieces go through the Python tokenizer.
4. Each piece in the lines is replaced with its tokens.
"""

import re
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.block import CHARACTERS_PER_TOKEN, Block
from multivec.base.text.interning import Words, WordTable
from multivec.base.text.lines import Lines, slices, starts_of
from multivec.base.text.pieces import cut
from multivec.base.text.plain_pieces import find_plain
from multivec.base.text.tokenizers import Rules, preprocess, split_all_preprocessed

# In a smaller block, setting up arrays costs more than working in Python. This counts characters, or given tokens.
_SHORT_BLOCK = 256
_BATCH_PIECES = 2048  # This many pieces go through the Python tokenizer at once.
_MEMO_CHARACTERS = 1 << 24  # The cache of tokenised pieces is emptied at this size, which is about 60 MB.
_CHARACTERS_PER_ENTRY = 50  # An entry's overhead counts as this many characters.

_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


class Scanned(NamedTuple):
    """Tokenised lines."""

    words: list[str]  # the distinct tokens
    lines: Lines  # int32 indices into `words`


def scan(block: Block, rules: Rules) -> Scanned:
    """Tokenise a block. Token lists are split already, so their tokens only get ids."""
    size = block.size // CHARACTERS_PER_TOKEN if block.is_tokenized else block.size
    if size >= _SHORT_BLOCK:
        words, tokens, starts = scan_packed(block, rules)
        return Scanned(words.strings(), Lines(tokens, starts))
    lines = list(block.tokens(rules))
    ids: dict[str, int] = {}
    # A new token gets the next free id.
    tokens = np.array([ids.setdefault(token, len(ids)) for line in lines for token in line], np.int32)
    return Scanned(list(ids), Lines(tokens, starts_of(lines)))


def scan_packed(block: Block, rules: Rules) -> tuple[Words, np.ndarray, np.ndarray]:
    """Do what `scan` does, but leave the words as bytes. Return them, the tokens, and the lines' starts."""
    table = WordTable()
    if block.is_tokenized:
        lines = list(block.tokens(rules))
        tokens = table.add(Words.of(list(chain.from_iterable(lines))))
        return table.words, tokens, starts_of(lines)
    pieces, starts = cut(preprocess(block.text(), rules), rules)
    ids = table.add(pieces)
    del pieces  # Its arrays reserve 16 bytes for each byte of the block.
    return _tokenize_pieces(table.words, ids, starts, rules)


class _Memo:
    """Tokenises pieces, and caches the results."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._spaced: dict[str, str] = {}
        self._size = 0  # Threads may miscount a little, which only moves the moment of emptying.

    def spaced_tokens(self, pieces: list[str]) -> list[str]:
        """Return each piece's tokens, joined by spaces."""
        spaced: list[Any] = list(map(self._spaced.get, pieces))
        missing = [index for index, tokens in enumerate(spaced) if tokens is None]
        for batch in slices(len(missing), _BATCH_PIECES):
            new_pieces = [pieces[index] for index in missing[batch]]
            new_tokens = split_all_preprocessed(new_pieces, self._rules)
            for index, piece, tokens in zip(missing[batch], new_pieces, new_tokens, strict=True):
                spaced[index] = piece if tokens == piece else tokens  # Sharing the string saves memory.
            self._remember(new_pieces, [spaced[index] for index in missing[batch]])
        return spaced

    def _remember(self, pieces: list[str], spaced: list[str]) -> None:
        size = sum(map(len, pieces)) + _CHARACTERS_PER_ENTRY * len(pieces)
        if self._size + size > _MEMO_CHARACTERS:
            self._spaced, self._size = {}, 0
        if size <= _MEMO_CHARACTERS:
            self._spaced.update(zip(pieces, spaced, strict=True))
            self._size += size


_memo = cache(_Memo)  # This keeps one cache for each set of rules.


def _tokenize_pieces(
    pieces: Words, ids: np.ndarray, starts: np.ndarray, rules: Rules
) -> tuple[Words, np.ndarray, np.ndarray]:
    """Replace each piece that is not plain with its tokens, which may be none or several.

    `pieces` are the distinct pieces, and `ids` and `starts` are the lines as indices into them.
    """
    is_plain, lowered = find_plain(pieces, rules)
    if lowered is pieces and is_plain.all():
        return pieces, ids, starts

    # Each of the other pieces becomes a line of tokens with spaces between them, and those lines are cut again.
    others = WordTable.of(pieces.take(~is_plain)).words
    if rules != "spaces":
        spaced = "\n".join([*_memo(rules).spaced_tokens(others.strings()), ""])
    else:
        spaced = re.sub(r"[^\S\n]", " ", others.text())  # `cut` knows only ASCII white space.
    other_tokens, other_starts = cut(spaced, "spaces")

    # Piece i stands for `sizes[i]` entries of `replacements`, from `firsts[i]` on.
    table = WordTable(pieces.size)
    replacements = np.concatenate([table.add(other_tokens), table.add(lowered.take(is_plain))])
    firsts, sizes = np.ones((2, pieces.size), np.int64)
    firsts[~is_plain], sizes[~is_plain] = other_starts[:-1], np.diff(other_starts)
    firsts[is_plain] = np.arange(other_tokens.size, len(replacements))
    return table.words, *expanded(Lines(ids, starts), firsts, sizes, replacements)


def expanded(lines: Lines, firsts: np.ndarray, sizes: np.ndarray, replacements: np.ndarray) -> Lines:
    """Replace each token t with the `sizes[t]` entries of `replacements` that begin at `firsts[t]`."""
    tokens, starts = np.empty(_expanded_size(sizes, lines.tokens), np.int32), lines.starts.copy()
    _expand(lines.tokens, starts, firsts, sizes, replacements, tokens)
    return Lines(tokens, starts)


@kernel
def _expanded_size(sizes: np.ndarray, ids: np.ndarray) -> int:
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
    """Fill `tokens`, and move `starts` to match."""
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
