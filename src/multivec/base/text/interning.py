"""String interning in arrays: words as UTF-8 bytes, and a hash table that gives each distinct word an id.

The table uses open addressing with linear probing. It holds no Python objects, so its kernels run without the GIL.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types

from multivec.base.system.compiler import inlined, intrinsic, kernel

PADDING = 16  # This many bytes must follow the last word, since words are read 16 bytes at a time.
LINE_FEED = 10

_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.
# The hash mixes with these odd numbers. It orders words of equal count, so changing it would change seeded models.
_MULTIPLIERS = _u(0x9E3779B97F4A7C15), _u(0xD6E8FEB86659FD93)
# Row n holds the two masks that keep the first n of 16 bytes.
_MASKS = np.array([[256 ** min(size, 8) - 1, 256 ** max(size - 8, 0) - 1] for size in range(17)], _u)


class Words(NamedTuple):
    """A list of words in one array of bytes. Word i is `data[begins[i] : ends[i]]`.

    The words are *packed* if they lie in order from the start of `data`, with one line feed after each.
    """

    data: np.ndarray  # uint8
    begins: np.ndarray  # int64
    ends: np.ndarray  # int64

    @classmethod
    def packed(cls, data: np.ndarray, ends: np.ndarray) -> "Words":
        """Describe packed words by their ends. Each word begins after the line feed of the one before."""
        return cls(data, np.concatenate([[0], ends + 1])[:-1], ends)

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Words":
        """Encode and pack strings."""
        data = np.frombuffer(bytearray("\n".join([*strings, " " * PADDING]), "utf-8", "surrogatepass"), np.uint8)
        ends = np.flatnonzero(data == LINE_FEED)
        if len(ends) != len(strings):  # A token from a token list may contain a line feed.
            ends = np.cumsum([len(string.encode(errors="surrogatepass")) + 1 for string in strings]) - 1
        return cls.packed(data, ends)

    @property
    def size(self) -> int:
        return len(self.ends)

    def take(self, indices: np.ndarray) -> "Words":
        return Words(self.data, self.begins[indices], self.ends[indices])

    def text(self) -> str:
        """Decode packed words into one string, with a word on each line."""
        return str(self.data[: self.ends[-1] + 1].data, "utf-8", "surrogatepass") if self.size else ""

    def strings(self) -> list[str]:
        """Decode packed words into a list."""
        *strings, _ = self.text().split("\n")
        if len(strings) == self.size:
            return strings
        spans = zip(self.begins, self.ends, strict=True)
        return [str(self.data[begin:end].data, "utf-8", "surrogatepass") for begin, end in spans]

    def hashes(self) -> np.ndarray:
        hashes = np.empty(self.size, _u)
        _hash_all(*self, hashes)
        return hashes


class WordTable:
    """Gives distinct words ids from 0, in order of arrival. Threads may call `find` at once while none calls `add`."""

    def __init__(self, capacity: int = 8192) -> None:
        self.size = 0
        self._data = np.empty(16 * capacity + PADDING, np.uint8)  # the packed words; it grows if they need more room
        self._begins = np.zeros(1, np.int64)  # where each word begins in `_data`, and then where the next one will
        self._rebuild(capacity)

    @classmethod
    def of(cls, *distinct: Words) -> "WordTable":
        """Make a table that has just enough capacity for these words."""
        table = cls(sum(words.size for words in distinct) + 1)
        for words in distinct:
            table.add(words)
        return table

    @property
    def words(self) -> Words:
        """The table's words, packed in the order of their ids."""
        begins = self._begins[: self.size + 1]
        return Words(self._data[: begins[-1] + PADDING], begins[:-1], begins[1:] - 1)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The last three arguments of `slot_of`."""
        return self._slots, self._data, self._begins

    @property
    def spelling_bytes(self) -> int:
        """The memory that the words' bytes take."""
        return int(self._begins[self.size])

    def add(self, words: Words) -> np.ndarray:
        """Return each word's id, and give the next free id to each new word."""
        ids = np.empty(words.size, np.int32)
        done = self._intern(words, ids, 0, add=True)
        while done < words.size:  # The kernel stopped because the slots or the bytes ran out.
            capacity = len(self._begins) - 1
            if self.size == capacity:
                self._rebuild(2 * self.size)
            else:
                larger = np.empty(2 * len(self._data) + words.ends[done] - words.begins[done], np.uint8)
                larger[: len(self._data)] = self._data
                self._data = larger
            done = self._intern(words, ids, done, add=True)
        return ids

    def find(self, words: Words) -> np.ndarray:
        """Return each word's id, or -1 if the table lacks it."""
        ids = np.empty(words.size, np.int32)
        self._intern(words, ids, 0, add=False)
        return ids

    def _intern(self, words: Words, ids: np.ndarray, first: int, *, add: bool) -> int:
        done, self.size = _intern(*words, ids, first, add, *self.arrays, self.size)
        return done

    def _rebuild(self, capacity: int) -> None:
        """Make room for `capacity` words, with a power of two of slots that they fill less than half of."""
        words = self.words
        self._slots = np.full(1 << (2 * capacity).bit_length(), -1, np.int32)
        self._begins = np.zeros(capacity + 1, np.int64)
        self.size = 0
        self.add(words)  # Each word's bytes are copied onto themselves.


