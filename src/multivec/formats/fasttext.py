"""fastText's .bin: settings, dictionary, the rows of words and n-gram buckets, and the output layer."""

import numpy as np

from multivec.formats.arrays import row_blocks
from multivec.formats.vector_file import VectorFile, WordDecoder
from multivec.space import Space
from multivec.system import progress
from multivec.text.languages import UNNAMED
from multivec.vectors.language import Language
from multivec.vectors.storage import Storage
from multivec.vectors.subwords import NgramIndex, Subwords
from multivec.vectors.vocabulary import Vocabulary

_NEGATIVE_SAMPLING, _SUPERVISED = 2, 3
_MAX_NGRAM = 100
_LINE_END = b"</s>"  # the one word that has no n-grams


def read(source: VectorFile) -> Space:
    _magic, version, dim = source.unpack("<3i")
    *_, loss, kind, buckets, shortest, longest, _update_rate, _sample = source.unpack("<11id")
    if version not in (11, 12):
        raise source.fail(f"has fastText format {version}, and only 11 and 12 can be read; load its .vec file instead")
    if version == 11 and kind == _SUPERVISED:
        longest = 0  # these stored the setting, but did not use it
    entries, size, labels, _tokens, pruned = source.unpack("<3i2q")
    if min(size - 1, labels, buckets, shortest, longest) < 0 or entries != size + labels or longest > _MAX_NGRAM:
        raise source.damaged("its header is not one that fastText writes")
    kept = source.wanted(size)
    source.check_shape(kept, dim)
    keys, counts = [], []
    for entry in range(entries):
        key, (count, _is_label) = source.until(b"\0"), source.unpack("<qb")
        if entry < kept:
            keys.append(key)
            counts.append(count)
    if pruned >= 0 or source.unpack("?")[0]:
        raise source.fail("is a quantised fastText model (.ftz), which cannot be read; load the .bin or the .vec")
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
    has_output = kind != _SUPERVISED and loss == _NEGATIVE_SAMPLING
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
    odd = {row: matrix[row].copy() for row, key in enumerate(keys) if key == _LINE_END or key != words[row].encode()}
    with progress.task("Adding n-grams", len(words), "words") as task:
        for rows in row_blocks(matrix, 4 * matrix.shape[1] * 8192):
            sizes = subwords.index.rows(words[rows]).lengths.astype(np.float32)[:, None]
            matrix[rows] = (matrix[rows] + sizes * subwords.compose(words[rows])) / (sizes + 1)
            task.advance(len(sizes))
    for row, own in odd.items():
        ngrams = [] if keys[row] == _LINE_END else _buckets(keys[row], subwords)
        matrix[row] = (own + subwords.vectors[np.array(ngrams, int)].sum(axis=0)) / (1 + len(ngrams))


def _buckets(key: bytes, subwords: Subwords) -> list[int]:
    """For a word that is not UTF-8: fastText hashed its bytes as they were."""
    marked = np.frombuffer(b"<" + key + b">", np.int8).tolist()
    bounds = [*(at for at, byte in enumerate(marked) if byte & 0xC0 != 0x80), len(marked)]
    buckets = []
    for first in range(len(bounds) - 1):
        hashed = 2166136261
        for last in range(first, min(first + subwords.index.longest, len(bounds) - 1)):
            for byte in marked[bounds[last] : bounds[last + 1]]:
                hashed = (hashed ^ byte) * 16777619 % 2**32
            if last - first + 1 >= subwords.index.shortest and (last > first or 0 < first < len(bounds) - 2):
                buckets.append(hashed % len(subwords.vectors))
    return buckets
