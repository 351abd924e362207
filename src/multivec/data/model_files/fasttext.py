"""Read fastText's .bin and .ftz files (Bojanowski et al., 2017; Joulin et al., 2017).

A file holds the settings, the dictionary of words and labels, the input matrix and the output matrix. The input matrix
has a row for each word, and then one for each hash bucket of n-grams. In a .ftz file, the matrices may be compressed
by product quantisation, and most buckets may have been pruned.
"""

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

LINE_END = b"</s>"  # This is the only word that has no n-grams.
_SUPERVISED = 3  # This is the model type of a classifier.
_MODEL_TYPE_BYTES = slice(36, 40)  # The header has the model type here.
_LONGEST_NGRAM = 100  # A header that claims longer n-grams is taken to be damaged.
_CENTROIDS = 256  # Each sub-quantiser has this many.
_BLOCK_WORDS = 8192  # The n-grams of this many words are summed at a time.


class Loss(IntEnum):
    """The loss functions, with fastText's numbers."""

    HIERARCHICAL = 1
    NEGATIVE_SAMPLING = 2
    SOFTMAX = 3
    ONE_VS_ALL = 4


class _Header(NamedTuple):
    dim: int
    word_ngrams: int  # the length of the longest word n-gram
    loss: int  # a `Loss`
    is_classifier: bool
    buckets: int
    shortest: int  # fastText's minn
    longest: int  # fastText's maxn
    word_count: int
    label_count: int
    kept_buckets: int  # the number that pruning left, or -1 if the model is not pruned


@dataclass(frozen=True, eq=False)
class ProductQuantised:
    """A compressed matrix. Each row is cut into sub-vectors, and each sub-vector is stored as its nearest centroid."""

    codes: np.ndarray  # uint8: for each row and sub-vector, the index of its centroid
    centroids: list[np.ndarray]  # a matrix for each sub-vector
    norms: np.ndarray  # the factor of each row

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        sub_vectors = [centroids[codes] for centroids, codes in zip(self.centroids, self.codes[rows].T, strict=True)]
        return np.hstack(sub_vectors) * self.norms[rows, None]


@dataclass(frozen=True, eq=False)
class FastTextSupervised:
    """A classifier as fastText stores it. It may have no words, and rely on n-grams alone."""

    words: list[bytes]
    labels: list[bytes]
    label_counts: np.ndarray
    loss: int
    word_ngrams: int  # the longest word n-gram
    buckets: int  # the number of hash buckets for n-grams, before pruning
    shortest: int  # the shortest character n-gram
    longest: int  # the longest character n-gram
    kept_buckets: np.ndarray | None  # if pruned: sorted pairs of (bucket, its row among those after the words')
    inputs: np.ndarray | ProductQuantised | Storage
    outputs: np.ndarray
    other_buckets: int = -1  # the row that all the pruned buckets share, or -1 if they are ignored


def is_classifier(head: bytes) -> bool:
    return head[_MODEL_TYPE_BYTES] == _SUPERVISED.to_bytes(4, "little")


def read_classifier(source: VectorFile) -> FastTextSupervised:
    header = _read_header(source)
    words, _ = _read_dictionary(source, header.word_count)
    labels, label_counts = _read_dictionary(source, header.label_count)
    is_pruned = header.kept_buckets >= 0
    kept_buckets = _read_numbers(source, "<i4", 2 * max(header.kept_buckets, 0)).reshape(-1, 2)
    has_labels = labels and min(label_counts) > 0
    rows_exist = ((kept_buckets[:, 1] >= 0) & (kept_buckets[:, 1] < len(kept_buckets))).all()
    if not (has_labels and rows_exist and header.loss in list(Loss) and len(set(words)) == len(words)):
        raise source.damaged("its dictionary is not one that fastText writes")
    [is_quantised] = source.unpack("?")
    input_rows = len(words) + (header.kept_buckets if is_pruned else header.buckets)
    inputs = _read_matrix(source, input_rows, header.dim, is_quantised)
    [is_output_quantised] = source.unpack("?")
    outputs = _read_matrix(source, len(labels), header.dim, is_quantised and is_output_quantised)
    return FastTextSupervised(
        words,
        labels,
        np.array(label_counts),
        header.loss,
        header.word_ngrams,
        header.buckets,
        header.shortest,
        header.longest,
        kept_buckets[kept_buckets[:, 0].argsort()] if is_pruned else None,
        inputs,
        outputs[np.arange(len(labels))],
    )


