"""Defines the types in the signatures of the public API."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from multivec.base.system.files import PathLike
from multivec.data.io.sources import Parallel, Text
from multivec.data.vectors.stored import Name


class DataFrame(Protocol):
    """A table in memory, such as a data frame of pandas or Polars."""

    @property
    def columns(self) -> object: ...

    def __iter__(self) -> Iterator[object]: ...


Vectors = NDArray[np.float32]  # one vector, or a matrix with a vector in each row
OneText = str | Sequence[Name]  # a string, or a list of tokens
Column = str | int  # a table's column, by its heading or by its number from 1
Table = DataFrame | Iterable[Mapping[str, object]] | Mapping[str, object]  # a data frame, records, or a dict of columns
Texts = Text | PathLike | Iterable[OneText | None] | Iterable[os.PathLike[str]] | Mapping[int, OneText] | Table
Pairs = Parallel | PathLike | Iterable[Sequence[OneText]] | Table
