"""Hash the character n-grams of a packed word within a kernel. `subwords.py` defines the n-grams and their hashes."""

import numpy as np

from multivec.base.system.compiler import inlined
from multivec.base.text.patterns import HAN
from multivec.data.vectors.subwords import FNV_OFFSET, FNV_PRIME, MOST_CHARACTERS

# The first and the last code point of each range of Han characters.
_HAN_RANGES = np.array([ord(char) for char in HAN if char != "-"]).reshape(-1, 2)
_OPENING, _CLOSING = b"<>"

_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


@inlined
def _continues_character(byte: int) -> bool:
    return byte & 0xC0 == 0x80  # in UTF-8


@inlined
def _is_han(data: np.ndarray, at: int) -> bool:
    """Tell whether the character that starts at this byte is Han. Those have three bytes or four."""
    if data[at] < 0xE0:
        return False
    code_point = (data[at] & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
    if data[at] >= 0xF0:
        code_point = code_point << 6 | data[at + 3] & 0x3F
    is_han = False
    for row in range(len(_HAN_RANGES)):
        is_han |= _HAN_RANGES[row, 0] <= code_point <= _HAN_RANGES[row, 1]
    return is_han


@inlined
def write_ngram_hashes(
    data: np.ndarray, begin: int, end: int, shortest: int, longest: int, han: bool, hashes: np.ndarray, first: int
) -> int:
    """Write the hashes of `hash_ngrams` for `data[begin:end]` from `hashes[first]` on, and return how many there are.

    The word is wrapped in < and >, which stand in for the bytes before and after it.
    """
    character_count = 0
    for at in range(begin, end if end - begin > MOST_CHARACTERS else begin):
        character_count += not _continues_character(data[at])
        if character_count > MOST_CHARACTERS:
            end = at
            break
    count = 0
    for start in range(begin - 1, end):
        if start >= begin and _continues_character(data[_u(start)]):
            continue
        state, size, at = FNV_OFFSET, 0, start
        while size < longest and at <= end:
            byte = _OPENING if at < begin else _CLOSING if at == end else np.int8(data[_u(at)])
            state = np.uint32((state ^ np.uint32(byte)) * FNV_PRIME)
            at += 1
            if at >= end or not _continues_character(data[_u(at)]):
                size += 1
                if (
                    size >= shortest
                    if size > 1
                    else start >= begin and (shortest < 2 or (han and _is_han(data, start)))
                ):
                    hashes[_u(first + count)] = state
                    count += 1
    return count