def read(source: VectorFile) -> Space:
    """Read the word vectors, of an unsupervised model or of a classifier."""
    header = _read_header(source)
    if not header.word_count:
        raise source.fail("has no word vectors: it is a classifier of only n-grams, so use it with `classify`")
    dim, wanted = header.dim, source.wanted(header.word_count)
    keys, counts = _read_dictionary(source, header.word_count + header.label_count, wanted)
    if header.kept_buckets >= 0 or source.unpack("?")[0]:  # The model is pruned, or its input matrix is quantised.
        raise source.fail(
            "is a quantised fastText classifier, for `classify`; for its vectors, load the .bin or the .vec"
        )
    if source.unpack("<2q") != (header.word_count + header.buckets, dim) or min(counts) < 0:
        raise source.damaged("its vectors do not fit its dictionary")
    has_ngrams = header.buckets > 0 and header.longest >= max(header.shortest, 1)
    wanted_buckets = header.buckets if has_ngrams else 0
    source.check_shape(wanted + wanted_buckets, dim)
    inputs = source.matrix(header.word_count, dim, wanted)
    ngram_vectors = Storage(source.matrix(header.buckets, dim, wanted_buckets))
    subwords = Subwords(NgramIndex(header.buckets, header.shortest, header.longest), ngram_vectors)
    outputs = _read_word_outputs(source, header)

    decoder = WordDecoder(source, source.encoding)
    decoder.add(keys)
    words = decoder.finish()
    if has_ngrams:
        with np.errstate(over="ignore", invalid="ignore"):
            _add_ngrams(inputs, keys, words, subwords)
    matrices = [source.check_finite(inputs)] + ([] if outputs is None else [outputs])
    words, (word_counts, *matrices) = source.drop_duplicates(words, np.array(counts, np.int64), *matrices)
    language = Language.of(Vocabulary(words, word_counts), *matrices)
    return Space({UNNAMED: language}, subwords=subwords if has_ngrams else None)


def _read_header(source: VectorFile) -> _Header:
    _magic, version, dim = source.unpack("<3i")
    *_, word_ngrams, loss, model_type, buckets, shortest, longest, _update_rate, _sample = source.unpack("<11id")
    if version not in (11, 12):
        raise source.fail(f"has fastText format {version}, and only 11 and 12 can be read; load its .vec file instead")
    supervised = model_type == _SUPERVISED
    if version == 11 and supervised:
        longest = 0  # These classifiers stored the setting, but did not use it.
    entries, words, labels, _tokens, kept_buckets = source.unpack("<3i2q")
    has_features = words > 0 or (supervised and buckets > 0)
    sizes_fit = min(words, labels, buckets, shortest, longest) >= 0 and entries == words + labels
    if not (has_features and sizes_fit and longest <= _LONGEST_NGRAM):
        raise source.damaged("its header is not one that fastText writes")
    source.check_shape(source.wanted(words), dim)
    return _Header(dim, word_ngrams, loss, supervised, buckets, shortest, longest, words, labels, kept_buckets)


def _read_dictionary(source: VectorFile, entries: int, keep: int | None = None) -> tuple[list[bytes], list[int]]:
    """Read that many words or labels, and return the first `keep` of them with their counts."""
    keys, counts = [], []
    for entry in range(entries):
        key = source.read_until(b"\0")
        count, _is_label = source.unpack("<qb")
        if keep is None or entry < keep:
            keys.append(key)
            counts.append(count)
    return keys, counts


