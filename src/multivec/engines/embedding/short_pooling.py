"""Average the vectors of one short text's words in one call of compiled code.

The kernel does for one text what `Lookup.find_tokens` and `pool` do for a batch. It is put together from the routines
that intern words, hash n-grams and pool vectors. Only the search among the n-grams' sorted hashes is its own. Their
range is cut into as many equal parts as there are hashes, and a *directory* says at which index each part starts.
"""

import threading
from typing import Any

import numpy as np

from multivec.base.simd.arithmetic import prefetch
from multivec.base.system.compiler import inlined, integer, kernel
from multivec.base.text.character_table import ALPHABETIC, ALPHANUMERIC, ASCII, PUNCTUATION
from multivec.base.text.interning import Words, WordTable, slot_of
from multivec.base.text.lines import read_only
from multivec.base.text.short_text import TOKENS, ShortText
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.ngram_kernels import write_ngram_hashes
from multivec.data.vectors.pooling import directions_of, write_mean
from multivec.data.vectors.subwords import MOST_CHARACTERS, NgramIndex

# The most words of a text that the kernel pools.
_MAX_WORDS = 2048
# No word has all these traits.
_IMPOSSIBLE = ALPHANUMERIC | PUNCTUATION

_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


class ShortPooler(threading.local):
    """Pools the words that `text` holds. Each thread that uses it gets a text and work space of its own.

    Args:
        lookup: The words and their vectors.
        tables: The result of `pooling_tables`, which the threads share.
    """

    def __init__(self, lookup: Lookup, tables: tuple[Any, ...] | None) -> None:
        dim, longest = lookup.language.vectors.dim, lookup.subwords.index.longest if lookup.subwords else 0
        self.text = text = ShortText(lookup.rules)
        self._mean = np.empty((1, dim), np.float32)
        self._arguments = tables and (
            *(text.data, text.ends, text.traits),
            *tables,
            np.empty((MOST_CHARACTERS + 2) * min(longest, MOST_CHARACTERS + 2), np.uint32),
            np.empty(_MAX_WORDS, np.int64),
            np.empty((_MAX_WORDS, dim), np.float32),
            np.empty(_MAX_WORDS, np.float32),
            np.empty(dim),
            self._mean[0],
        )

    def pool(self, needed_traits: int) -> np.ndarray | None:
        """Return the mean as a matrix of one row.

        The result is None if the text has no known word, or an out-of-vocabulary one without all the `needed_traits`.
        It is also None for a model or a length of text that the kernel cannot handle.
        """
        arguments, count = self._arguments, self.text.count
        if arguments and count <= _MAX_WORDS and _pool_words(count, needed_traits, *arguments):
            return self._mean.copy()
        return None


def needed_traits(lookup: Lookup) -> tuple[int, int]:
    """Give the traits that an out-of-vocabulary word must have for the kernel to treat it as `lookup` would.

    Returns:
        The traits of a token, which `Lookup.parts` might split and which might be a code. Then those of a word for
        which both are settled.
    """
    subwords = lookup.subwords
    if lookup.pieces or (subwords and not subwords.vectors.is_plain):
        return _IMPOSSIBLE, _IMPOSSIBLE
    if lookup.rules == "spaces":
        return _IMPOSSIBLE, 0
    if not subwords:
        return ALPHANUMERIC | ASCII, 0
    return ALPHANUMERIC if subwords.index.codes else ALPHABETIC, 0


def pooling_tables(lookup: Lookup, method: str) -> tuple[Any, ...] | None:
    """Build the kernel's arguments that depend only on the model, or give None if it cannot read the vectors."""
    language, subwords = lookup.language, lookup.subwords
    if not language.vectors.is_plain:
        return None
    rows, statistics = language.vocabulary.rows, language.statistics
    if subwords and subwords.index.size and subwords.vectors.is_plain:
        ngrams, ngram_vectors = subwords.index, subwords.vectors.padded()
    else:
        ngrams, ngram_vectors = NgramIndex(size=0, shortest=1, longest=0), language.vectors.padded()[:0]
    ngram_hashes = read_only(np.empty(0, np.uint32) if ngrams.hashes is None else ngrams.hashes)
    return (
        *WordTable.of(Words.of(list(rows))).arrays,
        np.array([*rows.values(), -1], np.int32),  # each id's row. A free slot holds the id -1.
        language.vectors.padded(),
        statistics.weights(np.append(np.arange(len(language.vectors)), -1), method),
        directions_of(statistics.common if method == "sif" else None),
        *(ngram_hashes, _directory(ngram_hashes), ngram_vectors),
        *(ngrams.shortest, ngrams.longest, ngrams.han),
    )


