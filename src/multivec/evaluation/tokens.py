"""Test texts as the model sees them, and how much of them it knows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from multivec.errors import InputError, warn
from multivec.evaluation.inputs import percent
from multivec.space import Space
from multivec.text.lines import Lines
from multivec.text.scan import scan


def coverage(rows: Lines) -> float:
    """Percent of the tokens that are in the vocabulary."""
    return percent(rows.tokens >= 0) if len(rows.tokens) else 0.0


def covered(rows: Lines) -> np.ndarray:
    """Whether each text has such a token."""
    return rows.sums(rows.tokens >= 0) > 0


def tokenized(space: Space, name: str, *sides: tuple[str, Sequence[str]]) -> tuple[Space, list[Lines]]:
    """The rows of each (language, texts), and the space with the tokenizer that made them.

    A vector file does not say how its text was split, so it is tested with whichever tokenizer it knows more of.
    """
    tokens = [_tokens(space, *side) for side in sides]
    if space.settings is None and space.tokenizer == "spaces":
        other = replace(space, tokenizer="words")
        others = [_tokens(other, *side) for side in sides]
        before, after = (np.mean([coverage(side) for side in found]) for found in (tokens, others))
        if after > before + 1:
            warn(f"texts were lower-cased and punctuation split off: that way {after:.0f}% of tokens are known")
            space, tokens = other, others
    for (lang, _), side in zip(sides, tokens, strict=True):
        if not coverage(side):
            raise InputError(f"the model knows no word of {name} in {lang}; check the language and the encoding")
    return space, tokens


def _tokens(space: Space, lang: str, texts: Sequence[str]) -> Lines:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a text must be a string, not {text!r:.80}")
    words, lines = scan("".join(text.replace("\n", " ") + "\n" for text in texts), space.tokenizer)
    return lines.renumbered(space.lookup(lang).rows(words, "token"))
