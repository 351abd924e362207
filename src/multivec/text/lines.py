"""Lines of tokens, as two flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Lines:
    tokens: np.ndarray  # indices into some list of words; -1 is a word that the list lacks
    starts: np.ndarray  # line i is tokens[starts[i] : starts[i + 1]]

    def cut(self, begins: np.ndarray, ends: np.ndarray) -> "Lines":
        """New lines, each a stretch of the tokens."""
        lengths = np.asarray(ends - begins)
        return Lines(np.asarray(self.tokens)[ranges(begins, lengths)], np.concatenate([[0], np.cumsum(lengths)]))

    def take(self, lines: np.ndarray) -> "Lines":
        return self.cut(self.starts[lines], self.starts[lines + 1])

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """The line of each token."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each token's place in its line."""
        return np.arange(len(self.tokens)) - self.starts[self.owners]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The total for each line of a value for each token."""
        return np.bincount(self.owners, values, len(self)).astype(np.float64)


def ranges(begins: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Several ranges of numbers, one after the other."""
    return np.repeat(np.asarray(begins) - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def runs(sizes: np.ndarray, size: int) -> list[slice]:
    """Cut a sequence into runs whose sizes add up to about `size`."""
    edges = np.flatnonzero(np.diff(np.cumsum(sizes) // size, prepend=-1)).tolist()
    return [slice(*run) for run in zip(edges, [*edges[1:], len(sizes)], strict=False)]
