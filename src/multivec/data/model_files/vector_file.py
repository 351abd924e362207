"""Read other tools' vector files safely. The reader of each format builds on these classes.

A header may be damaged, so the readers never allocate what it claims. Their memory grows with the bytes that arrive.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import files, machine, progress
from multivec.base.text.languages import UNNAMED
from multivec.data.model_files.arrays import row_blocks
from multivec.data.settings import MAX_DIM
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary

MAX_KEY_BYTES = 1 << 20  # A key is a word as the file has it, before it is decoded.
_ALWAYS_FITS_BYTES = 1 << 26  # Below this size, the system is not asked how much memory there is.
_BYTES_PER_WORD = 80  # A word takes about this much memory, beside its vector.
_SHORTEST_CUT_KEY = 32  # No tool cuts a word at fewer bytes than this.
_GOOD_PER_GARBLED = 20  # The encoding is wrong if over 1 in this many non-ASCII words is garbled.


@dataclass
class VectorFile:
    """An open file with the user's options, and the methods that read binary formats from it."""

    path: files.PathLike
    stream: IO[bytes]
    head: bytes  # the file's first bytes, which are still to be read from `stream`
    limit: int | None  # the most words to read
    encoding: str | None
    task: progress.Task
    _buffer: bytes = b""
    _position: int = 0  # within `_buffer`

    def fail(self, cause: str) -> InputError:
        """Make an error whose message is the path and then `cause`, such as "is empty"."""
        return InputError(f"{self.path} {cause}")

    def fail_at(self, place: str, cause: str) -> InputError:
        return InputError(f"{self.path}, {place}: {cause}")

    def damaged(self, cause: str) -> InputError:
        return self.fail(f"is damaged ({cause}); copy or download it again")

    def wanted(self, rows: int) -> int:
        """Return how many of that many rows are within the user's limit."""
        return min(rows, self.limit or rows)

    def check_shape(self, rows: int, dim: int) -> None:
        """Refuse a matrix whose dimension is impossible, or that would not fit in memory."""
        if not 1 <= dim <= MAX_DIM:
            raise self.fail(f"has vectors of {dim:,} numbers; the dimension must be from 1 to {MAX_DIM:,}")
        needed = rows * (4 * dim + _BYTES_PER_WORD)
        if needed > _ALWAYS_FITS_BYTES and needed > (memory := machine.usable_memory()):
            raise self.fail(
                f"announces or holds {rows:,} vectors of {dim:,} numbers, which need {needed / 1e9:,.1f} GB; the "
                f"memory limit is {memory / 1e9:,.1f} GB. Unless it is damaged, read only its first words with limit"
            )

    def peek(self, size: int = 1) -> bytes:
        """Return the next bytes without consuming them. There are fewer only at the end of the file."""
        if self._position + size > len(self._buffer):
            more = self.stream.read(max(size, files.BLOCK_SIZE))
            self._buffer, self._position = self._buffer[self._position :] + more, 0
            self.task.advance(len(more))
        return self._buffer[self._position : self._position + size]

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        if len(data) < size:
            raise self.fail("is truncated: it ends before the last of its vectors; copy or download it again")
        self._position += size
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        """Read the values of a `struct` format."""
        return struct.unpack(layout, self.read(struct.calcsize(layout)))

    def read_until(self, delimiter: bytes) -> bytes:
        """Read up to and including a one-byte delimiter, and return the bytes before it."""
        end = self._buffer.find(delimiter, self._position, self._position + MAX_KEY_BYTES + 1)
        if end >= 0:
            key, self._position = self._buffer[self._position : end], end + 1
            return key
        key = self.peek(MAX_KEY_BYTES + 1).partition(delimiter)[0]
        if len(key) > MAX_KEY_BYTES:
            raise self.damaged(f"a word is longer than the limit of {MAX_KEY_BYTES:,} bytes")
        return self.read(len(key) + 1)[:-1]

    def records(self, count: int, layout: np.dtype) -> Iterator[np.ndarray]:
        """Read that many records of a fixed size, a block at a time."""
        step = max(1, files.BLOCK_SIZE // layout.itemsize)
        for start in range(0, count, step):
            yield np.frombuffer(self.read(min(step, count - start) * layout.itemsize), layout)

    def matrix(self, count: int, dim: int, keep: int | None = None) -> np.ndarray:
        """Read `count` rows of bare float32 numbers, and return the first `keep` of them."""
        keep = count if keep is None else keep
        self.check_shape(keep, dim)
        rows = GrowingMatrix(dim)
        for block in self.records(count, np.dtype(("<f4", (dim,)))):
            rows.add(block[: keep - len(rows)])
        return self.check_finite(rows.matrix())

    def check_finite(self, matrix: np.ndarray) -> np.ndarray:
        """Return the matrix, unless it holds NaN or infinity."""
        for rows in row_blocks(matrix):
            is_finite = np.isfinite(matrix[rows]).all(axis=1)
            if not is_finite.all():
                raise self.fail(
                    f"holds NaN or infinity in vector {rows.start + is_finite.argmin() + 1:,}; "
                    "it is damaged, or its training diverged"
                )
        return matrix

    def build_space(self, words: list[str], matrix: np.ndarray) -> Space:
        """Make the model of a file that holds nothing but words and their vectors."""
        if not words:
            raise self.fail("holds no vectors")
        words, (matrix,) = self.drop_duplicates(words, matrix)
        return Space({UNNAMED: Language.of(Vocabulary(words), matrix)})

    def drop_duplicates(self, words: list[str], *arrays: np.ndarray) -> tuple[list[str], list[np.ndarray]]:
        """Keep only the first row of each word. To save memory, the arrays' rows are moved up in place."""
        duplicates = _duplicate_rows(words)
        if not duplicates:
            return words, list(arrays)
        warn(
            f"{self.path}: left out {len(duplicates):,} duplicate word(s), such as {words[duplicates[0]][:60]!r}; "
            "each keeps its first vector"
        )
        kept = np.delete(np.arange(len(words)), duplicates)
        shortened = [array[: len(kept)] for array in arrays]
        for array, target in zip(arrays, shortened, strict=True):
            for rows in row_blocks(target):
                target[rows] = array[kept[rows]]
        return [words[row] for row in kept], shortened


def _duplicate_rows(words: list[str]) -> list[int]:
    """Find the rows whose word is also in an earlier row."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))  # A set of all the words would be many times larger.
    hashes.sort()
    repeated_hashes = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
    del hashes
    if not repeated_hashes:
        return []
    first_rows: dict[str, int] = {}
    suspects = ((row, word) for row, word in enumerate(words) if hash(word) in repeated_hashes)
    duplicates = []
    for row, word in suspects:
        if first_rows.setdefault(word, row) != row:
            duplicates.append(row)
    return duplicates


class GrowingMatrix:
    """A float32 matrix to which rows are added. The system grows a large bytearray without copying it."""

    def __init__(self, dim: int) -> None:
        self.dim = dim
        self.data = bytearray()

    def __len__(self) -> int:
        return len(self.data) // (4 * self.dim)

    def add(self, block: np.ndarray) -> None:
        self.data += np.ascontiguousarray(block, "<f4").reshape(-1).view(np.uint8).data

    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.data, "<f4").reshape(-1, self.dim)


class WordDecoder:
    """Decodes a file's keys into words.

    Tools that cut words at a number of bytes leave a few broken, and those are repaired. A wrong encoding breaks nearly
    every word with an accent, and that is an error.
    """

    def __init__(self, source: VectorFile, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding or "UTF-8"
        self._words: list[str] = []
        self._repaired_count = 0
        self._garbled_places: list[str] = []  # where a word is broken in another way than by being cut

    def add(self, keys: list[bytes], line_numbers: Sequence[int] | None = None) -> None:
        try:
            self._words += [key.decode(self._encoding) for key in keys]
        except UnicodeError:
            for index, key in enumerate(keys):
                self._add_one(key, f"line {line_numbers[index]}" if line_numbers else f"word {len(self._words) + 1}")

    def _add_one(self, key: bytes, place: str) -> None:
        try:
            self._words.append(key.decode(self._encoding))
        except UnicodeDecodeError as error:
            self._words.append(key.decode(self._encoding, "replace"))
            self._repaired_count += 1
            # In Latin-1, the last byte of "café" looks like the start of a UTF-8 character that was cut.
            looks_like_latin_1 = len(key) < _SHORTEST_CUT_KEY and key[:-1].isascii()
            if error.reason != "unexpected end of data" or looks_like_latin_1:
                self._garbled_places.append(place)

    def finish(self) -> list[str]:
        """Return the words, or raise an error if the encoding seems to be wrong."""
        garbled = self._garbled_places
        if garbled and _GOOD_PER_GARBLED * len(garbled) > sum(not word.isascii() for word in self._words):
            raise self._source.fail_at(
                garbled[0],
                f"not valid {self._encoding} text; name its encoding with --encoding (in Python, encoding=), "
                "for example cp1252",
            )
        if self._repaired_count:
            warn(
                f"{self._source.path}: {self._repaired_count:,} word(s) are cut or otherwise not valid "
                f"{self._encoding}; their bad bytes became U+FFFD. If the file has another encoding, name it"
            )
        return self._words
