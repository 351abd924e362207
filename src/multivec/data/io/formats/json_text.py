"""Write results as JSON or JSON Lines, one value at a time, so that a long list is never held in memory."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_NUMPY_TYPES = (np.ndarray, np.generic)


def json_lines(values: Iterable[Any], format: str) -> Iterator[str]:
    """Yield the lines of one array if the format is `json`, or a line for each value if it is `jsonl`."""
    return _json_array(values) if format == "json" else map(to_json, values)


def to_json(value: Any, indent: int | None = None) -> str:
    """Encode a value that may hold NumPy's arrays and numbers. NaN and infinity, which JSON lacks, become null."""
    return json.dumps(_with_plain_types(value), ensure_ascii=False, indent=indent)


def _with_plain_types(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_plain_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_plain_types(item) for item in value]
    if isinstance(value, _NUMPY_TYPES):
        return _with_plain_types(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _json_array(values: Iterable[Any]) -> Iterator[str]:
    """Yield the lines of an array. A value is held back until the next one shows that it needs a comma."""
    previous = None
    for value in values:
        yield "[" if previous is None else f"{previous},"
        previous = to_json(value)
    yield "[]" if previous is None else f"{previous}\n]"
