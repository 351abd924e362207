from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.engines.corpus import counting, sequences

LINES = st.lists(st.lists(st.sampled_from([-1, 0, 0, 1, 1, 2, 10, 300]), max_size=9), max_size=12)
MEMBERS = [(0, 1), (1, 1), (0, 1, 2), (1, 10, 0), (10, 0)]  # 10 is the byte of a line feed


def lines_of(lines):
    return Lines.of_lengths(np.array([token for line in lines for token in line], np.int32), list(map(len, lines)))


def lists(lines):
    return [line.tolist() for line in np.split(lines.tokens, lines.starts[1:-1])][: lines.line_count]


def table():
    return SequenceTable(np.array([[*row, -1][:3] for row in MEMBERS], np.int32))


@settings(derandomize=True, deadline=None)
@given(LINES, st.sampled_from([9, 1000]), st.sampled_from([200, 10**6]))
def test_counts_are_those_of_a_plain_loop(lines, block, memory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sequences, "_BLOCK_TOKENS", block), patch.setattr(counting, "PASS_BYTES", memory)
        usable = np.arange(11) != 2
        levels = sequences.count_sequences([lines_of(lines)], usable, max_length=4, min_count=2, limit=1000, threads=2)
    found = {tuple(row[row >= 0]): tuple(counts) for row, counts in zip(*sequences.stack_lengths(levels), strict=True)}
    by_line = [[tuple(line[at : at + n]) for n in (2, 3, 4) for at in range(len(line) - n + 1)] for line in lines]
    counts = Counter(key for keys in by_line for key in keys if {*key} <= {0, 1, 10})
    assert found == {key: (n, sum(key in keys for keys in by_line)) for key, n in counts.items() if n >= 2}


@settings(derandomize=True, deadline=None)
@given(LINES)
def test_joining_takes_the_longest_from_the_left(lines):
    def joined(line):
        fitting = [row for row in MEMBERS if tuple(line[: len(row)]) == row]
        row = max(fitting, key=len, default=line[:1])
        return line and [
            100 + MEMBERS.index(row) if fitting else line[0],
            *[-1] * (len(row) - 1),
            *joined(line[len(row) :]),
        ]

    assert lists(table().joined(lines_of(lines), 100 + np.arange(5))) == list(map(joined, lines))


@settings(derandomize=True, deadline=None)
@given(LINES)
def test_every_sequence_is_added_to_the_words(lines):
    for line, items in zip(lines, lists(table().added_to(lines_of(lines), 11)), strict=True):
        found = [
            11 + n for at in range(len(line)) for n, row in enumerate(MEMBERS) if tuple(line[at : at + len(row)]) == row
        ]
        assert sorted(item for item in items if item >= 0) == sorted(found + [word for word in line if 0 <= word < 11])
