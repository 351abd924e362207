"""Words as UTF-8 bytes in arrays, and a hash table that numbers them without Python objects or the GIL."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types

from multivec.base.system.compiler import inlined, intrinsic, kernel

PADDING = 16  # bytes that follow the last word, since a word is read 16 bytes at a time
LINE_FEED = 10

_u = np.uint64  # an unsigned index spares Numba's test for a negative one
_ODD = _u(0x9E3779B97F4A7C15), _u(0xD6E8FEB86659FD93)
_MASKS = np.array([[256 ** min(size, 8) - 1, 256 ** max(size - 8, 0) - 1] for size in range(17)], _u)


class Words(NamedTuple):
    """Word i is data[begins[i] : ends[i]]. In packed words, each is followed by a line feed and then the next."""

    data: np.ndarray  # uint8
    begins: np.ndarray  # int64
    ends: np.ndarray

    @classmethod
    def packed(cls, data: np.ndarray, ends: np.ndarray) -> "Words":
        return cls(data, np.concatenate([[0], ends + 1])[:-1], ends)

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Words":
        data = np.frombuffer(bytearray("\n".join([*strings, " " * PADDING]), "utf-8", "surrogatepass"), np.uint8)
        ends = np.flatnonzero(data == LINE_FEED)
        if len(ends) != len(strings):  # a token from a list may hold a line feed of its own
            ends = np.cumsum([len(string.encode(errors="surrogatepass")) + 1 for string in strings]) - 1
        return cls.packed(data, ends)

    @property
    def size(self) -> int:
        return len(self.ends)

    def take(self, chosen: np.ndarray) -> "Words":
        return Words(self.data, self.begins[chosen], self.ends[chosen])

    def text(self) -> str:
        """Packed words, one a line."""
        return str(self.data[: self.ends[-1] + 1].data, "utf-8", "surrogatepass") if self.size else ""

    def strings(self) -> list[str]:
        """Packed words, as a list."""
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
    """Numbers distinct words from 0 as they arrive. Any number of threads may `find` while none adds."""

    def __init__(self, room: int = 8192) -> None:
        self.size = 0
        self._data = np.empty(16 * room + PADDING, np.uint8)
        self._begins = np.zeros(1, np.int64)
        self._make_room(room)

    @classmethod
    def of(cls, *distinct: Words) -> "WordTable":
        table = cls(sum(words.size for words in distinct) + 1)
        for words in distinct:
            table.add(words)
        return table

    @property
    def words(self) -> Words:
        """Packed, in the order of their numbers."""
        begins = self._begins[: self.size + 1]
        return Words(self._data[: begins[-1] + PADDING], begins[:-1], begins[1:] - 1)

    @property
    def spelling_bytes(self) -> int:
        return int(self._begins[self.size])

    def add(self, words: Words) -> np.ndarray:
        ids = np.empty(words.size, np.int32)
        done = self._intern(words, ids, 0, add=True)
        while done < words.size:
            if self.size == len(self._begins) - 1:
                self._make_room(2 * self.size)
            else:
                more = np.empty(2 * len(self._data) + words.ends[done] - words.begins[done], np.uint8)
                more[: len(self._data)] = self._data
                self._data = more
            done = self._intern(words, ids, done, add=True)
        return ids

    def find(self, words: Words) -> np.ndarray:
        """Like `add`, but a new word gets -1."""
        ids = np.empty(words.size, np.int32)
        self._intern(words, ids, 0, add=False)
        return ids

    def _intern(self, words: Words, ids: np.ndarray, first: int, *, add: bool) -> int:
        done, self.size = _intern(*words, ids, first, add, self._slots, self._data, self._begins, self.size)
        return done

    def _make_room(self, room: int) -> None:
        held = self.words
        self._slots = np.full(1 << (2 * room).bit_length(), -1, np.int32)
        self._begins = np.zeros(room + 1, np.int64)
        self.size = 0
        self.add(held)  # each word is copied onto itself


@intrinsic
def _load(_context: Any, data: Any, offset: Any) -> Any:
    """Eight bytes from any offset."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])
        return builder.load(builder.bitcast(address, args[1].type.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@inlined
def _sixteen(data: np.ndarray, begin: int, length: int) -> tuple[np.uint64, np.uint64]:
    """Up to 16 bytes, filled up with zeros. Nearly every word fits, so its length causes no branch."""
    size = _u(length if length < 16 else 16)
    return _load(data, begin) & _MASKS[size, 0], _load(data, begin + 8) & _MASKS[size, 1]


@inlined
def _hash(data: np.ndarray, begin: int, length: int) -> np.uint64:
    state, offset = _u(length), 0
    while True:
        low, high = _sixteen(data, begin + offset, length - offset)
        state = (state * _ODD[1] ^ low) * _ODD[0]
        state = (state ^ state >> _u(32) ^ high) * _ODD[1]
        state ^= state >> _u(32)
        offset += 16
        if offset >= length:
            return state


@inlined
def _equal(data: np.ndarray, begin: int, other: np.ndarray, other_begin: int, length: int) -> bool:
    offset = 0
    while True:
        low, high = _sixteen(data, begin + offset, length - offset)
        other_low, other_high = _sixteen(other, other_begin + offset, length - offset)
        if (low ^ other_low) | (high ^ other_high):
            return False
        offset += 16
        if offset >= length:
            return True


@kernel
def _hash_all(data: np.ndarray, begins: np.ndarray, ends: np.ndarray, hashes: np.ndarray) -> None:
    for i in range(len(begins)):
        hashes[i] = _hash(data, begins[i], ends[i] - begins[i])


@kernel
def _intern(
    data: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
    first: int,
    add: bool,
    slots: np.ndarray,
    held: np.ndarray,
    held_begins: np.ndarray,
    size: int,
) -> tuple[int, int]:
    """Number the words from `first` on. Returns where it stopped, early if the table is full, and the table's size."""
    last_slot = _u(len(slots) - 1)
    for i in range(first, len(begins)):
        begin = begins[_u(i)]
        length = ends[_u(i)] - begin
        slot = _hash(data, begin, length) & last_slot
        while slots[slot] >= 0:
            at = held_begins[_u(slots[slot])]
            if held_begins[_u(slots[slot] + 1)] - at == length + 1 and _equal(data, begin, held, at, length):
                break
            slot = (slot + _u(1)) & last_slot
        if add and slots[slot] < 0:
            at = held_begins[size]
            if size == len(held_begins) - 1 or at + length + 1 + PADDING > len(held):
                return i, size
            for offset in range(length):
                held[at + offset] = data[begin + offset]
            held[at + length] = LINE_FEED
            held_begins[size + 1] = at + length + 1
            slots[slot] = size
            size += 1
        ids[_u(i)] = slots[slot]
    return len(begins), size
