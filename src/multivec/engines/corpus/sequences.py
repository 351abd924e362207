"""Count a corpus's frequent word n-grams exactly, in bounded memory.

N-grams are counted one length after another, as in the Apriori algorithm: one can be frequent only if both of its
parts that are one word shorter are. An n-gram's ids are packed into bytes, so `counting.py` can count it as a word.

`tests/corpus/test_sequences.py` compares the result with a count in plain Python.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.interning import WordTable
from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable, keys_at, members_of, within_lines
from multivec.engines.corpus.counting import WordCounts, count_block, most_frequent

# A thread counts this many tokens at a time.
_BLOCK_TOKENS = 1 << 20


class SequenceCounts(NamedTuple):
    """Word n-grams, and how often each occurs."""

    members: np.ndarray  # a row of int32 word ids for each n-gram; -1 pads a shorter one
    counts: np.ndarray  # two int64 for each: its occurrences, and the number of lines that hold it


def count_sequences(
    texts: Sequence[Lines], usable: np.ndarray, *, max_length: int, min_count: int, limit: int, threads: int
) -> list[SequenceCounts]:
    """Count the n-grams of each length from 2 to `max_length`, and return one table for each length.

    Args:
        texts: The lines, as word ids. No n-gram crosses the end of a line.
        usable: A bool for each word, which says whether it may be in an n-gram. Words past its end may not.
        max_length: The most words in an n-gram.
        min_count: The fewest occurrences of an n-gram that is kept.
        limit: The most n-grams to keep of each length. The most frequent are kept, and come first.
        threads: The number of threads.
    """
    usable_or_false = np.append(usable, False)  # The extra entry answers for -1 and for the words past the end.
    by_length: list[SequenceCounts] = []
    for length in range(2, max_length + 1):
        shorter = SequenceTable(by_length[-1].members) if by_length else None
        count = partial(_count_ngrams, usable_or_false, shorter, length)
        table, counts, _ = most_frequent(partial(_count_each_block, count, texts, threads), limit)
        frequent_count = np.count_nonzero(counts[:, 0] >= min_count)
        by_length.append(SequenceCounts(members_of(table.words, length)[:frequent_count], counts[:frequent_count]))
    return by_length


def stack_lengths(by_length: Sequence[SequenceCounts]) -> SequenceCounts:
    """Join the tables of all lengths into one, by falling count."""
    max_length = len(by_length) + 1
    padded = [
        np.pad(members, [(0, 0), (0, max_length - members.shape[1])], constant_values=-1) for members, _ in by_length
    ]
    counts = np.concatenate([table.counts for table in by_length])
    order = np.argsort(-counts[:, 0], kind="stable")
    return SequenceCounts(np.concatenate(padded)[order], counts[order])


def _count_each_block(
    count: Callable[[Lines], WordCounts], texts: Sequence[Lines], threads: int
) -> Iterator[WordCounts]:
    return in_order(count, (block for text in texts for block in _blocks(text)), threads)


def _blocks(text: Lines) -> Iterator[Lines]:
    """Cut a text into blocks of whole lines. Only a line that is longer than a block is cut inside."""
    start = 0
    while start < len(text.tokens):
        # The lines from `first` up to `last` begin after the block's start, and within its reach.
        first, last = np.searchsorted(text.starts, [start, start + _BLOCK_TOKENS], "right")
        end = int(text.starts[last - 1]) if last > first else start + _BLOCK_TOKENS
        starts = np.r_[start, text.starts[first : last - 1], end]
        yield Lines(np.asarray(text.tokens[start:end]), starts - start)
        start = end


def _count_ngrams(usable: np.ndarray, shorter: SequenceTable | None, length: int, block: Lines) -> WordCounts:
    """Count a block's n-grams whose two shorter parts are in `shorter` or, for bigrams, are `usable` words."""
    if shorter:
        starts_part = shorter.find(block, length - 1) >= 0
    else:
        last_entry = len(usable) - 1  # It is False, and both -1 and the ids past the end are looked up there.
        starts_part = usable[np.minimum(block.tokens, last_entry)]
    # An n-gram starts where one such part starts and another starts at the next token.
    positions = np.flatnonzero(starts_part[:-1] & starts_part[1:] & within_lines(block, length)[:-1])
    table = WordTable(len(positions) // 2 + 1)
    ngram_ids = table.add(keys_at(block.tokens, positions, length))
    return count_block(table.words, ngram_ids, np.searchsorted(positions, block.starts))
