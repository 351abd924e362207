"""Texts that nearly repeat each other are held out together. Otherwise they would be known by heart."""

import numpy as np

from multivec.base.text.lines import Lines, runs
from multivec.base.text.tokenizers import has_letter_or_digit
from multivec.engines.minhash import near_duplicates

_RAREST = 10  # words that stand for a text, so that a shared signature or form does not make two texts one
_SHARED = 0.8
_TOKENS = 1 << 20  # at a time
_FEWEST = 2  # different texts for a label; with fewer, none can be held out
_MOST_COPIES = 20  # that count in the trials, so that one text cannot fill a fold


def grouped(texts: Lines, words: list[str], order: np.ndarray, labels: int) -> tuple[np.ndarray, int]:
    """The order with each text's repeats right after it, and how many come before the surplus ones, which go last.

    `words` begin with the commonest.
    """
    is_word = np.array([*map(has_letter_or_digit, words), False])
    parts = (texts.take(order[run]) for run in runs(texts.lengths[order] + 1, _TOKENS))
    rarest = Lines.joined(_rarest(part.where(is_word[part.tokens]), len(words)) for part in parts)
    groups = near_duplicates(rarest, _SHARED) if len(rarest.tokens) else []
    if len(order) - sum(len(group) - 1 for group in groups) < _FEWEST * labels:
        return order, len(order)
    places, random = np.arange(len(order)), np.random.default_rng(0)
    for group in groups:  # the first of a large group would be early
        places[group], places[group[_MOST_COPIES:]] = random.choice(group), len(order)
    return order[np.argsort(places, kind="stable")], int((places < len(order)).sum())


def _rarest(texts: Lines, size: int) -> Lines:
    matrix = texts.count_matrix(size)
    ends = matrix.indptr[1:]
    return Lines(matrix.indices, matrix.indptr).cut(np.maximum(matrix.indptr[:-1], ends - _RAREST), ends)
