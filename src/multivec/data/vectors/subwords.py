"""Character n-grams, which give a vector to an unseen word (Bojanowski et al., 2017).

A word is wrapped in < and >, and its n-grams are all the substrings from `shortest` to `longest` characters, except a
bracket alone. An unseen word's vector is the mean of its n-grams' vectors. The n-grams are hashed exactly as fastText
hashes them, with 32-bit FNV-1a over signed bytes, so the same classes serve its models and ours.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multivec.base.sorting import quick_argsort
from multivec.base.text.lines import Lines
from multivec.base.text.patterns import HAN
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Stored

MOST_CHARACTERS = 1000  # Only this many characters of a word are hashed, since each takes about 90 bytes of memory.
_FEW_WORDS = 4  # Up to this many words are faster one by one than in arrays.
_BLOCK_ROWS = 16_384  # About this many n-gram vectors are gathered at a time.
_SAMPLE_WORDS = 1000  # A vocabulary's first words, this many, decide whether it consists of codes.
_CODE = re.compile(r"\d(?![^\W\d_])|\d\D*\d")  # A code has a digit that no letter follows, or two digits.
FNV_OFFSET = np.uint32(2166136261)
FNV_PRIME = np.uint32(16777619)


def is_code(word: str) -> bool:
    """Tell whether a word is a code, such as SKU-3, a7f9 or 2024. One digit before a letter, as in 3d, is spelling."""
    return not word.isalpha() and bool(_CODE.search(word[:MOST_CHARACTERS]))


def mostly_codes(words: Sequence[str]) -> bool:
    """Tell whether most of a vocabulary's first words are codes."""
    sample = words[:_SAMPLE_WORDS]
    return 2 * sum(map(is_code, sample)) > len(sample)


