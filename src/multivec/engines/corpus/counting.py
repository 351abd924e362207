"""Exact word counts in bounded memory.

Each block's counts wait on disk. If their words do not all fit in memory, they are added up in several passes, each
over one range of hash values, and only the most frequent words so far are carried from pass to pass.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.interning import Words, WordTable

PASS_BYTES = 256 << 20  # what the words of one pass may take
_BYTES_PER_WORD = 48  # beside its spelling: hash slots, offset and counts
_LONG_WORD = 1000
_ALL_HASHES = 1 << 32


class WordCounts(NamedTuple):
    words: Words  # distinct and packed
    counts: np.ndarray  # int64, a row for each word: its occurrences, and the lines that hold it


def tally(words: Words, tokens: np.ndarray, starts: np.ndarray) -> WordCounts:
    """Count one scanned block."""
    counts = np.zeros((words.size, 2), np.int64)
    _count(tokens, starts, counts, np.zeros(words.size, np.int64))
    return WordCounts(words, counts)


@kernel
def _count(tokens: np.ndarray, starts: np.ndarray, counts: np.ndarray, last_lines: np.ndarray) -> None:
    for line in range(1, len(starts)):
        for i in range(starts[line - 1], starts[line]):
            word = np.uint64(tokens[np.uint64(i)])
            counts[word, 0] += 1
            counts[word, 1] += last_lines[word] != line
            last_lines[word] = line


@kernel
def _add_rows(totals: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(rows)):
        totals[rows[i], 0] += counts[i, 0]
        totals[rows[i], 1] += counts[i, 1]


def most_frequent(tallies: Callable[[], Iterable[WordCounts]], limit: int) -> tuple[WordTable, np.ndarray, int]:
    """At most `limit` words by falling count, their counts, and how many distinct words there were in all."""
    table, counts, distinct = WordTable(1), np.zeros((0, 2), np.int64), 0
    for found in _passes(tallies):
        distinct += found.words.size
        table, counts = _best(WordCounts(table.words, counts), found, limit)
        del found  # before the next pass fills memory
    return table, counts, distinct


def _best(first: WordCounts, second: WordCounts, limit: int) -> tuple[WordTable, np.ndarray]:
    counts = np.concatenate([first.counts, second.counts])
    # The hash breaks ties: it depends on neither the order of reading nor the cut into blocks, and favours no script.
    order = np.argsort(np.concatenate([first.words.hashes(), second.words.hashes()]))
    order = order[np.argsort(-counts[order, 0], kind="stable")[:limit]]
    counts = counts[order]
    data = np.concatenate([first.words.data, second.words.data])
    ends = np.concatenate([first.words.ends, second.words.ends + len(first.words.data)])[order]
    begins = np.concatenate([first.words.begins, second.words.begins + len(first.words.data)])[order]
    return WordTable.of(Words(data, begins, ends)), counts


def _passes(tallies: Callable[[], Iterable[WordCounts]]) -> Iterator[WordCounts]:
    """Totals for disjoint sets of words. A pass that outgrows its memory leaves half its range to the next."""
    low, width = 0, _ALL_HASHES
    while low < _ALL_HASHES:
        table, totals = WordTable(), np.zeros((0, 2), np.int64)
        for words, counts in tallies():
            if width < _ALL_HASHES:
                words, counts = _within(WordCounts(words, counts), low, width)
            rows = table.add(words)
            if table.size > len(totals):
                totals, former = np.zeros((2 * table.size, 2), np.int64), totals
                totals[: len(former)] = former
                del former
            _add_rows(totals, rows, counts)
            while _memory(table) > PASS_BYTES:
                width //= 2
                words, totals = _within(WordCounts(table.words, totals), low, width)
                table = WordTable.of(words)
        yield WordCounts(table.words, totals[: table.size])
        low += width


def _memory(table: WordTable) -> int:
    # One gigantic word must not count in full: no range, however narrow, would have room for it.
    return table.size * _BYTES_PER_WORD + min(table.spelling_bytes, table.size * _LONG_WORD)


def _within(counted: WordCounts, low: int, width: int) -> WordCounts:
    places = counted.words.hashes() >> np.uint64(32)
    chosen = np.flatnonzero((places >= low) & (places < low + width))
    return WordCounts(counted.words.take(chosen), counted.counts[chosen])
