"""The texts, table rows and translations that an index keeps with `store=True`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from multivec.data.io.blocks import is_missing
from multivec.data.vectors.stored import Arrays, Stored

_LINE_FEED = ord("\n")


@dataclass(frozen=True, eq=False)
class StoredTexts:
    """One line of UTF-8 for each text. A file's lines are mapped into memory, and only those of hits are decoded."""

    data: np.ndarray  # uint8; each line ends in a line feed
    starts: np.ndarray  # int64: line i is data[starts[i] : starts[i + 1]]

    @classmethod
    def of(cls, blocks: Iterable[str]) -> "StoredTexts":
        """Pack strings of whole lines."""
        data = np.frombuffer(b"".join(block.encode(errors="surrogatepass") for block in blocks), np.uint8)
        return cls(data, np.append(0, np.flatnonzero(data == _LINE_FEED) + 1))

    @classmethod
    def of_rows(cls, rows: Iterable[dict[str, Any]]) -> "StoredTexts":
        """Pack a table's rows as JSON Lines."""
        encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_json, skipkeys=True).encode
        return cls.of(encode(row) + "\n" for row in rows)

    @classmethod
    def empty(cls, count: int) -> "StoredTexts":
        return cls.of(["\n" * count])

    @classmethod
    def joined(cls, parts: Sequence[tuple["StoredTexts", np.ndarray]]) -> "StoredTexts":
        """Concatenate the lines that each part's mask keeps."""
        lengths = [np.diff(part.starts)[is_kept] for part, is_kept in parts]
        data = [part.data[np.repeat(is_kept, np.diff(part.starts))] for part, is_kept in parts]
        return cls(np.concatenate(data), np.append(0, np.cumsum(np.concatenate(lengths))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.starts[row] : self.starts[row + 1] - 1].data, "utf-8", "surrogatepass")

    def arrays(self) -> Arrays:
        return {"data": self.data, "starts": self.starts}

    @classmethod
    def restore(cls, stored: Stored, count: int) -> "StoredTexts":
        starts = stored.take("starts", np.int64, count + 1)
        if starts[0] or (np.diff(starts) < 1).any():
            raise ValueError("its stored texts overlap")
        return cls(stored.take("data", np.uint8, int(starts[-1])), starts)


def _as_json(value: Any) -> Any:
    """Convert a data frame's cell that JSON lacks a type for. A date, for example, becomes a string."""
    if is_missing(value):
        return None
    is_numeric = isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biuf"
    return value.tolist() if is_numeric else str(value)
