"""Evenly spaced pairs of a corpus, in batches of bounded size."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines, runs
from multivec.engines.corpus.encoded import Side

BATCH = 1 << 16  # tokens


class Sample(NamedTuple):
    part: int
    lines: np.ndarray


def samples(parts: Sequence[Sequence[Side]], tokens: float, longest: int | None = None) -> Iterator[Sample]:
    """About `tokens` tokens a side in all, if only the first `longest` of a line are read."""
    size = sum(min(side.size, side.lines.line_count * (longest or side.size)) for part in parts for side in part)
    share = min(2 * tokens / max(size, 1), 1)
    for number, part in enumerate(parts):
        count = math.ceil(part[0].lines.line_count * share)
        for at in range(0, count, BATCH):
            lines = np.arange(at, min(at + BATCH, count)) * part[0].lines.line_count // count
            yield from (Sample(number, lines[run]) for run in runs(_lengths(part, lines, longest).sum(axis=0), BATCH))


def read(sides: Sequence[Side], lines: np.ndarray, longest: int | None = None) -> list[Lines]:
    """Of a pair with more than `longest` tokens on a side, both sides lose the same share of their ends."""
    return [
        side.lines.cut(side.lines.starts[lines], side.lines.starts[lines] + lengths)
        for side, lengths in zip(sides, _lengths(sides, lines, longest), strict=True)
    ]


def _lengths(sides: Sequence[Side], lines: np.ndarray, longest: int | None) -> np.ndarray:
    lengths = np.array([side.lines.starts[lines + 1] - side.lines.starts[lines] for side in sides])
    return lengths if longest is None else -(-lengths * longest // np.maximum(lengths.max(axis=0), longest))
