"""What the tests share: their options, and data from a file or from memory."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name
from multivec.data.io.tables.frames import is_frame

Classifier = Literal["logistic", "perceptron"]
Features = Literal["tfidf", "mean", "idf", "sif", "infer"]


def percent(hits: np.ndarray | np.bool_) -> float:
    return 100 * float(np.mean(hits))


def rows_of(
    data: PathLike | Iterable[Any], read: Callable[[Any], Sequence[Any]], *fields: str
) -> tuple[str, Sequence[Any]]:
    """A name for messages, and the rows."""
    if isinstance(data, str | os.PathLike):
        name, rows = display_name(data), read(data)
    else:
        name, rows = "the data", read(data) if is_frame(data) else list(data)
    if not rows:
        raise InputError(f"{name} is empty")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list) or len(row) != len(fields):
            raise InputError(f"row {number} of {name} must be ({', '.join(fields)}), not {row!r:.80}")
    return name, rows
