"""Defines the base class of `Model`, with a model's properties and the helpers that all its methods share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from multivec.base.errors import InputError
from multivec.base.text.lines import read_only
from multivec.base.text.tokenizers import Token, locate
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.stored import Name
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language
from multivec.model.results import Word

if TYPE_CHECKING:
    from multivec.model.types import Vectors


class Facts:
    """A model's languages, words and matrices."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @property
    def languages(self) -> tuple[str, ...]:
        """The tags of the model's languages, such as `("en", "de")`. An unnamed one is `und` (undetermined)."""
        return tuple(self.space.languages)

    @property
    def dim(self) -> int:
        """The number of dimensions of a vector."""
        return self.space.dim

    @property
    def settings(self) -> Settings | None:
        """The settings that the model was trained with, or None for a vector file."""
        return self.space.settings

    @property
    def losses(self) -> tuple[float, ...]:
        """The mean training loss of each epoch."""
        return self.space.losses

    @property
    def documents(self) -> Vectors | None:
        """The paragraph vectors of the training texts, read-only and in input order, or None if none were trained."""
        return read_only(self.space.documents.vectors[:]) if self.space.documents else None

    @property
    def document_ids(self) -> list[Name] | None:
        """The id of each row of `documents`, or None if the training texts had no ids."""
        ids = self.space.documents.ids if self.space.documents else None
        return None if ids is None else list(ids)

    def info(self) -> dict[str, Any]:
        """Describe the model, as `multivec info --json` does.

        Returns:
            A dict that JSON can hold, with the size of each language, the dimensions, the tokenizer, the losses and
            the settings. After training on `Related` pairs, its key `related` holds what they gained.
        """
        return self.space.facts()

    def words(self, lang: str | None = None) -> list[Word]:
        """List the vocabulary of a language.

        Args:
            lang: The language. It may be left out if the model has only one.

        Returns:
            The words, in the order of the rows of `matrix`. They are integers if the training tokens were.
        """
        return list(self._vocabulary(lang).user_words)

    def tokenize(self, text: str, lang: str | None = None) -> list[Token]:
        """Split a text into tokens as training did.

        Args:
            text: The text.
            lang: Its language. It may be left out if the model has only one.

        Returns:
            A `(word, spelling, start, end)` for each token. `word` is the token as the model sees it, and `spelling`
            is `text[start:end]`.
        """
        if self.space.is_static:
            raise InputError("a static model has its own tokenizer; to see its tokens, use the package tokenizers")
        return locate(text, self.space.lookup(choose_language(self.space, lang)).rules)

    def matrix(self, lang: str | None = None, weights: WeightKind = "input") -> Vectors:
        """Get the vectors of all words of a language.

        Args:
            lang: The language. It may be left out if the model has only one.
            weights: `input` for the usual word vectors, `output` for the output weights of negative sampling, or
                `sum` or `concat` for both. Vector files and compacted or mapped models have only `input`.

        Returns:
            A read-only float32 matrix, with a row for each of `words(lang)`.
        """
        return read_only(self.space.languages[choose_language(self.space, lang)].weights.matrix(weights))

    def __contains__(self, word: object) -> bool:
        """Tell whether the vocabulary of any language has the word."""
        for lang in self.languages:
            key = self._vocabulary(lang).as_stored(word)
            if isinstance(key, str) and self.space.lookup(lang).rows([key])[0] >= 0:
                return True
        return False

    def _vocabulary(self, lang: str | None) -> Vocabulary:
        return self.space.languages[choose_language(self.space, lang)].vocabulary

    def _as_list(self, items: Any, lang: str | None) -> list[Any]:
        """Make a list of one word or text, or of several. Integer words become the strings that the model stores."""
        return self._vocabulary(lang).as_stored([items] if is_single(items) else list(items))


def is_single(item: object) -> bool:
    """Tell one word, text or id from a collection of them."""
    return isinstance(item, str) or not isinstance(item, Iterable)
