"""Embed one short text quickly, for callers that loop or serve requests.

It gives the same vector as `embed`, bit for bit. It saves the cost of setting up a stream and threads, and remembers
how each space-separated piece of text was tokenised.
"""

from functools import cache, lru_cache
from itertools import chain, compress
from typing import TypeGuard
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import is_punctuation, preprocess, split_preprocessed
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.phrases import phrases_of
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import has_spaced_keys
from multivec.engines.embedding.texts import embed, warn_of_zero_vectors, weighted_means

# A text is short if it has fewer characters than this.
_MAX_CHARACTERS = 1000
# How many pieces of text are remembered for each language and method of a model.
_CACHED_PIECES = 1 << 16


def is_one_short_text(texts: object) -> TypeGuard[list[str]]:
    """Tell whether the argument of `embed` is a list of exactly one short string."""
    return type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) < _MAX_CHARACTERS


class _ShortTextEmbedder:
    """What is kept between calls for one language and method of a model."""

    def __init__(self, lookup: Lookup, method: str, is_static: bool) -> None:
        vocabulary, rules = lookup.language.vocabulary, lookup.rules
        self.lookup, self.method = lookup, method
        # Inference, a static model's tokenizer and words with spaces in them need the whole text at once.
        self.has_fast_path = not (method == "infer" or is_static or phrases_of(vocabulary) or has_spaced_keys(lookup))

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

        self.words_of = words_of


_embedders: WeakKeyDictionary[Space, dict[tuple[str, str], _ShortTextEmbedder]] = WeakKeyDictionary()


def embed_short(space: Space, text: str, lang: str, method: str | None) -> np.ndarray:
    """Return the vector of one text, as a matrix of one row."""
    embedders = _embedders.setdefault(space, {})
    key = lang, repr(method)  # A wrong method may not be hashable, and must still get its error.
    if not (embedder := embedders.get(key)):
        embedder = _ShortTextEmbedder(
            space.lookup(lang), choose_method(space, lang, method, ("infer",)), space.is_static
        )
        embedders[key] = embedder
    if not (embedder.has_fast_path and text.isprintable()):
        return embed(space, [text], lang, method)
    pieces = preprocess(text, embedder.lookup.rules).split(" ")
    words = list(chain.from_iterable(map(embedder.words_of, pieces)))
    entries = embedder.lookup.find_tokens(words)
    if all(map(is_punctuation, compress(words, entries.known))):
        warn_of_zero_vectors(1, 1)
        return np.zeros((1, space.dim), np.float32)
    return weighted_means(embedder.lookup, entries, _one_line(len(words)), embedder.method)


@cache
def _one_line(length: int) -> Lines:
    """Return a single line whose tokens are 0, 1, 2 and so on."""
    return Lines.of_lengths(np.arange(length), [length]).for_kernels()
