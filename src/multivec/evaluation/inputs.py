"""Read a test set from a file or from memory, and list the choices that `classification` offers."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name
from multivec.data.io.tables.frames import is_frame

Classifier = Literal["logistic", "perceptron"]  # the linear models that `classification` can train
Features = Literal["tfidf", "learned", "mean", "idf", "sif", "infer"]  # the ways in which it can make a text's vector


def read_test_set(
    source: PathLike | Iterable[Any], read: Callable[[Any], Sequence[Any]], *fields: str
) -> tuple[str, Sequence[Any]]:
    """Return a test set's name for messages, and its rows.

    Args:
        source: A path, a data frame, or the rows themselves.
        read: The function that reads a path or a data frame.
        *fields: The names of the cells that each row must have.
    """
    if isinstance(source, str | os.PathLike):
        name, rows = display_name(source), read(source)
    else:
        name, rows = "the data", read(source) if is_frame(source) else list(source)
    if not rows:
        raise InputError(f"{name} is empty")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list) or len(row) != len(fields):
            raise InputError(f"row {number} of {name} must be ({', '.join(fields)}), not {row!r:.80}")
    return name, rows
