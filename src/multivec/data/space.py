"""The content of a model. Training and the file readers make a `Space`, and all other code only reads it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.tokenizers import Tokenizer, rules_for
from multivec.data.settings import Settings
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.statistics import BAG_METHODS, LEARNED
from multivec.data.vectors.storage import Quantised
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.weights import WordWeights
from multivec.data.vectors.word_pieces import WordPieces

# Only these settings apply to a model that is adapted from a static one, since it has no word training.
ADAPTING_SETTINGS = {"init", "dim", "min_count", "max_words", "text_steps", "anchor", "discount_rare", "tokenizer"}
ADAPTING_SETTINGS |= {"threads", "device", "seed", "scratch"}


class RelatedGain(NamedTuple):
    """How well held-out related texts found their partners, before and after training on the other pairs."""

    queries: int  # the number of held-out first texts
    candidates: int  # the number of second texts that each of them ranked
    before: float  # the mean reciprocal rank
    after: float
    standard_error: float  # that of the difference between the two


@dataclass(frozen=True, eq=False)
class Space:
    """One vector space, with the words of one or more languages in it. The `Model` that users hold wraps one."""

    languages: dict[str, Language]
    tokenizer: Tokenizer = "spaces"
    settings: Settings | None = None  # A model from a vector file has none.
    subwords: Subwords | None = None
    documents: Documents | None = None
    losses: tuple[float, ...] = ()  # one for each epoch
    pairs: dict[tuple[str, str], LanguagePair] = field(default_factory=dict)  # for languages with parallel text
    pieces: WordPieces | None = None  # A pretrained static model has them, and so does one adapted from it.
    text_subwords: Subwords | None = None  # the character n-grams of the text-level vectors
    related_gain: RelatedGain | None = None

    @property
    def dim(self) -> int:
        return next(iter(self.languages.values())).vectors.dim

    def lookup(self, lang: str) -> Lookup:
        """Return the object that finds words in that language."""
        language = self.languages[lang]
        return Lookup(lang, language, rules_for(self.tokenizer, lang), language.subwords or self.subwords, self.pieces)

    def text_lookup(self, lang: str, method: str) -> Lookup:
        """Return the object that finds the vectors which a method of `embed` averages."""
        lookup, language = self.lookup(lang), self.languages[lang]
        if method != LEARNED or language.weights.text is None:
            return lookup
        language = replace(language, weights=WordWeights(language.weights.text))
        return replace(lookup, language=language, subwords=self.text_subwords, with_spelling=True)

    @property
    def has_text_vectors(self) -> bool:
        return all(language.weights.text is not None for language in self.languages.values())

    @property
    def is_static(self) -> bool:
        """Whether this is a pretrained static model, which splits texts with its own tokenizer."""
        return bool(self.pieces and self.pieces.tokenizer)

    @property
    def is_compact(self) -> bool:
        return any(isinstance(language.vectors, Quantised) for language in self.languages.values())

    @property
    def default_method(self) -> str:
        """The best bag-of-words method that every language supports, so that their texts' vectors are comparable."""
        if self.has_text_vectors:
            return LEARNED
        supported = [language.statistics.methods for language in self.languages.values()]
        return next(method for method in BAG_METHODS if all(method in methods for methods in supported))

    @property
    def has_subwords(self) -> bool:
        """Whether any language has subwords, shared or of its own."""
        return any(self.lookup(lang).subwords for lang in self.languages)

    def without_training(self) -> "Space":
        """Drop the output layers. A model with paragraph vectors keeps them, because inference needs them."""
        if self.documents:
            return self
        languages = {
            lang: replace(language, weights=WordWeights(language.vectors, text=language.weights.text), word_ngrams=None)
            for lang, language in self.languages.items()
        }
        return replace(self, languages=languages)

    def rare_word_factors(self, lang: str) -> np.ndarray | None:
        """Return the factors that mark rare words down in a list of neighbours, or None if the model uses none."""
        return (
            self.languages[lang].vocabulary.rare_word_factors if self.settings and self.settings.discount_rare else None
        )

    def paragraph_vectors(self) -> Documents:
        if self.documents is None:
            raise InputError("the model has no paragraph vectors; train it with documents set to dm or dbow")
        return self.documents

    def most_frequent(self, size: int | None) -> "Space":
        """Keep only that many of each language's most frequent words. None keeps all."""
        languages = {lang: language.most_frequent(size) for lang, language in self.languages.items()}
        cut = [lang for lang, language in self.languages.items() if languages[lang] is not language]
        if not (documents := self.documents) or not cut:
            return replace(self, languages=languages)
        warn("with some words left out, inferred vectors match the stored paragraph vectors less well")
        if origin := documents.origin:  # Its counts are indexed by row, and a language that was cut has other rows.
            kept = {lang: counts for lang, counts in origin.counts.items() if lang not in cut}
            documents = replace(documents, origin=origin._replace(counts=kept))
        return replace(self, languages=languages, documents=documents)

    def facts(self) -> dict[str, Any]:
        """Describe the model for `multivec info`, in values that JSON can hold."""
        distinct_subwords = {self.lookup(lang).subwords for lang in self.languages}
        settings = self.settings.stored() if self.settings else None
        if settings and self.pieces:
            settings = {name: value for name, value in settings.items() if name in ADAPTING_SETTINGS}
        return {
            "languages": {name: _sizes(language) for name, language in self.languages.items()},
            "dim": self.dim,
            "tokenizer": "pretrained" if self.is_static else self.tokenizer,
            "compact": self.is_compact,
            "documents": len(self.documents.vectors) if self.documents else 0,
            "subwords": sum(len(subwords.vectors) for subwords in distinct_subwords if subwords),
            "pieces": len(self.pieces.vectors) if self.pieces else 0,
            "pairs": [list(pair) for pair in self.pairs],
            "related": self.related_gain._asdict() if self.related_gain else None,
            "losses": [float(loss) for loss in self.losses],
            "settings": settings,
        }


def _sizes(language: Language) -> dict[str, int | None]:
    """Count a language's words, the training tokens that were one of them, and its training lines, if known."""
    vocabulary = language.vocabulary
    tokens = None if vocabulary.counts is None else int(np.delete(vocabulary.counts, vocabulary.phrase_rows).sum())
    return {"words": len(vocabulary), "tokens": tokens, "lines": int(vocabulary.lines) or None}
