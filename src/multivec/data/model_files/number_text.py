"""Format a matrix as text, exactly as `%.9g` would (`%.5g` for float16), but without a Python call for each number.

Nearly all the numbers of a vector are between 0.0001 and 10 in size. Such a number is written into a cell of 16 bytes,
as a separator, a sign, one digit, a point and 12 decimals. A byte that is not needed, such as a trailing zero, is NUL.
Deleting the NULs then gives the text.
"""

from functools import cache

import numpy as np

_DECIMALS = 12  # enough for nine significant digits of 0.0001
_GROUP_DIGITS = 4  # The decimals are looked up in groups of this many.
_GROUP_VALUES = 10**_GROUP_DIGITS
_CELL = np.dtype([("separator", "S1"), ("number", "S15")])
_POWERS_OF_TEN = 10 ** np.arange(_DECIMALS + 1)


def format_rows(matrix: np.ndarray, separator: str) -> list[bytes]:
    """Return the text of each row of a float32 or float16 matrix, without a line break. It reads back exactly."""
    digits = 5 if matrix.dtype == np.float16 else 9
    numbers = matrix.astype(np.float64).ravel()
    sizes = np.abs(numbers)
    is_usual = (sizes >= 1e-4) & (sizes < 10) | (sizes == 0)
    cells = _cells(_fixed_point(np.where(is_usual, sizes, 0), digits), np.signbit(numbers))
    cells["number"][~is_usual] = [b"%.*g" % (digits, number) for number in numbers[~is_usual].tolist()]
    cells["separator"] = separator.encode()
    cells["separator"][:: matrix.shape[1]] = b"\n"
    return cells.tobytes().translate(None, b"\0").split(b"\n")[1:]


def _fixed_point(sizes: np.ndarray, digits: int) -> np.ndarray:
    """Round to this many significant digits, and give the results as integers in units of the last decimal."""
    leading_zeros = sum((sizes < bound).view(np.int8) for bound in (1, 0.1, 0.01, 0.001))
    decimals = np.intp(digits - 1) + leading_zeros
    # A float32 times 10 ** 12 or less is exact in float64, so this rounds as printf does.
    rounded = np.rint(sizes * _POWERS_OF_TEN[decimals]).astype(np.int64)
    return rounded * _POWERS_OF_TEN[_DECIMALS - decimals]


def _cells(fixed_point: np.ndarray, is_negative: np.ndarray) -> np.ndarray:
    """Write each number into a cell, from its last group of decimals to its sign. The separators are left empty."""
    groups = np.empty((len(fixed_point), 1 + _DECIMALS // _GROUP_DIGITS), f"S{_GROUP_DIGITS}")
    has_later_digits = np.zeros(len(fixed_point), bool)
    for column in range(groups.shape[1] - 1, 0, -1):
        earlier = fixed_point // _GROUP_VALUES
        group = fixed_point - earlier * _GROUP_VALUES
        groups[:, column] = _group_texts().take(group + _GROUP_VALUES * has_later_digits)
        has_later_digits |= group > 0
        fixed_point = earlier
    starts = [f"\0{sign}{digit}{point}" for point in ("", ".") for sign in ("", "-") for digit in range(10)]
    groups[:, 0] = np.array(starts, groups.dtype).take(fixed_point + 10 * is_negative + 20 * has_later_digits)
    return groups.view(_CELL).ravel()


@cache
def _group_texts() -> np.ndarray:
    """List the text of each group of decimals without its trailing zeros, and then of each with them."""
    texts = [f"{group:0{_GROUP_DIGITS}}" for group in range(_GROUP_VALUES)]
    return np.array([text.rstrip("0") for text in texts] + texts, f"S{_GROUP_DIGITS}")