def _read_word_outputs(source: VectorFile, header: _Header) -> np.ndarray | None:
    """Read the output matrix. Its rows belong to words only in an unsupervised model with negative sampling."""
    _is_quantised, rows, dim = source.unpack("<?2q")
    if (rows, dim) != (header.label_count if header.is_classifier else header.word_count, header.dim):
        raise source.damaged("its output layer does not fit its dictionary")
    is_for_words = not header.is_classifier and header.loss == Loss.NEGATIVE_SAMPLING
    outputs = source.matrix(rows, dim, source.wanted(rows) if is_for_words else 0)
    return outputs if is_for_words else None


def _read_numbers(source: VectorFile, dtype: str, count: int) -> np.ndarray:
    return np.concatenate([np.empty(0, dtype), *source.records(count, np.dtype(dtype))])


def _read_matrix(source: VectorFile, rows: int, dim: int, is_quantised: bool) -> np.ndarray | ProductQuantised:
    has_norms = is_quantised and source.unpack("?")[0]
    if source.unpack("<2q") != (rows, dim):
        raise source.damaged("its vectors do not fit its dictionary")
    if not is_quantised:
        return source.matrix(rows, dim)
    codes = _read_numbers(source, "u1", source.unpack("<i")[0])
    centroids = _read_centroids(source, dim)
    if len(codes) != rows * len(centroids):
        raise source.damaged("its codes do not fit its dictionary")
    norms = np.ones(rows, np.float32)
    if has_norms:
        # The norms are quantised too, as vectors of one number.
        norm_codes = _read_numbers(source, "u1", rows)
        norms = _read_centroids(source, 1)[0][norm_codes, 0]
    return ProductQuantised(codes.reshape(rows, len(centroids)), centroids, norms)


def _read_centroids(source: VectorFile, dim: int) -> list[np.ndarray]:
    """Read a product quantiser, as a matrix of centroids for each sub-vector. The last may have another width."""
    stated_dim, sub_vectors, width, last_width = source.unpack("<4i")
    if stated_dim != dim or min(sub_vectors, width, last_width) < 1 or (sub_vectors - 1) * width + last_width != dim:
        raise source.damaged("its centroids do not fit its vectors")
    return [source.matrix(_CENTROIDS, size) for size in [width] * (sub_vectors - 1) + [last_width]]


def _add_ngrams(matrix: np.ndarray, keys: list[bytes], words: list[str], subwords: Subwords) -> None:
    """Replace each word's row with its vector, which is the mean of that row and the rows of its n-grams."""
    # The line end has no n-grams, and a word whose bytes had to be repaired has those of its original bytes.
    special = {row: matrix[row].copy() for row, key in enumerate(keys) if key == LINE_END or key != words[row].encode()}
    with progress.task("Adding n-grams", len(words), "words") as task:
        for rows in row_blocks(matrix, matrix[0].nbytes * _BLOCK_WORDS):
            ngram_counts = subwords.index.rows(words[rows]).lengths.astype(np.float32)[:, None]
            matrix[rows] = (matrix[rows] + ngram_counts * subwords.compose(words[rows])) / (ngram_counts + 1)
            task.advance(len(ngram_counts))
    for row, word_row in special.items():
        buckets = [] if keys[row] == LINE_END else _buckets_of_bytes(keys[row], subwords.index)
        matrix[row] = (word_row + subwords.vectors[np.array(buckets, int)].sum(axis=0)) / (1 + len(buckets))


def _buckets_of_bytes(key: bytes, index: NgramIndex) -> list[int]:
    """Find the n-grams of a word that is not UTF-8, as fastText does: any byte but 10xxxxxx starts a character."""
    marked = b"<" + key + b">"
    bounds = [*(offset for offset, byte in enumerate(marked) if byte & 0xC0 != 0x80), len(marked)]
    length, buckets = len(bounds) - 1, []
    for start in range(length):
        for end in range(start + max(index.shortest, 1), min(start + index.longest, length) + 1):
            is_bare_bracket = end - start == 1 and start in (0, length - 1)
            if not is_bare_bracket:
                buckets.append(hash_word(marked[bounds[start] : bounds[end]]) % index.size)
    return buckets
