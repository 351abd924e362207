"""Character n-grams, hashed as fastText hashes them, so that one table type serves its models and ours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.patterns import HAN
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Stored

_MOST_CHARACTERS = 1000  # of a word that are hashed; each takes about 90 bytes
_FEW = 4  # words, which are faster one by one
_CODE = re.compile(r"\d(?![^\W\d_])|\d\D*\d")
_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def is_code(word: str) -> bool:
    """SKU-3, a7f9 and 2024 are. One digit before a letter, as in 3d and 7abibi, is spelling."""
    return not word.isalpha() and bool(_CODE.search(word[:_MOST_CHARACTERS]))


def mostly_codes(words: Sequence[str]) -> bool:
    """By the first words of a vocabulary."""
    return 2 * sum(map(is_code, words[:1000])) > len(words[:1000])


def hash_ngrams(words: Sequence[str], shortest: int, longest: int, han: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """For every n-gram of every "<word>": the word's index (ascending) and the n-gram's 32-bit FNV-1a hash.

    With `han`, each Han character is an n-gram too.
    """
    marked = [f"<{word[:_MOST_CHARACTERS]}>" for word in words]
    lengths = np.fromiter(map(len, marked), np.int64, len(marked))
    data = np.frombuffer("".join(marked).encode(errors="surrogatepass"), np.int8)  # fastText's bytes are signed
    offsets = np.flatnonzero(data.view(np.uint8) & 0xC0 != 0x80)
    widths = np.diff(offsets, append=len(data))
    owners = np.repeat(np.arange(len(marked)), lengths)
    left = np.cumsum(lengths)[owners] - np.arange(len(owners))  # characters from each one to its word's end
    sizes = range(1, min(longest, int(lengths.max(initial=0))) + 1)
    hashes = np.empty((len(owners), len(sizes)), np.uint32)
    valid = np.zeros(hashes.shape, bool)
    running = np.full(len(owners), _FNV_OFFSET)
    for size in sizes:
        state, last, width = running[: len(running) - size + 1], offsets[size - 1 :], widths[size - 1 :]
        for byte in range(int(width.max())):
            chosen = np.flatnonzero(width > byte) if byte else slice(None)
            state[chosen] = (state[chosen] ^ data[last[chosen] + byte].astype(np.uint32)) * _FNV_PRIME
        hashes[:, size - 1] = running
        if size >= shortest:
            valid[:, size - 1] = left >= size if size > 1 else (left > 1) & (left < lengths[owners])
    if han and len(sizes) and (widths > 2).any():
        valid[[match.start() for match in re.finditer(f"[{HAN}]", "".join(marked))], 0] = True
    return np.repeat(owners, valid.sum(axis=1)), hashes[valid]


def hash_word(data: bytes) -> int:
    """FNV-1a, with fastText's signed bytes."""
    state, prime = int(_FNV_OFFSET), int(_FNV_PRIME)
    for byte in memoryview(data).cast("b"):
        state = (state ^ byte) * prime & 0xFFFFFFFF
    return state


def _hash_plain(word: str, shortest: int, longest: int) -> list[int]:
    """`hash_ngrams` for one word of ASCII letters, which is too little work for arrays."""
    marked, hashes, prime = f"<{word[:_MOST_CHARACTERS]}>".encode(), [], int(_FNV_PRIME)
    for start in range(len(marked)):
        state = int(_FNV_OFFSET)
        for size, byte in enumerate(marked[start : start + longest], 1):
            state = (state ^ byte) * prime & 0xFFFFFFFF
            if size >= shortest and (size > 1 or 0 < start < len(marked) - 1):
                hashes.append(state)
    return hashes


@dataclass(frozen=True, eq=False)
class NgramIndex:
    """Which character n-grams there are, and their rows."""

    size: int
    shortest: int
    longest: int
    hashes: np.ndarray | None = None  # uint32, ascending, one a row; without them a hash's remainder is its row
    han: bool = False
    codes: bool = True  # whether a code has n-grams; they make SKU-1234 look like SKU-1235

    def hashed(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        owners, hashes = hash_ngrams(words, self.shortest, self.longest, self.han)
        kept = slice(None) if self.codes else ~np.fromiter(map(is_code, words), bool, len(words))[owners]
        return owners[kept], hashes[kept]

    def rows(self, words: Sequence[str]) -> Lines:
        """For each word, the rows of its known n-grams."""
        owners, hashes = self.hashed(words if self.size else [])
        distinct, inverse = np.unique(hashes, return_inverse=True)  # searching in order is many times faster
        rows, known = (found[inverse] for found in self.find(distinct))
        return Lines(rows[known].astype(np.int32), np.searchsorted(owners[known], np.arange(len(words) + 1)))

    def rows_of(self, word: str) -> np.ndarray:
        if not (self.size and word.isascii() and word.isalpha()):
            return self.rows([word]).tokens if self.codes or not is_code(word) else np.empty(0, np.int32)
        rows, known = self.find(np.array(_hash_plain(word, self.shortest, self.longest), np.uint32))
        return rows[known]

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's row, and whether it has one."""
        if self.hashes is None:
            return hashes % np.uint32(max(self.size, 1)), np.ones(len(hashes), bool)
        rows = self.hashes[:-1].searchsorted(hashes)
        return rows, self.hashes[rows] == hashes


@dataclass(frozen=True, eq=False)
class Subwords:
    """Vectors of character n-grams, shared by all languages of a model."""

    index: NgramIndex
    vectors: Storage

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """Each word's mean n-gram vector; zeros for a word with no known n-gram. Not `pool`, which needs Numba."""
        total = np.zeros((len(words), self.vectors.dim), np.float32)
        if len(words) <= _FEW:
            for mean, rows in zip(total, map(self.index.rows_of, words), strict=True):
                mean[:] = np.add.reduce(self.vectors[rows]) / max(len(rows), 1)
            return total
        ngrams = self.index.rows(words)
        for size in np.unique(ngrams.lengths[ngrams.lengths > 0]):
            alike = np.flatnonzero(ngrams.lengths == size)
            for chosen in np.array_split(alike, min(len(alike), 1 + len(alike) * size // 16_384)):
                total[chosen] = self.vectors[ngrams.tokens[ngrams.starts[chosen, None] + np.arange(size)]].mean(axis=1)
        return total

    def facts(self) -> dict[str, int | bool]:
        """What `restore` needs beside the arrays."""
        return {name: getattr(self.index, name) for name in ("shortest", "longest", "han", "codes")}

    def arrays(self) -> Arrays:
        return {**self.vectors.arrays("vectors"), "hashes": self.index.hashes}

    @classmethod
    def restore(
        cls, stored: Stored, dim: int, shortest: int, longest: int, han: bool = False, codes: bool = True
    ) -> "Subwords":
        vectors = Storage.restore(stored, "vectors", None, dim)
        hashes = stored.optional("hashes", np.uint32, len(vectors))
        return cls(NgramIndex(len(vectors), int(shortest), int(longest), hashes, bool(han), bool(codes)), vectors)
