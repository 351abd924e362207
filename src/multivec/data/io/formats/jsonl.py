"""Reading JSON Lines, or a JSON array, as cells that are strings or lists of strings.

Nested objects are flattened to dotted keys such as `translation.en`. Numbers keep their spelling, so 1.10 is not 1.1.
"""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from multivec.base.errors import InputError
from multivec.data.io.tables.table import cell_text

_Cell = str | list[str]

# The most characters in a value that spans lines.
_MAX_VALUE_LENGTH = 50_000_000
# The start of a file that is one array of rows. ["a", "b"] is a row itself.
_ARRAY_OF_ROWS = re.compile(r"\s*\[\s*(\{|\[|\]\s*$)")
# What may stand between two values: in JSON Lines, and in an array, which ends with a bracket.
_GAP = re.compile(r"[\s,]*")
_GAP_IN_ARRAY = re.compile(r"[\s,\]]*")
# Numbers stay strings, NaN and Infinity become None, and a string may hold raw control characters.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_records(blocks: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    """Yield each JSON value's line, and its cells: a dict for an object, or else a list.

    A value may span lines, and all the values may stand in one array. Either way the file is read as a stream.
    """
    first_block = "".join(itertools.islice(blocks, 2))  # Two blocks are sure to hold the second line, if there is one.
    is_array = bool(_ARRAY_OF_ROWS.match(first_block)) and not _has_several_lists(first_block)
    if is_array:
        first_block = first_block.replace("[", " ", 1)
    gap = _GAP_IN_ARRAY if is_array else _GAP
    text, line, value_count, value = "", 1, 0, None
    for block in itertools.chain([first_block], blocks, [""]):  # The empty block marks the end.
        text, start = text + block, 0
        while True:
            gap_end = gap.match(text, start).end()  # type: ignore[union-attr]
            line, start = line + text.count("\n", start, gap_end), gap_end
            if start == len(text):
                break
            try:
                value, end = _DECODER.raw_decode(text, start)
                cells = _object_cells(value) if isinstance(value, dict) else _array_cells(value)
            except (json.JSONDecodeError, RecursionError) as error:  # The second has no `pos` and no `msg`.
                problem = getattr(error, "msg", "nested too deeply").removesuffix(" at")
                is_cut_off = getattr(error, "pos", 0) >= len(text) - 1 or problem.startswith("Unterminated string")
                if block and is_cut_off and len(text) - start < _MAX_VALUE_LENGTH:
                    break  # The value goes on in the next block.
                raise InputError(f"{name}, line {line}: not valid JSON ({problem}); write one object a line") from None
            yield line, cells
            line, start = line + text.count("\n", start, end), end
            value_count += 1
        text = text[start:]
    if value_count == 1 and not is_array and isinstance(value, dict) and any(map(_is_rows, [value, *value.values()])):
        raise InputError(
            f"{name} is one JSON object with a table inside it; write one object a line, or an array of them "
            '(in pandas, orient="records")'
        )


def _has_several_lists(text: str) -> bool:
    """Recognise lines such as [["the", "cat"], ["le", "chat"]], each of which is a row of token lists."""
    first_line, _, rest = text.lstrip().partition("\n")
    return first_line.rstrip().endswith("]]") and first_line.startswith("[[") and rest.lstrip().startswith("[[")


def _is_rows(value: Any) -> bool:
    """Tell whether a value holds a table's rows: an object with row numbers for keys, or a list of rows or texts.

    A string counts as a text if it has a space.
    """
    if not isinstance(value, dict | list) or len(value) < 2:
        return False
    if isinstance(value, dict):
        return all(map(str.isdecimal, value))
    return all(isinstance(row, list | dict) or " " in str(row) for row in value[:5])


def _object_cells(record: dict[str, Any], prefix: str = "") -> dict[str, _Cell]:
    cells: dict[str, _Cell] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _object_cells(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = _as_cell(value)
    return cells


def _array_cells(value: Any) -> list[_Cell]:
    return list(map(_as_cell, value if isinstance(value, list) else [value]))


def _as_cell(value: Any) -> _Cell:
    if isinstance(value, str):  # An escape can spell half a surrogate pair, which could not be written to a file.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [cell_text(_as_cell(item)) for item in items]
    return "" if value is None else json.dumps(value)
