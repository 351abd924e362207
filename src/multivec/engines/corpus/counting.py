"""Count words exactly, in bounded memory.

Each block of text is counted on its own, and its counts wait on disk. They are then added up. If the distinct words do
not all fit in memory, that takes several passes over the blocks, each for one range of hash values. Only the most
frequent words so far are carried from one pass to the next.

`tests/corpus/test_encode.py` checks that the result does not depend on the memory, the blocks or the threads.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.interning import Words, WordTable

# The memory that the words of one pass may take.
PASS_BYTES = 256 << 20
# The memory that a word takes beside its spelling: its hash slots, its offset and its counts.
_BYTES_PER_WORD = 48
# Spellings count as at most this many bytes on average. Otherwise no range of hashes would have room for a huge word.
_MAX_MEAN_WORD_BYTES = 1000
# Passes divide the words by the upper 32 bits of their hashes.
_HASH_RANGE = 1 << 32


class WordCounts(NamedTuple):
    """Distinct words, and how often each occurs."""

    words: Words  # packed without gaps
    counts: np.ndarray  # two int64 for each word: its occurrences, and the number of lines that hold it


def count_block(words: Words, tokens: np.ndarray, starts: np.ndarray) -> WordCounts:
    """Count a block whose `tokens` are indices into `words`, and whose lines begin at `starts`."""
    counts = np.zeros((words.size, 2), np.int64)
    _count_tokens(tokens, starts, counts, np.zeros(words.size, np.int64))
    return WordCounts(words, counts)


@kernel
def _count_tokens(tokens: np.ndarray, starts: np.ndarray, counts: np.ndarray, last_lines: np.ndarray) -> None:
    """Fill in `counts`. `last_lines` starts as zeros, and tracks the last line that each word was in, from 1."""
    for line in range(1, len(starts)):
        for i in range(starts[line - 1], starts[line]):
            word = np.uint64(tokens[np.uint64(i)])
            counts[word, 0] += 1
            counts[word, 1] += last_lines[word] != line
            last_lines[word] = line


@kernel
def _add_rows(totals: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    """Do `totals[rows] += counts`, without NumPy's temporary arrays."""
    for i in range(len(rows)):
        totals[rows[i], 0] += counts[i, 0]
        totals[rows[i], 1] += counts[i, 1]


def most_frequent(block_counts: Callable[[], Iterable[WordCounts]], limit: int) -> tuple[WordTable, np.ndarray, int]:
    """Add up the blocks' counts, and keep the `limit` most frequent words.

    Args:
        block_counts: A function that gives the counts of every block. It is called once for each pass.
        limit: The most words to keep.

    Returns:
        The kept words by falling count, their counts, and the number of distinct words before the limit.
    """
    table, counts, distinct = WordTable(1), np.zeros((0, 2), np.int64), 0
    for pass_counts in _count_in_passes(block_counts):
        distinct += pass_counts.words.size
        table, counts = _top_of_both(WordCounts(table.words, counts), pass_counts, limit)
        del pass_counts  # This frees its memory before the next pass starts.
    return table, counts, distinct


def _top_of_both(first: WordCounts, second: WordCounts, limit: int) -> tuple[WordTable, np.ndarray]:
    """Return the `limit` most frequent of two disjoint sets of words, by falling count, and their counts."""
    counts = np.concatenate([first.counts, second.counts])
    # The hash breaks ties: it depends on neither the order of reading nor the cut into blocks, and favours no script.
    order = np.argsort(np.concatenate([first.words.hashes(), second.words.hashes()]))
    order = order[np.argsort(-counts[order, 0], kind="stable")[:limit]]
    counts = counts[order]
    data, offset = np.concatenate([first.words.data, second.words.data]), len(first.words.data)
    ends = np.concatenate([first.words.ends, second.words.ends + offset])[order]
    begins = np.concatenate([first.words.begins, second.words.begins + offset])[order]
    return WordTable.of(Words(data, begins, ends)), counts


def _count_in_passes(block_counts: Callable[[], Iterable[WordCounts]]) -> Iterator[WordCounts]:
    """Yield the totals for one range of hashes after another. A pass that outgrows its memory halves its range."""
    low, width = 0, _HASH_RANGE
    while low < _HASH_RANGE:
        table, totals = WordTable(), np.zeros((0, 2), np.int64)
        for words, counts in block_counts():
            if width < _HASH_RANGE:
                words, counts = _in_hash_range(WordCounts(words, counts), low, width)
            rows = table.add(words)
            if table.size > len(totals):
                totals = _grown(totals, 2 * table.size)
            _add_rows(totals, rows, counts)
            while _memory_of(table) > PASS_BYTES:
                width //= 2
                words, totals = _in_hash_range(WordCounts(table.words, totals), low, width)
                table = WordTable.of(words)
        yield WordCounts(table.words, totals[: table.size])
        low += width


def _grown(totals: np.ndarray, rows: int) -> np.ndarray:
    grown = np.zeros((rows, 2), np.int64)
    grown[: len(totals)] = totals
    return grown


def _memory_of(table: WordTable) -> int:
    return table.size * _BYTES_PER_WORD + min(table.spelling_bytes, table.size * _MAX_MEAN_WORD_BYTES)


def _in_hash_range(word_counts: WordCounts, low: int, width: int) -> WordCounts:
    hashes = word_counts.words.hashes() >> np.uint64(32)
    chosen = np.flatnonzero((hashes >= low) & (hashes < low + width))
    return WordCounts(word_counts.words.take(chosen), word_counts.counts[chosen])
