"""Hold lines of token ids as a ragged array, and cut work into batches."""

from collections.abc import Iterable, Sequence, Sized
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse


class _LinesFields(NamedTuple):
    tokens: np.ndarray  # indices into some list of words, with -1 for a word that the list lacks
    starts: np.ndarray  # Line i is tokens[starts[i] : starts[i + 1]]


class Lines(_LinesFields):
    """All the lines' tokens in one array, and where each line starts, as in a CSR matrix.

    It is a named tuple so that kernels can take it, and a subclass of one so that it can cache properties.
    """

    @classmethod
    def of_lengths(cls, tokens: np.ndarray, lengths: np.ndarray | list[int]) -> "Lines":
        return cls(tokens, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def led_by(cls, firsts: np.ndarray | list[int], others: np.ndarray, line_ids: np.ndarray) -> "Lines":
        """Make lines where line i is `firsts[i]`, followed by `others[line_ids == i]`. `line_ids` must be sorted.

        For example, `led_by([7, 8], [1, 2, 3], [0, 0, 1])` gives the lines [7, 1, 2] and [8, 3].
        """
        starts = line_ids.searchsorted(np.arange(len(firsts) + 1))
        return cls(np.insert(others, starts[:-1], firsts), starts + np.arange(len(starts)))

    @classmethod
    def joined(cls, blocks: Iterable["Lines"]) -> "Lines":
        """Concatenate blocks of lines. There may be none."""
        parts = [cls(np.empty(0, np.int32), np.zeros(1, np.int64)), *blocks]
        tokens, lengths = [part.tokens for part in parts], [part.lengths for part in parts]
        return cls.of_lengths(np.concatenate(tokens), np.concatenate(lengths))

    @property
    def line_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def line_ids(self) -> np.ndarray:
        """The line of each token."""
        return np.arange(self.line_count).repeat(self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        """The position of each token within its line."""
        return np.arange(len(self.tokens)) - self.starts[self.line_ids]

    def cut(self, begins: np.ndarray, ends: np.ndarray) -> "Lines":
        """Make new lines, where line i is `tokens[begins[i] : ends[i]]`."""
        lengths = np.asarray(ends - begins)
        return Lines.of_lengths(np.asarray(self.tokens)[ranges(begins, lengths)], lengths)

    def take(self, lines: np.ndarray) -> "Lines":
        """Select lines by their numbers."""
        return self.cut(self.starts[lines], self.starts[lines + 1])

    def where(self, kept: np.ndarray) -> "Lines":
        """Keep every line, but only the tokens for which the mask is true."""
        kept_before = np.append(0, np.cumsum(kept))  # for each position, how many earlier tokens are kept
        return Lines(self.tokens[kept], kept_before[self.starts])

    def below(self, size: int) -> "Lines":
        """Keep only the tokens that are rows of a vocabulary of that size."""
        return self.where((self.tokens >= 0) & (self.tokens < size))

    def any(self, mask: np.ndarray) -> np.ndarray:
        """Tell for each line whether the mask is true for any of its tokens."""
        true_before = np.append(0, np.cumsum(mask, dtype=np.int32))
        return np.diff(true_before[self.starts]) > 0

    def renumbered(self, new_ids: np.ndarray) -> "Lines":
        """Replace each token t with `new_ids[t]`."""
        return Lines(new_ids[self.tokens], self.starts)

    def compacted(self) -> tuple[np.ndarray, "Lines"]:
        """Return the distinct tokens, and the lines as indices into those."""
        distinct, indices = np.unique(self.tokens, return_inverse=True)
        return distinct, Lines(indices, self.starts)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Given a value for each token, return each line's total."""
        return np.bincount(self.line_ids, values, self.line_count).astype(np.float64, copy=False)

    def matrix(self, columns: int, dtype: type = np.float32) -> "sparse.csr_array":
        """Return a sparse matrix with a row for each line and a 1 for each token. It may share these arrays."""
        from scipy import sparse  # It is slow to import, and loading a model does not need it.

        return sparse.csr_array((np.ones(len(self.tokens), dtype), *self), (self.line_count, columns))

    def count_matrix(self, columns: int, dtype: type = np.float32) -> "sparse.csr_array":
        """Return the document-term matrix, in which a repeated token has one entry with its count."""
        counts = Lines(self.tokens.copy(), self.starts.copy()).matrix(columns, dtype)  # Summing sorts them in place.
        counts.sum_duplicates()
        return counts

    def for_kernels(self) -> "Lines":
        """Convert the arrays to the one type for which the kernels are compiled."""
        return Lines(read_only(self.tokens, np.int32), read_only(self.starts, np.int64))


def read_only(array: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """Return a read-only view. Mapped files are read-only, and Numba would compile again for a writable array."""
    if not (array := np.asarray(array, dtype)).flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view


def starts_of(lines: Sequence[Sized]) -> np.ndarray:
    """Give the `Lines.starts` of some lists."""
    return np.fromiter(accumulate(map(len, lines), initial=0), np.int64, len(lines) + 1)


def ranges(begins: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Concatenate `range(begin, begin + length)` for each begin and length."""
    output_starts = lengths.cumsum() - lengths
    shifts = (np.asarray(begins) - output_starts).repeat(lengths)
    return shifts + np.arange(len(shifts))


def runs(sizes: np.ndarray, size: int) -> list[slice]:
    """Cut a sequence of items with these sizes into slices, each with a total of about `size`."""
    # A new slice starts at each item that takes the running total to another multiple of `size`.
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // size, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(sizes)], strict=False)]


def slices(count: int, size: int) -> list[slice]:
    """Cut `count` items into slices of `size` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
