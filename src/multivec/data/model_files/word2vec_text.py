"""Read and write the text format of word2vec, fastText and GloVe: a word and its numbers on each line.

word2vec and fastText begin with a header that gives the number of words and the dimension. GloVe has no header.

A large file is parsed in threads by `text_kernel`, which handles only plain rows. Python parses the remaining lines,
such as those whose word has spaces, and reports what is wrong with a bad one.
"""

import codecs
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple, cast

import numpy as np

from multivec.base.system import decoding, files, machine
from multivec.base.system.threads import in_order
from multivec.data.model_files.vector_file import MAX_KEY_BYTES, GrowingMatrix, VectorFile, WordDecoder
from multivec.data.model_files.word_vectors import WordVectors, write_numbers
from multivec.data.settings import MAX_DIM
from multivec.data.space import Space

_MAX_LINE_BYTES = MAX_KEY_BYTES + 64 * MAX_DIM  # This allows 64 bytes for each number.
_BLOCKS_WITHOUT_COMPILER = 4  # Python parses this many blocks in the time that Numba takes to load.
_MOST_THREADS = 4  # More threads would only wait for the one that reads the file.
_SAMPLE_LINES = 50  # The layout is detected from this many lines.
_LARGEST = float(np.finfo(np.float32).max) + 2.0**102  # Any number up to this rounds to a finite float32.
_HEADER = re.compile(rb"\s*(\d{1,30})\s+(\d{1,30})\s*")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


class _VectorLayout(NamedTuple):
    announced: int | None  # the header's number of words, or None without a header
    dim: int
    header_bytes: int


@dataclass
class _ParsedChunk:
    """Some whole lines of the file, after the kernel has parsed those that it can."""

    text: bytes
    line_starts: list[int]
    keys: list[bytes | None]  # None marks a line that is still to be parsed.
    values: np.ndarray  # a row for each line, or no rows if the kernel was not used


def write(vectors: WordVectors, stream: IO[bytes]) -> None:
    stream.write(b"%d %d\n" % vectors.matrix.shape)
    write_numbers(stream, vectors.matrix, " ", vectors.words)


def read(source: VectorFile) -> Space:
    is_utf16 = source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    may_have_cr_line_ends = b"\n" not in source.head
    needs_decoding = source.encoding or is_utf16 or may_have_cr_line_ends
    chunks = _transcoded_chunks(source) if needs_decoding else _raw_chunks(source)
    first_chunk = next(filter(bytes.strip, chunks), b"")
    announced, dim, header_bytes = _detect_layout(source, first_chunk)
    source.check_shape(source.wanted(announced or 0), dim)
    decoder, rows = WordDecoder(source, None), GrowingMatrix(dim)
    line_number = 1 + first_chunk.count(b"\n", 0, header_bytes)
    for chunk in _parse_chunks(itertools.chain([first_chunk[header_bytes:]], chunks), dim):
        still_wanted = source.limit - len(rows) if source.limit else None
        keys, line_numbers, values = _parse_remaining_lines(source, chunk, line_number, still_wanted)
        decoder.add(keys, line_numbers)
        rows.add(values)
        line_number += len(chunk.keys)
        if len(rows) == source.limit:
            break
        if announced is None:
            source.check_shape(len(rows), dim)
    if announced is not None and len(rows) != source.wanted(announced):
        remedy = "it is truncated; download it again, or" if len(rows) < announced else "if it was edited,"
        raise source.fail(f"has {len(rows)} vectors, but its header says {announced}; {remedy} correct its first line")
    return source.build_space(decoder.finish(), rows.matrix())


def _raw_chunks(source: VectorFile) -> Iterator[bytes]:
    """Yield whole lines as they are. Decoding only their words is faster, and lets a cut character be repaired."""
    if source.head.startswith(codecs.BOM_UTF8):
        source.stream.read(len(codecs.BOM_UTF8))
    while text := source.stream.read(files.BLOCK_SIZE) + source.stream.readline(_MAX_LINE_BYTES + 1):
        source.task.advance(len(text))
        yield text if text.endswith(b"\n") else text + b"\n"


def _transcoded_chunks(source: VectorFile) -> Iterator[bytes]:
    """Yield whole lines, converted to UTF-8."""
    for text in decoding.read_text(source.path, source.encoding):
        source.task.advance(len(text))
        yield text.encode(errors="surrogatepass")


def _detect_layout(source: VectorFile, text: bytes) -> _VectorLayout:
    """Find the header, if there is one, and the dimension, from the first lines that are not blank."""
    sample = list(itertools.islice(re.finditer(rb"(?m)^[ \t\r]*\S.*", text), _SAMPLE_LINES))
    if not sample:
        raise source.fail("is empty")
    for match in sample:
        _check_length(source, len(match[0]), text.count(b"\n", 0, match.start()) + 1)
    lines = [match[0].split() for match in sample]
    widths = list(map(_count_trailing_numbers, lines))
    if header := _HEADER.fullmatch(sample[0][0]):
        announced, dim = map(int, header.groups())
        # In a file with one dimension, a first row such as "7 3" looks like a header. It is taken for a row if the
        # other lines have one number each, and it states neither that dimension nor their count.
        if dim == 1 or announced == len(lines) - 1 or set(widths[1:]) != {1}:
            return _VectorLayout(announced, dim, sample[0].end() + 1)
    dim = Counter(widths).most_common(1)[0][0]
    if dim == 0:
        raise source.fail(
            f"is not a model or a vector file: it begins {_excerpt(sample[0][0])}. A vector file has a word and its "
            "numbers on each line, with decimal points, no quotes, and spaces or tabs between them"
        )
    if len(lines) > 1 and all(_NUMBER.fullmatch(fields[0]) for fields in lines):
        fractions = sum(b"." in fields[0] for fields in lines)  # Whole numbers may well be the words.
        if 2 * fractions > len(lines):
            raise source.fail("holds numbers but no words; a vector file has a word at the start of each line")
    return _VectorLayout(None, dim, 0)


