"""word2vec's binary form: a header line, then for each word its bytes, a space, float32s and perhaps a line end."""

from typing import IO

import numpy as np

from multivec.data.model_files.vector_file import GrowingMatrix, VectorFile, WordDecoder
from multivec.data.model_files.word_vectors import WordVectors, blocks_with_progress
from multivec.data.space import Space


def read(source: VectorFile) -> Space:
    claimed, dim = map(int, source.until(b"\n").removeprefix(b"\xef\xbb\xbf").split())
    source.check_shape(source.wanted(claimed), dim)
    keys, rows, words = [], GrowingMatrix(dim), WordDecoder(source, source.encoding)
    for row in range(source.wanted(claimed)):
        if source.peek(2) in (b"", b"\n"):
            raise source.fail(f"is truncated: it has {row} vectors, but its header says {claimed}; download it again")
        key = source.until(b" ")
        if row == 1:
            has_line_ends = key.startswith(b"\n")
        if row and key.startswith(b"\n") != has_line_ends:
            raise source.damaged(f"vector {row} is not {dim} float32 numbers long, or its word holds a space")
        keys.append(key.removeprefix(b"\n"))
        rows.data += source.take(4 * dim)
        if len(keys) == 10_000:
            words.add(keys)
            keys.clear()
    words.add(keys)
    if source.wanted(claimed) == claimed != source.limit and source.peek(64).strip():
        raise source.damaged(f"more follows the {claimed} vectors that its header announces")
    matrix = source.finite(rows.matrix())
    return source.space(words.finish(), matrix)


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    stream.write(b"%d %d\n" % vectors.matrix.shape)
    for rows in blocks_with_progress(vectors.matrix):
        pairs = zip(vectors.words[rows], np.asarray(vectors.matrix[rows], "<f4"), strict=True)
        stream.write(b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in pairs))
