"""One short text at a time, for callers that loop or serve: the bits of `embed`, without setting up a stream."""

from functools import cache, lru_cache
from itertools import chain, compress
from typing import Any, TypeGuard
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import is_punctuation, prepared, split_prepared
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.phrases import phrases_of
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import has_spaced_keys
from multivec.engines.embedding.texts import embed, means, warn_of_blank

_LONGEST = 1000  # characters
_REMEMBERED = 1 << 16


def is_one_short_text(texts: Any) -> TypeGuard[list[str]]:
    return type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) < _LONGEST


class _Reader:
    def __init__(self, lookup: Lookup, method: str) -> None:
        vocabulary, rules = lookup.language.vocabulary, lookup.rules
        self.lookup, self.method = lookup, method
        self.is_wordwise = not (method == "infer" or phrases_of(vocabulary) or has_spaced_keys(lookup))

        @lru_cache(_REMEMBERED)
        def words_of(piece: str) -> list[str]:
            if rules == "spaces":
                tokens = piece.split()
            else:
                tokens = [piece.lower()] if piece.isascii() and piece.isalpha() else split_prepared(piece, rules)
            return [word for token in tokens for word in ([token] if token in vocabulary.rows else lookup.parts(token))]

        self.words_of = words_of


_readers: WeakKeyDictionary[Space, dict[tuple[str, str], _Reader]] = WeakKeyDictionary()


@cache
def _one_line(length: int) -> Lines:
    return Lines.of_lengths(np.arange(length), [length]).for_kernels()


def embed_short(space: Space, text: str, lang: str, method: str | None) -> np.ndarray:
    readers, key = _readers.setdefault(space, {}), (lang, repr(method))
    if not (reader := readers.get(key)):
        reader = readers[key] = _Reader(space.lookup(lang), choose_method(space, lang, method, ("infer",)))
    if not (reader.is_wordwise and text.isprintable()):
        return embed(space, [text], lang, method)
    words = list(chain.from_iterable(map(reader.words_of, prepared(text, reader.lookup.rules).split(" "))))
    found = reader.lookup.find_tokens(words)
    if all(map(is_punctuation, compress(words, found.known))):
        warn_of_blank(1, 1)
        return np.zeros((1, space.dim), np.float32)
    return means(reader.lookup, found, _one_line(len(words)), reader.method)
