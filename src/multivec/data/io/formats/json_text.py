"""Results as JSON."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any


def json_lines(values: Iterable[Any], format: str) -> Iterator[str]:
    """One array for `json`, and a value a line for `jsonl`."""
    return _json_array(values) if format == "json" else map(to_json, values)


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, indent=indent)


def _plain(value: Any) -> Any:
    """JSON has no NaN, and knows nothing of NumPy."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json_array(values: Iterable[Any]) -> Iterator[str]:
    held = None
    for value in values:
        yield "[" if held is None else f"{held},"
        held = to_json(value)
    yield "[]" if held is None else f"{held}\n]"
