"""The arrays of a model file, as its parts write and take them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Name = str | int  # a word or an id, as the user gave it
Arrays = Mapping[str, np.ndarray | None]  # None stands for an array that a part lacks


def under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {prefix + name: array for name, array in arrays.items() if array is not None}


def pack_names(names: Sequence[Name]) -> np.ndarray:
    # A lone surrogate comes out as \udXXX, which is also how JSON spells it.
    text = json.dumps(names, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode(errors="backslashreplace"), np.uint8)


class Stored:
    """The arrays that no part has taken yet. Compiled code checks no index, so each must have the shape asked for."""

    def __init__(self, left: dict[str, np.ndarray], prefix: str = "") -> None:
        self._left, self._prefix = left, prefix

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._left

    def under(self, prefix: str) -> "Stored":
        return Stored(self._left, self._prefix + prefix)

    def take(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """None in `shape` allows any size."""
        array = self._left.pop(self._prefix + name)
        fits = array.ndim == len(shape) and all(size in (None, array.shape[axis]) for axis, size in enumerate(shape))
        if array.dtype != dtype or not fits:
            raise ValueError(
                f"{self._prefix}{name} should be {np.dtype(dtype)} {shape}, not {array.dtype} {array.shape}"
            )
        return array

    def optional(self, name: str, dtype: type, *shape: int | None) -> np.ndarray | None:
        return self.take(name, dtype, *shape) if name in self else None

    def names(self, name: str) -> list[Any]:
        names = json.loads(str(self.take(name, np.uint8, None).data, "utf-8"))
        if not isinstance(names, list) or not set(map(type, names)) <= {str, int}:
            raise ValueError("a list of words holds something else")
        return names
