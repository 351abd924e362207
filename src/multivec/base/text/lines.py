"""Lines of tokens, as two flat arrays."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse


class _Fields(NamedTuple):
    tokens: np.ndarray  # indices into some list of words; -1 is a word that the list lacks
    starts: np.ndarray  # line i is tokens[starts[i] : starts[i + 1]]


class Lines(_Fields):
    """A named tuple, so that kernels can take it."""

    @classmethod
    def of_lengths(cls, tokens: np.ndarray, lengths: np.ndarray | list[int]) -> "Lines":
        return cls(tokens, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def led_by(cls, firsts: np.ndarray | list[int], others: np.ndarray, owners: np.ndarray) -> "Lines":
        """A line for each of `firsts`: that token, then those of `others` that it owns. `owners` ascend."""
        starts = owners.searchsorted(np.arange(len(firsts) + 1))
        return cls(np.insert(others, starts[:-1], firsts), starts + np.arange(len(starts)))

    @classmethod
    def joined(cls, several: Iterable["Lines"]) -> "Lines":
        parts = [cls(np.empty(0, np.int32), np.zeros(1, np.int64)), *several]
        tokens, lengths = [part.tokens for part in parts], [part.lengths for part in parts]
        return cls.of_lengths(np.concatenate(tokens), np.concatenate(lengths))

    @property
    def line_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """The line of each token."""
        return np.repeat(np.arange(self.line_count), self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each token's place in its line."""
        return np.arange(len(self.tokens)) - self.starts[self.owners]

    def cut(self, begins: np.ndarray, ends: np.ndarray) -> "Lines":
        """New lines, each a stretch of the tokens."""
        lengths = np.asarray(ends - begins)
        return Lines.of_lengths(np.asarray(self.tokens)[ranges(begins, lengths)], lengths)

    def take(self, lines: np.ndarray) -> "Lines":
        return self.cut(self.starts[lines], self.starts[lines + 1])

    def where(self, kept: np.ndarray) -> "Lines":
        """The same lines with only some of their tokens."""
        return Lines(self.tokens[kept], np.append(0, np.cumsum(kept))[self.starts])

    def below(self, size: int) -> "Lines":
        """With only the tokens that are rows of a vocabulary of that size."""
        return self.where((self.tokens >= 0) & (self.tokens < size))

    def any(self, marks: np.ndarray) -> np.ndarray:
        """Whether each line has a marked token."""
        return np.diff(np.append(0, np.cumsum(marks, dtype=np.int32))[self.starts]) > 0

    def renumbered(self, numbers: np.ndarray) -> "Lines":
        return Lines(numbers[self.tokens], self.starts)

    def compacted(self) -> tuple[np.ndarray, "Lines"]:
        """The distinct tokens, and the lines as indices into those."""
        distinct, indices = np.unique(self.tokens, return_inverse=True)
        return distinct, Lines(indices, self.starts)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The total for each line of a value for each token."""
        return np.bincount(self.owners, values, self.line_count).astype(np.float64)

    def matrix(self, columns: int, dtype: type = np.float32) -> "sparse.csr_array":
        """A row for each line, with a 1 for each of its tokens. It may share the lines' arrays."""
        from scipy import sparse  # slow to import, and loading a model does not need it

        return sparse.csr_array((np.ones(len(self.tokens), dtype), *self), (self.line_count, columns))

    def count_matrix(self, columns: int, dtype: type = np.float32) -> "sparse.csr_array":
        """With one entry for a token that a line repeats."""
        counts = Lines(self.tokens.copy(), self.starts.copy()).matrix(columns, dtype)  # summing sorts them in place
        counts.sum_duplicates()
        return counts

    def for_kernels(self) -> "Lines":
        return Lines(read_only(self.tokens, np.int32), read_only(self.starts, np.int64))


def read_only(array: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """A view. Mapped files are read-only, and a kernel would be compiled a second time for a writable array."""
    if not (array := np.asarray(array, dtype)).flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view


def ranges(begins: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Several ranges of numbers, one after the other."""
    return np.repeat(np.asarray(begins) - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def runs(sizes: np.ndarray, size: int) -> list[slice]:
    """Cut a sequence into runs whose sizes add up to about `size`."""
    edges = np.flatnonzero(np.diff(np.cumsum(sizes) // size, prepend=-1)).tolist()
    return [slice(*run) for run in zip(edges, [*edges[1:], len(sizes)], strict=False)]


def slices(count: int, size: int) -> list[slice]:
    """Cut `count` items into runs of `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
