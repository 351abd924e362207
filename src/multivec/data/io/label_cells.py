"""Reading labels as people write them: alone, in lists, in printed lists, joined by a separator, or as 0 and 1.

Whether `a|b` is one label or two cannot be told from one cell, so `parse_label_sets` looks at all the distinct cells.
"""

import ast
import json
import numbers
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.data.io.blocks import is_missing
from multivec.data.io.tables.frames import frame_rows, is_frame
from multivec.data.io.tables.label_columns import indicator_value
from multivec.data.vectors.stored import Name

# The labels of one text. It is empty if the text is known to have none.
LabelSet = tuple[Name, ...]

# These signs separate the labels in a cell, if the parts combine freely.
_SEPARATORS = ("\n", "\t", "|", ";", "；", ",", "，", "、", "#", "/", "+")
# These are common inside a single label too. They separate labels only if, besides, most parts also stand alone.
_WORD_SEPARATORS = (" & ", " and ", " ")
# The share of the parts that must stand alone.
_MIN_SHARE_ALONE = 0.8
# These never separate labels, but the user is warned if they seem to.
_DOUBTFUL_SEPARATORS = ("_", "-", ":", ".", "~", "^", "*", "&", "\\")

# pandas writes 3 as 3.0 if its column has a missing value.
_INTEGER_AS_FLOAT = re.compile(r"^(-?\d+)\.0$")
# A list, set or tuple as Python, NumPy, JSON, R or PostgreSQL prints it.
_PRINTED_LIST = re.compile(r"\[(.*)]|\{(.*)}|(?:c|set)?\((.*)\)", re.DOTALL)
_QUOTED_ITEM = re.compile(r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")""")
# Stack Exchange writes tags as <a><b>.
_TAG = re.compile("<([^<>]+)>")
# Numbers with only spaces between them, as NumPy prints them.
_NUMBERS = re.compile(r"\s*+(?:(?:-?\d++\.?+|True|False)(?:\s++|$))+")
# An indicator row without brackets, such as 0,1,0.
_JOINED_INDICATORS = re.compile(r"[01](?:[\s,;|]+[01])+")


def label_key(name: Name) -> str:
    """Normalise a label for comparison: apply NFKC, fold its case, and remove a final full stop.

    A single letter keeps its case, since a and A may be two labels.
    """
    text = " ".join(unicodedata.normalize("NFKC", str(name)).split())
    return re.sub(r"(?<=\w\w)\.$", "", text.casefold()) if len(text) > 1 else text


def as_label_set(value: Any) -> LabelSet | None:
    """Convert a label or a list of labels, with whole numbers as integers. A blank or missing value gives None."""
    if isinstance(value, str):
        label = _INTEGER_AS_FLOAT.sub(r"\1", value.strip())
        return (label,) if label else None
    if isinstance(value, Mapping):  # Each label has a mark, as in {"a": 1, "b": 0}.
        marks = [indicator_value("" if is_missing(mark) else str(mark)) for mark in value.values()]
        if None in marks:
            raise InputError(f"a dict of labels must mark each with 1 or 0, or true or false, but one is {value!r:.80}")
        return as_label_set([label for label, is_marked in zip(value, marks, strict=True) if is_marked])
    if isinstance(value, Iterable):
        items = list(value)
        labels = tuple(label for item in items for label in as_label_set(item) or ())
        return None if items and not labels else labels
    if is_missing(value):
        return None
    is_whole = isinstance(value, numbers.Real | np.bool_) and float(value).is_integer()
    return (int(value) if is_whole else str(value),)


def labels_of_rows(labels: Any) -> Iterable[Any]:
    """Give each text's entry. A matrix of indicators has a column for each label, and any other matrix holds labels."""
    if len(getattr(labels, "shape", ())) != 2:
        return labels
    if (indicators := indicator_columns(labels)) is None:
        return _as_array(labels).tolist()
    names, is_marked = indicators
    return [[names[column] for column in np.flatnonzero(row)] for row in is_marked]


def indicator_columns(matrix: Any) -> tuple[list[Any], np.ndarray] | None:
    """Give a matrix's headings or column numbers, and its cells as booleans. Give None unless all are indicators."""
    cells = _as_array(matrix)
    if cells.shape[1] < 2:
        return None
    names = list(matrix.columns if is_frame(matrix) else range(cells.shape[1]))
    if cells.dtype.kind in "biuf":
        return (names, cells == 1) if np.isin(np.nan_to_num(cells), (0, 1)).all() else None
    values = [indicator_value("" if is_missing(cell) else str(cell)) for cell in cells.ravel()]
    return None if None in values else (names, np.array(values, bool).reshape(cells.shape))


def _as_array(matrix: Any) -> np.ndarray:
    if is_frame(matrix):
        return np.array(frame_rows(matrix), object)
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)  # It may be a sparse matrix.


