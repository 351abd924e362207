"""Exact counts of the frequent sequences of words in a corpus, in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.interning import WordTable
from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable, keys_at, members_of, within_lines
from multivec.engines.corpus.counting import WordCounts, most_frequent, tally

_BLOCK = 1 << 20  # tokens


class Counted(NamedTuple):
    members: np.ndarray  # int32, a row of words for each sequence
    counts: np.ndarray  # int64, for each: its occurrences, and the lines that hold it


def count_sequences(
    texts: Sequence[Lines], usable: np.ndarray, *, longest: int, least: int, limit: int, threads: int
) -> list[Counted]:
    """For each length from 2, the `limit` commonest of those that occur `least` times and have only `usable` words."""
    levels: list[Counted] = []
    for length in range(2, longest + 1):
        shorter = SequenceTable(levels[-1].members) if levels else None
        count = partial(_count_block, np.append(usable, False), shorter, length)
        table, counts, _ = most_frequent(partial(_tallies, count, texts, threads), limit)
        size = np.count_nonzero(counts[:, 0] >= least)
        levels.append(Counted(members_of(table.words, length)[:size], counts[:size]))
    return levels


def stacked(levels: Sequence[Counted]) -> Counted:
    """All lengths in one table, the most frequent first."""
    longest = len(levels) + 1
    padded = [np.pad(members, [(0, 0), (0, longest - members.shape[1])], constant_values=-1) for members, _ in levels]
    counts = np.concatenate([level.counts for level in levels])
    order = np.argsort(-counts[:, 0], kind="stable")
    return Counted(np.concatenate(padded)[order], counts[order])


def _tallies(count: "partial[WordCounts]", texts: Sequence[Lines], threads: int) -> Iterator[WordCounts]:
    return in_order(count, (block for text in texts for block in _blocks(text)), threads)


def _blocks(text: Lines) -> Iterator[Lines]:
    """Of whole lines, but for one that is longer than a block."""
    start, size = 0, len(text.tokens)
    while start < size:
        first, last = np.searchsorted(text.starts, [start, start + _BLOCK], "right")
        end = int(text.starts[last - 1]) if last > first else start + _BLOCK
        yield Lines(np.asarray(text.tokens[start:end]), np.r_[start, text.starts[first : last - 1], end] - start)
        start = end


def _count_block(usable: np.ndarray, shorter: SequenceTable | None, length: int, block: Lines) -> WordCounts:
    """A sequence is frequent only if both of its parts that are one word shorter are."""
    parts = shorter.find(block, length - 1) >= 0 if shorter else usable[np.minimum(block.tokens, len(usable) - 1)]
    places = np.flatnonzero(parts[:-1] & parts[1:] & within_lines(block, length)[:-1])
    table = WordTable(len(places) // 2 + 1)
    found = table.add(keys_at(block.tokens, places, length))
    return tally(table.words, found, np.searchsorted(places, block.starts))
