"""Packing the items that a user gives into blocks, and keeping the blocks of two sides in step."""

import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from multivec.base.checks import is_integer
from multivec.base.errors import InputError, warn
from multivec.base.system.files import BLOCK_SIZE
from multivec.base.text.block import CHARACTERS_PER_TOKEN, Block, TextBlock, TokenBlock, as_strings
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer, rules_for, tokenize
from multivec.data.io.formats.subtitles import check_same_cues

# One line, as text or as tokens. The tokens are all strings or all integers.
_Line = str | list[Any]

# The most lines in a block, however short they are.
_MAX_BLOCK_LINES = 50_000
# The number of lines, and of tokens in each, that are checked for common mistakes.
_SAMPLE_SIZE = 100
# A word list has more than this many lines of one word for each line of several.
_WORD_LIST_RATIO = 4
_EMPTY = TextBlock("")
_TUPLE_ADVICE = "for texts with tags write Text(texts, ids=tags), and for translations Parallel(first, second)"


def item_blocks(items: Iterable[Any], tokenizer: Tokenizer) -> Iterator[Block]:
    """Pack items into blocks. Each item, a string or a list of tokens, is one line."""
    lines = map(_as_line, items, itertools.count(1))
    sample = list(itertools.islice(lines, _SAMPLE_SIZE))
    _check_token_lists(sample)
    for batch in _batches(itertools.chain(sample, lines), _line_size):
        yield _as_block(batch, tokenizer)


def pair_blocks(pairs: Iterable[Any], tokenizer: Tokenizer) -> Iterator[tuple[Block, Block]]:
    """Pack pairs of lines into a block for each side."""
    for batch in _batches(map(_as_pair, pairs, itertools.count(1)), _pair_size):
        yield _as_block([pair[0] for pair in batch], tokenizer), _as_block([pair[1] for pair in batch], tokenizer)


def _batches(items: Iterable[Any], size_of: Callable[[Any], float]) -> Iterator[list[Any]]:
    batch, size = [], 0.0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= BLOCK_SIZE or len(batch) == _MAX_BLOCK_LINES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _line_size(line: _Line) -> int:
    return len(line) if isinstance(line, str) else CHARACTERS_PER_TOKEN * len(line)


def _pair_size(pair: tuple[_Line, _Line]) -> float:
    return (_line_size(pair[0]) + _line_size(pair[1])) / 2


def _as_block(lines: list[Any], tokenizer: Tokenizer) -> Block:
    """Join strings into one. If there are token lists among them, tokenise the strings instead."""
    if all(isinstance(line, str) for line in lines):
        return TextBlock.of(lines)
    had_strings = any(isinstance(line, str) and line for line in lines)
    return TokenBlock([tokenize(line, tokenizer) if isinstance(line, str) else line for line in lines], had_strings)


def _check_token_lists(lines: list[_Line]) -> None:
    """Refuse `(text, tag)` tuples, and warn of other tuples of whole texts. Both would pass for token lists."""
    token_lines = [as_strings(line) for line in lines if isinstance(line, list)]
    if len(token_lines) == len(lines) and all(len(line) == 2 for line in token_lines):
        # A tag is one word, and a text has three or more.
        tagged = [line for line in token_lines if sorted(map(_word_count_up_to_three, line)) == [1, 3]]
        if len(tagged) > len(lines) / 2:
            raise InputError(f"items such as {tuple(tagged[0])!r:.80} are not lists of tokens; {_TUPLE_ADVICE}")
    tokens = [token for line in token_lines for token in line[:_SAMPLE_SIZE] if token]
    texts = [token for token in tokens if _word_count_up_to_three(token) == 3]
    if len(texts) > len(tokens) / 2:
        warn(
            f"each item is read as a list of tokens, so a whole text such as {texts[0][:40]!r} becomes one word; "
            "for translations write Parallel(first, second), and for one language give plain strings, as frame[name]"
        )


def _word_count_up_to_three(text: str) -> int:
    return len(text.split(maxsplit=2))


def _as_pair(pair: Any, number: int) -> tuple[_Line, _Line]:
    if type(pair) is not tuple and isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping | set):
        pair = tuple(pair)
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise InputError(f"item {number} is not a pair of a text and its translation: {pair!r:.80}")
    return _as_line(pair[0], number), _as_line(pair[1], number)


