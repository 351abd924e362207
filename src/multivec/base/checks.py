"""Checks of the arguments that several jobs take. Each raises `InputError` for a value that cannot be used."""

import math
import numbers
from typing import TypeGuard

from multivec.base.errors import InputError


def is_integer(value: object) -> TypeGuard[int]:
    """Tell whether the value is an integer of Python or NumPy. True and False do not count."""
    # The first test is only a shortcut.
    return type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))


def is_one_string(texts: object) -> TypeGuard[list[str]]:
    """Tell whether an argument for many texts is a list of exactly one string, which can take a short path."""
    return type(texts) is list and len(texts) == 1 and type(texts[0]) is str


def check_count(name: str, value: object) -> None:
    """Require a positive integer. `name` is the argument's name, for the message."""
    if not is_integer(value) or value < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")


def check_limit(limit: object) -> None:
    """Require a positive integer or None."""
    if limit is not None:
        check_count("limit", limit)


def check_threshold(threshold: object) -> None:
    """Require a number other than NaN, or None."""
    if threshold is not None and (not isinstance(threshold, numbers.Real) or math.isnan(threshold)):
        raise InputError(f"threshold must be a number, not {threshold!r}")
