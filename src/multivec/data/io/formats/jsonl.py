"""JSON Lines as cells of text. Nested objects get dotted names, and numbers keep their spelling."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from multivec.base.errors import InputError
from multivec.data.io.records import Joined

_MAX_RECORD = 50_000_000  # characters in a value that spans lines


def read_records(blocks: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    """Each value's line and cells. Values may span lines, and may stand in one array."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False).raw_decode
    gap = re.compile(r"[\s,]*")
    text, line, in_array, count, value = "", 1, None, 0, None
    for block in itertools.chain(blocks, [""]):
        text, start = text + block, 0
        if in_array is None and (in_array := bool(re.match(r"\s*\[\s*(\{|\[|\]\s*$)", text))):
            text = text.replace("[", " ", 1)
        while True:
            end = gap.match(text, start).end()  # type: ignore[union-attr]
            line, start = line + text.count("\n", start, end), end + bool(in_array and text.startswith("]", end))
            if start > end:
                continue
            if start == len(text):
                break
            try:
                value, end = decode(text, start)
                yield line, _flat(value) if isinstance(value, dict) else _cells(value)
            except (json.JSONDecodeError, RecursionError) as error:
                if block and getattr(error, "pos", 0) >= len(text) - 1 and len(text) - start < _MAX_RECORD:
                    break  # the value goes on in the next block
                problem = getattr(error, "msg", "nested too deeply").removesuffix(" at")
                raise InputError(f"{name}, line {line}: not valid JSON ({problem}); write one object a line") from None
            line, start, count = line + text.count("\n", start, end), end, count + 1
        text = text[start:]
    if count == 1 and not in_array and isinstance(value, dict) and any(map(_holds_rows, [value, *value.values()])):
        raise InputError(
            f"{name} is one JSON object with a table inside it; write one object a line, or an array of them "
            '(in pandas, orient="records")'
        )


def _holds_rows(value: Any) -> bool:
    if isinstance(value, dict):
        return len(value) > 1 and all(map(str.isdecimal, value))
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list | dict) or " " in str(row) for row in value[:5])
    )


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        cells |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: _text(value)}
    return cells


def _cells(value: Any) -> list[str]:
    return [_text(cell) for cell in (value if isinstance(value, list) else [value])]


def _text(value: Any) -> str:
    if isinstance(value, str):  # an escape can spell half a surrogate pair, which no file could hold
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list | dict):
        return Joined.of(map(_text, value.values() if isinstance(value, dict) else value))
    return "" if value is None else json.dumps(value)
