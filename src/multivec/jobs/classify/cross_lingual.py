"""Keeps enough of a model for a classifier to label texts in any of the model's languages.

A text reaches the classifier in two ways. It is translated word by word into the language of the labelled texts, and
it is embedded as the mean of its words' vectors, which the languages share.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.scan import Scanned
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.data.vectors.stored import Arrays, Stored, pack_names
from multivec.engines.bitext.lexicon import lexicon
from multivec.engines.embedding.reading import have_words
from multivec.jobs.classify.constants import MAX_VECTOR_IDF, MAX_WORDS_PER_LANGUAGE


@dataclass(frozen=True, eq=False)
class CrossLingualFeatures:
    """The frequent words of one language, with their vectors and their translations."""

    words: list[str]  # the most frequent first
    vectors: np.ndarray  # float16: each word's unit vector, centred and multiplied by the word's idf
    translations: list[str]  # into the language of the labelled texts; empty for that language itself

    @classmethod
    def of(cls, space: Space, lang: str, labelled_lang: str) -> "CrossLingualFeatures":
        lookup = space.lookup(lang)
        if lookup.language.vocabulary.integers:
            raise InputError("the model was trained on integers, not on words; give a model of text, or none")
        spellings = _model_spellings(lookup)
        model_words = list(spellings.values())

        rows = lookup.token_rows(model_words)
        vectors = unit(lookup.language.vectors[rows])
        frequencies = lookup.language.vocabulary.frequencies[rows]
        # The idf is estimated from word frequencies, relative to the most frequent word.
        idf = np.log(1 + frequencies.max(initial=1) / np.maximum(frequencies, 1e-9)).clip(max=MAX_VECTOR_IDF)
        # The mean over running text differs between languages, so each language's own is removed.
        centre = np.average(vectors, axis=0, weights=frequencies * idf + 1e-9)
        weighted_vectors = ((vectors - centre) * idf[:, None]).astype(np.float16)

        translations = []
        if lang != labelled_lang:
            best = {word: translation for word, translation, _ in lexicon(space, lang, labelled_lang, model_words)}
            translations = [best.get(word, word).lower() for word in model_words] if best else []
        return cls(list(spellings), weighted_vectors, translations)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def embed(self, texts: Scanned) -> tuple[np.ndarray, np.ndarray]:
        """Give a unit vector for each text, and mark the texts that have a known word."""
        rows = np.array([self._rows.get(word, -1) for word in texts.words], int)
        is_known = rows >= 0
        means = pool(self.vectors[rows].astype(np.float32), is_known.astype(np.float32), texts.lines)
        return unit(means), have_words(texts, is_known)

    def translated(self, texts: Scanned) -> Scanned:
        """Translate texts word by word. An unknown word stays as it is, since it is usually a name."""
        if not self.translations:
            return texts
        words = [self.translations[self._rows[word]] if word in self._rows else word for word in texts.words]
        return Scanned(words, texts.lines)

    def arrays(self) -> Arrays:
        return {"words": pack_names(self.words), "vectors": self.vectors, "translations": pack_names(self.translations)}

    @classmethod
    def restore(cls, stored: Stored, dim: int) -> "CrossLingualFeatures":
        words = list(map(str, stored.names("words")))
        translations = list(map(str, stored.names("translations")))
        if not words or len(translations) not in (0, len(words)):
            raise ValueError("its translations do not fit its words")
        return cls(words, stored.take("vectors", np.float16, len(words), dim), translations)


def _model_spellings(lookup: Lookup) -> dict[str, str]:
    """Map the classifier's token for each frequent word to the model's spelling of it.

    A vector file may have a word in several letter cases. The most frequent of them stands for the token.
    """
    rules = "unicode" if lookup.rules == "spaces" else lookup.rules
    spellings: dict[str, str] = {}
    for word in lookup.language.vocabulary.frequent_words(MAX_WORDS_PER_LANGUAGE):
        tokens = tokenize(word, rules)
        if len(tokens) == 1:
            spellings.setdefault(tokens[0], word)
    return spellings
