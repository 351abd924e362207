"""Name the arrays of a model's parts for a file, and read them back with checks of their types and shapes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Name = str | int  # a word or an id, as the user gave it
Arrays = Mapping[str, np.ndarray | None]  # None stands for an array that a part lacks.


def under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Put a prefix before each name, and leave out the arrays that are None."""
    return {prefix + name: array for name, array in arrays.items() if array is not None}


def pack_names(names: Sequence[Name]) -> np.ndarray:
    """Encode words or ids as a JSON array in UTF-8. `Stored.names` is the reverse."""
    # A lone surrogate comes out as \udXXX, which is also how JSON spells it.
    text = json.dumps(names, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode(errors="backslashreplace"), np.uint8)


class Stored:
    """Hands out a file's arrays, and removes each from `remaining`, so that the caller can find any left over.

    Compiled code checks no index, so each array's type and shape are checked here.
    """

    def __init__(self, remaining: dict[str, np.ndarray], prefix: str = "") -> None:
        self._remaining, self._prefix = remaining, prefix

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._remaining

    def under(self, prefix: str) -> "Stored":
        """Return a view of the arrays whose names begin with the prefix."""
        return Stored(self._remaining, self._prefix + prefix)

    def take(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """Take an array of this type and shape. None in `shape` allows any size."""
        array = self._remaining.pop(self._prefix + name)
        fits = array.ndim == len(shape) and all(size in (None, array.shape[axis]) for axis, size in enumerate(shape))
        if array.dtype != dtype or not fits:
            raise ValueError(
                f"{self._prefix}{name} should be {np.dtype(dtype)} {shape}, not {array.dtype} {array.shape}"
            )
        return array

    def optional(self, name: str, dtype: type, *shape: int | None) -> np.ndarray | None:
        return self.take(name, dtype, *shape) if name in self else None

    def names(self, name: str) -> list[Any]:
        """Take a list of words or ids that `pack_names` encoded."""
        names = json.loads(str(self.take(name, np.uint8, None).data, "utf-8"))
        if not isinstance(names, list) or not set(map(type, names)) <= {str, int}:
            raise ValueError("a list of words holds something else")
        return names
