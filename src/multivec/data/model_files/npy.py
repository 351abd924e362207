"""Read and write NumPy's .npy format. The words are in a second file beside the matrix, one on each line."""

from collections.abc import Iterable
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from multivec.base.system import decoding
from multivec.base.system.outputs import WORD_LIST, side_file
from multivec.base.system.writing import atomic_write
from multivec.data.model_files.arrays import write_values
from multivec.data.model_files.vector_file import GrowingMatrix, VectorFile
from multivec.data.model_files.word_vectors import WordVectors
from multivec.data.space import Space


def read(source: VectorFile) -> Space:
    (count, dim), is_column_major, dtype = _read_header(source)
    # In column-major order, even the first row's numbers are spread over the whole file.
    rows_to_read = count if is_column_major else source.wanted(count)
    source.check_shape(rows_to_read, dim)
    words = _read_words(source, count)
    numbers = GrowingMatrix(1)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in source.records(rows_to_read * dim, dtype):
            numbers.add(block)
    matrix = numbers.matrix().reshape((-1, dim), order="F" if is_column_major else "C")[: len(words)]
    return source.build_space(words, source.check_finite(np.ascontiguousarray(matrix)))


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    _write_header(stream, vectors.matrix.dtype.newbyteorder("<").str, vectors.matrix.shape)
    write_values(stream, vectors.matrix, "the matrix")


def write_blocks(path: str, blocks: Iterable[np.ndarray], dim: int) -> int:
    """Write float32 rows as they arrive, and return their number.

    NumPy pads its header, so the number of rows can be filled in afterwards. A pipe or a compressed file does not allow
    that, so for those all the rows are collected first.
    """
    with atomic_write(path) as stream:
        can_rewind = path.lower().endswith(".npy") and stream.seekable()
        if not can_rewind:
            blocks = list(blocks)
        _write_header(stream, "<f4", (0 if can_rewind else sum(map(len, blocks)), dim))
        rows = 0
        for block in blocks:
            stream.write(block.astype("<f4", copy=False).tobytes())
            rows += len(block)
        if can_rewind:
            stream.seek(0)
            _write_header(stream, "<f4", (rows, dim))
    return rows


def _read_header(source: VectorFile) -> tuple[tuple[int, ...], bool, np.dtype]:
    try:
        is_first_version = npy_format.read_magic(source.stream) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
        shape, is_column_major, dtype = read_header(source.stream)
    except Exception as error:  # The header is Python source, and its parser raises many kinds of error.
        raise source.damaged(str(error)[:200]) from None
    if len(shape) != 2 or min(shape) < 1 or dtype.kind != "f":
        raise source.fail(f"holds {dtype} values of shape {shape}, not a matrix of floats with a row for each word")
    return shape, is_column_major, dtype


def _read_words(source: VectorFile, count: int) -> list[str]:
    word_file = side_file(source.path, WORD_LIST)
    if not word_file.is_file():
        raise source.fail(f"holds numbers but no words; put its words in {word_file}, one on each line")
    # All the lines are counted even with a limit, since one too many would give every word its neighbour's vector.
    words, line_count = [], 0
    for number, line in enumerate(decoding.read_lines(word_file, source.encoding), 1):
        if number <= source.wanted(count):
            words.append(line)
        if line or number <= count:  # Blank lines may follow the last word.
            line_count = number
    if line_count != count:
        raise source.fail(f"has {count} rows, but {word_file} has {line_count} lines; they must match")
    return words


def _write_header(stream: IO[bytes], dtype: str, shape: tuple[int, ...]) -> None:
    npy_format.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": shape})
