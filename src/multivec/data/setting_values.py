"""Check one setting's value against the type and the range of its field in `Settings`."""

import dataclasses
import math
import numbers
import os
from typing import Any, Literal, get_args, get_origin

from multivec.base.errors import InputError


def checked_value(setting: dataclasses.Field[Any], value: Any) -> Any:
    """Return the value in the setting's declared type, or raise an `InputError` that says what is allowed.

    The type is a `Literal`, str, bool, int or float. It may be in a union with None, or with a `Literal` of words that
    can stand in for a number, as in `int | Literal["line"]`.
    """
    is_union = get_origin(setting.type) not in (Literal, None)
    main_type, *other_types = get_args(setting.type) if is_union else [setting.type]
    if value is None and type(None) in other_types:
        return None
    special_words = [word for other_type in other_types for word in get_args(other_type)]
    if isinstance(value, str) and value.lower() in special_words:
        return value.lower()

    if get_origin(main_type) is Literal:
        if isinstance(value, str) and value.lower() in get_args(main_type):
            return value.lower()
        allowed = " or ".join(get_args(main_type))
        if setting.name == "device":  # Users of PyTorch try cuda:1.
            allowed += " (CUDA_VISIBLE_DEVICES picks the card)"
    elif main_type is str:
        if isinstance(value, str | os.PathLike) and os.fspath(value):
            return os.fspath(value)
        allowed = "a name or path"
    elif main_type is bool:
        if value in (True, False):
            return bool(value)
        allowed = "True or False"
    else:
        low, high = setting.metadata["range"]
        number_type = numbers.Integral if main_type is int else numbers.Real
        is_number = isinstance(value, number_type) and not isinstance(value, bool)
        if is_number and low <= value <= high and value != math.inf:
            return int(value) if main_type is int else float(value)
        allowed = "a whole number" if main_type is int else "a number"
        allowed += f" of at least {low:g}" if high == math.inf else f" from {low:g} to {high:,}"
    raise InputError(f"{setting.name} must be {' or '.join([allowed, *special_words])}, not {value!r}")
