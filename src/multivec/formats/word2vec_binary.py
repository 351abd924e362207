"""word2vec's binary form: a header line, then for each word its bytes, a space, float32s and perhaps a line end."""

import itertools
import re

import numpy as np

from multivec.formats.source import Rows, Source, Words
from multivec.formats.target import Vectors, blocks_with_progress
from multivec.space import Space
from multivec.system import files
from multivec.system.writing import atomic_write

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*(\d{1,30})[ \t]+(\d{1,30})[ \t]*\r?\n")
_TEXT_ENDING = re.compile(rb"[ \t]([-+.,\deE]+|[-+]?(nan|inf))$", re.IGNORECASE)


def recognises(head: bytes) -> bool:
    """The text form has the same header. Most of its lines end in a number, which floats' bytes seldom do."""
    header = _HEADER.match(head)
    if header is None:
        return False
    lines = [found[0].rstrip() for found in itertools.islice(re.finditer(rb"\S.*", head[header.end() :]), 20)]
    rows = sum(bool(_TEXT_ENDING.search(line[-100:])) for line in lines)
    is_printable = len(head) > 32 and not re.search(rb"[\x00-\x08\x0e-\x1f\x7f-\xff]", head)  # so it is faulty text
    return 2 * rows <= len(lines) > 0 and not is_printable


def read(source: Source) -> Space:
    claimed, dim = map(int, source.until(b"\n").removeprefix(b"\xef\xbb\xbf").split())
    source.check_shape(source.wanted(claimed), dim)
    keys, rows, words = [], Rows(dim), Words(source, source.encoding)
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


def write(vectors: Vectors, path: files.PathLike) -> None:
    with atomic_write(path, compress=True) as stream:
        stream.write(b"%d %d\n" % vectors.matrix.shape)
        for rows in blocks_with_progress(vectors.matrix):
            pairs = zip(vectors.words[rows], np.asarray(vectors.matrix[rows], "<f4"), strict=True)
            stream.write(b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in pairs))
