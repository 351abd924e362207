"""fastText's .bin and .ftz: settings, dictionary, the rows of words and n-gram buckets, and the output layer."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.base.text.languages import UNNAMED
from multivec.data.model_files.arrays import row_blocks
from multivec.data.model_files.vector_file import VectorFile, WordDecoder
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords, hash_word
from multivec.data.vectors.vocabulary import Vocabulary

LINE_END = b"</s>"  # the one word that has no n-grams
_SUPERVISED = 3
_MAX_NGRAM = 100
_CENTROIDS = 256


class Loss(IntEnum):
    HIERARCHICAL = 1
    NEGATIVE_SAMPLING = 2
    SOFTMAX = 3
    ONE_VS_ALL = 4


class _Header(NamedTuple):
    dim: int
    word_ngrams: int
    loss: int
    kind: int
    buckets: int
    shortest: int
    longest: int
    size: int  # words
    labels: int
    pruned: int  # buckets that are left, or -1


@dataclass(frozen=True, eq=False)
class ByCentroids:
    """Each row is a centroid for each stretch of its numbers, times a length."""

    codes: np.ndarray
    centroids: list[np.ndarray]
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        parts = [own[codes] for own, codes in zip(self.centroids, self.codes[rows].T, strict=True)]
        return np.hstack(parts) * self.lengths[rows, None]


@dataclass(frozen=True, eq=False)
class Supervised:
    """A classifier as fastText stores it."""

    words: list[bytes]
    labels: list[bytes]
    label_counts: np.ndarray
    loss: int
    word_ngrams: int
    buckets: int
    shortest: int
    longest: int
    kept_buckets: np.ndarray | None  # after pruning: each bucket, ascending, and its row after the words'
    inputs: np.ndarray | ByCentroids | Storage
    outputs: np.ndarray
    other_buckets: int = -1  # the row of those that are not kept, if they count


def is_classifier(head: bytes) -> bool:
    return head[36:40] == _SUPERVISED.to_bytes(4, "little")


def _header(source: VectorFile) -> _Header:
    _magic, version, dim = source.unpack("<3i")
    *_, word_ngrams, loss, kind, buckets, shortest, longest, _update_rate, _sample = source.unpack("<11id")
    if version not in (11, 12):
        raise source.fail(f"has fastText format {version}, and only 11 and 12 can be read; load its .vec file instead")
    if version == 11 and kind == _SUPERVISED:
        longest = 0  # these stored the setting, but did not use it
    entries, size, labels, _tokens, pruned = source.unpack("<3i2q")
    if min(size - 1, labels, buckets, shortest, longest) < 0 or entries != size + labels or longest > _MAX_NGRAM:
        raise source.damaged("its header is not one that fastText writes")
    source.check_shape(source.wanted(size), dim)
    return _Header(dim, word_ngrams, loss, kind, buckets, shortest, longest, size, labels, pruned)


def _entries(source: VectorFile, count: int, kept: int) -> tuple[list[bytes], list[int]]:
    keys, counts = [], []
    for entry in range(count):
        key, (seen, _is_label) = source.until(b"\0"), source.unpack("<qb")
        if entry < kept:
            keys.append(key)
            counts.append(seen)
    return keys, counts


def read_classifier(source: VectorFile) -> Supervised:
    dim, word_ngrams, loss, _, buckets, shortest, longest, size, count, pruned = _header(source)
    (words, _), (labels, counts) = _entries(source, size, size), _entries(source, count, count)
    kept = _numbers(source, "<i4", 2 * max(pruned, 0)).reshape(-1, 2)
    is_odd = not (count and loss in list(Loss) and min(counts) > 0 and len({*words}) == size)
    if is_odd or ((kept[:, 1] < 0) | (kept[:, 1] >= len(kept))).any():
        raise source.damaged("its dictionary is not one that fastText writes")
    [is_quantised] = source.unpack("?")
    inputs = _matrix(source, size + (buckets if pruned < 0 else pruned), dim, is_quantised)
    outputs = _matrix(source, count, dim, source.unpack("?")[0] and is_quantised)[np.arange(count)]
    settings = loss, word_ngrams, buckets, shortest, longest
    return Supervised(
        words, labels, np.array(counts), *settings, kept[kept[:, 0].argsort()] if pruned >= 0 else None, inputs, outputs
    )


def _numbers(source: VectorFile, dtype: str, count: int) -> np.ndarray:
    return np.concatenate([np.empty(0, dtype), *source.records(count, np.dtype(dtype))])


def _matrix(source: VectorFile, count: int, dim: int, is_quantised: bool) -> np.ndarray | ByCentroids:
    has_lengths = is_quantised and source.unpack("?")[0]
    if source.unpack("<2q") != (count, dim):
        raise source.damaged("its vectors do not fit its dictionary")
    if not is_quantised:
        return source.matrix(count, dim)
    codes, centroids = _numbers(source, "u1", source.unpack("<i")[0]), _centroids(source, dim)
    if len(codes) != count * len(centroids):
        raise source.damaged("its codes do not fit its dictionary")
    lengths = np.ones(count, np.float32)
    if has_lengths:
        length_codes = _numbers(source, "u1", count)
        lengths = _centroids(source, 1)[0][length_codes, 0]
    return ByCentroids(codes.reshape(count, -1), centroids, lengths)


def _centroids(source: VectorFile, dim: int) -> list[np.ndarray]:
    own, parts, width, last = source.unpack("<4i")
    if own != dim or min(parts, width, last) < 1 or (parts - 1) * width + last != dim:
        raise source.damaged("its centroids do not fit its vectors")
    return [source.matrix(_CENTROIDS, size) for size in [width] * (parts - 1) + [last]]


def read(source: VectorFile) -> Space:
    """The word vectors, also those of a classifier."""
    dim, _, loss, kind, buckets, shortest, longest, size, labels, pruned = _header(source)
    keys, counts = _entries(source, size + labels, kept := source.wanted(size))
    if pruned >= 0 or source.unpack("?")[0]:
        raise source.fail(
            "is a quantised fastText classifier, for `classify`; for its vectors, load the .bin or the .vec"
        )
    if source.unpack("<2q") != (size + buckets, dim) or min(counts) < 0:
        raise source.damaged("its vectors do not fit its dictionary")
    has_ngrams = buckets > 0 and longest >= max(shortest, 1)
    source.check_shape(kept + buckets * has_ngrams, dim)
    matrix = source.matrix(size, dim, kept)
    subwords = Subwords(
        NgramIndex(buckets, shortest, longest), Storage(source.matrix(buckets, dim, buckets * has_ngrams))
    )
    _quantised_output, outputs, width = source.unpack("<?2q")
    if (outputs, width) != (labels if kind == _SUPERVISED else size, dim):
        raise source.damaged("its output layer does not fit its dictionary")
    has_output = kind != _SUPERVISED and loss == Loss.NEGATIVE_SAMPLING
    output = source.matrix(outputs, dim, kept * has_output)

    decoder = WordDecoder(source, source.encoding)
    decoder.add(keys)
    words = decoder.finish()
    if has_ngrams:
        with np.errstate(over="ignore", invalid="ignore"):
            _add_ngrams(matrix, keys, words, subwords)
    arrays = [np.array(counts, np.int64), source.finite(matrix), *[output] * has_output]
    words, (word_counts, *matrices) = source.distinct(words, *arrays)
    language = Language.of(Vocabulary(words, word_counts), *matrices)
    return Space({UNNAMED: language}, subwords=subwords if has_ngrams else None)


def _add_ngrams(matrix: np.ndarray, keys: list[bytes], words: list[str], subwords: Subwords) -> None:
    """Replace each word's own row by its vector: the mean of that row and its n-grams'."""
    odd = {row: matrix[row].copy() for row, key in enumerate(keys) if key == LINE_END or key != words[row].encode()}
    with progress.task("Adding n-grams", len(words), "words") as task:
        for rows in row_blocks(matrix, 4 * matrix.shape[1] * 8192):
            sizes = subwords.index.rows(words[rows]).lengths.astype(np.float32)[:, None]
            matrix[rows] = (matrix[rows] + sizes * subwords.compose(words[rows])) / (sizes + 1)
            task.advance(len(sizes))
    for row, own in odd.items():
        ngrams = [] if keys[row] == LINE_END else _buckets(keys[row], subwords)
        matrix[row] = (own + subwords.vectors[np.array(ngrams, int)].sum(axis=0)) / (1 + len(ngrams))


def _buckets(key: bytes, subwords: Subwords) -> list[int]:
    """For a word that is not UTF-8: fastText hashed its bytes as they were."""
    marked = b"<" + key + b">"
    bounds = [*(at for at, byte in enumerate(marked) if byte & 0xC0 != 0x80), len(marked)]
    return [
        hash_word(marked[bounds[first] : bounds[last + 1]]) % len(subwords.vectors)
        for first in range(len(bounds) - 1)
        for last in range(first, min(first + subwords.index.longest, len(bounds) - 1))
        if last - first + 1 >= subwords.index.shortest and (last > first or 0 < first < len(bounds) - 2)
    ]