def hash_ngrams(words: Sequence[str], shortest: int, longest: int, han: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Hash all the n-grams of some words. With `han`, each Han character is also an n-gram.

    Returns:
        For each n-gram, the index of its word (these ascend), and its hash.
    """
    wrapped = [f"<{word[:MOST_CHARACTERS]}>" for word in words]
    lengths = np.fromiter(map(len, wrapped), np.int64, len(wrapped))
    text = "".join(wrapped)
    data = np.frombuffer(text.encode(errors="surrogatepass"), np.int8)

    # These four arrays have an entry for each character.
    offsets = np.flatnonzero(data.view(np.uint8) & 0xC0 != 0x80)  # In UTF-8, a byte 10xxxxxx continues a character.
    widths = np.diff(offsets, append=len(data))
    word_ids = np.repeat(np.arange(len(wrapped)), lengths)
    to_word_end = np.cumsum(lengths)[word_ids] - np.arange(len(word_ids))  # counting the character itself

    # Column n - 1 is for the n-gram that starts at each character. Each round extends all hashes by one character.
    sizes = range(1, min(longest, int(lengths.max(initial=0))) + 1)
    hashes = np.empty((len(word_ids), len(sizes)), np.uint32)
    is_ngram = np.zeros(hashes.shape, bool)
    running = np.full(len(word_ids), FNV_OFFSET)
    for size in sizes:
        _extend_hashes(running[: len(running) - size + 1], data, offsets[size - 1 :], widths[size - 1 :])
        hashes[:, size - 1] = running
        if size >= max(shortest, 2):
            is_ngram[:, size - 1] = to_word_end >= size
        elif size >= shortest:  # Of single characters, the two brackets are left out.
            is_ngram[:, 0] = (to_word_end > 1) & (to_word_end < lengths[word_ids])
    if han and len(sizes) and (widths > 2).any():  # A Han character has at least three bytes.
        is_ngram[[match.start() for match in re.finditer(f"[{HAN}]", text)], 0] = True
    return np.repeat(word_ids, is_ngram.sum(axis=1)), hashes[is_ngram]


def hash_word(data: bytes) -> int:
    """Hash one word or n-gram as fastText does."""
    state, prime = int(FNV_OFFSET), int(FNV_PRIME)
    for byte in memoryview(data).cast("b"):
        state = (state ^ byte) * prime & 0xFFFFFFFF
    return state


def _extend_hashes(states: np.ndarray, data: np.ndarray, offsets: np.ndarray, widths: np.ndarray) -> None:
    """Feed one more character to each hash, in place. The character has `widths` bytes from `offsets` in `data`."""
    for byte in range(int(widths.max())):
        active = np.flatnonzero(widths > byte) if byte else slice(None)
        states[active] = (states[active] ^ data[offsets[active] + byte].astype(np.uint32)) * FNV_PRIME


def _hash_ascii_ngrams(word: str, shortest: int, longest: int) -> list[int]:
    """Do what `hash_ngrams` does for one ASCII word, which is too little work for arrays."""
    wrapped, hashes, prime = f"<{word[:MOST_CHARACTERS]}>".encode(), [], int(FNV_PRIME)
    for start in range(len(wrapped)):
        state = int(FNV_OFFSET)
        for size, byte in enumerate(wrapped[start : start + longest], 1):
            state = (state ^ byte) * prime & 0xFFFFFFFF
            if size >= shortest and (size > 1 or 0 < start < len(wrapped) - 1):  # A bracket alone is no n-gram.
                hashes.append(state)
    return hashes


@dataclass(frozen=True, eq=False)
class NgramIndex:
    """Maps the character n-grams of words to rows of a matrix."""

    size: int  # the number of rows
    shortest: int
    longest: int
    hashes: np.ndarray | None = None  # uint32, ascending: each row's hash. If None, the row is the hash modulo `size`.
    han: bool = False  # whether each Han character is an n-gram too
    codes: bool = True  # whether codes have n-grams, which make SKU-1234 look like SKU-1235

    def hashed(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the result of `hash_ngrams` under this index's settings."""
        word_ids, hashes = hash_ngrams(words, self.shortest, self.longest, self.han)
        if self.codes:
            return word_ids, hashes
        kept = ~np.fromiter(map(is_code, words), bool, len(words))[word_ids]
        return word_ids[kept], hashes[kept]

    def rows(self, words: Sequence[str]) -> Lines:
        """Return a line for each word, with the rows of its known n-grams."""
        word_ids, hashes = self.hashed(words if self.size else [])
        rows, known = np.empty(len(hashes), np.int32), np.empty(len(hashes), bool)
        order = quick_argsort(hashes)  # Searching in ascending order is much faster.
        rows[order], known[order] = self.find(hashes[order])
        return Lines(rows[known], np.searchsorted(word_ids[known], np.arange(len(words) + 1)))

    def rows_of(self, word: str) -> np.ndarray:
        """Return the rows of one word's known n-grams."""
        if self.size and word.isascii() and word.isalpha():
            rows, known = self.find(np.array(_hash_ascii_ngrams(word, self.shortest, self.longest), np.uint32))
            return rows[known]
        return self.rows([word]).tokens if self.codes or not is_code(word) else np.empty(0, np.int32)

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each hash's row, and whether it has one. A hash without one gets some other valid row."""
        if self.hashes is None:
            return hashes % np.uint32(max(self.size, 1)), np.ones(len(hashes), bool)
        rows = self.hashes[:-1].searchsorted(hashes)  # Leaving out the last hash keeps every result a valid row.
        return rows, self.hashes[rows] == hashes


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of character n-grams. All the languages that were trained together share them."""

    index: NgramIndex
    vectors: Storage

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """Return each word's mean n-gram vector, or zeros if it has no known n-gram.

        This does not use `pool`, because asking about words must not import Numba.
        """
        means = np.zeros((len(words), self.vectors.dim), np.float32)
        if len(words) <= _FEW_WORDS:
            for mean, rows in zip(means, map(self.index.rows_of, words), strict=True):
                mean[:] = np.add.reduce(self.vectors[rows]) / max(len(rows), 1)
            return means
        # Words with the same number of n-grams form a rectangular array, which NumPy averages in one step.
        ngrams = self.index.rows(words)
        for count in np.unique(ngrams.lengths[ngrams.lengths > 0]):
            group = np.flatnonzero(ngrams.lengths == count)
            for batch in np.array_split(group, min(len(group), 1 + len(group) * count // _BLOCK_ROWS)):
                rows = ngrams.tokens[ngrams.starts[batch, None] + np.arange(count)]
                means[batch] = self.vectors[rows].mean(axis=1)
        return means

    def facts(self) -> dict[str, int | bool]:
        """Return the keyword arguments that `restore` needs, for the file's metadata."""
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
