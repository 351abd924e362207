"""Everything that a model holds. Training and the readers make it; all else only reads it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.tokenizers import Tokenizer, rules_for
from multivec.data.settings import Settings
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.storage import Quantised
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.weights import WordWeights


@dataclass(frozen=True, eq=False)
class Space:
    languages: dict[str, Language]
    tokenizer: Tokenizer = "spaces"
    settings: Settings | None = None  # vector files have none
    subwords: Subwords | None = None
    documents: Documents | None = None
    losses: tuple[float, ...] = ()  # one for each epoch
    pairs: dict[tuple[str, str], LanguagePair] = field(default_factory=dict)  # those that met in a parallel corpus

    @property
    def dim(self) -> int:
        return next(iter(self.languages.values())).vectors.dim

    def lookup(self, lang: str) -> Lookup:
        language = self.languages[lang]
        return Lookup(lang, language, rules_for(self.tokenizer, lang), language.subwords or self.subwords)

    @property
    def is_compact(self) -> bool:
        return any(isinstance(language.vectors, Quantised) for language in self.languages.values())

    @property
    def has_subwords(self) -> bool:
        """Shared ones, or those of a mapped language."""
        return any(self.lookup(lang).subwords for lang in self.languages)

    def without_training(self) -> "Space":
        """Without the weights that only training needs. Inferring paragraph vectors is training too."""
        if self.documents:
            return self
        bare = {
            lang: replace(language, weights=WordWeights(language.vectors), word_ngrams=None)
            for lang, language in self.languages.items()
        }
        return replace(self, languages=bare)

    def trust(self, lang: str) -> np.ndarray | None:
        """The factor on each word's cosine in a list of neighbours, if there is one."""
        return self.languages[lang].vocabulary.trust if self.settings and self.settings.discount_rare else None

    def paragraph_vectors(self) -> Documents:
        if self.documents is None:
            raise InputError("the model has no paragraph vectors; train it with documents set to dm or dbow")
        return self.documents

    def most_frequent(self, size: int | None) -> "Space":
        """With each language cut to that many words."""
        languages = {lang: part.most_frequent(size) for lang, part in self.languages.items()}
        cut = [lang for lang, part in self.languages.items() if languages[lang] is not part]
        if not (documents := self.documents) or not cut:
            return replace(self, languages=languages)
        warn("with some words left out, inferred vectors match the stored paragraph vectors less well")
        if origin := documents.origin:
            kept = {lang: counts for lang, counts in origin.counts.items() if lang not in cut}
            documents = replace(documents, origin=origin._replace(counts=kept))
        return replace(self, languages=languages, documents=documents)

    def facts(self) -> dict[str, Any]:
        return {
            "languages": {name: _sizes(language) for name, language in self.languages.items()},
            "dim": self.dim,
            "tokenizer": self.tokenizer,
            "compact": self.is_compact,
            "documents": len(self.documents.vectors) if self.documents else 0,
            "subwords": sum(len(own.vectors) for own in {self.lookup(lang).subwords for lang in self.languages} if own),
            "pairs": [list(pair) for pair in self.pairs],
            "losses": [float(loss) for loss in self.losses],
            "settings": self.settings and self.settings.stored(),
        }


def _sizes(language: Language) -> dict[str, int | None]:
    """`tokens` counts the occurrences of the words that were kept. A vector file has only `words`."""
    vocabulary = language.vocabulary
    tokens = None if vocabulary.counts is None else int(np.delete(vocabulary.counts, vocabulary.phrase_rows).sum())
    return {"words": len(vocabulary), "tokens": tokens, "lines": int(vocabulary.lines) or None}