def _as_line(item: Any, number: int) -> _Line:
    """Convert a user's item to a string without line breaks, or to a list of tokens. `number` is for errors."""
    if isinstance(item, str):
        return item.rstrip("\r\n").replace("\n", " ")
    if not isinstance(item, list):
        if is_missing(item):
            return ""
        if isinstance(item, numbers.Real):  # A spreadsheet or pandas took the cell for a number.
            return str(item)
        if isinstance(item, bytes | Mapping) or not isinstance(item, Iterable):
            raise InputError(f"item {number} is neither a string nor a list of tokens: {item!r:.80}")
    # A list is copied too, because a generator may reuse it.
    tokens = item.tolist() if isinstance(item, np.ndarray) and item.ndim else list(item)
    try:
        "".join(tokens)  # This is the fastest test that all are strings.
    except TypeError:
        if set(map(type, tokens)) == {int}:
            return tokens
        if all(map(is_integer, tokens)):
            return list(map(int, tokens))
        advice = f"; {_TUPLE_ADVICE}" if len(tokens) == 2 else ""
        raise InputError(f"item {number} is neither all strings nor all integers: {item!r:.80}{advice}") from None
    return tokens


def is_missing(item: Any) -> bool:
    """Tell whether a value is None, NaN, or one of pandas' own missing values."""
    is_nan = isinstance(item, numbers.Real) and item != item  # NaN differs from itself.
    return item is None or is_nan or type(item).__name__ in ("NAType", "NaTType")


def is_word_list(block: Block) -> bool:
    """Tell whether nearly every line is one word.

    A Chinese or Japanese sentence has no spaces either, so the words are counted with the tokenizer.
    """
    if block.is_tokenized or " " in block.text() or "\t" in block.text():
        return False
    lines = block.text().split("\n", _SAMPLE_SIZE)[:-1]
    word_counts = [sum(token[0].isalnum() for token in tokenize(line[:200])) for line in lines]
    return word_counts.count(1) > _WORD_LIST_RATIO * sum(count > 1 for count in word_counts)


def token_lists(block: Block, lang: str) -> Iterable[list[Any]]:
    """Return the tokens of each line, as iterating over a corpus gives them to the user."""
    return block.user_tokens(rules_for(DEFAULT_TOKENIZER, lang))


def lines_of(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the lines of all blocks as they were written."""
    return itertools.chain.from_iterable(block.raw_lines() for block in blocks)


def in_step(first: Iterator[Block], second: Iterator[Block], names: tuple[str, str]) -> Iterator[tuple[Block, Block]]:
    """Yield pairs of blocks, one from each side, cut to equally many lines. It is an error if one side ends early."""
    sides = (first, second)
    pending: list[Block] = [_EMPTY, _EMPTY]  # each side's lines that are read but not yet yielded
    pending_counts, lines_done = [0, 0], 0
    while True:
        for side in (0, 1):
            if not pending_counts[side]:
                pending[side] = next(sides[side], _EMPTY)
                pending_counts[side] = len(pending[side])
        if pending[0].subtitles and pending[1].subtitles:
            check_same_cues(pending[0].subtitles, pending[1].subtitles)
        if not (line_count := min(pending_counts)):
            break
        first_block, pending[0] = _split_block(pending[0], line_count, pending_counts[0])
        second_block, pending[1] = _split_block(pending[1], line_count, pending_counts[1])
        yield first_block, second_block
        pending_counts = [count - line_count for count in pending_counts]
        lines_done += line_count
    if any(pending_counts):
        totals = [lines_done + pending_counts[side] + sum(map(len, sides[side])) for side in (0, 1)]
        is_all_pending = max(totals) == lines_done + max(pending_counts)
        if is_all_pending and not any(map(str.strip, lines_of(pending))):
            remedy = "the longer one ends in empty lines: delete them"
        else:
            remedy = "line n must translate line n"
        raise InputError(
            f"the two sides differ in length: {names[0]} has {totals[0]} lines and {names[1]} has {totals[1]}; {remedy}"
        )


def _split_block(block: Block, head_lines: int, all_lines: int) -> tuple[Block, Block]:
    """Split a block of `all_lines` lines after its first `head_lines`."""
    return (block, _EMPTY) if head_lines == all_lines else block.split(head_lines)
