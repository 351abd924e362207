"""Read and write word2vec's binary format.

A header line gives the number of words and the dimension. Then come, for each word, its bytes, a space, its float32
numbers and, from most tools, a line end.
"""

import codecs
from typing import IO

import numpy as np

from multivec.data.model_files.vector_file import GrowingMatrix, VectorFile, WordDecoder
from multivec.data.model_files.word_vectors import WordVectors, blocks_with_progress
from multivec.data.space import Space

_BLOCK_KEYS = 10_000  # This many keys are decoded at a time.


def read(source: VectorFile) -> Space:
    announced, dim = map(int, source.read_until(b"\n").removeprefix(codecs.BOM_UTF8).split())
    wanted = source.wanted(announced)
    source.check_shape(wanted, dim)
    keys, rows, decoder = [], GrowingMatrix(dim), WordDecoder(source, source.encoding)
    for row in range(wanted):
        if source.peek(2) in (b"", b"\n"):
            raise source.fail(f"is truncated: it has {row} vectors, but its header says {announced}; download it again")
        key = source.read_until(b" ")  # It begins with the previous row's line end, if the file has those.
        if row == 1:  # The second key shows whether rows have line ends, and all later keys must agree.
            has_line_ends = key.startswith(b"\n")
        if row and key.startswith(b"\n") != has_line_ends:
            raise source.damaged(f"vector {row} is not {dim} float32 numbers long, or its word holds a space")
        keys.append(key.removeprefix(b"\n"))
        rows.data += source.read(4 * dim)
        if len(keys) == _BLOCK_KEYS:
            decoder.add(keys)
            keys.clear()
    decoder.add(keys)
    if wanted != source.limit and source.peek(64).strip():  # Only white space may follow the last vector.
        raise source.damaged(f"more follows the {announced} vectors that its header announces")
    matrix = source.check_finite(rows.matrix())
    return source.build_space(decoder.finish(), matrix)


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    stream.write(b"%d %d\n" % vectors.matrix.shape)
    for rows in blocks_with_progress(vectors.matrix):
        pairs = zip(vectors.words[rows], np.asarray(vectors.matrix[rows], "<f4"), strict=True)
        stream.write(b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in pairs))
