"""What a model holds, and what all its methods share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from multivec.base.text.lines import read_only
from multivec.base.text.tokenizers import Token, locate
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.stored import Name
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language

if TYPE_CHECKING:
    from multivec.base.system.files import PathLike
    from multivec.data.io.sources import Text

    Texts = Text | PathLike | Iterable[str | Sequence[Name]]


class Facts:
    def __init__(self, space: Space) -> None:
        self.space = space

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.space.languages)

    @property
    def dim(self) -> int:
        return self.space.dim

    @property
    def settings(self) -> Settings | None:
        """How it was trained. A vector file does not say."""
        return self.space.settings

    @property
    def losses(self) -> tuple[float, ...]:
        """One for each epoch."""
        return self.space.losses

    @property
    def documents(self) -> np.ndarray | None:
        """The paragraph vectors of the training texts, in input order, read-only; None if none were trained."""
        return read_only(self.space.documents.vectors[:]) if self.space.documents else None

    @property
    def document_ids(self) -> list[Any] | None:
        ids = self.space.documents.ids if self.space.documents else None
        return None if ids is None else list(ids)

    def info(self) -> dict[str, Any]:
        """The model's facts, as JSON can hold them."""
        return self.space.facts()

    def words(self, lang: str | None = None) -> list[Any]:
        """In row order. They are integers if the tokens were."""
        return list(self._vocabulary(lang).given)

    def tokenize(self, text: str, lang: str | None = None) -> list[Token]:
        """The text's tokens as training made them, each with its spelling and place in the text."""
        return locate(text, self.space.lookup(choose_language(self.space, lang)).rules)

    def matrix(self, lang: str | None = None, weights: WeightKind = "input") -> np.ndarray:
        """A read-only float32 row for each word."""
        return read_only(self.space.languages[choose_language(self.space, lang)].weights.matrix(weights))

    def __contains__(self, word: object) -> bool:
        """Whether any language has a row for the word."""
        keys = {lang: self._vocabulary(lang).spelt(word) for lang in self.languages}
        return any(isinstance(key, str) and self.space.lookup(lang).rows([key])[0] >= 0 for lang, key in keys.items())

    def _vocabulary(self, lang: str | None) -> Vocabulary:
        return self.space.languages[choose_language(self.space, lang)].vocabulary

    def _listed(self, items: Any, lang: str | None) -> list[Any]:
        return self._vocabulary(lang).spelt([items] if is_single(items) else list(items))


def is_single(item: Any) -> bool:
    return isinstance(item, str) or not isinstance(item, Iterable)
