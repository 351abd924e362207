"""Checks of the arguments that several jobs take."""

import math
import numbers
from typing import TypeGuard

from multivec.base.errors import InputError


def is_integer(value: object) -> TypeGuard[int]:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def check_count(name: str, value: object) -> None:
    if not is_integer(value) or value < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")


def check_limit(limit: object) -> None:
    if limit is not None:
        check_count("limit", limit)


def check_threshold(threshold: object) -> None:
    if threshold is not None and (not isinstance(threshold, numbers.Real) or math.isnan(threshold)):
        raise InputError(f"threshold must be a number, not {threshold!r}")
