"""Parse the plain rows of word2vec's text format: a word without spaces, then decimal numbers.

Any other row is marked, and `word2vec_text` reads it in Python.
"""

import numpy as np

from multivec.base.system.compiler import inlined, kernel

_POWERS_OF_TEN = np.array([float(10**power) for power in range(64)])
_LARGEST = float(np.finfo(np.float32).max)
_FULL_MANTISSA = 10**17  # Once the mantissa is this large, further digits cannot change a float32.
_MAX_EXPONENT_DIGITS = 4
_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"\t\n\r +-.09e"
_ONE = np.uint64(1)  # With unsigned positions, Numba need not test for a negative index.


@inlined
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _CR)


@inlined
def _parse_number(data: np.ndarray, cursor: np.uint64) -> tuple[float, np.uint64]:
    """Return the number at a position, and where it ends. Infinity stands for nan, inf, bad text or a huge exponent."""
    negative = data[cursor] == _MINUS
    cursor += np.uint64(negative | (data[cursor] == _PLUS))
    mantissa = scale = count = 0  # The value is mantissa * 10**scale, and `count` is how many digits were read.
    while _ZERO <= data[cursor] <= _NINE and mantissa < _FULL_MANTISSA:
        mantissa, count, cursor = 10 * mantissa + (data[cursor] - _ZERO), count + 1, cursor + _ONE
    if data[cursor] == _POINT:
        cursor += _ONE
        while _ZERO <= data[cursor] <= _NINE:
            if mantissa < _FULL_MANTISSA:
                mantissa, scale = 10 * mantissa + (data[cursor] - _ZERO), scale - 1
            count, cursor = count + 1, cursor + _ONE
    if count and data[cursor] | 32 == _E:  # Setting bit 5 turns E into e.
        cursor += _ONE
        sign = -1 if data[cursor] == _MINUS else 1
        cursor += np.uint64((data[cursor] == _MINUS) | (data[cursor] == _PLUS))
        exponent = count = 0  # From here on, `count` is of the exponent's digits, which must not be missing either.
        while _ZERO <= data[cursor] <= _NINE and count < _MAX_EXPONENT_DIGITS:
            exponent, count, cursor = 10 * exponent + (data[cursor] - _ZERO), count + 1, cursor + _ONE
        scale += sign * exponent
    if count == 0 or abs(scale) >= len(_POWERS_OF_TEN):
        return np.inf, cursor
    value = mantissa / _POWERS_OF_TEN[-scale] if scale < 0 else mantissa * _POWERS_OF_TEN[scale]
    return (-value if negative else value), cursor


@kernel
def parse_rows(data: np.ndarray, starts: np.ndarray, values: np.ndarray, word_ends: np.ndarray) -> None:
    """Fill a row of `values` for each line of `data`. Line i begins at byte `starts[i]`, and must end in LF.

    `word_ends` receives the position at which each line's word ends, or -1 if the line is not a plain row.
    """
    for line in range(len(word_ends)):
        cursor = np.uint64(starts[line])
        while data[cursor] > _SPACE:
            cursor += _ONE
        word_end, column = np.int64(cursor), 0
        while _is_blank(data[cursor]):
            while _is_blank(data[cursor]):
                cursor += _ONE
            if data[cursor] == _LF:
                break
            value, cursor = _parse_number(data, cursor)
            if column == values.shape[1] or abs(value) > _LARGEST:
                column = -1
                break
            values[line, column] = value
            column += 1
        is_plain = column == values.shape[1] and data[cursor] == _LF and word_end > starts[line]
        word_ends[line] = word_end if is_plain else -1