def parse_label_sets(label_sets: list[LabelSet], known_labels: Collection[Name] | None = None) -> list[LabelSet]:
    """Find the labels in each of a column's distinct cells.

    `known_labels` are those of a trained classifier. They decide what is split, because a test set may be too small to
    show it. If the collection is empty, nothing is split.
    """
    has_lists = any(len(labels) > 1 for labels in label_sets)
    if not has_lists:
        label_sets = _without_brackets(label_sets)
    if (marked := _marked_positions(label_sets)) is not None:
        return marked
    if any(len(labels) > 1 for labels in label_sets):  # The items of a real list are never split.
        return label_sets
    known_keys = None if known_labels is None else set(map(label_key, known_labels))
    doubts: list[str] = []
    for separator in (*_SEPARATORS, *_WORD_SEPARATORS, *_DOUBTFUL_SEPARATORS):
        labels = dict.fromkeys(label for labels in label_sets for label in labels)
        parts = {label: _split(label, separator) for label in labels}
        if not (joined := [label for label in labels if len(parts[label]) > 1]):
            continue
        if known_keys is not None:
            parts = {label: _known_parts(label, parts[label], known_keys) for label in labels}
        else:
            is_sure, is_likely = _are_combinations(parts.values(), separator)
            if not is_sure:
                doubts += map(str, joined[:1] if is_likely else [])
                continue
            progress.note(f"Labels such as {joined[0]!r:.80} are read as several.")
        label_sets = [tuple(part for label in labels for part in parts[label]) for labels in label_sets]
    if doubts and all(len(labels) < 2 for labels in label_sets):
        warn(
            f"labels such as {doubts[0]!r:.80} look like combinations, but each is read as one label; "
            "to give a text several labels, write them as a list such as ['a', 'b']"
        )
    return label_sets


def _without_brackets(label_sets: list[LabelSet]) -> list[LabelSet]:
    """Read printed lists such as `['a', 'b']`. A label such as `[urgent]` stays, unless the other cells are lists."""
    cells = [labels[0] for labels in label_sets if labels]
    items = {cell: found for cell in cells if (found := _printed_items(str(cell))) is not None}
    are_all_lists = len(items) == len(cells) and any(len(found) != 1 for found in items.values())
    if not are_all_lists:
        items = {cell: found for cell, found in items.items() if not found or _QUOTED_ITEM.search(str(cell))}
    return [items.get(labels[0], labels) if labels else labels for labels in label_sets]


def _printed_items(cell: str) -> LabelSet | None:
    """Give the items of a printed list, or None for any other cell."""
    if (marks := _printed_dict(cell)) is not None:
        return as_label_set(marks)
    if printed := _PRINTED_LIST.fullmatch(cell):
        inside = "".join(printed.groups(""))
        if _NUMBERS.fullmatch(inside):
            items = [number.rstrip(".") for number in inside.split()]
        elif cell.startswith("{") and not inside.startswith("'"):  # PostgreSQL quotes only the items that need it.
            items = [item.strip('" ') for item in re.findall(r'\s*"[^"]*"|[^,]+', inside)]
        else:
            items = list(map(_unquoted, _QUOTED_ITEM.findall(inside))) or inside.split(",")
    elif _JOINED_INDICATORS.fullmatch(cell):
        items = re.findall("[01]", cell)
    elif not _TAG.sub("", cell):
        items = _TAG.findall(cell)
    else:
        return None
    return as_label_set(items) or ()


def _printed_dict(cell: str) -> dict[Any, Any] | None:
    value = _literal(cell) if cell.startswith("{") and ":" in cell else None
    return value if isinstance(value, dict) else None


def _unquoted(item: str) -> str:
    return str(("\\" in item and _literal(item)) or item[1:-1])


def _literal(text: str) -> Any:
    """Read a value as JSON or Python prints it, or give None."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return read(text)
    return None


def _marked_positions(label_sets: list[LabelSet]) -> list[LabelSet] | None:
    """Turn rows of an indicator matrix into the positions that they mark, so that [0, 1, 0] becomes (1,).

    The result is None if the lists are not such rows.
    """
    lengths = set(map(len, label_sets))
    values = {label_key(label) for labels in label_sets for label in labels}
    if len(lengths) != 1 or lengths.pop() < 2 or not values <= {"0", "1", "false", "true"}:
        return None
    return [tuple(at for at, value in enumerate(row) if indicator_value(str(value))) for row in label_sets]


def _split(label: Name, separator: str) -> LabelSet:
    return (isinstance(label, str) and as_label_set(label.split(separator))) or (label,)


def _known_parts(label: Name, parts: LabelSet, known_keys: set[str]) -> LabelSet:
    """Split a cell that is no known label, if one of its parts is."""
    is_joined = label_key(label) not in known_keys and not known_keys.isdisjoint(map(label_key, parts))
    return parts if is_joined else (label,)


def _are_combinations(split_cells: Iterable[LabelSet], separator: str) -> tuple[bool, bool]:
    """Tell labels that are joined, such as `red|blue`, from single labels such as `Paris, France` or `animal|dog`.

    Joined labels have no fixed place, so some part that starts one cell ends another, or stands alone. They also recur
    in many combinations, so there are fewer distinct parts than distinct cells.

    Returns:
        Whether the cells surely hold several labels, and whether they are likely to.
    """
    cells: Sequence[tuple[str, ...]] = list({tuple(map(label_key, parts)) for parts in split_cells})
    joined = [parts for parts in cells if len(parts) > 1]
    have_no_fixed_place = not {parts[0] for parts in joined}.isdisjoint(parts[-1] for parts in cells)
    parts_recur = len({part for parts in cells for part in parts}) < len(cells)
    if separator in _SEPARATORS:
        return have_no_fixed_place and parts_recur, have_no_fixed_place
    is_likely = have_no_fixed_place and parts_recur
    alone = {parts[0] for parts in cells if len(parts) == 1}
    share_alone = np.mean([part in alone for parts in joined for part in parts])
    is_sure = is_likely and separator in _WORD_SEPARATORS and len(joined) > 1 and share_alone >= _MIN_SHARE_ALONE
    return bool(is_sure), is_likely
