"""A word and its numbers on each line: word2vec's and fastText's text with a header, and GloVe's without."""

import codecs
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, cast

import numpy as np

from multivec.base.system import decoding, files, machine
from multivec.base.system.threads import in_order
from multivec.data.model_files.vector_file import MAX_KEY_BYTES, GrowingMatrix, VectorFile, WordDecoder
from multivec.data.model_files.word_vectors import WordVectors, write_numbers
from multivec.data.settings import MAX_DIM
from multivec.data.space import Space

_MAX_LINE_BYTES = MAX_KEY_BYTES + 64 * MAX_DIM
_BLOCKS_WITHOUT_COMPILER = 4  # Python parses this much in the time that Numba takes to load
_SAMPLE_LINES = 50
_LARGEST = float(np.finfo(np.float32).max) + 2.0**102  # anything up to here rounds to a finite float32
_HEADER = re.compile(rb"\s*(\d{1,30})\s+(\d{1,30})\s*")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


@dataclass
class _Block:
    """Whole lines. A line has its key and its row of values, or a key of None if it is still to be parsed."""

    text: bytes
    starts: list[int]
    keys: list[bytes | None]
    values: np.ndarray


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    stream.write(b"%d %d\n" % vectors.matrix.shape)
    write_numbers(stream, vectors.matrix, " ", vectors.words)


def read(source: VectorFile) -> Space:
    decoded = source.encoding or source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    texts = _decoded_texts(source) if decoded or b"\n" not in source.head else _raw_texts(source)
    first = next(filter(bytes.strip, texts), b"")
    claimed, dim, skipped = _layout(source, first)
    source.check_shape(source.wanted(claimed or 0), dim)
    words, rows, line = WordDecoder(source, None), GrowingMatrix(dim), 1 + first.count(b"\n", 0, skipped)
    for block in _blocks(itertools.chain([first[skipped:]], texts), dim):
        keys, lines, values = _finish(source, block, line, source.limit and source.limit - len(rows))
        words.add(keys, lines)
        rows.add(values)
        line += len(block.keys)
        if len(rows) == source.limit:
            break
        if claimed is None:
            source.check_shape(len(rows), dim)
    if claimed is not None and len(rows) != source.wanted(claimed):
        remedy = "it is truncated; download it again, or" if len(rows) < claimed else "if it was edited,"
        raise source.fail(f"has {len(rows)} vectors, but its header says {claimed}; {remedy} correct its first line")
    return source.space(words.finish(), rows.matrix())


def _raw_texts(source: VectorFile) -> Iterator[bytes]:
    """Whole lines. Only their words get decoded, which is faster and lets a cut character be repaired."""
    source.stream.read(len(codecs.BOM_UTF8) * source.head.startswith(codecs.BOM_UTF8))
    while text := source.stream.read(files.BLOCK_SIZE) + source.stream.readline(_MAX_LINE_BYTES + 1):
        source.task.advance(len(text))
        yield text if text.endswith(b"\n") else text + b"\n"


def _decoded_texts(source: VectorFile) -> Iterator[bytes]:
    for text in decoding.read_text(source.path, source.encoding):
        source.task.advance(len(text))
        yield text.encode(errors="surrogatepass")


def _layout(source: VectorFile, text: bytes) -> tuple[int | None, int, int]:
    """The header's number of rows if there is a header, the dimension, and where the rows begin."""
    sample = list(itertools.islice(re.finditer(rb"(?m)^[ \t\r]*\S.*", text), _SAMPLE_LINES))
    if not sample:
        raise source.fail("is empty")
    for found in sample:
        _check_length(source, found.end() - found.start(), text.count(b"\n", 0, found.start()) + 1)
    lines = [found[0].split() for found in sample]
    widths = list(map(_width, lines))
    if header := _HEADER.fullmatch(sample[0][0]):
        claimed, dim = map(int, header.groups())
        # With one dimension a first row can look like a header. It is a row if neither of its numbers fits.
        if dim == 1 or claimed == len(lines) - 1 or set(widths[1:]) != {1}:
            return claimed, dim, sample[0].end() + 1
    dim = Counter(widths).most_common(1)[0][0]
    if dim == 0:
        raise source.fail(
            f"is not a model or a vector file: it begins {_shown(sample[0][0])}. A vector file has a word and its "
            "numbers on each line, with decimal points, no quotes, and spaces or tabs between them"
        )
    if len(lines) > 1 and all(_NUMBER.fullmatch(fields[0]) for fields in lines):
        fractions = sum(b"." in fields[0] for fields in lines)
        if 2 * fractions > len(lines):
            raise source.fail("holds numbers but no words; a vector file has a word at the start of each line")
    return None, dim, 0


