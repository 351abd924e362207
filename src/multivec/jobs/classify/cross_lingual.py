"""What a classifier keeps of a model: for each language, its words' vectors and their translations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.scan import Scanned
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.data.vectors.stored import Arrays, Stored, pack_names
from multivec.engines.bitext.lexicon import lexicon
from multivec.engines.embedding.reading import have_words

_MOST_WORDS = 100_000


@dataclass(frozen=True, eq=False)
class CrossLingualFeatures:
    words: list[str]
    vectors: np.ndarray  # float16, each as long as its word is rare
    translations: list[str]  # into the language of the labelled texts; none in that language itself

    @classmethod
    def of(cls, space: Space, lang: str, home: str) -> "CrossLingualFeatures":
        lookup = space.lookup(lang)
        if lookup.language.vocabulary.integers:
            raise InputError("the model's words are integers, so it knows nothing of texts")
        known: dict[str, str] = {}  # a vector file may have its words in any letter case
        for word in lookup.language.vocabulary.frequent_words(_MOST_WORDS):
            if len(tokens := tokenize(word, lookup.rules if lookup.rules != "spaces" else "unicode")) == 1:
                known.setdefault(tokens[0], word)
        rows = lookup.token_rows(list(known.values()))
        vectors, counts = unit(lookup.language.vectors[rows]), lookup.language.vocabulary.frequencies[rows]
        rarities = np.log(1 + counts.max(initial=1) / np.maximum(counts, 1e-9)).clip(max=8)
        centre = np.average(vectors, axis=0, weights=counts * rarities + 1e-9)
        translated = {word: to for word, to, _ in lexicon(space, lang, home, known.values())} if lang != home else {}
        translations = [translated.get(word, word).lower() for word in known.values()] if translated else []
        return cls(list(known), ((vectors - centre) * rarities[:, None]).astype(np.float16), translations)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def ranks(self, texts: Scanned) -> np.ndarray:
        return np.array([self._rows.get(word, -1) for word in texts.words], int)

    def embed(self, texts: Scanned) -> tuple[np.ndarray, np.ndarray]:
        """A unit vector for each text, and whether it has a known word."""
        rows = self.ranks(texts)
        means = pool(self.vectors[rows].astype(np.float32), (rows >= 0).astype(np.float32), texts.lines)
        return unit(means), have_words(texts, rows >= 0)

    def translated(self, texts: Scanned) -> Scanned:
        """Word by word. An unknown word stays, since it is mostly a name."""
        if not self.translations:
            return texts
        return Scanned([self.translations[self._rows[w]] if w in self._rows else w for w in texts.words], texts.lines)

    def arrays(self) -> Arrays:
        return {"words": pack_names(self.words), "vectors": self.vectors, "translations": pack_names(self.translations)}

    @classmethod
    def restore(cls, stored: Stored, dim: int) -> "CrossLingualFeatures":
        words, translations = (list(map(str, stored.names(name))) for name in ("words", "translations"))
        if not words or len(translations) not in (0, len(words)):
            raise ValueError("its translations do not fit its words")
        return cls(words, stored.take("vectors", np.float16, len(words), dim), translations)
