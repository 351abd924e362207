"""Lines travel in blocks, so that nothing loops over a file's lines or tokens in Python."""

import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from multivec.base.checks import is_integer
from multivec.base.errors import InputError, warn
from multivec.base.system.files import BLOCK_SIZE
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Block, Tokenizer, rules_for, tokenize
from multivec.data.io.formats.subtitles import Subtitles, check_same_cues
from multivec.data.io.shortcuts import Unmarked

_Item = str | list[str]  # a line, as text or as tokens

_MAX_LINES = 50_000
_SAMPLE = 100  # lines, and tokens of each, that show whether tokens are really sentences
_TAGS = "for texts with tags write Text(texts, ids=tags), and for translations Parallel(first, second)"


class IntegerTokens(list[str]):
    """A line that was given as integers. Below the edge they are words like any other."""


def item_blocks(items: Iterable[Any], tokenizer: Tokenizer) -> Iterator[Block]:
    """Each item, a string or a list of tokens, is one line."""
    rest = map(_line, items, itertools.count(1))
    _check_tokens(head := list(itertools.islice(rest, _SAMPLE)))
    for lines in _batches(itertools.chain(head, rest), _size):
        yield _block(lines, tokenizer)


def _batches(items: Iterable[Any], size: Callable[[Any], float]) -> Iterator[list[Any]]:
    batch, total = [], 0.0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= BLOCK_SIZE or len(batch) == _MAX_LINES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _check_tokens(lines: list[_Item]) -> None:
    twos = [line for line in lines if isinstance(line, list) and len(line) == 2]
    tagged = [line for line in twos if sorted(len(part.split(maxsplit=2)) for part in line) == [1, 3]]
    if len(twos) == len(lines) and 2 * len(tagged) > len(lines):
        raise InputError(f"items such as {tuple(tagged[0])!r:.80} are not lists of tokens; {_TAGS}")
    tokens = [token for line in lines if isinstance(line, list) for token in line[:_SAMPLE] if token]
    if 2 * len(long := [token for token in tokens if len(token.split(maxsplit=2)) > 2]) > len(tokens):
        warn(
            f"each item is read as a list of tokens, so a whole text such as {long[0][:40]!r} becomes one word; "
            "for translations write Parallel(first, second), and for one language give plain strings, as frame[name]"
        )


def pair_blocks(pairs: Iterable[Any], tokenizer: Tokenizer) -> Iterator[tuple[Block, Block]]:
    for batch in _batches(map(_pair, pairs, itertools.count(1)), lambda pair: (_size(pair[0]) + _size(pair[1])) / 2):
        yield _block([pair[0] for pair in batch], tokenizer), _block([pair[1] for pair in batch], tokenizer)


def _pair(pair: Any, number: int) -> tuple[_Item, _Item]:
    if type(pair) is not tuple and isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping | set):
        pair = tuple(pair)
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise InputError(f"item {number} is not a pair of a text and its translation: {pair!r:.80}")
    return _line(pair[0], number), _line(pair[1], number)


def _line(item: Any, number: int) -> _Item:
    if isinstance(item, str):
        return item.rstrip("\r\n").replace("\n", " ")
    if not isinstance(item, list):
        if is_missing(item):
            return ""
        if isinstance(item, numbers.Real):  # a cell that a spreadsheet or pandas took for a number
            return str(item)
        if isinstance(item, bytes | Mapping) or not isinstance(item, Iterable):
            raise InputError(f"item {number} is neither a string nor a list of tokens: {item!r:.80}")
    tokens = item.tolist() if isinstance(item, np.ndarray) and item.ndim else list(item)  # generators reuse theirs
    try:
        "".join(tokens)
    except TypeError:
        if set(map(type, tokens)) == {int} or all(map(is_integer, tokens)):
            return IntegerTokens(map(str, tokens))
        hint = f"; {_TAGS}" if len(tokens) == 2 else ""
        raise InputError(f"item {number} is neither all strings nor all integers: {item!r:.80}{hint}") from None
    return tokens


def is_word_list(block: Block) -> bool:
    """Whether each line is one word. The tokenizer tells words from the sentences of scripts without spaces."""
    if not isinstance(block, str) or " " in block or "\t" in block:
        return False
    counts = [sum(token[0].isalnum() for token in tokenize(line[:200])) for line in block.split("\n", _SAMPLE)[:-1]]
    return counts.count(1) > 4 * sum(count > 1 for count in counts)


def is_missing(item: Any) -> bool:
    """None, NaN, or one of pandas' own missing values."""
    is_nan = isinstance(item, numbers.Real) and item != item
    return item is None or is_nan or type(item).__name__ in ("NAType", "NaTType")


def _size(line: _Item) -> int:
    return len(line) if isinstance(line, str) else 6 * len(line)


def _block(lines: list[Any], tokenizer: Tokenizer) -> Block:
    if all(isinstance(line, str) for line in lines):
        return "\n".join([*lines, ""])
    return [tokenize(line, tokenizer) if isinstance(line, str) else line for line in lines]


def token_lists(block: Block, lang: str) -> Iterable[list[Any]]:
    if isinstance(block, str):
        return (tokenize(line, rules_for(DEFAULT_TOKENIZER, lang)) for line in block.split("\n")[:-1])
    return (list(map(int, line)) if isinstance(line, IntegerTokens) else line for line in block)


def raw_lines(block: Block) -> Iterable[str]:
    """As they were written."""
    block = block.written if isinstance(block, Unmarked) else block
    return block.split("\n")[:-1] if isinstance(block, str) else map(" ".join, block)


def lines_of(blocks: Iterable[Block]) -> Iterator[str]:
    return itertools.chain.from_iterable(map(raw_lines, blocks))


def count_lines(block: Block) -> int:
    return block.count("\n") if isinstance(block, str) else len(block)


def in_step(first: Iterator[Block], second: Iterator[Block], names: tuple[str, str]) -> Iterator[tuple[Block, Block]]:
    """Cut two sides into blocks of equal line counts."""
    sides = (first, second)
    held: list[Block] = ["", ""]
    counts, done = [0, 0], 0
    while True:
        for side in (0, 1):
            if not counts[side]:
                held[side] = next(sides[side], "")
                counts[side] = count_lines(held[side])
        if isinstance(held[0], Subtitles) and isinstance(held[1], Subtitles):
            check_same_cues(held[0], held[1])
        if not (lines := min(counts)):
            break
        heads, rests = zip(*(_cut(held[side], lines, counts[side]) for side in (0, 1)), strict=True)
        yield heads[0], heads[1]
        held, counts, done = list(rests), [count - lines for count in counts], done + lines
    if any(counts):
        totals = [done + counts[side] + sum(map(count_lines, sides[side])) for side in (0, 1)]
        only_blanks = max(totals) == done + max(counts) and not any(map(str.strip, raw_lines(held[0] or held[1])))
        raise InputError(
            f"the two sides differ in length: {names[0]} has {totals[0]} lines and {names[1]} has {totals[1]}; "
            + ("the longer one ends in empty lines: delete them" if only_blanks else "line n must translate line n")
        )


def _cut(block: Block, lines: int, count: int) -> tuple[Block, Block]:
    if lines == count:
        return block, ""
    if not isinstance(block, str):
        return block[:lines], block[lines:]
    end = len(block) - len(block.split("\n", lines)[-1])
    return block[:end], block[end:]
