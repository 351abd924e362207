"""Training texts that nearly repeat another. Held out, they would be known by heart, and flatter the classifier."""

import numpy as np

from multivec.search.duplicates import near_duplicates
from multivec.text.lines import Lines, runs
from multivec.text.tokenizers import has_letter_or_digit

_RAREST = 10  # words that stand for a text, so that a shared signature or form does not make two texts one
_SHARED = 0.8
_TOKENS = 1 << 20  # at a time
# The same texts are to be expected again if a label has fewer different ones, or if most of them come so often.
_FEWEST, _OFTEN = 5, 5


def are_repeats(texts: Lines, words: list[str], order: np.ndarray, labels: int) -> np.ndarray:
    """For each text in that order, whether an earlier one has nearly its words. `words` begin with the commonest."""
    is_word = np.array([*map(has_letter_or_digit, words), False])
    parts = (texts.take(order[run]) for run in runs(texts.lengths[order] + 1, _TOKENS))
    rarest = Lines.joined(_rarest(part.where(is_word[part.tokens]), len(words)) for part in parts)
    repeats, counts = np.zeros(len(order), bool), np.ones(len(order), int)
    for first, *others in near_duplicates(rarest, _SHARED) if len(rarest.tokens) else ():
        repeats[others], counts[first] = True, len(others) + 1
    return repeats & ((~repeats).sum() >= _FEWEST * labels and np.median(counts[~repeats]) < _OFTEN)


def _rarest(texts: Lines, size: int) -> Lines:
    matrix = texts.count_matrix(size)
    ends = matrix.indptr[1:]
    return Lines(matrix.indices, matrix.indptr).cut(np.maximum(matrix.indptr[:-1], ends - _RAREST), ends)