def _blocks(texts: Iterator[bytes], dim: int) -> Iterator[_Block]:
    for text in itertools.islice(texts, _BLOCKS_WITHOUT_COMPILER):
        yield _block(text, dim, compiled=False)
    threads = min(machine.usable_cores(), 4)  # more would only wait for the one that reads
    yield from in_order(lambda text: _block(text, dim, compiled=True), texts, threads)


def _block(text: bytes, dim: int, *, compiled: bool) -> _Block:
    data = np.frombuffer(text, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
    offsets, count = starts.tolist(), len(starts) - 1
    # Lines too short to be rows, such as empty ones, must not cost a row each.
    if not compiled or count * 2 * dim > len(text) or np.diff(starts).max(initial=0) > MAX_KEY_BYTES:
        return _Block(text, offsets, [None] * count, np.empty((0, dim), np.float32))
    from multivec.data.model_files.text_kernel import parse_rows

    values, key_ends = np.empty((count, dim), np.float32), np.empty(count, np.int64)
    parse_rows(data, starts, values, key_ends)
    keys = [text[start:end] if end >= 0 else None for start, end in zip(offsets, key_ends.tolist(), strict=False)]
    return _Block(text, offsets, keys, values)


def _finish(
    source: VectorFile, block: _Block, line: int, most: int | None
) -> tuple[list[bytes], Sequence[int], np.ndarray]:
    """The keys, line numbers and values of at most so many rows."""
    if None not in block.keys:
        return cast(list[bytes], block.keys[:most]), range(line, line + len(block.keys)), block.values[:most]
    keys: list[bytes] = []
    lines, rows, dim = [], [], block.values.shape[1]
    for index, key in enumerate(block.keys):
        if len(keys) == most:
            break
        text = block.text[block.starts[index] : block.starts[index + 1]]
        _check_length(source, len(text), line + index)
        if not text.isspace():
            key, row = _parse_line(source, text, dim, line + index) if key is None else (key, block.values[index])
            keys.append(key)
            lines.append(line + index)
            rows.append(row)
    return keys, lines, np.array(rows, np.float32).reshape(-1, dim)


def _parse_line(source: VectorFile, text: bytes, dim: int, line: int) -> tuple[bytes, list[float]]:
    fields = text.rsplit(None, dim)
    if len(fields) == dim and text[:1].isspace():  # the word is white space, or empty
        key = text[: len(text) - len(text.lstrip()) - 1]
    else:
        key = fields.pop(0).lstrip()
    try:
        values = list(map(float, fields))
    except ValueError:
        values = []
    if b"\t" in key.strip() and text.lstrip().startswith(key + b"\t"):
        raise source.fail(f", line {line}: more than {dim} column(s) follow the word; mend or remove the line")
    if len(values) != dim or _ends_in_a_value(key, fields, text):
        found = _width(text.split())
        if found < dim == len(fields):
            cause = f"{_shown(fields[-found - 1])} is not a number"
        else:
            cause = f"{found} number(s) follow the word, not {dim}"
        raise source.fail(f", line {line}: {cause}; mend or remove the line, or download the file again")
    if not all(map(_LARGEST.__ge__, map(abs, values))):
        bad = next(field for field in fields if not abs(float(field)) <= _LARGEST)
        raise source.fail(f", line {line}: {_shown(bad)} is not a finite float32; the file's training diverged")
    if len(key) > MAX_KEY_BYTES:
        raise source.fail(f", line {line}: the word is longer than the limit of {MAX_KEY_BYTES:,} bytes")
    return key, values


def _ends_in_a_value(key: bytes, values: list[bytes], text: bytes) -> bool:
    """Tells a row with a number too many from a key with spaces, such as "route 66"."""
    parts = key.rsplit(None, 1)
    if len(parts) < 2 or not _NUMBER.fullmatch(parts[1]) or text.lstrip().find(b"\t") == len(key):
        return False
    return not parts[1].isdigit() or not all(b"." in value or b"e" in value for value in values)


def _width(fields: list[bytes]) -> int:
    """How many numbers end a line, after its word."""
    return sum(1 for _ in itertools.takewhile(_NUMBER.fullmatch, fields[:0:-1]))


def _check_length(source: VectorFile, length: int, line: int) -> None:
    if length > _MAX_LINE_BYTES:
        raise source.fail(
            f", line {line}: longer than the limit of {_MAX_LINE_BYTES:,} bytes for a word and its vector"
        )


def _shown(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace").strip())
