"""A NumPy matrix, with its words one to a line in a file beside it."""

import itertools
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
    try:
        is_first_version = npy_format.read_magic(source.stream) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
        shape, by_columns, dtype = read_header(source.stream)
    except Exception as error:  # the header is Python source, and its parser has many kinds of error
        raise source.damaged(str(error)[:200]) from None
    if len(shape) != 2 or min(shape) < 1 or dtype.kind != "f":
        raise source.fail(f"holds {dtype} values of shape {shape}, not a matrix of floats with a row for each word")
    listing, (count, dim) = side_file(source.path, WORD_LIST), shape
    source.check_shape(count if by_columns else source.wanted(count), dim)
    if not listing.is_file():
        raise source.fail(f"holds numbers but no words; put its words in {listing}, one on each line")
    words = list(itertools.islice(decoding.read_lines(listing, source.encoding), source.limit))
    while len(words) > count and not words[-1]:
        words.pop()
    if len(words) != source.wanted(count):
        raise source.fail(f"has {count} rows, but {listing} has {len(words)} lines; they must match")
    rows = GrowingMatrix(1)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in source.records(dim * (count if by_columns else len(words)), dtype):
            rows.add(block)
    matrix = rows.matrix().reshape((-1, dim), order="F" if by_columns else "C")[: len(words)]
    return source.space(words, source.finite(np.ascontiguousarray(matrix)))


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    _write_header(stream, vectors.matrix.dtype.newbyteorder("<").str, vectors.matrix.shape)
    write_values(stream, vectors.matrix, "the matrix")


def write_blocks(path: str, blocks: Iterable[np.ndarray], dim: int) -> int:
    """Stream float32 rows, and count them. NumPy pads its header so that the count can be filled in afterwards."""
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


def _write_header(stream: IO[bytes], dtype: str, shape: tuple[int, ...]) -> None:
    npy_format.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": shape})