@intrinsic
def _load_8_bytes(_context: Any, data: Any, offset: Any) -> Any:
    """Load eight bytes from an offset that need not be aligned."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])
        return builder.load(builder.bitcast(address, args[1].type.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@inlined
def _load_16_bytes(data: np.ndarray, begin: int, length: int) -> tuple[np.uint64, np.uint64]:
    """Load up to 16 bytes, padded with zeros. Nearly every word fits, so its length causes no branch."""
    size = _u(length if length < 16 else 16)
    return _load_8_bytes(data, begin) & _MASKS[size, 0], _load_8_bytes(data, begin + 8) & _MASKS[size, 1]


@inlined
def hash_bytes(data: np.ndarray, begin: int, length: int) -> np.uint64:
    state, offset = _u(length), 0
    while True:
        low, high = _load_16_bytes(data, begin + offset, length - offset)
        state = (state * _MULTIPLIERS[1] ^ low) * _MULTIPLIERS[0]
        state = (state ^ state >> _u(32) ^ high) * _MULTIPLIERS[1]
        state ^= state >> _u(32)
        offset += 16
        if offset >= length:
            return state


@inlined
def _equal(data: np.ndarray, begin: int, other: np.ndarray, other_begin: int, length: int) -> bool:
    offset = 0
    while True:
        low, high = _load_16_bytes(data, begin + offset, length - offset)
        other_low, other_high = _load_16_bytes(other, other_begin + offset, length - offset)
        if (low ^ other_low) | (high ^ other_high):
            return False
        offset += 16
        if offset >= length:
            return True


@inlined
def slot_of(
    data: np.ndarray, begin: int, length: int, slots: np.ndarray, table_data: np.ndarray, table_begins: np.ndarray
) -> np.uint64:
    """Find the slot that holds a word's id, or else the free slot where it belongs."""
    slot_mask = _u(len(slots) - 1)
    slot = hash_bytes(data, begin, length) & slot_mask
    while slots[slot] >= 0:
        start = table_begins[_u(slots[slot])]
        same_length = table_begins[_u(slots[slot] + 1)] - start == length + 1  # with the line feed
        if same_length and _equal(data, begin, table_data, start, length):
            break
        slot = (slot + _u(1)) & slot_mask
    return slot


@kernel
def _hash_all(data: np.ndarray, begins: np.ndarray, ends: np.ndarray, hashes: np.ndarray) -> None:
    for i in range(len(begins)):
        hashes[i] = hash_bytes(data, begins[i], ends[i] - begins[i])


@kernel
def _intern(
    data: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
    first: int,
    add: bool,
    slots: np.ndarray,
    table_data: np.ndarray,
    table_begins: np.ndarray,
    size: int,
) -> tuple[int, int]:
    """Write the ids of the words from `first` on into `ids`. A slot holds a word's id, or -1 if it is free.

    Returns:
        The index at which it stopped, which is early if the table is full, and the table's new size.
    """
    for i in range(first, len(begins)):
        begin = begins[_u(i)]
        length = ends[_u(i)] - begin
        slot = slot_of(data, begin, length, slots, table_data, table_begins)
        if add and slots[slot] < 0:
            start = table_begins[size]
            if size == len(table_begins) - 1 or start + length + 1 + PADDING > len(table_data):
                return i, size
            for offset in range(length):
                table_data[start + offset] = data[begin + offset]
            table_data[start + length] = LINE_FEED
            table_begins[size + 1] = start + length + 1
            slots[slot] = size
            size += 1
        ids[_u(i)] = slots[slot]
    return len(begins), size
