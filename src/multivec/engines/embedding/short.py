"""Embed one short text quickly, for callers that loop or serve requests.

It gives the same vector as `embed`, bit for bit, and saves the cost of setting up a stream and threads. Most texts take
one call of the kernel in `short_pooling`. The others go through the steps of a batch that they need, and no more.
"""

from functools import lru_cache, partial
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.block import TextBlock, TokenBlock
from multivec.base.text.short_text import one_line
from multivec.base.text.tokenizers import is_punctuation
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.phrases import phrases_of
from multivec.data.vectors.subwords import is_code
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import has_spaced_keys
from multivec.engines.embedding.short_pooling import ShortPooler, needed_traits, pooling_tables
from multivec.engines.embedding.texts import embedder, warn_of_zero_vectors, weighted_means
from multivec.engines.language_choice import check_languages, choose_language, may_contradict

# How many out-of-vocabulary tokens are remembered with their parts, for each language and method of a model.
_CACHED_TOKENS = 1 << 14
# How many ways to name a language and a method are remembered for a model.
_CACHED_NAMES = 1000


class ShortEmbedder:
    """Embeds one text at a time in one language. Threads may share it. It does not keep the `Space` alive."""

    def __init__(self, space: Space, lang: str, method: str) -> None:
        self.lang = lang
        self._lookup = lookup = space.text_lookup(lang, method)
        self._method, self._is_static, self._embed_block = method, space.is_static, embedder(space, lang, method)
        # Inference, a static model's tokenizer and words with spaces in them need the whole text at once.
        has_long_words = phrases_of(lookup.language.vocabulary) or has_spaced_keys(lookup)
        needs_whole_text = method == "infer" or space.is_static or has_long_words
        self._pooler = None if needs_whole_text else ShortPooler(lookup, pooling_tables(lookup, method))
        self._token_traits, self._word_traits = needed_traits(lookup)
        self._parts_of = lru_cache(_CACHED_TOKENS)(partial(_parts_of, lookup))

    def embed(self, text: str) -> np.ndarray:
        """Return a text's vector as a matrix of one row. A text without a known word gets zeros, and no warning."""
        if not (pooler := self._pooler) or not pooler.text.read(text):
            block = TokenBlock([[text]]) if self._is_static else TextBlock.of([text.replace("\n", " ")])
            return self._embed_block(block)
        if (mean := pooler.pool(self._token_traits)) is not None:
            return mean

        tokens, rows = pooler.text.words(), self._lookup.language.vocabulary.rows
        words = [word for token in tokens for word in ((token,) if token in rows else self._parts_of(token))]
        if (words == tokens or pooler.text.replace(words)) and (mean := pooler.pool(self._word_traits)) is not None:
            return mean

        entries = self._lookup.find_tokens(words)
        if all(map(is_punctuation, compress(words, entries.known))):
            return np.zeros((1, entries.vectors.shape[1]), np.float32)
        return weighted_means(self._lookup, entries, one_line(len(words)), self._method)


def _parts_of(lookup: Lookup, token: str) -> list[str]:
    """Do what `read_words` does with an out-of-vocabulary token, and drop the codes that would get no vector."""
    skips_codes = lookup.subwords and not lookup.subwords.index.codes and not lookup.pieces
    rows = lookup.language.vocabulary.rows
    return [word for word in lookup.parts(token) if word in rows or not (skips_codes and is_code(word))]


# Each model's embedders, by the language and the method, both as the user named them and as the model does.
_embedders: WeakKeyDictionary[Space, dict[tuple[str | None, str | None], ShortEmbedder]] = WeakKeyDictionary()


def short_embedder(space: Space, lang: str | None, method: str | None) -> ShortEmbedder:
    """Check a user's language and method, and return the model's embedder for them."""
    try:
        return _embedders[space][lang, method]
    except (KeyError, TypeError):  # A wrong argument may not be hashable, and must still get its error.
        embedders = _embedders.setdefault(space, {})
    chosen_lang = choose_language(space, lang)
    chosen = chosen_lang, choose_method(space, chosen_lang, method, ("infer",))
    if chosen not in embedders:
        embedders[chosen] = ShortEmbedder(space, *chosen)
    if len(embedders) < _CACHED_NAMES:
        embedders[lang, method] = embedders[chosen]
    return embedders[chosen]


def embed_short(space: Space, text: str, lang: str | None, method: str | None) -> np.ndarray:
    """Do what `embed` does for a list of one text, with the same warnings."""
    short = short_embedder(space, lang, method)
    if len(space.languages) > 1 and may_contradict(space, text, short.lang):
        check_languages(space, marks=[], heads=[TextBlock.of([text])], chosen=[short.lang])
    vector = short.embed(text)
    if not vector.item(0) and not vector.any():
        warn_of_zero_vectors(1, 1)
    return vector
