"""Hold the vectors to export, and write them as text. The writer of each format builds on this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from multivec.base.system import progress
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.model_files.arrays import row_blocks
from multivec.data.model_files.number_text import format_rows

_BLOCK_BYTES = 1 << 17  # This many bytes of a matrix are formatted at a time, so that the work stays in the cache.


@dataclass(frozen=True, eq=False)
class WordVectors:
    """One language's words and vectors, checked and ready to be written."""

    words: list[str]
    matrix: np.ndarray  # float32 or float16, with a row for each word
    lang: str
    tokenizer: Tokenizer
    phrase_rows: Sequence[int] = ()  # the rows of the learned phrases


def blocks_with_progress(matrix: np.ndarray) -> Iterator[slice]:
    """Yield slices of the matrix's rows, and show how many have been written."""
    with progress.task("Writing", len(matrix), "vectors") as task:
        for rows in row_blocks(matrix, _BLOCK_BYTES):
            yield rows
            task.advance(len(matrix[rows]))


def write_numbers(stream: IO[bytes], matrix: np.ndarray, separator: str, words: list[str] | None = None) -> None:
    """Write each row as a line of text, after its word if there is one. The numbers read back exactly."""
    for rows in blocks_with_progress(matrix):
        lines = format_rows(matrix[rows], separator)
        if words is not None:
            lines = [(word + separator).encode() + line for word, line in zip(words[rows], lines, strict=True)]
        stream.write(b"\n".join([*lines, b""]))