def _parse_chunks(chunks: Iterator[bytes], dim: int) -> Iterator[_ParsedChunk]:
    for text in itertools.islice(chunks, _BLOCKS_WITHOUT_COMPILER):
        yield _parse_chunk(text, dim, use_kernel=False)
    threads = min(machine.usable_cores(), _MOST_THREADS)
    yield from in_order(lambda text: _parse_chunk(text, dim, use_kernel=True), chunks, threads)


def _parse_chunk(text: bytes, dim: int, *, use_kernel: bool) -> _ParsedChunk:
    data = np.frombuffer(text, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
    offsets, line_count = starts.tolist(), len(starts) - 1
    # A number and its separator take at least two bytes. The kernel would allocate a row even for each blank line.
    has_short_lines = line_count * 2 * dim > len(text)
    if not use_kernel or has_short_lines or np.diff(starts).max(initial=0) > MAX_KEY_BYTES:
        return _ParsedChunk(text, offsets, [None] * line_count, np.empty((0, dim), np.float32))
    from multivec.data.model_files.text_kernel import parse_rows

    values, key_ends = np.empty((line_count, dim), np.float32), np.empty(line_count, np.int64)
    parse_rows(data, starts, values, key_ends)
    keys = [text[start:end] if end >= 0 else None for start, end in zip(offsets, key_ends.tolist(), strict=False)]
    return _ParsedChunk(text, offsets, keys, values)


def _parse_remaining_lines(
    source: VectorFile, chunk: _ParsedChunk, first_line: int, limit: int | None
) -> tuple[list[bytes], Sequence[int], np.ndarray]:
    """Parse what the kernel left. Return the keys, line numbers and values of at most `limit` rows."""
    if None not in chunk.keys:
        all_lines = range(first_line, first_line + len(chunk.keys))
        return cast(list[bytes], chunk.keys[:limit]), all_lines, chunk.values[:limit]
    keys: list[bytes] = []
    line_numbers, rows, dim = [], [], chunk.values.shape[1]
    for index, key in enumerate(chunk.keys):
        if len(keys) == limit:
            break
        text, line_number = chunk.text[chunk.line_starts[index] : chunk.line_starts[index + 1]], first_line + index
        _check_length(source, len(text), line_number)
        if not text.isspace():
            key, row = _parse_line(source, text, dim, line_number) if key is None else (key, chunk.values[index])
            keys.append(key)
            line_numbers.append(line_number)
            rows.append(row)
    return keys, line_numbers, np.array(rows, np.float32).reshape(-1, dim)


def _parse_line(source: VectorFile, text: bytes, dim: int, line_number: int) -> tuple[bytes, list[float]]:
    """Take the last `dim` fields for the numbers, and all before them for the key."""
    place, fields = f"line {line_number}", text.rsplit(None, dim)
    if len(fields) == dim and text[:1].isspace():  # The word is white space, or empty.
        key = text[: len(text) - len(text.lstrip()) - 1]
    else:
        key = fields.pop(0).lstrip()
    try:
        values = list(map(float, fields))
    except ValueError:
        values = []
    if b"\t" in key.strip() and text.lstrip().startswith(key + b"\t"):
        raise source.fail_at(place, f"more than {dim} column(s) follow the word; mend or remove the line")
    if len(values) != dim or _key_ends_in_a_value(key, fields, text):
        width = _count_trailing_numbers(text.split())
        if width < dim == len(fields):
            cause = f"{_excerpt(fields[-width - 1])} is not a number"
        else:
            cause = f"{width} number(s) follow the word, not {dim}"
        raise source.fail_at(place, f"{cause}; mend or remove the line, or download the file again")
    if not all(map(_LARGEST.__ge__, map(abs, values))):  # This is also false for NaN.
        culprit = next(field for field in fields if not abs(float(field)) <= _LARGEST)
        raise source.fail_at(place, f"{_excerpt(culprit)} is not a finite float32; the file's training diverged")
    if len(key) > MAX_KEY_BYTES:
        raise source.fail_at(place, f"the word is longer than the limit of {MAX_KEY_BYTES:,} bytes")
    return key, values


def _key_ends_in_a_value(key: bytes, fields: list[bytes], text: bytes) -> bool:
    """Tell whether a row has one number too many, as opposed to a key that ends in a number, such as "route 66"."""
    parts = key.rsplit(None, 1)
    if len(parts) < 2 or not _NUMBER.fullmatch(parts[1]):
        return False
    if text.lstrip().find(b"\t") == len(key):  # A tab marks the key's end beyond doubt.
        return False
    is_integer_among_floats = parts[1].isdigit() and all(b"." in field or b"e" in field for field in fields)
    return not is_integer_among_floats


def _count_trailing_numbers(fields: list[bytes]) -> int:
    """Count the numbers that end a line. Its first field is the word, and never counts."""
    return sum(1 for _ in itertools.takewhile(_NUMBER.fullmatch, reversed(fields[1:])))


def _check_length(source: VectorFile, length: int, line_number: int) -> None:
    if length > _MAX_LINE_BYTES:
        cause = f"longer than the limit of {_MAX_LINE_BYTES:,} bytes for a word and its vector"
        raise source.fail_at(f"line {line_number}", cause)


def _excerpt(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace").strip())
