"""Embed one short text quickly, for callers that loop or serve requests.

It gives the same vector as `embed`, bit for bit. It saves the cost of setting up a stream and threads, and remembers
how each space-separated piece of text was tokenised.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, compress
from typing import TypeGuard
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.block import TextBlock, TokenBlock
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import is_punctuation, preprocess, split_preprocessed
from multivec.data.space import Space
from multivec.data.vectors.phrases import phrases_of
from multivec.data.vectors.pooling import pool
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import has_spaced_keys
from multivec.engines.embedding.texts import embedder, warn_of_zero_vectors, weighted_means

# A text is short if it has fewer characters than this.
_MAX_CHARACTERS = 1000
# How many pieces of text are remembered for each language and method of a model.
_CACHED_PIECES = 1 << 16


def is_one_short_text(texts: object) -> TypeGuard[list[str]]:
    """Tell whether the argument of `embed` is a list of exactly one short string."""
    return type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) < _MAX_CHARACTERS


def short_embedder(space: Space, lang: str, method: str) -> Callable[[str], np.ndarray]:
    """Return a function from one text to its vector. A text without a known word gets zeros, and no warning."""
    lookup, embed_block = space.text_lookup(lang, method), embedder(space, lang, method)
    vocabulary, rules = lookup.language.vocabulary, lookup.rules
    is_static, dim = space.is_static, space.dim  # The functions below must not hold `space`, which is a weak key.

    def embed_whole(text: str) -> np.ndarray:
        return embed_block(TokenBlock([[text]]) if is_static else TextBlock.of([text.replace("\n", " ")]))[0]

    # Inference, a static model's tokenizer and words with spaces in them need the whole text at once.
    if method == "infer" or is_static or phrases_of(vocabulary) or has_spaced_keys(lookup):
        return embed_whole

    @lru_cache(_CACHED_PIECES)
    def words_of(piece: str) -> list[str]:
        """Do what `read_words` does, for one piece of text between spaces."""
        if rules == "spaces":
            tokens = piece.split()
        elif piece.isascii() and piece.isalpha():
            tokens = [piece.lower()]
        else:
            tokens = split_preprocessed(piece, rules)
        return [word for token in tokens for word in ([token] if token in vocabulary.rows else lookup.parts(token))]

    # Known words need not be copied out of a matrix that the kernel can read as it is.
    statistics = lookup.language.statistics
    matrix = lookup.language.vectors[: 0 if space.is_compact else None]
    can_pool_in_place = not space.is_compact and matrix.flags.c_contiguous
    weights = statistics.weights(np.arange(len(matrix)), method)

    def embed_by_pieces(text: str) -> np.ndarray:
        if len(text) >= _MAX_CHARACTERS or not text.isprintable():
            return embed_whole(text)
        words = list(chain.from_iterable(map(words_of, preprocess(text, rules).split(" "))))
        rows = list(map(vocabulary.rows.get, words))
        if can_pool_in_place and None not in rows and any(map(str.isalnum, words)):  # This is only a shortcut.
            line = Lines(np.array(rows, np.int32), _one_line(len(rows)).starts)
            return pool(matrix, weights, line, statistics.common if method == "sif" else None)[0]
        entries = lookup.find_tokens(words)
        if all(map(is_punctuation, compress(words, entries.known))):
            return np.zeros(dim, np.float32)
        return weighted_means(lookup, entries, _one_line(len(words)), method)[0]

    return embed_by_pieces


_embedders: WeakKeyDictionary[Space, dict[tuple[str, str], Callable[[str], np.ndarray]]] = WeakKeyDictionary()


def embed_short(space: Space, text: str, lang: str, method: str | None) -> np.ndarray:
    """Return the vector of one text, as a matrix of one row."""
    embedders = _embedders.setdefault(space, {})
    key = lang, repr(method)  # A wrong method may not be hashable, and must still get its error.
    if key not in embedders:
        embedders[key] = short_embedder(space, lang, choose_method(space, lang, method, ("infer",)))
    vector = embedders[key](text)
    if not vector[0] and not vector.any():
        warn_of_zero_vectors(1, 1)
    return vector[None]


@cache
def _one_line(length: int) -> Lines:
    """Return a single line whose tokens are 0, 1, 2 and so on."""
    return Lines.of_lengths(np.arange(length), [length]).for_kernels()
