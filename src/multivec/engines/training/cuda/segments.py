"""Divide long lines among the warps. Otherwise all warps would wait for the one that has the longest line.

A monolingual line is split into shorter lines, as in word2vec. That would separate a pair's words from their links,
and the items of a `window="line"` line from each other. So those lines stay whole, and are divided into *segments*. A
warp predicts only the words of its segment, but from windows that reach into the whole line or its translation.
"""

from collections.abc import Sequence

import numpy as np

from multivec.base.text.lines import Lines, ranges

# A monolingual line is split if it has more tokens than this.
MAX_LINE_TOKENS = 1000
# A segment's work is at most the piece's work / (this * warps), so that all warps finish at about the same time.
_SEGMENTS_PER_WARP = 4
# That limit is never lower than this. A line's work is its length, or the square of that with `window="line"`.
_MIN_SEGMENT_WORK = 32


def split_long_lines(lines: Lines) -> tuple[Lines, np.ndarray]:
    """Split each line evenly into chunks of at most `MAX_LINE_TOKENS`. Return them, and each one's line number."""
    if lines.lengths.max(initial=0) <= MAX_LINE_TOKENS:
        return lines, np.arange(lines.line_count)
    chunk_counts = (lines.lengths + MAX_LINE_TOKENS - 1) // MAX_LINE_TOKENS
    line_numbers, index_in_line, counts = segment_table(chunk_counts).T
    offsets = index_in_line * lines.lengths[line_numbers] // counts
    starts = np.append(lines.starts[line_numbers] + offsets, lines.starts[-1])
    return Lines(lines.tokens, starts), line_numbers


def segment_counts(sides: Sequence[Lines], warps: int, *, window_is_line: bool) -> np.ndarray:
    """Choose the number of segments for each line or pair, by its share of the piece's work."""
    lengths = np.max([lines.lengths for lines in sides], axis=0)
    work = lengths**2 if window_is_line else lengths
    segment_work = max(work.sum() / (_SEGMENTS_PER_WARP * warps), _MIN_SEGMENT_WORK)
    return np.ceil(work / segment_work).astype(np.int64)


def segment_table(counts: np.ndarray) -> np.ndarray:
    """Return a row for each segment: its line, its index in that line, and the line's number of segments."""
    line_numbers = np.repeat(np.arange(len(counts)), counts)
    index_in_line = ranges(np.zeros_like(counts), counts)
    return np.column_stack([line_numbers, index_in_line, counts[line_numbers]]).astype(np.int32)
