"""Explains a prediction by occlusion: it removes each word in turn, and measures the fall in the log odds."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from multivec.base.printing import rounded_repr
from multivec.base.text.tokenizers import Token, has_letter_or_digit, locate
from multivec.data.io.datasets import FASTTEXT_LABEL

# Only the words among this many of a text's first tokens are tried, since each one costs a prediction.
_MAX_TOKENS = 2000


class WordEffect(NamedTuple):
    """A word that is evidence for a text's likeliest label. `pandas.DataFrame(effects)` has these two columns.

    Attributes:
        word: The word, as the text first spells it.
        log_odds: How far the label's log odds fall when the word is removed from the text.
    """

    word: str
    log_odds: float

    def __repr__(self) -> str:
        return rounded_repr(self, self._asdict())


def word_effects(
    text: str, probabilities_of: Callable[[Iterable[str]], np.ndarray], is_multilabel: bool
) -> list[WordEffect]:
    """List the words that are evidence for a text's likeliest label, the strongest first."""
    text = FASTTEXT_LABEL.sub("", text)  # a text in fastText's format would give its label away
    occurrences: dict[str, list[Token]] = {}
    for token in locate(text)[:_MAX_TOKENS]:
        if has_letter_or_digit(token.word):
            occurrences.setdefault(token.word, []).append(token)

    occluded_texts = (_without(text, tokens) for tokens in occurrences.values())
    probabilities = probabilities_of(chain([text], occluded_texts))
    log_odds = _log_odds(probabilities, probabilities[0].argmax(), is_multilabel)
    falls = (log_odds[0] - log_odds[1:]).tolist()

    effects = [WordEffect(tokens[0].spelling, fall) for tokens, fall in zip(occurrences.values(), falls, strict=True)]
    return sorted((effect for effect in effects if effect.log_odds > 0), key=lambda effect: -effect.log_odds)


def _log_odds(probabilities: np.ndarray, label: np.intp, is_multilabel: bool) -> np.ndarray:
    """Give log(p / (1 - p)) of one label for each row. The tiny constants prevent a logarithm of 0."""
    for_label = probabilities[:, label] + 1e-30
    if is_multilabel:
        against_label = 1 - probabilities[:, label] + 1e-7
    else:  # the sum of the others is precise even where 1 - p would round to 0
        against_label = np.delete(probabilities, label, axis=1).sum(axis=1) + 1e-30
    return np.log(for_label) - np.log(against_label)


def _without(text: str, tokens: Sequence[Token]) -> str:
    """Replace each of the tokens by a space."""
    starts = [0, *(token.end for token in tokens)]
    ends = [*(token.start for token in tokens), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