def _directory(hashes: np.ndarray) -> np.ndarray:
    """Cut the range of sorted hashes into equal parts, and give the index at which each starts, and then the end."""
    parts = max(len(hashes), 1)
    sizes = np.bincount((hashes * _u(parts) >> _u(32)).astype(np.int64), minlength=parts)
    return np.append(0, sizes.cumsum()).astype(np.uint32)


@inlined
def _find(wanted: np.uint64, hashes: np.ndarray, directory: np.ndarray) -> int:
    """Give the index of a hash, or -1."""
    part = wanted * _u(len(directory) - 1) >> _u(32)
    for at in range(directory[part], directory[part + _u(1)]):
        if hashes[_u(at)] == wanted:
            return integer(at)
    return -1


@inlined
def _prefetch_row(matrix: np.ndarray, row: int) -> None:
    if row >= 0:
        prefetch(np.int64(matrix.ctypes.data) + row * matrix.strides[0], matrix.strides[0])


@inlined
def _write_ngram_mean(
    ngrams: np.ndarray, hashes: np.ndarray, directory: np.ndarray, vectors: np.ndarray, mean: np.ndarray
) -> bool:
    """Do what `Subwords.compose` does, given the hashes of a word's `ngrams`. Tell whether the mean is not zeros."""
    count = 0
    for at in range(len(ngrams)):  # Each hash is replaced by its row. fastText's n-grams have no list of hashes.
        ngram = _u(ngrams[at])
        row = _find(ngram, hashes, directory) if len(hashes) else integer(ngram % _u(len(vectors)))
        _prefetch_row(vectors, row)
        ngrams[_u(count)] = row
        count += row >= 0
    for d in range(len(mean)):
        mean[d] = 0
    for at in range(count):
        vector = vectors[ngrams[at]]
        for d in range(len(mean)):
            mean[d] += vector[d]
    is_known = False
    for d in range(len(mean)):
        mean[d] /= np.float32(max(count, 1))
        is_known |= mean[d] != 0
    return is_known


@kernel
def _pool_words(
    count: int,
    needed_traits: int,
    data: np.ndarray,
    ends: np.ndarray,
    traits: np.ndarray,
    slots: np.ndarray,
    table_data: np.ndarray,
    table_begins: np.ndarray,
    word_rows: np.ndarray,
    word_vectors: np.ndarray,
    word_weights: np.ndarray,
    directions: np.ndarray,
    ngram_hashes: np.ndarray,
    ngram_directory: np.ndarray,
    ngram_vectors: np.ndarray,
    shortest: int,
    longest: int,
    han: bool,
    ngrams: np.ndarray,
    rows: np.ndarray,
    vectors: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
    mean: np.ndarray,
) -> bool:
    """Do the work of `ShortPooler.pool`. The arguments from `ngrams` on are work space, and `mean` gets the result."""
    begin = 0
    for word in range(count):  # All rows are found before any is read, so that the waits for memory overlap.
        rows[word] = word_rows[slots[slot_of(data, begin, ends[word] - begin, slots, table_data, table_begins)]]
        if rows[word] < 0 and traits[word] & needed_traits != needed_traits:
            return False
        _prefetch_row(word_vectors, rows[word])
        begin = ends[word] + 1

    begin, has_known_word = 0, False
    for word in range(count):
        row, vector, is_known = rows[word], vectors[word], True
        if row >= 0:
            for d in range(len(vector)):
                vector[d] = word_vectors[_u(row), d]
        else:
            size = write_ngram_hashes(data, begin, ends[word], shortest, longest, han, ngrams, 0)
            is_known = _write_ngram_mean(ngrams[:size], ngram_hashes, ngram_directory, ngram_vectors, vector)
        weights[word] = word_weights[row] * is_known
        has_known_word |= is_known and not traits[word] & PUNCTUATION
        begin = ends[word] + 1
    write_mean(vectors, weights, TOKENS[:count], directions, total, mean)
    return has_known_word
