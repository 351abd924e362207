"""What the readers of other tools' files share. Memory follows the bytes that arrive, not what a header claims."""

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

MAX_KEY_BYTES = 1 << 20
_SMALL_BYTES = 1 << 26  # not worth asking the system about
_BYTES_PER_WORD = 80


@dataclass
class VectorFile:
    """An open file, the user's options, and a cursor for binary formats."""

    path: files.PathLike
    stream: IO[bytes]
    head: bytes
    limit: int | None
    encoding: str | None
    task: progress.Task
    _buffer: bytes = b""
    _at: int = 0

    def fail(self, cause: str) -> InputError:
        return InputError(f"{self.path}{'' if cause.startswith(',') else ' '}{cause}")

    def damaged(self, cause: str) -> InputError:
        return self.fail(f"is damaged ({cause}); copy or download it again")

    def wanted(self, rows: int) -> int:
        return min(rows, self.limit or rows)

    def check_shape(self, rows: int, dim: int) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise self.fail(f"has vectors of {dim:,} numbers; the dimension must be from 1 to {MAX_DIM:,}")
        needed = rows * (4 * dim + _BYTES_PER_WORD)
        if needed > _SMALL_BYTES and needed > (memory := machine.usable_memory()):
            raise self.fail(
                f"announces or holds {rows:,} vectors of {dim:,} numbers, which need {needed / 1e9:,.1f} GB; the "
                f"memory limit is {memory / 1e9:,.1f} GB. Unless it is damaged, read only its first words with limit"
            )

    def peek(self, size: int = 1) -> bytes:
        """Fewer bytes only at the end of the file."""
        if self._at + size > len(self._buffer):
            more = self.stream.read(max(size, files.BLOCK_SIZE))
            self._buffer, self._at = self._buffer[self._at :] + more, 0
            self.task.advance(len(more))
        return self._buffer[self._at : self._at + size]

    def take(self, size: int) -> bytes:
        data = self.peek(size)
        if len(data) < size:
            raise self.fail("is truncated: it ends before the last of its vectors; copy or download it again")
        self._at += size
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def until(self, mark: bytes) -> bytes:
        """The bytes before the next mark, which is passed."""
        end = self._buffer.find(mark, self._at, self._at + MAX_KEY_BYTES + 1)
        if end >= 0:
            word, self._at = self._buffer[self._at : end], end + 1
            return word
        word = self.peek(MAX_KEY_BYTES + 1).partition(mark)[0]
        if len(word) > MAX_KEY_BYTES:
            raise self.damaged(f"a word is longer than the limit of {MAX_KEY_BYTES:,} bytes")
        return self.take(len(word) + 1)[:-1]

    def records(self, count: int, layout: np.dtype) -> Iterator[np.ndarray]:
        step = max(1, files.BLOCK_SIZE // layout.itemsize)
        for start in range(0, count, step):
            yield np.frombuffer(self.take(min(step, count - start) * layout.itemsize), layout)

    def matrix(self, count: int, dim: int, keep: int | None = None) -> np.ndarray:
        """The first `keep` of the next `count` rows of bare float32."""
        keep = count if keep is None else keep
        self.check_shape(keep, dim)
        rows = GrowingMatrix(dim)
        for block in self.records(count, np.dtype(("<f4", (dim,)))):
            rows.add(block[: keep - len(rows)])
        return self.finite(rows.matrix())

    def finite(self, matrix: np.ndarray) -> np.ndarray:
        for rows in row_blocks(matrix):
            if not (good := np.isfinite(matrix[rows]).all(axis=1)).all():
                raise self.fail(
                    f"holds NaN or infinity in vector {rows.start + good.argmin() + 1:,}; "
                    "it is damaged, or its training diverged"
                )
        return matrix

    def space(self, words: list[str], matrix: np.ndarray) -> Space:
        """Of a plain vector file. A repeated word keeps its first vector."""
        if not words:
            raise self.fail("holds no vectors")
        words, (matrix,) = self.distinct(words, matrix)
        return Space({UNNAMED: Language.of(Vocabulary(words), matrix)})

    def distinct(self, words: list[str], *arrays: np.ndarray) -> tuple[list[str], list[np.ndarray]]:
        """Without the repeats of any word. The arrays' rows are moved up in place."""
        hashes = np.fromiter(map(hash, words), np.int64, len(words))  # a set of all words would be many times larger
        hashes.sort()
        shared = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        del hashes
        firsts: dict[str, int] = {}
        numbered = enumerate(words if shared else ())
        repeats = [row for row, word in numbered if hash(word) in shared and firsts.setdefault(word, row) != row]
        if not repeats:
            return words, list(arrays)
        warn(
            f"{self.path}: left out {len(repeats):,} duplicate word(s), such as {words[repeats[0]][:60]!r}; "
            "each keeps its first vector"
        )
        kept = np.delete(np.arange(len(words)), repeats)
        for array in arrays:
            for rows in row_blocks(array[: len(kept)]):
                array[: len(kept)][rows] = array[kept[rows]]
        return [words[row] for row in kept], [array[: len(kept)] for array in arrays]


class GrowingMatrix:
    """A float32 matrix that grows. The system moves a large buffer without copying it or touching its spare room."""

    def __init__(self, dim: int) -> None:
        self.dim, self.data = dim, bytearray()

    def __len__(self) -> int:
        return len(self.data) // (4 * self.dim)

    def add(self, block: np.ndarray) -> None:
        self.data += np.ascontiguousarray(block, "<f4").reshape(-1).view(np.uint8).data

    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.data, "<f4").reshape(-1, self.dim)


class WordDecoder:
    """Decodes keys. Tools that count bytes leave a few broken, whereas a wrong encoding breaks nearly all accents."""

    def __init__(self, source: VectorFile, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding or "UTF-8"
        self._words: list[str] = []
        self._repaired = 0
        self._garbled: list[str] = []

    def add(self, keys: list[bytes], lines: Sequence[int] | None = None) -> None:
        try:
            self._words += [key.decode(self._encoding) for key in keys]
        except UnicodeError:
            for index, key in enumerate(keys):
                self._add_one(key, f"line {lines[index]}" if lines else f"word {len(self._words) + 1}")

    def _add_one(self, key: bytes, place: str) -> None:
        try:
            self._words.append(key.decode(self._encoding))
        except UnicodeDecodeError as error:
            self._words.append(key.decode(self._encoding, "replace"))
            self._repaired += 1
            # A short word that is ASCII up to its last byte is rather Latin-1 ("café") than cut.
            if error.reason != "unexpected end of data" or (len(key) < 32 and key[:-1].isascii()):
                self._garbled.append(place)

    def finish(self) -> list[str]:
        if self._garbled and 20 * len(self._garbled) > sum(not word.isascii() for word in self._words):
            raise self._source.fail(
                f", {self._garbled[0]}: not valid {self._encoding} text; name its encoding with --encoding "
                "(in Python, encoding=), for example cp1252"
            )
        if self._repaired:
            warn(
                f"{self._source.path}: {self._repaired:,} word(s) are cut or otherwise not valid {self._encoding}; "
                "their bad bytes became U+FFFD. If the file has another encoding, name it"
            )
        return self._words
