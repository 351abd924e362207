"""Test texts as the model sees them, and how much of them it knows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.embedding.bags import find_rows
from multivec.errors import InputError, warn
from multivec.evaluation.inputs import percent
from multivec.space import Space
from multivec.text.scan import scan


class Tokens(NamedTuple):
    rows: np.ndarray  # in the model, or -1
    starts: np.ndarray  # text i is rows[starts[i] : starts[i + 1]]

    @property
    def coverage(self) -> float:
        """Percent of the tokens that are in the vocabulary."""
        return percent(self.rows >= 0) if len(self.rows) else 0.0

    @property
    def covered(self) -> np.ndarray:
        """Whether each text has such a token."""
        return np.diff(np.searchsorted(np.flatnonzero(self.rows >= 0), self.starts)) > 0


def tokenized(space: Space, name: str, *sides: tuple[str, Sequence[str]]) -> tuple[Space, list[Tokens]]:
    """The tokens of each (language, texts), and the space with the tokenizer that made them.

    A vector file does not say how its text was split, so it is tested with whichever tokenizer it knows more of.
    """
    tokens = [_tokens(space, *side) for side in sides]
    if space.settings is None and space.tokenizer == "spaces":
        other = replace(space, tokenizer="words")
        others = [_tokens(other, *side) for side in sides]
        before, after = (np.mean([side.coverage for side in found]) for found in (tokens, others))
        if after > before + 1:
            warn(f"texts were lower-cased and punctuation split off: that way {after:.0f}% of tokens are known")
            space, tokens = other, others
    for (lang, _), side in zip(sides, tokens, strict=True):
        if not side.coverage:
            raise InputError(f"the model knows no word of {name} in {lang}; check the language and the encoding")
    return space, tokens


def _tokens(space: Space, lang: str, texts: Sequence[str]) -> Tokens:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a text must be a string, not {text!r:.80}")
    words, tokens, starts = scan("".join(text.replace("\n", " ") + "\n" for text in texts), space.tokenizer)
    return Tokens(find_rows(space.languages[lang], words)[tokens], starts)
