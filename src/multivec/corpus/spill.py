"""The scratch files of one side of a corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from multivec.corpus.counting import Tally
from multivec.corpus.encoded import Side
from multivec.errors import InputError
from multivec.text.interning import Words, WordTable
from multivec.text.lines import Lines


class Spilled(NamedTuple):
    """A block's words, and the run of tokens that refer to them."""

    tally: Tally
    first: int
    size: int


class Spill:
    """Tokens are first written with each block's own numbers, and renumbered in place once all words are counted.

    Files are written, not mapped: a full disk is then an error, where a mapped page would kill the process.
    """

    def __init__(self, folder: Path, name: str, lang: str, *, linked: bool) -> None:
        self.lang, self.lines, self.tokens, self.blocks = lang, 0, 0, 0
        self._stem, self._linked = folder / name, linked
        for kind in ("tokens", "starts", "links", "words"):
            self._write(kind, "wb", *([np.zeros(1, np.int64)] if kind == "starts" else []))

    def append(self, tally: Tally, tokens: np.ndarray, starts: np.ndarray, links: np.ndarray | None) -> None:
        header = np.array([tally.words.size, len(tally.words.data), self.tokens, len(tokens)], np.int64)
        self._write("words", "ab", header, tally.words.data, tally.words.ends, tally.counts.ravel())
        self._write("tokens", "ab", tokens)
        self._write("starts", "ab", starts[1:] + self.tokens)
        if links is not None:
            self._write("links", "ab", links)
        self.lines += len(starts) - 1
        self.tokens += len(tokens)
        self.blocks += 1

    def __iter__(self) -> Iterator[Spilled]:
        with self._open("words", "rb") as file:
            for _ in range(self.blocks):
                words, spelling_bytes, first, size = _read(file, 4, np.int64).tolist()
                packed = Words.packed(_read(file, spelling_bytes, np.uint8), _read(file, words, np.int64))
                yield Spilled(Tally(packed, _read(file, 2 * words, np.int64).reshape(words, 2)), first, size)

    def renumber(self, vocabulary: WordTable, block: Spilled) -> None:
        """Any thread may call this."""
        with self._open("tokens", "r+b") as file:
            file.seek(4 * block.first)
            tokens = vocabulary.find(block.tally.words).take(_read(file, block.size, np.int32))
            file.seek(4 * block.first)
            file.write(tokens.data)

    def finish(self) -> Side:
        self._path("words").unlink()
        links = self._map("links", np.int32) if self._linked else None
        return Side(self.lang, Lines(self._map("tokens", np.int32), self._map("starts", np.int64)), links)

    def _path(self, kind: str) -> Path:
        return self._stem.with_suffix(f".{kind}")

    def _map(self, kind: str, dtype: type[np.integer]) -> np.ndarray:
        if self._path(kind).stat().st_size == 0:  # which cannot be mapped
            return np.frombuffer(b"", dtype)
        return np.memmap(self._path(kind), dtype, "r")

    def _write(self, kind: str, mode: str, *arrays: np.ndarray) -> None:
        with self._open(kind, mode) as file:
            file.writelines(array.data for array in arrays)

    @contextmanager
    def _open(self, kind: str, mode: str) -> Iterator[IO[bytes]]:
        try:
            with self._path(kind).open(mode) as file:
                yield file
        except OSError as error:
            raise InputError(
                f"cannot keep scratch files in {self._stem.parent}: {error.strerror}; "
                "free some space, or name another folder with the scratch setting (--scratch)"
            ) from error


def _read(file: Any, size: int, dtype: type[np.integer]) -> np.ndarray:
    array = np.empty(size, dtype)
    if file.readinto(array) != array.nbytes:
        raise OSError(0, "a file was cut short")
    return array
