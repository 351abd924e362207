"""Keeps what a classifier needs of a model to give texts their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from multivec.base.text.scan import Scanned
from multivec.data.space import Space
from multivec.data.vectors.storage import Quantised, unit
from multivec.data.vectors.stored import Arrays, Stored, under
from multivec.data.vectors.word_pieces import WordPieces
from multivec.engines.embedding.reading import have_words
from multivec.engines.embedding.static import embed_pieces
from multivec.jobs.classify.cross_lingual import CrossLingualFeatures


@dataclass(frozen=True, eq=False)
class TextEmbedder:
    """The part of a model that a classifier keeps: the frequent words of each language, or a static model's pieces."""

    languages: dict[str, CrossLingualFeatures] = field(default_factory=dict)
    pieces: WordPieces | None = None

    @classmethod
    def of(cls, space: Space, labelled_lang: str) -> "TextEmbedder":
        if space.is_static and (pieces := space.pieces):
            is_compact = isinstance(pieces.vectors, Quantised)
            return cls(pieces=pieces if is_compact else replace(pieces, vectors=pieces.vectors.quantised()))
        return cls({lang: CrossLingualFeatures.of(space, lang, labelled_lang) for lang in space.languages})

    def embed(self, texts: Scanned, strings: Sequence[str], lang: str) -> tuple[np.ndarray, np.ndarray]:
        """Give a unit vector for each text, and mark the texts that have a known word. Only pieces need `strings`."""
        if not self.pieces:
            return self.languages[lang].embed(texts)
        vectors = unit(embed_pieces(self.pieces, strings))
        return vectors, vectors.any(axis=1) & have_words(texts, np.ones(len(texts.words), bool))

    def translated(self, texts: Scanned, lang: str) -> Scanned:
        return texts if self.pieces else self.languages[lang].translated(texts)

    def arrays(self) -> Arrays:
        arrays = under("pieces/", self.pieces.arrays()) if self.pieces else {}
        for lang, language in self.languages.items():
            arrays |= under(f"languages/{lang}/", language.arrays())
        return arrays

    @classmethod
    def restore(cls, stored: Stored, langs: Sequence[str], dim: int, piece_facts: Any) -> "TextEmbedder":
        if piece_facts:
            return cls(pieces=WordPieces.restore(stored.under("pieces/"), dim, **piece_facts))
        return cls({lang: CrossLingualFeatures.restore(stored.under(f"languages/{lang}/"), dim) for lang in langs})
