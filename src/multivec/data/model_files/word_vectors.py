"""One language's words and vectors on their way to another tool, and what the writers share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from multivec.base.system import progress
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.model_files.arrays import row_blocks


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]
    matrix: np.ndarray  # float32 or float16
    lang: str
    tokenizer: Tokenizer


def blocks_with_progress(matrix: np.ndarray) -> Iterator[slice]:
    with progress.task("Writing", len(matrix), "vectors") as task:
        for rows in row_blocks(matrix, 1 << 20):
            yield rows
            task.advance(len(matrix[rows]))


def write_numbers(stream: IO[bytes], matrix: np.ndarray, separator: str, words: list[str] | None = None) -> None:
    """A line for each row, with enough digits to give the same numbers back."""
    layout = separator.join(["%.5g" if matrix.dtype == np.float16 else "%.9g"] * matrix.shape[1]) + "\n"
    for rows in blocks_with_progress(matrix):
        lines = [layout % tuple(row) for row in matrix[rows].tolist()]
        if words is not None:
            lines = [word + separator + line for word, line in zip(words[rows], lines, strict=True)]
        stream.write("".join(lines).encode())
