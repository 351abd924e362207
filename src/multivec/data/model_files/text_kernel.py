"""The compiled parser of plain rows: a word, then decimal numbers. Any other line is left to `word2vec_text`."""

import numpy as np

from multivec.base.system.compiler import inlined, kernel

_POWERS = np.array([float(10**power) for power in range(64)])
_LARGEST = float(np.finfo(np.float32).max)
_FULL = 10**17  # further digits are far below a float32's last
_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"\t\n\r +-.09e"
_ONE = np.uint64(1)  # with unsigned positions, indexing needs no test for negative ones


@inlined
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _CR)


@inlined
def _number(data: np.ndarray, at: np.uint64) -> tuple[float, np.uint64]:
    """The value, which is infinite if there is no ordinary number here, and where it ends."""
    negative = data[at] == _MINUS
    at += np.uint64(negative | (data[at] == _PLUS))
    digits = scale = count = 0
    while _ZERO <= data[at] <= _NINE and digits < _FULL:
        digits, count, at = 10 * digits + (data[at] - _ZERO), count + 1, at + _ONE
    if data[at] == _POINT:
        at += _ONE
        while _ZERO <= data[at] <= _NINE:
            if digits < _FULL:
                digits, scale = 10 * digits + (data[at] - _ZERO), scale - 1
            count, at = count + 1, at + _ONE
    if count and data[at] | 32 == _E:
        at += _ONE
        sign = -1 if data[at] == _MINUS else 1
        at += np.uint64((data[at] == _MINUS) | (data[at] == _PLUS))
        exponent = count = 0
        while _ZERO <= data[at] <= _NINE and count < 4:
            exponent, count, at = 10 * exponent + (data[at] - _ZERO), count + 1, at + _ONE
        scale += sign * exponent
    if count == 0 or abs(scale) >= len(_POWERS):
        return np.inf, at
    value = digits / _POWERS[-scale] if scale < 0 else digits * _POWERS[scale]
    return (-value if negative else value), at


@kernel
def parse_rows(data: np.ndarray, starts: np.ndarray, values: np.ndarray, key_ends: np.ndarray) -> None:
    """Fill a row of values for each line, and note where its word ends, or -1. Every line ends in LF."""
    for line in range(len(key_ends)):
        at = np.uint64(starts[line])
        while data[at] > _SPACE:
            at += _ONE
        key_end, column = np.int64(at), 0
        while _is_blank(data[at]):
            while _is_blank(data[at]):
                at += _ONE
            if data[at] == _LF:
                break
            value, at = _number(data, at)
            if column == values.shape[1] or abs(value) > _LARGEST:
                column = -1
                break
            values[line, column] = value
            column += 1
        is_plain = column == values.shape[1] and data[at] == _LF and key_end > starts[line]
        key_ends[line] = key_end if is_plain else -1
