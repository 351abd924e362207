"""Take evenly spaced pairs from a parallel corpus, in batches of bounded size."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, runs
from multivec.engines.corpus.encoded import Side

_BATCH_TOKENS = 1 << 16


class SampledLines(NamedTuple):
    """The pairs of one batch."""

    part: int  # which of the corpus's parts they are in
    lines: np.ndarray  # their line numbers within that part


def sample_lines(parts: Sequence[Sequence[Side]], tokens: float, max_length: int | None) -> Iterator[SampledLines]:
    """Choose pairs that have about `tokens` tokens a side in all, if lines are cut to `max_length` tokens."""
    sides = [side for part in parts for side in part]
    available = sum(min(side.size, side.lines.line_count * (max_length or side.size)) for side in sides)
    share = min(2 * tokens / max(available, 1), 1)  # `available` counts both sides.
    for number, part in enumerate(parts):
        line_count = part[0].lines.line_count
        sample_size = math.ceil(line_count * share)
        for start in range(0, sample_size, _BATCH_TOKENS):  # a large corpus's line numbers are not all held at once
            lines = np.arange(start, min(start + _BATCH_TOKENS, sample_size)) * line_count // sample_size
            for batch in runs(_lengths(part, lines, max_length).sum(axis=0), _BATCH_TOKENS):
                yield SampledLines(number, lines[batch])


def read_lines(sides: Sequence[Side], lines: np.ndarray, max_length: int | None) -> list[Lines]:
    """Read each side of some pairs. If one has more than `max_length` tokens, both lose the same share at the end."""
    return [
        side.lines.cut(side.lines.starts[lines], side.lines.starts[lines] + lengths)
        for side, lengths in zip(sides, _lengths(sides, lines, max_length), strict=True)
    ]


def _lengths(sides: Sequence[Side], lines: np.ndarray, max_length: int | None) -> np.ndarray:
    """Return the lines' lengths as `read_lines` cuts them, with a row for each side."""
    lengths = np.array([side.lines.starts[lines + 1] - side.lines.starts[lines] for side in sides])
    if max_length is None:
        return lengths
    longer_side = np.maximum(lengths.max(axis=0), max_length)
    return (lengths * max_length + longer_side - 1) // longer_side  # rounded up, so that no line becomes empty
